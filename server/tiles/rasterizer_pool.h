/*
 * The workers' rasterizers, and the scratch memory that they share. Any worker.
 *
 * A tile takes memory from a shared pool as it grows. If the pool is empty it takes the reserve,
 * which has one user at a time, or else sleeps, so some tile always makes progress. Past the
 * reserve it borrows from its session's budget, and past that it fails.
 */
#pragma once

#include "raster/raster.h"
#include "server/tasks/graph.h"

struct pwr_rasterizer_pool;

struct pwr_rasterizer_pool *pwr_rasterizer_pool_create(struct pwr_backend *backend,
                                                       size_t scratch_bytes);

/* After the task graph, whose workers hold the rasterizers. */
void pwr_rasterizer_pool_destroy(struct pwr_rasterizer_pool *rasterizers);

/*
 * As pwr_raster_tile, from the `run` of `task`. Returns false if there was too little memory,
 * which makes the tile's result useless.
 */
bool pwr_rasterizer_pool_raster(struct pwr_rasterizer_pool *rasterizers, struct pwr_task *task,
                                struct pwr_budget *budget, const struct pwr_tile_params *params);

/*
 * Any thread. Makes the tile fail that has borrowed from `budget`, or from any if that is NULL.
 * Returns true while there is such a tile.
 */
bool pwr_rasterizer_pool_recall(struct pwr_rasterizer_pool *rasterizers,
                                const struct pwr_budget *budget);

/* For the tile's `keep_going`, in place of pwr_task_keep_going. */
bool pwr_rasterizer_pool_keep_going(struct pwr_rasterizer_pool *rasterizers, struct pwr_task *task);
