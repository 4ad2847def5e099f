/* A stroke is its left edge, and then its right edge backward. Both are made in one pass. */
#include "raster/geometry/stroke.h"

/* Of the tolerance. A small circle shows its flat sides sooner than a long curve does. */
#define ARC_SHARE 0.6

enum {
    LEFT,
    RIGHT
};

struct stroker {
    const struct pwr_stroke *stroke;
    double radius;
    double step_cosine, step_sine; /* of the angle between the points of a round join */
    double min_cosines[2]; /* at which outer edges meet: by the paint's join, and if round */
    struct pwr_polyline *sides[2];
};

static inline bool is_full(const struct stroker *stroker)
{
    const struct pwr_polyline *left = stroker->sides[LEFT];
    return left->points.count + stroker->sides[RIGHT]->points.count > left->max_points ||
           pwr_scratch_exhausted;
}

/* From a point to that edge, for a unit tangent. */
static inline pwr_vector toward(const struct stroker *stroker, int side, pwr_vector direction)
{
    static const pwr_vector signs[] = {[LEFT] = {1, -1}, [RIGHT] = {-1, 1}};
    return (pwr_vector){direction[Y], direction[X]} * (signs[side] * stroker->radius);
}

/* The points between two tangents, at most half a circle apart, on the outside of the turn. */
static void add_arc(const struct stroker *stroker, int side, pwr_vector center, pwr_vector from,
                    pwr_vector to)
{
    double sine = side == LEFT ? stroker->step_sine : -stroker->step_sine;
    while (pwr_vector_dot(from, to) < stroker->step_cosine) {
        from = from * stroker->step_cosine + (pwr_vector){-from[Y], from[X]} * sine;
        pwr_polyline_add(stroker->sides[side], center + toward(stroker, side, from));
    }
}

/*
 * Whether edges meet at one point is unpredictable, so this does not branch on it: both outcomes
 * are written, and the count picks one.
 */
static inline void add_join(const struct stroker *stroker, pwr_vector point,
                            const struct pwr_heading *before, const struct pwr_heading *after)
{
    double cosine = pwr_vector_dot(before->end, after->start);
    double sine = pwr_vector_cross(before->end, after->start);
    int outer = sine < 0 ? RIGHT : LEFT;
    pwr_vector first = toward(stroker, outer, before->end);
    pwr_vector last = toward(stroker, outer, after->start);
    pwr_vector meeting = (first + last) / pwr_clamp(1 + cosine, 1e-12, 2);

    /* Inside, the meeting lies radius * tan(angle / 2) back along each segment. */
    bool meet =
        2 * fabs(sine) * stroker->radius < MIN(before->length, after->length) * (1 + cosine);
    meet &= cosine > -1 + 1e-12;
    pwr_vector *points = pwr_array_extend(&stroker->sides[!outer]->points, 4);
    points[0] = point - first;
    /* Going through the corner keeps short segments whole, at the price of an overlap. */
    points[1] = point;
    points[2] = point - last;
    points[meet ? 0 : 3] = point - meeting;
    stroker->sides[!outer]->points.count -= 1 + 2 * meet;

    meet = cosine >= stroker->min_cosines[after->smooth];
    points = pwr_array_extend(&stroker->sides[outer]->points, 3);
    points[0] = point + first;
    points[1] = point + last;
    points[meet ? 0 : 2] = point + meeting;
    stroker->sides[outer]->points.count -= 1 + meet;
    if ((after->smooth | (stroker->stroke->join == PWR_JOIN_ROUND)) & !meet &
        (cosine < stroker->step_cosine)) {
        stroker->sides[outer]->points.count--;
        add_arc(stroker, outer, point, before->end, after->start);
        pwr_polyline_add(stroker->sides[outer], point + last);
    }
}

/* From the left of `point` round to its right. */
static void add_cap(const struct stroker *stroker, pwr_vector point, pwr_vector direction)
{
    if (stroker->stroke->cap == PWR_CAP_SQUARE)
        point += direction * stroker->radius;
    pwr_polyline_add(stroker->sides[LEFT], point + toward(stroker, LEFT, direction));
    if (stroker->stroke->cap == PWR_CAP_ROUND)
        add_arc(stroker, LEFT, point, direction, -direction);
    pwr_polyline_add(stroker->sides[LEFT], point + toward(stroker, RIGHT, direction));
}

/*
 * Where the curve turns tighter than the stroke is wide, the normals cross and the inner edge runs
 * backward, which would unwind what lies beyond the crossing. A loop round that part restores it.
 */
static void add_fold(const struct stroker *stroker, pwr_vector from, pwr_vector to,
                     const struct pwr_heading *heading, double sine)
{
    int inner = sine < 0 ? LEFT : RIGHT;
    double depth = pwr_vector_dot(to - from, heading->end) / fabs(sine);
    pwr_vector crossing = from + toward(stroker, inner, heading->start) * (depth / stroker->radius);
    pwr_vector *points = pwr_array_extend(&stroker->sides[inner]->points, 4);
    points[0] = points[3] = crossing;
    points[1] = to + toward(stroker, inner, heading->end);
    points[2] = from + toward(stroker, inner, heading->start);
}

/* Each segment, and the corner that follows it. An open contour's last has none. */
static void add_sides(const struct stroker *shared, const pwr_vector *points,
                      const struct pwr_heading *headings, uint32_t last, bool closed)
{
    const struct stroker stroker = *shared;
    for (uint32_t i = 1; i <= last && !is_full(&stroker); i++) {
        const struct pwr_heading *heading = &headings[i];
        double sine = pwr_vector_cross(heading->start, heading->end);
        if (fabs(sine) * stroker.radius > heading->length)
            add_fold(shared, points[i - 1], points[i], heading, sine);
        if (i == last && !closed)
            break;
        const struct pwr_heading *next = &headings[i < last ? i + 1 : 1];
        if (next->smooth && pwr_vector_equals(heading->end, next->start)) {
            pwr_vector left = toward(&stroker, LEFT, heading->end);
            pwr_polyline_add(stroker.sides[LEFT], points[i] + left);
            pwr_polyline_add(stroker.sides[RIGHT], points[i] - left);
        } else {
            add_join(&stroker, points[i], heading, next);
        }
    }
}

static void add_right_side_backward(const struct stroker *stroker)
{
    uint32_t count = stroker->sides[RIGHT]->points.count;
    const pwr_vector *right = stroker->sides[RIGHT]->points.items;
    if (count == 0)
        return;
    pwr_vector *points = pwr_array_extend(&stroker->sides[LEFT]->points, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = right[count - 1 - i];
    stroker->sides[RIGHT]->points.count = 0;
}

static void stroke_contour(const struct stroker *stroker, const pwr_vector *points,
                           const struct pwr_heading *headings, uint32_t last, bool closed)
{
    struct pwr_polyline *polygon = stroker->sides[LEFT];
    pwr_polyline_begin(polygon);
    add_sides(stroker, points, headings, last, closed);
    if (closed) {
        pwr_polyline_end(polygon, true);
        pwr_polyline_begin(polygon);
        add_right_side_backward(stroker);
    } else {
        add_cap(stroker, points[last], headings[last].end);
        add_right_side_backward(stroker);
        add_cap(stroker, points[0], -headings[MIN(last, 1)].start);
    }
    pwr_polyline_end(polygon, true);
}

void pwr_stroke_apply(const struct pwr_stroke *stroke, const struct pwr_polyline *line,
                      double tolerance, struct pwr_polyline *scratch, struct pwr_polyline *polygon)
{
    struct stroker stroker = {stroke, stroke->width / 2.0, .sides = {polygon, scratch}};
    /* A chord of the angle a falls short by radius * (1 - cos(a / 2)). */
    double half_cosine = pwr_clamp(1 - ARC_SHARE * tolerance / stroker.radius, 0.92, 1 - 1e-8);
    stroker.step_cosine = 2 * half_cosine * half_cosine - 1;
    stroker.step_sine = sqrt(1 - stroker.step_cosine * stroker.step_cosine);

    /* A slight turn may have a miter whatever its join, since that stays within the tolerance. */
    double slight = MAX(1 - 2 * tolerance / stroker.radius, 0.5 + 1e-9);
    double mitered = MAX(2 / ((double)stroke->miter_limit * stroke->miter_limit), 2e-12) - 1;
    stroker.min_cosines[false] = stroke->join == PWR_JOIN_MITER ? MIN(slight, mitered) : slight;
    stroker.min_cosines[true] = slight;

    pwr_polyline_clear(scratch, polygon->max_points);
    for (uint32_t i = 0; i < line->contours.count && !is_full(&stroker); i++) {
        const struct pwr_contour *contour = &line->contours.items[i];
        if (contour->count > (stroke->cap == PWR_CAP_BUTT ? 1U : 0U))
            stroke_contour(&stroker, line->points.items + contour->first,
                           line->headings.items + contour->first, contour->count - 1,
                           contour->closed && contour->count > 1);
    }
}
