/* Pacing, on a simulated link that a sender keeps as full as it may. Times are microseconds. */
#include "server/viewer/flow_control.h"

#include "tests/support/test.h"

#define UPDATE_BYTES 8000

struct link {
    struct pwr_flow_control window;
    int64_t round_trip, now, free_at;
    int64_t due[PWR_FLOW_CONTROL_MAX_UPDATES];
};

struct outcome {
    double use;        /* the share of the link's rate */
    int64_t max_queue; /* how long a new tile would have waited */
};

/* Runs for five seconds, and reports on the last two. */
static struct outcome run(struct link *link, double bytes_a_second)
{
    struct pwr_flow_control *window = &link->window;
    struct outcome outcome = {0};
    for (int64_t end = link->now + 5000000; link->now < end; link->now += 100) {
        bool counts = link->now >= end - 2000000;
        while (window->acknowledged != window->sent &&
               link->due[(window->acknowledged + 1) % PWR_FLOW_CONTROL_MAX_UPDATES] <= link->now) {
            assert_true(pwr_flow_control_acknowledge(window, window->acknowledged + 1, link->now,
                                                     &(struct pwr_error){0}));
            outcome.use += counts * UPDATE_BYTES / (2 * bytes_a_second);
        }
        while (pwr_flow_control_has_room(window, 0) &&
               pwr_flow_control_has_short_queue(window, 0, false)) {
            pwr_flow_control_send(window, UPDATE_BYTES, link->now);
            link->free_at =
                MAX(link->free_at, link->now) + (int64_t)(UPDATE_BYTES * 1e6 / bytes_a_second);
            link->due[window->sent % PWR_FLOW_CONTROL_MAX_UPDATES] =
                link->free_at + link->round_trip;
        }
        if (counts)
            outcome.max_queue = MAX(outcome.max_queue, link->free_at - link->now);
    }
    return outcome;
}

static void prepaint_fills_a_slow_link_and_keeps_its_queue_short(void **state)
{
    (void)state;
    struct link link = {PWR_FLOW_CONTROL_INIT(256 << 10), .round_trip = 100000};
    struct outcome outcome = run(&link, 250e3);
    assert_true(outcome.use > 0.9);
    assert_in_range(outcome.max_queue, 1, 150000);
    assert_true(pwr_flow_control_is_slow(&link.window));
}

static void the_pace_follows_a_link_that_changes_speed(void **state)
{
    (void)state;
    struct link link = {PWR_FLOW_CONTROL_INIT(256 << 10), .round_trip = 10000};
    for (int turn = 0; turn < 2; turn++) {
        assert_true(run(&link, 10e6).use > 0.9);
        assert_false(pwr_flow_control_is_slow(&link.window));
        assert_in_range(run(&link, 200e3).max_queue, 1, 150000);
        assert_true(pwr_flow_control_is_slow(&link.window));
    }
}

static void the_pace_recovers_when_the_route_gets_longer(void **state)
{
    (void)state;
    struct link link = {PWR_FLOW_CONTROL_INIT(256 << 10), .round_trip = 5000};
    run(&link, 250e3);
    link.round_trip = 200000;
    for (int turn = 0; turn < 2; turn++)
        run(&link, 250e3);
    assert_true(run(&link, 250e3).use > 0.9);
}

/* Sends `count` tiles at once. The viewer is busy for `pause` before it reads tile `paused`. */
static bool needs_previews_after(int count, double bytes_a_second, int64_t round_trip, int paused,
                                 int64_t pause)
{
    const size_t bytes = 40000;
    struct pwr_flow_control flow = PWR_FLOW_CONTROL_INIT(256 << 10);
    pwr_flow_control_send(&flow, 50, 0);
    pwr_flow_control_acknowledge(&flow, 1, round_trip, &(struct pwr_error){0});
    for (int i = 0; i < count; i++)
        pwr_flow_control_send(&flow, bytes, round_trip);
    for (int i = 1; i <= count; i++) {
        int64_t decoded =
            MAX((int64_t)(i * 1e6 * bytes / bytes_a_second), i >= paused ? pause : 0) + 200 * i;
        pwr_flow_control_acknowledge(&flow, 1 + i, 2 * round_trip + decoded,
                                     &(struct pwr_error){0});
    }
    return pwr_flow_control_needs_previews(&flow);
}

static void three_tiles_tell_a_slow_link_from_a_long_one_or_a_busy_viewer(void **state)
{
    (void)state;
    assert_true(needs_previews_after(3, 10e6 / 8, 30000, 1, 0));
    assert_true(needs_previews_after(3, 10e6 / 8, 300000, 1, 0));
    for (int count = 1; count < 5; count++) {
        assert_false(needs_previews_after(count, 50e6 / 8, 300000, 1, 0));
        for (int paused = 1; paused <= count; paused++)
            assert_false(needs_previews_after(count, 1e9 / 8, 1000, paused, 150000));
    }
}

static void a_viewer_that_is_busy_now_and_then_never_needs_previews(void **state)
{
    (void)state;
    struct pwr_flow_control flow = PWR_FLOW_CONTROL_INIT(256 << 10);
    for (uint32_t frame = 1; frame < 200; frame++) {
        int64_t now = frame * 100000;
        pwr_flow_control_send(&flow, 40000, now);
        pwr_flow_control_acknowledge(&flow, frame, now + (frame % 5 ? 2000 : 60000),
                                     &(struct pwr_error){0});
        assert_false(pwr_flow_control_needs_previews(&flow));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prepaint_fills_a_slow_link_and_keeps_its_queue_short),
        cmocka_unit_test(the_pace_follows_a_link_that_changes_speed),
        cmocka_unit_test(three_tiles_tell_a_slow_link_from_a_long_one_or_a_busy_viewer),
        cmocka_unit_test(a_viewer_that_is_busy_now_and_then_never_needs_previews),
        cmocka_unit_test(the_pace_recovers_when_the_route_gets_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
