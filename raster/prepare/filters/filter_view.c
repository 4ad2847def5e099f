#include "raster/prepare/filters/filter_view.h"

#include "raster/prepare/canvas/blitter.h"

struct pwr_filter_view pwr_filter_view_moved(const struct pwr_filter_view *view, double x, double y)
{
    struct pwr_filter_view moved = *view;
    moved.from_filter = pwr_matrix_shifted(view->from_filter, -x, -y);
    moved.from_base = pwr_matrix_shifted(view->from_base, -x, -y);
    moved.origin = (pwr_vector){view->origin[X] + x, view->origin[Y] + y};
    return moved;
}

struct pwr_filter_view pwr_filter_view_coarsened(const struct pwr_filter_view *view,
                                                 pwr_vector factors, struct pwr_matrix *to_coarse)
{
    pwr_vector origin = view->origin / factors;
    struct pwr_filter_view coarse = *view;
    coarse.origin = (pwr_vector){floor(origin[X]), floor(origin[Y])};
    pwr_vector shift = origin - coarse.origin;
    *to_coarse = (struct pwr_matrix){1 / factors[X], 0, 0, 1 / factors[Y], shift[X], shift[Y]};
    coarse.from_filter = pwr_matrix_multiply(to_coarse, &view->from_filter);
    coarse.from_base = pwr_matrix_multiply(to_coarse, &view->from_base);
    coarse.reduction *= sqrt(factors[X] * factors[Y]);
    return coarse;
}

double pwr_reduction_for(double length, double limit)
{
    return length > limit ? exp2(ceil(log2(MIN(length / limit, 1e100)))) : 1;
}

struct pwr_canvas *pwr_filter_view_canvas(const struct pwr_filter_view *view, struct pwr_box box)
{
    struct pwr_canvas_params params = {(int32_t)(box.right - box.left),
                                       (int32_t)(box.bottom - box.top),
                                       view->origin + pwr_box_low(box), view->reduction};
    return pwr_canvas_create(view->rasterizer, &params);
}

void pwr_canvas_paint(struct pwr_canvas *canvas, const struct pwr_shading *source,
                      struct pwr_irect pixels, const struct pwr_paint *paint)
{
    static const struct pwr_paint replace = {.color.alpha = 1, .blend_mode = PWR_BLEND_SOURCE};
    struct pwr_brush brush;
    pwr_brush_init(&brush, canvas, source, paint ? paint : &replace);
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, pixels);
    blitter.brush = &brush;
    pwr_blit_all(&blitter);
}

struct pwr_bitmap pwr_filter_resample(const struct pwr_filter_view *view, struct pwr_box box,
                                      struct pwr_bitmap bitmap, struct pwr_sampler sampler)
{
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    sampler.pixels = pwr_canvas_bounds(canvas);
    struct pwr_shading source = pwr_shading_sampled(canvas, &bitmap, &sampler);
    pwr_canvas_paint(canvas, &source, sampler.pixels, NULL);
    pwr_release(bitmap.buffer);
    return pwr_canvas_finish(canvas);
}

struct pwr_bitmap pwr_filter_render_coarsely(const struct pwr_filter_view *view,
                                             const struct pwr_image_filter *node,
                                             struct pwr_box box, pwr_vector factors)
{
    struct pwr_matrix to_coarse;
    struct pwr_filter_view coarse = pwr_filter_view_coarsened(view, factors, &to_coarse);
    struct pwr_box small = pwr_box_whole_pixels(pwr_box_map(&to_coarse, box), 1);
    struct pwr_sampler sampler = {pwr_matrix_shifted(to_coarse, -small.left, -small.top),
                                  .sampling.filter = PWR_TEXEL_LINEAR};
    return pwr_filter_resample(view, box, pwr_filter_render(&coarse, node, small), sampler);
}
