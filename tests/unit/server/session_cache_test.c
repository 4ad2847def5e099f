#include "client/producer/player.h"
#include "server/interpreter/record_source.h"
#include "tests/support/server/client.h"

/* A frame of one op that names only ids, with its commit, its deletion and its wait. */
enum {
    BARE_FRAME_BYTES = 200
};

static size_t bytes_to_show(struct client *client, struct pwr_op op)
{
    client_take_sent(client);
    client_show(client, &op, 1);
    return client_take_sent(client);
}

static void assert_sent_once(struct pwr_op op, size_t data_bytes)
{
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    assert_true(bytes_to_show(client, op) > data_bytes);
    g_autoptr(GBytes) first = hub_draw(hub, "a");
    client_show(client, OPS(cover(RED)));
    assert_in_range(bytes_to_show(client, op), 1, BARE_FRAME_BYTES);
    g_autoptr(GBytes) second = hub_draw(hub, "a");
    assert_true(g_bytes_equal(first, second));
    client_destroy(client);
    hub_destroy(hub);
}

static void a_second_use_of_a_path_sends_only_its_id(void **state)
{
    (void)state;
    struct pwr_path *path = noise_path(500, 1);
    assert_sent_once(path_op(path), 500 * sizeof(struct pwr_point));
    pwr_release(path);
}

static void a_second_use_of_a_blob_sends_only_its_id(void **state)
{
    (void)state;
    struct pwr_typeface *typeface = noise_typeface();
    struct pwr_text_blob *blob = noise_blob(typeface, 12, 0, 100);
    assert_sent_once(blob_op(blob), 100 * sizeof(struct pwr_point));
    pwr_release(blob);
    pwr_release(typeface);
}

static void a_second_use_of_an_image_sends_only_its_id(void **state)
{
    (void)state;
    struct pwr_image *image = noise_image(64, 1);
    assert_sent_once(test_image(image), sizeof(uint32_t) * 64 * 64);
    pwr_release(image);
}

static void a_second_use_of_a_gradient_sends_only_its_id(void **state)
{
    (void)state;
    struct pwr_gradient_stop stops[100];
    for (int i = 0; i < 100; i++)
        stops[i] = (struct pwr_gradient_stop){(float)i / 99, {(float)(i % 2), 0, 0, 1}};
    struct pwr_op op = cover(BLACK);
    op.paint.shader = pwr_shader_create(
        &(struct pwr_shader){.kind = PWR_SHADER_LINEAR,
                             .matrix = PWR_MATRIX_IDENTITY,
                             .gradient = {.end = {64, 0}, .stop_count = 100, .stops = stops}});
    assert_sent_once(op, 100 * sizeof(float));
    pwr_release(op.paint.shader);
}

static void a_second_use_of_raw_memory_sends_only_its_id(void **state)
{
    (void)state;
    struct pwr_path *points = noise_path(500, 1);
    struct pwr_memory *memory =
        pwr_memory_create(points->outline.points, 500 * sizeof(struct pwr_point));
    struct pwr_op op = {.type = PWR_OP_DRAW_INSTANCES, .paint = PWR_PAINT_DEFAULT};
    op.instances.memory = memory;
    op.instances.set = (struct pwr_instances){.shape = {PWR_SHAPE_RECT, .rect = {0, 0, 1, 1}},
                                              .count = 500,
                                              .positions = (struct pwr_point *)memory->bytes};
    assert_sent_once(op, memory->size);
    pwr_release(memory);
    pwr_release(points);
}

static void a_new_blob_sends_only_the_glyphs_that_the_server_lacks(void **state)
{
    (void)state;
    const size_t glyph_bytes = 30 * sizeof(struct pwr_point);
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    struct pwr_typeface *typeface = noise_typeface();
    struct pwr_text_blob *blobs[] = {noise_blob(typeface, 12, 0, 4), noise_blob(typeface, 30, 1, 2),
                                     noise_blob(typeface, 12, 2, 3)};
    assert_in_range(bytes_to_show(client, blob_op(blobs[0])), 4 * glyph_bytes, 6 * glyph_bytes);
    assert_in_range(bytes_to_show(client, blob_op(blobs[1])), 1, glyph_bytes - 1);
    assert_in_range(bytes_to_show(client, blob_op(blobs[2])), glyph_bytes, 3 * glyph_bytes - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(blobs); i++)
        pwr_release(blobs[i]);
    pwr_release(typeface);
    client_destroy(client);
    hub_destroy(hub);
}

static void the_paint_cache_evicts_the_least_recently_used_and_empties_at_rest(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits.paint_cache_bytes = 10000});
    struct client *client = client_create(hub, "a");
    struct pwr_path *paths[] = {noise_path(450, 1), noise_path(450, 2), noise_path(450, 3)};
    static const struct {
        int path;
        bool cached;
    } uses[] = {{0, false}, {1, false}, {0, true}, {2, false}, {0, true}, {1, false}, {0, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        assert_int_equal(bytes_to_show(client, path_op(paths[uses[i].path])) <= BARE_FRAME_BYTES,
                         uses[i].cached);

    client_show(client, OPS(cover(RED)));
    size_t used = pwr_hub_budget(hub)->used;
    pwr_producer_clear_paint_cache(client->producer);
    assert_true(client_sync(client));
    assert_true(used - pwr_hub_budget(hub)->used >= sizeof(struct pwr_point) * 2 * 450);
    assert_true(bytes_to_show(client, path_op(paths[0])) > BARE_FRAME_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        pwr_release(paths[i]);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_record_can_use_a_path_that_another_open_record_sent(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    struct pwr_path *path = noise_path(20, 1);
    uint32_t outer = pwr_producer_begin_record(client->producer);
    pwr_producer_write(client->producer, outer, (struct pwr_op[]){path_op(path)});
    uint32_t inner = produce_record(client->producer, OPS(path_op(path)));
    pwr_producer_write(client->producer, outer,
                       &(struct pwr_op){.type = PWR_OP_DRAW_RECORD, .record.id = inner});
    pwr_producer_end_record(client->producer, outer);
    produce_commit(client->producer, outer, 0);
    assert_true(client_sync(client));

    g_autoptr(GBytes) nested = hub_draw(hub, "a");
    client_show(client, OPS(path_op(path), path_op(path)));
    g_autoptr(GBytes) flat = hub_draw(hub, "a");
    assert_true(g_bytes_equal(nested, flat));
    pwr_release(path);
    client_destroy(client);
    hub_destroy(hub);
}

enum {
    PROP_COUNT = 6,
    FRAME_COUNT = 40
};

/* Things that frames draw, each far larger than the tiny budgets or about their size. */
struct props {
    struct pwr_typeface *typeface;
    struct pwr_image *images[PROP_COUNT];
    struct pwr_path *paths[PROP_COUNT];
    struct pwr_text_blob *blobs[PROP_COUNT];
};

static const struct pwr_settings tiny_budgets = {
    .strike_bytes = 1,
    .geometry_bytes = 1,
    .limits = {.paint_cache_bytes = 700, .transfer_cache_bytes = 1},
};

static struct props props_create(void)
{
    struct props props = {.typeface = noise_typeface()};
    for (int i = 0; i < PROP_COUNT; i++) {
        props.images[i] = noise_image(40 + i, i);
        props.paths[i] = noise_path(20, i);
        props.blobs[i] = noise_blob(props.typeface, (float)(9 + i), 5 * i, 10);
    }
    return props;
}

static void props_finish(struct props *props)
{
    for (int i = 0; i < PROP_COUNT; i++) {
        pwr_release(props->images[i]);
        pwr_release(props->paths[i]);
        pwr_release(props->blobs[i]);
    }
    pwr_release(props->typeface);
}

static void produce_random_frame(struct pwr_producer *producer, const struct props *props,
                                 uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct pwr_op ops[7] = {test_image(props->images[g_rand_int(random) % PROP_COUNT])};
    for (int i = 1; i < 7; i += 2) {
        ops[i] = path_op(props->paths[g_rand_int(random) % PROP_COUNT]);
        ops[i + 1] = blob_op(props->blobs[g_rand_int(random) % PROP_COUNT]);
    }
    produce_frame(producer, ops, G_N_ELEMENTS(ops));
}

static size_t count_commands(const struct client *client, Pwr__Command__ActionCase action)
{
    struct pwr_error error = {0};
    struct pwr_payload_reader reader = {&pwr__command_list__descriptor, SIZE_MAX, NULL, NULL};
    size_t count = 0;
    for (guint i = 1; i < client->sent->len; i++) {
        GBytes *bytes = client->sent->pdata[i];
        struct pwr_unpacked *envelope =
            pwr_message_unpack(&pwr__client_envelope__descriptor, g_bytes_get_data(bytes, NULL),
                               g_bytes_get_size(bytes), NULL, &error);
        struct pwr_unpacked *unpacked;
        assert_true(pwr_payload_reader_add(
            &reader, ((Pwr__ClientEnvelope *)envelope->message)->commands, &unpacked, &error));
        const Pwr__CommandList *list = unpacked->message;
        for (size_t at = 0; at < list->n_commands; at++)
            count += list->commands[at]->action_case == action;
        pwr_release(unpacked);
        pwr_release(envelope);
    }
    return count;
}

static void assert_same_picture(const struct pwr_hub *hub, const struct pwr_hub *reference)
{
    g_autoptr(GBytes) actual = hub_draw(hub, "a");
    g_autoptr(GBytes) expected = hub_draw(reference, "a");
    assert_true(g_bytes_equal(actual, expected));
}

static void the_picture_stays_right_while_all_three_caches_purge_constantly(void **state)
{
    (void)state;
    struct props props = props_create();
    struct pwr_hub *hubs[] = {hub_create(tiny_budgets), hub_create((struct pwr_settings){0})};
    struct client *clients[] = {client_create(hubs[0], "a"), client_create(hubs[1], "a")};
    for (uint32_t frame = 0; frame < FRAME_COUNT; frame++) {
        for (int i = 0; i < 2; i++) {
            produce_random_frame(clients[i]->producer, &props, frame);
            assert_true(client_sync(clients[i]));
        }
        assert_same_picture(hubs[0], hubs[1]);
    }
    assert_true(count_commands(clients[0], ACTION(PURGE_PAINT_CACHE)) >= FRAME_COUNT);
    assert_true(pwr_hub_counters(hubs[0]).caches[PWR_CACHE_TRANSFER].purges >= FRAME_COUNT / 2);
    assert_true(pwr_hub_counters(hubs[0]).caches[PWR_CACHE_STRIKE].purges >= FRAME_COUNT);
    assert_int_equal(count_commands(clients[1], ACTION(PURGE_PAINT_CACHE)), 0);
    assert_int_equal(count_commands(clients[1], ACTION(CREATE_ENTRY)), PROP_COUNT);
    for (int i = 0; i < 2; i++) {
        client_destroy(clients[i]);
        hub_destroy(hubs[i]);
    }
    props_finish(&props);
}

static void a_producer_recovers_when_its_lock_crosses_a_purge(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create(tiny_budgets);
    struct client *client = client_create(hub, "a");
    struct pwr_image *image = noise_image(CLIENT_EXTENT, 1);
    g_autoptr(GBytes) expected = g_bytes_ref(image->data);
    client_show(client, OPS(test_image(image)));

    client->distant = true;
    for (int frame = 0; frame < 2; frame++) {
        produce_frame(client->producer, OPS(cover(RED)));
        hub_drain(hub);
    }
    assert_int_equal(pwr_hub_counters(hub).caches[PWR_CACHE_TRANSFER].purges, 1);

    /* It even deletes the entry before it hears that the server needs it. */
    uint32_t record = produce_record(client->producer, OPS(test_image(image)));
    pwr_release(image);
    produce_commit(client->producer, record, 0);
    assert_true(client_sync(client));
    assert_int_equal(pwr_hub_counters(hub).transfer_resends, 1);
    assert_int_equal(count_commands(client, ACTION(RESEND_ENTRY)), 1);
    g_autoptr(GBytes) actual = hub_draw(hub, "a");
    assert_true(g_bytes_equal(actual, expected));
    client_destroy(client);
    hub_destroy(hub);
}

/* An image is not purged while it waits for its decode. A hold's timer is left to run. */
static void let_server_catch_up(void *hub, double fraction)
{
    (void)fraction;
    const struct pwr_hub *server = hub;
    while (pwr_hub_counters(server).transfer_resends == 0 &&
           pwr_task_graph_wait(pwr_hub_graph(server))) {
    }
}

static void play(GBytes *file, struct pwr_hub *hub)
{
    struct pwr_error error = {0};
    struct pwr_recording *recording = pwr_recording_open(file, &error);
    struct client *client = client_create_mute(hub, "a");
    assert_true(pwr_play(&(struct pwr_play_params){.recording = recording,
                                                   .link = &client->link,
                                                   .progress = let_server_catch_up,
                                                   .context = hub},
                         &error));
    client_destroy(client);
    pwr_recording_close(recording);
}

static void the_player_of_a_recording_answers_misses(void **state)
{
    (void)state;
    char *data;
    size_t size;
    FILE *stream = open_memstream(&data, &size);
    struct pwr_error error = {0};
    struct pwr_link *recorder = pwr_recorder_create(stream);
    struct pwr_producer *producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = recorder, .compress = true}, &error);
    struct props props = props_create();
    for (uint32_t frame = 0; frame < FRAME_COUNT; frame++)
        produce_random_frame(producer, &props, frame);
    assert_true(pwr_producer_finish(producer, &error) && pwr_recorder_end(recorder, &error));
    pwr_producer_destroy(producer);
    pwr_link_destroy(recorder);
    fclose(stream);
    g_autoptr(GBytes) file = g_bytes_new_with_free_func(data, size, free, data);

    struct pwr_hub *hub = hub_create(tiny_budgets);
    struct pwr_hub *reference = hub_create((struct pwr_settings){0});
    struct client *client = client_create(reference, "a");
    produce_random_frame(client->producer, &props, FRAME_COUNT - 1);
    assert_true(client_sync(client));
    play(file, hub);
    assert_true(pwr_hub_counters(hub).transfer_resends > 0);
    assert_same_picture(hub, reference);
    client_destroy(client);
    hub_destroy(hub);
    hub_destroy(reference);
    props_finish(&props);
}

static void what_a_live_record_uses_stays_charged_after_its_id_is_deleted(void **state)
{
    (void)state;
    const size_t image_bytes = sizeof(uint32_t) * 256 * 256;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    struct pwr_image *image = noise_image(256, 1);
    uint32_t corner = *(const uint32_t *)g_bytes_get_data(image->data, NULL);
    client_show(client, OPS(test_image(image)));
    pwr_release(image);
    assert_true(client_sync(client));
    assert_int_equal(count_commands(client, ACTION(DELETE_ENTRIES)), 1);
    assert_true(pwr_hub_budget(hub)->used > image_bytes);
    assert_int_equal(hub_pixel(hub, "a", 0, 0), corner);

    client_show(client, OPS(cover(RED)));
    hub_drain(hub);
    assert_true(pwr_hub_budget(hub)->used < image_bytes);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_rendered_image_is_read_back_and_drawn_with_no_commit_of_its_own(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create(tiny_budgets);
    struct client *client = client_create(hub, "a");
    uint32_t record =
        produce_record(client->producer, OPS(test_rect((struct pwr_rect){10, 0, 300, 300}, GREEN)));

    /* Large enough that the pixels come back in parts. */
    struct pwr_image *image = pwr_producer_render_image(client->producer, &record, 1,
                                                        (struct pwr_image_window){700, 500, 2});
    pwr_producer_delete_record(client->producer, record);
    g_autoptr(GBytes) bytes = pwr_producer_read_image(client->producer, image, &client->error);
    assert_int_equal(g_bytes_get_size(bytes), sizeof(uint32_t) * 700 * 500);
    const uint32_t *pixels = g_bytes_get_data(bytes, NULL);
    for (int i = 0; i < 700 * 500; i++)
        assert_int_equal(pixels[i], i % 700 >= 20 && i % 700 < 600 ? GREEN : 0);
    assert_null(hub_session(hub, "a")->scene);

    client_show(client, OPS(cover(RED), test_image(image)));
    assert_int_equal(hub_pixel(hub, "a", 19, 5), RED);
    assert_int_equal(hub_pixel(hub, "a", 20, 5), GREEN);
    pwr_release(image);
    client_destroy(client);
    hub_destroy(hub);
}

static void an_animation_shows_the_frame_for_its_time(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create(tiny_budgets);
    struct client *client = client_create(hub, "a");
    struct pwr_record_link frames[2] = {0};
    frames[0].id = produce_record(client->producer, OPS(cover(RED)));
    frames[1].id = produce_record(client->producer, OPS(cover(GREEN)));
    struct pwr_animation *animation = pwr_animation_create((struct pwr_point){64, 64}, frames, 2);
    struct pwr_op op = {.type = PWR_OP_DRAW_SKOTTIE, .skottie = {animation, {0, 0, 64, 64}, 0}};
    client_show(client, &op, 1);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), RED);
    pwr_producer_delete_record(client->producer, frames[1].id);
    op.skottie.t = 1;
    client_show(client, &op, 1);
    assert_int_equal(hub_pixel(hub, "a", 5, 5), GREEN);
    pwr_release(animation);
    client_destroy(client);
    hub_destroy(hub);
}

static bool rewrite_op(void *user, const struct pwr_op *op, struct pwr_error *error)
{
    struct client *client = user;
    (void)error;
    return pwr_producer_write(client->producer, 1, op);
}

static void a_scene_can_be_written_out_again_after_its_producer_has_gone(void **state)
{
    (void)state;
    struct props props = props_create();
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct client *client = client_create(hub, "a");
    for (uint32_t frame = 0; frame < FRAME_COUNT; frame++)
        produce_random_frame(client->producer, &props, frame);
    assert_true(client_sync(client));
    client_destroy(client);
    props_finish(&props);

    struct pwr_hub *other = hub_create((struct pwr_settings){0});
    client = client_create(other, "a");
    uint32_t record = pwr_producer_begin_record(client->producer);
    const struct pwr_record_source *source =
        hub_session(hub, "a")->scene->layers[0].records[0]->source;
    for (guint i = 0; i < source->chunks->len; i++)
        assert_true(pwr_record_source_visit(
            source, &g_array_index(source->chunks, struct pwr_source_chunk, i), &pwr_default_limits,
            rewrite_op, client, &client->error));
    pwr_producer_end_record(client->producer, record);
    produce_commit(client->producer, record, 0);
    assert_true(client_sync(client));
    assert_same_picture(other, hub);
    client_destroy(client);
    hub_destroy(other);
    hub_destroy(hub);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_use_of_a_path_sends_only_its_id),
        cmocka_unit_test(a_second_use_of_a_blob_sends_only_its_id),
        cmocka_unit_test(a_second_use_of_an_image_sends_only_its_id),
        cmocka_unit_test(a_second_use_of_a_gradient_sends_only_its_id),
        cmocka_unit_test(a_second_use_of_raw_memory_sends_only_its_id),
        cmocka_unit_test(a_new_blob_sends_only_the_glyphs_that_the_server_lacks),
        cmocka_unit_test(the_paint_cache_evicts_the_least_recently_used_and_empties_at_rest),
        cmocka_unit_test(a_record_can_use_a_path_that_another_open_record_sent),
        cmocka_unit_test(the_picture_stays_right_while_all_three_caches_purge_constantly),
        cmocka_unit_test(a_producer_recovers_when_its_lock_crosses_a_purge),
        cmocka_unit_test(the_player_of_a_recording_answers_misses),
        cmocka_unit_test(what_a_live_record_uses_stays_charged_after_its_id_is_deleted),
        cmocka_unit_test(a_rendered_image_is_read_back_and_drawn_with_no_commit_of_its_own),
        cmocka_unit_test(an_animation_shows_the_frame_for_its_time),
        cmocka_unit_test(a_scene_can_be_written_out_again_after_its_producer_has_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
