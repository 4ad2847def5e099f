/*
 * The workers' rasterizers, and the scratch memory that they share. Any worker.
 *
 * Tiles draw on a pool as they grow. One that finds it empty takes the reserve, which has one user
 * at a time, or else sleeps. So some tile always goes on, however many workers there are. Past the
 * reserve it borrows from its session's budget, and past that it fails.
 */
#pragma once

#include "server/tiles/engine.h"

struct pwr_workshop;

struct pwr_workshop *pwr_workshop_create(struct pwr_backend *backend, size_t scratch_bytes);

/* After the task graph, whose workers hold the rasterizers. */
void pwr_workshop_destroy(struct pwr_workshop *workshop);

/*
 * As pwr_raster_tile, from the `run` of `task`. Returns false if there was too little memory,
 * which makes the tile's result useless.
 */
bool pwr_workshop_raster(struct pwr_workshop *workshop, struct pwr_task *task,
                         struct pwr_budget *budget, const struct pwr_tile_params *params);

/* For the tile's `keep_going`, in place of pwr_task_keep_going. */
bool pwr_workshop_keep_going(struct pwr_workshop *workshop, struct pwr_task *task);
