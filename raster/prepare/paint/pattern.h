/* Record shaders: a record drawn over and over. */
#pragma once

#include "raster/prepare/paint/sampler.h"

/* `to_canvas` maps the shader's space, and the sampler maps back to it. */
struct pwr_shading pwr_shading_pattern(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                                       const struct pwr_matrix *to_canvas,
                                       struct pwr_sampler sampler);
