/* The writer's bytes for the ops that tests/e2e/canvas/wire.test.js makes in TypeScript. */
#include "codec/paint/wire/writer.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/test.h"

#define VECTOR(name, ...)                                                                          \
    assert_vector(name, (struct pwr_op[]){__VA_ARGS__},                                            \
                  sizeof((struct pwr_op[]){__VA_ARGS__}) / sizeof(struct pwr_op))

static enum pwr_inline_state store_inline(void *user, enum pwr_entry_kind kind, const void *object,
                                          size_t size, uint32_t *id)
{
    (void)user, (void)kind, (void)object, (void)size;
    *id = 1;
    return PWR_INLINE_STORED;
}

static uint32_t transfer_images(void *user, enum pwr_entry_kind kind, const void *object,
                                struct pwr_error *error)
{
    (void)user, (void)object, (void)error;
    return kind == PWR_ENTRY_IMAGE;
}

/* The record is sent first, and all ids come from one count. */
static uint32_t name_typeface(void *user, const struct pwr_glyph_run *run, struct pwr_error *error)
{
    (void)user, (void)run, (void)error;
    return 2;
}

static bool print_words(void *text, const uint8_t *bytes, size_t size, struct pwr_error *error)
{
    (void)error;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        g_string_append_printf(text, at ? " %08x" : "%08x", word);
    }
    return true;
}

static void assert_vector(const char *name, const struct pwr_op *ops, size_t count)
{
    static const struct pwr_writer_callbacks callbacks = {store_inline, transfer_images,
                                                          name_typeface, print_words};
    g_autoptr(GString) text = g_string_new("");
    struct pwr_writer *writer =
        pwr_writer_create(&(struct pwr_writer_params){&callbacks, text, 0, NULL});
    struct pwr_error error = {0};
    for (size_t i = 0; i < count; i++)
        assert_true(pwr_writer_write(writer, &ops[i], &error));
    assert_true(pwr_writer_flush(writer, &error));
    pwr_writer_destroy(writer);

    g_autoptr(GKeyFile) file = g_key_file_new();
    assert_true(g_key_file_load_from_file(file, PAINTWIRE_VECTORS "/ops.ini", 0, NULL));
    g_autofree char *expected = g_key_file_get_value(file, "ops", name, NULL);
    assert_non_null(expected);
    assert_string_equal(text->str, expected);
}

static struct pwr_paint canvas_stroke(float width)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.style = PWR_STYLE_STROKE;
    paint.stroke = (struct pwr_stroke){.width = width, .miter_limit = 10};
    return paint;
}

static void shapes_and_strokes_have_the_shared_bytes(void **state)
{
    (void)state;
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.color = (struct pwr_color){1, 0, 0, 128.0F / 255};
    paint.blend_mode = PWR_BLEND_MULTIPLY;
    VECTOR("rect", OP(DRAW_RECT, .paint = paint, .rect = {1, 2, 4, 6}));

    paint = canvas_stroke(2);
    paint.stroke.join = PWR_JOIN_BEVEL;
    VECTOR("circle", OP(SET_MATRIX, .matrix = {2, 0, 0, 3, 4, 5}),
           OP(DRAW_OVAL, .paint = paint, .shadow = {{0, 0, 1, 1}, {1, 0}, 3},
              .rect = {5, 15, 15, 25}));

    struct pwr_path_builder path = {0};
    pwr_path_move(&path, (struct pwr_point){1, 2});
    pwr_path_line(&path, (struct pwr_point){3, 4});
    pwr_path_quad(&path, (struct pwr_point){5, 6}, (struct pwr_point){7, 8});
    pwr_path_cubic(&path, (struct pwr_point){9, 10}, (struct pwr_point){11, 12},
                   (struct pwr_point){13, 14});
    pwr_path_close(&path);
    const struct pwr_path *curves = kept(pwr_path_builder_finish(&path, PWR_FILL_NONZERO));
    paint = canvas_stroke(1);
    paint.stroke.cap = PWR_CAP_ROUND;
    paint.stroke.dash = kept(pwr_dash_create((float[]){3, 3}, 2, 1));
    VECTOR("dashes", OP(DRAW_PATH, .paint = paint, .path = curves));
}

static void effects_have_the_shared_bytes(void **state)
{
    (void)state;
    struct pwr_gradient_stop stops[] = {{0.5F, {0, 1, 0, 1}}, {1, {1, 0, 0, 1}}};
    struct pwr_shader gradient = {.kind = PWR_SHADER_LINEAR,
                                  .matrix = PWR_MATRIX_IDENTITY,
                                  .gradient = {{1, 2}, {3, 4}, .stop_count = 2, .stops = stops}};
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.shader = &gradient;
    paint.dither = true;
    VECTOR(
        "gradient", SAVE, OP(CLIP_RECT, .clip = {.rect = {1, 2, 30, 40}, .antialias = true}),
        OP(DRAW_RRECT, .paint = paint, .rrect = {{0, 0, 20, 10}, {{3, 3}, {3, 3}, {3, 3}, {3, 3}}}),
        RESTORE);

    paint = PWR_PAINT_DEFAULT;
    paint.antialias = false;
    const struct pwr_image_filter *blur =
        kept(pwr_image_filter_blur((struct pwr_point){2, 2}, NULL));
    struct pwr_image_draw image = {.source = {1, 0, 3, 2},
                                   .destination = {10, 20, 14, 24},
                                   .sampling = {PWR_TEXEL_LINEAR, PWR_MIPMAP_LINEAR, 0, 0}};
    VECTOR("filter", OP(SAVE_LAYER, .paint = paint, .filter = blur),
           OP(DRAW_IMAGE_RECT, .paint = paint, .image = image), RESTORE);
}

static void text_instances_and_notes_have_the_shared_bytes(void **state)
{
    (void)state;
    struct pwr_glyph_run run = {.font = {.size = 20, .scale_x = 1, .subpixel = true},
                                .count = 1,
                                .glyphs = (uint16_t[]){36},
                                .positions = (struct pwr_point[]){{0, 0}},
                                .text = {"A", 1, (uint16_t[]){1}, (float[]){20 * 1366.0F / 2048}}};
    struct pwr_text_blob blob = {.run_count = 1, .runs = &run, .glyph_count = 1};
    VECTOR("text", DRAW(TEXT_BLOB, .text = {&blob, {5, 30}}));

    struct pwr_instances set = {.shape = {PWR_SHAPE_RECT, .rect = {0, 0, 1, 1}},
                                .count = 2,
                                .positions = (struct pwr_point[]){{1, 2}, {3, 4}},
                                .sizes = (float[]){5, 6},
                                .colors = (uint32_t[]){0xff0000ff, 0x80ff0000}};
    VECTOR("instances", DRAW(INSTANCES, .instances.set = set));

    VECTOR("notes", OP(ANNOTATE, .note = {PWR_NOTE_TOOLTIP, {1, 2, 4, 6}, "héllo", 0}),
           OP(CUSTOM_DATA, .note = {.rect = {1, 2, 4, 6}, .id = 7}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(shapes_and_strokes_have_the_shared_bytes),
        KEEPING_TEST(effects_have_the_shared_bytes),
        KEEPING_TEST(text_instances_and_notes_have_the_shared_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
