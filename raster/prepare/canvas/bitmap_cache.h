/*
 * Bitmaps that one tile may want again: a pattern's cell, or the source of filters within
 * filters, whose cost would otherwise double with each level.
 */
#pragma once

#include "raster/prepare/canvas/canvas.h"

/* Compared as bytes. */
struct pwr_bitmap_key {
    uint64_t identity; /* of the record or the filter source that was drawn */
    struct pwr_matrix matrix;
    int32_t width, height;
    double later_variance; /* of its canvas, over both axes */
};

/* On success the caller has a reference to the bitmap's buffer. */
bool pwr_bitmap_cache_find(struct pwr_rasterizer *rasterizer, const struct pwr_bitmap_key *key,
                           struct pwr_bitmap *bitmap);
void pwr_bitmap_cache_add(struct pwr_rasterizer *rasterizer, const struct pwr_bitmap_key *key,
                          const struct pwr_bitmap *bitmap);
