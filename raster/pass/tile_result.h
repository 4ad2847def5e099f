/* How the drawing of a tile ended. */
#pragma once

#include <stdint.h>

enum pwr_tile_status {
    PWR_TILE_DRAWN,
    PWR_TILE_SOLID,   /* the area is all `color`, and the pixels were not written */
    PWR_TILE_ENCODED, /* the body that was asked for stands in for the pixels */
    PWR_TILE_CANCELLED,
};

struct pwr_tile_result {
    enum pwr_tile_status status;
    uint32_t color;
};
