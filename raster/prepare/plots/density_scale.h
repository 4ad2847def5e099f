/*
 * How a density's counts or means become colours at one scale, and how far its points spread. A
 * counted, immutable object that all of the draw's tiles share.
 */
#pragma once

#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/plots/probes.h"

#define PWR_DENSITY_LEVELS 256
#define PWR_TABULATED_COUNTS 4096

struct pwr_density_scale {
    struct pwr_object object;
    int32_t radius; /* pixels */
    uint8_t count_levels[PWR_TABULATED_COUNTS];

    /* A value, or its logarithm, is placed between two knots. There is at least one. */
    bool is_log;
    uint32_t knot_count;
    struct pwr_scale_knot {
        double value, level;
    } knots[PWR_MAX_PROBES];
};

/* Returns a reference. `matrix` maps to the layer's pixels. */
const struct pwr_density_scale *pwr_density_scale_find(struct pwr_rasterizer *rasterizer,
                                                       const struct pwr_density *density,
                                                       const struct pwr_matrix *matrix,
                                                       int32_t max_radius);

uint8_t pwr_density_scale_level(const struct pwr_density_scale *scale, double value);
