/* What makes several connections one producer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Zero it, and pass it with each connection to the same session. Every connection after the first
 * is then refused with REPLACED if another producer has had the session in between.
 */
struct pwr_producer_identity {
    uint32_t key[4];
    bool has_connected;
};
