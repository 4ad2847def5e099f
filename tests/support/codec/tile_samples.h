/* Seeded random tiles with text, and the pixels that they stand for. */
#pragma once

#include "codec/tile/tile.h"

enum tile_kind {
    TILE_FLAT,
    TILE_FEW_COLORS,
    TILE_NOISE,
    TILE_SMOOTH,
    TILE_KIND_COUNT,
};

#define TILE_SAMPLE_MASKS 24

struct tile_sample {
    GRand *random;
    struct pwr_tile_source source;
    const struct pwr_mask *masks[TILE_SAMPLE_MASKS]; /* every phase of each glyph, in order */
    uint32_t background[PWR_TILE_MAX_EXTENT * PWR_TILE_MAX_EXTENT];
};

/* It has no glyphs yet. */
struct tile_sample *tile_sample_create(uint32_t seed, enum tile_kind kind, int32_t width,
                                       int32_t height);
void tile_sample_destroy(struct tile_sample *sample);

/* In lines, in several colours, and reaching over every edge. */
void tile_sample_add_glyphs(struct tile_sample *sample, int count);

/* Changes a few pixels of the background. */
void tile_sample_scratch(struct tile_sample *sample);

/* All of its masks, with each kind of sibling. */
GBytes *tile_sample_batch(const struct tile_sample *sample);

/* By the blend formula itself, in rows with no gaps. The caller frees them. */
uint32_t *tile_sample_pixels(const struct tile_sample *sample);
