/* Images and bitmaps as kernel sources. */
#pragma once

#include "codec/paint/model/image.h"
#include "raster/prepare/canvas/brush.h"

struct pwr_sampler {
    struct pwr_matrix to_texels; /* from the canvas's pixels */
    enum pwr_tile_mode tile_x, tile_y;
    struct pwr_sampling sampling;
    struct pwr_irect pixels; /* no others will be painted */
};

/* Ignores mipmaps. */
struct pwr_shading pwr_shading_sampled(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                       const struct pwr_sampler *sampler);

/* `subset` is NULL, or the only texels to use. An image that is not decoded is transparent. */
struct pwr_shading pwr_shading_image(struct pwr_canvas *canvas, const struct pwr_image *image,
                                     const struct pwr_irect *subset,
                                     const struct pwr_sampler *sampler);

/* The bitmap as it is, with its corner at (x, y). It must hold all that will be painted. */
struct pwr_shading pwr_shading_bitmap(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                      int32_t x, int32_t y);

/* Starts a payload of `size` words with the WINDOW_ of a bitmap whose corner is at (x, y). */
union pwr_word *pwr_window_write(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                 int32_t x, int32_t y, uint32_t size, uint32_t *payload);
