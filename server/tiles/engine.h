/*
 * What the tiles of all sessions share: the back end, a pool of pixel buffers and the server's
 * limits on tile memory. Service thread only.
 *
 * To shut down, destroy the compositors and cancel the exports, then destroy the task graph, the
 * engine and the back end, in that order.
 */
#pragma once

#include "codec/tile/format.h"
#include "raster/raster.h"
#include "server/tasks/graph.h"

/* A limit of 0 takes its default. */
struct pwr_tile_limits {
    size_t soft_bytes; /* for tiles that nobody sees yet */
    size_t hard_bytes; /* for visible ones */
    size_t count;
};

struct pwr_tile_engine_params {
    struct pwr_task_graph *graph;
    struct pwr_backend *backend;
    struct pwr_tile_limits limits; /* for all sessions together */
    size_t scratch_bytes;          /* for all workers' rasterizers; 0 for any amount */
};

struct pwr_tile_engine;

struct pwr_tile_engine *pwr_tile_engine_create(const struct pwr_tile_engine_params *params);
void pwr_tile_engine_destroy(struct pwr_tile_engine *engine);

/* How a tile reaches a viewer: in one of the codings, or as the id of pixels that it holds. */
enum {
    PWR_SENT_AS_REFERENCE = PWR_CODING_DELTA + 1,
    PWR_SENT_MODES,
};

/* What all viewers have been sent. */
struct pwr_delivery_counters {
    uint64_t tiles[PWR_SENT_MODES], tile_bytes[PWR_SENT_MODES];
    uint64_t mask_bytes;
    struct pwr_histogram frame_delay; /* of commits that replace a viewer's picture */
};

const struct pwr_delivery_counters *
pwr_tile_engine_deliveries(const struct pwr_tile_engine *engine);

/* Where one session's work runs. Whoever is given this keeps its own references. */
struct pwr_tile_context {
    struct pwr_tile_engine *engine;
    struct pwr_task_namespace *tasks;
    struct pwr_raster_cache *cache;
    struct pwr_budget *budget; /* pays for huge tiles and viewports; may be NULL */
};
