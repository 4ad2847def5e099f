/*
 * Samples the pixels where contours overlap; see ends_of_overlap. While that is done, such a
 * pixel's cell holds its index among the overlaps, plus 1.
 */
#pragma once

#include "raster/coverage/pieces.h"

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

FUNCTION void sample_piece(int32_t windings[SAMPLES], int32_t from, int32_t to)
{
#pragma GCC unroll 4
    for (int i = 0; i < SAMPLES; i += LANES)
        store_lanes(windings + i,
                    load_lanes(windings + i) + sample_change(LANE_NUMBERS + i, from, to));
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

FUNCTION void resolve_overlap(const struct pwr_overlap *overlap, bool even_odd, uint8_t flip,
                              uint8_t *mask)
{
    SampleTally tally = {0};
    for (int i = 0; i < SAMPLES; i += LANES)
        tally =
            tally_samples(tally, load_lanes(overlap->windings + i), overlap->windings[0], even_odd);
    *mask = (uint8_t)resolve_samples(tally, *mask, flip);
}
