/* Decluttering, against the labels' own rects at many zooms. */
#include "codec/scene/labels.h"

#include "tests/support/codec/op_samples.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

#define COUNT 300
#define PADDING 2

struct given {
    struct pwr_pin pin;
    struct pwr_rect box;
    struct pwr_zoom_range zooms;
};

static struct pwr_record *record_of(const struct given *labels, size_t count)
{
    g_autoptr(GArray) ops = g_array_new(false, false, sizeof(struct pwr_op));
    for (const struct given *label = labels; label < labels + count; label++)
        g_array_append_vals(ops, OPS(OP(SET_ZOOM_RANGE, .zooms = label->zooms),
                                     OP(SAVE_PINNED, .pin = label->pin),
                                     DRAW(RECT, .rect = label->box), RESTORE));
    return make_record((void *)ops->data, ops->len);
}

/* The first half of them are in a nested record. */
static const struct pwr_labels *declutter(const struct given *labels, size_t count,
                                          enum pwr_axes_zoom axes)
{
    const struct pwr_record *nested = kept(record_of(labels, count / 2));
    struct pwr_scene *scene = kept(SCENE(
        test_layer(1, 100, 100,
                   make_record(OPS(LAYER(), OP(DRAW_RECORD, .record.record = nested), RESTORE)))));
    test_append(scene->layers, record_of(labels + count / 2, count - count / 2));
    struct pwr_declutter_params params = {.axes = axes, .limits = &pwr_default_limits};
    assert_true(pwr_layer_declutter(scene->layers, &params, &(struct pwr_error){0}));
    assert_int_equal(scene->layers->labels->count, count);
    return scene->layers->labels;
}

static void scatter(GRand *random, struct given labels[COUNT], bool with_ranges)
{
    for (struct given *label = labels; label < labels + COUNT; label++) {
        /* Some share a row, a column or a point. */
        double grid = g_rand_boolean(random) ? 0.1 : 1e4;
        float left = (float)g_rand_double_range(random, -60, 10);
        float top = (float)g_rand_double_range(random, -20, 10);
        *label = (struct given){
            {round(g_rand_double_range(random, 0, 100) * grid) / grid,
             round(g_rand_double_range(random, 0, 100) * grid) / grid, true,
             (float)g_rand_int_range(random, 0, 50)},
            .box = {left, top, left + (float)g_rand_double_range(random, 5, 80), top + 12}};
        if (with_ranges && g_rand_int_range(random, 0, 4) == 0)
            label->zooms = g_rand_boolean(random) ? (struct pwr_zoom_range){8, 0}
                                                  : (struct pwr_zoom_range){0, 16};
    }
}

static bool overlap(const struct given *a, const struct given *b, struct pwr_scale scale,
                    double gap)
{
    double x = (b->pin.x - a->pin.x) * scale.x;
    double y = (b->pin.y - a->pin.y) * scale.y;
    return x + b->box.left < a->box.right + gap && a->box.left < x + b->box.right + gap &&
           y + b->box.top < a->box.bottom + gap && a->box.top < y + b->box.bottom + gap;
}

static bool shows(const struct given *given, const struct pwr_labels *labels, int at,
                  struct pwr_scale scale)
{
    return pwr_zoom_range_contains(given[at].zooms, scale.zoom) &&
           pwr_label_shows(&labels->items[at], pwr_labels_zoom(labels, scale));
}

/* Returns how many show. */
static int assert_apart(const struct given *given, const struct pwr_labels *labels,
                        struct pwr_scale scale)
{
    int shown = 0;
    for (int i = 0; i < COUNT; i++) {
        if (!shows(given, labels, i, scale))
            continue;
        shown++;
        for (int j = 0; j < i; j++)
            assert_false(overlap(&given[i], &given[j], scale, 2 * PADDING - 0.01) &&
                         shows(given, labels, j, scale));
    }
    return shown;
}

static void labels_never_overlap_however_the_axes_are_zoomed(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seed_count(6); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct given given[COUNT];
        scatter(random, given, true);
        const struct pwr_labels *labels = declutter(given, COUNT, seed % 3);
        int most = 0;
        for (int trial = 0; trial < 40; trial++) {
            double x = exp2(g_rand_double_range(random, -2, 12));
            double y = trial % 2 ? x : exp2(g_rand_double_range(random, -2, 12));
            int shown = assert_apart(given, labels, (struct pwr_scale){x, y, 1, MAX(x, y)});
            most = MAX(most, shown);
        }
        assert_true(most > COUNT / 3);
    }
}

static void none_disappears_as_one_zooms_in(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct given given[COUNT];
    scatter(random, given, false);
    const struct pwr_labels *labels = declutter(given, COUNT, PWR_ZOOM_XY);
    for (int step = 0; step < 160; step++)
        for (int i = 0; i < COUNT; i++)
            assert_true(shows(given, labels, i, pwr_scale_uniform(exp2(step / 10.0 - 3))) <=
                        shows(given, labels, i, pwr_scale_uniform(exp2((step + 1) / 10.0 - 3))));
}

static bool outranks(const struct given *given, int a, int b)
{
    return given[a].pin.priority > given[b].pin.priority ||
           (given[a].pin.priority == given[b].pin.priority && a < b);
}

static void a_label_waits_only_for_one_that_shows_and_outranks_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct given given[COUNT];
    scatter(random, given, false);
    for (int i = 0; i < COUNT; i++)
        given[i].box = (struct pwr_rect){-10 - (float)(i % 30), -6, 10 + (float)(i % 30), 6};
    const struct pwr_labels *labels = declutter(given, COUNT, PWR_ZOOM_XY);
    for (int i = 0; i < COUNT; i++) {
        float from = labels->items[i].min_zoom;
        struct pwr_scale just_before = pwr_scale_uniform(fmin(from, 1e9) * (1 - 1e-6));
        bool is_blocked = false;
        for (int j = 0; j < COUNT; j++)
            is_blocked |= outranks(given, j, i) && shows(given, labels, j, just_before) &&
                          overlap(&given[i], &given[j], just_before, 2 * PADDING);
        assert_true(is_blocked || from == 0);
    }
}

static void a_label_takes_the_place_of_one_whose_range_has_ended(G_GNUC_UNUSED void **state)
{
    const struct given given[] = {{{5, 5, true, 1}, .box = {-9, -9, 9, 9}},
                                  {{5, 5, true, 2}, {-9, -9, 9, 9}, {0, 4}}};
    const struct pwr_labels *labels = declutter(given, 2, PWR_ZOOM_XY);
    assert_float_equal(labels->items[0].min_zoom, 4, 0);
    assert_float_equal(labels->items[1].min_zoom, 0, 0);
}

static void a_layer_keeps_its_labels_while_other_records_change(G_GNUC_UNUSED void **state)
{
    const struct given label = {{5, 5, true, 1}, .box = {-9, -9, 9, 9}};
    struct pwr_scene *before = kept(SCENE(test_layer(1, 9, 9, record_of(&label, 1))));
    struct pwr_scene *after = kept(test_copy(before));
    test_append(after->layers, make_record(OPS(DRAW(OVAL, .rect = {0, 0, 1, 1}))));
    struct pwr_declutter_params params = {.limits = &pwr_default_limits};
    assert_true(pwr_layer_declutter(before->layers, &params, &(struct pwr_error){0}));
    params.earlier = before->layers->labels;
    assert_true(pwr_layer_declutter(after->layers, &params, &(struct pwr_error){0}));
    assert_ptr_equal(after->layers->labels, before->layers->labels);
}

/* Whether a label that spans 11 to 29 both ways still shows after these ops, in a later commit. */
static bool outlasts(const struct pwr_op *ops, size_t count)
{
    const struct given label = {{20, 20, true, 1}, .box = {-9, -9, 9, 9}};
    struct pwr_scene *before = kept(SCENE(test_layer(1, 99, 99, record_of(&label, 1))));
    struct pwr_scene *after = kept(test_copy(before));
    test_append(after->layers, make_record(ops, count));
    struct pwr_declutter_params params = {.limits = &pwr_default_limits};
    assert_true(pwr_layer_declutter(before->layers, &params, &(struct pwr_error){0}));
    params.earlier = before->layers->labels;
    assert_true(pwr_layer_declutter(after->layers, &params, &(struct pwr_error){0}));
    return pwr_label_shows(after->layers->labels->items, 1);
}

static void a_label_goes_only_under_a_rect_that_hides_all_of_it(G_GNUC_UNUSED void **state)
{
    struct pwr_op whole = BOX(10, 10, 30, 30);
    struct pwr_op clear = whole;
    struct pwr_op faint = whole;
    clear.paint.blend_mode = PWR_BLEND_CLEAR;
    faint.paint.color.alpha = 0.5F;
    struct pwr_op nest = OP(DRAW_RECORD, .record.record = kept(make_record(OPS(clear))));
    assert_false(outlasts(OPS(whole)));
    assert_false(outlasts(OPS(clear)));
    assert_false(outlasts(OPS(CLIP(0, 0, 40, 40), nest)));
    assert_true(outlasts(OPS(BOX(10, 10, 28, 30))));
    assert_true(outlasts(OPS(faint)));
    assert_true(outlasts(OPS(CLIP(0, 0, 40, 20), nest)));
    assert_true(outlasts(OPS(LAYER(), clear, RESTORE)));
    assert_true(outlasts(OPS(OP(SET_ZOOM_RANGE, .zooms = {2, 0}), whole)));
}

static void of_labels_that_replace_each_other_the_newest_shows(G_GNUC_UNUSED void **state)
{
    enum {
        PLACES = 100,
        ROUNDS = 400
    };
    g_autoptr(GArray) ops = g_array_new(false, false, sizeof(struct pwr_op));
    for (int i = 0; i < PLACES * ROUNDS; i++) {
        float x = (float)(i % PLACES * 30);
        g_array_append_vals(ops, OPS(BOX(x, 0, x + 20, 20),
                                     OP(SAVE_PINNED, .pin = {x + 10, 10, true, 1}),
                                     BOX(-9, -9, 9, 9), RESTORE));
    }
    struct pwr_scene *scene =
        kept(SCENE(test_layer(1, PLACES * 30, 20, make_record((void *)ops->data, ops->len))));
    struct pwr_declutter_params params = {.limits = &pwr_default_limits};
    assert_true(pwr_layer_declutter(scene->layers, &params, &(struct pwr_error){0}));
    for (int i = 0; i < PLACES * ROUNDS; i++)
        assert_int_equal(pwr_label_shows(&scene->layers->labels->items[i], 1),
                         i / PLACES == ROUNDS - 1);
}

static void labels_past_the_limit_are_refused(G_GNUC_UNUSED void **state)
{
    struct pwr_limits limits = pwr_default_limits;
    limits.layer_labels = 2;
    const struct given label = {{5, 5, true, 1}, .box = {-9, -9, 9, 9}};
    struct pwr_scene *two = kept(SCENE(test_layer(1, 9, 9, record_of(&label, 1))));
    test_append(two->layers, record_of(&label, 1));
    struct pwr_scene *three = kept(test_copy(two));
    test_append(three->layers, record_of(&label, 1));
    struct pwr_declutter_params params = {.limits = &limits};
    struct pwr_error error = {0};
    assert_true(pwr_layer_declutter(two->layers, &params, &error));
    assert_false(pwr_layer_declutter(three->layers, &params, &error));
    assert_error(&error, PWR_ERROR_LIMIT, "more than 2 labels");

    struct pwr_op nest = OP(DRAW_RECORD, .record.record = two->layers->records[0]);
    error = (struct pwr_error){0};
    assert_null(try_record(OPS(nest, nest, nest), &limits, NULL, &error));
    assert_error(&error, PWR_ERROR_LIMIT, "more than 2 labels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(labels_never_overlap_however_the_axes_are_zoomed),
        KEEPING_TEST(none_disappears_as_one_zooms_in),
        KEEPING_TEST(a_label_waits_only_for_one_that_shows_and_outranks_it),
        KEEPING_TEST(a_label_takes_the_place_of_one_whose_range_has_ended),
        KEEPING_TEST(a_layer_keeps_its_labels_while_other_records_change),
        KEEPING_TEST(a_label_goes_only_under_a_rect_that_hides_all_of_it),
        KEEPING_TEST(of_labels_that_replace_each_other_the_newest_shows),
        KEEPING_TEST(labels_past_the_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
