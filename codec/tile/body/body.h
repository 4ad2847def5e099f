/* A tile's pixels as a GPU has encoded them, which spares the host most or all of that work. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PWR_TILE_HEADER_BYTES 3

/* What comes before a body. Returns its end. */
static inline uint8_t *pwr_tile_header_write(uint8_t *out, uint8_t coding, int32_t width,
                                             int32_t height)
{
    const uint8_t header[] = {coding, (uint8_t)(width - 1), (uint8_t)(height - 1)};
    return mempcpy(out, header, sizeof header);
}

struct pwr_tile_body {
    /* Set by whoever asks for the body. */
    int32_t width, height;
    bool thorough; /* always leave the compression to the host */

    uint8_t mode;
    uint32_t color;     /* of a solid tile, which has no `bytes` */
    bool compressed;    /* `bytes` are a whole tile; otherwise they still need zstd */
    size_t plane_bytes; /* of each of the four planes that end a planar body, or 0 */
    GBytes *bytes;
};

/* False if the words of layout.h name sizes or codes that no tile has. */
bool pwr_tile_body_is_sound(const uint32_t *words);

/* Fills in `body` from words that are sound. Returns how many of those were in use. */
size_t pwr_tile_body_read(struct pwr_tile_body *body, const uint32_t *words);

void pwr_tile_body_finish(struct pwr_tile_body *body);
