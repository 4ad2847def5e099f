/* Bounds that are never too small, whatever the magnitudes. Private to codec/paint. */
#pragma once

#include "codec/paint/model/record.h"

/* A Gaussian blur is cut off this many sigmas out. */
#define PWR_BLUR_REACH 3

/* True for bounds that hold no point at all, unlike those of a line. */
static inline bool pwr_bounds_are_nothing(struct pwr_rect bounds)
{
    return !(bounds.left <= bounds.right && bounds.top <= bounds.bottom);
}

/* These keep NOTHING and EVERYTHING as they are, and round outward. */
struct pwr_rect pwr_bounds_intersect(struct pwr_rect a, struct pwr_rect b);
struct pwr_rect pwr_bounds_outset(struct pwr_rect bounds, double x, double y);
struct pwr_rect pwr_bounds_map(const struct pwr_matrix *matrix, struct pwr_rect bounds);

/* In the shape's units, with the paint's stroke but not its blur. */
struct pwr_rect pwr_bounds_of_shape(const struct pwr_shape *shape, const struct pwr_paint *paint);

/* In the record's units, before the clip. Not for INSTANCES, whose index knows better. */
struct pwr_rect pwr_bounds_of_draw(const struct pwr_draw *draw);
