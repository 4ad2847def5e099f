/* The modes that hold plain pixels, exactly. Every other mode ends with a tile in one of these. */
#pragma once

#include <zstd.h>

#include "codec/tile/format.h"
#include "codec/tile/planar/planar.h"

/* Both are scratch memory for one thread at a time. */
struct pwr_pixel_writer;
struct pwr_pixel_reader {
    ZSTD_DCtx *zstd;
    uint8_t body[PWR_TILE_MAX_BODY_BYTES + PWR_PLANAR_OVERREAD];
};

struct pwr_pixel_writer *pwr_pixel_writer_create(void);
void pwr_pixel_writer_destroy(struct pwr_pixel_writer *writer);

/*
 * Appends a whole tile. If there is a `digest`, feeds it the tile as it was
 * before compression.
 */
void pwr_pixels_write(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile,
                      bool thorough, XXH3_state_t *digest, GByteArray *output);

/* The same, for a body that is not solid. A compressed one goes into `digest` as it is. */
void pwr_pixels_write_body(struct pwr_pixel_writer *writer, const struct pwr_tile_body *body,
                           XXH3_state_t *digest, GByteArray *output);

/* As pwr_tile_decode. */
bool pwr_pixels_read(struct pwr_pixel_reader *reader, const uint8_t *data, size_t size,
                     struct pwr_tile_view *tile, struct pwr_error *error);
