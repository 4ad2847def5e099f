#include "raster/geometry/flatten.h"

#include "raster/geometry/curve.h"

/* A longer curve is split first, so that its hidden parts can be culled. */
#define MAX_STEPS 32
#define GROUP_STEPS 8
#define MAX_SPLITS 48
#define MAX_STROKE_SPLITS 6

/* Inlining gives each kind of curve a copy of its own, which keeps its points in registers. */
#define INLINE G_ALWAYS_INLINE static inline

struct flattener {
    const struct pwr_curve_params *params;
    struct pwr_polyline *polyline;
    pwr_vector position;
    bool inside_curve;
};

/* A place on a curve. */
struct curve_sample {
    double t;
    pwr_vector point, tangent;
};

INLINE void add_headed_straight(struct flattener *flattener, pwr_vector to, double length)
{
    pwr_vector way = to - flattener->position;
    double chord = pwr_vector_length(way);
    if (chord == 0)
        return;
    pwr_vector tangent = way / chord;
    pwr_polyline_add_headed(flattener->polyline, to, tangent, tangent, MAX(length, chord),
                            flattener->inside_curve);
}

/* `length` is the true length, or 0 for the segment's own. */
INLINE void add_straight(struct flattener *flattener, pwr_vector to, double length)
{
    if (flattener->params->headings)
        add_headed_straight(flattener, to, length);
    else
        pwr_polyline_add(flattener->polyline, to);
    flattener->position = to;
}

/* The outer edge of the stroke strays by its own length times the angle, over 8. */
INLINE bool is_close_enough(const struct pwr_curve_params *params, double length, double angle)
{
    return !((params->half_width * angle + length) * angle > 12 * params->tolerance);
}

INLINE struct curve_sample sample_at(const struct pwr_curve *curve,
                                     const struct pwr_polynomial *polynomial, double t)
{
    return (struct curve_sample){t, pwr_polynomial_point(polynomial, t),
                                 pwr_curve_tangent(curve, t)};
}

/* Adds the piece if its tangents lead along it, and the stroke's outer edge keeps to it. */
INLINE bool add_smooth_piece(struct flattener *flattener, const struct curve_sample *from,
                             const struct curve_sample *to, bool is_finest)
{
    pwr_vector way = to->point - from->point;
    double along_from = pwr_vector_dot(way, from->tangent);
    double along_to = pwr_vector_dot(way, to->tangent);
    double cosine = pwr_vector_dot(from->tangent, to->tangent);
    /* Both are near enough for an angle of under a radian, and need no square root. */
    double angle =
        fabs(pwr_vector_cross(from->tangent, to->tangent)) + (1 - cosine) * (1 - cosine) / 2;
    double arc = (along_from + along_to) * (0.5 + angle * angle / 12);
    if (!((cosine > 0.5) & (along_from > 0) & (along_to > 0) &
          (is_finest | is_close_enough(flattener->params, arc, angle))))
        return false;
    pwr_polyline_add_headed(flattener->polyline, to->point, from->tangent, to->tangent, arc,
                            flattener->inside_curve);
    flattener->inside_curve = true;
    return true;
}

/*
 * The stroke's edges run between points offset along the true normals. At a cusp there are none to
 * speak of, so there the chord is stroked as a straight line, with round joins.
 */
static void add_sharp_piece(struct flattener *flattener, const struct pwr_curve *curve,
                            const struct curve_sample *from, const struct curve_sample *to,
                            int splits)
{
    double chord = pwr_vector_distance(to->point, from->point);
    if (splits == MAX_STROKE_SPLITS ||
        is_close_enough(flattener->params, chord,
                        pwr_vector_distance(to->tangent, from->tangent))) {
        if (add_smooth_piece(flattener, from, to, true))
            return;
        flattener->position = from->point;
        add_headed_straight(flattener, to->point, 0);
        flattener->inside_curve |= chord > 0;
        return;
    }
    struct pwr_polynomial polynomial = pwr_curve_expand(curve);
    struct curve_sample middle = sample_at(curve, &polynomial, (from->t + to->t) / 2);
    if (!add_smooth_piece(flattener, from, &middle, false))
        add_sharp_piece(flattener, curve, from, &middle, splits + 1);
    if (!add_smooth_piece(flattener, &middle, to, false))
        add_sharp_piece(flattener, curve, &middle, to, splits + 1);
}

/* All the samples are computed first, so that their divisions overlap. */
INLINE void add_headed_steps(struct flattener *flattener, const struct pwr_curve *curve, int steps)
{
    struct pwr_polynomial polynomial = pwr_curve_expand(curve);
    struct curve_sample samples[MAX_STEPS + 1];
    double step = 1.0 / steps;
    for (int i = 0; i <= steps; i++)
        samples[i] = sample_at(curve, &polynomial, i * step);
    samples[steps].point = curve->points[curve->last];
    for (int i = 0; i < steps; i++) {
        if (!add_smooth_piece(flattener, &samples[i], &samples[i + 1], false)) {
            const struct pwr_curve copy = *curve; /* leaves the original in registers */
            add_sharp_piece(flattener, &copy, &samples[i], &samples[i + 1], 0);
        }
    }
}

/* Writes points in whole groups: spare ones cost less than a loop of unpredictable length. */
INLINE void add_steps(struct pwr_polyline *polyline, const struct pwr_curve *curve, int steps)
{
    struct pwr_polynomial polynomial = pwr_curve_expand(curve);
    pwr_vector *points = pwr_array_extend(&polyline->points, MAX_STEPS);
    polyline->points.count -= (uint32_t)(MAX_STEPS - steps);
    double step = 1.0 / steps;
    int done = 0;
    do {
#pragma GCC unroll 8
        for (int i = 0; i < GROUP_STEPS; i++)
            points[done + i] = pwr_polynomial_point(&polynomial, (done + i + 1) * step);
        done += GROUP_STEPS;
    } while (done < steps - 1);
    points[steps - 1] = curve->points[curve->last];
}

static void share_length(struct pwr_polyline *polyline, uint32_t first, double length)
{
    double sum = 0;
    for (uint32_t i = first; i < polyline->headings.count; i++)
        sum += polyline->headings.items[i].length;
    for (uint32_t i = first; i < polyline->headings.count; i++)
        polyline->headings.items[i].length *= length / sum;
}

/*
 * Its chord stands for it, but keeps the curve's own tangents. The stroke of a neighbour that shows
 * then ends at the same points, whichever tile is drawn.
 */
static void add_hidden_curve(struct flattener *flattener, struct pwr_curve curve)
{
    const struct pwr_curve_params *params = flattener->params;
    struct pwr_polyline *polyline = flattener->polyline;
    uint32_t first = polyline->headings.count;
    add_straight(flattener, curve.points[curve.last],
                 params->measured ? pwr_curve_length(curve, params->tolerance) : 0);
    flattener->inside_curve = true;
    if (polyline->headings.count == first)
        return;
    pwr_array_last(&polyline->headings)->start = pwr_curve_tangent(&curve, 0);
    pwr_array_last(&polyline->headings)->end = pwr_curve_tangent(&curve, 1);
}

static void add_halves(struct flattener *flattener, struct pwr_curve curve, int splits);

INLINE void add_curve(struct flattener *flattener, const struct pwr_curve *curve, int splits)
{
    const struct pwr_curve_params *params = flattener->params;
    struct pwr_polyline *polyline = flattener->polyline;
    if (pwr_polyline_overflows(polyline))
        return;
    if (!pwr_box_touches(pwr_curve_hull(curve), params->visible) || splits == MAX_SPLITS) {
        add_hidden_curve(flattener, *curve);
        return;
    }
    /* A long curve has few points for its pixels, so it can afford to be finer. */
    float steps = pwr_curve_steps(curve, params->tolerance / (splits > 0 ? 2 : 1));
    uint32_t first = polyline->headings.count;
    if (!(steps < MAX_STEPS)) {
        add_halves(flattener, *curve, splits + 1);
    } else if (!params->headings) {
        add_steps(polyline, curve, (int)steps + 1);
    } else {
        add_headed_steps(flattener, curve, (int)steps + 1);
        if (params->measured)
            share_length(polyline, first, pwr_curve_length(*curve, params->tolerance));
    }
    flattener->position = curve->points[curve->last];
}

static void add_halves(struct flattener *flattener, struct pwr_curve curve, int splits)
{
    struct pwr_curve halves[2];
    pwr_curve_split(&curve, halves);
    for (int i = 0; i < 2; i++)
        add_curve(flattener, &halves[i], splits);
}

INLINE pwr_vector read_point(const struct flattener *flattener, const struct pwr_point **points)
{
    return pwr_vector_map(&flattener->params->matrix, pwr_vector_of(*(*points)++));
}

INLINE void add_verb(struct flattener *flattener, enum pwr_verb verb,
                     const struct pwr_point **points, const float **weights)
{
    flattener->inside_curve = false;
    pwr_vector from = flattener->position;
    pwr_vector first = read_point(flattener, points);
    if (verb == PWR_VERB_LINE) {
        add_straight(flattener, first, 0);
        return;
    }
    pwr_vector second = read_point(flattener, points);
    if (verb == PWR_VERB_CUBIC)
        add_curve(flattener,
                  &(struct pwr_curve){{from, first, second, read_point(flattener, points)}, 3, 1},
                  0);
    else if (verb == PWR_VERB_QUAD)
        add_curve(flattener, &(struct pwr_curve){{from, first, second}, 2, 1}, 0);
    else
        add_curve(flattener, &(struct pwr_curve){{from, first, second}, 2, *(*weights)++}, 0);
}

static void add_shortcut(struct flattener *flattener, const struct pwr_point **points,
                         double length)
{
    flattener->inside_curve = false;
    add_straight(flattener, read_point(flattener, points), length);
}

static void begin_contour(struct flattener *flattener, pwr_vector start)
{
    flattener->position = start;
    pwr_polyline_begin(flattener->polyline);
    pwr_polyline_add(flattener->polyline, start);
    if (flattener->params->headings)
        *pwr_array_push(&flattener->polyline->headings) =
            (struct pwr_heading){.start = {1, 0}, .end = {1, 0}};
}

void pwr_flatten_curves(const struct pwr_outline *outline, const struct pwr_curve_params *params,
                        struct pwr_polyline *polyline)
{
    struct flattener flattener = {.params = params, .polyline = polyline};
    const struct pwr_point *points = outline->points;
    const float *weights = outline->weights;
    const uint8_t *verb = outline->verbs;
    const uint8_t *end = verb + outline->verb_count;
    const struct pwr_shortcuts shortcuts = params->shortcuts;
    uint32_t taken = 0;
    while (verb < end && !pwr_scratch_exhausted) {
        pwr_vector start = read_point(&flattener, &points);
        if (++verb == end || *verb == PWR_VERB_MOVE)
            continue;
        begin_contour(&flattener, start);
        for (; verb < end && *verb != PWR_VERB_MOVE && *verb != PWR_VERB_CLOSE &&
               !pwr_scratch_exhausted;
             verb++) {
            if (G_UNLIKELY(taken < shortcuts.count &&
                           shortcuts.items[taken].end == points - outline->points))
                add_shortcut(&flattener, &points, shortcuts.items[taken++].length);
            else
                add_verb(&flattener, *verb, &points, &weights);
        }

        bool closed = verb < end && *verb == PWR_VERB_CLOSE;
        if (closed) {
            flattener.inside_curve = false;
            add_straight(&flattener, start, 0);
            verb++;
        }
        pwr_polyline_end(polyline, closed);
    }
}
