/* A paint's colour or shader as a kernel source. */
#pragma once

#include "raster/prepare/canvas/brush.h"

/*
 * Leaves out the paint's alpha. `matrix` maps the draw's units to the canvas, where nothing will
 * be painted outside `pixels`.
 */
struct pwr_shading pwr_shading_paint(struct pwr_canvas *canvas, const struct pwr_paint *paint,
                                     const struct pwr_matrix *matrix, struct pwr_irect pixels);
