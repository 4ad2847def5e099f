#include "raster/prepare/hairline.h"

#include "raster/prepare/rasterizer.h"

#define FIXED_BITS 16
#define FIXED_ONE (1 << FIXED_BITS)

/* In pixels. A line that stays further than this from the canvas leaves no mark on it. */
#define MARGIN 3

/* Setting up many spans in a row lets their divisions overlap, which plotting between would not. */
#define SPAN_BATCH 64

/* A segment along its major axis, which is y if it is `steep`. In fixed point. */
struct span {
    int32_t start, end;
    int32_t slope;
    int32_t minor; /* at the centre of the first pixel, less half a pixel */
    bool steep;
};

struct plotter {
    const struct pwr_hairline_params *params;
    struct pwr_box near;
    uint8_t *coverage; /* at the canvas's corner, as is `touched_rows` */
    uint16_t *touched_rows;
    int32_t stride, block_stride;
    int32_t gain;             /* up to 255 */
    int32_t shares;           /* 255; or 0 if aliased, which gives the second pixel nothing */
    struct pwr_irect touched; /* blocks; right and bottom included */
    struct span *spans;
    int span_count;
};

void pwr_plot_finish(struct pwr_plot *plot)
{
    g_free(plot->coverage.items);
    g_free(plot->touched_rows.items);
}

/* `pixels` includes its right and bottom, and is at most a block wide and high. */
static inline void touch(struct plotter *plotter, struct pwr_irect pixels)
{
    struct pwr_irect blocks = {pixels.left >> BLOCK_BITS, pixels.top >> BLOCK_BITS,
                               pixels.right >> BLOCK_BITS, pixels.bottom >> BLOCK_BITS};
    uint32_t rows = ((2U << (pixels.bottom - pixels.top)) - 1) << (pixels.top & (BLOCK_SIZE - 1));
    uint16_t *upper = plotter->touched_rows + blocks.top * plotter->block_stride;
    uint16_t *lower = plotter->touched_rows + blocks.bottom * plotter->block_stride;
    upper[blocks.left] |= (uint16_t)rows;
    upper[blocks.right] |= (uint16_t)rows;
    lower[blocks.left] |= (uint16_t)(rows >> BLOCK_SIZE);
    lower[blocks.right] |= (uint16_t)(rows >> BLOCK_SIZE);
    plotter->touched = (struct pwr_irect){
        MIN(plotter->touched.left, blocks.left), MIN(plotter->touched.top, blocks.top),
        MAX(plotter->touched.right, blocks.right), MAX(plotter->touched.bottom, blocks.bottom)};
}

static inline void add_coverage(uint8_t *pixel, uint32_t amount)
{
    *pixel = (uint8_t)(*pixel + (((256 - *pixel) * amount) >> 8));
}

static inline void exchange_if(bool condition, int32_t *a, int32_t *b)
{
    int32_t difference = (*a ^ *b) & -(int32_t)condition;
    *a ^= difference;
    *b ^= difference;
}

/* Plots the steps from `first` up to `end`, and moves `span->minor` on to the next. */
static inline void plot_steps(struct plotter *plotter, struct span *span, int32_t first,
                              int32_t end)
{
    int32_t last = span->minor + (end - 1 - first) * span->slope;
    struct pwr_irect pixels = {first, MIN(span->minor, last) >> FIXED_BITS, end - 1,
                               (MAX(span->minor, last) >> FIXED_BITS) + 1};
    int32_t along = 1;
    int32_t across = plotter->stride;
    exchange_if(span->steep, &pixels.left, &pixels.top);
    exchange_if(span->steep, &pixels.right, &pixels.bottom);
    exchange_if(span->steep, &along, &across);
    touch(plotter, pixels);

    int32_t shares = plotter->shares;
    for (int32_t step = first; step < end; step++, span->minor += span->slope) {
        int32_t length =
            MIN((step + 1) * FIXED_ONE, span->end) - MAX(step * FIXED_ONE, span->start);
        uint32_t amount = (uint32_t)(length * plotter->gain) >> FIXED_BITS;
        uint32_t second = amount * (span->minor >> (FIXED_BITS - 8) & shares) >> 8;
        uint8_t *pixel = plotter->coverage + step * along + (span->minor >> FIXED_BITS) * across;
        add_coverage(pixel, amount - second);
        add_coverage(pixel + across, second);
    }
}

static inline int32_t to_fixed(double pixels)
{
    return (int32_t)((pixels + BLOCK_SIZE) * FIXED_ONE + 0.5) - BLOCK_SIZE * FIXED_ONE;
}

/* Takes no branch on the major axis, which along a noisy line is anyone's guess. */
static inline struct span span_between(struct pwr_vector from, struct pwr_vector to, bool antialias)
{
    int32_t x = to_fixed(from.x);
    int32_t y = to_fixed(from.y);
    int32_t run = to_fixed(to.x) - x;
    int32_t rise = to_fixed(to.y) - y;
    /* With room for rounding, so that all tiles agree about a diagonal. */
    bool steep = abs(rise) + 2 >= abs(run);
    exchange_if(steep, &x, &y);
    exchange_if(steep, &run, &rise);

    float slope = (float)rise / (float)(run | 1);
    struct span span = {MIN(x, x + run), MAX(x, x + run),
                        (int32_t)(pwr_clampf(slope, -1, 1) * FIXED_ONE), y, steep};
    if (antialias) {
        span.minor -= FIXED_ONE / 2;
    } else {
        span.start = (span.start + FIXED_ONE / 2) & -FIXED_ONE;
        span.end = (span.end + FIXED_ONE / 2) & -FIXED_ONE;
    }
    int32_t center = (span.start & -FIXED_ONE) + FIXED_ONE / 2;
    span.minor += (int32_t)((int64_t)(center - x) * span.slope >> FIXED_BITS);
    return span;
}

static void plot_spans(struct plotter *shared)
{
    /* Copied, because a store to a byte could be to anything else as far as the compiler knows. */
    struct plotter plotter = *shared;
    const int32_t stretch = BLOCK_SIZE - 2;
    for (int i = 0; i < plotter.span_count; i++) {
        struct span span = plotter.spans[i];
        int32_t end = (span.end + FIXED_ONE - 1) >> FIXED_BITS;
        for (int32_t step = span.start >> FIXED_BITS; step < end; step += stretch)
            plot_steps(&plotter, &span, step, MIN(step + stretch, end));
    }
    shared->touched = plotter.touched;
    shared->span_count = 0;
}

static inline void plot_segment(struct plotter *plotter, struct pwr_vector from,
                                struct pwr_vector to)
{
    if (!pwr_box_contains(plotter->near, pwr_box_include(pwr_box_at(from), to))) {
        double enter = 0;
        double leave = 1;
        if (!pwr_box_clip_line(plotter->near, from, to, &enter, &leave))
            return;
        struct pwr_vector start = pwr_box_nearest(plotter->near, pwr_vector_mix(from, to, enter));
        to = pwr_box_nearest(plotter->near, pwr_vector_mix(from, to, leave));
        from = start;
    }
    plotter->spans[plotter->span_count++] = span_between(from, to, plotter->params->antialias);
    if (plotter->span_count == SPAN_BATCH)
        plot_spans(plotter);
}

/* Moves `end` away from `other` by as much as a cap would cover. */
static struct pwr_vector extend(struct pwr_vector end, struct pwr_vector other, enum pwr_cap cap,
                                double side)
{
    struct pwr_vector away = pwr_vector_subtract(end, other);
    away = away.x == 0 && away.y == 0 ? (struct pwr_vector){side, 0} : pwr_vector_normalize(away);
    return pwr_vector_step(end, away, cap == PWR_CAP_SQUARE ? 0.5 : M_PI / 8);
}

static void plot_contour(struct plotter *plotter, const struct pwr_polygon *lines,
                         struct pwr_contour contour)
{
    const struct pwr_matrix matrix = plotter->params->matrix;
    enum pwr_cap cap = contour.closed ? PWR_CAP_BUTT : plotter->params->cap;
    uint32_t end = contour.first + contour.count;
    uint32_t index = contour.first;
    struct pwr_vector from = pwr_vector_map(&matrix, lines->points[index]);
    do {
        uint32_t next = MIN(pwr_polygon_next(lines, index, end, &matrix, plotter->near), end - 1);
        struct pwr_vector to = pwr_vector_map(&matrix, lines->points[next]);
        bool capped = cap != PWR_CAP_BUTT;
        plot_segment(plotter, capped && index == contour.first ? extend(from, to, cap, -1) : from,
                     capped && next == end - 1 ? extend(to, from, cap, 1) : to);
        from = to;
        index = next;
    } while (index < end - 1);
}

/* Moves the touched rows of one block into a mask command, and leaves them blank. */
static void lift_block(const struct plotter *plotter, const struct pwr_painter *painter,
                       int32_t column, int32_t row, bool wanted)
{
    uint16_t *touched = &plotter->touched_rows[row * plotter->block_stride + column];
    int first = __builtin_ctz(*touched);
    int end = 32 - __builtin_clz(*touched);
    *touched = 0;
    uint32_t payload;
    uint32_t size = (uint32_t)(end - first) * BLOCK_SIZE / sizeof(union pwr_word);
    uint8_t *mask = (uint8_t *)pwr_canvas_payload(painter->canvas, size, &payload);
    uint8_t *pixels = plotter->coverage + (row * plotter->stride + column) * BLOCK_SIZE;
    for (int y = first; y < end; y++) {
        memcpy(mask + (y - first) * BLOCK_SIZE, pixels + y * plotter->stride, BLOCK_SIZE);
        memset(pixels + y * plotter->stride, 0, BLOCK_SIZE);
    }
    if (wanted)
        pwr_paint_block(painter, column, row,
                        (struct pwr_command){OP_COVER_MASK, (uint8_t)first, (uint8_t)end,
                                             FLAG_IN_CODE, 0,
                                             (uint32_t)(payload * sizeof(union pwr_word)) -
                                                 (uint32_t)first * BLOCK_SIZE,
                                             BLOCK_SIZE | BLOCK_SIZE << MASK_RIGHT_SHIFT});
}

static struct plotter begin_plot(const struct pwr_canvas *canvas,
                                 const struct pwr_hairline_params *params)
{
    struct pwr_plot *plot = &canvas->rasterizer->plot;
    struct pwr_irect grid = pwr_blocks_of(pwr_canvas_bounds(canvas));
    int32_t columns = grid.right + 2;
    uint32_t block_count = (uint32_t)(columns * (grid.bottom + 2));
    plot->coverage.count = plot->touched_rows.count = 0;
    return (struct plotter){
        params,
        pwr_box_outset(pwr_box_of_pixels(pwr_canvas_bounds(canvas)), MARGIN, MARGIN),
        pwr_array_extend(&plot->coverage, block_count * BLOCK_PIXELS) +
            (columns * BLOCK_SIZE + 1) * BLOCK_SIZE,
        pwr_array_extend(&plot->touched_rows, block_count) + columns + 1,
        columns * BLOCK_SIZE,
        columns,
        (int32_t)(params->gain * 255 + 0.5),
        params->antialias ? 255 : 0,
        .touched = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN},
    };
}

void pwr_cover_hairlines(struct pwr_painter *painter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params)
{
    struct span spans[SPAN_BATCH];
    struct plotter plotter = begin_plot(painter->canvas, params);
    plotter.spans = spans;
    for (uint32_t i = 0; i < lines->contour_count; i++)
        if (lines->contours[i].count > 0)
            plot_contour(&plotter, lines, lines->contours[i]);
    plot_spans(&plotter);

    struct pwr_irect wanted = pwr_painter_focus(painter, pwr_box_round_out(PWR_BOX_EVERYTHING));
    for (int32_t row = plotter.touched.top; row <= plotter.touched.bottom; row++)
        for (int32_t column = plotter.touched.left; column <= plotter.touched.right; column++)
            if (plotter.touched_rows[row * plotter.block_stride + column])
                lift_block(&plotter, painter, column, row,
                           pwr_irect_contains(
                               wanted, (struct pwr_irect){column, row, column + 1, row + 1}));
}
