#include "raster/geometry/flatten.h"

#include "raster/geometry/curve.h"

/* A longer curve is split first, so that its hidden parts can be culled. */
#define MOST_STEPS 32
#define MOST_SPLITS 48
#define MOST_STROKE_SPLITS 6

struct flattener {
    const struct pwr_flatten_params *params;
    struct pwr_polyline *polyline;
    struct pwr_vector position;
    bool inside_curve;
};

/* A place on a curve. */
struct station {
    double t;
    struct pwr_vector point, tangent;
};

static void add_headed_straight(struct flattener *flattener, struct pwr_vector to, double length)
{
    struct pwr_vector way = pwr_vector_subtract(to, flattener->position);
    double chord = pwr_vector_length(way);
    if (chord == 0)
        return;
    struct pwr_vector tangent = pwr_vector_scale(way, 1 / chord);
    pwr_polyline_add_headed(
        flattener->polyline, to,
        (struct pwr_heading){tangent, tangent, MAX(length, chord), flattener->inside_curve});
}

/* `length` is the true length, or 0 for the segment's own. */
static inline void add_straight(struct flattener *flattener, struct pwr_vector to, double length)
{
    if (flattener->params->headings)
        add_headed_straight(flattener, to, length);
    else
        pwr_polyline_add(flattener->polyline, to);
    flattener->position = to;
}

static struct station station_at(const struct pwr_curve *curve, double t)
{
    return (struct station){t, t < 1 ? pwr_curve_point(curve, t) : curve->points[curve->last],
                            pwr_curve_tangent(curve, t)};
}

/*
 * The stroke's edges run between points offset along the true normals. At a cusp there are none to
 * speak of, so there the chord is stroked as a straight line, with round joins.
 */
static void add_stroked_piece(struct flattener *flattener, const struct pwr_curve *curve,
                              const struct station *from, const struct station *to, int splits)
{
    double half_width = flattener->params->half_width;

    struct pwr_vector way = pwr_vector_subtract(to->point, from->point);
    struct pwr_vector turn = pwr_vector_subtract(to->tangent, from->tangent);
    double angle = pwr_vector_length(turn);
    double chord = pwr_vector_length(way);
    bool smooth =
        angle < 1 && pwr_vector_dot(way, from->tangent) > 0 && pwr_vector_dot(way, to->tangent) > 0;
    /* The outer edge strays by its own length times the angle, over 8. */
    if ((half_width * angle + chord) * angle > 12 * flattener->params->tolerance &&
        splits < MOST_STROKE_SPLITS) {
        struct station middle = station_at(curve, (from->t + to->t) / 2);
        add_stroked_piece(flattener, curve, from, &middle, splits + 1);
        add_stroked_piece(flattener, curve, &middle, to, splits + 1);
        return;
    }

    if (smooth) {
        double arc = chord * (1 + angle * angle / 24);
        pwr_polyline_add_headed(
            flattener->polyline, to->point,
            (struct pwr_heading){from->tangent, to->tangent, arc, flattener->inside_curve});
        flattener->position = to->point;
    } else {
        add_straight(flattener, to->point, 0);
    }
    flattener->inside_curve |= chord > 0;
}

static void add_steps(struct flattener *flattener, const struct pwr_curve *curve, int steps)
{
    double step = 1.0 / steps;
    if (!flattener->params->headings) {
        struct pwr_vector *points = pwr_array_extend(&flattener->polyline->points, steps);
        for (int i = 1; i < steps; i++)
            points[i - 1] = pwr_curve_point(curve, i * step);
        flattener->position = points[steps - 1] = curve->points[curve->last];
        return;
    }
    struct station from = {0, curve->points[0], pwr_curve_tangent(curve, 0)};
    for (int i = 1; i <= steps; i++) {
        struct station to = station_at(curve, i < steps ? i * step : 1);
        add_stroked_piece(flattener, curve, &from, &to, 0);
        from = to;
    }
}

static void share_length(struct pwr_polyline *polyline, uint32_t first, double length)
{
    double sum = 0;
    for (uint32_t i = first; i < polyline->headings.count; i++)
        sum += polyline->headings.items[i].length;
    for (uint32_t i = first; i < polyline->headings.count; i++)
        polyline->headings.items[i].length *= length / sum;
}

static void add_curve(struct flattener *flattener, const struct pwr_curve *curve, int splits)
{
    const struct pwr_flatten_params *params = flattener->params;
    if (pwr_polyline_overflows(flattener->polyline))
        return;
    if (!pwr_box_touches(pwr_curve_hull(curve), params->visible) || splits == MOST_SPLITS) {
        add_straight(flattener, curve->points[curve->last],
                     params->measured ? pwr_curve_length(curve, params->tolerance) : 0);
        flattener->inside_curve = true;
        return;
    }
    /* A long curve has few points for its pixels, so it can afford to be finer. */
    double steps = pwr_curve_steps(curve, params->tolerance / (splits > 0 ? 2 : 1));
    if (steps < MOST_STEPS) {
        uint32_t first = flattener->polyline->headings.count;
        add_steps(flattener, curve, (int)steps + 1);
        if (params->measured)
            share_length(flattener->polyline, first, pwr_curve_length(curve, params->tolerance));
        return;
    }
    struct pwr_curve halves[2];
    pwr_curve_split(curve, halves);
    add_curve(flattener, &halves[0], splits + 1);
    add_curve(flattener, &halves[1], splits + 1);
}

static inline struct pwr_vector read_point(const struct flattener *flattener,
                                           const struct pwr_point **points)
{
    return pwr_vector_map(&flattener->params->matrix, pwr_vector_of(*(*points)++));
}

static void add_verb(struct flattener *flattener, enum pwr_verb verb,
                     const struct pwr_point **points, const float **weights)
{
    flattener->inside_curve = false;
    if (verb == PWR_VERB_LINE) {
        add_straight(flattener, read_point(flattener, points), 0);
        return;
    }
    struct pwr_curve curve = {.points = {flattener->position},
                              .last = verb == PWR_VERB_CUBIC ? 3 : 2,
                              .weight = verb == PWR_VERB_CONIC ? *(*weights)++ : 1};
    for (int i = 1; i <= curve.last; i++)
        curve.points[i] = read_point(flattener, points);
    add_curve(flattener, &curve, 0);
}

static void begin_contour(struct flattener *flattener, struct pwr_vector start)
{
    flattener->position = start;
    pwr_polyline_begin(flattener->polyline);
    pwr_polyline_add(flattener->polyline, start);
    if (flattener->params->headings)
        *pwr_array_push(&flattener->polyline->headings) =
            (struct pwr_heading){.start = {1, 0}, .end = {1, 0}};
}

void pwr_flatten(const struct pwr_outline *outline, const struct pwr_flatten_params *params,
                 struct pwr_polyline *polyline)
{
    struct flattener flattener = {.params = params, .polyline = polyline};
    const struct pwr_point *points = outline->points;
    const float *weights = outline->weights;
    const uint8_t *verb = outline->verbs;
    const uint8_t *end = verb + outline->verb_count;
    while (verb < end && !pwr_scratch_exhausted) {
        struct pwr_vector start = read_point(&flattener, &points);
        if (++verb == end || *verb == PWR_VERB_MOVE)
            continue;
        begin_contour(&flattener, start);
        for (; verb < end && *verb != PWR_VERB_MOVE && *verb != PWR_VERB_CLOSE &&
               !pwr_scratch_exhausted;
             verb++)
            add_verb(&flattener, *verb, &points, &weights);

        bool closed = verb < end && *verb == PWR_VERB_CLOSE;
        if (closed) {
            flattener.inside_curve = false;
            add_straight(&flattener, start, 0);
            verb++;
        }
        pwr_polyline_end(polyline, closed);
    }
}
