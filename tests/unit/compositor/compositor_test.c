/* What viewers are sent, and when. */
#include <string.h>

#include "tests/support/server/harness.h"

/* The pattern under a veil whose colour depends on `step`, so that every tile changes. */
static struct pwr_scene *veiled_page(int step)
{
    struct pwr_scene *scene = test_page(512, 512);
    test_append(scene->layers,
                RECORD(test_rect((struct pwr_rect){0, 0, 512, 512}, 0x80000000U + 9 * step)));
    return scene;
}

static struct test_viewer *watch(struct harness *harness, const Pwr__ViewerSettings *settings)
{
    struct test_viewer *viewer = harness_add_viewer(harness, settings);
    viewer_show_rect(viewer, 0, 0, 512, 512);
    harness_run_until_idle(harness);
    return viewer;
}

static uint32_t commit_of(const struct test_viewer *viewer)
{
    return pwr_display_status(viewer->display).commit;
}

static void a_viewer_may_join_before_the_first_commit_or_long_after_the_last(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct test_viewer *early = watch(harness, NULL);
    assert_int_equal(early->bytes, 0);
    harness_commit(harness, test_page(600, 600));
    harness_run_until_idle(harness);
    viewer_assert_picture(early);
    viewer_disconnect(early);
    harness_run_until_idle(harness);

    struct test_viewer *late = watch(harness, NULL);
    assert_true(viewer_is_complete(late));
    viewer_assert_picture(late);
    harness_destroy(harness);
}

static void a_new_viewer_never_sees_a_commit_older_than_the_last(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    for (int step = 0; step < 3; step++)
        harness_commit(harness, veiled_page(step));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 512, 512);
    while (viewer->frames == 0)
        assert_true(harness_step(harness));
    assert_int_equal(commit_of(viewer), 3);
    harness_destroy(harness);
}

static void moving_fading_or_reordering_layers_sends_no_pixels(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 512, 512, test_pattern(512, 512)),
                                  test_layer(2, 100, 100, test_pattern(90, 90))));
    struct test_viewer *viewer = watch(harness, NULL);
    viewer->check_frames = true;
    for (int change = 0; change < 3; change++) {
        struct pwr_scene *scene = harness_edit(harness);
        struct pwr_layer top = scene->layers[1];
        top.translation_x += change == 0 ? 77.3 : 0;
        top.opacity = change == 1 ? 0.4F : top.opacity;
        scene->layers[1] = change == 2 ? scene->layers[0] : top;
        scene->layers[0] = change == 2 ? top : scene->layers[0];
        harness_commit(harness, scene);
        viewer_await(viewer);
    }
    assert_int_equal(viewer->tiles, 5);
    assert_int_equal(viewer->arrivals->len, 5);
    assert_int_equal(harness_counters(harness).rasterized, 5);
    harness_destroy(harness);
}

static void a_fixed_layer_ignores_the_pan(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_layer badge =
        test_layer(2, 10, 10, RECORD(test_rect((struct pwr_rect){0, 0, 10, 10}, RED)));
    badge.fixed = true;
    harness_commit(harness, SCENE(test_layer(1, 256, 9000, test_pattern(256, 256)), badge));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 8000, 20, 1);
    viewer_await(viewer);
    uint32_t row[20];
    pwr_display_draw(viewer->display, &viewer->view, row);
    assert_int_equal(row[9], RED);
    assert_int_equal(row[10], 0);
    harness_destroy(harness);
}

static void scrolling_back_resends_nothing(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(256, 20000));
    struct test_viewer *viewer = watch(harness, NULL);
    viewer_show_rect(viewer, 0, 15000, 512, 512);
    harness_run_until_idle(harness);
    guint arrivals = viewer->arrivals->len;
    viewer_show_rect(viewer, 0, 0, 512, 512);
    harness_run_until_idle(harness);
    assert_true(viewer_is_complete(viewer));
    viewer_assert_picture(viewer);
    assert_int_equal(viewer->arrivals->len, arrivals);
    harness_destroy(harness);
}

static void pixels_that_the_viewer_holds_are_named_and_not_sent(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, veiled_page(0));
    struct test_viewer *viewer = watch(harness, NULL);
    viewer->check_frames = true;
    for (int step = 1; step < 5; step++) {
        harness_commit(harness, veiled_page(step % 2));
        viewer_await(viewer);
    }
    assert_int_equal(viewer->tiles, 8);
    harness_destroy(harness);
}

static void a_producer_faster_than_the_raster_still_gives_whole_frames(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, veiled_page(0));
    struct test_viewer *viewer = watch(harness, NULL);
    viewer->check_frames = true;
    viewer->frames = 0;
    for (int step = 1; step <= 25; step++) {
        harness_commit(harness, veiled_page(step));
        for (int i = 0; i < 5; i++)
            harness_step(harness);
    }
    assert_in_range(viewer->frames, 3, 15);
    viewer_await(viewer);
    harness_destroy(harness);
}

static void scrolling_over_unchanged_layers_does_not_wait_for_a_pending_commit(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_layer overlay = test_layer(2, 512, 512, RECORD({.type = PWR_OP_NOOP}));
    overlay.fixed = true;
    harness_commit(harness, SCENE(test_layer(1, 512, 9000, test_pattern(512, 9000)), overlay));
    struct test_viewer *viewer = watch(harness, NULL);
    viewer_show_rect(harness_add_viewer(harness, NULL), 0, 8000, 512, 512);
    harness_run_until_idle(harness);

    struct pwr_scene *scene = harness_edit(harness);
    test_append(&scene->layers[1], test_pattern(500, 500));
    harness_commit(harness, scene);
    /* After its comparison the commit is pending. A frame later the viewport may be ranked again.
     */
    assert_true(harness_step(harness));
    g_usleep(8000);
    viewer_show_rect(viewer, 0, 8000, 512, 512);
    viewer->frames = 0;
    while (viewer->frames == 0)
        assert_true(harness_step(harness));
    assert_int_equal(commit_of(viewer), 1);
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

static void quads_out_of_sight_never_show_an_older_commit(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, veiled_page(0));
    struct test_viewer *viewer = harness_add_viewer(harness, NULL);
    viewer_show_rect(viewer, 0, 0, 256, 256);
    harness_run_until_idle(harness);
    assert_true(viewer->tiles >= 4);
    harness_commit(harness, veiled_page(9));
    viewer_await(viewer);
    uint32_t pixel;
    pwr_display_draw(
        viewer->display,
        &(struct pwr_view){
            .scale = 1, .left = 400, .top = 400, .width = 1, .height = 1, .interactive = true},
        &pixel);
    assert_int_equal(pixel, 0);

    /* They are painted again once the scene has come to rest. */
    harness_run_until_idle(harness);
    viewer->view.width = viewer->view.height = 512;
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

static void a_slow_viewer_skips_commits_and_holds_up_no_other(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, veiled_page(0));
    struct test_viewer *quick = watch(harness, NULL);
    struct test_viewer *slow = watch(harness, &(Pwr__ViewerSettings){.window_bytes = 1});
    slow->silent = slow->check_frames = true;
    slow->frames = slow->tiles = 0;
    for (int step = 1; step <= 18; step++) {
        size_t tiles = slow->tiles;
        harness_commit(harness, veiled_page(step));
        viewer_await(quick);
        assert_in_range(slow->tiles - tiles, 0, 1);
        viewer_acknowledge(slow);
    }
    assert_in_range(slow->frames, 3, 5);
    slow->silent = false;
    viewer_await(slow);
    harness_destroy(harness);
}

static void a_viewer_that_stops_reading_pins_no_scene(void **state)
{
    (void)state;
    struct harness *harness = harness_create(&(struct harness_params){.stall_timeout = 1000});
    struct test_viewer *viewer = watch(harness, &(Pwr__ViewerSettings){.window_bytes = 1});
    viewer->silent = true;
    const struct pwr_scene *first = harness_commit(harness, veiled_page(0));
    harness_run_until_idle(harness);
    g_usleep(2000);
    harness_commit(harness, veiled_page(1));
    harness_run_until_idle(harness);
    assert_int_equal(first->object.references, 1);
    assert_int_equal(pwr_compositor_viewers(harness->compositor)->dirty.length, 0);

    viewer->silent = false;
    viewer_acknowledge(viewer);
    viewer_await(viewer);
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

static void a_large_scene_is_freed_by_a_task(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_budget *budget = pwr_budget_create("test", 1, NULL);
    struct pwr_error error = {0};
    struct pwr_scene *large = test_page(20000, 20000);
    assert_true(pwr_object_charge(large, budget, 1, &error));
    pwr_compositor_set_scene(harness->compositor, large, 0);
    pwr_release(large);
    harness_run_until_idle(harness);

    harness_commit(harness, test_page(10, 10));
    assert_true(harness_step(harness));
    assert_int_equal(budget->used, 1);
    harness_run_until_idle(harness);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
    harness_destroy(harness);
}

static void a_hidden_viewer_costs_nothing_and_is_current_on_return(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, veiled_page(0));
    struct test_viewer *viewer = watch(harness, NULL);
    Pwr__Viewport viewport = viewer_set_view(viewer, viewer->view);
    viewport.hidden = true;
    viewer_send_viewport(viewer, viewport);
    viewer->bytes = viewer->frames = 0;
    for (int step = 1; step < 5; step++) {
        harness_commit(harness, veiled_page(step));
        harness_run_until_idle(harness);
    }
    assert_int_equal(viewer->bytes, 0);
    assert_int_equal(harness_counters(harness).rasterized, 4);

    viewer->check_frames = true;
    viewer_show_rect(viewer, 0, 0, 512, 512);
    viewer_await(viewer);
    assert_int_equal(viewer->frames, 1);
    harness_destroy(harness);
}

static void a_viewer_is_kept_within_its_tile_limit(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(512, 6000));
    struct test_viewer *viewer = watch(harness, &(Pwr__ViewerSettings){.tile_limit = 10});
    for (int64_t top = 0; top < 5000; top += 900) {
        viewer_show_rect(viewer, 0, top, 512, 512);
        harness_run_until_idle(harness);
        viewer_assert_picture(viewer);
        assert_int_equal(pwr_display_status(viewer->display).tiles, 10);
    }
    harness_destroy(harness);
}

static void returned_tiles_are_released_unless_they_are_visible(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(512, 2000));
    struct test_viewer *viewer = watch(harness, NULL);
    assert_true(viewer->tiles > 4);
    viewer_send(viewer, &(Pwr__ViewRequest){.n_returned_tiles = viewer->tile_ids->len,
                                            .returned_tiles = (uint32_t *)viewer->tile_ids->data});
    harness_run_until_idle(harness);
    assert_int_equal(pwr_display_status(viewer->display).tiles, 4);

    viewer_show_rect(viewer, 0, 1000, 512, 512);
    viewer_await(viewer);
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

static void tiles_kept_over_a_reconnect_count_only_in_their_epoch(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, test_page(512, 512));
    struct test_viewer *viewer = watch(harness, NULL);
    uint32_t kept[4];
    memcpy(kept, viewer->tile_ids->data, sizeof kept);
    Pwr__ViewerSettings settings = {.epoch = viewer->epoch, .n_kept_tiles = 4, .kept_tiles = kept};
    viewer->check_frames = true;
    viewer_reconnect(viewer, &settings);
    viewer_await(viewer);
    assert_int_equal(viewer->tiles, 4);

    settings.epoch++;
    viewer->check_frames = false;
    viewer_reconnect(viewer, &settings);
    viewer_await(viewer);
    assert_int_equal(viewer->tiles, 8);
    harness_destroy(harness);
}

static void send_event(struct test_viewer *viewer, Pwr__InputEvent__Kind kind, double x, double y)
{
    Pwr__InputEvent event = PWR__INPUT_EVENT__INIT;
    event.kind = kind;
    event.x = x;
    event.y = y;
    event.custom_data = 999;
    viewer_send(viewer,
                &(Pwr__ViewRequest){.n_events = 1, .events = (Pwr__InputEvent *[]){&event}});
    harness_run_until_idle(viewer->harness);
}

static void pointer_events_find_what_is_under_them(void **state)
{
    (void)state;
    struct pwr_rect rect = {0, 0, 10, 10};
    struct pwr_layer notes = test_layer(
        2, 50, 50,
        RECORD({.type = PWR_OP_CUSTOM_DATA, .note = {PWR_NOTE_CUSTOM_DATA, rect, NULL, 6}},
               {.type = PWR_OP_CUSTOM_DATA, .note = {PWR_NOTE_CUSTOM_DATA, rect, NULL, 7}},
               {.type = PWR_OP_ANNOTATE, .note = {PWR_NOTE_TOOLTIP, rect, "Oslo", 0}},
               {.type = PWR_OP_ANNOTATE, .note = {PWR_NOTE_LINK, rect, "https://example.org", 0}}));
    notes.translation_x = 100;
    notes.scale = 2;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 512, 512, test_pattern(512, 512)), notes));
    struct test_viewer *viewer = watch(harness, NULL);

    send_event(viewer, PWR__INPUT_EVENT__KIND__POINTER_MOVE, 5, 5);
    assert_null(viewer->hit);
    assert_int_equal(harness->event.custom_data, 0);
    send_event(viewer, PWR__INPUT_EVENT__KIND__CLICK, 119, 19);
    assert_string_equal(viewer->hit, "Oslo|https://example.org|7|1");
    assert_int_equal(harness->event.custom_data, 7);
    assert_int_equal(harness->event.layer_id, 2);
    send_event(viewer, PWR__INPUT_EVENT__KIND__POINTER_MOVE, 121, 19);
    assert_string_equal(viewer->hit, "||0|0");
    harness_destroy(harness);
}

static void events_that_wait_for_their_hit_test_outlive_their_viewer(void **state)
{
    (void)state;
    struct pwr_op region = {PWR_OP_CUSTOM_DATA, .note = {.rect = {0, 0, 500, 9}, .id = 4}};
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, 512, 512, RECORD(region))));
    struct test_viewer *watching = watch(harness, NULL);
    struct pwr_viewer *viewer = watching->server_side;
    Pwr__InputEvent event = PWR_MESSAGE(input_event, .kind = PWR__INPUT_EVENT__KIND__POINTER_MOVE,
                                        .key = "", .code = "", .text = "");
    Pwr__ViewRequest request = {.n_events = 1, .events = (Pwr__InputEvent *[]){&event}};
    /* More moves than may wait, of which the last must arrive. */
    for (int i = 0; i <= 1000; i++) {
        event.x = i / 4.0;
        assert_true(pwr_viewer_handle_request(viewer, &request, &(struct pwr_error){0}));
    }
    assert_int_equal(harness->event.kind, 0);
    harness_run_until_idle(harness);
    assert_true(harness->event.x == 250 && harness->event.custom_data == 4);

    assert_true(pwr_viewer_handle_request(viewer, &request, &(struct pwr_error){0}));
    viewer_disconnect(watching);
    harness_run_until_idle(harness);
    assert_int_equal(harness->event.kind, PWR__INPUT_EVENT__KIND__POINTER_LEAVE);
    harness_destroy(harness);
}

static void act_at_random(GRand *random, struct harness *harness)
{
    struct test_viewer *viewer = harness->viewers->pdata[g_rand_int_range(random, 0, 3)];
    struct pwr_view view = {.scale = 0.5 * g_rand_int_range(random, 1, 4),
                            .left = g_rand_int_range(random, -99, 400),
                            .top = g_rand_int_range(random, -99, 400),
                            .width = 300,
                            .height = 200,
                            .interactive = true};
    Pwr__Viewport viewport;
    struct pwr_scene *scene;
    switch (g_rand_int_range(random, 0, 7)) {
    case 0:
        harness_commit(harness, test_random_scene(random, 600));
        break;
    case 1:
    case 2:
        scene = harness_edit(harness);
        test_append(scene->layers, RECORD(test_random_op(random, 600)));
        harness_commit(harness, scene);
        break;
    case 3:
        viewer->silent = !viewer->silent;
        viewer_acknowledge(viewer);
        break;
    default:
        viewport = viewer_set_view(viewer, view);
        viewport.gesture = g_rand_int_range(random, 0, 4) == 0;
        viewport.hidden = g_rand_int_range(random, 0, 6) == 0;
        viewer_send_viewport(viewer, viewport);
    }
}

static void viewers_end_up_right_whatever_happens_under_small_limits(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(4);
    struct harness *harness =
        harness_create(&(struct harness_params){.threads = 2, .limits.count = 20});
    harness_commit(harness, test_random_scene(random, 600));
    for (uint32_t i = 0; i < 3; i++)
        viewer_show_rect(
            harness_add_viewer(
                harness, &(Pwr__ViewerSettings){.tile_limit = 4 + 20 * i, .window_bytes = 3000}),
            0, 0, 300, 200);
    for (int round = 1; round <= 300; round++) {
        act_at_random(random, harness);
        for (int steps = g_rand_int_range(random, 0, 10); steps > 0; steps--) {
            if (!harness_step(harness))
                g_usleep(100);
        }
        for (guint i = 0; round % 20 == 0 && i < harness->viewers->len; i++) {
            struct test_viewer *viewer = harness->viewers->pdata[i];
            viewer->silent = false;
            viewer_acknowledge(viewer);
            viewer_send_viewport(viewer, viewer_set_view(viewer, viewer->view));
            viewer_await(viewer);
            viewer_assert_picture(viewer);
        }
    }
    harness_destroy(harness);
    g_rand_free(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_viewer_may_join_before_the_first_commit_or_long_after_the_last),
        cmocka_unit_test(a_new_viewer_never_sees_a_commit_older_than_the_last),
        cmocka_unit_test(moving_fading_or_reordering_layers_sends_no_pixels),
        cmocka_unit_test(a_fixed_layer_ignores_the_pan),
        cmocka_unit_test(scrolling_back_resends_nothing),
        cmocka_unit_test(pixels_that_the_viewer_holds_are_named_and_not_sent),
        cmocka_unit_test(a_producer_faster_than_the_raster_still_gives_whole_frames),
        cmocka_unit_test(scrolling_over_unchanged_layers_does_not_wait_for_a_pending_commit),
        cmocka_unit_test(quads_out_of_sight_never_show_an_older_commit),
        cmocka_unit_test(a_slow_viewer_skips_commits_and_holds_up_no_other),
        cmocka_unit_test(a_viewer_that_stops_reading_pins_no_scene),
        cmocka_unit_test(a_large_scene_is_freed_by_a_task),
        cmocka_unit_test(a_hidden_viewer_costs_nothing_and_is_current_on_return),
        cmocka_unit_test(a_viewer_is_kept_within_its_tile_limit),
        cmocka_unit_test(returned_tiles_are_released_unless_they_are_visible),
        cmocka_unit_test(tiles_kept_over_a_reconnect_count_only_in_their_epoch),
        cmocka_unit_test(pointer_events_find_what_is_under_them),
        cmocka_unit_test(events_that_wait_for_their_hit_test_outlive_their_viewer),
        cmocka_unit_test(viewers_end_up_right_whatever_happens_under_small_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
