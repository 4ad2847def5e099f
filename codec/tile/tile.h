/* Tiles to bytes and back, exactly. docs/viewing.md gives the formats. */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

#define PWR_TILE_MOST_EXTENT 256

/* Premultiplied pixels, borrowed. */
struct pwr_tile_view {
    uint32_t *pixels;
    int32_t width, height; /* from 1 to PWR_TILE_MOST_EXTENT */
    size_t stride;         /* pixels from one row to the next */
};

/* True if every pixel equals the first. */
bool pwr_tile_is_solid(const struct pwr_tile_view *tile);

/* Scratch memory for one thread at a time. */
struct pwr_tile_encoder;

struct pwr_tile_encoder *pwr_tile_encoder_create(void);
void pwr_tile_encoder_destroy(struct pwr_tile_encoder *encoder);

GBytes *pwr_tile_encode(struct pwr_tile_encoder *encoder, const struct pwr_tile_view *tile);

/* Scratch memory for one thread at a time. */
struct pwr_tile_decoder;

struct pwr_tile_decoder *pwr_tile_decoder_create(void);
void pwr_tile_decoder_destroy(struct pwr_tile_decoder *decoder);

/*
 * Accepts any bytes. The caller sets `tile->pixels` and `tile->stride` to room for the largest
 * tile; this sets the size and fills them in.
 */
bool pwr_tile_decode(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                     struct pwr_tile_view *tile, struct pwr_error *error);
