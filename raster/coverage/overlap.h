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

/* One lane of `pieces`, in all lanes. */
FUNCTION SampledPiece piece_in_lane(const SampledPiece *pieces, uint32_t lane)
{
    return (SampledPiece){ints(pieces->from[lane]),      ints(pieces->from_x[lane]),
                          ints(pieces->to_x[lane]),      ints(pieces->normal[lane]),
                          ints(pieces->from_step[lane]), ints(pieces->to_step[lane]),
                          ints(pieces->at_left[lane])};
}

FUNCTION void sample_piece(int32_t windings[SAMPLES], SampledPiece piece)
{
#pragma GCC unroll 4
    for (int i = 0; i < SAMPLES; i += LANES)
        store_lanes(windings + i,
                    load_lanes(windings + i) + sample_change(LANE_NUMBERS + i, piece));
}

/* Samples the pieces that lie in overlaps, of at most SCATTER_PIECES. */
FUNCTION void sample_some_pieces(struct pwr_scanner *scanner, struct pieces pieces)
{
    const uint64_t *cells = scanner->cells;
    uint8_t found[SCATTER_PIECES];
    uint32_t count = 0;
#pragma GCC unroll 4
    for (int32_t i = 0; i < pieces.count; i++) {
        found[count] = (uint8_t)i;
        count += cells[pieces.cells[i]] != 0;
    }
    if (count == 0)
        return;
    SampledPiece sampled[SCATTER_PIECES / LANES];
    for (int32_t i = 0; i < pieces.count; i += LANES)
        sampled[i / LANES] = begin_sampling(load_lanes(pieces.from + i), load_lanes(pieces.to + i));
    for (uint32_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): `count` were written
        sample_piece(scanner->overlaps.items[cells[pieces.cells[found[i]]] - 1].windings,
                     piece_in_lane(&sampled[found[i] / LANES], found[i] % LANES));
}

FUNCTION void sample_pieces(struct pwr_scanner *scanner, struct pieces pieces)
{
    for (int32_t first = 0; first < pieces.count; first += SCATTER_PIECES)
        sample_some_pieces(scanner, (struct pieces){pieces.cells + first, pieces.from + first,
                                                    pieces.to + first,
                                                    MIN(pieces.count - first, SCATTER_PIECES)});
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
