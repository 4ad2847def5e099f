#include "raster/prepare/plots/series.h"

#include "raster/coverage/scanner.h"
#include "raster/geometry/dash.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/plots/decimate.h"
#include "raster/prepare/plots/layer_matrix.h"

/* In pixels, whatever the pixel ratio. */
#define MAX_WIDTH 512

/* A skewed series is drawn at a lower resolution, rather than over more than this many canvases'
 * widths. */
#define MAX_UPRIGHT_SPAN 3

/* In pixels. Further from a turned series' origin, a double cannot tell one from the next. */
#define MAX_TURNED_OFFSET 0x1p52

/* A byte for each pixel of a window. */
struct mask {
    pwr_vector corner;
    int32_t width, height;
    uint8_t *coverage; /* NULL if there is none */
};

static void hide_between_dashes(struct pwr_envelope *envelope, const struct pwr_stroke *stroke,
                                double left, double pixel_ratio)
{
    const struct pwr_dash *dash = stroke->dash;
    double period = pwr_dash_period(dash);
    double cap = stroke->cap == PWR_CAP_BUTT ? 0 : envelope->radius / pixel_ratio;
    envelope->max_hidden_height = period * pixel_ratio + 2 * envelope->radius;
    for (int32_t i = 0; i < envelope->width * PWR_VERTICALS_PER_PIXEL; i++) {
        double along = (left + (i + 0.5) / PWR_VERTICALS_PER_PIXEL) / pixel_ratio + dash->phase;
        along -= floor(along / period) * period;
        uint32_t interval = 0;
        while (interval + 1 < dash->count && along >= dash->intervals[interval])
            along -= dash->intervals[interval++];
        envelope->hidden[i] =
            interval % 2 && along >= cap && along < dash->intervals[interval] - cap;
    }
}

/* A line under a pixel wide is drawn fainter instead, as Skia draws hairlines. */
static void cover_upright(struct mask *mask, const struct pwr_series *series,
                          const struct pwr_stroke *stroke, const struct pwr_matrix *matrix,
                          double pixel_ratio)
{
    double width = stroke->width > 0 ? MIN(stroke->width * pixel_ratio, MAX_WIDTH) : 1;
    struct pwr_envelope envelope;
    if (!pwr_envelope_init(&envelope, mask->width, mask->height, MAX(width, 1) / 2))
        return;
    if (stroke->dash)
        hide_between_dashes(&envelope, stroke, mask->corner[X], pixel_ratio);
    pwr_decimate_series(series, matrix, mask->corner, &envelope);
    if (envelope.has_coverage) {
        mask->coverage = g_malloc((size_t)mask->width * mask->height);
        pwr_envelope_resolve(&envelope, (uint8_t)(MIN(width, 1) * 255 + 0.5), mask->coverage);
    }
    pwr_envelope_finish(&envelope);
}

static uint8_t sample_linearly(const struct mask *mask, pwr_vector point)
{
    point -= mask->corner + 0.5;
    double x = pwr_clamp(point[X], 0, mask->width - 2);
    double y = pwr_clamp(point[Y], 0, mask->height - 2);
    const uint8_t *above = mask->coverage + (size_t)y * mask->width + (size_t)x;
    const uint8_t *below = above + mask->width;
    double top = above[0] + (above[1] - above[0]) * (x - floor(x));
    double bottom = below[0] + (below[1] - below[0]) * (x - floor(x));
    return (uint8_t)(top + (bottom - top) * (y - floor(y)) + 0.5);
}

/* A series that is turned or mirrored is drawn upright, and its mask is then turned. */
static void cover_turned(struct mask *mask, const struct pwr_series *series,
                         const struct pwr_stroke *stroke, const struct pwr_matrix *m,
                         double pixel_ratio)
{
    pwr_vector scales = pwr_matrix_axis_scales(m);
    struct pwr_matrix turn = {
        m->a / scales[X], m->b / scales[X], m->c / scales[Y], m->d / scales[Y], 0, 0};
    struct pwr_matrix unturn;
    if (!pwr_matrix_invert(&turn, &unturn))
        return;
    double reduction = MIN(1, MAX_UPRIGHT_SPAN / pwr_matrix_largest_scale(&unturn));
    unturn = pwr_matrix_scaled(unturn, reduction, reduction);
    pwr_vector offset = pwr_vector_map(&unturn, (pwr_vector){m->e, m->f});
    struct pwr_matrix matrix = {scales[X] * reduction, 0,         0,
                                scales[Y] * reduction, offset[X], offset[Y]};

    pwr_vector corner = mask->corner;
    struct pwr_box box =
        pwr_box_map(&unturn, (struct pwr_box){corner[X], corner[Y], corner[X] + mask->width,
                                              corner[Y] + mask->height});
    if (!(fabs(box.left) + fabs(box.top) < MAX_TURNED_OFFSET))
        return;
    struct mask upright = {{floor(box.left) - 1, floor(box.top) - 1},
                           ((int32_t)(box.right - box.left) + 4 + BLOCK_SIZE) & -BLOCK_SIZE,
                           (int32_t)(box.bottom - box.top) + 5,
                           NULL};
    cover_upright(&upright, series, stroke, &matrix, pixel_ratio * reduction);
    if (!upright.coverage)
        return;
    uint8_t *next = mask->coverage = g_malloc((size_t)mask->width * mask->height);
    for (int32_t y = 0; y < mask->height; y++)
        for (int32_t x = 0; x < mask->width; x++)
            *next++ = sample_linearly(
                &upright, pwr_vector_map(&unturn, corner + (pwr_vector){x + 0.5, y + 0.5}));
    g_free(upright.coverage);
}

static void blit_block(const struct pwr_blitter *blitter, int32_t column, int32_t row,
                       const uint8_t *coverage, size_t stride)
{
    uint64_t rows[BLOCK_SIZE][2];
    uint64_t any = 0;
    uint64_t all = UINT64_MAX;
    for (int y = 0; y < BLOCK_SIZE; y++) {
        memcpy(rows[y], coverage + y * stride, sizeof *rows);
        any |= rows[y][0] | rows[y][1];
        all &= rows[y][0] & rows[y][1];
    }
    if (all == UINT64_MAX) {
        pwr_blit_whole_blocks(blitter, column, column + 1, row);
    } else if (any) {
        uint32_t payload;
        memcpy(pwr_canvas_payload(blitter->canvas, sizeof rows / sizeof(uint32_t), &payload), rows,
               sizeof rows);
        struct pwr_block_mask block = {column, row, 0, BLOCK_SIZE, payload * sizeof(uint32_t)};
        pwr_blit_block(blitter, column, row, pwr_block_mask_command(block));
    }
}

void pwr_draw_series(struct pwr_draw_context *context, const struct pwr_series *series)
{
    if (!pwr_draw_context_prepare(context))
        return;
    struct pwr_irect blocks =
        pwr_blitter_set_bounds(&context->blitter, pwr_box_round_out(PWR_BOX_EVERYTHING));
    struct pwr_irect area = pwr_pixels_of(blocks);
    struct mask mask = {context->canvas->params.origin + (pwr_vector){area.left, area.top},
                        area.right - area.left, area.bottom - area.top, NULL};

    /* Pixels are counted from the draw's origin, so that dashes and turned masks move with it. */
    struct pwr_matrix matrix = pwr_layer_matrix(context);
    pwr_vector origin = {floor(matrix.e), floor(matrix.f)};
    matrix = pwr_matrix_shifted(matrix, -origin[X], -origin[Y]);
    mask.corner -= origin;

    pwr_vector ratios = pwr_matrix_axis_scales(&context->canvas->screen.to_canvas);
    bool is_upright = pwr_matrix_is_upright(&matrix) && matrix.a > 0;
    (is_upright ? cover_upright : cover_turned)(&mask, series, &context->paint->stroke, &matrix,
                                                MIN(ratios[X], ratios[Y]));

    for (int32_t y = 0; mask.coverage && y < mask.height; y += BLOCK_SIZE)
        for (int32_t x = 0; x < mask.width; x += BLOCK_SIZE)
            blit_block(&context->blitter, blocks.left + x / BLOCK_SIZE, blocks.top + y / BLOCK_SIZE,
                       mask.coverage + (size_t)y * mask.width + x, mask.width);
    g_free(mask.coverage);
    pwr_rasterizer_yield(context->canvas->rasterizer);
}
