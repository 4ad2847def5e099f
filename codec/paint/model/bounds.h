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

/*
 * Cuts the bounds of something that reaches beyond them by a number of pixels. From outside the
 * clip it still reaches in at a small enough scale, so it keeps the nearest part of the edge.
 */
struct pwr_rect pwr_bounds_clamp(struct pwr_rect bounds, struct pwr_rect clip);

/* How far from the origin the bounds reach along either axis. */
double pwr_bounds_radius(struct pwr_rect bounds);

/* In the shape's units, with the paint's stroke if that is in them too, but not with its blur. */
struct pwr_rect pwr_bounds_of_shape(const struct pwr_shape *shape, const struct pwr_paint *paint);

/* An outset that is too large to keep makes the bounds EVERYTHING. */
void pwr_draw_set_bounds(struct pwr_draw *draw, struct pwr_rect bounds, double outset);

/* Sets its bounds, before the clip, and its outset. Not for INSTANCES, whose index knows better. */
void pwr_draw_measure(struct pwr_draw *draw);
