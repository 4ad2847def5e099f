#include "server/viewer/flow_control.h"

enum {
    QUEUE_TIME = 50000,
    ROUND_TRIP_LIFE = 10000000,
    MIN_ALLOWANCE = 8 << 10,
    SLOW_RATE = 1000000, /* bytes a second: 8 Mbit/s */
};

bool pwr_window_is_slow(const struct pwr_window *window)
{
    return window->rate > 0 && window->rate < SLOW_RATE;
}

void pwr_window_send(struct pwr_window *window, size_t bytes, int64_t now)
{
    window->bytes += bytes;
    window->flights[++window->sent % PWR_WINDOW_MAX_UPDATES] =
        (struct pwr_flight){(uint32_t)bytes, (uint32_t)window->bytes, now};
}

/*
 * The link has carried the whole backlog within this round trip, so it is at least that fast. Only
 * a large backlog that had to queue shows that it is no faster.
 */
static void measure(struct pwr_window *window, const struct pwr_flight *flight, int64_t now)
{
    int64_t taken = MAX(now - flight->sent_at, 1);
    bool alone = flight->backlog == flight->bytes;
    if (taken <= window->round_trip || (window->doubtful && alone)) {
        window->round_trip = taken;
        window->round_trip_at = now;
    }
    window->doubtful = now - window->round_trip_at > ROUND_TRIP_LIFE;
    double rate = (double)flight->backlog * G_USEC_PER_SEC / (double)taken;
    size_t fits = (size_t)(rate * (double)(window->round_trip + QUEUE_TIME) / G_USEC_PER_SEC);
    bool saturated = fits < flight->backlog && 2 * (size_t)flight->backlog >= window->allowance;
    if (saturated || fits > window->allowance)
        window->allowance = saturated ? (window->allowance + fits) / 2 : fits;
    window->allowance =
        CLAMP(window->allowance, MIN_ALLOWANCE, MAX(window->limit / 2, MIN_ALLOWANCE));
    if (saturated || window->rate > 0)
        window->rate = MAX(rate, window->rate * (saturated ? 0.75 : 1));
}

bool pwr_window_acknowledge(struct pwr_window *window, uint32_t sequence, int64_t now,
                            struct pwr_error *error)
{
    if ((int32_t)(sequence - window->sent) > 0)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "update %u is acknowledged, but %u is the last",
                        sequence, window->sent);
    const struct pwr_flight *last = NULL;
    while (window->acknowledged != window->sent && (int32_t)(sequence - window->acknowledged) > 0) {
        last = &window->flights[++window->acknowledged % PWR_WINDOW_MAX_UPDATES];
        window->bytes -= last->bytes;
    }
    if (last)
        measure(window, last, now);
    return true;
}
