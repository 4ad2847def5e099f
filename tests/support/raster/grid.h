/* Rasterizes a square of tiles on several threads, each with many tiles in flight. */
#pragma once

#include "codec/tile/tile.h"
#include "raster/raster.h"

struct grid {
    int32_t side; /* in tiles */
    int thread_count;
    struct pwr_rasterizer **rasterizers;
    struct pwr_raster_cache *cache;
    struct grid_tile *tiles;
    struct pwr_tile_encoder **encoders;

    /* Set after grid_init. The threads then encode each tile, as a server's would. */
    bool encodes, thorough;
    struct pwr_irect area; /* of each tile; empty for all */
};

void grid_init(struct grid *grid, struct pwr_backend *backend, int32_t side, int thread_count);
void grid_finish(struct grid *grid);

/* Returns once every tile is done. */
void grid_draw(struct grid *grid, const struct pwr_record *record, double scale);

/* NULL for a solid tile. */
const struct pwr_encoding *grid_encoding(const struct grid *grid, int32_t index);

/* Replaces the pixels by what a viewer would decode. */
void grid_decode(struct grid *grid);

uint32_t grid_pixel(const struct grid *grid, int32_t x, int32_t y);

/* The number of pixels in which some channel differs by more than `tolerance`. */
size_t grid_count_differing(const struct grid *a, const struct grid *b, int tolerance);
