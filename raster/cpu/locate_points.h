/* Finds the pixel that each of many points falls in. Built for every instruction set. */
#pragma once

#include "codec/base/geometry.h"

/* A window of pixels, with a border of one pixel that takes all points outside it. */
struct pwr_point_window {
    struct pwr_matrix matrix; /* from the points' units to the pixels of the whole layer */
    double left, top;         /* of the border */
    int32_t stride, rows;     /* with the border */
};

/* Never decreases as `a x` or `b y` grows, so the corners of some points' bounds bound the result.
 */
static inline double pwr_pixel_coordinate(double a, double x, double b, double y, double offset)
{
    return floor(a * x + b * y + offset);
}

/* Writes the index of each point's pixel. */
typedef void pwr_locate_points(const struct pwr_point_window *window, const float *x,
                               const float *y, uint32_t count, uint32_t *cells);

pwr_locate_points pwr_locate_points_baseline, pwr_locate_points_avx2, pwr_locate_points_avx512;
