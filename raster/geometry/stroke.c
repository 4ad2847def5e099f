/* A stroke is its left edge, traced along the line and then again along the reversed line. */
#include "raster/geometry/stroke.h"

/* Of the tolerance. A small circle shows its flat sides sooner than a long curve does. */
#define ARC_SHARE 0.6

struct stroker {
    const struct pwr_stroke *stroke;
    double radius, tolerance;
    double step_cosine, step_sine; /* of the angle between the points of a round join */
    struct pwr_polyline *polygon;
};

/* One contour, seen in one of its two directions. */
struct side {
    const struct pwr_vector *points;
    const struct pwr_heading *headings;
    int segment_count;
    bool reversed;
};

/* Where two segments meet. */
struct corner {
    struct pwr_vector point, before, after; /* the tangents */
    double room;                            /* the shorter segment's length */
    enum pwr_join join;
};

/* Adds the point on the left of `point`, as seen along `direction`. */
static inline void add_beside(const struct stroker *stroker, struct pwr_vector point,
                              struct pwr_vector direction)
{
    struct pwr_vector left = {direction.y, -direction.x};
    pwr_polyline_add(stroker->polygon, pwr_vector_step(point, left, stroker->radius));
}

/* Turns clockwise from one tangent to another, by at most half a circle, ends included. */
static void add_arc(const struct stroker *stroker, struct pwr_vector center, struct pwr_vector from,
                    struct pwr_vector to)
{
    add_beside(stroker, center, from);
    while (pwr_vector_dot(from, to) < stroker->step_cosine) {
        from = (struct pwr_vector){from.x * stroker->step_cosine - from.y * stroker->step_sine,
                                   from.x * stroker->step_sine + from.y * stroker->step_cosine};
        add_beside(stroker, center, from);
    }
    add_beside(stroker, center, to);
}

/* True if the two edges can simply meet at one point. */
static bool edges_meet(const struct stroker *stroker, const struct corner *corner, double cosine,
                       double sine)
{
    /* Inside, that point lies radius * tan(angle / 2) back along each segment. */
    if (sine < 0)
        return -2 * sine * stroker->radius < corner->room * (1 + cosine);
    double limit = stroker->stroke->miter_limit;
    if (corner->join == PWR_JOIN_MITER && limit * limit * (1 + cosine) >= 2)
        return true;
    return stroker->radius * (1 - cosine) < 2 * stroker->tolerance && cosine > 0.5;
}

static void add_join(const struct stroker *stroker, const struct corner *corner)
{
    if (corner->before.x == corner->after.x && corner->before.y == corner->after.y) {
        add_beside(stroker, corner->point, corner->before);
        return;
    }
    double cosine = pwr_vector_dot(corner->before, corner->after);
    double sine = pwr_vector_cross(corner->before, corner->after);
    if (cosine > -1 + 1e-12 && edges_meet(stroker, corner, cosine, sine)) {
        struct pwr_vector bisector = pwr_vector_step(corner->before, corner->after, 1);
        add_beside(stroker, corner->point, pwr_vector_scale(bisector, 1 / (1 + cosine)));
    } else if (sine >= 0 && corner->join == PWR_JOIN_ROUND) {
        add_arc(stroker, corner->point, corner->before, corner->after);
    } else {
        add_beside(stroker, corner->point, corner->before);
        /* Going through the corner keeps short segments whole, at the price of an overlap. */
        if (sine < 0)
            pwr_polyline_add(stroker->polygon, corner->point);
        add_beside(stroker, corner->point, corner->after);
    }
}

/* From the left of `point` round to its right. */
static void add_cap(const struct stroker *stroker, struct pwr_vector point,
                    struct pwr_vector direction)
{
    struct pwr_vector back = pwr_vector_scale(direction, -1);
    if (stroker->stroke->cap == PWR_CAP_ROUND) {
        add_arc(stroker, point, direction, back);
        return;
    }
    if (stroker->stroke->cap == PWR_CAP_SQUARE)
        point = pwr_vector_step(point, direction, stroker->radius);
    add_beside(stroker, point, direction);
    add_beside(stroker, point, back);
}

/* The corner at the end of segment `index`, counted from 1 in the contour's own direction. */
static struct corner corner_after(const struct stroker *stroker, const struct side *side, int index)
{
    const struct pwr_heading *first = &side->headings[index];
    const struct pwr_heading *second = &side->headings[index < side->segment_count ? index + 1 : 1];
    struct corner corner = {side->points[index], first->end, second->start,
                            MIN(first->length, second->length),
                            second->smooth ? PWR_JOIN_ROUND : stroker->stroke->join};
    if (side->reversed) {
        corner.before = pwr_vector_scale(second->start, -1);
        corner.after = pwr_vector_scale(first->end, -1);
    }
    return corner;
}

/*
 * Where the curve turns tighter than the stroke is wide, the normals cross and the inner edge runs
 * backward, which would unwind what lies beyond the crossing. A loop round that part restores it.
 */
static inline void add_fold(const struct stroker *stroker, const struct side *side, int index)
{
    const struct pwr_heading *heading = &side->headings[index];
    double direction = side->reversed ? -1 : 1;
    double sine = -direction * pwr_vector_cross(heading->start, heading->end);
    if (sine * stroker->radius <= heading->length)
        return;
    struct pwr_vector from = side->points[index - !side->reversed];
    struct pwr_vector before =
        pwr_vector_scale(side->reversed ? heading->end : heading->start, direction);
    struct pwr_vector after =
        pwr_vector_scale(side->reversed ? heading->start : heading->end, direction);
    struct pwr_vector to = side->points[index - side->reversed];
    double depth = pwr_vector_dot(pwr_vector_subtract(to, from), after) / sine;
    struct pwr_vector to_crossing = pwr_vector_scale(before, depth / stroker->radius);
    add_beside(stroker, from, to_crossing);
    add_beside(stroker, to, after);
    add_beside(stroker, from, before);
    add_beside(stroker, from, to_crossing);
}

/* Each segment, and the corner that follows it. An open contour's last has a cap instead. */
static void add_side(const struct stroker *stroker, const struct side *side, bool closed)
{
    int count = side->segment_count;
    for (int i = 1; i <= count && !pwr_polyline_overflows(stroker->polygon); i++) {
        int index = side->reversed ? count + 1 - i : i;
        add_fold(stroker, side, index);
        if (i < count || closed) {
            int first = index - side->reversed;
            struct corner corner = corner_after(stroker, side, first > 0 ? first : count);
            add_join(stroker, &corner);
        }
    }
}

static void stroke_contour(const struct stroker *stroker, struct side side, bool closed)
{
    struct side back = side;
    back.reversed = true;
    int last = side.segment_count;
    pwr_polyline_begin(stroker->polygon);
    if (closed && last > 0) {
        add_side(stroker, &side, true);
        pwr_polyline_end(stroker->polygon, true);
        pwr_polyline_begin(stroker->polygon);
        add_side(stroker, &back, true);
    } else {
        add_side(stroker, &side, false);
        add_cap(stroker, side.points[last], side.headings[last].end);
        add_side(stroker, &back, false);
        add_cap(stroker, side.points[0], pwr_vector_scale(side.headings[MIN(last, 1)].start, -1));
    }
    pwr_polyline_end(stroker->polygon, true);
}

void pwr_stroke_apply(const struct pwr_stroke *stroke, const struct pwr_polyline *line,
                      double tolerance, struct pwr_polyline *polygon)
{
    struct stroker stroker = {stroke, stroke->width / 2.0, tolerance, .polygon = polygon};
    /* A chord of the angle a falls short by radius * (1 - cos(a / 2)). */
    double half_cosine = pwr_clamp(1 - ARC_SHARE * tolerance / stroker.radius, 0.92, 1 - 1e-8);
    stroker.step_cosine = 2 * half_cosine * half_cosine - 1;
    stroker.step_sine = sqrt(1 - stroker.step_cosine * stroker.step_cosine);

    for (uint32_t i = 0; i < line->contours.count && !pwr_polyline_overflows(polygon); i++) {
        const struct pwr_contour *contour = &line->contours.items[i];
        struct side side = {line->points.items + contour->first,
                            line->headings.items + contour->first, (int)contour->count - 1, false};
        if (contour->count > (stroke->cap == PWR_CAP_BUTT ? 1U : 0U))
            stroke_contour(&stroker, side, contour->closed);
    }
}
