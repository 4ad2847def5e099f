/* Contours of straight segments: what flattening, dashing and stroking pass to one another. */
#pragma once

#include "codec/base/array.h"
#include "codec/base/scratch.h"
#include "raster/geometry/vector.h"

struct pwr_contour {
    uint32_t first, count; /* points */
    bool closed;           /* for a stroke, which then repeats its first point at the end */
};

/* The piece of the true curve that ends at a point, as a stroke needs to know it. */
struct pwr_heading {
    pwr_vector start, end; /* unit tangents */
    double length;
    bool smooth; /* it starts inside a curve, where the paint's join does not apply */
};

/* Zeroed is empty. */
struct pwr_polyline {
    PWR_ARRAY(pwr_vector) points;
    PWR_ARRAY(struct pwr_contour) contours;

    /* One for each point of a stroked line. A contour's first only gives a dot's direction. */
    PWR_ARRAY(struct pwr_heading) headings;

    uint32_t max_points; /* past this, whoever adds to it stops soon, and the result is useless */
};

static inline bool pwr_polyline_overflows(const struct pwr_polyline *polyline)
{
    return polyline->points.count > polyline->max_points || pwr_scratch_exhausted;
}

static inline void pwr_polyline_clear(struct pwr_polyline *polyline, uint32_t max_points)
{
    polyline->max_points = max_points;
    polyline->points.count = polyline->contours.count = polyline->headings.count = 0;
}

static inline void pwr_polyline_finish(struct pwr_polyline *polyline)
{
    g_free(polyline->points.items);
    g_free(polyline->contours.items);
    g_free(polyline->headings.items);
}

static inline void pwr_polyline_begin(struct pwr_polyline *polyline)
{
    *pwr_array_push(&polyline->contours) = (struct pwr_contour){polyline->points.count, 0, false};
}

static inline void pwr_polyline_add(struct pwr_polyline *polyline, pwr_vector point)
{
    *pwr_array_push(&polyline->points) = point;
}

/* The heading comes in parts, because copying one that was just built would stall on its stores. */
static inline void pwr_polyline_add_headed(struct pwr_polyline *polyline, pwr_vector point,
                                           pwr_vector start, pwr_vector end, double length,
                                           bool smooth)
{
    pwr_polyline_add(polyline, point);
    struct pwr_heading *heading = pwr_array_push(&polyline->headings);
    heading->start = start;
    heading->end = end;
    heading->length = length;
    heading->smooth = smooth;
}

static inline void pwr_polyline_end(struct pwr_polyline *polyline, bool closed)
{
    struct pwr_contour *contour = pwr_array_last(&polyline->contours);
    contour->count = polyline->points.count - contour->first;
    contour->closed = closed;
}
