/*
 * Flow control for one viewer: the updates that it has not yet acknowledged decoding, and what
 * their round trips say of its link. Times are monotonic microseconds.
 */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

#define PWR_FLOW_CONTROL_MAX_UPDATES 32

struct pwr_sent_update {
    uint32_t bytes;   /* 0 if it is optional */
    uint32_t backlog; /* unacknowledged once it had been sent */
    int64_t sent_at;
};

struct pwr_flow_control {
    size_t limit, bytes;
    size_t optional_bytes;       /* of updates that need no acknowledgement; not among `bytes` */
    uint32_t sent, acknowledged; /* sequences */
    struct pwr_sent_update in_flight[PWR_FLOW_CONTROL_MAX_UPDATES];

    int64_t round_trip, round_trip_at; /* the shortest, and when it was */
    bool round_trip_is_stale;          /* so let the link run empty, and measure it again */
    size_t allowance; /* the bytes in flight that fill the link, with only a short queue */
    double rate;      /* bytes a second, the best of late; 0 until a backlog has shown it */

    int64_t acknowledged_at;
    uint32_t large_updates; /* acknowledged, up to a few. The first also waits for the viewer's
                               decoder */
    int slow_votes;         /* of the last of them, those that were slow less those that were not */
    uint32_t deciding; /* a sequence, or 0. Until it is answered, tiles wait to learn their form */
};

#define PWR_FLOW_CONTROL_INIT(bytes)                                                               \
    ((struct pwr_flow_control){.limit = (bytes), .round_trip = G_MAXINT64, .allowance = 32 << 10})

/* True if another update may start, after `extra` bytes more. */
static inline bool pwr_flow_control_has_room(const struct pwr_flow_control *flow, size_t extra)
{
    /* Optional updates alone must not close the window, since nothing would open it again. */
    size_t backlog = flow->bytes + extra;
    return (backlog == 0 || backlog + flow->optional_bytes < flow->limit) &&
           flow->sent - flow->acknowledged < PWR_FLOW_CONTROL_MAX_UPDATES;
}

/* True if another tile would not wait long in a queue, where no new viewport could overtake it. */
static inline bool pwr_flow_control_has_short_queue(const struct pwr_flow_control *flow,
                                                    size_t extra, bool urgent)
{
    size_t backlog = flow->bytes + extra;
    bool is_deciding = flow->deciding != 0;
    if ((flow->round_trip_is_stale || is_deciding) && flow->bytes > 0)
        return false;
    return urgent ? backlog < 2 * flow->allowance
                  : backlog <= MIN(flow->allowance, flow->limit / 2);
}

/* True if harder compression would get tiles there sooner. */
bool pwr_flow_control_is_slow(const struct pwr_flow_control *flow);

/* True if a large view takes long enough to be worth sending twice, first as previews. */
static inline bool pwr_flow_control_needs_previews(const struct pwr_flow_control *flow)
{
    return flow->slow_votes >= 2; /* one may be only a viewer that was busy */
}

/* Counts the update whose sequence is `sent + 1`. */
void pwr_flow_control_send(struct pwr_flow_control *flow, size_t bytes, int64_t now);

/*
 * Likewise, for an update that need not be acknowledged. Returns false, and counts nothing, unless
 * the link is known to have time to spare.
 */
bool pwr_flow_control_send_optional(struct pwr_flow_control *flow, size_t bytes);

/* Fails if that update has not been sent. An old sequence changes nothing. */
bool pwr_flow_control_acknowledge(struct pwr_flow_control *flow, uint32_t sequence, int64_t now,
                                  struct pwr_error *error);
