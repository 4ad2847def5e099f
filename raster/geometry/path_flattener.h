/* An outline and a style in, straight segments out: flattening, dashing and stroking in turn. */
#pragma once

#include "codec/paint/model/paint.h"
#include "codec/paint/model/path.h"
#include "raster/geometry/flatten.h"

/* Borrowed contours, in the units of the shape. */
struct pwr_polygon {
    const pwr_vector *points;
    const struct pwr_contour *contours;
    uint32_t point_count, contour_count;
    bool convex;      /* false if that is not known */
    bool undashed;    /* the dashes were too many, and the line is solid */
    bool too_complex; /* it could not be flattened, and is empty */

    /* NULL, or the bounds of each PWR_CHUNK_POINTS points and the one that follows them. */
    const struct pwr_box *chunks;
    const struct pwr_box *contour_bounds; /* NULL, or one for each contour */
};

#define PWR_CHUNK_POINTS 16

/*
 * The index of the point that follows `index`, before `end`. A whole chunk that lies outside `box`
 * is stepped over: the straight line across it is as far outside.
 */
static inline uint32_t pwr_polygon_next(const struct pwr_polygon *polygon, uint32_t index,
                                        uint32_t end, const struct pwr_matrix *matrix,
                                        struct pwr_box box)
{
    if (polygon->chunks && index % PWR_CHUNK_POINTS == 0 && index + PWR_CHUNK_POINTS < end &&
        !pwr_box_touches(pwr_box_map(matrix, polygon->chunks[index / PWR_CHUNK_POINTS]), box))
        return index + PWR_CHUNK_POINTS;
    return index + 1;
}

struct pwr_flatten_params {
    struct pwr_matrix matrix; /* applied to the outline before it is stroked */
    enum pwr_style style;
    struct pwr_stroke stroke; /* at width 0 the result is the line itself, for hairlines */
    double scale;             /* the most pixels to a unit */
    struct pwr_box visible;   /* only this much need be right; allows for the stroke's reach */
    bool exact;               /* give up, rather than simplify */
    struct pwr_shortcuts shortcuts;
};

/* How far a segment may stray from its curve, in the units of the shape. */
double pwr_flatten_tolerance(const struct pwr_flatten_params *params);

/* Scratch memory. Zeroed is ready for use. */
struct pwr_path_flattener {
    struct pwr_polyline line, dashes, right_side, polygon;
};

void pwr_path_flattener_finish(struct pwr_path_flattener *flattener);

/*
 * The result lasts until the flattener's next use. One that would have millions of points, far more
 * than the outline has verbs, is flattened with a wider tolerance or without its dashes.
 */
struct pwr_polygon pwr_flatten_path(struct pwr_path_flattener *flattener,
                                    const struct pwr_outline *outline,
                                    const struct pwr_flatten_params *params);

/* A counted copy of a polygon, with its chunks. */
struct pwr_cached_polygon {
    struct pwr_object object;
    struct pwr_polygon polygon;
    size_t size; /* bytes */
};

struct pwr_cached_polygon *pwr_cached_polygon_create(const struct pwr_polygon *polygon);
