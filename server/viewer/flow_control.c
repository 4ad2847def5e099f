#include "server/viewer/flow_control.h"

enum {
    QUEUE_TIME = 50000,
    ROUND_TRIP_LIFE = 10000000,
    MIN_ALLOWANCE = 8 << 10,
    SLOW_RATE = 1000000,    /* bytes a second: 8 Mbit/s */
    PREVIEW_RATE = 3125000, /* 25 Mbit/s */
    LARGE_UPDATE_BYTES = 8 << 10,
    JITTER = 6000, /* a shorter delay says nothing about the link */
    EARLY_UPDATES = 8,
    MIN_VOTES = -1,
    MAX_VOTES = 4,
};

bool pwr_flow_control_is_slow(const struct pwr_flow_control *flow)
{
    return flow->rate > 0 && flow->rate < SLOW_RATE;
}

void pwr_flow_control_send(struct pwr_flow_control *flow, size_t bytes, int64_t now)
{
    flow->bytes += bytes;
    flow->in_flight[++flow->sent % PWR_FLOW_CONTROL_MAX_UPDATES] =
        (struct pwr_sent_update){(uint32_t)bytes, (uint32_t)flow->bytes, now};
}

bool pwr_flow_control_send_optional(struct pwr_flow_control *flow, size_t bytes)
{
    bool is_measured = flow->round_trip != G_MAXINT64 && !flow->round_trip_is_stale;
    if (!is_measured || pwr_flow_control_is_slow(flow) || flow->bytes > 0 ||
        flow->optional_bytes + bytes > MIN(flow->allowance, flow->limit / 4) ||
        flow->sent - flow->acknowledged >= PWR_FLOW_CONTROL_MAX_UPDATES / 2)
        return false;
    flow->optional_bytes += bytes;
    flow->in_flight[++flow->sent % PWR_FLOW_CONTROL_MAX_UPDATES] = (struct pwr_sent_update){0};
    return true;
}

/*
 * `rate` waits for a queue to build up, by when much of a first view has gone. This needs only a
 * few updates: each was on the wire for the time since the one before was answered, or for the time
 * by which it overran a round trip, whichever is less.
 */
static void vote(struct pwr_flow_control *flow, size_t bytes, int64_t taken, int64_t now)
{
    int64_t slow_time = (int64_t)bytes * G_USEC_PER_SEC / PREVIEW_RATE;
    int64_t gap = now - flow->acknowledged_at;
    int64_t on_wire = MIN(gap, taken - flow->round_trip);
    /* At first a small overrun shows nothing: a page that is loading lengthens the round trip. */
    if ((flow->large_updates < EARLY_UPDATES ? gap : on_wire) < slow_time)
        flow->slow_votes = MAX(flow->slow_votes - 1, MIN_VOTES);
    else if (on_wire > MAX(slow_time, JITTER))
        flow->slow_votes = MIN(flow->slow_votes + 1, MAX_VOTES);
}

/*
 * The link has carried the whole backlog within this round trip, so it is at least that fast. Only
 * a large backlog that had to queue shows that it is no faster.
 */
static void measure(struct pwr_flow_control *flow, const struct pwr_sent_update *update,
                    int64_t now)
{
    int64_t taken = MAX(now - update->sent_at, 1);
    bool alone = update->backlog == update->bytes;
    if (taken <= flow->round_trip || (flow->round_trip_is_stale && alone)) {
        flow->round_trip = taken;
        flow->round_trip_at = now;
    }
    flow->round_trip_is_stale = now - flow->round_trip_at > ROUND_TRIP_LIFE;
    double rate = (double)update->backlog * G_USEC_PER_SEC / (double)taken;
    size_t fits = (size_t)(rate * (double)(flow->round_trip + QUEUE_TIME) / G_USEC_PER_SEC);
    bool saturated = fits < update->backlog && 2 * (size_t)update->backlog >= flow->allowance;
    if (saturated || fits > flow->allowance)
        flow->allowance = saturated ? (flow->allowance + fits) / 2 : fits;
    flow->allowance = CLAMP(flow->allowance, MIN_ALLOWANCE, MAX(flow->limit / 2, MIN_ALLOWANCE));
    if (saturated || flow->rate > 0)
        flow->rate = MAX(rate, flow->rate * (saturated ? 0.75 : 1));
}

/* Judges the link by its first large updates, before much has been sent in the wrong form. */
static void note_large_update(struct pwr_flow_control *flow, size_t bytes, int64_t taken,
                              size_t allowance_before, int64_t now)
{
    if (flow->large_updates > 0)
        vote(flow, bytes, taken, now);
    /* On a fast link the next answer follows at once, so neither of these holds it up. */
    if (flow->large_updates == 0 && flow->bytes > 0)
        flow->allowance = MIN(flow->allowance, allowance_before);
    if (flow->large_updates == 1 && flow->slow_votes > 0 && flow->bytes > 0)
        flow->deciding = flow->sent;
    flow->large_updates = MIN(flow->large_updates + 1, EARLY_UPDATES);
}

bool pwr_flow_control_acknowledge(struct pwr_flow_control *flow, uint32_t sequence, int64_t now,
                                  struct pwr_error *error)
{
    if ((int32_t)(sequence - flow->sent) > 0)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "update %u is acknowledged, but %u is the last",
                        sequence, flow->sent);
    const struct pwr_sent_update *last = NULL;
    size_t backlog = flow->bytes;
    while (flow->acknowledged != flow->sent && (int32_t)(sequence - flow->acknowledged) > 0) {
        last = &flow->in_flight[++flow->acknowledged % PWR_FLOW_CONTROL_MAX_UPDATES];
        flow->bytes -= last->bytes;
    }
    /* Optional updates are always the oldest in flight. */
    if (last && (last->bytes > 0 || flow->acknowledged == flow->sent))
        flow->optional_bytes = 0;
    if (!last || last->bytes == 0)
        return true;
    size_t bytes = backlog - flow->bytes;
    size_t allowance = flow->allowance;
    measure(flow, last, now);
    if ((int32_t)(flow->acknowledged - flow->deciding) >= 0)
        flow->deciding = 0;
    if (bytes >= LARGE_UPDATE_BYTES)
        note_large_update(flow, bytes, now - last->sent_at, allowance, now);
    flow->acknowledged_at = now;
    return true;
}
