#include "tests/support/server/client.h"

struct pair {
    struct pwr_hub *hub;
    struct client *exporter, *importer;
    char *mailbox;
};

static const struct pwr_image_window whole = {CLIENT_EXTENT, CLIENT_EXTENT, 1};

static struct pair open_pair(const char *importer, uint64_t import_ms)
{
    struct pair pair = {.hub = hub_create((struct pwr_settings){.limits.import_ms = import_ms})};
    pair.exporter = client_create(pair.hub, "app.chart");
    pair.importer = client_create(pair.hub, importer);
    pair.mailbox = pwr_producer_export_mailbox(pair.exporter->producer, &pair.exporter->error);
    assert_non_null(pair.mailbox);
    return pair;
}

static void close_pair(struct pair *pair)
{
    g_free(pair->mailbox);
    client_destroy(pair->exporter);
    client_destroy(pair->importer);
    hub_destroy(pair->hub);
}

static void export_frame(struct pair *pair, uint32_t color, uint64_t sync_point)
{
    struct pwr_producer *producer = pair->exporter->producer;
    produce_commit(producer, produce_record(producer, OPS(cover(color))), sync_point);
    assert_true(client_sync(pair->exporter));
}

/* Does not wait. */
static void import_frame(struct client *client, const char *mailbox, uint64_t sync_point)
{
    struct pwr_image *image =
        pwr_producer_import_image(client->producer, mailbox, sync_point, whole);
    produce_frame(client->producer, OPS(test_image(image)));
    pwr_release(image);
}

/* Returns once the server has met the import. */
static void await_import(const struct pair *pair)
{
    while (hub_session(pair->hub, "app")->mailbox->imports->len == 0)
        assert_true(pwr_task_graph_wait(pwr_hub_graph(pair->hub)));
}

static void assert_imports(struct pair *pair, uint64_t sync_point, uint32_t color)
{
    import_frame(pair->importer, pair->mailbox, sync_point);
    assert_true(client_sync(pair->importer));
    assert_int_equal(hub_pixel(pair->hub, "app", 5, 5), color);
}

static void an_import_pins_one_commit_and_is_charged_to_the_importer(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    export_frame(&pair, RED, 0);
    size_t exporter_bytes = hub_session(pair.hub, "app.chart")->budget->used;
    assert_imports(&pair, 0, RED);
    assert_true(hub_session(pair.hub, "app")->budget->used >=
                sizeof(uint32_t) * CLIENT_EXTENT * CLIENT_EXTENT);
    assert_int_equal(hub_session(pair.hub, "app.chart")->budget->used, exporter_bytes);

    export_frame(&pair, GREEN, 0);
    assert_int_equal(hub_pixel(pair.hub, "app", 5, 5), RED);
    assert_imports(&pair, 0, GREEN);
    close_pair(&pair);
}

static void a_commit_waits_for_its_sync_point_and_shows_exactly_that_frame(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    import_frame(pair.importer, pair.mailbox, 2);
    await_import(&pair);
    export_frame(&pair, RED, 1);
    assert_null(hub_session(pair.hub, "app")->scene);

    /* The frame is followed at once, so that it is never the newest. */
    struct pwr_producer *producer = pair.exporter->producer;
    produce_commit(producer, produce_record(producer, OPS(cover(GREEN))), 2);
    export_frame(&pair, BLUE, 3);
    assert_true(client_sync(pair.importer));
    assert_int_equal(hub_pixel(pair.hub, "app", 5, 5), GREEN);
    close_pair(&pair);
}

static void a_mailbox_keeps_its_last_few_sync_points(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    for (uint32_t point = 1; point <= PWR_MAILBOX_FRAMES + 1; point++)
        export_frame(&pair, BLACK | point, point);
    assert_imports(&pair, 2, BLACK | 2);
    import_frame(pair.importer, pair.mailbox, 1);
    client_assert_refused(pair.importer, PWR_ERROR_NOT_FOUND, "passed sync point 1");
    close_pair(&pair);
}

static void a_new_exporters_sync_points_are_not_mistaken_for_the_old_ones(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    export_frame(&pair, RED, 1);
    client_destroy(pair.exporter);
    pair.exporter = client_create(pair.hub, "app.chart");
    import_frame(pair.importer, pair.mailbox, 1);
    await_import(&pair);
    export_frame(&pair, GREEN, 1);
    assert_true(client_sync(pair.importer));
    assert_int_equal(hub_pixel(pair.hub, "app", 5, 5), GREEN);
    close_pair(&pair);
}

static void sync_points_must_rise(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    export_frame(&pair, RED, 5);
    produce_commit(pair.exporter->producer, 1, 5);
    client_assert_refused(pair.exporter, PWR_ERROR_PROTOCOL, "sync point 5 does not follow 5");
    close_pair(&pair);
}

static void a_wait_that_is_never_met_times_out(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 20);
    import_frame(pair.importer, pair.mailbox, 4);
    client_assert_refused(pair.importer, PWR_ERROR_TIMEOUT, "sync point 4 within 20 ms");
    close_pair(&pair);
}

static void a_cycle_is_refused_at_once(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    struct client *third = client_create(pair.hub, "app.page");
    g_autofree char *second_mailbox =
        pwr_producer_export_mailbox(pair.importer->producer, &pair.importer->error);
    g_autofree char *third_mailbox = pwr_producer_export_mailbox(third->producer, &third->error);
    export_frame(&pair, RED, 1);
    assert_imports(&pair, 1, RED);
    import_frame(third, second_mailbox, 0);
    assert_true(client_sync(third));

    import_frame(pair.exporter, third_mailbox, 9);
    client_assert_refused(pair.exporter, PWR_ERROR_PROTOCOL, "cycle");
    import_frame(third, third_mailbox, 0);
    client_assert_refused(third, PWR_ERROR_PROTOCOL, "cycle");
    client_destroy(third);
    close_pair(&pair);
}

static void a_mailbox_takes_its_name_and_the_same_start_of_a_sessions_name(void **state)
{
    (void)state;
    struct pair pair = open_pair("apple.chart", 0);
    export_frame(&pair, RED, 0);
    assert_int_equal(strlen(pair.mailbox), 32);
    import_frame(pair.importer, pair.mailbox, 0);
    client_assert_refused(pair.importer, PWR_ERROR_NOT_FOUND, "no such mailbox");

    struct client *guesser = client_create(pair.hub, "app");
    import_frame(guesser, "app.chart", 0);
    client_assert_refused(guesser, PWR_ERROR_NOT_FOUND, "no such mailbox");
    client_destroy(guesser);
    close_pair(&pair);
}

static void a_waiting_importer_can_be_replaced_or_shut_down(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    for (int round = 0; round < 2; round++) {
        client_destroy(pair.importer);
        pair.importer = client_create(pair.hub, "app");
        import_frame(pair.importer, pair.mailbox, 7);
        await_import(&pair);
    }
    assert_null(hub_session(pair.hub, "app")->scene);
    close_pair(&pair);
}

static void a_name_is_restored_only_if_it_is_well_formed_and_free(void **state)
{
    (void)state;
    struct pair pair = open_pair("app", 0);
    struct client *rival = client_create_raw(pair.hub, "app.rival");
    client_command(rival, PWR_COMMAND(RESTORE_MAILBOX, restore_mailbox, pair.mailbox));
    client_assert_refused(rival, PWR_ERROR_PROTOCOL, "another session's mailbox");
    client_destroy(rival);
    rival = client_create_raw(pair.hub, "app.rival");
    client_command(rival, PWR_COMMAND(RESTORE_MAILBOX, restore_mailbox, "guessable"));
    client_assert_refused(rival, PWR_ERROR_MALFORMED, "no mailbox has had");
    client_destroy(rival);
    export_frame(&pair, RED, 1);
    assert_imports(&pair, 1, RED);
    close_pair(&pair);
}

static void a_resumed_import_gives_up_on_a_mailbox_that_stays_away(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits.import_ms = 60});
    Pwr__ImportedImage imported = PWR__IMPORTED_IMAGE__INIT;
    imported.width = imported.height = 1;
    imported.scale = 1;
    imported.resumed = true;
    Pwr__Entry entry = PWR__ENTRY__INIT;
    entry.id = 1;
    entry.content_case = PWR__ENTRY__CONTENT_IMPORTED;
    entry.imported = &imported;
    struct client *client = client_create_raw(hub, "app");
    int64_t began = g_get_monotonic_time();
    client_command(client, PWR_COMMAND(CREATE_ENTRY, create_entry, &entry));
    client_assert_refused(client, PWR_ERROR_NOT_FOUND, "no such mailbox");
    assert_true(g_get_monotonic_time() - began >= 60 * G_TIME_SPAN_MILLISECOND);
    client_destroy(client);
    hub_destroy(hub);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_pins_one_commit_and_is_charged_to_the_importer),
        cmocka_unit_test(a_commit_waits_for_its_sync_point_and_shows_exactly_that_frame),
        cmocka_unit_test(a_mailbox_keeps_its_last_few_sync_points),
        cmocka_unit_test(a_new_exporters_sync_points_are_not_mistaken_for_the_old_ones),
        cmocka_unit_test(sync_points_must_rise),
        cmocka_unit_test(a_wait_that_is_never_met_times_out),
        cmocka_unit_test(a_cycle_is_refused_at_once),
        cmocka_unit_test(a_mailbox_takes_its_name_and_the_same_start_of_a_sessions_name),
        cmocka_unit_test(a_waiting_importer_can_be_replaced_or_shut_down),
        cmocka_unit_test(a_name_is_restored_only_if_it_is_well_formed_and_free),
        cmocka_unit_test(a_resumed_import_gives_up_on_a_mailbox_that_stays_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
