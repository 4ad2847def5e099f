/* Records in, tiles of pixels out. */
#pragma once

#include "raster/backend.h"
#include "raster/prepare/canvas/tile_params.h"

/* Scratch memory for one tile at a time, on one thread at a time. It never shrinks. */
struct pwr_rasterizer;

struct pwr_rasterizer *pwr_rasterizer_create(struct pwr_backend *backend);
void pwr_rasterizer_destroy(struct pwr_rasterizer *rasterizer);

/* Prepares the tile on this thread, and has the back end shade it. Borrows `params` until then. */
void pwr_raster_tile(struct pwr_rasterizer *rasterizer, const struct pwr_tile_params *params);
