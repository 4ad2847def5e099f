/* What an edit costs, and that redrawing only the damage gives the same picture. */
#include "server/tiles/damage.h"

#include "tests/support/codec/random_ops.h"
#include "tests/support/codec/random_plots.h"
#include "tests/support/server/harness.h"

enum {
    ROW_COUNT = 200
};

static struct pwr_rect row_rect(int index)
{
    return (struct pwr_rect){0, (float)index * 10, 50, (float)index * 10 + 5};
}

static GArray *row_ops(void)
{
    GArray *ops = g_array_new(false, false, sizeof(struct pwr_op));
    for (int i = 0; i < ROW_COUNT; i++)
        g_array_append_vals(ops, (struct pwr_op[]){test_oval(row_rect(i), RED)}, 1);
    return ops;
}

static struct pwr_record *record_of(const GArray *ops)
{
    return test_record((const struct pwr_op *)ops->data, ops->len);
}

/* Takes over both records, and fails unless the damage touches exactly the rows in `expected`. */
static void assert_damaged_rows(struct pwr_record *before, struct pwr_record *after,
                                const char *expected)
{
    struct pwr_scene *scene =
        SCENE(test_layer(1, 100, 5000, before), test_layer(1, 100, 5000, after));
    struct pwr_damage damage;
    pwr_damage_compare(&damage, &scene->layers[0], &scene->layers[1], NULL);
    GString *rows = g_string_new(NULL);
    for (int row = 0; row < 2 * ROW_COUNT; row++) {
        bool touched = false;
        for (uint32_t i = 0; i < damage.count; i++)
            touched = touched || pwr_rect_touches(damage.rects[i], row_rect(row));
        if (touched)
            g_string_append_printf(rows, "%d ", row);
    }
    assert_string_equal(g_strchomp(rows->str), expected);
    g_string_free(rows, true);
    pwr_release(scene);
}

/* It runs down the rows, with a sample in each of its chunks. */
static struct pwr_record *series_through(const int *rows, uint32_t count)
{
    const struct pwr_series_chunk *chunks[4];
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_series_chunk *chunk = pwr_series_chunk_create(1);
        chunk->items[0] = (struct pwr_series_sample){row_rect(rows[i]).top + 1, 20};
        chunks[i] = index_samples(chunk);
    }
    struct pwr_record *record =
        RECORD({PWR_OP_CONCAT, .matrix = {0, 1, 1, 0, 0, 0}},
               {PWR_OP_DRAW_SERIES, PWR_PAINT_DEFAULT, .series = {chunks, count}});
    for (uint32_t i = 0; i < count; i++)
        pwr_release(chunks[i]);
    return record;
}

static void a_series_is_damaged_only_from_its_last_unchanged_sample_on(void **state)
{
    (void)state;
    const int rows[] = {0, 50, 52, 53};
    assert_damaged_rows(series_through(rows, 3), series_through(rows, 3), "");
    assert_damaged_rows(series_through(rows, 2), series_through(rows, 4), "50 51 52 53");
    assert_damaged_rows(series_through(rows, 4), series_through(rows, 3), "52 53");
}

static void a_redrawn_record_is_damaged_only_where_its_draws_differ(void **state)
{
    (void)state;
    GArray *ops = row_ops();
    assert_damaged_rows(record_of(ops), record_of(ops), "");
    struct pwr_record *before = record_of(ops);
    g_array_index(ops, struct pwr_op, 190).paint.color.green = 1;
    g_array_remove_range(ops, 100, 3);
    g_array_insert_vals(ops, 50, (struct pwr_op[]){test_rect(row_rect(300), RED)}, 1);
    g_array_index(ops, struct pwr_op, 7).paint.color.green = 1;
    assert_damaged_rows(before, record_of(ops), "7 100 101 102 190 300");
    g_array_unref(ops);
}

static void a_draw_that_changes_its_order_is_damage(void **state)
{
    (void)state;
    GArray *ops = row_ops();
    struct pwr_record *before = record_of(ops);
    g_array_remove_index(ops, 150);
    g_array_prepend_vals(ops, (struct pwr_op[]){test_oval(row_rect(150), RED)}, 1);
    assert_damaged_rows(before, record_of(ops), "150");
    g_array_unref(ops);
}

/* The rows in a nested record that is moved down by two, inside a translucent layer. */
static struct pwr_record *nest(const GArray *ops)
{
    struct pwr_record *inner = record_of(ops);
    struct pwr_record *outer = RECORD({.type = PWR_OP_SAVE_LAYER_ALPHA, .layer.alpha = 0.5F},
                                      {.type = PWR_OP_TRANSLATE, .vector = {0, 20}},
                                      {.type = PWR_OP_DRAW_RECORD, .record.record = inner},
                                      test_rect(row_rect(0), RED), {.type = PWR_OP_RESTORE});
    pwr_release(inner);
    return outer;
}

static void the_comparison_descends_into_layers_and_records(void **state)
{
    (void)state;
    GArray *ops = row_ops();
    struct pwr_record *before = nest(ops);
    g_array_index(ops, struct pwr_op, 30).paint.color.green = 1;
    assert_damaged_rows(before, nest(ops), "32");
    g_array_unref(ops);
}

/* Each level draws the one below twice, so a few ops stand for 2^26 draws. */
static struct pwr_record *doubled(uint32_t color)
{
    struct pwr_record *record = RECORD(test_oval(row_rect(3), color));
    for (int level = 0; level < 26; level++) {
        struct pwr_op op = {.type = PWR_OP_DRAW_RECORD, .record.record = record};
        record = RECORD(op, op);
        pwr_release(op.record.record);
    }
    return record;
}

static void nesting_too_vast_to_compare_counts_as_damage(void **state)
{
    (void)state;
    assert_damaged_rows(doubled(RED), doubled(RED), "3");
}

static struct test_viewer *watch_view(struct harness *harness, struct pwr_view view)
{
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    view.interactive = true;
    viewer_send_viewport(viewer, viewer_set_view(viewer, view));
    viewer_await(viewer);
    viewer->check_frames = true;
    return viewer;
}

static struct test_viewer *watch(struct harness *harness, double scale, int32_t extent)
{
    return watch_view(harness,
                      (struct pwr_view){.scale = scale, .width = extent, .height = extent});
}

static void replace_record(struct pwr_layer *layer, size_t index, struct pwr_record *record)
{
    pwr_release(layer->records[index]);
    layer->records[index] = record;
}

static void an_edit_redraws_part_of_one_tile_and_an_append_only_its_own_draws(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(768, 768));
    struct test_viewer *viewer = watch(harness, 1, 768);

    struct pwr_scene *scene = harness_edit(harness);
    test_append(scene->layers,
                RECORD(test_oval((struct pwr_rect){260, 260, 290, 290}, 0x80FF0000)));
    harness_commit(harness, scene);
    viewer_await(viewer);
    assert_int_equal(harness_counters(harness).appended, 1);

    scene = harness_edit(harness);
    replace_record(scene->layers, 0, test_pattern(768, 768));
    replace_record(scene->layers, 1, RECORD(test_oval((struct pwr_rect){270, 270, 300, 300}, RED)));
    harness_commit(harness, scene);
    viewer_await(viewer);
    assert_int_equal(harness_counters(harness).partial, 1);
    assert_int_equal(harness_counters(harness).rasterized, 9 + 2);
    assert_int_equal(viewer->tiles, 9 + 2);
    harness_destroy(harness);
}

static struct pwr_record *frosted(uint32_t color)
{
    struct pwr_image_filter *blur = pwr_image_filter_blur((struct pwr_point){12, 12}, NULL);
    struct pwr_record *record =
        RECORD(test_rect((struct pwr_rect){0, 0, 512, 256}, WHITE),
               test_rect((struct pwr_rect){230, 100, 250, 120}, color),
               {.type = PWR_OP_SAVE_LAYER, .paint = PWR_PAINT_DEFAULT, .layer.backdrop = blur},
               {.type = PWR_OP_RESTORE});
    pwr_release(blur);
    return record;
}

static void a_change_under_a_backdrop_filter_spreads(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 512, 256, frosted(RED))));
    struct test_viewer *viewer = watch(harness, 1, 512);
    harness_commit(harness, SCENE(test_layer(1, 512, 256, frosted(BLUE))));
    viewer_await(viewer);
    assert_int_equal(viewer->tiles, 4);
    harness_destroy(harness);
}

static void edit_ops(GRand *random, GArray *ops)
{
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
        guint index = g_rand_int_range(random, 0, (int32_t)ops->len);
        int kind = g_rand_int_range(random, 0, 3);
        if (kind != 0 && ops->len > 1)
            g_array_remove_index(ops, index);
        if (kind != 1)
            g_array_insert_vals(ops, index, (struct pwr_op[]){test_random_op(random, 400)}, 1);
    }
}

static void edit_layer(GRand *random, struct pwr_layer *layer, GArray *ops)
{
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
    case 1:
        test_append(layer, RECORD(test_random_op(random, 400)));
        break;
    case 2:
        if (layer->record_count > 1)
            pwr_release(layer->records[--layer->record_count]);
        break;
    case 3:
        layer->clip.right = layer->width = (float)g_rand_double_range(random, 200, 400);
        break;
    default:
        edit_ops(random, ops);
        replace_record(layer, 0, record_of(ops));
    }
}

static void partial_raster_equals_full_raster_over_random_edits(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(3);
    GArray *ops = g_array_new(false, false, sizeof(struct pwr_op));
    for (int i = 0; i < 40; i++)
        g_array_append_vals(ops, (struct pwr_op[]){test_random_op(random, 400)}, 1);
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 400, 400, record_of(ops))));
    struct test_viewer *viewers[] = {watch(harness, 0.37, 148), watch(harness, 1.3, 520)};

    for (int round = 0; round < 120; round++) {
        struct pwr_scene *scene = harness_edit(harness);
        edit_layer(random, scene->layers, ops);
        harness_commit(harness, scene);
        /* The next commit often comes while this one is still on its way. */
        for (int steps = g_rand_int_range(random, 0, 24); steps > 0; steps--)
            harness_step(harness);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(viewers); i++)
        viewer_await(viewers[i]);
    assert_true(harness_counters(harness).partial > 40);
    assert_true(harness_counters(harness).appended > 10);
    harness_destroy(harness);
    g_array_unref(ops);
    g_rand_free(random);
}

/* A few labels, close enough to hide each other; or ops of any kind, in a corner of the layer. */
static struct pwr_record *random_part(GRand *random)
{
    double x = g_rand_double_range(random, 0, 300);
    double y = g_rand_double_range(random, 0, 300);
    if (g_rand_boolean(random)) {
        struct pwr_pin pin = {150 + x / 3, 150 + y / 3, true,
                              (float)g_rand_int_range(random, 0, 9)};
        return RECORD({.type = PWR_OP_SAVE_PINNED, .pin = pin},
                      test_oval((struct pwr_rect){-30, -12, 30, 12}, g_rand_int(random) | BLACK),
                      {.type = PWR_OP_RESTORE});
    }
    g_autoptr(random_ops) ops = random_ops_create(&(struct random_ops_params){
        g_rand_int(random), 5, 80, RANDOM_FILTERS | RANDOM_BACKDROPS | RANDOM_BLURS});
    struct pwr_record *inner = make_record(ops->ops, ops->count);
    struct pwr_record *moved = RECORD({.type = PWR_OP_TRANSLATE, .vector = {x, y}},
                                      {.type = PWR_OP_DRAW_RECORD, .record.record = inner});
    pwr_release(inner);
    return moved;
}

static void partial_raster_equals_full_raster_with_every_op_at_any_zoom(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 400, 400, random_part(random))));
    struct test_viewer *viewers[] = {
        watch_view(harness,
                   (struct pwr_view){.scale = 1, .pixel_ratio = 2, .width = 400, .height = 400}),
        watch_view(harness,
                   (struct pwr_view){.scale = 1.3, .scale_y = 0.6, .width = 520, .height = 240})};
    for (uint32_t round = 0; round < 3 * seed_count(24); round++) {
        struct pwr_scene *scene = harness_edit(harness);
        struct pwr_layer *layer = scene->layers;
        if (layer->record_count == 10)
            while (layer->record_count > 5)
                pwr_release(layer->records[--layer->record_count]);
        else if (g_rand_boolean(random))
            test_append(layer, random_part(random));
        else
            replace_record(layer, g_rand_int(random) % layer->record_count, random_part(random));
        harness_commit(harness, scene);
        for (size_t i = 0; i < G_N_ELEMENTS(viewers); i++)
            viewer_await(viewers[i]);
    }
    assert_true(harness_counters(harness).partial > 20);
    assert_true(harness_counters(harness).appended > 10);
    harness_destroy(harness);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_redrawn_record_is_damaged_only_where_its_draws_differ),
        cmocka_unit_test(a_series_is_damaged_only_from_its_last_unchanged_sample_on),
        cmocka_unit_test(a_draw_that_changes_its_order_is_damage),
        cmocka_unit_test(the_comparison_descends_into_layers_and_records),
        cmocka_unit_test(nesting_too_vast_to_compare_counts_as_damage),
        cmocka_unit_test(an_edit_redraws_part_of_one_tile_and_an_append_only_its_own_draws),
        cmocka_unit_test(a_change_under_a_backdrop_filter_spreads),
        cmocka_unit_test(partial_raster_equals_full_raster_over_random_edits),
        cmocka_unit_test(partial_raster_equals_full_raster_with_every_op_at_any_zoom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
