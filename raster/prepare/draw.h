/* Draws that hold no other draws: shapes, images, text, vertices and instances. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

/* Under the canvas's current clips. `matrix` and `bounds` replace the draw's own, as in an ink. */
void pwr_draw_leaf(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                   const struct pwr_matrix *matrix, struct pwr_irect bounds);

/* The usual draw: a shape in one colour, source-over. It needs neither bounds nor an ink. */
static inline bool pwr_draw_is_flat_shape(const struct pwr_draw *draw)
{
    return draw->kind == PWR_DRAW_SHAPE && pwr_paint_is_flat(draw->paint) &&
           draw->paint->mask_blur.sigma == 0;
}

void pwr_draw_flat_shape(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                         const struct pwr_matrix *matrix);
