/*
 * The task that makes a rounded preview of a tile that is ready. It starts from the exact form, so
 * that it costs nothing until a viewer on a slow link wants the tile.
 */
#pragma once

#include "server/tiles/store.h"

struct pwr_preview_job {
    struct pwr_task task; /* its owner sets `finish`, and submits it */
    void *owner;
    struct pwr_tile *tile;
    const struct pwr_encoding *exact;

    /* The worker's. */
    struct pwr_encoding *preview; /* NULL if it would save too little */
    int64_t nanoseconds;
};

/* Retains the tile. */
struct pwr_preview_job *pwr_preview_job_create(struct pwr_tile *tile);

/* Gives the tile its preview, unless it has been evicted meanwhile, and frees the job. */
void pwr_preview_job_finish(struct pwr_preview_job *job);
