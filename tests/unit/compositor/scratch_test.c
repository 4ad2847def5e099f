/* Workers' scratch memory: a tile that cannot fit fails, and harms nothing. */
#include "client/viewer/display.h"
#include "codec/protocol/handshake.h"
#include "server/export/export.h"
#include "tests/support/server/client.h"

#define MEBIBYTE ((size_t)1 << 20)

/* Each level holds a canvas, with pixels, while those within it are drawn. */
static void show_layers(struct client *client, int depth)
{
    struct pwr_image_filter *blur = pwr_image_filter_blur((struct pwr_point){0, 0}, NULL);
    uint32_t record = produce_record(client->producer, OPS(cover(RED)));
    for (int level = 0; level < depth; level++)
        record = produce_record(
            client->producer,
            OPS({PWR_OP_SAVE_LAYER, PWR_PAINT_DEFAULT, .filter = blur},
                test_oval((struct pwr_rect){0, 0, CLIENT_EXTENT, CLIENT_EXTENT}, BLUE),
                {.type = PWR_OP_RESTORE}, {PWR_OP_SAVE_LAYER_ALPHA, .layer.alpha = 1},
                {PWR_OP_DRAW_RECORD, .record.id = record}, {.type = PWR_OP_RESTORE}));
    pwr_release(blur);
    produce_commit(client->producer, record, 0);
    assert_true(client_sync(client));
}

static void show_dashes(struct client *client)
{
    struct pwr_op op = path_op(noise_path(2000, 1));
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke = (struct pwr_stroke){3, 4, PWR_CAP_ROUND, PWR_JOIN_ROUND,
                                          .dash = pwr_dash_create((float[]){0.2F, 0.2F}, 2, 0)};
    client_show(client, &op, 1);
    pwr_release(op.paint.stroke.dash);
    pwr_release(op.path);
}

static void show_clips(struct client *client)
{
    struct pwr_op clip = {PWR_OP_CLIP_PATH,
                          .clip = {.path = noise_path(200, 1), .antialias = true}};
    uint32_t record = pwr_producer_begin_record(client->producer);
    for (int i = 0; i < 4000; i++)
        pwr_producer_write(client->producer, record, &clip);
    pwr_producer_write(client->producer, record, (struct pwr_op[]){cover(RED)});
    pwr_producer_end_record(client->producer, record);
    pwr_release(clip.clip.path);
    produce_commit(client->producer, record, 0);
    assert_true(client_sync(client));
}

static void show_deep_layers(struct client *client)
{
    show_layers(client, 300);
}

static struct pwr_hub *create_small_hub(void)
{
    return hub_create(
        (struct pwr_settings){.scratch_bytes = 8 * MEBIBYTE, .limits.session_bytes = 4 * MEBIBYTE});
}

static void a_picture_that_cannot_fit_is_refused_and_gives_all_back(void **state)
{
    (void)state;
    void (*const scenes[])(struct client *) = {show_dashes, show_clips, show_deep_layers};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        struct pwr_hub *hub = create_small_hub();
        struct client *client = client_create(hub, "a");
        scenes[i](client);
        const struct pwr_session *session = hub_session(hub, "a");
        size_t used = session->budget->used;
        struct pwr_error error = {0};
        pwr_export_run(
            &(struct pwr_export_params){.context = session->context,
                                        session->scene,
                                        .view = {.scale = 4, .width = 256, .height = 256}},
            &error);
        assert_error(&error, PWR_ERROR_BUDGET, "scratch memory");
        pwr_object_cache_clear(session->context.cache->geometry);
        assert_in_range(session->budget->used, 0, used);

        client_show(client, OPS(cover(GREEN)));
        assert_int_equal(hub_pixel(hub, "a", 1, 1), GREEN);
        client_destroy(client);
        hub_destroy(hub);
    }
}

static void move(struct client *viewer, int64_t left, uint32_t sequence)
{
    Pwr__Viewport viewport = pwr_viewport_of_view(
        &(struct pwr_view){.scale = 4, .left = left, .width = 256, .height = 256}, sequence);
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.viewport = &viewport;
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW;
    envelope.view = &request;
    assert_true(pwr_link_send(&viewer->link, &envelope, &viewer->error));
}

static struct client *view(struct pwr_hub *hub, int64_t left)
{
    struct client *viewer = client_create_mute(hub, "a");
    Pwr__Hello hello = PWR__HELLO__INIT;
    hello.viewer = true;
    struct pwr_limits limits = pwr_default_limits;
    assert_true(pwr_handshake(&viewer->link, hello, &limits, &viewer->error));
    move(viewer, left, 1);
    return viewer;
}

static bool sees_all(struct client *viewer)
{
    bool complete = false;
    for (struct pwr_unpacked *unpacked;
         !complete && (unpacked = pwr_link_receive(&viewer->link, true, &viewer->error));) {
        const Pwr__ServerEnvelope *envelope = unpacked->message;
        complete = envelope->view->frame && envelope->view->frame->complete;
        pwr_release(unpacked);
    }
    return complete;
}

static void only_the_viewers_of_a_tile_that_cannot_fit_are_refused(void **state)
{
    (void)state;
    struct pwr_hub *hub = create_small_hub();
    struct client *client = client_create(hub, "a");
    show_dashes(client);
    struct client *near = view(hub, 0);
    struct client *far = view(hub, 100000);
    assert_false(sees_all(near));
    assert_error(&near->error, PWR_ERROR_BUDGET, "scratch memory");
    assert_true(sees_all(far));
    client_destroy(near);
    client_destroy(far);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_tile_borrows_from_its_session_and_has_the_same_pixels(void **state)
{
    (void)state;
    GBytes *pictures[2];
    for (size_t i = 0; i < G_N_ELEMENTS(pictures); i++) {
        struct pwr_hub *hub = hub_create(
            (struct pwr_settings){.scratch_bytes = i ? 1 : 1024 * MEBIBYTE,
                                  .limits = {.session_bytes = 64 * MEBIBYTE, .path_verbs = 100}});
        struct client *client = client_create(hub, "a");
        show_layers(client, 300);
        pictures[i] = hub_draw(hub, "a");
        client_destroy(client);
        hub_destroy(hub);
    }
    assert_true(g_bytes_equal(pictures[0], pictures[1]));
    g_bytes_unref(pictures[0]);
    g_bytes_unref(pictures[1]);
}

static void the_longest_path_follows_the_memory(void **state)
{
    (void)state;
    struct pwr_settings small = {.memory_bytes = 1536 * MEBIBYTE};
    struct pwr_settings large = {.memory_bytes = (size_t)1 << 40};
    pwr_settings_complete(&small);
    pwr_settings_complete(&large);
    assert_int_equal(small.limits.path_verbs, 3 << 19);
    assert_int_equal(large.limits.path_verbs, pwr_default_limits.path_verbs);
}

static void the_default_budgets_leave_room_for_the_back_end(void **state)
{
    (void)state;
    struct pwr_settings native = {0};
    struct pwr_settings integrated = {.backend_bytes = 224 * MEBIBYTE};
    struct pwr_settings given = {.backend_bytes = 224 * MEBIBYTE, .memory_bytes = 64 * MEBIBYTE};
    pwr_settings_complete(&native);
    pwr_settings_complete(&integrated);
    pwr_settings_complete(&given);
    assert_int_equal(native.memory_bytes - integrated.memory_bytes, 168 * MEBIBYTE);
    assert_int_equal(native.scratch_bytes - integrated.scratch_bytes, 42 * MEBIBYTE);
    assert_int_equal(given.memory_bytes, 64 * MEBIBYTE);
}

static void a_tile_that_cannot_fit_harms_no_viewer_until_it_is_in_view(void **state)
{
    (void)state;
    struct pwr_hub *hub = create_small_hub();
    struct client *client = client_create(hub, "a");
    show_dashes(client);
    struct client *viewer = view(hub, -1000);
    assert_true(sees_all(viewer));
    /* Its prepaint reaches the dashes. Then there is nothing more to do. */
    do
        pwr_release(pwr_link_receive(&viewer->link, false, &viewer->error));
    while (pwr_task_graph_wait(pwr_hub_graph(hub)));
    for (struct pwr_unpacked *rest;
         (rest = pwr_link_receive(&viewer->link, false, &viewer->error));)
        pwr_release(rest);
    assert_string_equal(viewer->error.message, "");
    assert_int_equal(pwr_compositor_viewers(hub_session(hub, "a")->compositor)->dirty.length, 0);

    move(viewer, -900, 2);
    assert_true(sees_all(viewer));
    move(viewer, 0, 3);
    assert_false(sees_all(viewer));
    assert_error(&viewer->error, PWR_ERROR_BUDGET, "scratch memory");
    client_destroy(viewer);
    client_destroy(client);
    hub_destroy(hub);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_that_cannot_fit_is_refused_and_gives_all_back),
        cmocka_unit_test(only_the_viewers_of_a_tile_that_cannot_fit_are_refused),
        cmocka_unit_test(a_tile_that_cannot_fit_harms_no_viewer_until_it_is_in_view),
        cmocka_unit_test(a_tile_borrows_from_its_session_and_has_the_same_pixels),
        cmocka_unit_test(the_longest_path_follows_the_memory),
        cmocka_unit_test(the_default_budgets_leave_room_for_the_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
