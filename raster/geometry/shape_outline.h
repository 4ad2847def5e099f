/* The outline of any shape, for those cases that have no command of their own. */
#pragma once

#include "codec/paint/path.h"

/* Room for two rounded rects. */
struct pwr_outline_storage {
    uint8_t verbs[20];
    struct pwr_point points[26];
    float weights[8];
};

/* The result borrows from `shape` and `storage`. Contours start and turn as Skia's do. */
struct pwr_outline pwr_shape_outline(const struct pwr_shape *shape,
                                     struct pwr_outline_storage *storage);
