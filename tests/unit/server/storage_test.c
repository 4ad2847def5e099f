/* Stored scenes, on hubs in this process that share a temporary state folder. */
#include "server/session/hub_private.h"
#include "tests/support/server/client.h"

#define SOON (10 * G_TIME_SPAN_MILLISECOND)

/* Runs the hub's tasks until `condition` holds. The scene store's timer always has one coming. */
#define AWAIT(hub, condition)                                                                      \
    while (!(condition))                                                                           \
    pwr_task_graph_wait(pwr_hub_graph(hub))

static char *state_directory;

static int set_up(G_GNUC_UNUSED void **state)
{
    state_directory = g_dir_make_tmp("paintwire-store-XXXXXX", NULL);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    int result = remove_tree(state_directory);
    g_free(state_directory);
    return result;
}

static struct pwr_hub *start_with(struct pwr_settings settings,
                                  struct pwr_scene_store_params params)
{
    struct pwr_hub *hub = hub_create(settings);
    params.state_directory = state_directory;
    assert_true(pwr_hub_open_store(hub, &params, &(struct pwr_error){0}));
    return hub;
}

static struct pwr_hub *start(struct pwr_scene_store_params params)
{
    return start_with((struct pwr_settings){0}, params);
}

static const struct pwr_scene_store_params defaults;

static char *path_of(const char *name)
{
    return g_strdup_printf("%s/scenes/%s.pwr", state_directory, name);
}

static GBytes *read_file(const char *name)
{
    g_autofree char *path = path_of(name);
    char *bytes;
    size_t size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

static size_t file_size(const char *name)
{
    g_autoptr(GBytes) file = read_file(name);
    return file ? g_bytes_get_size(file) : 0;
}

/* Hangs up, and waits until the server has let go of the name. */
static void leave(struct pwr_hub *hub, struct client *client, const char *name)
{
    client_destroy(client);
    AWAIT(hub, !hub_session(hub, name) || hub_session(hub, name)->members == 0);
}

static struct pwr_error publish(struct pwr_hub *hub, const char *name, struct pwr_op op)
{
    struct pwr_error error = {0};
    struct client *client = client_create(hub, name);
    produce_frame(client->producer, &op, 1);
    pwr_producer_finish(client->producer, &error);
    leave(hub, client, name);
    return error;
}

struct visit {
    bool done;
    struct pwr_error error;
    GBytes *picture; /* NULL if there is no scene */
};

static void end_visit(void *user, const struct pwr_error *error)
{
    struct visit *visit = user;
    visit->done = true;
    if (error)
        visit->error = *error;
}

/* Looks at a session as a viewer does who has just come. */
static struct visit visit(struct pwr_hub *hub, const char *name)
{
    struct visit result = {0};
    struct pwr_session *session = pwr_session_open(hub, name);
    if (pwr_session_storage_await(session->storage, end_visit, &result))
        AWAIT(hub, result.done);
    if (session->scene && !result.error.code)
        result.picture = hub_draw(hub, name);
    pwr_session_leave(session);
    return result;
}

/* 0 if there is no scene. */
static uint32_t color_of(struct pwr_hub *hub, const char *name)
{
    struct visit result = visit(hub, name);
    assert_int_equal(result.error.code, PWR_OK);
    g_autoptr(GBytes) picture = result.picture;
    return picture ? *(const uint32_t *)g_bytes_get_data(picture, NULL) : 0;
}

static void assert_comes_back(struct pwr_hub *hub, const char *name)
{
    g_autoptr(GBytes) expected = hub_draw(hub, name);
    struct pwr_hub *other = start(defaults);
    struct visit result = visit(other, name);
    assert_string_equal(result.error.message, "");
    assert_true(g_bytes_equal(result.picture, expected));
    g_bytes_unref(result.picture);
    hub_destroy(other);
}

/* Its ops name records by their serials. The outer record begins first, and so has the least id. */
static uint32_t produce_random_record(struct pwr_producer *producer, uint32_t seed, uint32_t count)
{
    uint32_t outer = pwr_producer_begin_record(producer);
    g_autoptr(random_ops) scene =
        random_ops_create(&(struct random_ops_params){seed, count, CLIENT_EXTENT, 0});
    for (guint i = 0; i < scene->source.records->len; i++) {
        const struct pwr_record *named = scene->source.records->pdata[i];
        uint32_t id = (uint32_t)named->object.serial;
        struct pwr_op op = test_random_op(scene->source.numbers, CLIENT_EXTENT);
        pwr_producer_begin_record_as(producer, id);
        pwr_producer_write(producer, id, &op);
        pwr_producer_end_record(producer, id);
    }
    for (size_t i = 0; i < scene->count; i++)
        pwr_producer_write(producer, outer, &scene->ops[i]);
    pwr_producer_end_record(producer, outer);
    return outer;
}

static void random_scenes_come_back_with_the_same_pixels(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    for (uint32_t seed = 0; seed < 12; seed++) {
        struct client *client = client_create(hub, "a");
        uint32_t records[] = {produce_random_record(client->producer, seed, 25),
                              produce_random_record(client->producer, seed + 100, 10)};
        struct pwr_commit_layer layers[] = {
            {7, 60, 64, 0, 0, 1, PWR_RECT_EVERYTHING, 1, false, .record_count = 2, records},
            {3, 40, 40, 9.5, 20, 0.75, {2, 3, 30, 35}, 0.5F, true, .record_count = 1, records}};
        pwr_producer_commit(
            client->producer,
            &(struct pwr_commit){2, layers, 64, 70, .background = {0, 0.5F, 1, 0.5F}},
            &client->error);
        pwr_producer_finish(client->producer, &client->error);
        assert_string_equal(client->error.message, "");
        leave(hub, client, "a");
        assert_comes_back(hub, "a");
    }
    hub_destroy(hub);
}

/* The chunks with paths are serialized again, and the one between them is copied. */
static void chunks_with_and_without_ids_come_back_in_order(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    struct client *client = client_create(hub, "a");
    struct pwr_path *paths[] = {noise_path(200, 1), noise_path(200, 2)};
    struct pwr_op ops[] = {path_op(paths[0]), cover(RED), path_op(paths[1])};
    uint32_t record = pwr_producer_begin_record(client->producer);
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
        pwr_producer_write(client->producer, record, &ops[i]);
        pwr_producer_poll(client->producer, &client->error);
    }
    pwr_producer_end_record(client->producer, record);
    produce_commit(client->producer, record, 0);
    assert_true(pwr_producer_finish(client->producer, &client->error));
    leave(hub, client, "a");
    assert_comes_back(hub, "a");
    pwr_release(paths[0]);
    pwr_release(paths[1]);
    hub_destroy(hub);
}

/* The first record has no use for ids of its own, but it gives the path one. */
static void records_that_share_a_path_come_back(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    struct client *client = client_create(hub, "a");
    struct pwr_path *path = noise_path(200, 1);
    uint32_t records[] = {produce_record(client->producer, OPS(cover(RED))),
                          produce_record(client->producer, OPS(path_op(path))),
                          produce_record(client->producer, OPS(path_op(path), path_op(path)))};
    struct pwr_commit_layer layer = {
        1, 64, 64, 0, 0, 1, PWR_RECT_EVERYTHING, 1, false, .record_count = 3, records};
    pwr_producer_commit(client->producer, &(struct pwr_commit){.layer_count = 1, .layers = &layer},
                        &client->error);
    assert_true(pwr_producer_finish(client->producer, &client->error));
    leave(hub, client, "a");
    assert_comes_back(hub, "a");
    pwr_release(path);
    hub_destroy(hub);
}

static void rendered_and_imported_images_are_stored_as_pixels(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    struct client *exporter = client_create(hub, "app.chart");
    client_show(exporter, OPS(cover(RED)));
    g_autofree char *mailbox = pwr_producer_export_mailbox(exporter->producer, &exporter->error);

    struct client *client = client_create(hub, "app");
    uint32_t record = produce_record(client->producer, OPS(cover(0x8000FF00)));
    struct pwr_image *imported = pwr_producer_import_image(client->producer, mailbox, 0,
                                                           (struct pwr_image_window){50, 30, 1});
    struct pwr_image *rendered = pwr_producer_render_image(client->producer, &record, 1,
                                                           (struct pwr_image_window){21, 60, 1});
    produce_frame(client->producer, OPS(test_image(imported), test_image(rendered)));
    assert_true(pwr_producer_finish(client->producer, &client->error));
    assert_int_equal(hub_pixel(hub, "app", 40, 5), RED);
    assert_int_equal(hub_pixel(hub, "app", 5, 40), 0x80008000);
    assert_comes_back(hub, "app");
    pwr_release(imported);
    pwr_release(rendered);
    client_destroy(client);
    client_destroy(exporter);
    hub_destroy(hub);
}

static void a_file_holds_only_what_the_last_commit_uses(G_GNUC_UNUSED void **state)
{
    enum {
        POINTS = 500
    };
    struct pwr_hub *hub = start(defaults);
    struct client *client = client_create(hub, "a");
    struct pwr_image *image = noise_image(64, 1);
    struct pwr_path *path = noise_path(POINTS, 2);
    struct pwr_typeface *typeface = noise_typeface();
    struct pwr_text_blob *all = noise_blob(typeface, 10, 0, 100);
    struct pwr_text_blob *one = noise_blob(typeface, 10, 5, 1);
    client_show(client, OPS(test_image(image), path_op(path), blob_op(all)));
    client_show(client, OPS(path_op(path), blob_op(one), path_op(path)));
    assert_true(pwr_producer_finish(client->producer, &client->error));

    /* The path, whose data came in a record that has gone, and little else. */
    assert_in_range(file_size("a"), POINTS * 6, POINTS * 9 + 1000);
    assert_comes_back(hub, "a");
    pwr_release(image);
    pwr_release(path);
    pwr_release(all);
    pwr_release(one);
    pwr_release(typeface);
    client_destroy(client);
    hub_destroy(hub);
}

static void abandon(struct pwr_hub *hub, const char *name, struct pwr_op op)
{
    struct client *client = client_create(hub, name);
    client_show(client, &op, 1);
    leave(hub, client, name);
}

static void an_unfinished_scene_unloads_and_replaces_no_finished_file(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    publish(hub, "a", cover(RED));
    g_autoptr(GBytes) before = read_file("a");
    abandon(hub, "a", cover(GREEN));
    abandon(hub, "b", cover(BLUE));
    pwr_hub_unload_idle(hub);
    assert_int_equal(pwr_hub_counters(hub).sessions, 0);
    assert_int_equal(color_of(hub, "a"), GREEN);
    assert_int_equal(color_of(hub, "b"), BLUE);
    g_autoptr(GBytes) after = read_file("a");
    assert_true(g_bytes_equal(before, after));
    assert_int_equal(file_size("b"), 0);
    hub_destroy(hub);
}

static void abandoned_scenes_shut_nobody_out_even_if_the_disk_is_full(G_GNUC_UNUSED void **state)
{
    static const uint64_t disks[] = {4096, 0};
    struct pwr_image *image = noise_image(400, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(disks); i++) {
        struct pwr_hub *hub = start_with((struct pwr_settings){.memory_bytes = 8 << 20},
                                         (struct pwr_scene_store_params){.disk_bytes = disks[i]});
        for (char name[] = "a"; *name < 'm'; ++*name)
            abandon(hub, name, test_image(image));
        assert_int_equal(publish(hub, "z", cover(RED)).code, PWR_OK);
        hub_destroy(hub);
    }
    pwr_release(image);
}

static void a_finish_without_a_commit_fails(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    struct client *client = client_create(hub, "a");
    produce_record(client->producer, OPS(cover(RED)));
    assert_false(pwr_producer_finish(client->producer, &client->error));
    assert_error(&client->error, PWR_ERROR_PROTOCOL, "never committed");
    client_destroy(client);
    hub_destroy(hub);
}

static void a_finish_fails_if_the_only_commit_was_refused(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub =
        start_with((struct pwr_settings){.limits.session_bytes = 3 << 20}, defaults);
    struct pwr_image *image = test_png(900, 900, GREEN, false);
    struct client *client = client_create(hub, "a");
    produce_frame(client->producer, OPS(test_image(image)));
    client_assert_refused(client, PWR_ERROR_BUDGET, "session's memory budget");
    struct pwr_error error = {0};
    assert_true(pwr_producer_restart(client->producer, &error));
    assert_false(pwr_producer_finish(client->producer, &error));
    assert_error(&error, PWR_ERROR_PROTOCOL, "no scene to store");
    pwr_release(image);
    client_destroy(client);
    hub_destroy(hub);
}

static void a_scene_with_a_damaged_image_replaces_no_file(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start(defaults);
    publish(hub, "a", cover(RED));
    struct pwr_image *image = test_png(300, 300, BLUE, true);
    assert_int_equal(publish(hub, "a", test_image(image)).code, PWR_ERROR_MALFORMED);
    pwr_release(image);
    hub_destroy(hub);
    hub = start(defaults);
    assert_int_equal(color_of(hub, "a"), RED);
    hub_destroy(hub);
}

static void an_idle_scene_leaves_memory_and_comes_back(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start((struct pwr_scene_store_params){.unload_after = SOON});
    publish(hub, "a", cover(RED));
    AWAIT(hub, !hub_session(hub, "a") && pwr_hub_budget(hub)->used == 0);
    assert_int_equal(color_of(hub, "a"), RED);
    assert_int_equal(color_of(hub, "never-stored"), 0);
    assert_int_equal(pwr_hub_counters(hub).storage.stored, 1);
    assert_int_equal(pwr_hub_counters(hub).storage.loaded, 1);
    assert_null(hub_session(hub, "never-stored"));
    hub_destroy(hub);
}

static void more_scenes_can_be_stored_than_fit_in_memory(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start_with((struct pwr_settings){.memory_bytes = 8 << 20}, defaults);
    struct pwr_image *image = test_png(400, 400, BLUE, false);
    for (int round = 0; round < 2; round++) {
        for (char name[] = "a"; *name < 'm'; ++*name) {
            if (round == 0)
                assert_int_equal(publish(hub, name, test_image(image)).code, PWR_OK);
            else
                assert_int_equal(color_of(hub, name), BLUE);
        }
    }
    pwr_release(image);
    hub_destroy(hub);
}

static void a_producer_locks_its_name_against_other_servers(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *first = start(defaults);
    struct pwr_hub *second = start(defaults);
    struct client *client = client_create(first, "a");
    client_show(client, OPS(cover(RED)));
    struct pwr_error error = publish(second, "a", cover(GREEN));
    assert_error(&error, PWR_ERROR_REPLACED, "a producer on another server");
    assert_int_equal(publish(second, "b", cover(GREEN)).code, PWR_OK);

    /* The newer file also ends the unfinished scene. */
    leave(first, client, "a");
    assert_int_equal(publish(second, "a", cover(BLUE)).code, PWR_OK);
    assert_int_equal(color_of(first, "a"), BLUE);
    hub_destroy(first);
    hub_destroy(second);
}

static void wake_nobody(G_GNUC_UNUSED void *user)
{
}

static void a_watched_scene_follows_another_servers_changes(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *writer = start(defaults);
    struct pwr_hub *reader = start((struct pwr_scene_store_params){.unload_after = SOON});
    struct pwr_session *session = pwr_session_open(reader, "a");
    struct pwr_viewer *viewer =
        pwr_viewer_create(pwr_compositor_viewers(session->compositor), wake_nobody, NULL);
    static const uint32_t colors[] = {RED, GREEN};
    for (uint32_t i = 0; i < G_N_ELEMENTS(colors); i++) {
        publish(writer, "a", cover(colors[i]));
        AWAIT(reader, session->commits == i + 1);
        assert_int_equal(hub_pixel(reader, "a", 0, 0), colors[i]);
    }

    struct client *client = client_create(writer, "a");
    assert_true(pwr_producer_remove(client->producer, &client->error));
    assert_int_equal(file_size("a"), 0);
    AWAIT(reader, !session->scene);
    assert_false(pwr_producer_remove(client->producer, &client->error));
    assert_error(&client->error, PWR_ERROR_NOT_FOUND, "cannot remove session a: it has no scene");
    client_destroy(client);
    pwr_viewer_destroy(viewer);
    pwr_session_leave(session);
    hub_destroy(writer);
    hub_destroy(reader);
}

static void the_disk_limit_refuses_the_first_block_past_it(G_GNUC_UNUSED void **state)
{
    struct pwr_hub *hub = start((struct pwr_scene_store_params){.disk_bytes = 2 * 4096});
    assert_int_equal(publish(hub, "a", cover(RED)).code, PWR_OK);
    assert_int_equal(publish(hub, "b", cover(RED)).code, PWR_OK);
    struct pwr_error error = publish(hub, "c", cover(RED));
    assert_error(&error, PWR_ERROR_LIMIT, "disk limit of 8192 bytes");
    struct pwr_image *image = noise_image(256, 1);
    error = publish(hub, "a", test_image(image));
    assert_error(&error, PWR_ERROR_LIMIT, "disk limit of 8192 bytes");
    pwr_release(image);
    /* Each failed as a finished scene, and then as an unfinished one. */
    assert_int_equal(pwr_hub_counters(hub).storage.failures, 4);

    /* A scene can still be replaced, and one that goes makes room. */
    assert_int_equal(publish(hub, "b", cover(GREEN)).code, PWR_OK);
    struct client *client = client_create(hub, "b");
    assert_true(pwr_producer_remove(client->producer, &client->error));
    client_destroy(client);
    assert_int_equal(publish(hub, "c", cover(BLUE)).code, PWR_OK);
    hub_destroy(hub);

    hub = start(defaults);
    assert_int_equal(color_of(hub, "a"), RED);
    assert_int_equal(color_of(hub, "c"), BLUE);
    hub_destroy(hub);
}

static void print_nothing(G_GNUC_UNUSED const char *text)
{
}

/* Returns true if the file is refused. Otherwise it must still show its scene. */
static bool is_refused(struct pwr_hub *hub, const uint8_t *bytes, size_t size)
{
    g_autofree char *path = path_of("damaged");
    remove(path);
    assert_true(g_file_set_contents_full(path, (const char *)bytes, (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct visit result = visit(hub, "damaged");
    if (result.picture)
        assert_int_equal(*(const uint32_t *)g_bytes_get_data(result.picture, NULL), RED);
    else
        assert_error(&result.error, PWR_ERROR_SYSTEM, "cannot load the stored scene damaged: ");
    g_bytes_unref(result.picture);
    AWAIT(hub, !hub_session(hub, "damaged") || hub_session(hub, "damaged")->members == 0);
    pwr_hub_unload_idle(hub);
    return result.error.code != PWR_OK;
}

static void damage_anywhere_in_a_file_is_named_and_harms_no_other(G_GNUC_UNUSED void **state)
{
    GPrintFunc print = g_set_printerr_handler(print_nothing);
    struct pwr_hub *hub = start(defaults);
    publish(hub, "sound", cover(RED));
    size_t size;
    g_autofree uint8_t *bytes = g_bytes_unref_to_data(read_file("sound"), &size);
    for (size_t i = 0; i < size; i++) {
        assert_true(is_refused(hub, bytes, i));
        bytes[i] ^= 1;
        bool is_time_of_end = i >= size - sizeof(uint64_t); /* which means nothing */
        assert_int_equal(is_refused(hub, bytes, size), !is_time_of_end);
        bytes[i] ^= 1;
    }
    assert_true(is_refused(hub, bytes, 0));
    assert_int_equal(color_of(hub, "sound"), RED);
    assert_int_equal(publish(hub, "damaged", cover(GREEN)).code, PWR_OK);
    assert_int_equal(color_of(hub, "damaged"), GREEN);
    hub_destroy(hub);
    g_set_printerr_handler(print);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_scenes_come_back_with_the_same_pixels),
        TEST(chunks_with_and_without_ids_come_back_in_order),
        TEST(records_that_share_a_path_come_back),
        TEST(rendered_and_imported_images_are_stored_as_pixels),
        TEST(a_file_holds_only_what_the_last_commit_uses),
        TEST(an_unfinished_scene_unloads_and_replaces_no_finished_file),
        TEST(abandoned_scenes_shut_nobody_out_even_if_the_disk_is_full),
        TEST(a_finish_without_a_commit_fails),
        TEST(a_finish_fails_if_the_only_commit_was_refused),
        TEST(a_scene_with_a_damaged_image_replaces_no_file),
        TEST(an_idle_scene_leaves_memory_and_comes_back),
        TEST(more_scenes_can_be_stored_than_fit_in_memory),
        TEST(a_producer_locks_its_name_against_other_servers),
        TEST(a_watched_scene_follows_another_servers_changes),
        TEST(the_disk_limit_refuses_the_first_block_past_it),
        TEST(damage_anywhere_in_a_file_is_named_and_harms_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
