#include "raster/prepare/draw.h"

#include "raster/prepare/filters/filter.h"
#include "raster/prepare/instances.h"
#include "raster/prepare/plots/density.h"
#include "raster/prepare/plots/series.h"
#include "raster/prepare/shapes/blurred_box.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/text/text.h"
#include "raster/prepare/vertices.h"

/* In pixels. A narrower blur moves no level of coverage. */
#define MIN_SIGMA 0.2

/* A draw's coverage alone, as the source of its blur. */
struct coverage_source {
    struct pwr_filter_source base;
    const struct pwr_draw *draw;
    const struct pwr_matrix *matrix;
    const struct pwr_screen *screen;
};

static void draw_coverage(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                          const struct pwr_matrix *to_canvas)
{
    const struct coverage_source *source = (const struct coverage_source *)base;
    struct pwr_draw draw = *source->draw;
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
    struct pwr_matrix matrix = pwr_matrix_multiply(to_canvas, source->matrix);
    canvas->screen = pwr_screen_moved(source->screen, to_canvas);
    pwr_draw_leaf(canvas, &draw, &matrix, pwr_canvas_bounds(canvas));
}

/* A mask blur is a small image filter over the draw's coverage. */
static void draw_through_blur(struct pwr_draw_context *context, const struct pwr_draw *draw,
                              float sigma)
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

    struct coverage_source source = {
        {.draw = draw_coverage}, draw, &context->matrix, &context->canvas->screen};
    struct pwr_bitmap mask =
        pwr_filter_apply(context->canvas, style == PWR_BLUR_NORMAL ? &blur : &styled,
                         &PWR_MATRIX_IDENTITY, &source.base, context->bounds);
    context->mask = &mask;
    if (draw->kind == PWR_DRAW_IMAGE && draw->image->image->format != PWR_IMAGE_ALPHA)
        context->image = draw->image;
    if ((mask.buffer || mask.color != 0) && pwr_draw_context_prepare(context))
        pwr_blit_all(&context->blitter);
    context->mask = NULL;
    pwr_release(mask.buffer);
}

static void draw_blurred(struct pwr_draw_context *context, const struct pwr_draw *draw,
                         double sigma)
{
    if (pwr_irect_is_empty(pwr_blitter_begin(context->canvas, context->bounds).scissor))
        return;
    struct pwr_round_box round;
    bool simple = draw->kind == PWR_DRAW_SHAPE && draw->paint->style == PWR_STYLE_FILL &&
                  draw->paint->mask_blur.style == PWR_BLUR_NORMAL &&
                  pwr_round_box_of(&draw->shape, &context->matrix, &round);
    if (!simple || (pwr_draw_context_prepare(context) &&
                    !pwr_cover_blurred_box(&context->blitter, &round, sigma))) {
        context->pass_number = 0;
        draw_through_blur(context, draw, (float)MIN(sigma, 1e30));
    }
}

void pwr_draw_leaf(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                   const struct pwr_matrix *matrix, struct pwr_irect bounds)
{
    struct pwr_draw_context context;
    pwr_draw_context_init(&context, canvas, draw->paint, *matrix, bounds);
    double sigma = draw->paint->mask_blur.sigma;
    if (sigma > 0)
        sigma *= sqrt(fabs(matrix->a * matrix->d - matrix->b * matrix->c));

    if (draw->kind == PWR_DRAW_INSTANCES) {
        pwr_draw_instances(&context, draw->instances, draw->outset);
    } else if (draw->kind == PWR_DRAW_VERTICES) {
        pwr_draw_vertices(&context, draw->vertices);
    } else if (draw->kind == PWR_DRAW_DENSITY) {
        pwr_draw_density(&context, draw->density);
    } else if (draw->kind == PWR_DRAW_SERIES) {
        pwr_draw_series(&context, &draw->series);
    } else if (sigma >= MIN_SIGMA) {
        draw_blurred(&context, draw, sigma);
    } else if (sigma > 0 && draw->paint->mask_blur.style == PWR_BLUR_OUTER) {
        return;
    } else if (draw->kind == PWR_DRAW_TEXT) {
        pwr_draw_text(&context, draw->text.blob, draw->text.origin);
    } else if (draw->kind == PWR_DRAW_IMAGE) {
        pwr_draw_image(&context, draw->image);
    } else if (pwr_draw_context_prepare(&context)) {
        struct pwr_shape_style style = pwr_shape_style_of(draw->paint, canvas);
        pwr_cover_shape(&context.blitter, &draw->shape, matrix, &style);
    }
}
