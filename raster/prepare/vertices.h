/* Triangle meshes, with colours and texture coordinates at their corners. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

void pwr_draw_vertices(const struct pwr_draw_context *context, const struct pwr_vertices *vertices);
