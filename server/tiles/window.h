/* Flow control for one viewer: the updates that it has not yet acknowledged decoding. */
#pragma once

#include <stddef.h>

#include "codec/base/error.h"

#define PWR_WINDOW_MOST_UPDATES 32

struct pwr_window {
    size_t limit, bytes;
    uint32_t sent, acknowledged; /* sequences */
    uint32_t sizes[PWR_WINDOW_MOST_UPDATES];
};

/* True if another update may start, after `extra` bytes more. */
static inline bool pwr_window_has_room(const struct pwr_window *window, size_t extra)
{
    return window->bytes + extra < window->limit &&
           window->sent - window->acknowledged < PWR_WINDOW_MOST_UPDATES;
}

/* Counts the update whose sequence is `sent + 1`. */
void pwr_window_send(struct pwr_window *window, size_t bytes);

/* Fails if that update has not been sent. An old sequence changes nothing. */
bool pwr_window_acknowledge(struct pwr_window *window, uint32_t sequence, struct pwr_error *error);
