#include "tests/support/scenes.h"

#include "codec/image/png_writer.h"
#include "codec/scene/blend.h"
#include "tests/support/test.h"

struct pwr_color test_color(uint32_t color)
{
    return pwr_color_from_bytes(color);
}

struct pwr_op test_rect(struct pwr_rect rect, uint32_t color)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_RECT, .paint = PWR_PAINT_DEFAULT, .rect = rect};
    op.paint.color = test_color(color);
    return op;
}

struct pwr_op test_oval(struct pwr_rect rect, uint32_t color)
{
    struct pwr_op op = test_rect(rect, color);
    op.type = PWR_OP_DRAW_OVAL;
    return op;
}

struct pwr_op test_image(const struct pwr_image *image)
{
    return (struct pwr_op){
        .type = PWR_OP_DRAW_IMAGE, .paint = PWR_PAINT_DEFAULT, .image = {.image = image}};
}

static bool append_bytes(void *file, const void *bytes, size_t size, struct pwr_error *error)
{
    (void)error;
    g_byte_array_append(file, bytes, size);
    return true;
}

GBytes *test_png_file(int32_t width, int32_t height, const uint32_t *row)
{
    GByteArray *file = g_byte_array_new();
    struct pwr_png_writer *writer =
        pwr_png_writer_create(&(struct pwr_png_writer_params){width, height, append_bytes, file});
    assert_true(pwr_png_writer_add_rows(writer, row, 0, height, &(struct pwr_error){0}));
    pwr_png_writer_destroy(writer);
    return g_byte_array_free_to_bytes(file);
}

struct pwr_image *test_png(int32_t width, int32_t height, uint32_t color, bool cut)
{
    g_autofree uint32_t *row = g_new(uint32_t, width);
    pwr_row_fill(row, width, color);
    g_autoptr(GBytes) file = test_png_file(width, height, row);
    GBytes *data = g_bytes_new(g_bytes_get_data(file, NULL), g_bytes_get_size(file) >> cut);
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){
            .format = PWR_IMAGE_ENCODED, .data = data, .max_pixels = 1 << 24},
        NULL, &error);
    g_bytes_unref(data);
    assert_string_equal(error.message, "");
    return image;
}

static float random_length(GRand *random, double least, double most)
{
    return (float)g_rand_double_range(random, least, most);
}

static struct pwr_rect random_rect(GRand *random, float extent, float max_side)
{
    float x = random_length(random, -20, extent);
    float y = random_length(random, -20, extent);
    return (struct pwr_rect){x, y, x + random_length(random, 0, max_side),
                             y + random_length(random, 0, max_side)};
}

struct pwr_op test_random_op(GRand *random, float extent)
{
    struct pwr_rect rect =
        random_rect(random, extent, g_rand_int_range(random, 0, 8) ? 60 : extent);
    uint32_t color = g_rand_int(random) | (g_rand_boolean(random) ? BLACK : 0);
    struct pwr_op op = g_rand_boolean(random) ? test_rect(rect, color) : test_oval(rect, color);
    switch (g_rand_int_range(random, 0, 12)) {
    case 0:
        op.paint.blend_mode = PWR_BLEND_CLEAR;
        break;
    case 1:
        op.paint.mask_blur.sigma = 3;
        break;
    case 2:
        op.type = PWR_OP_DRAW_LINE;
        op.paint.style = PWR_STYLE_STROKE;
        op.paint.stroke.cap = PWR_CAP_SQUARE;
        op.line[0] = (struct pwr_point){rect.left, rect.top};
        op.line[1] = (struct pwr_point){rect.right, rect.top};
        break;
    default:
        break;
    }
    return op;
}

static struct pwr_layer random_layer(GRand *random, uint32_t id, float extent)
{
    struct pwr_op ops[12];
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        ops[i] = test_random_op(random, extent);
    if (g_rand_boolean(random))
        ops[0] = test_rect((struct pwr_rect){0, 0, extent, extent}, g_rand_int(random) | BLACK);
    struct pwr_layer layer =
        test_layer(id, random_length(random, extent / 2, extent),
                   random_length(random, extent / 2, extent), test_record(ops, G_N_ELEMENTS(ops)));
    layer.translation_x = random_length(random, -extent / 3, extent / 3);
    layer.translation_y = random_length(random, -extent / 3, extent / 3);
    if (g_rand_boolean(random))
        layer.scale = random_length(random, 0.5, 2);
    if (g_rand_boolean(random))
        layer.opacity = random_length(random, 0, 1);
    if (g_rand_int_range(random, 0, 3) == 0)
        layer.clip = pwr_rect_intersect(layer.clip, random_rect(random, extent / 4, extent));
    return layer;
}

struct pwr_scene *test_random_scene(GRand *random, float extent)
{
    struct pwr_layer layers[4];
    size_t count = g_rand_int_range(random, 1, G_N_ELEMENTS(layers) + 1);
    for (size_t i = 0; i < count; i++)
        layers[i] = random_layer(random, i + 1, extent);
    struct pwr_scene *scene = test_scene(layers, count);
    scene->width = scene->height = extent;
    scene->background = test_color(g_rand_boolean(random) ? g_rand_int(random) : 0);
    return scene;
}

struct pwr_record *test_record(const struct pwr_op *ops, size_t count)
{
    struct pwr_error error = {0};
    struct pwr_record_builder *builder = pwr_record_builder_create(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        pwr_record_builder_add(builder, &ops[i], &error);
    struct pwr_record *record = pwr_record_builder_finish(builder, &error);
    assert_string_equal(error.message, "");
    return record;
}

struct pwr_record *test_pattern(float width, float height)
{
    GArray *ops = g_array_new(false, false, sizeof(struct pwr_op));
    struct pwr_op op = test_rect((struct pwr_rect){0, 0, width, height}, WHITE);
    g_array_append_val(ops, op);
    for (int y = 0; (float)y < height; y += 128) {
        for (int x = 0; (float)x < width; x += 128) {
            struct pwr_rect rect = {(float)x + 9, (float)y + 9, (float)x + 50, (float)y + 30};
            op = test_oval(rect, BLACK | ops->len * 0x9E3779U);
            g_array_append_val(ops, op);
        }
    }
    struct pwr_record *record = test_record((struct pwr_op *)ops->data, ops->len);
    g_array_unref(ops);
    return record;
}

struct pwr_layer test_layer(uint32_t id, float width, float height, struct pwr_record *record)
{
    struct pwr_layer layer = {.id = id,
                              .width = width,
                              .height = height,
                              .scale = 1,
                              .clip = {0, 0, width, height},
                              .opacity = 1};
    test_append(&layer, record);
    return layer;
}

void test_append(struct pwr_layer *layer, struct pwr_record *record)
{
    layer->records = g_renew(const struct pwr_record *, layer->records, layer->record_count + 1);
    layer->records[layer->record_count++] = record;
}

struct pwr_scene *test_scene(const struct pwr_layer *layers, size_t count)
{
    struct pwr_scene *scene = pwr_scene_create(count);
    scene->width = layers->width;
    scene->height = layers->height;
    for (size_t i = 0; i < count; i++)
        scene->layers[i] = layers[i];
    return scene;
}

struct pwr_scene *test_page(float width, float height)
{
    return SCENE(test_layer(1, width, height, test_pattern(width, height)));
}

struct pwr_scene *test_copy(const struct pwr_scene *scene)
{
    struct pwr_scene *copy = test_scene(scene->layers, scene->layer_count);
    copy->width = scene->width;
    copy->height = scene->height;
    copy->background = scene->background;
    for (size_t i = 0; i < scene->layer_count; i++) {
        copy->layers[i].records = NULL;
        copy->layers[i].labels = NULL;
        copy->layers[i].record_count = 0;
        for (size_t j = 0; j < scene->layers[i].record_count; j++)
            test_append(&copy->layers[i], pwr_retain(scene->layers[i].records[j]));
    }
    return copy;
}
