/* The outline of any shape, for those cases that have no command of their own. */
#pragma once

#include "codec/paint/model/path.h"
#include "raster/geometry/vector.h"

/* Room for two rounded rects. */
struct pwr_outline_storage {
    uint8_t verbs[20];
    struct pwr_point points[26];
    float weights[8];
};

/* The result borrows from `shape` and `storage`. Contours start and turn as Skia's do. */
struct pwr_outline pwr_shape_outline(const struct pwr_shape *shape,
                                     struct pwr_outline_storage *storage);

/* What filling the shape may cover, on the canvas that `matrix` maps to. */
struct pwr_box pwr_shape_box(const struct pwr_shape *shape, const struct pwr_matrix *matrix);
