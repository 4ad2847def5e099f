/* Which tiles are made, in what order, and which are kept. */
#include "raster/composite/pool.h"
#include "tests/support/server/harness.h"

#define NOW PWR__QUAD__PRIORITY__NOW
#define SOON PWR__QUAD__PRIORITY__SOON
#define EVENTUALLY PWR__QUAD__PRIORITY__EVENTUALLY

static const struct arrival *arrival_at(const struct test_viewer *viewer, guint index)
{
    assert_true(index < viewer->arrivals->len);
    return &g_array_index(viewer->arrivals, struct arrival, index);
}

/* The place of a full resolution row of column 0 among the arrivals, or -1. */
static int place_of_row(const struct test_viewer *viewer, uint32_t row)
{
    for (guint i = 0; i < viewer->arrivals->len; i++) {
        if (arrival_at(viewer, i)->scale == 1 && arrival_at(viewer, i)->quad.row == row)
            return (int)i;
    }
    return -1;
}

/* One column of 80 tiles, and a viewer that sees rows 40 and 41. */
static struct test_viewer *join_column(struct harness *harness, float velocity)
{
    harness_commit(harness, test_page(256, 80 * 256));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    Pwr__Viewport viewport = viewer_set_view(
        viewer, (struct pwr_view){
                    .scale = 1, .top = 10240, .width = 256, .height = 512, .interactive = true});
    viewport.velocity_y = velocity;
    viewer_send_viewport(viewer, viewport);
    return viewer;
}

static void tiles_arrive_by_bin_and_then_by_distance(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct test_viewer *viewer = join_column(harness, 0);
    harness_run_until_idle(harness);
    assert_in_range(place_of_row(viewer, 40), 0, 1);
    assert_in_range(place_of_row(viewer, 41), 0, 1);
    assert_int_equal(arrival_at(viewer, place_of_row(viewer, 42))->quad.priority, SOON);
    assert_int_equal(arrival_at(viewer, place_of_row(viewer, 43))->quad.priority, EVENTUALLY);
    for (guint i = 1; i < viewer->arrivals->len; i++)
        assert_true(arrival_at(viewer, i - 1)->quad.priority <=
                    arrival_at(viewer, i)->quad.priority);
    /* The interest area of 3000 pixels ends in the twelfth row on either side. */
    for (uint32_t step = 1; step < 12; step++) {
        assert_true(place_of_row(viewer, 41 + step) < place_of_row(viewer, 39 - step));
        assert_true(place_of_row(viewer, 40 - step) < place_of_row(viewer, 42 + step));
    }
    assert_int_equal(place_of_row(viewer, 54), -1);
    assert_int_equal(place_of_row(viewer, 27), -1);
    harness_destroy(harness);
}

static void the_skewport_brings_tiles_ahead_before_nearer_ones_behind(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct test_viewer *viewer = join_column(harness, 1500);
    harness_run_until_idle(harness);
    assert_int_equal(arrival_at(viewer, place_of_row(viewer, 47))->quad.priority, SOON);
    assert_int_equal(arrival_at(viewer, place_of_row(viewer, 48))->quad.priority, EVENTUALLY);
    assert_true(place_of_row(viewer, 47) < place_of_row(viewer, 38));
    harness_destroy(harness);
}

static void a_gesture_gets_low_resolution_first_and_then_a_shared_scale(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(2000, 2000));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    Pwr__Viewport viewport = viewer_set_view(
        viewer, (struct pwr_view){.scale = 1.9, .width = 400, .height = 400, .interactive = true});
    viewport.gesture = true;
    viewer_send_viewport(viewer, viewport);
    harness_run_until_idle(harness);
    assert_true(arrival_at(viewer, 0)->scale == 0.5);
    assert_true(arrival_at(viewer, 1)->scale == 2);
    assert_false(viewer_is_complete(viewer));

    uint64_t rasterized = harness_counters(harness).rasterized;
    viewport.scale = 2.1;
    viewer_send_viewport(viewer, viewport);
    harness_run_until_idle(harness);
    assert_int_equal(harness_counters(harness).rasterized, rasterized);

    viewer_send_viewport(viewer, viewer_set_view(viewer, (struct pwr_view){.scale = 2.1,
                                                                           .width = 400,
                                                                           .height = 400,
                                                                           .interactive = true}));
    viewer_await(viewer);
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

static void a_second_viewers_visible_tiles_go_before_the_firsts_prepaint(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    viewer_await(join_column(harness, 0));
    struct test_viewer *second = harness_add_viewer(harness, NULL);
    viewer_show_rect(second, 0, 0, 256, 512);
    uint64_t before = harness_counters(harness).rasterized;
    viewer_await(second);
    assert_int_equal(harness_counters(harness).rasterized - before, 2);
    harness_destroy(harness);
}

static void prepaint_that_is_ready_still_waits_for_visible_tiles(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    join_column(harness, 0);
    harness_run_until_idle(harness);
    struct test_viewer *second = harness_add_viewer(harness, NULL);
    viewer_show_rect(second, 0, 54 * 256, 256, 512);
    harness_run_until_idle(harness);
    assert_in_range(place_of_row(second, 54), 0, 1);
    assert_in_range(place_of_row(second, 55), 0, 1);
    harness_destroy(harness);
}

static void prepaint_leaves_room_in_the_window_for_a_new_viewport(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct test_viewer *viewer = join_column(harness, 0);
    viewer->silent = true;
    viewer_send(viewer,
                &(Pwr__ViewRequest){.settings = &(Pwr__ViewerSettings){.window_bytes = 8000}});
    harness_run_until_idle(harness);
    assert_in_range(viewer->tiles, 3, 20);
    viewer_show_rect(viewer, 0, 0, 256, 256);
    viewer_await(viewer);
    harness_destroy(harness);
}

static void cells_out_of_sight_are_not_painted_while_they_keep_changing(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    join_column(harness, 0);
    harness_run_until_idle(harness);
    uint64_t before = harness_counters(harness).rasterized;
    int64_t start = g_get_monotonic_time();
    for (uint32_t step = 0; step < 10; step++) {
        struct pwr_scene *scene = harness_edit(harness);
        struct pwr_rect spot = {9, 45 * 256 + 9, 20, 45 * 256 + 20};
        test_append(scene->layers, RECORD(test_oval(spot, RED - step)));
        harness_commit(harness, scene);
        while (harness_step(harness))
            continue;
    }
    harness_run_until_idle(harness);
    assert_in_range(harness_counters(harness).rasterized - before, 1,
                    (g_get_monotonic_time() - start) / 250000);
    harness_destroy(harness);
}

static void priorities_are_worked_out_at_most_once_a_frame(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    int64_t start = g_get_monotonic_time();
    struct test_viewer *viewer = join_column(harness, 0);
    viewer_await(viewer);
    for (int64_t row = 0; row < 70; row++) {
        viewer_show_rect(viewer, 0, row * 256, 256, 512);
        harness_step(harness);
    }
    viewer_await(viewer);
    viewer_assert_picture(viewer);
    assert_in_range(harness_counters(harness).plans, 1,
                    1 + (g_get_monotonic_time() - start) / 8000);
    harness_destroy(harness);
}

static void the_pool_reuses_the_last_buffer_and_keeps_only_so_many(void **state)
{
    (void)state;
    struct pwr_pool *pool = pwr_pool_create(2);
    uint64_t serials[3];
    struct pwr_buffer *buffers[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = pwr_pool_take(pool);
        serials[i] = buffers[i]->object.serial;
    }
    for (int i = 0; i < 3; i++)
        pwr_pool_give(pool, buffers[i]);
    for (int i = 0; i < 3; i++)
        buffers[i] = pwr_pool_take(pool);
    assert_int_equal(buffers[0]->object.serial, serials[1]);
    assert_int_equal(buffers[1]->object.serial, serials[0]);
    assert_true(buffers[2]->object.serial > serials[2]);
    for (int i = 0; i < 3; i++)
        pwr_release(buffers[i]);
    pwr_pool_destroy(pool);
}

static void a_tile_is_made_once_for_all_viewers(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(512, 512));
    for (int i = 0; i < 6; i++) {
        viewer_show_rect(harness_add_viewer(harness, NULL), 0, 0, 512, 512);
        if (i >= 3)
            harness_run_until_idle(harness);
    }
    for (guint i = 0; i < harness->viewers->len; i++)
        viewer_assert_picture(harness->viewers->pdata[i]);
    assert_int_equal(harness_counters(harness).encoded, 4);
    assert_int_equal(harness_counters(harness).tiles_sent, 6 * 4);
    harness_destroy(harness);
}

static void work_for_a_viewport_that_has_gone_is_cancelled(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(1024, 1024));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 1024, 1024);
    while (harness_counters(harness).rasterized == 0)
        assert_true(harness_step(harness));
    viewer_disconnect(viewer);
    harness_run_until_idle(harness);
    assert_int_equal(harness_counters(harness).rasterized, 1);
    assert_int_equal(harness_counters(harness).cancelled, 15);
    harness_destroy(harness);
}

static void a_heavy_session_does_not_hold_up_a_light_one(void **state)
{
    (void)state;
    struct harness *heavy = harness_create(NULL);
    struct harness *light = harness_create(&(struct harness_params){.beside = heavy});
    harness_commit(heavy, test_page(8192, 8192));
    viewer_show_rect(harness_add_viewer(heavy, &(Pwr__ViewerSettings){.window_bytes = 1 << 24}), 0,
                     0, 8192, 8192);
    while (harness_counters(heavy).rasterized == 0)
        assert_true(harness_step(heavy));

    harness_commit(light, test_page(100, 100));
    struct test_viewer *viewer = harness_add_viewer(light, NULL);
    viewer_show_rect(viewer, 0, 0, 100, 100);
    viewer_await(viewer);
    assert_in_range(harness_counters(heavy).rasterized, 1, 60);
    harness_destroy(light);
    harness_destroy(heavy);
}

static size_t count_arrivals(const struct test_viewer *viewer, uint32_t layer_id)
{
    size_t count = 0;
    for (guint i = 0; i < viewer->arrivals->len; i++)
        count += arrival_at(viewer, i)->layer_id == layer_id;
    return count;
}

static void tiles_under_opaque_layers_wait_until_they_are_uncovered(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    /* Two layers hide the top row between them. */
    struct pwr_layer right = test_layer(3, 212, 300, test_pattern(212, 300));
    right.translation_x = 300;
    harness_commit(harness, SCENE(test_layer(1, 512, 512, test_pattern(512, 512)),
                                  test_layer(2, 300, 300, test_pattern(300, 300)), right));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 512, 512);
    harness_run_until_idle(harness);
    viewer_assert_picture(viewer);
    assert_int_equal(count_arrivals(viewer, 1), 2);
    assert_int_equal(harness_counters(harness).rasterized, 2 + 4 + 2);

    struct pwr_scene *scene = harness_edit(harness);
    scene->layers[1].opacity = 0.5F;
    viewer->check_frames = true;
    harness_commit(harness, scene);
    harness_run_until_idle(harness);
    assert_int_equal(count_arrivals(viewer, 1), 4);
    harness_destroy(harness);
}

static void solid_tiles_are_neither_encoded_nor_sent(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(
        harness,
        SCENE(test_layer(1, 600, 600, RECORD(test_rect((struct pwr_rect){0, 0, 512, 600}, RED)))));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 600, 600);
    harness_run_until_idle(harness);
    viewer_assert_picture(viewer);
    assert_int_equal(harness_counters(harness).encoded, 0);
    assert_int_equal(viewer->tiles, 0);
    harness_destroy(harness);
}

static void the_count_limit_evicts_the_least_urgent_tiles(void **state)
{
    (void)state;
    struct harness *harness = harness_create(&(struct harness_params){.limits.count = 6});
    struct test_viewer *viewer = join_column(harness, 0);
    harness_run_until_idle(harness);
    assert_int_equal(harness_counters(harness).tiles, 6);

    /* Two new visible tiles and a border one take the place of prepaint. */
    struct test_viewer *other = harness_add_viewer(harness, NULL);
    viewer_show_rect(other, 0, 0, 256, 512);
    harness_run_until_idle(harness);
    viewer_assert_picture(other);
    assert_int_equal(harness_counters(harness).tiles, 6);
    assert_true(harness_counters(harness).evicted >= 2);

    uint64_t rasterized = harness_counters(harness).rasterized;
    struct test_viewer *late = harness_add_viewer(harness, NULL);
    viewer_send_viewport(late, viewer_set_view(late, viewer->view));
    viewer_await(late);
    assert_int_equal(harness_counters(harness).rasterized, rasterized);
    harness_destroy(harness);
}

static void only_visible_tiles_go_past_the_soft_limit(void **state)
{
    (void)state;
    struct harness *harness = harness_create(&(struct harness_params){.limits.soft_bytes = 1});
    struct test_viewer *viewer = join_column(harness, 0);
    harness_run_until_idle(harness);
    viewer_assert_picture(viewer);
    assert_int_equal(viewer->arrivals->len, 2);
    harness_destroy(harness);
}

static void check_tight_limit(struct harness_params params)
{
    struct harness *harness = harness_create(&params);
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 1024, 1024);
    for (int commit = 0; commit < 2; commit++) {
        struct pwr_scene *scene = test_page(1024, 1024);
        scene->layers[0].id = commit + 1;
        harness_commit(harness, scene);
        while (!viewer_is_complete(viewer)) {
            assert_true(harness_step(harness) || pwr_task_graph_wait(harness->graph));
            assert_in_range(harness_counters(harness).tiles, 0, 3);
        }
        viewer_assert_picture(viewer);
    }
    harness_destroy(harness);
}

static void a_viewport_larger_than_the_hard_limit_still_completes(void **state)
{
    (void)state;
    check_tight_limit((struct harness_params){.limits.hard_bytes = 2000});
    check_tight_limit((struct harness_params){.server_limits.hard_bytes = 2000});
}

static void the_servers_limit_evicts_from_other_sessions(void **state)
{
    (void)state;
    struct harness *first = harness_create(&(struct harness_params){.server_limits.count = 12});
    struct harness *second = harness_create(&(struct harness_params){.beside = first});
    join_column(first, 0);
    harness_run_until_idle(first);
    assert_int_equal(harness_counters(first).tiles, 12);

    struct test_viewer *viewer = join_column(second, 0);
    harness_run_until_idle(second);
    viewer_assert_picture(viewer);
    assert_int_equal(harness_counters(second).tiles, 4);
    assert_int_equal(harness_counters(first).tiles, 8);
    harness_destroy(second);
    harness_destroy(first);
}

static struct pwr_scene *scene_with_png(int32_t extent, uint32_t color, bool cut)
{
    struct pwr_image *image = test_png(extent, extent, color, cut);
    struct pwr_record *record =
        RECORD(test_rect((struct pwr_rect){0, 0, 256, 256}, WHITE), test_image(image));
    pwr_release(image);
    return SCENE(test_layer(1, 256, 256, record));
}

static void a_slow_image_follows_its_tile_but_never_replaces_a_picture_with_a_gap(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, scene_with_png(800, RED, false));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 256, 256);
    viewer_await(viewer);
    assert_int_equal(viewer->arrivals->len, 2);
    assert_true(arrival_at(viewer, 0)->quad.provisional);
    assert_int_equal(arrival_at(viewer, 0)->quad.color, WHITE);
    assert_false(arrival_at(viewer, 1)->quad.provisional);
    assert_int_equal(arrival_at(viewer, 1)->quad.color, RED);

    harness_commit(harness, scene_with_png(800, BLUE, false));
    viewer_await(viewer);
    assert_int_equal(viewer->arrivals->len, 3);
    assert_int_equal(arrival_at(viewer, 2)->quad.color, BLUE);
    harness_destroy(harness);
}

static void small_images_and_snapshots_wait_for_the_decode(void **state)
{
    (void)state;
    for (int snapshot = 0; snapshot < 2; snapshot++) {
        struct harness *harness = harness_create(NULL);
        harness_commit(harness, scene_with_png(snapshot ? 800 : 256, RED, false));
        struct test_viewer *viewer =
            harness_add_viewer(harness, &(Pwr__ViewerSettings){.snapshot = snapshot});
        viewer_show_rect(viewer, 0, 0, 256, 256);
        viewer_await(viewer);
        assert_int_equal(viewer->arrivals->len, 1);
        assert_int_equal(arrival_at(viewer, 0)->quad.color, RED);
        harness_destroy(harness);
    }
}

static void an_image_that_cannot_be_decoded_does_not_hold_up_the_view(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, scene_with_png(800, RED, true));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 256, 256);
    harness_run_until_idle(harness);
    assert_true(viewer_is_complete(viewer));
    harness_destroy(harness);
}

static void images_are_decoded_ahead_but_not_for_low_resolution(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_image *image = test_png(100, 100, RED, false);
    struct pwr_op op = test_image(image);
    op.image.destination.top = 800;
    harness_commit(harness, SCENE(test_layer(1, 256, 4000, RECORD(op))));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    Pwr__Viewport viewport = viewer_set_view(
        viewer, (struct pwr_view){.scale = 1, .width = 200, .height = 200, .interactive = true});
    viewport.gesture = true;
    viewer_send_viewport(viewer, viewport);
    harness_run_until_idle(harness);
    assert_true(arrival_at(viewer, 0)->scale == 0.25 && arrival_at(viewer, 0)->quad.provisional);
    assert_null(image->levels[0]);

    viewer_show_rect(viewer, 0, 0, 200, 200);
    harness_run_until_idle(harness);
    assert_non_null(image->levels[0]);
    pwr_release(image);
    harness_destroy(harness);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_arrive_by_bin_and_then_by_distance),
        cmocka_unit_test(the_skewport_brings_tiles_ahead_before_nearer_ones_behind),
        cmocka_unit_test(a_gesture_gets_low_resolution_first_and_then_a_shared_scale),
        cmocka_unit_test(a_second_viewers_visible_tiles_go_before_the_firsts_prepaint),
        cmocka_unit_test(prepaint_that_is_ready_still_waits_for_visible_tiles),
        cmocka_unit_test(prepaint_leaves_room_in_the_window_for_a_new_viewport),
        cmocka_unit_test(cells_out_of_sight_are_not_painted_while_they_keep_changing),
        cmocka_unit_test(priorities_are_worked_out_at_most_once_a_frame),
        cmocka_unit_test(the_pool_reuses_the_last_buffer_and_keeps_only_so_many),
        cmocka_unit_test(a_tile_is_made_once_for_all_viewers),
        cmocka_unit_test(work_for_a_viewport_that_has_gone_is_cancelled),
        cmocka_unit_test(a_heavy_session_does_not_hold_up_a_light_one),
        cmocka_unit_test(tiles_under_opaque_layers_wait_until_they_are_uncovered),
        cmocka_unit_test(solid_tiles_are_neither_encoded_nor_sent),
        cmocka_unit_test(the_count_limit_evicts_the_least_urgent_tiles),
        cmocka_unit_test(only_visible_tiles_go_past_the_soft_limit),
        cmocka_unit_test(a_viewport_larger_than_the_hard_limit_still_completes),
        cmocka_unit_test(the_servers_limit_evicts_from_other_sessions),
        cmocka_unit_test(a_slow_image_follows_its_tile_but_never_replaces_a_picture_with_a_gap),
        cmocka_unit_test(small_images_and_snapshots_wait_for_the_decode),
        cmocka_unit_test(an_image_that_cannot_be_decoded_does_not_hold_up_the_view),
        cmocka_unit_test(images_are_decoded_ahead_but_not_for_low_resolution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
