/* Text in tiles: masks, which a viewer gets once, and the placements that blend them. */
#pragma once

#include "codec/base/array.h"
#include "codec/base/geometry.h"
#include "codec/base/object.h"

#define PWR_TILE_MAX_GLYPHS 4096
#define PWR_MASK_MAX_EXTENT 128

/* A glyph has a mask for each quarter of a pixel across. Its id is 4 × glyph + that phase. */
#define PWR_MASK_PHASES 4
#define PWR_MAX_GLYPH_ID ((1U << 29) - 1)

/* Advances are in this many parts of a phase. */
#define PWR_ADVANCE_PARTS 16

/* A counted object. */
struct pwr_mask {
    struct pwr_object object;
    uint32_t id;
    uint16_t advance;  /* a guess at where the next glyph goes; it only saves bytes */
    int16_t left, top; /* from the pixel that holds the glyph's origin */
    uint8_t width, height;
    uint8_t coverage[]; /* in rows */
};

struct pwr_mask *pwr_mask_create(uint8_t width, uint8_t height);

/* What a mask counts for in a viewer's budget. */
static inline size_t pwr_mask_bytes(const struct pwr_mask *mask)
{
    return 64 + (size_t)mask->width * mask->height;
}

/* A table from ids to masks, which it releases. */
GHashTable *pwr_mask_table_create(void);

/* A mask to send, and another phase of its glyph to predict it from. */
struct pwr_mask_upload {
    const struct pwr_mask *mask;
    const struct pwr_mask *sibling; /* held by the viewer, or earlier in the batch; may be NULL */
};

GBytes *pwr_masks_encode(const struct pwr_mask_upload *uploads, uint32_t count, bool thorough);

/* Accepts any bytes. Adds the masks to `table`. */
bool pwr_masks_decode(const uint8_t *data, size_t size, GHashTable *table, struct pwr_error *error);

struct pwr_glyph_placement {
    const struct pwr_mask *mask; /* borrowed */
    int32_t x, y;                /* of the origin: x in phases, and its phase is the mask's */
    uint32_t color;
};

static inline struct pwr_irect pwr_glyph_bounds(const struct pwr_glyph_placement *glyph)
{
    int32_t left = (glyph->x >> 2) + glyph->mask->left;
    int32_t top = glyph->y + glyph->mask->top;
    return (struct pwr_irect){left, top, left + glyph->mask->width, top + glyph->mask->height};
}

/* Zeroed is empty. */
typedef PWR_ARRAY(struct pwr_glyph_placement) pwr_glyph_placements;

struct pwr_tile_view;

/* Blends the glyphs onto the tile, in order. */
void pwr_glyphs_blend(const pwr_glyph_placements *glyphs, const struct pwr_tile_view *tile);

void pwr_glyphs_write(const pwr_glyph_placements *glyphs, GByteArray *output);

/* Accepts any bytes. Returns how many it took, or 0 after setting `error`. */
size_t pwr_glyphs_read(const uint8_t *data, size_t size, GHashTable *masks,
                       pwr_glyph_placements *glyphs, struct pwr_error *error);
