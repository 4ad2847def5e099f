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

/* Writes the index of each point's pixel. It is quicker if they are known to be in the window. */
typedef void pwr_locate_points(const struct pwr_point_window *window, const float *x,
                               const float *y, uint32_t count, bool are_inside, uint32_t *cells);

pwr_locate_points pwr_locate_points_baseline, pwr_locate_points_avx2, pwr_locate_points_avx512;

struct pwr_point_split {
    uint32_t right, below, both;
};

/* Counts the points that an upright `matrix` maps to `column` or beyond, and to `row` or beyond. */
typedef struct pwr_point_split pwr_split_points(const struct pwr_matrix *matrix, const float *x,
                                                const float *y, uint32_t count, double column,
                                                double row);

pwr_split_points pwr_split_points_baseline, pwr_split_points_avx2, pwr_split_points_avx512;
