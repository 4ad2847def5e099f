/* Cuts a polygon's edges at the borders of blocks, and files each piece under its block. */
#pragma once

#include "codec/base/array.h"
#include "raster/geometry/tracer.h"
#include "raster/kernel/commands.h"

#define PWR_BLOCK_SUBPIXELS (BLOCK_SIZE * SUBPIXELS)

/* In subpixels from its block's corner. Its first two words are the kernel's segment. */
struct pwr_piece {
    int16_t x0, y0, x1, y1;
    uint32_t previous; /* in the same bin, plus 1; 0 for none */
};

/* The bins that hold anything in one row of blocks. */
struct pwr_bin_span {
    int32_t first, end;
};

/*
 * Scratch memory; zeroed is ready for use. Bin 0 of each row takes what lies left of the canvas,
 * so a block's bin is its column plus 1. Whoever reads the bins leaves them empty again.
 */
struct pwr_bins {
    int32_t stride;
    int32_t first_row, end_row;
    PWR_ARRAY(uint32_t) last_pieces; /* plus 1 */
    PWR_ARRAY(struct pwr_bin_span) spans;
    PWR_ARRAY(struct pwr_piece) pieces;
    PWR_ARRAY(struct pwr_piece) block; /* for the reader: the pieces of one bin */
};

void pwr_bins_finish(struct pwr_bins *bins);

/*
 * `matrix` maps the polygon to the pixels of a canvas of `grid` blocks. Edges are always cut
 * against the whole grid, so that no piece depends on which of them are `wanted`.
 */
void pwr_bins_fill(struct pwr_bins *bins, const struct pwr_polygon *polygon,
                   const struct pwr_matrix *matrix, struct pwr_irect grid, struct pwr_irect wanted);
