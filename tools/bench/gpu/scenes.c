#include "tools/bench/gpu/scenes.h"

#include "codec/paint/builder/record_builder.h"
#include "codec/paint/model/image.h"
#include "tests/support/raster/vulkan.h"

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

const struct scene scenes[SCENE_COUNT] = {
    {"sparse dots", draw_dot, 10},    {"dense dots", draw_dot, 4000}, {"paths", draw_blob, 100},
    {"gradients", draw_gradient, 20}, {"images", draw_image, 10},     {"blurs", draw_blur, 4},
};

struct pwr_record *scene_record(const struct scene *scene, int32_t side)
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
