/* One draw in progress: its paint, made into a brush, under the canvas's current clips. */
#pragma once

#include "codec/paint/model/record.h"
#include "raster/prepare/canvas/blitter.h"

struct pwr_ink {
    struct pwr_canvas *canvas;
    const struct pwr_paint *paint;
    struct pwr_matrix matrix; /* from the draw's units to the canvas */
    struct pwr_irect bounds;  /* on the canvas; the same whichever part of it is wanted */

    const struct pwr_image_draw *image; /* if set, it takes the place of the paint's shader */
    const struct pwr_bitmap *mask;      /* if set, its alpha over `bounds` scales the coverage */

    /* Set by pwr_ink_ready, for the canvas's pass of this number. */
    uint32_t pass_number;
    struct pwr_painter painter;
    struct pwr_brush brush;
};

static inline void pwr_ink_init(struct pwr_ink *ink, struct pwr_canvas *canvas,
                                const struct pwr_paint *paint, struct pwr_matrix matrix,
                                struct pwr_irect bounds)
{
    ink->canvas = canvas;
    ink->paint = paint;
    ink->matrix = matrix;
    ink->bounds = bounds;
    ink->image = NULL;
    ink->mask = NULL;
    ink->pass_number = 0;
}

/*
 * Call before using the painter, and again every so often in a long draw, so that the pass can be
 * sliced. Returns false if nothing can be painted.
 */
bool pwr_ink_ready(struct pwr_ink *ink);

/* Fills the image's destination rect with it. */
void pwr_draw_image(struct pwr_ink *ink, const struct pwr_image_draw *image);

/* What the current clips leave of the canvas, in the units that `matrix` maps, with a margin. */
struct pwr_rect pwr_visible_rect(struct pwr_canvas *canvas, const struct pwr_matrix *matrix);
