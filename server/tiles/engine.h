/*
 * What the tiles of all sessions share: the back end, a pool of pixel buffers and the server's
 * limits on tile memory. Service thread only.
 *
 * To shut down, destroy the compositors and cancel the exports, then destroy the task graph, the
 * engine and the back end, in that order.
 */
#pragma once

#include "codec/tile/format.h"
#include "raster/composite/patch.h"
#include "server/tiles/memory.h"
#include "server/tiles/rasterizer_pool.h"

struct pwr_tile_engine_params {
    struct pwr_task_graph *graph;
    struct pwr_backend *backend;
    struct pwr_tile_limits limits; /* for all sessions together */
    size_t scratch_bytes;          /* for all workers' rasterizers; 0 for any amount */
    size_t viewer_bytes;           /* for all viewers' state; 0 not to count it */
};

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

struct pwr_tile_engine {
    struct pwr_task_graph *graph;
    struct pwr_backend *backend;
    struct pwr_pool *pool;
    struct pwr_rasterizer_pool *rasterizers;
    struct pwr_tile_memory memory;
    struct pwr_update *update; /* one is enough: each is packed before the next is built */
    struct pwr_delivery_counters deliveries;
};

struct pwr_tile_engine *pwr_tile_engine_create(const struct pwr_tile_engine_params *params);
void pwr_tile_engine_destroy(struct pwr_tile_engine *engine);

/* Where one session's work runs. Whoever is given this keeps its own references. */
struct pwr_tile_context {
    struct pwr_tile_engine *engine;
    struct pwr_task_namespace *tasks;
    struct pwr_raster_cache *cache;
    struct pwr_budget *budget; /* lends to huge tiles; may be NULL */
};

struct pwr_tile_context pwr_tile_context_retain(const struct pwr_tile_context *context);
void pwr_tile_context_release(const struct pwr_tile_context *context);

/* One use of the raster by a task. */
struct pwr_raster_call {
    struct pwr_task *task;
    struct pwr_rasterizer_pool *rasterizers;
    struct pwr_tile_params params;
    struct pwr_tile_result result;
    bool exhausted; /* it was cancelled for want of memory */
};

/* Sets the error for a call that was exhausted. Returns false. */
bool pwr_fail_for_scratch_memory(struct pwr_error *error);

/*
 * For a task's `run`, which should then return: it is run again once `call->result` is set. The
 * caller fills in the records, the place, the area and the pixels.
 */
void pwr_raster_call_start(struct pwr_raster_call *call, struct pwr_task *task,
                           const struct pwr_tile_context *context);
