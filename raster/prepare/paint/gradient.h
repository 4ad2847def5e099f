/* Gradient shaders as kernel sources. */
#pragma once

#include "raster/prepare/canvas/brush.h"

/* `to_shader` maps the canvas's pixels to the shader's own space. */
struct pwr_shading pwr_shading_gradient(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                                        const struct pwr_matrix *to_shader, bool dither);
