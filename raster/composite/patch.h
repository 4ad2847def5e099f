/* A tile-sized piece of a picture. It has no pixels of its own for as long as it is one colour. */
#pragma once

#include "codec/base/geometry.h"
#include "raster/composite/pool.h"

struct pwr_patch {
    struct pwr_irect cell;     /* where the buffer lies in the picture: PWR_TILE_SIZE each way */
    struct pwr_irect area;     /* the part of `cell` that has meaning */
    struct pwr_buffer *pixels; /* from a pool; NULL if the area is all `color` */
    uint32_t color;
};

/* Makes it solid, and gives its pixels back. */
void pwr_patch_clear(struct pwr_patch *patch, uint32_t color, struct pwr_pool *pool);

/* Gives a solid patch pixels. */
void pwr_patch_expand(struct pwr_patch *patch, struct pwr_pool *pool);

/* Sets `area`, which lies within the patch's. */
void pwr_patch_fill(struct pwr_patch *patch, struct pwr_irect area, uint32_t color,
                    struct pwr_pool *pool);

/*
 * Blends `source`, whose area lies within the patch's, over it. Where that saves a copy, it takes
 * the source's pixels and leaves it none.
 */
void pwr_patch_draw(struct pwr_patch *patch, struct pwr_patch *source, uint32_t alpha,
                    struct pwr_pool *pool);

/* The same for a source that is known to be opaque. */
void pwr_patch_cover(struct pwr_patch *patch, struct pwr_patch *source, struct pwr_pool *pool);

/* Copies its part of row `y` into `row`, which starts at the picture's left edge. */
void pwr_patch_read_row(const struct pwr_patch *patch, int32_t y, uint32_t *row);
