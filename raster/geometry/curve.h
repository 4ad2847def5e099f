/* One conic or cubic Bézier curve. A quadratic is a conic of weight 1. */
#pragma once

#include "raster/geometry/vector.h"

struct pwr_curve {
    struct pwr_vector points[4];
    int last;      /* the index of the end point: 2 or 3 */
    double weight; /* 1 for a cubic */
};

static inline struct pwr_vector pwr_curve_point(const struct pwr_curve *curve, double t)
{
    const struct pwr_vector *p = curve->points;
    double s = 1 - t;
    if (curve->last == 3) {
        struct pwr_vector sum = pwr_vector_scale(p[0], s * s * s);
        sum = pwr_vector_step(pwr_vector_step(sum, p[1], 3 * s * s * t), p[2], 3 * s * t * t);
        return pwr_vector_step(sum, p[3], t * t * t);
    }
    double pull = 2 * s * t * curve->weight;
    struct pwr_vector sum = pwr_vector_step(pwr_vector_scale(p[0], s * s), p[1], pull);
    return pwr_vector_scale(pwr_vector_step(sum, p[2], t * t), 1 / (s * s + pull + t * t));
}

/* A unit vector, or zero at a cusp. */
struct pwr_vector pwr_curve_tangent(const struct pwr_curve *curve, double t);

void pwr_curve_split(const struct pwr_curve *curve, struct pwr_curve halves[2]);

/* The bounds of the control points, which hold the curve. */
struct pwr_box pwr_curve_hull(const struct pwr_curve *curve);

/* How many equal steps of t keep the chords within `tolerance`. Infinite if it must be split. */
double pwr_curve_steps(const struct pwr_curve *curve, double tolerance);

double pwr_curve_length(const struct pwr_curve *curve, double tolerance);
