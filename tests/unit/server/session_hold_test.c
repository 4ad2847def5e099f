/* The server's side of the transfer cache, and of ids, for a producer that speaks for itself. */
#include "tests/support/server/client.h"

enum {
    SIDE = 64,
    IMAGE_CHARGE = 28600 /* a little more than one such image costs */
};

struct fixture {
    struct pwr_hub *hub;
    struct client *client;
    struct pwr_image *image; /* stands for any entry in an op */
};

static struct fixture open_fixture(struct pwr_limits limits)
{
    struct pwr_hub *hub = hub_create((struct pwr_settings){.limits = limits});
    return (struct fixture){hub, client_create_raw(hub, "a"), noise_image(SIDE, 1)};
}

static void close_fixture(struct fixture *fixture)
{
    pwr_release(fixture->image);
    client_destroy(fixture->client);
    hub_destroy(fixture->hub);
}

/* An image is in use until it is decoded, so it takes a second wait to make it idle. */
static void add_idle_image(struct client *client, uint32_t id)
{
    client_send_image(client, id, SIDE, false);
    assert_true(client_sync(client));
    client_ids(client, ACTION(UNLOCK_ENTRIES), id);
    assert_true(client_sync(client));
    assert_true(client_sync(client));
}

static void await_reply(struct fixture *fixture, const char *text)
{
    while (pwr_channel_flush(&fixture->client->channel) &&
           !strstr(fixture->client->heard->str, text))
        assert_true(pwr_task_graph_wait(pwr_hub_graph(fixture->hub)));
}

static void purges_take_the_least_recently_unlocked_and_spare_the_locked(void **state)
{
    (void)state;
    struct fixture fixture =
        open_fixture((struct pwr_limits){.transfer_cache_bytes = 3 * IMAGE_CHARGE});
    struct client *client = fixture.client;
    client_send_image(client, 1, SIDE, false);
    add_idle_image(client, 2);
    add_idle_image(client, 3);
    client_ids(client, ACTION(LOCK_ENTRIES), 2);
    client_ids(client, ACTION(UNLOCK_ENTRIES), 2);
    assert_string_equal(client->heard->str, "");
    add_idle_image(client, 4);
    add_idle_image(client, 5);
    assert_string_equal(client->heard->str, "purged 3;purged 2;");
    close_fixture(&fixture);
}

static void a_hold_asks_for_all_that_is_missing_at_once_and_keeps_the_order(void **state)
{
    (void)state;
    struct fixture fixture = open_fixture((struct pwr_limits){.transfer_cache_bytes = 1});
    struct client *client = fixture.client;
    add_idle_image(client, 1);
    add_idle_image(client, 2);
    uint64_t before = client->channel.acknowledged;
    for (uint32_t id = 1; id <= 2; id++) {
        client_ids(client, ACTION(LOCK_ENTRIES), id);
        client_send_record(client, id, test_image(fixture.image), id);
        client_ids(client, ACTION(DELETE_ENTRIES), id);
    }
    pwr_channel_add_empty(&client->channel, ACTION(WAIT), 100);
    await_reply(&fixture, "missing");
    assert_string_equal(client->heard->str, "purged 1;purged 2;missing 1;missing 2;");
    assert_int_equal(client->channel.acknowledged, before);

    client_send_image(client, 2, SIDE, true);
    pwr_channel_flush(&client->channel);
    client_send_image(client, 1, SIDE, true);
    assert_true(pwr_channel_await(&client->channel, 100));
    close_fixture(&fixture);
}

static void a_hold_that_is_not_answered_times_out(void **state)
{
    (void)state;
    struct fixture fixture =
        open_fixture((struct pwr_limits){.transfer_cache_bytes = 1, .hold_ms = 20});
    add_idle_image(fixture.client, 1);
    client_ids(fixture.client, ACTION(LOCK_ENTRIES), 1);
    client_assert_refused(fixture.client, PWR_ERROR_TIMEOUT, "not sent again within 20 ms");
    close_fixture(&fixture);
}

static void a_hold_that_outgrows_the_budget_is_refused(void **state)
{
    (void)state;
    struct fixture fixture =
        open_fixture((struct pwr_limits){.transfer_cache_bytes = 1, .session_bytes = 1 << 20});
    add_idle_image(fixture.client, 1);
    client_ids(fixture.client, ACTION(LOCK_ENTRIES), 1);
    for (uint32_t id = 2; id < 100; id++) {
        client_send_image(fixture.client, id, SIDE, false);
        pwr_channel_flush(&fixture.client->channel);
    }
    client_assert_refused(fixture.client, PWR_ERROR_BUDGET, "session's memory budget");
    close_fixture(&fixture);
}

static void idle_entries_give_way_before_the_budget_refuses_anything(void **state)
{
    (void)state;
    struct fixture fixture = open_fixture(
        (struct pwr_limits){.transfer_cache_bytes = 1 << 30, .session_bytes = 10 * IMAGE_CHARGE});
    for (uint32_t id = 1; id < 30; id++)
        add_idle_image(fixture.client, id);
    assert_true(g_str_has_prefix(fixture.client->heard->str, "purged 1;purged 2;"));
    close_fixture(&fixture);
}

static void an_op_may_not_name_an_unlocked_entry(void **state)
{
    (void)state;
    struct fixture fixture = open_fixture((struct pwr_limits){0});
    add_idle_image(fixture.client, 1);
    client_send_record(fixture.client, 7, test_image(fixture.image), 1);
    client_assert_refused(fixture.client, PWR_ERROR_PROTOCOL, "image 1 is not locked");
    assert_int_equal(fixture.client->error.record_id, 7);
    close_fixture(&fixture);
}

static void an_id_is_never_used_twice(void **state)
{
    (void)state;
    struct fixture fixture = open_fixture((struct pwr_limits){0});
    client_send_image(fixture.client, 5, SIDE, false);
    client_ids(fixture.client, ACTION(DELETE_ENTRIES), 5);
    client_send_image(fixture.client, 5, SIDE, false);
    client_assert_refused(fixture.client, PWR_ERROR_PROTOCOL, "ids must rise above 5");
    close_fixture(&fixture);
}

static void every_list_of_ids_refuses_one_that_was_never_sent(void **state)
{
    (void)state;
    static const Pwr__Command__ActionCase actions[] = {
        ACTION(DELETE_RECORDS), ACTION(PURGE_PAINT_CACHE), ACTION(LOCK_ENTRIES),
        ACTION(UNLOCK_ENTRIES), ACTION(DELETE_ENTRIES),    ACTION(DELETE_TYPEFACES),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        struct fixture fixture = open_fixture((struct pwr_limits){0});
        client_ids(fixture.client, actions[i], 9);
        client_assert_refused(fixture.client, PWR_ERROR_UNKNOWN_ID, " 9");
        close_fixture(&fixture);
    }
}

static void ids_mean_nothing_to_another_session_or_to_the_next_producer(void **state)
{
    (void)state;
    struct pwr_hub *hub = hub_create((struct pwr_settings){0});
    struct pwr_image *image = noise_image(SIDE, 1);
    struct pwr_path *path = noise_path(10, 1);
    struct pwr_typeface *typeface = noise_typeface();
    struct pwr_text_blob *blob = noise_blob(typeface, 12, 0, 3);
    const struct pwr_op ops[] = {test_image(image),
                                 path_op(path),
                                 blob_op(blob),
                                 {.type = PWR_OP_DRAW_RECORD, .record.id = 1}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ops); i++) {
        struct client *owner = client_create(hub, "a");
        produce_record(owner->producer, OPS(cover(RED)));
        client_show(owner, &ops[i / 2], 1); /* as id 1, whatever its kind */

        struct client *other = client_create_raw(hub, i % 2 ? "a" : "b");
        client_send_record(other, 2, ops[i / 2], 1);
        client_assert_refused(other, PWR_ERROR_UNKNOWN_ID, "there is no");
        client_destroy(other);
        client_destroy(owner);
    }
    pwr_release(blob);
    pwr_release(typeface);
    pwr_release(path);
    pwr_release(image);
    hub_destroy(hub);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(purges_take_the_least_recently_unlocked_and_spare_the_locked),
        cmocka_unit_test(a_hold_asks_for_all_that_is_missing_at_once_and_keeps_the_order),
        cmocka_unit_test(a_hold_that_is_not_answered_times_out),
        cmocka_unit_test(a_hold_that_outgrows_the_budget_is_refused),
        cmocka_unit_test(idle_entries_give_way_before_the_budget_refuses_anything),
        cmocka_unit_test(an_op_may_not_name_an_unlocked_entry),
        cmocka_unit_test(an_id_is_never_used_twice),
        cmocka_unit_test(every_list_of_ids_refuses_one_that_was_never_sent),
        cmocka_unit_test(ids_mean_nothing_to_another_session_or_to_the_next_producer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
