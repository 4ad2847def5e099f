/* One draw in progress: its paint, made into a brush, under the canvas's current clips. */
#pragma once

#include "codec/paint/model/record.h"
#include "raster/prepare/canvas/blitter.h"

struct pwr_draw_context {
    struct pwr_canvas *canvas;
    const struct pwr_paint *paint;
    struct pwr_matrix matrix; /* from the draw's units to the canvas */
    struct pwr_irect bounds;  /* on the canvas; the same whichever part of it is wanted */

    const struct pwr_image_draw *image; /* if set, it takes the place of the paint's shader */
    const struct pwr_bitmap *mask;      /* if set, its alpha over `bounds` scales the coverage */

    /* From the shader's units to the canvas. It is `matrix`, but for a bitmap glyph. */
    const struct pwr_matrix *shader_matrix;

    /* Set by pwr_draw_context_prepare, for the canvas's pass of this number. */
    uint32_t pass_number;
    struct pwr_blitter blitter;
    struct pwr_brush brush;
};

static inline void pwr_draw_context_init(struct pwr_draw_context *context,
                                         struct pwr_canvas *canvas, const struct pwr_paint *paint,
                                         struct pwr_matrix matrix, struct pwr_irect bounds)
{
    context->canvas = canvas;
    context->paint = paint;
    context->matrix = matrix;
    context->bounds = bounds;
    context->image = NULL;
    context->mask = NULL;
    context->shader_matrix = &context->matrix;
    context->pass_number = 0;
}

/*
 * Call before using the blitter, and again every so often in a long draw, so that the pass can be
 * sliced. Returns false if nothing can be painted.
 */
bool pwr_draw_context_prepare(struct pwr_draw_context *context);

/* Fills the image's destination rect with it. */
void pwr_draw_image(struct pwr_draw_context *context, const struct pwr_image_draw *image);

/* What the current clips leave of the canvas, in the units that `matrix` maps, with a margin. */
struct pwr_rect pwr_visible_rect(struct pwr_canvas *canvas, const struct pwr_matrix *matrix,
                                 double outset);
