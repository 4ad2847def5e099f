/*
 * Corrects signed area, which is exact only while a pixel holds at most two neighbouring
 * windings. It takes two passes of the path through a pixel to put more there, as where contours
 * are doubled, abut or cross. Such a pixel is an "overlap", and its winding is also counted at 16
 * samples. While that is done, its cell holds its index among the overlaps, plus 1.
 */
#pragma once

#include "raster/coverage/pieces.h"

#define SAMPLES 16

/* One in each row of a 16 by 16 grid. No two share a column, and none crowd a diagonal. */
#define SAMPLE(place) ((2 * (place) + 1) * (PWR_EDGE_ONE / (2 * SAMPLES)))
static const int32_t sample_columns[SAMPLES] = {
    SAMPLE(3),  SAMPLE(10), SAMPLE(1), SAMPLE(8), SAMPLE(15), SAMPLE(6),  SAMPLE(13), SAMPLE(4),
    SAMPLE(11), SAMPLE(2),  SAMPLE(9), SAMPLE(0), SAMPLE(7),  SAMPLE(14), SAMPLE(5),  SAMPLE(12)};

/* `winding` is the mean along the pixel's top. */
FUNCTION void add_overlap(struct pwr_scanner *scanner, uint32_t cell, uint32_t mask_byte,
                          int32_t winding)
{
    struct pwr_overlap *overlap = pwr_array_push(&scanner->overlaps);
    for (int i = 0; i < SAMPLES; i += LANES)
        store_lanes(overlap->windings + i, ints(winding));
    overlap->cell = cell;
    overlap->mask_byte = mask_byte;
}

/* Where the path meets the pixel's top, the winding there steps away from its mean. */
FUNCTION Int step_along_top(int32_t point, Mask right_of_it)
{
    int32_t on_top = -(point >> POINT_SHIFT == 0);
    return ((point & 0xffff) - (~right_of_it & PWR_EDGE_ONE)) & on_top;
}

FUNCTION void sample_piece(int32_t windings[SAMPLES], int32_t from, int32_t to)
{
    float run = (float)((to & 0xffff) - (from & 0xffff));
    float rise = (float)((to >> POINT_SHIFT) - (from >> POINT_SHIFT));
    for (int i = 0; i < SAMPLES; i += LANES) {
        Int x = load_lanes(sample_columns + i);
        Int y = SAMPLE(LANE_NUMBERS + i);
        Mask after_from = x > (from & 0xffff);
        Mask after_to = x > (to & 0xffff);
        Float side =
            to_float(y - (from >> POINT_SHIFT)) * run - to_float(x - (from & 0xffff)) * rise;
        Int passed =
            ((after_from & PWR_EDGE_ONE) - (after_to & PWR_EDGE_ONE)) & (side * run > 0.0F);
        store_lanes(windings + i, load_lanes(windings + i) + passed -
                                      step_along_top(from, after_from) +
                                      step_along_top(to, after_to));
    }
}

FUNCTION void sample_pieces(struct pwr_scanner *scanner, struct pieces pieces)
{
    const uint64_t *cells = scanner->cells;
    uint32_t *found = pwr_array_reset(&scanner->overlap_pieces, (uint32_t)pieces.count + 1);
    uint32_t count = 0;
#pragma GCC unroll 4
    for (int32_t i = 0; i < pieces.count; i++) {
        found[count] = (uint32_t)i;
        count += cells[pieces.cells[i]] != 0;
    }
    for (uint32_t i = 0; i < count; i++)
        sample_piece(scanner->overlaps.items[cells[pieces.cells[found[i]]] - 1].windings,
                     pieces.from[found[i]], pieces.to[found[i]]);
}

/* Where the samples span three windings, they replace the area in the mask. */
FUNCTION void resolve_overlap(const struct pwr_overlap *overlap, bool even_odd, uint8_t flip,
                              uint8_t *mask)
{
    uint32_t not_above = 0;
    uint32_t not_below = 0;
    int inside = 0;
    for (int i = 0; i < SAMPLES; i += LANES) {
        Int windings = load_lanes(overlap->windings + i);
        Int change = windings - overlap->windings[0];
        not_above |= lane_bits((change & ~PWR_EDGE_ONE) != 0);
        not_below |= lane_bits((-change & ~PWR_EDGE_ONE) != 0);
        inside += __builtin_popcount(lane_bits((windings & (even_odd ? PWR_EDGE_ONE : -1)) != 0));
    }
    uint8_t sampled = (uint8_t)((inside * 255 + SAMPLES / 2) / SAMPLES) ^ flip;
    *mask ^= (*mask ^ sampled) & -((not_above != 0) & (not_below != 0));
}
