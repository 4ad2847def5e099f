/* What the tile encoder and decoder agree on. */
#pragma once

#include <string.h>

#include "codec/tile/body/layout.h"
#include "codec/tile/tile.h"

/* These numbers travel on the wire. */
enum pwr_tile_coding {
    PWR_CODING_SOLID = MODE_SOLID,
    PWR_CODING_PALETTE = MODE_PALETTE,
    PWR_CODING_COLOR = MODE_COLOR,
    PWR_CODING_PLANAR = MODE_PLANAR,
    PWR_CODING_LOSSY = 4,
    PWR_CODING_GLYPHS = 5,
    PWR_CODING_DELTA = 6,
};

enum {
    PWR_TILE_MAX_COLORS = 256,
    PWR_TILE_MAX_PIXELS = PWR_TILE_MAX_EXTENT * PWR_TILE_MAX_EXTENT,
    PWR_TILE_MAX_BODY_BYTES =
        (PWR_TILE_MAX_EXTENT + PWR_TILE_MAX_PIXELS) / 8 + 4 * PWR_TILE_MAX_PIXELS,
};

static inline uint32_t *pwr_tile_row(const struct pwr_tile_view *tile, int32_t y)
{
    return tile->pixels + y * tile->stride;
}

/* Sets the size of `to`, and its pixels. */
static inline void pwr_tile_copy(const struct pwr_tile_view *from, struct pwr_tile_view *to)
{
    to->width = from->width;
    to->height = from->height;
    for (int32_t y = 0; y < from->height; y++)
        memcpy(pwr_tile_row(to, y), pwr_tile_row(from, y), from->width * sizeof *from->pixels);
}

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
