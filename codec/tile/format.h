/* What the tile encoder and decoder agree on. */
#pragma once

#include "codec/tile/tile.h"

/* These numbers travel on the wire. */
enum pwr_tile_coding {
    PWR_CODING_SOLID = 0,
    PWR_CODING_PALETTE = 1,
    PWR_CODING_COLOR = 2,
    PWR_CODING_PLANAR = 3,
};

enum {
    PWR_TILE_HEADER_BYTES = 3, /* coding, width - 1, height - 1 */
    PWR_TILE_MOST_COLORS = 256,
    PWR_TILE_MOST_PIXELS = PWR_TILE_MOST_EXTENT * PWR_TILE_MOST_EXTENT,
    PWR_TILE_MOST_BODY_BYTES = PWR_TILE_MOST_EXTENT / 8 + 4 * PWR_TILE_MOST_PIXELS,
};

static inline size_t pwr_row_mask_bytes(int32_t height)
{
    return ((size_t)height + 7) / 8;
}

static inline bool pwr_row_repeats(const uint8_t *mask, int32_t y)
{
    return mask[y >> 3] >> (y & 7) & 1;
}

/* The number of stored rows from `top` on, up to the next one that repeats. */
static inline int32_t pwr_band_height(const uint8_t *mask, int32_t top, int32_t height)
{
    int32_t bottom = top;
    while (bottom < height && !pwr_row_repeats(mask, bottom))
        bottom++;
    return bottom - top;
}
