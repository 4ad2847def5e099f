/*
 * A batch of masks: their headers a byte at a time, then the coverage of those that stand alone,
 * then the residuals of those that are predicted from another phase of their glyph.
 */
#pragma once

#include "codec/tile/glyphs.h"

/* With a sibling, the last five fields are differences from its own. */
struct __attribute__((packed)) pwr_mask_header {
    uint32_t id_step;
    uint8_t shift; /* phases from the sibling, modulo 4; 0 for none */
    uint16_t advance;
    int16_t left, top;
    uint8_t width, height;
};

struct __attribute__((packed)) pwr_mask_batch_header {
    uint32_t count, plain_bytes;
};

static inline size_t pwr_mask_area(const struct pwr_mask *mask)
{
    return (size_t)mask->width * mask->height;
}

/* Writes a residual for each of the mask's pixels. */
void pwr_mask_subtract_sibling(const struct pwr_mask *mask, const struct pwr_mask *sibling,
                               uint8_t *residuals);
