#include "raster/prepare/paint/draw_context.h"

#include "raster/geometry/shape_outline.h"
#include "raster/prepare/canvas/tile_params.h"
#include "raster/prepare/paint/sampler.h"
#include "raster/prepare/paint/shader.h"
#include "raster/prepare/shapes/shape.h"

static struct pwr_shading image_source(const struct pwr_draw_context *context)
{
    const struct pwr_image_draw *draw = context->image;
    struct pwr_sampler sampler = {.sampling = draw->sampling, .pixels = context->blitter.scissor};
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(&context->matrix, &inverse))
        return (struct pwr_shading){0};
    struct pwr_box from = pwr_box_of(draw->destination);
    struct pwr_box to = pwr_box_of(draw->source);
    sampler.to_texels =
        pwr_matrix_shifted(pwr_matrix_scaled(pwr_matrix_shifted(inverse, -from.left, -from.top),
                                             (to.right - to.left) / (from.right - from.left),
                                             (to.bottom - to.top) / (from.bottom - from.top)),
                           to.left, to.top);

    struct pwr_irect whole = {0, 0, draw->image->width, draw->image->height};
    struct pwr_irect subset = pwr_rect_round_out(draw->source);
    bool cut = draw->strict && !pwr_irect_contains(subset, whole);
    return pwr_shading_image(context->canvas, draw->image, cut ? &subset : NULL, &sampler);
}

static void load_brush(struct pwr_draw_context *context)
{
    if (!context->image && !context->mask && pwr_paint_is_flat(context->paint)) {
        pwr_brush_init_color(&context->brush, context->paint->color);
        return;
    }
    bool stencil = context->image && context->image->image->format == PWR_IMAGE_ALPHA;
    struct pwr_shading source = context->image && !stencil
                                    ? image_source(context)
                                    : pwr_shading_paint(context->canvas, context->paint,
                                                        context->shader_matrix, context->bounds);
    pwr_brush_init(&context->brush, context->canvas, &source, context->paint);
    if (stencil) {
        source = image_source(context);
        pwr_brush_mask(&context->brush, &source);
    } else if (context->mask) {
        source = pwr_shading_bitmap(context->canvas, context->mask, context->bounds.left,
                                    context->bounds.top);
        pwr_brush_mask(&context->brush, &source);
    }
}

bool pwr_draw_context_prepare(struct pwr_draw_context *context)
{
    if (!pwr_canvas_slice(context->canvas))
        return false;
    if (context->pass_number == context->canvas->pass_number)
        return true;
    context->blitter = pwr_blitter_begin(context->canvas, context->bounds);
    if (pwr_irect_is_empty(context->blitter.scissor))
        return false;
    load_brush(context);
    context->blitter.brush = &context->brush;
    context->pass_number = context->canvas->pass_number;
    return true;
}

void pwr_draw_image(struct pwr_draw_context *context, const struct pwr_image_draw *image)
{
    struct pwr_shape rect = {PWR_SHAPE_RECT, .rect = image->destination};
    context->image = image;
    context->bounds = pwr_irect_intersect(
        context->bounds, pwr_box_round_out(pwr_shape_box(&rect, &context->matrix)));
    struct pwr_shape_style style = pwr_shape_style_of(context->paint, context->canvas);
    style.style = PWR_STYLE_FILL;
    if (pwr_draw_context_prepare(context))
        pwr_cover_shape(&context->blitter, &rect, &context->matrix, &style);
}

struct pwr_rect pwr_visible_rect(struct pwr_canvas *canvas, const struct pwr_matrix *matrix,
                                 double outset)
{
    struct pwr_irect scissor = pwr_clip_stack_resolve(canvas)->scissor;
    struct pwr_matrix inverse;
    if (pwr_irect_is_empty(scissor) || !pwr_matrix_invert(matrix, &inverse))
        return PWR_RECT_NOTHING;
    pwr_vector reach = PWR_DRAW_REACH + pwr_screen_reach(&canvas->screen) * outset;
    return pwr_matrix_map_bounds(
        &inverse, pwr_rect_outset(pwr_irect_to_rect(scissor), (float)reach[X], (float)reach[Y]));
}
