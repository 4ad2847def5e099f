/* What viewers are sent, and when. */
#include <string.h>

#include "tests/support/server/stage.h"

/* The pattern under a veil whose colour depends on `step`, so that every tile changes. */
static struct pwr_scene *veiled_page(int step)
{
    struct pwr_scene *scene = sketch_page(512, 512);
    sketch_append(scene->layers,
                  RECORD(sketch_rect((struct pwr_rect){0, 0, 512, 512}, 0x80000000U + 9 * step)));
    return scene;
}

static struct guest *watch(struct stage *stage, const Pwr__ViewerSettings *settings)
{
    struct guest *guest = stage_join(stage, settings);
    guest_look(guest, 0, 0, 512, 512);
    stage_settle(stage);
    return guest;
}

static uint32_t commit_of(const struct guest *guest)
{
    return pwr_display_status(guest->display).commit;
}

static void a_viewer_may_join_before_the_first_commit_or_long_after_the_last(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct guest *early = watch(stage, NULL);
    assert_int_equal(early->bytes, 0);
    stage_commit(stage, sketch_page(600, 600));
    stage_settle(stage);
    guest_assert_picture(early);
    guest_leave(early);
    stage_settle(stage);

    struct guest *late = watch(stage, NULL);
    assert_true(guest_is_complete(late));
    guest_assert_picture(late);
    stage_destroy(stage);
}

static void a_new_viewer_never_sees_a_commit_older_than_the_last(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    for (int step = 0; step < 3; step++)
        stage_commit(stage, veiled_page(step));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 512, 512);
    while (guest->frames == 0)
        assert_true(stage_step(stage));
    assert_int_equal(commit_of(guest), 3);
    stage_destroy(stage);
}

static void moving_fading_or_reordering_layers_sends_no_pixels(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, SCENE(sketch_layer(1, 512, 512, sketch_pattern(512, 512)),
                              sketch_layer(2, 100, 100, sketch_pattern(90, 90))));
    struct guest *guest = watch(stage, NULL);
    guest->check_frames = true;
    for (int change = 0; change < 3; change++) {
        struct pwr_scene *scene = stage_edit(stage);
        struct pwr_layer top = scene->layers[1];
        top.translation_x += change == 0 ? 77.3 : 0;
        top.opacity = change == 1 ? 0.4F : top.opacity;
        scene->layers[1] = change == 2 ? scene->layers[0] : top;
        scene->layers[0] = change == 2 ? top : scene->layers[0];
        stage_commit(stage, scene);
        guest_await(guest);
    }
    assert_int_equal(guest->tiles, 5);
    assert_int_equal(guest->arrivals->len, 5);
    assert_int_equal(stage_counters(stage).rasterized, 5);
    stage_destroy(stage);
}

static void a_fixed_layer_ignores_the_pan(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct pwr_layer badge =
        sketch_layer(2, 10, 10, RECORD(sketch_rect((struct pwr_rect){0, 0, 10, 10}, RED)));
    badge.fixed = true;
    stage_commit(stage, SCENE(sketch_layer(1, 256, 9000, sketch_pattern(256, 256)), badge));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 8000, 20, 1);
    guest_await(guest);
    uint32_t row[20];
    pwr_display_draw(guest->display, &guest->view, row);
    assert_int_equal(row[9], RED);
    assert_int_equal(row[10], 0);
    stage_destroy(stage);
}

static void scrolling_back_resends_nothing(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(256, 20000));
    struct guest *guest = watch(stage, NULL);
    guest_look(guest, 0, 15000, 512, 512);
    stage_settle(stage);
    guint arrivals = guest->arrivals->len;
    guest_look(guest, 0, 0, 512, 512);
    stage_settle(stage);
    assert_true(guest_is_complete(guest));
    guest_assert_picture(guest);
    assert_int_equal(guest->arrivals->len, arrivals);
    stage_destroy(stage);
}

static void pixels_that_the_viewer_holds_are_named_and_not_sent(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, veiled_page(0));
    struct guest *guest = watch(stage, NULL);
    guest->check_frames = true;
    for (int step = 1; step < 5; step++) {
        stage_commit(stage, veiled_page(step % 2));
        guest_await(guest);
    }
    assert_int_equal(guest->tiles, 8);
    stage_destroy(stage);
}

static void a_producer_faster_than_the_raster_still_gives_whole_frames(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, veiled_page(0));
    struct guest *guest = watch(stage, NULL);
    guest->check_frames = true;
    guest->frames = 0;
    for (int step = 1; step <= 25; step++) {
        stage_commit(stage, veiled_page(step));
        for (int i = 0; i < 5; i++)
            stage_step(stage);
    }
    assert_in_range(guest->frames, 3, 15);
    guest_await(guest);
    stage_destroy(stage);
}

static void scrolling_over_unchanged_layers_does_not_wait_for_a_pending_commit(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct pwr_layer overlay = sketch_layer(2, 512, 512, RECORD({.type = PWR_OP_NOOP}));
    overlay.fixed = true;
    stage_commit(stage, SCENE(sketch_layer(1, 512, 9000, sketch_pattern(512, 9000)), overlay));
    struct guest *guest = watch(stage, NULL);
    guest_look(stage_join(stage, NULL), 0, 8000, 512, 512);
    stage_settle(stage);

    struct pwr_scene *scene = stage_edit(stage);
    sketch_append(&scene->layers[1], sketch_pattern(500, 500));
    stage_commit(stage, scene);
    /* After its comparison the commit is pending. A frame later the viewport may be ranked again.
     */
    assert_true(stage_step(stage));
    g_usleep(8000);
    guest_look(guest, 0, 8000, 512, 512);
    guest->frames = 0;
    while (guest->frames == 0)
        assert_true(stage_step(stage));
    assert_int_equal(commit_of(guest), 1);
    guest_assert_picture(guest);
    stage_destroy(stage);
}

static void quads_out_of_sight_never_show_an_older_commit(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, veiled_page(0));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 256, 256);
    stage_settle(stage);
    assert_true(guest->tiles >= 4);
    stage_commit(stage, veiled_page(9));
    guest_await(guest);
    uint32_t pixel;
    pwr_display_draw(guest->display, &(struct pwr_view){1, 400, 400, 1, 1, true}, &pixel);
    assert_int_equal(pixel, 0);

    /* They are painted again once the scene has come to rest. */
    stage_settle(stage);
    guest->view.width = guest->view.height = 512;
    guest_assert_picture(guest);
    stage_destroy(stage);
}

static void a_slow_viewer_skips_commits_and_holds_up_no_other(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, veiled_page(0));
    struct guest *quick = watch(stage, NULL);
    struct guest *slow = watch(stage, &(Pwr__ViewerSettings){.window_bytes = 1});
    slow->silent = slow->check_frames = true;
    slow->frames = slow->tiles = 0;
    for (int step = 1; step <= 18; step++) {
        size_t tiles = slow->tiles;
        stage_commit(stage, veiled_page(step));
        guest_await(quick);
        assert_in_range(slow->tiles - tiles, 0, 1);
        guest_acknowledge(slow);
    }
    assert_in_range(slow->frames, 3, 5);
    slow->silent = false;
    guest_await(slow);
    stage_destroy(stage);
}

static void a_viewer_that_stops_reading_pins_no_scene(void **state)
{
    (void)state;
    struct stage *stage = stage_create(&(struct stage_params){.patience_microseconds = 1000});
    struct guest *guest = watch(stage, &(Pwr__ViewerSettings){.window_bytes = 1});
    guest->silent = true;
    const struct pwr_scene *first = stage_commit(stage, veiled_page(0));
    stage_settle(stage);
    g_usleep(2000);
    stage_commit(stage, veiled_page(1));
    stage_settle(stage);
    assert_int_equal(first->object.references, 1);

    guest->silent = false;
    guest_acknowledge(guest);
    guest_await(guest);
    guest_assert_picture(guest);
    stage_destroy(stage);
}

static void a_large_scene_is_freed_by_a_task(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct pwr_budget *budget = pwr_budget_create("test", 1, NULL);
    struct pwr_error error = {0};
    struct pwr_scene *large = sketch_page(20000, 20000);
    assert_true(pwr_object_charge(large, budget, 1, &error));
    pwr_compositor_set_scene(stage->compositor, large, 0);
    pwr_release(large);
    stage_settle(stage);

    stage_commit(stage, sketch_page(10, 10));
    assert_true(stage_step(stage));
    assert_int_equal(budget->used, 1);
    stage_settle(stage);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
    stage_destroy(stage);
}

static void a_hidden_viewer_costs_nothing_and_is_current_on_return(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, veiled_page(0));
    struct guest *guest = watch(stage, NULL);
    Pwr__Viewport viewport = guest_aim(guest, guest->view);
    viewport.hidden = true;
    guest_ask(guest, viewport);
    guest->bytes = guest->frames = 0;
    for (int step = 1; step < 5; step++) {
        stage_commit(stage, veiled_page(step));
        stage_settle(stage);
    }
    assert_int_equal(guest->bytes, 0);
    assert_int_equal(stage_counters(stage).rasterized, 4);

    guest->check_frames = true;
    guest_look(guest, 0, 0, 512, 512);
    guest_await(guest);
    assert_int_equal(guest->frames, 1);
    stage_destroy(stage);
}

static void a_viewer_is_kept_within_its_tile_limit(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(512, 6000));
    struct guest *guest = watch(stage, &(Pwr__ViewerSettings){.tile_limit = 10});
    for (int64_t top = 0; top < 5000; top += 900) {
        guest_look(guest, 0, top, 512, 512);
        stage_settle(stage);
        guest_assert_picture(guest);
        assert_int_equal(pwr_display_status(guest->display).tiles, 10);
    }
    stage_destroy(stage);
}

static void returned_tiles_are_released_unless_they_are_visible(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(512, 2000));
    struct guest *guest = watch(stage, NULL);
    assert_true(guest->tiles > 4);
    guest_send(guest, &(Pwr__ViewRequest){.n_returned_tiles = guest->tile_ids->len,
                                          .returned_tiles = (uint32_t *)guest->tile_ids->data});
    stage_settle(stage);
    assert_int_equal(pwr_display_status(guest->display).tiles, 4);

    guest_look(guest, 0, 1000, 512, 512);
    guest_await(guest);
    guest_assert_picture(guest);
    stage_destroy(stage);
}

static void tiles_kept_over_a_reconnect_count_only_in_their_epoch(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(512, 512));
    struct guest *guest = watch(stage, NULL);
    uint32_t kept[4];
    memcpy(kept, guest->tile_ids->data, sizeof kept);
    Pwr__ViewerSettings settings = {.epoch = guest->epoch, .n_kept_tiles = 4, .kept_tiles = kept};
    guest->check_frames = true;
    guest_reconnect(guest, &settings);
    guest_await(guest);
    assert_int_equal(guest->tiles, 4);

    settings.epoch++;
    guest->check_frames = false;
    guest_reconnect(guest, &settings);
    guest_await(guest);
    assert_int_equal(guest->tiles, 8);
    stage_destroy(stage);
}

static void send_event(struct guest *guest, Pwr__InputEvent__Kind kind, double x, double y)
{
    Pwr__InputEvent event = PWR__INPUT_EVENT__INIT;
    event.kind = kind;
    event.x = x;
    event.y = y;
    event.custom_data = 999;
    guest_send(guest, &(Pwr__ViewRequest){.n_events = 1, .events = (Pwr__InputEvent *[]){&event}});
    stage_settle(guest->stage);
}

static void pointer_events_find_what_is_under_them(void **state)
{
    (void)state;
    struct pwr_rect rect = {0, 0, 10, 10};
    struct pwr_layer notes = sketch_layer(
        2, 50, 50,
        RECORD({.type = PWR_OP_CUSTOM_DATA, .note = {PWR_NOTE_CUSTOM_DATA, rect, NULL, 6}},
               {.type = PWR_OP_CUSTOM_DATA, .note = {PWR_NOTE_CUSTOM_DATA, rect, NULL, 7}},
               {.type = PWR_OP_ANNOTATE, .note = {PWR_NOTE_TOOLTIP, rect, "Oslo", 0}},
               {.type = PWR_OP_ANNOTATE, .note = {PWR_NOTE_LINK, rect, "https://example.org", 0}}));
    notes.translation_x = 100;
    notes.scale = 2;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, SCENE(sketch_layer(1, 512, 512, sketch_pattern(512, 512)), notes));
    struct guest *guest = watch(stage, NULL);

    send_event(guest, PWR__INPUT_EVENT__KIND__POINTER_MOVE, 5, 5);
    assert_null(guest->hit);
    assert_int_equal(stage->event.custom_data, 0);
    send_event(guest, PWR__INPUT_EVENT__KIND__CLICK, 119, 19);
    assert_string_equal(guest->hit, "Oslo|https://example.org|7|1");
    assert_int_equal(stage->event.custom_data, 7);
    assert_int_equal(stage->event.layer_id, 2);
    send_event(guest, PWR__INPUT_EVENT__KIND__POINTER_MOVE, 121, 19);
    assert_string_equal(guest->hit, "||0|0");
    stage_destroy(stage);
}

static void act_at_random(GRand *random, struct stage *stage)
{
    struct guest *guest = stage->guests->pdata[g_rand_int_range(random, 0, 3)];
    struct pwr_view view = {0.5 * g_rand_int_range(random, 1, 4),
                            g_rand_int_range(random, -99, 400),
                            g_rand_int_range(random, -99, 400),
                            300,
                            200,
                            true};
    Pwr__Viewport viewport;
    struct pwr_scene *scene;
    switch (g_rand_int_range(random, 0, 7)) {
    case 0:
        stage_commit(stage, sketch_random_scene(random, 600));
        break;
    case 1:
    case 2:
        scene = stage_edit(stage);
        sketch_append(scene->layers, RECORD(sketch_random_op(random, 600)));
        stage_commit(stage, scene);
        break;
    case 3:
        guest->silent = !guest->silent;
        guest_acknowledge(guest);
        break;
    default:
        viewport = guest_aim(guest, view);
        viewport.gesture = g_rand_int_range(random, 0, 4) == 0;
        viewport.hidden = g_rand_int_range(random, 0, 6) == 0;
        guest_ask(guest, viewport);
    }
}

static void viewers_end_up_right_whatever_happens_under_small_limits(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(4);
    struct stage *stage = stage_create(&(struct stage_params){.threads = 2, .limits.count = 20});
    stage_commit(stage, sketch_random_scene(random, 600));
    for (uint32_t i = 0; i < 3; i++)
        guest_look(stage_join(stage, &(Pwr__ViewerSettings){.tile_limit = 4 + 20 * i,
                                                            .window_bytes = 3000}),
                   0, 0, 300, 200);
    for (int round = 1; round <= 300; round++) {
        act_at_random(random, stage);
        for (int steps = g_rand_int_range(random, 0, 10); steps > 0; steps--) {
            if (!stage_step(stage))
                g_usleep(100);
        }
        for (guint i = 0; round % 20 == 0 && i < stage->guests->len; i++) {
            struct guest *guest = stage->guests->pdata[i];
            guest->silent = false;
            guest_acknowledge(guest);
            guest_ask(guest, guest_aim(guest, guest->view));
            guest_await(guest);
            guest_assert_picture(guest);
        }
    }
    stage_destroy(stage);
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
        cmocka_unit_test(viewers_end_up_right_whatever_happens_under_small_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
