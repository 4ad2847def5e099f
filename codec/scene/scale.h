/* Everything about a view, but for its position, that a layer's pixels may depend on. */
#pragma once

#include <stdbool.h>

struct pwr_scale {
    double x, y;        /* device pixels per layer unit */
    double pixel_ratio; /* device pixels per CSS pixel */
    double zoom;        /* CSS pixels per scene unit, as zoom ranges count it */
};

/* That of a layer in scene units, drawn at `scale` both ways with a pixel ratio of 1. */
static inline struct pwr_scale pwr_scale_uniform(double scale)
{
    return (struct pwr_scale){scale, scale, 1, scale};
}

/*
 * That of a layer in scene units. The zoom is rounded to a float, as the ends of a draw's range of
 * zooms are, so that a zoom of 3 is still 3 after it has been multiplied by the ratio.
 */
static inline struct pwr_scale pwr_scale_of(double x, double y, double pixel_ratio)
{
    return (struct pwr_scale){x, y, pixel_ratio, (float)((x > y ? x : y) / pixel_ratio)};
}

static inline bool pwr_scale_equal(struct pwr_scale a, struct pwr_scale b)
{
    return a.x == b.x && a.y == b.y && a.pixel_ratio == b.pixel_ratio && a.zoom == b.zoom;
}
