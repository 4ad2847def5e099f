/* What tiles cost, in one session or in all of them, and which to give up first. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "codec/base/object.h"

/* A limit of 0 takes its default. */
struct pwr_tile_limits {
    size_t soft_bytes; /* for tiles that nobody sees yet */
    size_t hard_bytes; /* for visible ones */
    size_t count;
};

/* From the tiles that are kept longest to those that are evicted first. */
enum pwr_eviction_priority {
    PWR_EVICTION_AWAITED, /* visible to a viewer that lacks it: never evicted */
    PWR_EVICTION_NOW,
    PWR_EVICTION_SOON,
    PWR_EVICTION_EVENTUALLY,
    PWR_EVICTION_UNWANTED,
    PWR_EVICTION_COUNT,
};

struct pwr_tile_memory {
    struct pwr_tile_limits limits;
    size_t bytes, count;              /* of the tiles that are ready */
    size_t jobs;                      /* tiles being made, each counted at its largest */
    GQueue tiles[PWR_EVICTION_COUNT]; /* the ready ones, oldest first */
    struct pwr_budget *viewers;       /* whose use lowers the limits on bytes; may be NULL */
};

void pwr_tile_memory_init(struct pwr_tile_memory *memory, const struct pwr_tile_limits *limits,
                          const struct pwr_tile_limits *defaults);

/* The hard limit on bytes, less what viewers take. Tiles always keep a quarter. */
size_t pwr_tile_memory_hard_limit(const struct pwr_tile_memory *memory);

/* True if no further tile may be made: under the hard limit if it is `visible`, else the soft. */
bool pwr_tile_memory_is_full(const struct pwr_tile_memory *memory, bool visible);

/* The first tile to evict of those that rank below `eviction_priority`, or NULL. */
struct pwr_tile *pwr_tile_memory_victim(const struct pwr_tile_memory *memory,
                                        enum pwr_eviction_priority eviction_priority);
