/* The general way to cover a shape: trace its outline, through the geometry cache if that pays. */
#pragma once

#include "raster/prepare/shape.h"

static inline bool pwr_shape_is_inverse(const struct pwr_shape *shape)
{
    return shape->kind == PWR_SHAPE_EVERYTHING ||
           (shape->kind == PWR_SHAPE_PATH &&
            shape->path->outline.fill_rule >= PWR_FILL_INVERSE_NONZERO);
}

/* The bounds of the outline's points, in the shape's units. */
struct pwr_box pwr_shape_extent(const struct pwr_shape *shape);

void pwr_cover_outline(struct pwr_painter *painter, const struct pwr_shape *shape,
                       const struct pwr_matrix *matrix, const struct pwr_shape_style *style);
