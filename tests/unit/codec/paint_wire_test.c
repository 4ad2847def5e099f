/* What the writer makes, and that the reader gives it back. */
#include "codec/paint/model/equal.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/codec/op_wire.h"
#include "tests/support/test.h"

#define assert_same(field) assert_memory_equal(&a->field, &b->field, sizeof a->field)

static void assert_same_array(const void *a, const void *b, size_t size)
{
    assert_int_equal(a != NULL, b != NULL);
    if (a)
        assert_memory_equal(a, b, size);
}

static void assert_same_vertices(const struct pwr_vertices *a, const struct pwr_vertices *b)
{
    assert_same(vertex_count);
    assert_same(index_count);
    assert_same(blend_mode);
    assert_same_array(a->positions, b->positions, a->vertex_count * sizeof *a->positions);
    assert_same_array(a->texture, b->texture, a->vertex_count * sizeof *a->texture);
    assert_same_array(a->colors, b->colors, a->vertex_count * sizeof *a->colors);
    assert_same_array(a->indices, b->indices, a->index_count * sizeof *a->indices);
}

static void assert_same_instances(const struct pwr_instances *a, const struct pwr_instances *b)
{
    assert_true(pwr_shape_equal(&a->shape, &b->shape));
    assert_same(count);
    assert_same_array(a->positions, b->positions, a->count * sizeof *a->positions);
    assert_same_array(a->sizes, b->sizes, a->count * sizeof *a->sizes);
    assert_same_array(a->colors, b->colors, a->count * sizeof *a->colors);
    assert_same_array(a->ids, b->ids, a->count * sizeof *a->ids);
    assert_same(tooltips.size);
    assert_same_array(a->tooltips.starts, b->tooltips.starts, a->count * sizeof(uint32_t));
    assert_same_array(a->tooltips.text, b->tooltips.text, a->tooltips.size);
}

static void assert_same_clip(const struct pwr_op *a, const struct pwr_op *b)
{
    assert_same(clip.difference);
    assert_same(clip.antialias);
    if (a->type == PWR_OP_CLIP_PATH)
        assert_true(pwr_path_equal(a->clip.path, b->clip.path));
    else
        assert_same(clip.rrect);
}

static void assert_same_op(const struct pwr_op *a, const struct pwr_op *b)
{
    assert_same(type);
    assert_true(pwr_paint_equal(&a->paint, &b->paint));
    assert_true(pwr_image_filter_equal(a->filter, b->filter));
    assert_same(shadow);
    switch (a->type) {
    case PWR_OP_ANNOTATE:
        assert_same(note.kind);
        assert_same(note.rect);
        assert_string_equal(a->note.text, b->note.text);
        break;
    case PWR_OP_ANNOTATE_PATH:
        assert_true(pwr_path_equal(a->region.path, b->region.path));
        assert_same(region.id);
        assert_string_equal(a->region.link, b->region.link);
        assert_string_equal(a->region.tooltip, b->region.tooltip);
        break;
    case PWR_OP_CLIP_PATH:
    case PWR_OP_CLIP_RECT:
    case PWR_OP_CLIP_RRECT:
        assert_same_clip(a, b);
        break;
    case PWR_OP_DRAW_PATH:
        assert_true(pwr_path_equal(a->path, b->path));
        break;
    case PWR_OP_DRAW_RECORD:
        assert_same(record.id);
        assert_ptr_equal(a->record.record, b->record.record);
        break;
    case PWR_OP_DRAW_TEXT_BLOB:
        assert_true(pwr_text_blob_equal(a->text.blob, b->text.blob));
        assert_same(text.origin);
        break;
    case PWR_OP_SAVE_LAYER:
        assert_same(layer.bounded);
        assert_same(layer.bounds);
        assert_true(pwr_image_filter_equal(a->layer.backdrop, b->layer.backdrop));
        break;
    case PWR_OP_DRAW_VERTICES:
        assert_same(vertices.mode);
        assert_ptr_equal(a->vertices.memory, b->vertices.memory);
        assert_same_vertices(&a->vertices.mesh, &b->vertices.mesh);
        break;
    case PWR_OP_DRAW_INSTANCES:
        assert_ptr_equal(a->instances.memory, b->instances.memory);
        assert_same_instances(&a->instances.set, &b->instances.set);
        break;
    case PWR_OP_DRAW_DENSITY:
        assert_true(pwr_density_equal(&a->density, &b->density));
        break;
    case PWR_OP_DRAW_SERIES:
        assert_same(series.chunk_count);
        assert_int_equal(pwr_series_shared_chunks(&a->series, &b->series), a->series.chunk_count);
        break;
    default: /* the largest member spans the others, which hold no objects of their own */
        assert_same(rrects);
    }
}

static bool expect_next(void *user, const struct pwr_op *op, G_GNUC_UNUSED struct pwr_error *error)
{
    const struct pwr_op **next = user;
    assert_same_op((*next)++, op);
    return true;
}

static void assert_reads_back(op_wire *wire, const struct pwr_op *ops, size_t count)
{
    struct pwr_error error = {0};
    const struct pwr_op *next = ops;
    op_wire_visit(wire, expect_next, &next, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(next - ops, count);
}

static random_ops *write_random_ops(op_wire *wire, uint32_t seed)
{
    random_ops *scene = random_ops_create(&(struct random_ops_params){seed, 60, 300, 0});
    for (unsigned i = 0; i < scene->source.records->len; i++)
        op_wire_add(wire, scene->source.records->pdata[i]);
    wire->cached = seed % 2;
    op_wire_write(wire, scene->ops, scene->count);
    return scene;
}

static void writing_then_reading_gives_the_same_ops(G_GNUC_UNUSED void **state)
{
    uint64_t types_seen = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_autoptr(op_wire) wire = op_wire_create();
        g_autoptr(random_ops) scene = write_random_ops(wire, seed);
        assert_reads_back(wire, scene->ops, scene->count);
        assert_true(pwr_record_equal(kept(make_record(scene->ops, scene->count)),
                                     kept(op_wire_read(wire, &(struct pwr_error){0}))));
        for (size_t i = 0; i < scene->count; i++)
            types_seen |= 1ULL << scene->ops[i].type;
    }
    assert_int_equal(types_seen, (1ULL << PWR_OP_TYPE_COUNT) - 1);
}

static void a_rect_has_the_documented_bytes(G_GNUC_UNUSED void **state)
{
    struct pwr_op op = BOX(1, 2, 4, 8);
    op.paint.color.red = 1;
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire, &op, 1);
    const uint32_t words[] = {0x00001c0f, 0x00010003, 0xff0000ff, 0x3f800000,
                              0x40000000, 0x40800000, 0x41000000};
    assert_int_equal(wire->bytes->len, sizeof words);
    assert_memory_equal(wire->bytes->data, words, sizeof words);
}

static void a_cached_path_is_sent_once_and_then_named(G_GNUC_UNUSED void **state)
{
    struct pwr_op op = DRAW(PATH, .path = sample_triangle(PWR_FILL_NONZERO));
    g_autoptr(op_wire) wire = op_wire_create();
    wire->cached = true;
    op_wire_write(wire, &op, 1);
    size_t first_size = wire->bytes->len;
    op_wire_write(wire, &op, 1);
    assert_int_equal(wire->bytes->len - first_size, 4 + 8 + 8); /* header, paint, state and id */

    const struct pwr_record *record = kept(op_wire_read(wire, &(struct pwr_error){0}));
    assert_ptr_equal(record->list.draws[0].shape.path, record->list.draws[1].shape.path);
}

static void ops_that_repeat_a_paint_share_its_effects(G_GNUC_UNUSED void **state)
{
    struct pwr_op dashed = BOX(0, 0, 9, 9);
    dashed.paint.stroke.dash = kept(pwr_dash_create((float[]){1, 2}, 2, 0));
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire, OPS(dashed, BOX(0, 0, 1, 1), dashed));
    const struct pwr_record *record = kept(op_wire_read(wire, &(struct pwr_error){0}));
    assert_null(record->list.draws[1].paint->stroke.dash);
    assert_ptr_equal(record->list.draws[0].paint->stroke.dash,
                     record->list.draws[2].paint->stroke.dash);
}

static void a_buffer_may_have_any_alignment(G_GNUC_UNUSED void **state)
{
    g_autoptr(op_wire) wire = op_wire_create();
    g_autoptr(random_ops) scene = write_random_ops(wire, 1);
    g_byte_array_prepend(wire->bytes, (const uint8_t *)"", 1);
    struct pwr_reader *reader = op_wire_create_reader(wire);
    const struct pwr_op *next = scene->ops;
    assert_true(pwr_reader_visit(reader, wire->bytes->data + 1, wire->bytes->len - 1, expect_next,
                                 &next, &(struct pwr_error){0}));
    assert_int_equal(next - scene->ops, scene->count);
    pwr_reader_destroy(reader);
}

static struct pwr_point *many_points(size_t count)
{
    struct pwr_point *points = g_new(struct pwr_point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (struct pwr_point){(float)i, (float)(i % 1000)};
    return points;
}

static bool expect_next_positions(void *user, const struct pwr_op *op,
                                  G_GNUC_UNUSED struct pwr_error *error)
{
    const struct pwr_point **next = user;
    const struct pwr_instances *set = &op->instances.set;
    assert_in_range(set->count * sizeof **next, 1, (1 << 24) - 1);
    assert_int_equal(memcmp(set->positions, *next, set->count * sizeof **next), 0);
    *next += set->count;
    return true;
}

static void instances_are_split_to_fit_the_skip(G_GNUC_UNUSED void **state)
{
    const uint32_t count = 2200000;
    g_autofree struct pwr_point *points = many_points(count);
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire,
                  OPS(DRAW(INSTANCES, .instances.set = {{PWR_SHAPE_OVAL, .rect = {0, 0, 1, 1}},
                                                        count,
                                                        .positions = points})));
    const struct pwr_point *next = points;
    assert_true(op_wire_visit(wire, expect_next_positions, &next, &(struct pwr_error){0}));
    assert_int_equal(next - points, count);
}

static void a_path_too_long_for_the_skip_gets_a_long_header(G_GNUC_UNUSED void **state)
{
    const uint32_t count = 2000000;
    g_autofree struct pwr_point *points = many_points(count);
    g_autofree uint8_t *verbs = g_malloc0(count);
    struct pwr_outline outline = {verbs, points, .verb_count = count, .point_count = count};
    struct pwr_op ops[] = {DRAW(PATH, .path = kept(pwr_path_create(&outline))), BOX(0, 0, 1, 1)};
    g_autoptr(op_wire) wire = op_wire_create();
    op_wire_write(wire, ops, 2);
    assert_int_equal(*(uint32_t *)wire->bytes->data, PWR_OP_DRAW_PATH);
    assert_reads_back(wire, ops, 2);
}

static struct pwr_typeface *send_glyphs(const struct pwr_typeface *typeface)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (uint16_t id = 0; pwr_typeface_glyph(typeface, id); id++)
        pwr_write_glyph(bytes, id, pwr_typeface_glyph(typeface, id));
    struct pwr_typeface *copy = kept(pwr_typeface_create());
    struct pwr_error error = {0};
    assert_true(pwr_read_glyphs(copy, bytes->data, bytes->len, &pwr_default_limits, NULL, &error));
    assert_false(pwr_read_glyphs(copy, bytes->data, bytes->len, &pwr_default_limits, NULL, &error));
    assert_error(&error, PWR_ERROR_PROTOCOL, "glyph 0 was sent twice");
    return copy;
}

static void cache_entries_are_read_as_they_were_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(random_ops) scene = random_ops_create(&(struct random_ops_params){.extent = 100});
    struct random_source *source = &scene->source;
    const struct pwr_limits *limits = &pwr_default_limits;
    for (int round = 0; round < 50; round++) {
        struct pwr_error error = {0};
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        const struct pwr_text_blob *blob = random_blob(source);
        struct pwr_glyph_run run = blob->runs[0];
        const struct pwr_text_blob *before = kept(pwr_text_blob_create(&run, 1, NULL, &error));
        run.font.typeface = send_glyphs(run.font.typeface);
        assert_true(pwr_text_blob_equal(before, kept(pwr_text_blob_create(&run, 1, NULL, &error))));

        struct pwr_paint sent = {.shader = random_shader(source)};
        pwr_write_shader(g_byte_array_set_size(bytes, 0), sent.shader);
        struct pwr_paint read = {
            .shader = pwr_read_shader(bytes->data, bytes->len, limits, NULL, &error)};
        if (sent.shader->kind < PWR_SHADER_IMAGE)
            assert_true(pwr_paint_equal(&sent, &read));
        else
            assert_error(&error, PWR_ERROR_MALFORMED, "belongs in its op");
        pwr_release(read.shader);
    }
}

static void any_budget_is_kept_to_and_then_refunded(G_GNUC_UNUSED void **state)
{
    int refusals = 0;
    for (uint32_t seed = 0; seed < 150; seed++) {
        struct pwr_budget *budget = kept(pwr_budget_create("test", seed * 500, NULL));
        op_wire *wire = op_wire_create();
        wire->budget = budget;
        random_ops_destroy(write_random_ops(wire, seed));
        struct pwr_error error = {0};
        struct pwr_record *record = op_wire_read(wire, &error);
        op_wire_destroy(wire);
        if (record)
            assert_true(budget->used > record->list.count * sizeof(struct pwr_draw));
        else
            assert_error(&error, PWR_ERROR_BUDGET, "test budget");
        refusals += !record;
        pwr_release(record);
        assert_int_equal(budget->used, 0);
    }
    assert_in_range(refusals, 20, 130);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(writing_then_reading_gives_the_same_ops),
        KEEPING_TEST(a_rect_has_the_documented_bytes),
        KEEPING_TEST(a_cached_path_is_sent_once_and_then_named),
        KEEPING_TEST(ops_that_repeat_a_paint_share_its_effects),
        KEEPING_TEST(a_buffer_may_have_any_alignment),
        KEEPING_TEST(instances_are_split_to_fit_the_skip),
        KEEPING_TEST(a_path_too_long_for_the_skip_gets_a_long_header),
        KEEPING_TEST(cache_entries_are_read_as_they_were_written),
        KEEPING_TEST(any_budget_is_kept_to_and_then_refunded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
