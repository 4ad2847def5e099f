/* Which tiles are made, in what order, and which are kept. */
#include "raster/composite/pool.h"
#include "tests/support/server/stage.h"

#define NOW PWR__QUAD__PRIORITY__NOW
#define SOON PWR__QUAD__PRIORITY__SOON
#define EVENTUALLY PWR__QUAD__PRIORITY__EVENTUALLY

static const struct arrival *arrival_at(const struct guest *guest, guint index)
{
    assert_true(index < guest->arrivals->len);
    return &g_array_index(guest->arrivals, struct arrival, index);
}

/* The place of a full resolution row of column 0 among the arrivals, or -1. */
static int place_of_row(const struct guest *guest, uint32_t row)
{
    for (guint i = 0; i < guest->arrivals->len; i++) {
        if (arrival_at(guest, i)->scale == 1 && arrival_at(guest, i)->quad.row == row)
            return (int)i;
    }
    return -1;
}

/* One column of 80 tiles, and a guest that sees rows 40 and 41. */
static struct guest *join_column(struct stage *stage, float velocity)
{
    stage_commit(stage, sketch_page(256, 80 * 256));
    struct guest *guest = stage_join(stage, NULL);
    Pwr__Viewport viewport = guest_aim(guest, (struct pwr_view){1, 0, 10240, 256, 512, true});
    viewport.velocity_y = velocity;
    guest_ask(guest, viewport);
    return guest;
}

static void tiles_arrive_by_bin_and_then_by_distance(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct guest *guest = join_column(stage, 0);
    stage_settle(stage);
    assert_in_range(place_of_row(guest, 40), 0, 1);
    assert_in_range(place_of_row(guest, 41), 0, 1);
    assert_int_equal(arrival_at(guest, place_of_row(guest, 42))->quad.priority, SOON);
    assert_int_equal(arrival_at(guest, place_of_row(guest, 43))->quad.priority, EVENTUALLY);
    for (guint i = 1; i < guest->arrivals->len; i++)
        assert_true(arrival_at(guest, i - 1)->quad.priority <= arrival_at(guest, i)->quad.priority);
    /* The interest area of 3000 pixels ends in the twelfth row on either side. */
    for (uint32_t step = 1; step < 12; step++) {
        assert_true(place_of_row(guest, 41 + step) < place_of_row(guest, 39 - step));
        assert_true(place_of_row(guest, 40 - step) < place_of_row(guest, 42 + step));
    }
    assert_int_equal(place_of_row(guest, 54), -1);
    assert_int_equal(place_of_row(guest, 27), -1);
    stage_destroy(stage);
}

static void the_skewport_brings_tiles_ahead_before_nearer_ones_behind(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct guest *guest = join_column(stage, 1500);
    stage_settle(stage);
    assert_int_equal(arrival_at(guest, place_of_row(guest, 47))->quad.priority, SOON);
    assert_int_equal(arrival_at(guest, place_of_row(guest, 48))->quad.priority, EVENTUALLY);
    assert_true(place_of_row(guest, 47) < place_of_row(guest, 38));
    stage_destroy(stage);
}

static void a_gesture_gets_low_resolution_first_and_then_a_shared_scale(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(2000, 2000));
    struct guest *guest = stage_join(stage, NULL);
    Pwr__Viewport viewport = guest_aim(guest, (struct pwr_view){1.9, 0, 0, 400, 400, true});
    viewport.gesture = true;
    guest_ask(guest, viewport);
    stage_settle(stage);
    assert_true(arrival_at(guest, 0)->scale == 0.5);
    assert_true(arrival_at(guest, 1)->scale == 2);
    assert_false(guest_is_complete(guest));

    uint64_t rasterized = stage_counters(stage).rasterized;
    viewport.scale = 2.1;
    guest_ask(guest, viewport);
    stage_settle(stage);
    assert_int_equal(stage_counters(stage).rasterized, rasterized);

    guest_ask(guest, guest_aim(guest, (struct pwr_view){2.1, 0, 0, 400, 400, true}));
    guest_await(guest);
    guest_assert_picture(guest);
    stage_destroy(stage);
}

static void a_second_viewers_visible_tiles_go_before_the_firsts_prepaint(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    guest_await(join_column(stage, 0));
    struct guest *second = stage_join(stage, NULL);
    guest_look(second, 0, 0, 256, 512);
    uint64_t before = stage_counters(stage).rasterized;
    guest_await(second);
    assert_int_equal(stage_counters(stage).rasterized - before, 2);
    stage_destroy(stage);
}

static void prepaint_that_is_ready_still_waits_for_visible_tiles(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    join_column(stage, 0);
    stage_settle(stage);
    struct guest *second = stage_join(stage, NULL);
    guest_look(second, 0, 54 * 256, 256, 512);
    stage_settle(stage);
    assert_in_range(place_of_row(second, 54), 0, 1);
    assert_in_range(place_of_row(second, 55), 0, 1);
    stage_destroy(stage);
}

static void prepaint_leaves_room_in_the_window_for_a_new_viewport(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct guest *guest = join_column(stage, 0);
    guest->silent = true;
    guest_send(guest,
               &(Pwr__ViewRequest){.settings = &(Pwr__ViewerSettings){.window_bytes = 8000}});
    stage_settle(stage);
    assert_in_range(guest->tiles, 3, 20);
    guest_look(guest, 0, 0, 256, 256);
    guest_await(guest);
    stage_destroy(stage);
}

static void cells_out_of_sight_are_not_painted_while_they_keep_changing(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    join_column(stage, 0);
    stage_settle(stage);
    uint64_t before = stage_counters(stage).rasterized;
    int64_t start = g_get_monotonic_time();
    for (uint32_t step = 0; step < 10; step++) {
        struct pwr_scene *scene = stage_edit(stage);
        struct pwr_rect spot = {9, 45 * 256 + 9, 20, 45 * 256 + 20};
        sketch_append(scene->layers, RECORD(sketch_oval(spot, RED - step)));
        stage_commit(stage, scene);
        while (stage_step(stage))
            continue;
    }
    stage_settle(stage);
    assert_in_range(stage_counters(stage).rasterized - before, 1,
                    (g_get_monotonic_time() - start) / 250000);
    stage_destroy(stage);
}

static void priorities_are_worked_out_at_most_once_a_frame(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    int64_t start = g_get_monotonic_time();
    struct guest *guest = join_column(stage, 0);
    guest_await(guest);
    for (int64_t row = 0; row < 70; row++) {
        guest_look(guest, 0, row * 256, 256, 512);
        stage_step(stage);
    }
    guest_await(guest);
    guest_assert_picture(guest);
    assert_in_range(stage_counters(stage).plans, 1, 1 + (g_get_monotonic_time() - start) / 8000);
    stage_destroy(stage);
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
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(512, 512));
    for (int i = 0; i < 6; i++) {
        guest_look(stage_join(stage, NULL), 0, 0, 512, 512);
        if (i >= 3)
            stage_settle(stage);
    }
    for (guint i = 0; i < stage->guests->len; i++)
        guest_assert_picture(stage->guests->pdata[i]);
    assert_int_equal(stage_counters(stage).encoded, 4);
    assert_int_equal(stage_counters(stage).tiles_sent, 6 * 4);
    stage_destroy(stage);
}

static void work_for_a_viewport_that_has_gone_is_cancelled(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, sketch_page(1024, 1024));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 1024, 1024);
    while (stage_counters(stage).rasterized == 0)
        assert_true(stage_step(stage));
    guest_leave(guest);
    stage_settle(stage);
    assert_int_equal(stage_counters(stage).rasterized, 1);
    assert_int_equal(stage_counters(stage).cancelled, 15);
    stage_destroy(stage);
}

static void a_heavy_session_does_not_hold_up_a_light_one(void **state)
{
    (void)state;
    struct stage *heavy = stage_create(NULL);
    struct stage *light = stage_create(&(struct stage_params){.beside = heavy});
    stage_commit(heavy, sketch_page(8192, 8192));
    guest_look(stage_join(heavy, &(Pwr__ViewerSettings){.window_bytes = 1 << 24}), 0, 0, 8192,
               8192);
    while (stage_counters(heavy).rasterized == 0)
        assert_true(stage_step(heavy));

    stage_commit(light, sketch_page(100, 100));
    struct guest *guest = stage_join(light, NULL);
    guest_look(guest, 0, 0, 100, 100);
    guest_await(guest);
    assert_in_range(stage_counters(heavy).rasterized, 1, 60);
    stage_destroy(light);
    stage_destroy(heavy);
}

static size_t count_arrivals(const struct guest *guest, uint32_t layer_id)
{
    size_t count = 0;
    for (guint i = 0; i < guest->arrivals->len; i++)
        count += arrival_at(guest, i)->layer_id == layer_id;
    return count;
}

static void tiles_under_opaque_layers_wait_until_they_are_uncovered(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    /* Two layers hide the top row between them. */
    struct pwr_layer right = sketch_layer(3, 212, 300, sketch_pattern(212, 300));
    right.translation_x = 300;
    stage_commit(stage, SCENE(sketch_layer(1, 512, 512, sketch_pattern(512, 512)),
                              sketch_layer(2, 300, 300, sketch_pattern(300, 300)), right));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 512, 512);
    stage_settle(stage);
    guest_assert_picture(guest);
    assert_int_equal(count_arrivals(guest, 1), 2);
    assert_int_equal(stage_counters(stage).rasterized, 2 + 4 + 2);

    struct pwr_scene *scene = stage_edit(stage);
    scene->layers[1].opacity = 0.5F;
    guest->check_frames = true;
    stage_commit(stage, scene);
    stage_settle(stage);
    assert_int_equal(count_arrivals(guest, 1), 4);
    stage_destroy(stage);
}

static void solid_tiles_are_neither_encoded_nor_sent(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage,
                 SCENE(sketch_layer(1, 600, 600,
                                    RECORD(sketch_rect((struct pwr_rect){0, 0, 512, 600}, RED)))));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 600, 600);
    stage_settle(stage);
    guest_assert_picture(guest);
    assert_int_equal(stage_counters(stage).encoded, 0);
    assert_int_equal(guest->tiles, 0);
    stage_destroy(stage);
}

static void the_count_limit_evicts_the_least_urgent_tiles(void **state)
{
    (void)state;
    struct stage *stage = stage_create(&(struct stage_params){.limits.count = 6});
    struct guest *guest = join_column(stage, 0);
    stage_settle(stage);
    assert_int_equal(stage_counters(stage).tiles, 6);

    /* Two new visible tiles and a border one take the place of prepaint. */
    struct guest *other = stage_join(stage, NULL);
    guest_look(other, 0, 0, 256, 512);
    stage_settle(stage);
    guest_assert_picture(other);
    assert_int_equal(stage_counters(stage).tiles, 6);
    assert_true(stage_counters(stage).evicted >= 2);

    uint64_t rasterized = stage_counters(stage).rasterized;
    struct guest *late = stage_join(stage, NULL);
    guest_ask(late, guest_aim(late, guest->view));
    guest_await(late);
    assert_int_equal(stage_counters(stage).rasterized, rasterized);
    stage_destroy(stage);
}

static void only_visible_tiles_go_past_the_soft_limit(void **state)
{
    (void)state;
    struct stage *stage = stage_create(&(struct stage_params){.limits.soft_bytes = 1});
    struct guest *guest = join_column(stage, 0);
    stage_settle(stage);
    guest_assert_picture(guest);
    assert_int_equal(guest->arrivals->len, 2);
    stage_destroy(stage);
}

static void check_tight_limit(struct stage_params params)
{
    struct stage *stage = stage_create(&params);
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 1024, 1024);
    for (int commit = 0; commit < 2; commit++) {
        struct pwr_scene *scene = sketch_page(1024, 1024);
        scene->layers[0].id = commit + 1;
        stage_commit(stage, scene);
        while (!guest_is_complete(guest)) {
            assert_true(stage_step(stage) || pwr_task_graph_wait(stage->graph));
            assert_in_range(stage_counters(stage).tiles, 0, 3);
        }
        guest_assert_picture(guest);
    }
    stage_destroy(stage);
}

static void a_viewport_larger_than_the_hard_limit_still_completes(void **state)
{
    (void)state;
    check_tight_limit((struct stage_params){.limits.hard_bytes = 2000});
    check_tight_limit((struct stage_params){.server_limits.hard_bytes = 2000});
}

static void the_servers_limit_evicts_from_other_sessions(void **state)
{
    (void)state;
    struct stage *first = stage_create(&(struct stage_params){.server_limits.count = 12});
    struct stage *second = stage_create(&(struct stage_params){.beside = first});
    join_column(first, 0);
    stage_settle(first);
    assert_int_equal(stage_counters(first).tiles, 12);

    struct guest *guest = join_column(second, 0);
    stage_settle(second);
    guest_assert_picture(guest);
    assert_int_equal(stage_counters(second).tiles, 4);
    assert_int_equal(stage_counters(first).tiles, 8);
    stage_destroy(second);
    stage_destroy(first);
}

static struct pwr_scene *scene_with_png(int32_t extent, uint32_t color, bool cut)
{
    struct pwr_image *image = sketch_png(extent, extent, color, cut);
    struct pwr_record *record =
        RECORD(sketch_rect((struct pwr_rect){0, 0, 256, 256}, WHITE), sketch_image(image));
    pwr_release(image);
    return SCENE(sketch_layer(1, 256, 256, record));
}

static void a_slow_image_follows_its_tile_but_never_replaces_a_picture_with_a_gap(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, scene_with_png(800, RED, false));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 256, 256);
    guest_await(guest);
    assert_int_equal(guest->arrivals->len, 2);
    assert_true(arrival_at(guest, 0)->quad.provisional);
    assert_int_equal(arrival_at(guest, 0)->quad.color, WHITE);
    assert_false(arrival_at(guest, 1)->quad.provisional);
    assert_int_equal(arrival_at(guest, 1)->quad.color, RED);

    stage_commit(stage, scene_with_png(800, BLUE, false));
    guest_await(guest);
    assert_int_equal(guest->arrivals->len, 3);
    assert_int_equal(arrival_at(guest, 2)->quad.color, BLUE);
    stage_destroy(stage);
}

static void small_images_and_snapshots_wait_for_the_decode(void **state)
{
    (void)state;
    for (int snapshot = 0; snapshot < 2; snapshot++) {
        struct stage *stage = stage_create(NULL);
        stage_commit(stage, scene_with_png(snapshot ? 800 : 256, RED, false));
        struct guest *guest = stage_join(stage, &(Pwr__ViewerSettings){.snapshot = snapshot});
        guest_look(guest, 0, 0, 256, 256);
        guest_await(guest);
        assert_int_equal(guest->arrivals->len, 1);
        assert_int_equal(arrival_at(guest, 0)->quad.color, RED);
        stage_destroy(stage);
    }
}

static void an_image_that_cannot_be_decoded_does_not_hold_up_the_view(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    stage_commit(stage, scene_with_png(800, RED, true));
    struct guest *guest = stage_join(stage, NULL);
    guest_look(guest, 0, 0, 256, 256);
    stage_settle(stage);
    assert_true(guest_is_complete(guest));
    stage_destroy(stage);
}

static void images_are_decoded_ahead_but_not_for_low_resolution(void **state)
{
    (void)state;
    struct stage *stage = stage_create(NULL);
    struct pwr_image *image = sketch_png(100, 100, RED, false);
    struct pwr_op op = sketch_image(image);
    op.image.destination.top = 800;
    stage_commit(stage, SCENE(sketch_layer(1, 256, 4000, RECORD(op))));
    struct guest *guest = stage_join(stage, NULL);
    Pwr__Viewport viewport = guest_aim(guest, (struct pwr_view){1, 0, 0, 200, 200, true});
    viewport.gesture = true;
    guest_ask(guest, viewport);
    stage_settle(stage);
    assert_true(arrival_at(guest, 0)->scale == 0.25 && arrival_at(guest, 0)->quad.provisional);
    assert_null(image->levels[0]);

    guest_look(guest, 0, 0, 200, 200);
    stage_settle(stage);
    assert_non_null(image->levels[0]);
    pwr_release(image);
    stage_destroy(stage);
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
