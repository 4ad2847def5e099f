#include "raster/prepare/hairline.h"

/* A segment along its major axis. */
struct span {
    double start, end, slope, intercept;
    bool vertical;
};

/* The pixels that the span reaches across, between two places along it. */
static void reach_across(const struct span *span, double from, double to, int32_t *low,
                         int32_t *high)
{
    /* A pixel takes the line's height at its own centre, even where the line ends short of it. */
    double ends[] = {span->slope * (floor(MAX(from, span->start)) + 0.5) + span->intercept,
                     span->slope * (ceil(MIN(to, span->end)) - 0.5) + span->intercept};
    *low = pwr_floor(MIN(ends[0], ends[1]) - 0.5);
    *high = pwr_ceil(MAX(ends[0], ends[1]) + 0.5);
}

static void paint_span(struct pwr_painter *painter, const struct span *span,
                       struct pwr_command command)
{
    struct pwr_irect scissor = painter->scissor;
    int32_t first = MAX(pwr_floor(span->start), span->vertical ? scissor.top : scissor.left);
    int32_t end = MIN(pwr_ceil(span->end), span->vertical ? scissor.bottom : scissor.right);
    for (int32_t from = first & -BLOCK_SIZE; from < end; from += BLOCK_SIZE) {
        int32_t low;
        int32_t high;
        reach_across(span, from, from + BLOCK_SIZE, &low, &high);
        int32_t along[] = {MAX(from, pwr_floor(span->start)),
                           MIN(from + BLOCK_SIZE, pwr_ceil(span->end))};
        struct pwr_irect blocks = pwr_painter_focus(
            painter, span->vertical ? (struct pwr_irect){low, along[0], high, along[1]}
                                    : (struct pwr_irect){along[0], low, along[1], high});
        for (int32_t row = blocks.top; row < blocks.bottom; row++)
            for (int32_t column = blocks.left; column < blocks.right; column++)
                pwr_paint_block(painter, column, row, command);
    }
}

static void cover_segment(struct pwr_painter *painter, struct pwr_vector from, struct pwr_vector to,
                          const struct pwr_hairline_params *params)
{
    if (!pwr_box_touches(pwr_box_include(pwr_box_at(from), to),
                         pwr_box_outset(pwr_box_of_pixels(painter->scissor), 2, 2)))
        return;
    bool vertical = fabs(to.y - from.y) >= fabs(to.x - from.x);
    if (vertical) {
        from = (struct pwr_vector){from.y, from.x};
        to = (struct pwr_vector){to.y, to.x};
    }
    if (from.x == to.x)
        return;
    double slope = (to.y - from.y) / (to.x - from.x);
    const double far = 1 << 20;
    struct span span = {MAX(MIN(from.x, to.x), -far), MIN(MAX(from.x, to.x), far), slope,
                        from.y - slope * from.x, vertical};

    struct pwr_command command = pwr_command_make(OP_COVER_HAIRLINE, 0, 0);
    command.flags = (vertical ? FLAG_VERTICAL : 0) | (params->antialias ? 0 : FLAG_ALIASED);
    union pwr_word *words = pwr_canvas_payload(painter->canvas, HAIRLINE_WORDS, &command.a);
    words[HAIRLINE_START].real = (float)span.start;
    words[HAIRLINE_END].real = (float)span.end;
    words[HAIRLINE_SLOPE].real = (float)span.slope;
    words[HAIRLINE_INTERCEPT].real = (float)span.intercept;
    words[HAIRLINE_GAIN].real = (float)params->gain;
    paint_span(painter, &span, command);
}

/* Moves `end` away from `other` by as much as a cap would cover. */
static struct pwr_vector extend(struct pwr_vector end, struct pwr_vector other, enum pwr_cap cap,
                                double side)
{
    struct pwr_vector away = pwr_vector_subtract(end, other);
    away = away.x == 0 && away.y == 0 ? (struct pwr_vector){side, 0} : pwr_vector_normalize(away);
    return pwr_vector_step(end, away, cap == PWR_CAP_SQUARE ? 0.5 : M_PI / 8);
}

static void cover_contour(struct pwr_painter *painter, const struct pwr_polygon *lines,
                          struct pwr_contour contour, const struct pwr_hairline_params *params)
{
    struct pwr_box near = pwr_box_outset(pwr_box_of_pixels(painter->scissor), 3, 3);
    bool capped = params->cap != PWR_CAP_BUTT && !contour.closed;
    uint32_t end = contour.first + contour.count;
    uint32_t index = contour.first;
    struct pwr_vector from = pwr_vector_map(&params->matrix, lines->points[index]);
    do {
        uint32_t next = MIN(pwr_polygon_next(lines, index, end, &params->matrix, near), end - 1);
        struct pwr_vector to = pwr_vector_map(&params->matrix, lines->points[next]);
        cover_segment(painter,
                      capped && index == contour.first ? extend(from, to, params->cap, -1) : from,
                      capped && next == end - 1 ? extend(to, from, params->cap, 1) : to, params);
        from = to;
        index = next;
    } while (index < end - 1);
}

void pwr_cover_hairlines(struct pwr_painter *painter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params)
{
    for (uint32_t i = 0; i < lines->contour_count; i++)
        if (lines->contours[i].count > 0)
            cover_contour(painter, lines, lines->contours[i], params);
}
