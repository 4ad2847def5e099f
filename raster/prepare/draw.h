/* Draws that hold no other draws: shapes, images, text, vertices and instances. */
#pragma once

#include "raster/prepare/ink.h"

/* Under the canvas's current clips. `matrix` and `bounds` replace the draw's own, as in an ink. */
void pwr_draw_leaf(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                   const struct pwr_matrix *matrix, struct pwr_irect bounds);
