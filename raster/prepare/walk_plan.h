/*
 * What a walk of one list came to on one canvas: the draws that it visited, and the parts of the
 * flat runs that stood in for the others. The session's geometry cache keeps a plan that has any
 * such part, so that the same tile at the same scale needs no query, and no work for those draws.
 */
#pragma once

#include "raster/prepare/canvas/flat_run.h"
#include "raster/prepare/walk.h"

/* A counted object. */
struct pwr_walk_plan {
    struct pwr_object object;
    uint32_t step_count;
    struct pwr_plan_step steps[];
};

/* All that a plan depends on. It has no padding. */
struct pwr_plan_key {
    uint64_t record; /* the serial of the one that owns the list, or 0 if that is not known */
    const struct pwr_draw_list *list;
    struct pwr_matrix matrix;
    struct pwr_screen screen; /* zeroed unless the list follows the zoom */
    struct pwr_box frame;
    int32_t width, height; /* of the canvas */
    double reduction;
    struct pwr_irect scissor;
    uint64_t max_run_cost;
};

/* Before the scope's first draw. */
void pwr_plan_key_init(struct pwr_plan_key *key, const struct pwr_scope *scope);

/* Returns a new reference, or NULL. */
const struct pwr_walk_plan *pwr_walk_plan_find(const struct pwr_scope *scope,
                                               const struct pwr_plan_key *key);

/* A plan that is being made. Its steps are on top of the rasterizer's stack of them. */
struct pwr_plan_recorder {
    const struct pwr_scope *scope;
    uint32_t first_step;
    size_t part_bytes;
};

struct pwr_plan_recorder pwr_plan_recorder_begin(const struct pwr_scope *scope);
void pwr_plan_recorder_add(struct pwr_plan_recorder *recorder, struct pwr_plan_step step);

/* Offers the plan to the cache, unless the tile was stopped, or the plan has no part. */
void pwr_plan_recorder_end(const struct pwr_plan_recorder *recorder,
                           const struct pwr_plan_key *key);
