#include "raster/prepare/hairline.h"

/* A segment along its major axis. */
struct span {
    float start, end, slope, intercept;
    bool vertical;
};

/* Rounds down what is on the canvas. Anything left of it or above it stays negative. */
static inline int32_t floor_near(float value)
{
    return (int32_t)(value + 2) - 2;
}

/* Paints the pixels from `first` up to `end` along the span. */
static inline void paint_stretch(struct pwr_painter *painter, const struct span *span,
                                 int32_t first, int32_t end, struct pwr_command command)
{
    /* A pixel takes the line's height at its own centre, even where the line ends short of it. */
    float at_first = span->slope * ((float)first + 0.5F) + span->intercept;
    float at_last = span->slope * ((float)end - 0.5F) + span->intercept;
    int32_t low = floor_near(pwr_minf(at_first, at_last) - 0.501F);
    int32_t high = floor_near(pwr_maxf(at_first, at_last) + 1.501F);
    struct pwr_irect blocks =
        pwr_painter_focus(painter, span->vertical ? (struct pwr_irect){low, first, high, end}
                                                  : (struct pwr_irect){first, low, end, high});
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            pwr_paint_block(painter, column, row, command);
}

static inline struct span span_between(struct pwr_vector from, struct pwr_vector to, double extent)
{
    bool vertical = fabs(to.y - from.y) >= fabs(to.x - from.x);
    if (vertical) {
        from = (struct pwr_vector){from.y, from.x};
        to = (struct pwr_vector){to.y, to.x};
    }
    double slope = from.x != to.x ? (to.y - from.y) / (to.x - from.x) : 0;
    return (struct span){(float)pwr_clamp(MIN(from.x, to.x), 0, extent),
                         (float)pwr_clamp(MAX(from.x, to.x), 0, extent), (float)slope,
                         (float)pwr_clamp(from.y - slope * from.x, -3 * extent, 3 * extent),
                         vertical};
}

static inline void cover_segment(struct pwr_painter *painter, struct pwr_vector from,
                                 struct pwr_vector to, const struct pwr_hairline_params *params)
{

    struct span span = span_between(
        from, to, MAX(painter->canvas->params.width, painter->canvas->params.height) + BLOCK_SIZE);
    struct pwr_command command = pwr_command_make(OP_COVER_HAIRLINE, 0, 0);
    command.flags = (span.vertical ? FLAG_VERTICAL : 0) | (params->antialias ? 0 : FLAG_ALIASED);
    union pwr_word *words = pwr_canvas_payload(painter->canvas, HAIRLINE_WORDS, &command.a);
    words[HAIRLINE_START].real = span.start;
    words[HAIRLINE_END].real = span.end;
    words[HAIRLINE_SLOPE].real = span.slope;
    words[HAIRLINE_INTERCEPT].real = span.intercept;
    words[HAIRLINE_GAIN].real = (float)params->gain;

    /* A long one goes block by block, so as to skip those that its bounds hold but it misses. */
    int32_t first = (int32_t)span.start;
    int32_t end = (int32_t)(span.end + 0.999F);
    while (first < end) {
        int32_t next = end - first <= BLOCK_SIZE ? end : (first + BLOCK_SIZE) & -BLOCK_SIZE;
        paint_stretch(painter, &span, first, next, command);
        first = next;
    }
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
        if (pwr_box_touches(pwr_box_include(pwr_box_at(from), to), near))
            cover_segment(
                painter,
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
