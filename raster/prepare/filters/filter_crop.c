/* Each axis is cut into spans that need only a small part of the crop, however large that is. */
#include "raster/prepare/filters/filter_window.h"

/* Output pixels from `start` to `end` show the input from `low` to `high`. */
struct span {
    int32_t start, end;
    double low, high;
    double scale, offset; /* output to input */
    enum pwr_tile_mode mode;
};

/* Returns how many there are. `low` and `high` are the crop's, and the output runs from 0. */
static int cut_axis(enum pwr_tile_mode mode, double low, double high, int32_t length,
                    struct span spans[2])
{
    double period = high - low;
    spans[0] = (struct span){0, length, low, high, 1, 0, mode};
    if (mode == PWR_TILE_DECAL || mode == PWR_TILE_CLAMP) {
        spans[0].low = pwr_clamp(0, low, high - 1);
        spans[0].high = pwr_clamp(length, low + 1, high);
        spans[0].mode = PWR_TILE_CLAMP;
        if (mode == PWR_TILE_DECAL) {
            spans[0].start = (int32_t)pwr_clamp(low, 0, length);
            spans[0].end = (int32_t)pwr_clamp(high, 0, length);
        }
        return spans[0].start < spans[0].end;
    }
    if (period <= length)
        return 1;

    double lap = floor(-low / period);
    int32_t border = (int32_t)pwr_clamp(low + (lap + 1) * period, 1, length);
    for (int i = 0; i < 2; i++, lap++) {
        struct span *span = &spans[i];
        bool mirrored = mode == PWR_TILE_MIRROR && fmod(lap, 2) != 0;
        *span = (struct span){i ? border : 0, i ? length : border, .scale = mirrored ? -1 : 1,
                              .offset = mirrored ? low + high + lap * period : -lap * period};
        span->low = span->offset + (mirrored ? -span->end : span->start);
        span->high = span->low + span->end - span->start;
    }
    return border < length ? 2 : 1;
}

static void paint_part(struct pwr_canvas *canvas, const struct pwr_filter_view *view,
                       const struct pwr_image_filter *input, const struct span *x,
                       const struct span *y)
{
    struct pwr_bitmap bitmap =
        pwr_filter_render(view, input, (struct pwr_box){x->low, y->low, x->high, y->high});
    struct pwr_sampler sampler = {
        {x->scale, 0, 0, y->scale, x->offset - x->low, y->offset - y->low},
        x->mode,
        y->mode,
        .pixels = {x->start, y->start, x->end, y->end}};
    struct pwr_shading source = pwr_shading_sampled(canvas, &bitmap, &sampler);
    pwr_canvas_paint(canvas, &source, sampler.pixels, NULL);
    pwr_release(bitmap.buffer);
}

struct pwr_bitmap pwr_filter_crop(const struct pwr_filter_view *view,
                                  const struct pwr_image_filter *node, struct pwr_box box)
{
    enum pwr_tile_mode mode = node->crop.mode;
    struct pwr_box exact = pwr_box_map(&view->from_filter, pwr_box_of(node->crop.rect));
    struct pwr_box crop = pwr_box_whole_pixels(exact, 0);
    /* A tiled edge must not be a pixel that is partly outside, if there are others. */
    struct pwr_box inner = pwr_box_whole_pixels(pwr_box_outset(exact, -0.998, -0.998), 0);
    if (mode != PWR_TILE_DECAL && inner.left < inner.right && inner.top < inner.bottom)
        crop = inner;
    if (pwr_box_contains(crop, box))
        return pwr_filter_render(view, node->inputs[0], box);

    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    if (crop.left < crop.right && crop.top < crop.bottom) {
        struct span across[2];
        struct span down[2];
        int columns = cut_axis(mode, crop.left, crop.right, canvas->params.width, across);
        int rows = cut_axis(mode, crop.top, crop.bottom, canvas->params.height, down);
        for (int i = 0; i < columns * rows; i++)
            paint_part(canvas, view, node->inputs[0], &across[i % columns], &down[i / columns]);
    }
    return pwr_canvas_finish(canvas);
}
