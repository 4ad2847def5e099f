#include "raster/prepare/draw.h"

#include "raster/prepare/filters/filter.h"
#include "raster/prepare/instances.h"
#include "raster/prepare/shapes/blurred_box.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/text/text.h"
#include "raster/prepare/vertices.h"

/* In pixels. A narrower blur moves no level of coverage. */
#define MIN_SIGMA 0.2

/* A draw's coverage alone, as the source of its blur. */
struct silhouette {
    struct pwr_filter_source base;
    const struct pwr_draw *draw;
    const struct pwr_matrix *matrix;
};

static void draw_silhouette(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                            const struct pwr_matrix *to_canvas)
{
    const struct silhouette *silhouette = (const struct silhouette *)base;
    struct pwr_draw draw = *silhouette->draw;
    struct pwr_paint paint = {{1, 1, 1, 1},
                              PWR_BLEND_SOURCE_OVER,
                              draw.paint->style,
                              draw.paint->antialias,
                              .stroke = draw.paint->stroke};
    if (draw.kind == PWR_DRAW_IMAGE && draw.image->image->format != PWR_IMAGE_ALPHA) {
        draw.kind = PWR_DRAW_SHAPE;
        draw.shape = (struct pwr_shape){PWR_SHAPE_RECT, .rect = draw.image->destination};
        paint.style = PWR_STYLE_FILL;
    }
    draw.paint = &paint;
    struct pwr_matrix matrix = pwr_matrix_multiply(to_canvas, silhouette->matrix);
    pwr_draw_leaf(canvas, &draw, &matrix, pwr_canvas_bounds(canvas));
}

/* A mask blur is a small image filter over the draw's coverage. */
static void draw_through_blur(struct pwr_ink *ink, const struct pwr_draw *draw, float sigma)
{
    static const enum pwr_blend_mode sharp_onto_blurred[] = {
        [PWR_BLUR_SOLID] = PWR_BLEND_SOURCE_OVER,
        [PWR_BLUR_OUTER] = PWR_BLEND_DESTINATION_OUT,
        [PWR_BLUR_INNER] = PWR_BLEND_DESTINATION_IN,
    };
    enum pwr_blur_style style = draw->paint->mask_blur.style;
    const struct pwr_image_filter *inputs[] = {NULL, NULL};
    struct pwr_image_filter blur = {
        .kind = PWR_FILTER_BLUR, .input_count = 1, .inputs = inputs + 1, .sigma = {sigma, sigma}};
    struct pwr_image_filter styled = {.kind = PWR_FILTER_BLEND,
                                      .input_count = 2,
                                      .inputs = inputs,
                                      .blend_mode = sharp_onto_blurred[style]};
    inputs[0] = &blur;

    struct silhouette silhouette = {{draw_silhouette, 0}, draw, &ink->matrix};
    struct pwr_bitmap mask =
        pwr_filter_apply(ink->canvas, style == PWR_BLUR_NORMAL ? &blur : &styled,
                         &PWR_MATRIX_IDENTITY, &silhouette.base, ink->bounds);
    ink->mask = &mask;
    if (draw->kind == PWR_DRAW_IMAGE && draw->image->image->format != PWR_IMAGE_ALPHA)
        ink->image = draw->image;
    if ((mask.buffer || mask.color != 0) && pwr_ink_ready(ink))
        pwr_paint_everywhere(&ink->painter);
    ink->mask = NULL;
    pwr_release(mask.buffer);
}

static void draw_blurred(struct pwr_ink *ink, const struct pwr_draw *draw, double sigma)
{
    if (pwr_irect_is_empty(pwr_painter_begin(ink->canvas, ink->bounds).scissor))
        return;
    struct pwr_round_box round;
    bool simple = draw->kind == PWR_DRAW_SHAPE && draw->paint->style == PWR_STYLE_FILL &&
                  draw->paint->mask_blur.style == PWR_BLUR_NORMAL &&
                  pwr_round_box_of(&draw->shape, &ink->matrix, &round);
    if (!simple || (pwr_ink_ready(ink) && !pwr_cover_blurred_box(&ink->painter, &round, sigma))) {
        ink->pass_number = 0;
        draw_through_blur(ink, draw, (float)MIN(sigma, 1e30));
    }
}

void pwr_draw_leaf(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                   const struct pwr_matrix *matrix, struct pwr_irect bounds)
{
    struct pwr_ink ink;
    pwr_ink_init(&ink, canvas, draw->paint, *matrix, bounds);
    double sigma = draw->paint->mask_blur.sigma;
    if (sigma > 0)
        sigma *= sqrt(fabs(matrix->a * matrix->d - matrix->b * matrix->c));

    if (draw->kind == PWR_DRAW_INSTANCES) {
        pwr_draw_instances(&ink, draw->instances);
    } else if (draw->kind == PWR_DRAW_VERTICES) {
        pwr_draw_vertices(&ink, draw->vertices);
    } else if (sigma >= MIN_SIGMA) {
        draw_blurred(&ink, draw, sigma);
    } else if (sigma > 0 && draw->paint->mask_blur.style == PWR_BLUR_OUTER) {
        return;
    } else if (draw->kind == PWR_DRAW_TEXT) {
        pwr_draw_text(&ink, draw->text.blob, draw->text.origin);
    } else if (draw->kind == PWR_DRAW_IMAGE) {
        pwr_draw_image(&ink, draw->image);
    } else if (pwr_ink_ready(&ink)) {
        struct pwr_shape_style style = pwr_shape_style_of(draw->paint, canvas);
        pwr_cover_shape(&ink.painter, &draw->shape, matrix, &style);
    }
}

void pwr_draw_flat_shape(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                         const struct pwr_matrix *matrix)
{
    struct pwr_brush brush;
    pwr_brush_init_flat(&brush, pwr_color_to_bytes(pwr_color_premultiply(draw->paint->color)));
    /* SVG libraries draw a stroke of "none" in a transparent colour. */
    if (brush.color == 0 || !pwr_canvas_slice(canvas))
        return;
    struct pwr_painter painter = pwr_painter_begin(canvas, pwr_canvas_bounds(canvas));
    painter.brush = &brush;
    struct pwr_shape_style style = pwr_shape_style_of(draw->paint, canvas);
    if (!pwr_irect_is_empty(painter.scissor))
        pwr_cover_shape(&painter, &draw->shape, matrix, &style);
}
