#include "raster/prepare/hairline.h"

/* Picks by index and not by branch: along a noisy line, the major axis is anyone's guess. */
static inline void write_segment(union pwr_word *words, struct pwr_vector from,
                                 struct pwr_vector to)
{
    const double first[] = {from.x, from.y};
    const double last[] = {to.x, to.y};
    /* With room for rounding, so that all tiles agree about a diagonal. */
    int major = fabs(to.y - from.y) + 1e-6 >= fabs(to.x - from.x);
    int minor = 1 - major;
    double run = last[major] - first[major];
    double slope = run != 0 ? (last[minor] - first[minor]) / run : 0;
    union pwr_word *matrix = words + HAIRLINE_MATRIX;
    matrix[2 * major].real = 1;
    matrix[2 * major + 1].real = (float)slope;
    matrix[2 * minor].real = 0;
    matrix[2 * minor + 1].real = -1;
    matrix[4].real = 0;
    matrix[5].real = (float)(first[minor] - slope * first[major]);
    words[HAIRLINE_START].real = pwr_minf((float)first[major], (float)last[major]);
    words[HAIRLINE_END].real = pwr_maxf((float)first[major], (float)last[major]);
}

/* Rounds down what is on the canvas. Anything left of it or above it stays negative. */
static inline int32_t floor_near(float value)
{
    return (int32_t)(value + 2) - 2;
}

/* A pixel takes the line's height at its own centre, up to half a pixel past the line's end. */
static inline struct pwr_irect pixels_near(struct pwr_vector from, struct pwr_vector to)
{
    return (struct pwr_irect){floor_near(pwr_minf((float)from.x, (float)to.x) - 1),
                              floor_near(pwr_minf((float)from.y, (float)to.y) - 1),
                              floor_near(pwr_maxf((float)from.x, (float)to.x) + 2),
                              floor_near(pwr_maxf((float)from.y, (float)to.y) + 2)};
}

static inline void paint_pixels(struct pwr_painter *painter, struct pwr_irect pixels,
                                struct pwr_command command)
{
    struct pwr_irect blocks = pwr_painter_focus(painter, pixels);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            pwr_paint_block(painter, column, row, command);
}

/* Goes row of blocks by row, so as to skip the blocks that the bounds hold but the line misses. */
static void paint_long_segment(struct pwr_painter *painter, struct pwr_vector from,
                               struct pwr_vector to, struct pwr_command command)
{
    struct pwr_irect blocks = pwr_blocks_of(painter->scissor);
    for (blocks.bottom = blocks.top + 1; blocks.top * BLOCK_SIZE < painter->scissor.bottom;
         blocks.top++, blocks.bottom++) {
        struct pwr_irect strip = pwr_pixels_of(blocks);
        double enter = 0;
        double leave = 1;
        if (!pwr_box_clip_line(pwr_box_outset(pwr_box_of_pixels(strip), 2, 2), from, to, &enter,
                               &leave))
            continue;
        struct pwr_irect near =
            pixels_near(pwr_vector_mix(from, to, enter), pwr_vector_mix(from, to, leave));
        paint_pixels(painter, pwr_irect_intersect(near, strip), command);
    }
}

static inline void cover_segment(struct pwr_painter *painter, struct pwr_vector from,
                                 struct pwr_vector to, struct pwr_box near,
                                 struct pwr_command command)
{
    if (!pwr_box_touches(pwr_box_include(pwr_box_at(from), to), near))
        return;
    write_segment(pwr_canvas_payload(painter->canvas, HAIRLINE_WORDS, &command.a), from, to);
    if (fabs(to.x - from.x) + fabs(to.y - from.y) < 2 * BLOCK_SIZE)
        paint_pixels(painter, pixels_near(from, to), command);
    else
        paint_long_segment(painter, from, to, command);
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
    struct pwr_command command =
        pwr_command_make(OP_COVER_HAIRLINE, 0, (uint32_t)(params->gain * 255 + 0.5));
    command.flags = params->antialias ? 0 : FLAG_ALIASED;
    bool capped = params->cap != PWR_CAP_BUTT && !contour.closed;
    uint32_t end = contour.first + contour.count;
    uint32_t index = contour.first;
    struct pwr_vector from = pwr_vector_map(&params->matrix, lines->points[index]);
    do {
        uint32_t next = MIN(pwr_polygon_next(lines, index, end, &params->matrix, near), end - 1);
        struct pwr_vector to = pwr_vector_map(&params->matrix, lines->points[next]);
        cover_segment(
            painter, capped && index == contour.first ? extend(from, to, params->cap, -1) : from,
            capped && next == end - 1 ? extend(to, from, params->cap, 1) : to, near, command);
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
