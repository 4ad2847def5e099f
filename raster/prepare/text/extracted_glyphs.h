/*
 * What a tile codec wants to know of a tile. Glyphs in a flat colour, with nothing drawn over them,
 * are extracted: left out of the pixels, and listed. Blending them in order gives the exact tile.
 */
#pragma once

#include "codec/tile/tile.h"
#include "raster/pass/command.h"
#include "raster/prepare/text/strike.h"

#define PWR_TILE_BLOCKS (PWR_TILE_SIZE / BLOCK_SIZE)

struct pwr_extracted_glyph {
    const struct pwr_glyph_mask *mask;
    int32_t x, y;  /* of its origin: x in phases, y in pixels */
    float advance; /* phases to the next glyph of its run, or 0 */
    uint32_t color;

    struct pwr_irect pixels; /* that it is painted on */
    uint32_t first_command;  /* in `commands`; it has one for each block of `pixels` */
};

/* A command of a glyph, and its place in its block. */
struct pwr_glyph_command {
    struct pwr_command command;
    uint32_t index;
};

/* Start each tile with all but `extent` zeroed. The results are set when pwr_raster_tile ends. */
struct pwr_glyph_extraction {
    struct pwr_irect extent; /* the pixels that the tile has; glyphs may be cut off by these */

    PWR_ARRAY(struct pwr_extracted_glyph) glyphs;
    struct pwr_lossy_regions lossy_regions;
    bool cheap_to_redraw; /* drawing the rest again would cost little */

    uint32_t pass_number; /* in which the glyphs were painted */
    PWR_ARRAY(struct pwr_glyph_command) commands;
    size_t mask_pixels; /* pixels in their masks */
    GPtrArray *strikes; /* keeps the masks alive */
};

void pwr_glyph_extraction_finish(struct pwr_glyph_extraction *extraction);
