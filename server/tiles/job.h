/* The task that makes one tile: raster, on top of an older tile if it can, then encoding. */
#pragma once

#include "raster/prepare/text/extracted_glyphs.h"
#include "server/tiles/engine.h"
#include "server/tiles/tree.h"

struct pwr_tile_job {
    struct pwr_task task; /* its owner sets `finish`, and submits it */
    void *owner;
    GList link; /* the owner's */
    struct pwr_tile *tile;

    const struct pwr_tile_context *context;
    const struct pwr_tree *tree;
    struct pwr_atlas *atlas;
    uint64_t seed;
    bool thorough; /* for a slow link; its owner sets it */
    bool partial;
    const struct pwr_encoding *base;           /* the older tile; NULL if it is all `patch.color` */
    struct pwr_delta versions[PWR_MAX_DELTAS]; /* the exact forms that viewers may hold */
    struct pwr_glyph_extraction extraction;
    struct pwr_patch patch;
    struct pwr_tile_body body; /* in place of the patch, if the back end has encoded it */
    struct pwr_raster_call call;

    bool done; /* if so, the rest is its result */
    struct pwr_tile_content content;
    struct pwr_tile_forms forms;
    int64_t encode_nanoseconds;
};

/* Retains the tile and the tree, in which `layer` is an index. Borrows `context`. */
struct pwr_tile_job *pwr_tile_job_create(const struct pwr_tile_context *context,
                                         struct pwr_tile *tile, const struct pwr_tree *tree,
                                         size_t layer);

/* Makes the tile ready if the job is done, and frees the job. */
void pwr_tile_job_finish(struct pwr_tile_job *job);

/* The encoder of the worker that is running `task`. */
struct pwr_tile_encoder *pwr_task_tile_encoder(struct pwr_task *task);
