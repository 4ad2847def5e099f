#include "raster/geometry/curve.h"

struct pwr_vector pwr_curve_tangent(const struct pwr_curve *curve, double t)
{
    const struct pwr_vector *p = curve->points;
    /* A control point may lie on an end point, so look from just inside the ends. */
    t = CLAMP(t, 1e-7, 1 - 1e-7);
    double s = 1 - t;
    struct pwr_vector first = pwr_vector_subtract(p[1], p[0]);
    struct pwr_vector last = pwr_vector_subtract(p[curve->last], p[curve->last - 1]);
    struct pwr_vector middle = curve->last == 3
                                   ? pwr_vector_scale(pwr_vector_subtract(p[2], p[1]), 2)
                                   : pwr_vector_subtract(p[2], p[0]);
    struct pwr_vector ends = pwr_vector_step(pwr_vector_scale(first, s * s), last, t * t);
    return pwr_vector_normalize(
        pwr_vector_step(pwr_vector_scale(ends, curve->weight), middle, s * t));
}

void pwr_curve_split(const struct pwr_curve *curve, struct pwr_curve halves[2])
{
    const struct pwr_vector *p = curve->points;
    double pull = curve->weight / (1 + curve->weight);
    struct pwr_vector before = pwr_vector_mix(p[0], p[1], pull);
    struct pwr_vector after = pwr_vector_mix(p[curve->last], p[curve->last - 1], pull);
    if (curve->last == 2) {
        struct pwr_vector middle = pwr_vector_mix(before, after, 0.5);
        double weight = sqrt((1 + curve->weight) / 2);
        halves[0] = (struct pwr_curve){{p[0], before, middle}, 2, weight};
        halves[1] = (struct pwr_curve){{middle, after, p[2]}, 2, weight};
        return;
    }
    struct pwr_vector between = pwr_vector_mix(p[1], p[2], 0.5);
    struct pwr_vector left = pwr_vector_mix(before, between, 0.5);
    struct pwr_vector right = pwr_vector_mix(after, between, 0.5);
    struct pwr_vector middle = pwr_vector_mix(left, right, 0.5);
    halves[0] = (struct pwr_curve){{p[0], before, left, middle}, 3, 1};
    halves[1] = (struct pwr_curve){{middle, right, after, p[3]}, 3, 1};
}

struct pwr_box pwr_curve_hull(const struct pwr_curve *curve)
{
    struct pwr_box hull = pwr_box_at(curve->points[0]);
    for (int i = 1; i <= curve->last; i++)
        hull = pwr_box_include(hull, curve->points[i]);
    return hull;
}

static double squared_second_difference(const struct pwr_vector p[3])
{
    struct pwr_vector difference = {p[0].x - 2 * p[1].x + p[2].x, p[0].y - 2 * p[1].y + p[2].y};
    return pwr_vector_dot(difference, difference);
}

/* Wang's formula. It suits a conic only while that is nearly a parabola or a quarter circle. */
double pwr_curve_steps(const struct pwr_curve *curve, double tolerance)
{
    if (curve->weight < 0.7 || curve->weight > 1.1)
        return INFINITY;
    double bend = squared_second_difference(curve->points);
    if (curve->last == 3)
        bend = 9 * MAX(bend, squared_second_difference(curve->points + 1));
    return sqrt(sqrt(bend) / (4 * tolerance));
}

/* Gravesen's estimate: the length lies between the chord's and the control polygon's. */
double pwr_curve_length(const struct pwr_curve *curve, double tolerance)
{
    double chord = pwr_vector_distance(curve->points[0], curve->points[curve->last]);
    double polygon = 0;
    for (int i = 0; i < curve->last; i++)
        polygon += pwr_vector_distance(curve->points[i], curve->points[i + 1]);
    double slack = polygon - chord;
    if (!(slack * slack > MAX(tolerance, polygon * 1e-12) * polygon / 64))
        return chord + slack / (curve->last == 3 ? 2 : 3);

    struct pwr_curve halves[2];
    pwr_curve_split(curve, halves);
    return pwr_curve_length(&halves[0], tolerance) + pwr_curve_length(&halves[1], tolerance);
}
