/*
 * Flow control for one viewer: the updates that it has not yet acknowledged decoding, and what
 * their round trips say of its link. Times are monotonic microseconds.
 */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

#define PWR_WINDOW_MAX_UPDATES 32

struct pwr_flight {
    uint32_t bytes;
    uint32_t backlog; /* unacknowledged once it had been sent */
    int64_t sent_at;
};

struct pwr_window {
    size_t limit, bytes;
    uint32_t sent, acknowledged; /* sequences */
    struct pwr_flight flights[PWR_WINDOW_MAX_UPDATES];

    int64_t round_trip, round_trip_at; /* the shortest, and when it was */
    bool doubtful;    /* that was long ago, so let the link run empty and measure it again */
    size_t allowance; /* the bytes in flight that fill the link, with only a short queue */
    double rate;      /* bytes a second, the best of late; 0 until a backlog has shown it */
};

#define PWR_WINDOW_INIT(bytes)                                                                     \
    {                                                                                              \
        .limit = (bytes), .round_trip = G_MAXINT64, .allowance = 32 << 10                          \
    }

/* True if another update may start, after `extra` bytes more. */
static inline bool pwr_window_has_room(const struct pwr_window *window, size_t extra)
{
    return window->bytes + extra < window->limit &&
           window->sent - window->acknowledged < PWR_WINDOW_MAX_UPDATES;
}

/* True if another tile would not wait long in a queue, where no new viewport could overtake it. */
static inline bool pwr_window_keeps_pace(const struct pwr_window *window, size_t extra, bool urgent)
{
    size_t backlog = window->bytes + extra;
    if (window->doubtful && window->bytes > 0)
        return false;
    return urgent ? backlog < 2 * window->allowance
                  : backlog <= MIN(window->allowance, window->limit / 2);
}

/* True if harder compression would get tiles there sooner. */
bool pwr_window_is_slow(const struct pwr_window *window);

/* Counts the update whose sequence is `sent + 1`. */
void pwr_window_send(struct pwr_window *window, size_t bytes, int64_t now);

/* Fails if that update has not been sent. An old sequence changes nothing. */
bool pwr_window_acknowledge(struct pwr_window *window, uint32_t sequence, int64_t now,
                            struct pwr_error *error);
