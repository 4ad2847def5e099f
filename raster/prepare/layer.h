/* Layers: drawn within each block where they are light, and on a canvas of their own otherwise. */
#pragma once

#include "raster/prepare/walk.h"

/* Draws the scope's current draw, which is a layer that may change `bounds` of the canvas. */
void pwr_draw_layer(const struct pwr_scope *scope, struct pwr_irect bounds);
