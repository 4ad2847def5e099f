/* Tiles a second through the Vulkan back end, beside the native one on the same scenes. */
#include <stdio.h>
#include <time.h>

#include "codec/paint/image.h"
#include "codec/paint/record_builder.h"
#include "raster/vulkan/devices.h"
#include "tests/support/grid.h"
#include "tests/support/vulkan.h"

#define SECONDS_PER_ROW 1.0

/* A frame is 4096 pixels square on a GPU. A software device only shows that this program runs. */
#define HARDWARE_SIDE 16
#define SOFTWARE_SIDE 2

/* The back ends may disagree on this share of pixels, along a gradient's hard stops. */
#define MOST_DIFFERING 0.0005

struct painter {
    struct pwr_record_builder *builder;
    GRand *random;
    struct pwr_point at; /* where the next drawing goes */
    const struct pwr_image *image;
};

static float between(struct painter *painter, float low, float high)
{
    return (float)g_rand_double_range(painter->random, low, high);
}

static struct pwr_color any_color(struct painter *painter)
{
    return (struct pwr_color){between(painter, 0, 1), between(painter, 0, 1),
                              between(painter, 0, 1), between(painter, 0.3F, 0.9F)};
}

static struct pwr_point near(struct painter *painter, float reach)
{
    return (struct pwr_point){painter->at.x + between(painter, -reach, reach),
                              painter->at.y + between(painter, -reach, reach)};
}

static struct pwr_rect around(const struct painter *painter, float reach)
{
    struct pwr_point at = painter->at;
    return (struct pwr_rect){at.x - reach, at.y - reach, at.x + reach, at.y + reach};
}

static struct pwr_op any_op(struct painter *painter, enum pwr_op_type type)
{
    struct pwr_op op = {.type = type, .paint = PWR_PAINT_DEFAULT};
    op.paint.color = any_color(painter);
    return op;
}

static void add(struct painter *painter, const struct pwr_op *op)
{
    struct pwr_error error = {0};
    if (!pwr_record_builder_add(painter->builder, op, &error))
        g_error("%s", error.message);
}

static void draw_dot(struct painter *painter)
{
    struct pwr_op op = any_op(painter, PWR_OP_DRAW_OVAL);
    op.rect = around(painter, between(painter, 2, 6));
    add(painter, &op);
}

static void draw_blob(struct painter *painter)
{
    struct pwr_path_builder outline = {0};
    pwr_path_move(&outline, near(painter, 60));
    for (int i = 0; i < 3; i++)
        pwr_path_quad(&outline, near(painter, 60), near(painter, 60));
    struct pwr_op op = any_op(painter, PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&outline, PWR_FILL_NONZERO);
    add(painter, &op);
    pwr_release(op.path);
}

static void draw_gradient(struct painter *painter)
{
    struct pwr_gradient_stop stops[] = {
        {0, any_color(painter)}, {0.4F, any_color(painter)}, {1, any_color(painter)}};
    struct pwr_op op = any_op(painter, PWR_OP_DRAW_RECT);
    op.rect = around(painter, 100);
    op.paint.shader = pwr_shader_create(&(struct pwr_shader){
        .kind = PWR_SHADER_RADIAL,
        .matrix = PWR_MATRIX_IDENTITY,
        .gradient = {.start = painter->at, .end_radius = 120, .stop_count = 3, .stops = stops}});
    add(painter, &op);
    pwr_release(op.paint.shader);
}

static void draw_image(struct painter *painter)
{
    struct pwr_op op = any_op(painter, PWR_OP_DRAW_IMAGE_RECT);
    op.image.image = painter->image;
    op.image.source = (struct pwr_rect){0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE};
    op.image.destination = around(painter, between(painter, 90, 160));
    op.image.sampling.filter = PWR_TEXEL_LINEAR;
    add(painter, &op);
}

static void draw_blur(struct painter *painter)
{
    struct pwr_op op = any_op(painter, PWR_OP_DRAW_ARC);
    op.arc.oval = around(painter, 70);
    op.arc.sweep = 250;
    op.paint.mask_blur.sigma = between(painter, 2, 12);
    add(painter, &op);
}

static const struct scene {
    const char *name;
    void (*draw)(struct painter *painter);
    int draws_per_tile;
} scenes[] = {
    {"sparse dots", draw_dot, 10},    {"dense dots", draw_dot, 4000}, {"paths", draw_blob, 100},
    {"gradients", draw_gradient, 20}, {"images", draw_image, 10},     {"blurs", draw_blur, 4},
};

static struct pwr_record *record_scene(const struct scene *scene, int32_t side)
{
    struct pwr_error error = {0};
    struct pwr_buffer *noise = noise_create(PWR_TILE_BYTES, 1, true);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct painter painter = {
        .builder = pwr_record_builder_create(NULL, NULL),
        .random = random,
        .image = pwr_image_create_rendered(noise, PWR_TILE_SIZE, PWR_TILE_SIZE, NULL, &error)};
    float extent = (float)(side * PWR_TILE_SIZE);
    for (int i = 0; i < scene->draws_per_tile * side * side; i++) {
        painter.at = (struct pwr_point){between(&painter, 0, extent), between(&painter, 0, extent)};
        scene->draw(&painter);
    }
    pwr_release(painter.image);
    pwr_release(noise);
    struct pwr_record *record = pwr_record_builder_finish(painter.builder, &error);
    if (!record)
        g_error("%s", error.message);
    return record;
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The first frame, which fills the caches, is not timed. */
static void print_rates(struct grid *grid, const struct pwr_record *record)
{
    grid_draw(grid, record, 1);
    double wall = seconds(CLOCK_MONOTONIC);
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    double tiles = 0;
    do {
        grid_draw(grid, record, 1);
        tiles += grid->side * grid->side;
    } while (seconds(CLOCK_MONOTONIC) - wall < SECONDS_PER_ROW);
    printf(" | %8.0f %9.0f", tiles / (seconds(CLOCK_MONOTONIC) - wall),
           tiles / (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu));
}

static void print_counters(const struct pwr_vulkan_counters *from,
                           const struct pwr_vulkan_counters *to)
{
    double tiles = (double)(to->tiles - from->tiles);
    printf(" | %6.1f %8.1f %8.1f %8.1f", tiles / (double)(to->batches - from->batches),
           (double)(to->upload_ns - from->upload_ns) / tiles / 1e3,
           (double)(to->shade_ns - from->shade_ns) / tiles / 1e3,
           (double)(to->readback_ns - from->readback_ns) / tiles / 1e3);
}

/* Returns false if the pictures disagree, or if the device did not draw all of its own. */
static bool compare(const struct scene *scene, struct pwr_backend *native,
                    struct pwr_backend *vulkan, int32_t side, int threads)
{
    struct pwr_record *record = record_scene(scene, side);
    struct grid expected, actual;
    grid_init(&expected, native, side, threads);
    grid_init(&actual, vulkan, side, threads);

    printf("%-12s", scene->name);
    print_rates(&expected, record);
    struct pwr_vulkan_counters before = vulkan_status(vulkan).counters;
    print_rates(&actual, record);
    struct pwr_vulkan_counters after = vulkan_status(vulkan).counters;
    print_counters(&before, &after);
    size_t differing = grid_count_differing(&expected, &actual, 2);
    printf(" | %zu\n", differing);

    grid_finish(&expected);
    grid_finish(&actual);
    pwr_release(record);
    double pixels = (double)side * side * PWR_TILE_SIZE * PWR_TILE_SIZE;
    return (double)differing <= MOST_DIFFERING * pixels && after.native_passes == 0;
}

static bool run(struct pwr_backend *native, struct pwr_backend *vulkan, bool hardware)
{
    int32_t side = hardware ? HARDWARE_SIDE : SOFTWARE_SIDE;
    int threads = (int)g_get_num_processors();
    printf("%s beside %s: %d threads, %d tiles a frame\n", pwr_backend_name(vulkan),
           pwr_backend_name(native), threads, side * side);
    if (!hardware)
        puts("This device is software, so these are not GPU figures.");
    puts("             | native tiles per   | Vulkan tiles per   | tiles/  device us per tile     "
         "   | pixels\n"
         "             |   second CPU-second|   second CPU-second|  batch   upload    shade "
         "readback | off by > 2");
    bool agreed = true;
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++)
        agreed &= compare(&scenes[i], native, vulkan, side, threads);
    if (!agreed)
        puts("FAILED: the pictures disagree, or the native kernel stood in for the device");
    return agreed;
}

int main(void)
{
    struct pwr_error error = {0};
    struct pwr_backend_params params = {PWR_BACKEND_VULKAN, .device = g_getenv("PAINTWIRE_DEVICE")};
    struct pwr_device_list list;
    struct pwr_backend *vulkan = pwr_backend_create(&params, &error);
    if (!vulkan || !pwr_device_list_read(&list, &error)) {
        fprintf(stderr, "tile_bench: %s\n", error.message);
        return 1;
    }
    bool hardware = pwr_device_list_choose(&list, params.device, true, &error) >= 0;
    params.kind = PWR_BACKEND_CPU;
    struct pwr_backend *native = pwr_backend_create(&params, &error);
    bool agreed = run(native, vulkan, hardware);
    pwr_backend_destroy(native);
    pwr_backend_destroy(vulkan);
    return agreed ? 0 : 1;
}
