/* The general way to cover a shape: flatten its outline, through the geometry cache if that pays.
 */
#pragma once

#include "raster/prepare/shapes/shape.h"

void pwr_cover_outline(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                       const struct pwr_matrix *matrix, const struct pwr_shape_style *style);
