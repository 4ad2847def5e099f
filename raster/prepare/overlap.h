/*
 * The remedy for signed area, which is exact only while a pixel holds at most two neighbouring
 * windings. Contours that are doubled, abut or cross can put more there. Such pixels are found
 * from the edges, and their winding is counted at 16 samples instead.
 */
#pragma once

#include "raster/prepare/bins.h"

#define PWR_SAMPLE_ROWS (BLOCK_SIZE * PATH_SAMPLES)

/* The first row of samples below `y`, which is in subpixels of a block. */
static inline int pwr_sample_row(int y)
{
    const int spacing = SUBPIXELS / PATH_SAMPLES;
    return (y + spacing / 2) / spacing;
}

/* A bit for each row of the block where signed area may be wrong. `pieces` are last first. */
uint32_t pwr_overlap_suspect_rows(const struct pwr_piece *pieces, uint32_t count);

struct pwr_overlap_params {
    const struct pwr_piece *pieces;
    uint32_t count;
    const int16_t *backdrop_steps; /* how the winding from the left changes at each sample row */
    uint32_t rows;
    bool even_odd;
    bool every_pixel; /* and not only those where signed area is wrong */
};

/* Fills in the PATH_SAMPLES bytes. Returns false if they would all be 0. */
bool pwr_overlap_sample(const struct pwr_overlap_params *params, uint8_t samples[BLOCK_PIXELS]);
