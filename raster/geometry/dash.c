#include "raster/geometry/dash.h"

struct dasher {
    const struct pwr_dash *dash;
    double period;
    struct pwr_polyline *dashes;
    uint32_t interval; /* even ones are drawn */
    double remaining;  /* of that interval */
    bool in_dash;
};

struct segment {
    pwr_vector from, to;
    const struct pwr_heading *heading;
};

double pwr_dash_period(const struct pwr_dash *dash)
{
    double sum = 0;
    for (uint32_t i = 0; i < dash->count; i++)
        sum += dash->intervals[i];
    return sum;
}

static void next_interval(struct dasher *dasher)
{
    dasher->interval = dasher->interval + 1 < dasher->dash->count ? dasher->interval + 1 : 0;
    dasher->remaining = dasher->dash->intervals[dasher->interval];
}

static void end_dash(struct dasher *dasher)
{
    if (dasher->in_dash)
        pwr_polyline_end(dasher->dashes, false);
    dasher->in_dash = false;
}

/* Moves along the pattern without drawing. */
static void skip(struct dasher *dasher, double distance)
{
    if (!(distance > 0))
        return;
    end_dash(dasher);
    if (distance >= dasher->period)
        distance = fmod(distance, dasher->period);
    while (distance > 0 && distance >= dasher->remaining) {
        distance -= dasher->remaining;
        next_interval(dasher);
    }
    dasher->remaining -= distance;
}

static inline pwr_vector tangent_at(const struct pwr_heading *heading, double share)
{
    if (pwr_vector_equals(heading->start, heading->end))
        return heading->start;
    return pwr_vector_normalize(pwr_vector_mix(heading->start, heading->end, share));
}

/* Draws the part of the segment from `start` to `end`, which are distances along it. */
static void draw_part(struct dasher *dasher, const struct segment *segment, double start,
                      double end)
{
    const struct pwr_heading *heading = segment->heading;
    pwr_vector shares = (pwr_vector){start, end} / heading->length;
    pwr_vector first = tangent_at(heading, shares[0]);
    pwr_vector last = tangent_at(heading, shares[1]);
    if (!dasher->in_dash) {
        pwr_polyline_begin(dasher->dashes);
        pwr_polyline_add_headed(dasher->dashes,
                                pwr_vector_mix(segment->from, segment->to, shares[0]), first, last,
                                0, false);
        dasher->in_dash = true;
    }
    if (end > start)
        pwr_polyline_add_headed(dasher->dashes,
                                pwr_vector_mix(segment->from, segment->to, shares[1]), first, last,
                                end - start, heading->smooth);
}

static void dash_segment(struct dasher *dasher, const struct segment *segment,
                         struct pwr_box visible)
{
    double length = segment->heading->length;
    double enter = 0;
    double leave = 1;
    if (!pwr_box_clip_line(visible, segment->from, segment->to, &enter, &leave)) {
        skip(dasher, length);
        return;
    }
    skip(dasher, enter * length);
    /* Counted from where the line enters, since a short interval would vanish in a long way. */
    double span = (leave - enter) * length;
    for (double done = 0; done < span && !pwr_polyline_overflows(dasher->dashes);) {
        double step = MIN(dasher->remaining, span - done);
        if (dasher->interval % 2 == 0)
            draw_part(dasher, segment, enter * length + done, enter * length + done + step);
        done = step < span - done ? done + step : span;
        dasher->remaining -= step;
        if (dasher->remaining <= 0) {
            end_dash(dasher);
            next_interval(dasher);
        }
    }
    skip(dasher, (1 - leave) * length);
}

/* On a closed contour, a dash that runs to the end carries on into one that begins at the start. */
static void join_across_start(struct dasher *dasher, uint32_t first_dash)
{
    struct pwr_polyline *dashes = dasher->dashes;
    bool unbroken = first_dash == dashes->contours.count - 1;
    if (!unbroken) {
        struct pwr_contour *first = &dashes->contours.items[first_dash];
        for (uint32_t i = first->first + 1; i < first->first + first->count; i++) {
            struct pwr_heading heading = dashes->headings.items[i];
            pwr_polyline_add_headed(dashes, dashes->points.items[i], heading.start, heading.end,
                                    heading.length, heading.smooth);
        }
        first->count = 0;
    }
    pwr_polyline_end(dashes, unbroken);
    dasher->in_dash = false;
}

static void dash_contour(struct dasher dasher, const struct pwr_polyline *line,
                         const struct pwr_contour *contour, struct pwr_box visible)
{
    const pwr_vector *points = line->points.items + contour->first;
    uint32_t first_dash = dasher.dashes->contours.count;
    bool starts_drawn = dasher.interval % 2 == 0 && pwr_box_touches(visible, pwr_box_at(points[0]));
    for (uint32_t i = 1; i < contour->count; i++) {
        struct segment segment = {points[i - 1], points[i],
                                  &line->headings.items[contour->first + i]};
        dash_segment(&dasher, &segment, visible);
    }
    if (contour->closed && starts_drawn && dasher.in_dash)
        join_across_start(&dasher, first_dash);
    end_dash(&dasher);
}

void pwr_dash_apply(const struct pwr_dash *dash, const struct pwr_polyline *line,
                    struct pwr_box visible, struct pwr_polyline *dashes)
{
    struct dasher start = {dash, pwr_dash_period(dash), dashes, 0, dash->intervals[0], false};
    double phase = fmod(dash->phase, start.period);
    skip(&start, phase < 0 ? phase + start.period : phase);
    for (uint32_t i = 0; i < line->contours.count; i++)
        dash_contour(start, line, &line->contours.items[i], visible);
}
