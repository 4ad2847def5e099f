/* What the reader and the record builder refuse, and each of their limits at its boundary. */
#include "tests/support/codec/op_samples.h"
#include "tests/support/codec/op_wire.h"
#include "tests/support/codec/random_plots.h"
#include "tests/support/test.h"

#define WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})
#define HEADER(name, skip) (PWR_OP_##name | (skip) << 8)
#define MALFORMED(op, words) assert_refused(op, PWR_ERROR_MALFORMED, words)
#define UNSUPPORTED(op, words) assert_refused(op, PWR_ERROR_UNSUPPORTED, words)

static void assert_wire_refused(op_wire *wire, enum pwr_error_code code, const char *words)
{
    struct pwr_error error = {0};
    assert_null(op_wire_read(wire, &error));
    assert_error(&error, code, words);
}

static void assert_bytes_refused(const void *bytes, size_t size, enum pwr_error_code code,
                                 const char *words)
{
    g_autoptr(op_wire) wire = op_wire_create();
    g_byte_array_append(wire->bytes, bytes, size);
    assert_wire_refused(wire, code, words);
}

static void assert_refused(struct pwr_op op, enum pwr_error_code code, const char *words)
{
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire, &op, 1);
    assert_wire_refused(wire, code, words);
}

static struct pwr_op painted(struct pwr_paint paint)
{
    return OP(DRAW_RECT, .paint = paint, .rect = {0, 0, 1, 1});
}

#define WITH_TOOLTIP(start, text, size)                                                            \
    DRAW(INSTANCES, .instances.set = {{.kind = PWR_SHAPE_RECT},                                    \
                                      1,                                                           \
                                      .positions = &(struct pwr_point){0},                         \
                                      .tooltips = {&(uint32_t){start}, text, size}})
#define PAINTED(...) painted((struct pwr_paint){__VA_ARGS__})
#define SHADED(...) PAINTED(.shader = kept(pwr_shader_create(&(struct pwr_shader){__VA_ARGS__})))
#define DASHED(count, ...)                                                                         \
    PAINTED(.stroke.dash = kept(pwr_dash_create((float[]){__VA_ARGS__}, count, 0)))
#define FILTER(...) kept(pwr_image_filter_chain(&(struct pwr_image_filter){__VA_ARGS__}, NULL))
#define FILTERED(effect) DRAW(COLOR, .filter = (effect))
#define OUTLINE(...) DRAW(PATH, .path = kept(pwr_path_create(&(struct pwr_outline){__VA_ARGS__})))

static const struct pwr_point points[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
static const struct pwr_shape square = {PWR_SHAPE_RECT, .rect = {0, 0, 1, 1}};

static void broken_framing_is_refused(G_GNUC_UNUSED void **state)
{
    const enum pwr_error_code malformed = PWR_ERROR_MALFORMED;
    assert_bytes_refused("ab", 2, malformed, "ends too soon");
    assert_bytes_refused(WORDS(HEADER(SAVE, 8)), malformed, "past the end");
    assert_bytes_refused(WORDS(HEADER(SAVE, 6), 0), malformed, "multiple of 4");
    assert_bytes_refused(WORDS(HEADER(SAVE, 0), 4), malformed, "too small");
    assert_bytes_refused(WORDS(HEADER(SAVE, 8), 0), malformed, "Save: it has bytes after");
    assert_bytes_refused(WORDS(HEADER(ROTATE, 8), 0), malformed, "Rotate: it ends too soon");
    g_autofree char *unknown = g_strdup_printf("unknown op type %d", PWR_OP_TYPE_COUNT);
    assert_bytes_refused(WORDS(HEADER(TYPE_COUNT, 4)), PWR_ERROR_UNSUPPORTED, unknown);
    assert_bytes_refused(WORDS(HEADER(DRAW_COLOR, 12), 1U << 31, 0), PWR_ERROR_UNSUPPORTED,
                         "unknown flags 0x80000000");
    assert_bytes_refused(WORDS(HEADER(CLIP_PATH, 28), 0, PWR_INLINE_UNCACHED, 0, 0, UINT32_MAX, 0),
                         malformed, "ends too soon");
}

static void an_error_sticks_and_names_its_record_and_offset(G_GNUC_UNUSED void **state)
{
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire, OPS(BOX(0, 0, 1, 1), SAVE, BOX(0, 0, NAN, 1)));
    struct pwr_reader *reader = op_wire_create_reader(wire);
    struct pwr_record_builder *builder = pwr_record_builder_create(NULL, NULL);
    const uint8_t *bytes = wire->bytes->data;
    struct pwr_error error = {0};
    assert_true(pwr_reader_read(reader, bytes, 28, builder, &error));
    assert_false(pwr_reader_read(reader, bytes + 28, 32, builder, &error));
    struct pwr_error again = {0};
    assert_false(pwr_reader_read(reader, bytes, 28, builder, &again));
    assert_error(&again, PWR_ERROR_MALFORMED, "DrawRect: a number is not finite");
    assert_int_equal(again.record_id, OP_WIRE_RECORD_ID);
    assert_int_equal(again.byte_offset, 32);
    pwr_reader_destroy(reader);
    pwr_record_builder_destroy(builder);
}

static void perspective_is_refused_by_name(G_GNUC_UNUSED void **state)
{
    struct {
        uint32_t header, form;
        double rows[9];
    } op = {HEADER(CONCAT, sizeof op), 2, {2, 0, 6, 0, 4, 8, 0.01, 0, 2}};
    assert_bytes_refused(&op, sizeof op, PWR_ERROR_UNSUPPORTED, "perspective");

    op.rows[6] = 0;
    struct pwr_matrix matrix;
    assert_true(pwr_matrix_from_rows(op.rows, &matrix, &(struct pwr_error){0}));
    assert_memory_equal(&matrix, (&(struct pwr_matrix){1, 0, 0, 2, 3, 4}), sizeof matrix);
}

static void unbalanced_saves_are_refused(G_GNUC_UNUSED void **state)
{
    MALFORMED(RESTORE, "Restore: there is no save");
    MALFORMED(SAVE, "ends with 1 unrestored save");
    MALFORMED(LAYER(), "ends with 1 unrestored save");
}

static void unknown_ids_are_refused(G_GNUC_UNUSED void **state)
{
    const enum pwr_error_code unknown = PWR_ERROR_UNKNOWN_ID;
    assert_refused(OP(DRAW_RECORD, .record.id = 9), unknown, "there is no record 9");
    assert_bytes_refused(WORDS(HEADER(CLIP_PATH, 16), 0, PWR_INLINE_CACHED, 5), unknown,
                         "no path 5");

    struct pwr_glyph_run run = {
        {sample_typeface(), .size = 1}, 1, (uint16_t[]){2}, .positions = points};
    struct pwr_error error = {0};
    assert_null(pwr_text_blob_create(&run, 1, NULL, &error));
    assert_error(&error, unknown, "glyph 2 was never sent");
}

static void assert_text_refused(const char *text, uint16_t first, uint16_t second,
                                const char *cause)
{
    struct pwr_glyph_run run = {{sample_typeface(), .size = 1},
                                2,
                                (uint16_t[]){1, 1},
                                .positions = points,
                                .text = {text, 3, (uint16_t[]){first, second}, (float[]){1, 1}}};
    struct pwr_text_blob blob = {.run_count = 1, .runs = &run, .glyph_count = 2};
    MALFORMED(DRAW(TEXT_BLOB, .text.blob = &blob), cause);
}

static void bad_text_is_refused(G_GNUC_UNUSED void **state)
{
    assert_text_refused("a\xffz", 1, 2, "not UTF-8");
    assert_text_refused("a\0z", 1, 2, "without NUL");
    assert_text_refused("aé", 2, 1, "inside a character");
    assert_text_refused("abc", 1, 1, "not as long");
    assert_text_refused("abc", 60000, 60000, "not as long");
}

static void bad_geometry_is_refused(G_GNUC_UNUSED void **state)
{
    MALFORMED(OP(TRANSLATE, .vector.x = INFINITY), "not finite");
    MALFORMED(OUTLINE((uint8_t[]){PWR_VERB_LINE}, points, NULL, 1, 1, 0, 0), "start with a move");
    MALFORMED(OUTLINE((uint8_t[]){0, PWR_VERB_CLOSE, PWR_VERB_LINE}, points, NULL, 3, 2, 0, 0),
              "start with a move");
    MALFORMED(OUTLINE((uint8_t[]){0, PWR_VERB_CUBIC}, points, NULL, 2, 3, 0, 0), "do not match");
    MALFORMED(OUTLINE((uint8_t[]){0, PWR_VERB_CONIC}, points, (float[]){0}, 2, 3, 1, 0), "weight");
    UNSUPPORTED(OUTLINE((uint8_t[]){0, 6}, points, NULL, 2, 1, 0, 0), "unknown path verb 6");
    MALFORMED(DRAW(VERTICES, .vertices.mesh = {3, 3, points, .indices = (uint32_t[]){0, 1, 3}}),
              "past the last vertex");
    MALFORMED(
        DRAW(INSTANCES, .instances.set = {square, 1, .positions = points, .sizes = (float[]){-1}}),
        "negative");
    MALFORMED(DRAW(INSTANCES, .instances.set.count = 0), "need a shape");
    MALFORMED(OP(ANNOTATE, .note.text = "\xff"), "not UTF-8");
    MALFORMED(OP(ANNOTATE_PATH, .region.tooltip = "\xff"), "not UTF-8");
    MALFORMED(WITH_TOOLTIP(0, "ab", 2), "do not end with a NUL");
    MALFORMED(WITH_TOOLTIP(0, "\xff", 2), "not UTF-8");
    MALFORMED(WITH_TOOLTIP(1, "ab", 3), "not the start of a tooltip");
    MALFORMED(WITH_TOOLTIP(3, "ab", 3), "not the start of a tooltip");

    const struct pwr_memory *memory = kept(pwr_memory_create(points, sizeof points));
    struct pwr_instances set = {square, 5, .positions = (const void *)memory->bytes};
    MALFORMED(DRAW(INSTANCES, .instances = {set, memory}), "outside its raw memory");
}

static void bad_paints_are_refused(G_GNUC_UNUSED void **state)
{
    MALFORMED(PAINTED(.color.red = 1.5F), "outside 0 to 1");
    MALFORMED(PAINTED(.stroke.width = -1), "negative");
    MALFORMED(PAINTED(.mask_blur.sigma = -1), "negative");
    UNSUPPORTED(PAINTED(.blend_mode = PWR_BLEND_MODE_COUNT), "unknown blend mode 29");
    UNSUPPORTED(PAINTED(.stroke.cap = 3), "unknown cap 3");
    MALFORMED(DASHED(1, 1), "odd number");
    MALFORMED(DASHED(2, 0, 0), "positive length");
    MALFORMED(DASHED(2, 3, -1), "negative");

    struct pwr_gradient_stop stops[] = {{.position = 0.5F}, {.position = 0.4F}};
    MALFORMED(SHADED(.kind = PWR_SHADER_LINEAR), "no stops");
    MALFORMED(SHADED(.kind = PWR_SHADER_LINEAR, .gradient = {.stop_count = 2, .stops = stops}),
              "out of order");
    MALFORMED(SHADED(.kind = PWR_SHADER_IMAGE, .image = sample_image(1, 1),
                     .sampling = {.filter = PWR_TEXEL_CUBIC, .mipmap = PWR_MIPMAP_LINEAR}),
              "cannot use mipmaps");
}

static void bad_image_filters_are_refused(G_GNUC_UNUSED void **state)
{
    MALFORMED(FILTERED(FILTER(.kind = PWR_FILTER_BLEND)), "wrong number of inputs");
    MALFORMED(FILTERED(FILTER(.kind = PWR_FILTER_BLUR, .sigma.y = -1)), "negative");
    MALFORMED(FILTERED(FILTER(.kind = PWR_FILTER_COLOR)), "no steps");
    MALFORMED(FILTERED(FILTER(.kind = PWR_FILTER_CONVOLUTION,
                              .convolution = {1, 1, 1, .weights = (float[]){1}})),
              "outside its kernel");
    const uint32_t has_filter = 1 << 26;
    assert_bytes_refused(WORDS(HEADER(DRAW_COLOR, 28), has_filter, 0, 1, PWR_FILTER_MERGE, 1, 1),
                         PWR_ERROR_MALFORMED, "comes after it");
}

/* The ops must need exactly `value` of the limit at `offset`. */
static void assert_boundary(size_t offset, uint64_t value, const struct pwr_op *ops, size_t count)
{
    g_autoptr(op_wire) wire = op_wire_create();
    uint64_t *limit = (uint64_t *)((uint8_t *)&wire->limits + offset);
    for (size_t i = 0; i < count; i++)
        if (ops[i].type == PWR_OP_DRAW_RECORD)
            op_wire_add(wire, ops[i].record.record);
    op_wire_write(wire, ops, count);
    *limit = value;
    kept(op_wire_read(wire, &(struct pwr_error){0}));
    *limit = value - 1;
    g_autofree char *words = g_strdup_printf("more than %" G_GUINT64_FORMAT " ", *limit);
    assert_wire_refused(wire, PWR_ERROR_LIMIT, words);
}

#define BOUNDARY(limit, value, ...)                                                                \
    assert_boundary(offsetof(struct pwr_limits, limit), value, OPS(__VA_ARGS__))

static struct pwr_op nest(const struct pwr_op *ops, size_t count)
{
    const struct pwr_record *record = kept(make_record(ops, count));
    return OP(DRAW_RECORD, .record = {record->object.serial, record});
}

static void nesting_and_work_are_limited_through_records(G_GNUC_UNUSED void **state)
{
    struct pwr_op box = BOX(0, 0, 1, 1);
    struct pwr_op clip = CLIP(0, 0, 5, 5);
    struct pwr_op note = OP(CUSTOM_DATA, .note = {.rect = {0, 0, 1, 1}, .id = 1});
    BOUNDARY(save_depth, 2, SAVE, LAYER(), RESTORE, RESTORE);
    BOUNDARY(clip_depth, 4, clip, LAYER(), clip, nest(OPS(clip, clip, box)), RESTORE);
    BOUNDARY(nesting_depth, 3, LAYER(), nest(OPS(LAYER(), box, RESTORE)), RESTORE);
    BOUNDARY(nesting_depth, 2, FILTERED(FILTER(.kind = PWR_FILTER_BLUR)));
    BOUNDARY(record_work, 8, nest(OPS(box, box, box)), nest(OPS(box, box, box)));
    BOUNDARY(record_work, 4, DRAW(INSTANCES, .instances.set = {square, 4, .positions = points}));
    BOUNDARY(record_notes, 4, note, nest(OPS(note, note)));
}

static void a_chain_of_records_is_limited_even_if_it_draws_nothing(G_GNUC_UNUSED void **state)
{
    struct pwr_op op = OP(NOOP, .filter = NULL);
    for (uint64_t depth = 0; depth <= pwr_default_limits.nesting_depth; depth++)
        op = nest(&op, 1);
    struct pwr_error error = {0};
    assert_null(try_record(&op, 1, NULL, NULL, &error));
    assert_error(&error, PWR_ERROR_LIMIT, "levels of nested");
}

static void a_thousand_nested_clips_and_layers_are_accepted(G_GNUC_UNUSED void **state)
{
    g_autoptr(op_wire) wire = op_wire_create();
    for (int i = 0; i < 1000; i++)
        op_wire_write(wire, OPS(SAVE, CLIP(0, 0, 5, 5), LAYER(), BOX(0, 0, 1, 1)));
    for (int i = 0; i < 1000; i++)
        op_wire_write(wire, OPS(RESTORE, RESTORE));
    const struct pwr_record *record = kept(op_wire_read(wire, &(struct pwr_error){0}));
    assert_int_equal(record->list.depth, 1000);
    assert_int_equal(record->list.clip_depth, 1000);
}

static void the_parts_of_an_op_are_limited(G_GNUC_UNUSED void **state)
{
    struct pwr_glyph_run run = {
        {sample_typeface(), .size = 1}, 2, (uint16_t[]){1, 1}, .positions = points};
    const struct pwr_text_blob *blob = kept(
        pwr_text_blob_create((struct pwr_glyph_run[]){run, run}, 2, NULL, &(struct pwr_error){0}));
    const struct pwr_color_filter *luma =
        kept(pwr_color_filter_create(&(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_LUMA}));
    struct pwr_gradient_stop stops[3] = {0};

    BOUNDARY(path_verbs, 3, DRAW(PATH, .path = sample_triangle(PWR_FILL_NONZERO)));
    BOUNDARY(blob_glyphs, 4, DRAW(TEXT_BLOB, .text.blob = blob));
    BOUNDARY(gradient_stops, 3,
             SHADED(.kind = PWR_SHADER_RADIAL, .gradient = {.stop_count = 3, .stops = stops}));
    BOUNDARY(dash_intervals, 4, DASHED(4, 1, 2, 3, 4));
    BOUNDARY(color_filter_steps, 2,
             PAINTED(.color_filter = kept(pwr_color_filter_compose(luma, luma))));
    BOUNDARY(convolution_taps, 6,
             FILTERED(FILTER(.kind = PWR_FILTER_CONVOLUTION,
                             .convolution = {3, 2, .weights = (float[6]){1}})));
    BOUNDARY(note_bytes, 5, OP(ANNOTATE, .note.text = "hello"));
    BOUNDARY(note_bytes, 5, WITH_TOOLTIP(0, "a\0hello", 8));
}

#define DENSITY(...) DRAW(DENSITY, .density = {&cloud, 1, .colors = colors, __VA_ARGS__})

static void plots_are_checked_and_limited(G_GNUC_UNUSED void **state)
{
    static const uint32_t colors[PWR_MAX_DENSITY_COLORS + 1];
    const struct pwr_points *cloud = kept(index_points(pwr_points_create(160, 0)));
    MALFORMED(DENSITY(0), "it has no colours");
    MALFORMED(DENSITY(1, .aggregate = PWR_AGGREGATE_MEAN), "a chunk has no values");
    MALFORMED(DENSITY(1, .aggregate = PWR_AGGREGATE_CATEGORIES), "a chunk has no categories");
    MALFORMED(DENSITY(1, .low = 2, .high = 2), "its domain is empty");
    MALFORMED(DENSITY(1, .scale = PWR_COLOR_SCALE_LOG, .high = 2), "must be positive");
    MALFORMED(DENSITY(1, .scale = PWR_COLOR_SCALE_EQUALIZED, .high = 2), "has no domain");
    UNSUPPORTED(DENSITY(1, .scale = 3), "unknown colour scale 3");
    assert_refused(DENSITY(PWR_MAX_DENSITY_COLORS + 1), PWR_ERROR_LIMIT, "more than 256 colours");
    assert_refused(DENSITY(1, .point_size = 16.5F), PWR_ERROR_LIMIT, "more than 16 pixels");
    BOUNDARY(record_work, 12, DENSITY(PWR_MAX_DENSITY_COLORS, .point_size = 16));

    struct pwr_series_chunk *rising = pwr_series_chunk_create(2);
    rising->items[1].x = 1;
    const struct pwr_series_chunk *chunks[] = {kept(index_samples(pwr_series_chunk_create(1))),
                                               kept(index_samples(rising)), NULL};
    chunks[2] = chunks[0];
    BOUNDARY(draw_chunks, 2, DRAW(SERIES, .series = {chunks, 2}));
    MALFORMED(DRAW(SERIES, .series = {chunks, 3}), "x is not sorted");
}

static void assert_no_chunk(const void *chunk, struct pwr_error *error, enum pwr_error_code code,
                            const char *words)
{
    assert_null(chunk);
    assert_error(error, code, words);
    *error = (struct pwr_error){0};
}

static void chunks_are_checked_limited_and_paid_for(G_GNUC_UNUSED void **state)
{
    struct pwr_limits limits = pwr_default_limits;
    limits.chunk_items = 2;
    struct pwr_budget *budget = kept(pwr_budget_create("test", 100, NULL));
    struct pwr_error error = {0};
    const uint8_t *two = (const void *)(uint32_t[10]){2};
    const uint8_t *three = (const void *)(uint32_t[12]){3};
    const uint8_t *falling = (const void *)(double[]){1, 0, 1, 0, 0, 0};
    assert_no_chunk(pwr_read_points(two, 36, &limits, NULL, &error), &error, PWR_ERROR_MALFORMED,
                    "ends too soon");
    assert_no_chunk(pwr_read_points(three, 48, &limits, NULL, &error), &error, PWR_ERROR_LIMIT,
                    "2 points");
    assert_no_chunk(pwr_read_points(two, 40, &limits, budget, &error), &error, PWR_ERROR_BUDGET,
                    "test");
    assert_no_chunk(pwr_read_samples(falling, 48, &limits, NULL, &error), &error, PWR_ERROR_LIMIT,
                    "2 samples");
    assert_no_chunk(pwr_read_samples(falling, 24, &limits, NULL, &error), &error,
                    PWR_ERROR_MALFORMED, "bytes after");
    assert_no_chunk(pwr_read_samples(falling + 16, 32, &limits, NULL, &error), &error,
                    PWR_ERROR_MALFORMED, "sample 1 has 0, after 1");
    assert_no_chunk(pwr_read_samples(falling, 32, &limits, budget, &error), &error,
                    PWR_ERROR_BUDGET, "test");

    budget->limit = 1000;
    const struct pwr_points *cloud = pwr_read_points(two, 40, &limits, budget, &error);
    const struct pwr_series_chunk *samples = pwr_read_samples(falling, 32, &limits, budget, &error);
    assert_int_equal(budget->used, cloud->object.charge + samples->object.charge);
    pwr_release(cloud);
    pwr_release(samples);
    assert_int_equal(budget->used, 0);
}

static void a_filter_costs_a_step_for_each_path_through_its_graph(G_GNUC_UNUSED void **state)
{
    const struct pwr_image_filter *filter = FILTER(.kind = PWR_FILTER_BLUR);
    for (int level = 0; level < 4; level++) {
        const struct pwr_image_filter *inputs[] = {filter, filter};
        filter = kept(pwr_image_filter_create(&(struct pwr_image_filter){
            .kind = PWR_FILTER_MERGE, .input_count = 2, .inputs = inputs}));
    }
    BOUNDARY(filter_steps, 31, FILTERED(filter));
}

static void a_bitmap_glyph_is_limited(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pwr_write_glyph(bytes, 0,
                    &(struct pwr_glyph){.image = sample_image(3, 2), .bounds = {0, 0, 1, 1}});
    struct pwr_typeface *typeface = kept(pwr_typeface_create());
    struct pwr_limits limits = {.glyph_pixels = 5};
    struct pwr_error error = {0};
    assert_false(pwr_read_glyphs(typeface, bytes->data, bytes->len, &limits, NULL, &error));
    assert_int_equal(error.code, PWR_ERROR_LIMIT);
    limits.glyph_pixels = 6;
    assert_true(
        pwr_read_glyphs(typeface, bytes->data, bytes->len, &limits, NULL, &(struct pwr_error){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(broken_framing_is_refused),
        KEEPING_TEST(an_error_sticks_and_names_its_record_and_offset),
        KEEPING_TEST(perspective_is_refused_by_name),
        KEEPING_TEST(unbalanced_saves_are_refused),
        KEEPING_TEST(unknown_ids_are_refused),
        KEEPING_TEST(bad_text_is_refused),
        KEEPING_TEST(bad_geometry_is_refused),
        KEEPING_TEST(bad_paints_are_refused),
        KEEPING_TEST(bad_image_filters_are_refused),
        KEEPING_TEST(nesting_and_work_are_limited_through_records),
        KEEPING_TEST(a_chain_of_records_is_limited_even_if_it_draws_nothing),
        KEEPING_TEST(a_thousand_nested_clips_and_layers_are_accepted),
        KEEPING_TEST(the_parts_of_an_op_are_limited),
        KEEPING_TEST(plots_are_checked_and_limited),
        KEEPING_TEST(chunks_are_checked_limited_and_paid_for),
        KEEPING_TEST(a_filter_costs_a_step_for_each_path_through_its_graph),
        KEEPING_TEST(a_bitmap_glyph_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
