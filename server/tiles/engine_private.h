/* The engine, as the rest of this folder sees it. */
#pragma once

#include <time.h>

#include "raster/composite/patch.h"
#include "server/tiles/engine.h"
#include "server/tiles/memory.h"
#include "server/tiles/rasterizer_pool.h"

struct pwr_tile_engine {
    struct pwr_task_graph *graph;
    struct pwr_backend *backend;
    struct pwr_pool *pool;
    struct pwr_rasterizer_pool *rasterizers;
    struct pwr_tile_memory memory;
    struct pwr_update *update; /* one is enough: each is packed before the next is built */
    struct pwr_delivery_counters deliveries;
};

struct pwr_tile_context pwr_tile_context_retain(const struct pwr_tile_context *context);
void pwr_tile_context_release(const struct pwr_tile_context *context);

/* The processor time that this thread has had. */
static inline int64_t pwr_thread_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* One use of the raster by a task. */
struct pwr_raster_call {
    struct pwr_task *task;
    struct pwr_rasterizer_pool *rasterizers;
    struct pwr_tile_params params;
    struct pwr_tile_result result;
    bool exhausted; /* it was cancelled for want of memory */
};

/* Says why a call was exhausted. Returns false. */
bool pwr_fail_for_scratch_memory(struct pwr_error *error);

/*
 * For a task's `run`, which should then return: it is run again once `call->result` is set. The
 * caller fills in the records, the place, the area and the pixels.
 */
void pwr_raster_call_start(struct pwr_raster_call *call, struct pwr_task *task,
                           const struct pwr_tile_context *context);
