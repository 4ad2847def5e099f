/* Which cells one viewport wants of a tree, and how urgently. */
#pragma once

#include "codec/scene/view.h"
#include "server/tiles/tree.h"

#define PWR_PLAN_MAX_VISIBLE (1 << 17) /* cells, over all layers */

struct pwr_plan_params {
    struct pwr_view view;
    struct pwr_point velocity; /* pixels a second */
    bool gesture;
    size_t max_cells; /* nothing is prepainted beyond this many; 0 for only what is visible */
};

struct pwr_planned_cell {
    struct pwr_scale scale; /* of the tiling */
    uint32_t layer;
    int32_t column, row;
    enum pwr_bin bin;
    bool low_resolution;
    int64_t distance;
};

/* Appends each struct pwr_planned_cell, most urgent first. False if too many are visible. */
bool pwr_plan(const struct pwr_plan_params *params, const struct pwr_tree *tree, GArray *planned);

/* Changes when the plan is worth making again. A scroll within the same cells leaves it alone. */
uint64_t pwr_plan_signature(const struct pwr_plan_params *params, const struct pwr_tree *tree);
