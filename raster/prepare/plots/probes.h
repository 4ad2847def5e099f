/*
 * A survey of the pixels that a density occupies at one scale, in all tiles together. Counting them
 * all would cost as much as drawing the whole cloud, however little of it shows, so some points are
 * chosen and their pixels are counted. The choice depends on nothing but the draw and
 * scale.
 */
#pragma once

#include "raster/prepare/plots/point_counts.h"

#define PWR_MAX_PROBES 1024
#define PWR_UNKNOWN_CLEARANCE (-1)

struct pwr_probe {
    pwr_vector pixel;
    double weight;     /* how many occupied pixels it stands for */
    double value;      /* its count, or its mean if the scale equalizes those */
    int32_t clearance; /* rings of empty pixels around it, or PWR_UNKNOWN_CLEARANCE */
};

struct pwr_probe_params {
    const struct pwr_density *density;
    const struct pwr_instruction_set *simd;
    struct pwr_matrix matrix; /* to the layer's pixels */
    int32_t max_clearance;
};

/* Returns how many there are, each in a pixel of its own. A small cloud has one in every pixel. */
uint32_t pwr_probes_take(const struct pwr_probe_params *params,
                         struct pwr_probe probes[PWR_MAX_PROBES]);
