/* Reads off a block's commands which of its pixels show an image, with no sharp edge on it. */
#pragma once

#include "codec/tile/tile.h"
#include "raster/prepare/canvas/canvas.h"

struct pwr_lossy_block pwr_find_lossy_pixels(const struct pwr_canvas *canvas,
                                             const struct pwr_block *block);

/* A bit for each row or column of a block from `first` up to `end`. */
static inline uint16_t pwr_bits_between(uint32_t first, uint32_t end)
{
    return first < end ? (uint16_t)((1U << end) - (1U << first)) : 0;
}
