/* The colour scale of a density, which its draw and its legend share. */
#pragma once

#include "client/plot/points.h"

/* A paintwire_density that has been checked, with its defaults filled in. */
struct pwr_density_style {
    struct pwr_density density; /* without its chunks and its colours, but with their count */
    uint32_t colors[PWR_MAX_DENSITY_COLORS]; /* 0xRRGGBBAA */
};

/* `given` may be NULL. */
bool pwr_density_style_init(struct pwr_density_style *style, const paintwire_points *points,
                            const paintwire_density *given, struct pwr_error *error);
