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

/* Chooses the blocks that are opaque and do not look like line art. Returns how many. */
int pwr_lossy_select(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     uint16_t *blocks);

/* Appends a JPEG of the blocks' bounds. */
void pwr_lossy_write(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks, GByteArray *output);

/* Makes the holes. */
void pwr_lossy_erase(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks);

/* Accepts any bytes. Fills the holes. */
bool pwr_lossy_read(const uint8_t *data, size_t size, const uint16_t *blocks,
                    const struct pwr_tile_view *tile, struct pwr_error *error);
