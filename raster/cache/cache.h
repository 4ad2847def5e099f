/*
 * What the raster keeps for one session: its strikes and its flattened geometry. A counted object
 * that any number of workers share. It purges itself, and a picture never depends on its budgets.
 */
#pragma once

#include "raster/cache/object_cache.h"

struct pwr_raster_cache {
    struct pwr_object object;
    struct pwr_object_cache *strikes;  /* of struct pwr_strike */
    struct pwr_object_cache *geometry; /* of struct pwr_cached_polygon and struct pwr_walk_plan */
};

struct pwr_raster_cache_params {
    size_t strike_bytes;
    size_t geometry_bytes;
    struct pwr_budget *budget; /* the session's, which both draw on; may be NULL */
};

struct pwr_raster_cache *pwr_raster_cache_create(const struct pwr_raster_cache_params *params);
