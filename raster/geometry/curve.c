#include "raster/geometry/curve.h"

void pwr_curve_split(const struct pwr_curve *curve, struct pwr_curve halves[2])
{
    const pwr_vector *p = curve->points;
    double pull = curve->weight / (1 + curve->weight);
    pwr_vector before = pwr_vector_mix(p[0], p[1], pull);
    pwr_vector after = pwr_vector_mix(p[curve->last], p[curve->last - 1], pull);
    if (curve->last == 2) {
        pwr_vector middle = pwr_vector_mix(before, after, 0.5);
        double weight = sqrt((1 + curve->weight) / 2);
        halves[0] = (struct pwr_curve){{p[0], before, middle}, 2, weight};
        halves[1] = (struct pwr_curve){{middle, after, p[2]}, 2, weight};
        return;
    }
    pwr_vector between = pwr_vector_mix(p[1], p[2], 0.5);
    pwr_vector left = pwr_vector_mix(before, between, 0.5);
    pwr_vector right = pwr_vector_mix(after, between, 0.5);
    pwr_vector middle = pwr_vector_mix(left, right, 0.5);
    halves[0] = (struct pwr_curve){{p[0], before, left, middle}, 3, 1};
    halves[1] = (struct pwr_curve){{middle, right, after, p[3]}, 3, 1};
}

/* Gravesen's estimate: the length lies between the chord's and the control polygon's. */
double pwr_curve_length(struct pwr_curve curve, double tolerance)
{
    double chord = pwr_vector_distance(curve.points[0], curve.points[curve.last]);
    double polygon = 0;
    for (int i = 0; i < curve.last; i++)
        polygon += pwr_vector_distance(curve.points[i], curve.points[i + 1]);
    double slack = polygon - chord;
    if (!(slack * slack > MAX(tolerance, polygon * 1e-12) * polygon / 64))
        return chord + slack / (curve.last == 3 ? 2 : 3);

    struct pwr_curve halves[2];
    pwr_curve_split(&curve, halves);
    return pwr_curve_length(halves[0], tolerance) + pwr_curve_length(halves[1], tolerance);
}
