/* One conic or cubic Bézier curve. A quadratic is a conic of weight 1. */
#pragma once

#include "raster/geometry/vector.h"

struct pwr_curve {
    pwr_vector points[4];
    int last;      /* the index of the end point: 2 or 3 */
    double weight; /* 1 for a cubic */
};

/* In powers of t. A conic's point is this over 1 + bulge t (1 - t). */
struct pwr_polynomial {
    pwr_vector start, terms[3]; /* the terms are those of t, t^2 and t^3, from the start */
    double bulge;
};

static inline struct pwr_polynomial pwr_curve_expand(const struct pwr_curve *curve)
{
    const pwr_vector *p = curve->points;
    pwr_vector whole = p[curve->last] - p[0];
    if (curve->last == 2) {
        pwr_vector pull = (p[1] - p[0]) * (2 * curve->weight);
        return (struct pwr_polynomial){p[0], {pull, whole - pull}, 2 * curve->weight - 2};
    }
    pwr_vector first = (p[1] - p[0]) * 3;
    pwr_vector middle = (p[2] - p[1]) * 3;
    return (struct pwr_polynomial){p[0], {first, middle - first, whole - middle}, 0};
}

static inline pwr_vector pwr_polynomial_point(const struct pwr_polynomial *curve, double t)
{
    pwr_vector way = ((curve->terms[2] * t + curve->terms[1]) * t + curve->terms[0]) * t;
    return curve->start + (curve->bulge == 0 ? way : way / (1 + curve->bulge * t * (1 - t)));
}

/* A unit vector, or zero at a cusp. */
static inline pwr_vector pwr_curve_tangent(const struct pwr_curve *curve, double t)
{
    const pwr_vector *p = curve->points;
    /* A control point may lie on an end point, so look from just inside the ends. */
    t = pwr_clamp(t, 1e-7, 1 - 1e-7);
    double s = 1 - t;
    pwr_vector middle = curve->last == 3 ? (p[2] - p[1]) * 2 : p[2] - p[0];
    pwr_vector ends = (p[1] - p[0]) * (s * s) + (p[curve->last] - p[curve->last - 1]) * (t * t);
    return pwr_vector_normalize(ends * curve->weight + middle * (s * t));
}

/* The bounds of the control points, which hold the curve. */
static inline struct pwr_box pwr_curve_hull(const struct pwr_curve *curve)
{
    const pwr_vector *p = curve->points;
    return pwr_box_include(pwr_box_include(pwr_box_include(pwr_box_at(p[0]), p[1]), p[2]),
                           p[curve->last]);
}

/*
 * How many equal steps of t keep the chords within `tolerance`, by Wang's formula. That suits a
 * conic only while it is nearly a parabola or a quarter circle; another must be split.
 */
static inline float pwr_curve_steps(const struct pwr_curve *curve, double tolerance)
{
    const pwr_vector *p = curve->points;
    if (curve->weight < 0.7 || curve->weight > 1.1)
        return INFINITY;
    pwr_vector first = p[0] - p[1] + (p[2] - p[1]);
    pwr_vector second = curve->last == 3 ? p[1] - p[2] + (p[3] - p[2]) : first;
    first *= first;
    second *= second;
    pwr_vector bends = (pwr_vector){first[X], second[X]} + (pwr_vector){first[Y], second[Y]};
    double bend = pwr_vector_max(bends, (pwr_vector){bends[Y], bends[X]})[X];
    return sqrtf(
        sqrtf((float)(bend * ((curve->last == 3 ? 9 : 1) / (16 * tolerance * tolerance)))));
}

void pwr_curve_split(const struct pwr_curve *curve, struct pwr_curve halves[2]);

double pwr_curve_length(struct pwr_curve curve, double tolerance);
