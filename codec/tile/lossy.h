/*
 * The pixels of a tile that go as JPEG. In the chosen blocks, which are opaque, the exact part of
 * the tile has transparent holes for them.
 */
#pragma once

#include "codec/tile/tile.h"

struct pwr_lossy_header {
    uint16_t blocks[PWR_LOSSY_BLOCKS]; /* for each row of blocks, a bit for each chosen one */
    uint32_t jpeg_bytes;
};

static inline bool pwr_lossy_is_marked(const uint16_t *blocks, int32_t x, int32_t y)
{
    return blocks[y / PWR_LOSSY_BLOCK] >> (x / PWR_LOSSY_BLOCK) & 1;
}

static inline struct pwr_irect pwr_lossy_block_at(const struct pwr_tile_view *tile, int32_t x,
                                                  int32_t y)
{
    return (struct pwr_irect){x, y, MIN(x + PWR_LOSSY_BLOCK, tile->width),
                              MIN(y + PWR_LOSSY_BLOCK, tile->height)};
}

static inline struct pwr_irect pwr_lossy_bounds(const struct pwr_tile_view *tile,
                                                const uint16_t *blocks)
{
    struct pwr_irect bounds = {tile->width, tile->height, 0, 0};
    for (int32_t y = 0; y < tile->height; y += PWR_LOSSY_BLOCK) {
        for (int32_t x = 0; x < tile->width; x += PWR_LOSSY_BLOCK) {
            struct pwr_irect block = pwr_lossy_block_at(tile, x, y);
            if (pwr_lossy_is_marked(blocks, x, y))
                bounds = (struct pwr_irect){MIN(bounds.left, x), MIN(bounds.top, y),
                                            MAX(bounds.right, block.right), block.bottom};
        }
    }
    return bounds;
}

/* Chooses the blocks that are opaque and do not look like line art. Returns how many. */
int pwr_lossy_select(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     uint16_t *blocks);

/* Appends a JPEG of the blocks' bounds. */
void pwr_lossy_write(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks, GByteArray *output);

/* Makes the holes. */
void pwr_lossy_erase(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks);

/*
 * Accepts any bytes. `photo` comes with room for the largest tile, and leaves as a view of the
 * JPEG's pixels. The viewer's WebAssembly has a version of its own, which asks the browser.
 */
bool pwr_lossy_decode(const uint8_t *data, size_t size, struct pwr_tile_view *photo,
                      struct pwr_error *error);
