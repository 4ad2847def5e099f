#pragma once

#include "raster/prepare/paint/draw_context.h"

/*
 * From a draw's units to the pixels of the whole layer. Each tile rounds the draw's translation in
 * its own way, and that is rounded away again, so that all agree on which pixel a point is in.
 */
static inline struct pwr_matrix pwr_layer_matrix(const struct pwr_draw_context *context)
{
    const double steps = 1 << 20;
    struct pwr_matrix matrix = context->matrix;
    matrix.e = rint((matrix.e + context->canvas->params.origin[X]) * steps) / steps;
    matrix.f = rint((matrix.f + context->canvas->params.origin[Y]) * steps) / steps;
    return matrix;
}
