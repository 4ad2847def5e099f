#include "codec/protocol/handshake.h"
#include "server/session/connection.h"
#include "server/session/hub_private.h"
#include "tests/support/server/client.h"

static struct client *greet(struct pwr_hub *hub, bool producer, const char *key, bool reconnect)
{
    struct client *client = client_create_mute(hub, "a");
    Pwr__Hello hello = PWR__HELLO__INIT;
    hello.producer = producer;
    hello.viewer = !producer;
    hello.producer_key = (ProtobufCBinaryData){strlen(key), (uint8_t *)key};
    hello.reconnect = reconnect;
    pwr_handshake(&client->link, hello, &client->channel.limits, &client->error);
    return client;
}

static void the_welcome_announces_the_servers_limits(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits = {.layers = 7, .hold_ms = 9}});
    struct client *client = greet(hub, false, "", false);
    assert_memory_equal(&client->channel.limits, &pwr_hub_settings(hub)->limits,
                        sizeof(struct pwr_limits));
    assert_int_equal(client->channel.limits.layers, 7);
    client_destroy(client);
    assert_null(hub_session(hub, "a"));
    hub_destroy(hub);
}

static void a_conversation_out_of_order_is_refused_with_a_code(void **state)
{
    (void)state;
#define VIEWER "\x0a\x04\x08\x01\x18\x01"
#define PRODUCER "\x0a\x04\x08\x01\x10\x01"
    static const struct {
        const char *first, *second;
        enum pwr_error_code code;
        const char *words;
    } cases[] = {
        {"\xff\xff\xff", NULL, PWR_ERROR_MALFORMED, "not a valid ClientEnvelope"},
        {"\x12\x02\x18\x01", NULL, PWR_ERROR_PROTOCOL, "hello must come first"},
        {"\x0a\x02\x18\x01", NULL, PWR_ERROR_UNSUPPORTED, "protocol version 0"},
        {"\x0a\x02\x08\x01", NULL, PWR_ERROR_PROTOCOL, "no role"},
        {VIEWER, VIEWER, PWR_ERROR_PROTOCOL, "only once"},
        {VIEWER, "\x12\x02\x18\x01", PWR_ERROR_PROTOCOL, "only a producer"},
        {PRODUCER, "\x1a\x02\x10\x01", PWR_ERROR_PROTOCOL, "only a viewer"},
        {PRODUCER, "\x78\x01", PWR_ERROR_UNSUPPORTED, "envelope is of an unknown kind"},
        {PRODUCER, "\x12\x06\x0a\x04\x0a\x02\x08\x01", PWR_ERROR_UNSUPPORTED, "command is of an"},
        {PRODUCER, "\x12\x05\x0a\x01\x01\x10\x01", PWR_ERROR_MALFORMED, "not a zstd frame"},
    };
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_connection *connection =
            pwr_connection_create(&(struct pwr_connection_params){.hub = hub, .name = "a"});
        pwr_connection_receive(connection, cases[i].first, strlen(cases[i].first));
        if (cases[i].second)
            pwr_connection_receive(connection, cases[i].second, strlen(cases[i].second));
        hub_drain(hub);
        assert_non_null(pwr_connection_error(connection));
        assert_error(pwr_connection_error(connection), cases[i].code, cases[i].words);
        pwr_connection_destroy(connection);
    }
    hub_destroy(hub);
}

static void the_newest_producer_wins_and_its_first_commit_replaces_the_scene(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *old = client_create(hub, "a");
    client_show(old, OPS(cover(RED)));
    struct client *newer = client_create(hub, "a");
    produce_frame(old->producer, OPS(cover(BLUE)));
    client_assert_refused(old, PWR_ERROR_REPLACED, "newer producer");
    client_destroy(old);

    uint32_t record = produce_record(newer->producer, OPS(cover(GREEN)));
    assert_true(client_sync(newer));
    assert_int_equal(hub_pixel(hub, "a", 5, 5), RED);
    produce_commit(newer->producer, record, 0);
    assert_true(client_sync(newer));
    client_destroy(newer);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), GREEN);
    hub_destroy(hub);
}

static void an_automatic_reconnect_never_displaces_another_producer(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *clients[] = {NULL, NULL, NULL, NULL};
    clients[0] = greet(hub, true, "one", true);
    clients[1] = greet(hub, true, "one", true);
    clients[2] = greet(hub, true, "two", false);
    struct pwr_ingest *producer = hub_session(hub, "a")->producer;
    clients[3] = greet(hub, true, "one", true);
    assert_ptr_equal(hub_session(hub, "a")->producer, producer);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(clients[i]->error.code, i == 3 ? PWR_ERROR_REPLACED : PWR_OK);
        client_destroy(clients[i]);
    }
    hub_destroy(hub);
}

static void a_refused_op_is_named_and_the_last_good_scene_stays(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    client_show(client, OPS(cover(RED)));
    produce_frame(client->producer, OPS({.type = PWR_OP_NOOP}, {.type = PWR_OP_RESTORE}));
    client_assert_refused(client, PWR_ERROR_MALFORMED, "Restore");
    assert_int_equal(client->error.record_id, 2);
    assert_int_equal(client->error.byte_offset, 4);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), RED);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_commit_with_a_damaged_image_is_never_shown(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct pwr_image *image = test_png(500, 500, BLUE, true);
    for (int had_scene = 0; had_scene <= 1; had_scene++) {
        struct client *client = client_create(hub, "a");
        if (had_scene)
            client_show(client, OPS(cover(RED)));
        produce_frame(client->producer, OPS(cover(GREEN), test_image(image)));
        client_assert_refused(client, PWR_ERROR_MALFORMED, "PNG");
        assert_int_equal(pwr_hub_counters(hub).commits, had_scene);
        client_destroy(client);
        assert_int_equal(hub_session(hub, "a") != NULL, had_scene);
    }
    assert_int_equal(hub_pixel(hub, "a", 5, 5), RED);
    pwr_release(image);
    hub_destroy(hub);
}

static void
what_a_producer_sent_before_it_hung_up_takes_effect_but_half_a_record_does_not(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    client->distant = true;
    produce_frame(client->producer, OPS(cover(RED)));
    uint32_t open = pwr_producer_begin_record(client->producer);
    pwr_producer_write(client->producer, open, (struct pwr_op[]){cover(BLUE)});
    produce_frame(client->producer, OPS(cover(GREEN)));
    client_destroy(client);
    hub_drain(hub);
    assert_null(hub_session(hub, "a")->producer);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), GREEN);
    hub_destroy(hub);
}

static struct pwr_commit_layer layer_of(uint32_t id, const uint32_t *records, size_t count)
{
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.id = id;
    layer.width = layer.height = CLIENT_EXTENT;
    layer.records = records;
    layer.record_count = count;
    return layer;
}

static bool commit_layers(struct client *client, const struct pwr_commit_layer *layers,
                          size_t count)
{
    struct pwr_commit commit = {.layer_count = count, .layers = layers};
    return pwr_producer_commit(client->producer, &commit, &client->error) && client_sync(client);
}

static void appending_to_a_long_layer_sends_only_the_new_record(void **state)
{
    (void)state;
    enum {
        COUNT = 1000
    };
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    uint32_t records[COUNT];
    for (int i = 0; i < COUNT; i++)
        records[i] = produce_record(client->producer, OPS(cover(i < COUNT - 1 ? RED : GREEN)));
    assert_true(
        commit_layers(client, (struct pwr_commit_layer[]){layer_of(1, records, COUNT - 1)}, 1));
    pwr_producer_delete_record(client->producer, records[0]);
    client_take_sent(client);
    assert_true(commit_layers(client, (struct pwr_commit_layer[]){layer_of(1, records, COUNT)}, 1));
    assert_in_range(client_take_sent(client), 1, 100);
    assert_int_equal(hub_session(hub, "a")->scene->layers[0].record_count, COUNT);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), GREEN);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_scene_defaults_to_the_union_of_its_layers_from_the_origin(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    struct pwr_commit_layer layers[] = {layer_of(1, NULL, 0), layer_of(2, NULL, 0)};
    layers[0].translation_x = -500;
    layers[1].translation_x = 100;
    layers[1].scale = 0.5;
    assert_true(commit_layers(client, layers, 2));
    const struct pwr_scene *scene = hub_session(hub, "a")->scene;
    assert_true(scene->width == 100 + CLIENT_EXTENT / 2.0 && scene->height == CLIENT_EXTENT);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), 0);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_commit_with_a_bad_layer_changes_nothing(void **state)
{
    (void)state;
    static const char *const words[] = {"two layers have the id 1",
                                        "layer 2: its scale",
                                        "opacity",
                                        "translation",
                                        "not a size",
                                        "no record 77"};
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        struct client *client = client_create(hub, "a");
        struct pwr_commit_layer layers[] = {layer_of(1, NULL, 0),
                                            layer_of(i == 0 ? 1 : 2, (uint32_t[]){77}, i == 5)};
        layers[1].scale = i != 1;
        layers[1].opacity = i == 2 ? NAN : 1;
        layers[1].translation_y = i == 3 ? INFINITY : 0;
        layers[1].width = i == 4 ? -1 : 1;
        assert_false(commit_layers(client, layers, 2));
        assert_error(&client->error, client->error.code, words[i]);
        assert_null(hub_session(hub, "a")->scene);
        client_destroy(client);
    }
    hub_destroy(hub);
}

static void use_layers(struct client *client, uint32_t count)
{
    g_autofree struct pwr_commit_layer *layers = g_new(struct pwr_commit_layer, count);
    for (uint32_t i = 0; i < count; i++)
        layers[i] = layer_of(i, NULL, 0);
    commit_layers(client, layers, count);
}

static void use_commit_records(struct client *client, uint32_t count)
{
    g_autofree uint32_t *records = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        records[i] = produce_record(client->producer, NULL, 0);
    commit_layers(client, (struct pwr_commit_layer[]){layer_of(1, records, count)}, 1);
}

static void use_open_records(struct client *client, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        pwr_producer_begin_record(client->producer);
}

static void use_scene_extent(struct client *client, uint32_t extent)
{
    pwr_producer_commit(client->producer, &(struct pwr_commit){.width = 1, .height = extent},
                        &client->error);
}

static void use_image_pixels(struct client *client, uint32_t count)
{
    struct pwr_image *image = test_png((int32_t)count, 1, RED, false);
    produce_record(client->producer, OPS(test_image(image)));
    pwr_release(image);
}

static void use_rendered_pixels(struct client *client, uint32_t count)
{
    pwr_release(pwr_producer_render_image(client->producer, NULL, 0,
                                          (struct pwr_image_window){1, (int32_t)count, 1}));
}

/* Nothing of these is drawn, but each keeps the one before it alive. */
static void use_hidden_nesting(struct client *client, uint32_t depth)
{
    uint32_t record = produce_record(client->producer, NULL, 0);
    for (uint32_t i = 0; i < depth; i++)
        record = produce_record(
            client->producer,
            OPS({.type = PWR_OP_CLIP_RECT}, {.type = PWR_OP_DRAW_RECORD, .record.id = record}));
}

static void each_limit_accepts_its_value_and_refuses_one_more(void **state)
{
    (void)state;
    enum {
        LIMIT = 100
    };
    static const struct {
        struct pwr_limits limits;
        void (*use)(struct client *client, uint32_t amount);
    } cases[] = {
        {{.layers = LIMIT}, use_layers},
        {{.commit_records = LIMIT}, use_commit_records},
        {{.open_records = LIMIT}, use_open_records},
        {{.scene_extent = LIMIT}, use_scene_extent},
        {{.image_pixels = LIMIT}, use_image_pixels},
        {{.image_pixels = LIMIT}, use_rendered_pixels},
        {{.nesting_depth = LIMIT}, use_hidden_nesting},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_hub *hub = hub_create((struct pwr_settings){.limits = cases[i].limits});
        for (uint32_t amount = LIMIT; amount <= LIMIT + 1; amount++) {
            struct client *client = client_create(hub, "a");
            cases[i].use(client, amount);
            if (amount == LIMIT)
                assert_true(client_sync(client));
            else
                client_assert_refused(client, PWR_ERROR_LIMIT, "100");
            client_destroy(client);
        }
        hub_destroy(hub);
    }
}

static void one_session_cannot_take_more_than_its_budget_nor_all_more_than_the_servers(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){
        .memory_bytes = 5 << 20, .tile_bytes = 1 << 20, .limits.session_bytes = 3 << 20});
    struct pwr_image *small = test_png(700, 700, RED, false); /* 2.6 MB with its mipmaps */
    struct pwr_image *large = test_png(800, 800, RED, false);
    struct client *clients[] = {client_create(hub, "a"), client_create(hub, "b"),
                                client_create(hub, "c")};
    produce_frame(clients[0]->producer, OPS(test_image(large)));
    client_assert_refused(clients[0], PWR_ERROR_BUDGET, "session's memory budget");
    client_show(clients[1], OPS(test_image(small)));
    produce_frame(clients[2]->producer, OPS(test_image(small)));
    client_assert_refused(clients[2], PWR_ERROR_BUDGET, "server's memory budget");
    for (int i = 0; i < 3; i++)
        client_destroy(clients[i]);
    pwr_release(small);
    pwr_release(large);
    hub_destroy(hub);
}

static void a_producer_that_was_refused_memory_can_draw_less(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits.session_bytes = 3 << 20});
    struct pwr_image *small = test_png(100, 100, BLUE, false);
    struct pwr_image *large = test_png(900, 900, GREEN, false);
    struct client *client = client_create(hub, "a");
    client_show(client, OPS(test_image(small), cover(RED)));
    produce_frame(client->producer, OPS(test_image(large)));
    client_assert_refused(client, PWR_ERROR_BUDGET, "session's memory budget");
    assert_int_equal(hub_pixel(hub, "a", 5, 5), RED);

    client->error = (struct pwr_error){0};
    assert_true(pwr_producer_restart(client->producer, &client->error));
    client_show(client, OPS(test_image(small)));
    assert_int_equal(hub_pixel(hub, "a", 5, 5), BLUE);

    produce_commit(client->producer, 12345, 0);
    client_assert_refused(client, PWR_ERROR_UNKNOWN_ID, "12345");
    assert_false(pwr_producer_restart(client->producer, &client->error));
    client_destroy(client);
    pwr_release(small);
    pwr_release(large);
    hub_destroy(hub);
}

static void a_budget_pays_its_last_byte_and_no_more(void **state)
{
    (void)state;
    struct pwr_budget *server = pwr_budget_create("server's", 150, NULL);
    struct pwr_budget *session = pwr_budget_create("session's", 100, server);
    struct pwr_error errors[2] = {0};
    assert_true(pwr_budget_charge(session, 100, errors));
    assert_false(pwr_budget_charge(session, 1, &errors[0]));
    assert_error(&errors[0], PWR_ERROR_BUDGET, "session's budget");
    pwr_budget_refund(session, 10);
    assert_true(pwr_budget_charge(server, 60, &errors[1]));
    assert_false(pwr_budget_charge(session, 1, &errors[1]));
    assert_error(&errors[1], PWR_ERROR_BUDGET, "server's budget");
    assert_int_equal(session->used, 90);
    pwr_release(session);
    pwr_release(server);
}

static void pixels_that_are_read_back_are_charged_until_they_are_sent(void **state)
{
    (void)state;
    const size_t budget = 3 << 20; /* a quarter more than the limit on a scene */
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits.session_bytes = budget / 5 * 4});
    struct client *client = client_create(hub, "a");
    for (int32_t side = 400; side <= 500; side += 100) {
        struct pwr_image *image = test_png(side, side, RED, false);
        for (int i = 0; i < 3; i++) {
            g_autoptr(GBytes) pixels =
                pwr_producer_read_image(client->producer, image, &client->error);
            assert_true((pixels != NULL) == (side == 400));
        }
        pwr_release(image);
    }
    assert_error(&client->error, PWR_ERROR_BUDGET, "session's memory budget");
    client_destroy(client);
    hub_destroy(hub);
}

static void a_message_may_be_as_long_as_the_limit(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create_raw(hub, "a");
    client_take_sent(client);
    client_send_image(client, 1, 8, false);
    assert_true(client_sync(client));
    hub->settings.limits.message_bytes = client_take_sent(client);
    client_send_image(client, 2, 8, false);
    assert_true(client_sync(client));
    hub->settings.limits.message_bytes--;
    client_send_image(client, 3, 8, false);
    client_assert_refused(client, PWR_ERROR_LIMIT, "message is over the limit");
    client_destroy(client);
    hub_destroy(hub);
}

static void a_producers_key_may_have_32_bytes(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    for (size_t length = 32; length <= 33; length++) {
        g_autofree char *key = g_strnfill(length, 'k');
        struct client *client = greet(hub, true, key, false);
        assert_int_equal(client->error.code, length == 32 ? PWR_OK : PWR_ERROR_LIMIT);
        client_destroy(client);
    }
    hub_destroy(hub);
}

static void a_producer_that_outruns_the_workers_is_made_to_wait(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *script = client_create_raw(hub, "script");
    for (uint32_t id = 1; id <= 20; id++)
        client_send_image(script, id, 512, false);
    assert_true(client_sync(script));

    struct pwr_connection *connection =
        pwr_connection_create(&(struct pwr_connection_params){.hub = hub, .name = "a"});
    size_t before = pwr_hub_budget(hub)->used;
    guint taken = 0;
    for (; !pwr_connection_is_full(connection); taken++) {
        assert_true(taken < script->sent->len);
        GBytes *envelope = script->sent->pdata[taken];
        pwr_connection_receive(connection, g_bytes_get_data(envelope, NULL),
                               g_bytes_get_size(envelope));
    }
    assert_in_range(taken, 2, 10);
    assert_true(pwr_hub_budget(hub)->used >= before + (7 << 20));
    hub_drain(hub);
    assert_false(pwr_connection_is_full(connection));
    assert_null(pwr_connection_error(connection));
    pwr_connection_destroy(connection);
    client_destroy(script);
    hub_destroy(hub);
}

static void a_viewers_click_reaches_the_producer_with_the_id_under_it(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *viewer = greet(hub, false, "", false);
    struct client *client = client_create(hub, "a");
    client_show(client, OPS(cover(RED), {.type = PWR_OP_CUSTOM_DATA,
                                         .note = {.rect = {10, 10, 30, 30}, .id = 42}}));
    Pwr__Viewport viewport = PWR__VIEWPORT__INIT;
    viewport.scale = 1;
    viewport.width = viewport.height = CLIENT_EXTENT;
    Pwr__InputEvent click = PWR__INPUT_EVENT__INIT;
    click.kind = PWR__INPUT_EVENT__KIND__CLICK;
    click.x = 20;
    click.y = 15;
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.viewport = &viewport;
    request.events = (Pwr__InputEvent *[]){&click};
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW;
    envelope.view = &request;
    for (request.n_events = 0; request.n_events <= 1; request.n_events++) {
        assert_true(pwr_link_send(&viewer->link, &envelope, &viewer->error));
        hub_drain(hub);
    }
    assert_true(client_sync(client));
    assert_string_equal(client->heard->str, "event 5 at 20,15 on 42;");
    client_destroy(viewer);
    client_destroy(client);
    hub_destroy(hub);
}

static void damaged_envelopes_are_refused_or_drawn_and_leak_nothing(void **state)
{
    (void)state;
    struct pwr_settings settings = {
        .limits = {.session_bytes = 1 << 24, .transfer_cache_bytes = 1}};
    struct pwr_hub *patient_hub = hub_create(settings);
    settings.limits.hold_ms = 1; /* a replay never answers a request to resend */
    struct pwr_hub *hub = hub_create(settings);
    struct client *script = client_create(patient_hub, "script");
    struct pwr_image *image = noise_image(2, 1);
    struct pwr_path *path = noise_path(3, 1);
    uint32_t record = produce_record(script->producer, OPS(path_op(path)));
    struct pwr_image *rendered =
        pwr_producer_render_image(script->producer, &record, 1, (struct pwr_image_window){8, 8, 1});
    for (int i = 0; i < 4; i++)
        client_show(script, OPS(test_image(i % 2 ? image : rendered), path_op(path)));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int refused = 0;
    for (int round = 0; round < 1000; round++) {
        struct pwr_connection *connection =
            pwr_connection_create(&(struct pwr_connection_params){.hub = hub, .name = "a"});
        guint victim = g_rand_int(random) % script->sent->len;
        for (guint i = 0; i < script->sent->len; i++) {
            size_t size = g_bytes_get_size(script->sent->pdata[i]);
            g_autofree uint8_t *bytes =
                g_memdup2(g_bytes_get_data(script->sent->pdata[i], NULL), size);
            if (i == victim)
                bytes[g_rand_int(random) % size] ^= 1 << g_rand_int_range(random, 0, 8);
            pwr_connection_receive(connection, bytes, size);
        }
        if (round % 4) /* or else it hangs up at once, and the next takes its place */
            hub_drain(hub);
        refused += pwr_connection_error(connection) != NULL;
        pwr_connection_destroy(connection);
    }
    assert_in_range(refused, 100, 999);
    pwr_release(rendered);
    pwr_release(path);
    pwr_release(image);
    client_destroy(script);
    hub_destroy(patient_hub);
    hub_destroy(hub);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_welcome_announces_the_servers_limits),
        cmocka_unit_test(a_conversation_out_of_order_is_refused_with_a_code),
        cmocka_unit_test(the_newest_producer_wins_and_its_first_commit_replaces_the_scene),
        cmocka_unit_test(an_automatic_reconnect_never_displaces_another_producer),
        cmocka_unit_test(a_refused_op_is_named_and_the_last_good_scene_stays),
        cmocka_unit_test(a_commit_with_a_damaged_image_is_never_shown),
        cmocka_unit_test(
            what_a_producer_sent_before_it_hung_up_takes_effect_but_half_a_record_does_not),
        cmocka_unit_test(appending_to_a_long_layer_sends_only_the_new_record),
        cmocka_unit_test(a_scene_defaults_to_the_union_of_its_layers_from_the_origin),
        cmocka_unit_test(a_commit_with_a_bad_layer_changes_nothing),
        cmocka_unit_test(each_limit_accepts_its_value_and_refuses_one_more),
        cmocka_unit_test(
            one_session_cannot_take_more_than_its_budget_nor_all_more_than_the_servers),
        cmocka_unit_test(a_producer_that_was_refused_memory_can_draw_less),
        cmocka_unit_test(a_budget_pays_its_last_byte_and_no_more),
        cmocka_unit_test(pixels_that_are_read_back_are_charged_until_they_are_sent),
        cmocka_unit_test(a_message_may_be_as_long_as_the_limit),
        cmocka_unit_test(a_producers_key_may_have_32_bytes),
        cmocka_unit_test(a_producer_that_outruns_the_workers_is_made_to_wait),
        cmocka_unit_test(a_viewers_click_reaches_the_producer_with_the_id_under_it),
        cmocka_unit_test(damaged_envelopes_are_refused_or_drawn_and_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
