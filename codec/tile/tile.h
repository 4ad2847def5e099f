/* Tiles to bytes and back. docs/reference/tile-coding.md gives the formats. */
#pragma once

#include <xxhash.h>

#include "codec/tile/body/body.h"
#include "codec/tile/glyphs.h"

#define PWR_TILE_MAX_EXTENT 256

/* Pixels that may be sent in a lossy form are marked block by block. */
#define PWR_LOSSY_BLOCK 16
#define PWR_LOSSY_BLOCKS (PWR_TILE_MAX_EXTENT / PWR_LOSSY_BLOCK)

/* A pixel shows only an image if its block has the bits of both its row and its column. */
struct pwr_lossy_regions {
    struct pwr_lossy_block {
        uint16_t rows, columns;
    } blocks[PWR_LOSSY_BLOCKS][PWR_LOSSY_BLOCKS];
};

/* Premultiplied pixels, borrowed. */
struct pwr_tile_view {
    uint32_t *pixels;
    int32_t width, height; /* from 1 to PWR_TILE_MAX_EXTENT */
    size_t stride;         /* pixels from one row to the next */
};

/* True if every pixel equals the first. */
bool pwr_tile_is_solid(const struct pwr_tile_view *tile);

/* A tile as the raster leaves it. All is borrowed. */
struct pwr_tile_source {
    struct pwr_tile_view background; /* with a stride of 0, its one row is all one colour */
    pwr_glyph_placements glyphs;
    const struct pwr_lossy_regions *lossy_regions; /* may be NULL */
    bool thorough;                                 /* bytes matter more than time */

    /* NULL, or a body that is not solid. It stands for `background`, in the exact form alone. */
    const struct pwr_tile_body *body;
};

/* False if so little is lossy that the tile will have no preview, whatever its pixels. */
bool pwr_tile_may_have_preview(const struct pwr_lossy_regions *regions);

/* One encoded form of a tile, with the masks that it names. A counted object. */
struct pwr_encoding {
    struct pwr_object object;
    XXH128_hash_t hash; /* equal only if two decode to the same pixels; not set for a delta */
    GBytes *data;
    size_t bytes; /* of memory, as if it shared no mask */
    uint32_t mask_count;
    const struct pwr_mask *masks[];
};

/* Scratch memory for one thread at a time. */
struct pwr_tile_encoder;

struct pwr_tile_encoder *pwr_tile_encoder_create(void);
void pwr_tile_encoder_destroy(struct pwr_tile_encoder *encoder);

/* The exact form. `seed` keys its hash. */
struct pwr_encoding *pwr_tile_encode(struct pwr_tile_encoder *encoder,
                                     const struct pwr_tile_source *source, uint64_t seed);

/* With its lossy regions as JPEG, and all else exact. NULL unless that is well under the `exact`
 * form. */
struct pwr_encoding *pwr_tile_encode_preview(struct pwr_tile_encoder *encoder,
                                             const struct pwr_tile_source *source,
                                             const struct pwr_encoding *exact);

/* A smaller exact form is not worth sending twice. */
#define PWR_MIN_PREVIEW_BYTES 8192

/*
 * A preview of any tile, in the modes of an exact form: its pixels rounded as rounding.h says, and
 * its glyphs as they are. NULL unless that is well under the `exact` form.
 */
struct pwr_encoding *pwr_tile_encode_rounded(struct pwr_tile_encoder *encoder,
                                             const struct pwr_encoding *exact);

/* For a viewer that holds `base`, an exact form. NULL unless it is well under the `exact` one. */
struct pwr_encoding *pwr_tile_encode_delta(struct pwr_tile_encoder *encoder,
                                           const struct pwr_tile_source *source,
                                           const struct pwr_encoding *exact,
                                           const struct pwr_encoding *base);

/* Decodes an exact form that this program made, as pwr_tile_decode does. */
void pwr_tile_decode_own(struct pwr_tile_encoder *encoder, const struct pwr_encoding *encoding,
                         struct pwr_tile_view *tile);

/* What a tile may refer to. Either may be NULL. */
struct pwr_tile_references {
    GHashTable *masks;
    const struct pwr_tile_view *base; /* may be the very view that is decoded into */
};

/* Scratch memory for one thread at a time. */
struct pwr_tile_decoder;

struct pwr_tile_decoder *pwr_tile_decoder_create(void);
void pwr_tile_decoder_destroy(struct pwr_tile_decoder *decoder);

/*
 * Accepts any bytes. The caller sets `tile->pixels` and `tile->stride` to room for the largest
 * tile; this sets the size and fills them in.
 */
bool pwr_tile_decode(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                     struct pwr_tile_references references, struct pwr_tile_view *tile,
                     struct pwr_error *error);

/* Those of the last tile decoded. */
const pwr_glyph_placements *pwr_tile_decoder_glyphs(const struct pwr_tile_decoder *decoder);
