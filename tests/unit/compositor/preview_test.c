/* Rounded previews. Whether a link is slow is flow_control_test's matter, so here it is decreed. */
#include "server/viewer/viewer_private.h"
#include "tests/support/server/harness.h"

enum {
    EXTENT = 512,
    LINES = 400,
};

/* Four tiles of about 50 KB. */
static struct harness *show_streets(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pwr_op ops[1 + LINES] = {test_rect((struct pwr_rect){0, 0, EXTENT, EXTENT}, WHITE)};
    for (int i = 1; i <= LINES; i++) {
        float x = (float)g_rand_double_range(random, 0, EXTENT);
        float y = (float)g_rand_double_range(random, 0, EXTENT);
        struct pwr_rect wide = {x - 200, y, x + 200, y + 2};
        struct pwr_rect tall = {x, y - 200, x + 2, y + 200};
        ops[i] = i % 2 ? test_oval(wide, 0xFFB4BEC8) : test_oval(tall, 0xFF5AAAF0);
    }
    struct harness *harness = harness_create(&(struct harness_params){0});
    harness_commit(harness, SCENE(test_layer(1, EXTENT, EXTENT, test_record(ops, 1 + LINES))));
    return harness;
}

/* Takes up to `steps`, and stops early when there is nothing to do but wait. */
static struct test_viewer *view(struct harness *harness, bool slow, bool lossless, int steps)
{
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.lossless = lossless;
    struct test_viewer *viewer = harness_add_viewer(harness, &settings);
    viewer_show_rect(viewer, 0, 0, EXTENT, EXTENT);
    do
        viewer->server_side->flow.slow_votes = slow ? INT_MAX / 2 : INT_MIN / 2;
    while (steps-- > 0 && harness_step(harness));
    return viewer;
}

static int previews_of(const struct test_viewer *viewer)
{
    int count = 0;
    for (guint i = 0; i < viewer->arrivals->len; i++)
        count += g_array_index(viewer->arrivals, struct arrival, i).quad.provisional;
    return count;
}

static void only_a_slow_viewer_causes_or_gets_previews_and_it_ends_exact(void **state)
{
    (void)state;
    struct harness *harness = show_streets();
    assert_int_equal(previews_of(view(harness, false, false, INT_MAX)), 0);
    size_t bytes = harness_counters(harness).bytes;
    assert_int_equal(previews_of(view(harness, true, true, INT_MAX)), 0);
    assert_int_equal(harness_counters(harness).bytes, bytes);

    struct test_viewer *slow = view(harness, true, false, INT_MAX);
    assert_int_equal(previews_of(slow), 4);
    assert_true(harness_counters(harness).bytes > bytes);
    viewer_await(slow);
    viewer_assert_picture(slow);
    assert_int_equal(previews_of(view(harness, false, false, INT_MAX)), 0);
    harness_destroy(harness);
}

static void a_tile_that_changes_a_little_goes_exact_so_that_deltas_can_follow(void **state)
{
    (void)state;
    struct harness *harness = show_streets();
    struct test_viewer *slow = view(harness, true, false, INT_MAX);
    for (int frame = 0; frame < 3; frame++) {
        struct pwr_scene *scene = harness_edit(harness);
        test_append(&scene->layers[0],
                    RECORD(test_rect((struct pwr_rect){9, 9, 20, 20 + frame}, RED)));
        harness_commit(harness, scene);
        do
            slow->server_side->flow.slow_votes = INT_MAX / 2;
        while (harness_step(harness));
    }
    assert_int_equal(previews_of(slow), 4);
    assert_true(slow->deltas >= 2);
    harness_destroy(harness);
}

static void a_viewer_may_leave_and_its_scene_change_at_any_step(void **state)
{
    (void)state;
    for (int steps = 0; steps < 30; steps++) {
        struct harness *harness = show_streets();
        viewer_disconnect(view(harness, true, false, steps));
        if (steps % 2) {
            harness_commit(harness, test_page(EXTENT, EXTENT));
            struct test_viewer *next = view(harness, true, false, INT_MAX);
            viewer_await(next);
            viewer_assert_picture(next);
        }
        harness_destroy(harness);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_slow_viewer_causes_or_gets_previews_and_it_ends_exact),
        cmocka_unit_test(a_tile_that_changes_a_little_goes_exact_so_that_deltas_can_follow),
        cmocka_unit_test(a_viewer_may_leave_and_its_scene_change_at_any_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
