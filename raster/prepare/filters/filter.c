#include "raster/prepare/filters/filter.h"

#include "raster/prepare/canvas/bitmap_cache.h"
#include "raster/prepare/canvas/blitter.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/filters/filter_window.h"
#include "raster/prepare/paint/shader.h"

/* Further off than this, doubles no longer tell one pixel from the next. */
#define MAX_PIXEL_OFFSET 1e15

/* The source of a composed filter's outer half: its inner half. */
struct composed_source {
    struct pwr_filter_source base;
    const struct pwr_filter_view *view;
    const struct pwr_image_filter *inner;
    pwr_vector outer_variance; /* of the blurs in the outer half, as far as is known */
};

/* In pixels. A source that several paths read gets none, so that they can share one bitmap. */
static pwr_vector source_variance(const struct pwr_filter_view *view)
{
    pwr_vector scales = {view->from_filter.a, view->from_filter.d};
    return view->source->is_read_once ? view->later_variance * scales * scales : (pwr_vector){0, 0};
}

static struct pwr_bitmap draw_source(const struct pwr_filter_view *view, struct pwr_box box)
{
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    struct pwr_matrix to_canvas = pwr_matrix_shifted(view->from_base, -box.left, -box.top);
    canvas->later_variance = source_variance(view);
    view->source->draw(view->source, canvas, &to_canvas);
    return pwr_canvas_finish(canvas);
}

/* Within another filter, the same source is wanted many times over nearly the same box. */
static struct pwr_bitmap render_source(const struct pwr_filter_view *view, struct pwr_box box)
{
    if (view->rasterizer->filter_depth < 2 || view->source->identity == 0)
        return draw_source(view, box);
    pwr_vector phase = {view->origin[X] - floor(view->origin[X] / BLOCK_SIZE) * BLOCK_SIZE,
                        view->origin[Y] - floor(view->origin[Y] / BLOCK_SIZE) * BLOCK_SIZE};
    struct pwr_box snapped = {-phase[X], -phase[Y],
                              ceil((box.right + phase[X]) / BLOCK_SIZE) * BLOCK_SIZE - phase[X],
                              ceil((box.bottom + phase[Y]) / BLOCK_SIZE) * BLOCK_SIZE - phase[Y]};
    pwr_vector variance = source_variance(view);
    struct pwr_bitmap_key key = {
        view->source->identity,
        pwr_matrix_multiply(&(struct pwr_matrix){1, 0, 0, 1, phase[X], phase[Y]},
                            &view->from_filter),
        (int32_t)(snapped.right - snapped.left), (int32_t)(snapped.bottom - snapped.top),
        variance[X] + variance[Y]};
    struct pwr_bitmap bitmap;
    if (!pwr_bitmap_cache_find(view->rasterizer, &key, &bitmap)) {
        bitmap = draw_source(view, snapped);
        pwr_bitmap_cache_add(view->rasterizer, &key, &bitmap);
    }
    bitmap.offset = (int32_t)phase[Y] * bitmap.stride + (int32_t)phase[X];
    bitmap.width = (int32_t)box.right;
    bitmap.height = (int32_t)box.bottom;
    return bitmap;
}

static void paint_input(struct pwr_canvas *canvas, const struct pwr_filter_view *view,
                        const struct pwr_image_filter *input, const struct pwr_paint *paint)
{
    struct pwr_irect pixels = pwr_canvas_bounds(canvas);
    struct pwr_bitmap bitmap = pwr_filter_render(view, input, pwr_box_of_pixels(pixels));
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, 0, 0);
    pwr_canvas_paint(canvas, &source, pixels, paint);
    pwr_release(bitmap.buffer);
}

static void paint_arithmetic(struct pwr_canvas *canvas, const struct pwr_filter_view *view,
                             const struct pwr_image_filter *node)
{
    struct pwr_irect pixels = pwr_canvas_bounds(canvas);
    struct pwr_bitmap bitmap = pwr_filter_render(view, node->inputs[1], pwr_box_of_pixels(pixels));
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, 0, 0);
    pwr_release(bitmap.buffer);
    struct pwr_command blend = pwr_command_make(OP_BLEND_ARITHMETIC, 0, 0);
    memcpy(pwr_canvas_payload(canvas, G_N_ELEMENTS(node->arithmetic.k), &blend.a),
           node->arithmetic.k, sizeof node->arithmetic.k);
    canvas->needs_full_kernel = true;
    pwr_shading_append(&source, blend);

    struct pwr_brush brush = {.stage_count = source.stage_count};
    memcpy(brush.stages, source.stages, sizeof source.stages);
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, pixels);
    blitter.brush = &brush;
    pwr_blit_all(&blitter);
}

/* The nodes that work pixel by pixel. */
static struct pwr_bitmap combine(const struct pwr_filter_view *view,
                                 const struct pwr_image_filter *node, struct pwr_box box)
{
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    struct pwr_paint paint = {.color.alpha = 1, .blend_mode = PWR_BLEND_SOURCE};
    paint.color_filter = node->kind == PWR_FILTER_COLOR ? node->color : NULL;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (i > 0 && node->kind == PWR_FILTER_ARITHMETIC)
            paint_arithmetic(canvas, view, node);
        else
            paint_input(canvas, view, node->inputs[i], &paint);
        paint.blend_mode =
            node->kind == PWR_FILTER_BLEND ? node->blend_mode : PWR_BLEND_SOURCE_OVER;
    }
    return pwr_canvas_finish(canvas);
}

static struct pwr_bitmap generate(const struct pwr_filter_view *view,
                                  const struct pwr_image_filter *node, struct pwr_box box)
{
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    if (node->kind == PWR_FILTER_RECORD) {
        const struct pwr_record *record = node->record.record;
        canvas->rasterizer->walk_list(canvas, &record->list, &view->from_filter,
                                      record->object.serial);
    } else {
        struct pwr_irect pixels = pwr_canvas_bounds(canvas);
        struct pwr_shading source = pwr_shading_paint(
            canvas, &(struct pwr_paint){.shader = node->shader}, &view->from_filter, pixels);
        pwr_canvas_paint(canvas, &source, pixels, NULL);
    }
    return pwr_canvas_finish(canvas);
}

static struct pwr_bitmap transparent_over(struct pwr_box box)
{
    return (struct pwr_bitmap){.width = (int32_t)pwr_clamp(box.right - box.left, 1, INT16_MAX),
                               .height = (int32_t)pwr_clamp(box.bottom - box.top, 1, INT16_MAX)};
}

/* `box` of `view` shows `node` as it lies in `other`; `to_other` maps between their pixels. */
static struct pwr_bitmap transform(const struct pwr_filter_view *view, struct pwr_box box,
                                   const struct pwr_filter_view *other,
                                   const struct pwr_image_filter *node, struct pwr_matrix to_other,
                                   struct pwr_sampling sampling)
{
    struct pwr_box needed = pwr_box_map(&to_other, box);
    if (!pwr_box_contains(pwr_box_outset((struct pwr_box){0}, MAX_PIXEL_OFFSET, MAX_PIXEL_OFFSET),
                          needed))
        return transparent_over(box);
    if (pwr_matrix_is_whole_shift(&to_other))
        return pwr_filter_render(other, node, pwr_box_whole_pixels(needed, 0));

    /* By the scale alone where that is enough, since all tiles must reduce alike. */
    double stretch = MAX(fabs(to_other.a) + fabs(to_other.c), fabs(to_other.b) + fabs(to_other.d));
    double factor =
        MAX(pwr_reduction_for(stretch, 3),
            pwr_reduction_for(stretch * MAX(box.right, box.bottom), 2 * PWR_MAX_FILTER_REGION));
    struct pwr_matrix to_coarse;
    struct pwr_filter_view coarse =
        pwr_filter_view_coarsened(other, (pwr_vector){factor, factor}, &to_coarse);
    to_coarse = pwr_matrix_multiply(&to_coarse, &to_other);
    needed = pwr_box_whole_pixels(pwr_box_map(&to_coarse, box),
                                  sampling.filter == PWR_TEXEL_CUBIC ? 2 : 1);
    struct pwr_sampler sampler = {pwr_matrix_shifted(to_coarse, -needed.left, -needed.top),
                                  .sampling = sampling};
    return pwr_filter_resample(view, box, pwr_filter_render(&coarse, node, needed), sampler);
}

static struct pwr_bitmap move(const struct pwr_filter_view *view,
                              const struct pwr_image_filter *node, struct pwr_box box)
{
    struct pwr_matrix moved = pwr_matrix_multiply(&view->from_filter, &node->transform.matrix);
    struct pwr_matrix back;
    if (!pwr_matrix_invert(&moved, &back))
        return transparent_over(box);
    /* What is enlarged or turned after a blur may show detail that the later blurs leave. */
    const struct pwr_matrix *m = &node->transform.matrix;
    struct pwr_filter_view before = *view;
    if (m->a != 1 || m->b != 0 || m->c != 0 || m->d != 1)
        before.later_variance = (pwr_vector){0, 0};
    return transform(view, box, &before, node->inputs[0],
                     pwr_matrix_multiply(&view->from_filter, &back), node->transform.sampling);
}

static void draw_composed(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                          const struct pwr_matrix *to_canvas)
{
    const struct composed_source *source = (const struct composed_source *)base;
    struct pwr_filter_view view = *source->view;
    view.later_variance += source->outer_variance;
    view.from_filter = pwr_matrix_multiply(to_canvas, &view.from_filter);
    view.from_base = pwr_matrix_multiply(to_canvas, &view.from_base);
    view.origin = canvas->params.origin;
    view.reduction = canvas->params.reduction;
    paint_input(canvas, &view, source->inner, NULL);
}

/* Of the blurs that all of the source passes, if `node` is a chain of blurs and colour filters. */
static pwr_vector chain_variance(const struct pwr_image_filter *node)
{
    pwr_vector variance = {0, 0};
    for (; node; node = node->inputs[0]) {
        if (node->kind == PWR_FILTER_BLUR)
            variance += pwr_vector_of(node->sigma) * pwr_vector_of(node->sigma);
        else if (node->kind != PWR_FILTER_COLOR)
            return (pwr_vector){0, 0};
    }
    return variance;
}

static struct pwr_bitmap compose(const struct pwr_filter_view *view,
                                 const struct pwr_image_filter *node, struct pwr_box box)
{
    struct composed_source source = {
        {.draw = draw_composed}, view, node->inputs[1], chain_variance(node->inputs[0])};
    struct pwr_filter_view outer = *view;
    outer.source = &source.base;
    outer.from_base = PWR_MATRIX_IDENTITY;
    return pwr_filter_render(&outer, node->inputs[0], box);
}

struct pwr_bitmap pwr_filter_render(const struct pwr_filter_view *view,
                                    const struct pwr_image_filter *node, struct pwr_box box)
{
    static pwr_filter_node *const nodes[] = {
        [PWR_FILTER_BLUR] = pwr_filter_blur,
        [PWR_FILTER_COLOR] = combine,
        [PWR_FILTER_COMPOSE] = compose,
        [PWR_FILTER_MERGE] = combine,
        [PWR_FILTER_MATRIX] = move,
        [PWR_FILTER_DILATE] = pwr_filter_morphology,
        [PWR_FILTER_ERODE] = pwr_filter_morphology,
        [PWR_FILTER_BLEND] = combine,
        [PWR_FILTER_ARITHMETIC] = combine,
        [PWR_FILTER_CONVOLUTION] = pwr_filter_convolution,
        [PWR_FILTER_DISPLACEMENT] = pwr_filter_displacement,
        [PWR_FILTER_CROP] = pwr_filter_crop,
        [PWR_FILTER_SHADER] = generate,
        [PWR_FILTER_RECORD] = generate,
        [PWR_FILTER_TURBULENCE] = pwr_filter_turbulence,
        [PWR_FILTER_LIGHTING] = pwr_filter_lighting,
    };
    pwr_rasterizer_yield(view->rasterizer);
    if (view->rasterizer->cancelled || !(MAX(fabs(box.left), fabs(box.top)) < MAX_PIXEL_OFFSET))
        return transparent_over(box);
    struct pwr_filter_view moved = pwr_filter_view_moved(view, box.left, box.top);
    box = pwr_box_at_origin(box);
    return node ? nodes[node->kind](&moved, node, box) : render_source(&moved, box);
}

/* Filters work on upright pixels. Under a rotation or a mirror, their result is turned after. */
static struct pwr_bitmap render_turned(const struct pwr_filter_view *view,
                                       const struct pwr_image_filter *filter, struct pwr_box box)
{
    struct pwr_matrix to_filter;
    if (!pwr_matrix_invert(&view->from_filter, &to_filter))
        return transparent_over(box);
    pwr_vector scales = pwr_matrix_axis_scales(&view->from_filter);
    struct pwr_matrix to_upright = pwr_matrix_scaled(to_filter, scales[X], scales[Y]);
    struct pwr_filter_view upright = *view;
    upright.from_filter = (struct pwr_matrix){scales[X], 0, 0, scales[Y], 0, 0};
    upright.from_base = pwr_matrix_multiply(&to_upright, &view->from_base);
    upright.origin = (pwr_vector){0, 0};
    return transform(view, box, &upright, filter, to_upright,
                     (struct pwr_sampling){.filter = PWR_TEXEL_LINEAR});
}

struct pwr_bitmap pwr_filter_apply(struct pwr_canvas *canvas, const struct pwr_image_filter *filter,
                                   const struct pwr_matrix *matrix,
                                   const struct pwr_filter_source *source, struct pwr_irect region)
{
    struct pwr_filter_view view = {canvas->rasterizer,
                                   source,
                                   *matrix,
                                   PWR_MATRIX_IDENTITY,
                                   canvas->params.origin,
                                   .reduction = canvas->params.reduction};
    view = pwr_filter_view_moved(&view, region.left, region.top);
    struct pwr_box box = pwr_box_at_origin(pwr_box_of_pixels(region));
    bool upright = pwr_matrix_is_upright(matrix) && matrix->a > 0 && matrix->d > 0;
    pwr_vector scales = {matrix->a, matrix->d};
    if (upright)
        view.later_variance = canvas->later_variance / (scales * scales);
    if (!filter)
        return draw_source(&view, box);

    canvas->rasterizer->filter_depth++;
    struct pwr_bitmap result =
        upright ? pwr_filter_render(&view, filter, box) : render_turned(&view, filter, box);
    canvas->rasterizer->filter_depth--;
    return result;
}
