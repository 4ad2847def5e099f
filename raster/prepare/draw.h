/* Draws that hold no other draws: shapes, images, text, vertices and instances. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

/* Draws under the canvas's current clips. `matrix` and `bounds` replace the draw's own. */
void pwr_draw_leaf(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                   const struct pwr_matrix *matrix, struct pwr_irect bounds);
