/* The inside of a session's raster cache. */
#pragma once

#include "raster/cache/cache.h"

struct pwr_raster_cache {
    struct pwr_object object;
    struct pwr_lru *strikes;  /* of struct pwr_strike */
    struct pwr_lru *geometry; /* of struct pwr_cached_polygon */
};
