#include "raster/geometry/path_flattener.h"

#include <float.h>

#include "raster/geometry/dash.h"
#include "raster/geometry/flatten.h"
#include "raster/geometry/stroke.h"

/* How far, in pixels, a segment may stray from its curve. */
#define TOLERANCE 0.1

/*
 * One verb can make thousands of points, so without a limit memory would not follow the input. A
 * tile that sees this many has 16 to a pixel. At the coarsest, no verb makes more than its share.
 */
#define MAX_POINTS (1U << 20)
#define MAX_POINTS_PER_VERB 12
#define COARSENING 16 /* of the tolerance, which leaves a quarter of the points */
#define MAX_COARSENINGS 4

#define MAX_CONVEX_POINTS 32

void pwr_path_flattener_finish(struct pwr_path_flattener *flattener)
{
    pwr_polyline_finish(&flattener->line);
    pwr_polyline_finish(&flattener->dashes);
    pwr_polyline_finish(&flattener->right_side);
    pwr_polyline_finish(&flattener->polygon);
}

static bool winds_clockwise(const struct pwr_polyline *line)
{
    double area = 0;
    for (uint32_t i = 0; i < line->contours.count; i++) {
        const pwr_vector *points = line->points.items + line->contours.items[i].first;
        for (uint32_t j = 2; j < line->contours.items[i].count; j++)
            area += pwr_vector_cross(points[j - 1] - points[0], points[j] - points[0]);
    }
    return area >= 0;
}

/* Adds the inside of `line` to its stroke, wound like the stroke so that the two cannot cancel. */
static void add_inside(const struct pwr_polyline *line, struct pwr_polyline *polygon)
{
    bool clockwise = winds_clockwise(line);
    for (uint32_t i = 0; i < line->contours.count; i++) {
        struct pwr_contour contour = line->contours.items[i];
        pwr_polyline_begin(polygon);
        for (uint32_t j = 0; j < contour.count; j++)
            pwr_polyline_add(
                polygon,
                line->points.items[contour.first + (clockwise ? j : contour.count - 1 - j)]);
        pwr_polyline_end(polygon, true);
    }
}

/* Returns the last of the flattener's polylines that it filled, which may have overflowed. */
static const struct pwr_polyline *attempt(struct pwr_path_flattener *flattener,
                                          const struct pwr_outline *outline,
                                          const struct pwr_flatten_params *params, double tolerance,
                                          uint32_t max_points)
{
    bool dashed = params->style == PWR_STYLE_STROKE && params->stroke.dash;
    bool widened = params->style != PWR_STYLE_FILL && params->stroke.width > 0;
    struct pwr_curve_params flatten = {params->matrix,    tolerance, params->visible,
                                       dashed || widened, dashed,    params->stroke.width / 2.0,
                                       params->shortcuts};
    struct pwr_polyline *result = &flattener->line;
    pwr_polyline_clear(result, max_points);
    pwr_flatten_curves(outline, &flatten, result);
    if (dashed && !pwr_polyline_overflows(result)) {
        pwr_polyline_clear(&flattener->dashes, max_points);
        pwr_dash_apply(params->stroke.dash, result, params->visible, &flattener->dashes);
        result = &flattener->dashes;
    }
    if (widened && !pwr_polyline_overflows(result)) {
        pwr_polyline_clear(&flattener->polygon, max_points);
        pwr_stroke_apply(&params->stroke, result, tolerance, &flattener->right_side,
                         &flattener->polygon);
        if (params->style == PWR_STYLE_STROKE_AND_FILL)
            add_inside(result, &flattener->polygon);
        result = &flattener->polygon;
    }
    return result;
}

/* It turns only one way, and goes right and left only once. Long contours are not worth asking. */
static bool is_convex(const struct pwr_polyline *line)
{
    uint32_t count = line->points.count;
    if (line->contours.count != 1 || count == 0 || count > MAX_CONVEX_POINTS)
        return false;
    const pwr_vector *points = line->points.items;
    count -= count > 1 && pwr_vector_equals(points[0], points[count - 1]);
    if (count <= 3)
        return true;
    pwr_vector before = points[count - 1] - points[count - 2];
    unsigned turns = 0;
    int reversals = 0;
    for (uint32_t i = 0, last = count - 1; i < count && turns != 3; last = i++) {
        pwr_vector way = points[i] - points[last];
        double cross = pwr_vector_cross(before, way);
        turns |= (cross >= 0) | (cross <= 0) << 1;
        reversals += (before[X] > 0) != (way[X] > 0);
        before = way;
    }
    return turns != 3 && reversals <= 2;
}

double pwr_flatten_tolerance(const struct pwr_flatten_params *params)
{
    /* A huge stroke or a very skewed matrix leaves little to cull, so the tolerance widens. */
    struct pwr_box visible = params->visible;
    double span = MAX(visible.right - visible.left, visible.bottom - visible.top);
    return MAX(TOLERANCE / params->scale, isfinite(span) ? span * 1e-8 : 0);
}

struct pwr_polygon pwr_flatten_path(struct pwr_path_flattener *flattener,
                                    const struct pwr_outline *outline,
                                    const struct pwr_flatten_params *params)
{
    double tolerance = pwr_flatten_tolerance(params);
    uint32_t max_points = MAX_POINTS + MAX_POINTS_PER_VERB * outline->verb_count;
    const struct pwr_polyline *result = attempt(flattener, outline, params, tolerance, max_points);
    if (params->exact && pwr_polyline_overflows(result))
        return (struct pwr_polygon){.too_complex = true};

    bool undashed = false;
    for (int tries = 1; pwr_polyline_overflows(result); tries++) {
        if (pwr_scratch_exhausted)
            return (struct pwr_polygon){.too_complex = true};
        struct pwr_flatten_params simpler = *params;
        bool last = tries == MAX_COARSENINGS;
        undashed |= params->stroke.dash && (result == &flattener->dashes || tries > 1);
        simpler.stroke.dash = undashed ? NULL : params->stroke.dash;
        if (result != &flattener->dashes)
            tolerance = last ? FLT_MAX : tolerance * COARSENING;
        result = attempt(flattener, outline, &simpler, tolerance, last ? UINT32_MAX : max_points);
    }
    return (struct pwr_polygon){result->points.items,        result->contours.items,
                                result->points.count,        result->contours.count,
                                .convex = is_convex(result), .undashed = undashed};
}

static struct pwr_box bounds_of(const pwr_vector *points, uint32_t count)
{
    struct pwr_box box = count > 0 ? pwr_box_at(points[0]) : (struct pwr_box){0};
    for (uint32_t i = 1; i < count; i++)
        box = pwr_box_include(box, points[i]);
    return box;
}

struct pwr_cached_polygon *pwr_cached_polygon_create(const struct pwr_polygon *polygon)
{
    uint32_t chunk_count = (MAX(polygon->point_count, 1) - 1) / PWR_CHUNK_POINTS;
    size_t box_count = (size_t)chunk_count + polygon->contour_count;
    size_t size = sizeof(struct pwr_cached_polygon) + box_count * sizeof(struct pwr_box) +
                  polygon->point_count * sizeof(pwr_vector) +
                  polygon->contour_count * sizeof(struct pwr_contour);
    pwr_scratch_borrow(size);
    if (pwr_scratch_exhausted && polygon->point_count > 0)
        return pwr_cached_polygon_create(&(struct pwr_polygon){.too_complex = true});
    struct pwr_cached_polygon *cached = pwr_object_create(size, NULL);
    struct pwr_box *chunks = (struct pwr_box *)(cached + 1);
    pwr_vector *points = (pwr_vector *)(chunks + box_count);
    struct pwr_contour *contours = (struct pwr_contour *)(points + polygon->point_count);
    if (polygon->point_count > 0) {
        memcpy(points, polygon->points, polygon->point_count * sizeof *points);
        memcpy(contours, polygon->contours, polygon->contour_count * sizeof *contours);
    }
    for (uint32_t i = 0; i < chunk_count; i++)
        chunks[i] = bounds_of(points + i * PWR_CHUNK_POINTS, PWR_CHUNK_POINTS + 1);
    for (uint32_t i = 0; i < polygon->contour_count; i++)
        chunks[chunk_count + i] = bounds_of(points + contours[i].first, contours[i].count);
    cached->polygon = *polygon;
    cached->polygon.points = points;
    cached->polygon.contours = contours;
    cached->polygon.chunks = chunks;
    cached->polygon.contour_bounds = chunks + chunk_count;
    cached->size = size;
    return cached;
}
