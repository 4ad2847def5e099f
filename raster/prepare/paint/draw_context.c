#include "raster/prepare/paint/draw_context.h"

#include "raster/geometry/shape_outline.h"
#include "raster/prepare/canvas/tile_params.h"
#include "raster/prepare/paint/sampler.h"
#include "raster/prepare/paint/shader.h"
#include "raster/prepare/shapes/shape.h"

static struct pwr_shading image_source(const struct pwr_ink *ink)
{
    const struct pwr_image_draw *draw = ink->image;
    struct pwr_sampler sampler = {.sampling = draw->sampling, .pixels = ink->painter.scissor};
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(&ink->matrix, &inverse))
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
    return pwr_shading_image(ink->canvas, draw->image, cut ? &subset : NULL, &sampler);
}

static void load_brush(struct pwr_ink *ink)
{
    if (!ink->image && !ink->mask && pwr_paint_is_flat(ink->paint)) {
        pwr_brush_init_flat(&ink->brush,
                            pwr_color_to_bytes(pwr_color_premultiply(ink->paint->color)));
        return;
    }
    bool stencil = ink->image && ink->image->image->format == PWR_IMAGE_ALPHA;
    struct pwr_shading source =
        ink->image && !stencil
            ? image_source(ink)
            : pwr_shading_paint(ink->canvas, ink->paint, &ink->matrix, ink->bounds);
    pwr_brush_init(&ink->brush, ink->canvas, &source, ink->paint);
    if (stencil) {
        source = image_source(ink);
        pwr_brush_mask(&ink->brush, &source);
    } else if (ink->mask) {
        source = pwr_shading_bitmap(ink->canvas, ink->mask, ink->bounds.left, ink->bounds.top);
        pwr_brush_mask(&ink->brush, &source);
    }
}

bool pwr_ink_ready(struct pwr_ink *ink)
{
    if (!pwr_canvas_slice(ink->canvas))
        return false;
    if (ink->pass_number == ink->canvas->pass_number)
        return true;
    ink->painter = pwr_painter_begin(ink->canvas, ink->bounds);
    if (pwr_irect_is_empty(ink->painter.scissor))
        return false;
    load_brush(ink);
    ink->painter.brush = &ink->brush;
    ink->pass_number = ink->canvas->pass_number;
    return true;
}

void pwr_draw_image(struct pwr_ink *ink, const struct pwr_image_draw *image)
{
    struct pwr_shape rect = {PWR_SHAPE_RECT, .rect = image->destination};
    ink->image = image;
    ink->bounds =
        pwr_irect_intersect(ink->bounds, pwr_box_round_out(pwr_shape_box(&rect, &ink->matrix)));
    struct pwr_shape_style style = pwr_shape_style_of(ink->paint, ink->canvas);
    style.style = PWR_STYLE_FILL;
    if (pwr_ink_ready(ink))
        pwr_cover_shape(&ink->painter, &rect, &ink->matrix, &style);
}

struct pwr_rect pwr_visible_rect(struct pwr_canvas *canvas, const struct pwr_matrix *matrix)
{
    struct pwr_irect scissor = pwr_clip_stack_resolve(canvas)->scissor;
    struct pwr_matrix inverse;
    if (pwr_irect_is_empty(scissor) || !pwr_matrix_invert(matrix, &inverse))
        return PWR_RECT_NOTHING;
    return pwr_matrix_map_bounds(
        &inverse, pwr_rect_outset(pwr_irect_to_rect(scissor), PWR_DRAW_REACH, PWR_DRAW_REACH));
}
