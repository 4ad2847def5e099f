/*
 * Cuts steps into pieces that each lie in one pixel, and adds those to the pixels' cells.
 *
 * Windings run down the columns, so that a row of a block is one vector's addition. A cell is:
 *
 *     bits 0..31    the signed width of its pieces, which the winding below changes by
 *     bits 32..45   how often a piece ends on the pixel's border: twice for each pass of the path
 *     bits 46..63   the signed area beneath its pieces, which wraps round only in an overlap
 *
 * A negative width borrows from the rest, which lets one addition serve all three.
 */
#pragma once

#include "raster/coverage/steps.h"

#define ENDS_BITS (32 - AREA_BITS)
#define ENDS_MASK ((1 << ENDS_BITS) - 1)

/* Counts of ends saturate, so that one more batch cannot overflow their field. */
static_assert(MAX_ENDS + 2 * (PWR_BATCH_STEPS + LANES) <= ENDS_MASK, "an edge has two ends there");

/* Measured together and then added, so that the additions never wait for the arithmetic. */
#define SCATTER_PIECES 256

struct pieces {
    int32_t *cells, *from, *to;
    int32_t count;
};

FUNCTION void add_pieces(struct pieces *pieces, Int cells, Int from, Int to, int32_t count)
{
    store_lanes(pieces->cells + pieces->count, cells);
    store_lanes(pieces->from + pieces->count, from);
    store_lanes(pieces->to + pieces->count, to);
    pieces->count += count;
}

FUNCTION void cut_steps(const Steps *steps, const struct pwr_edges *edges, struct pieces *pieces)
{
    StepPieces cut = cut_step(steps->edge, steps->part, edges->width, edges->height);
    Mask steep = steps->edge.steep;
    add_pieces(pieces, cell_index(steep, cut.first.u, cut.first.v, edges->height), cut.first.from,
               cut.first.to, LANES);

    Mask wanted = cut.has_second;
    add_pieces(pieces,
               pack_lanes(wanted, cell_index(steep, cut.second.u, cut.second.v, edges->height)),
               pack_lanes(wanted, cut.second.from & wanted),
               pack_lanes(wanted, cut.second.to & wanted), packed_count(wanted));
}

/* The pieces that the scanner keeps, from `first` on. */
FUNCTION struct pieces kept_pieces(const struct pwr_scanner *scanner, int32_t first, int32_t count)
{
    return (struct pieces){scanner->pieces[0].items + first, scanner->pieces[1].items + first,
                           scanner->pieces[2].items + first, count};
}

/*
 * The pieces of the next batch of edges, which go after the first `kept` of the scanner's. Empty
 * ones may follow them, up to a whole vector.
 */
FUNCTION struct pieces cut_batch(struct stepper *stepper, int32_t kept)
{
    begin_batch(stepper);
    struct pwr_scanner *scanner = stepper->scanner;
    for (int i = 0; i < 3; i++)
        (void)pwr_array_reset(&scanner->pieces[i],
                              (uint32_t)(kept + 2 * stepper->step_count + 3 * LANES));
    struct pieces pieces = kept_pieces(scanner, kept, 0);
    const struct pwr_edges edges = *stepper->edges;
    for (int32_t step = 0, end = stepper->step_count; step < end; step += LANES) {
        Steps steps = load_steps(&scanner->batch, step);
        cut_steps(&steps, &edges, &pieces);
    }
    add_pieces(&pieces, ints(pieces.cells[0]), ints(0), ints(0), 0);
    return pieces;
}

FUNCTION Pairs pack_cell(Cell cell)
{
    return (Pairs){cell.width, (cell.area << ENDS_BITS) + cell.ends + (cell.width >> 31)};
}

/* The area and the ends. */
FUNCTION Int upper_half(Pairs cells)
{
    return cells.second - (cells.first >> 31);
}

/* Returns false if no count of ends has come to MAX_ENDS. */
FUNCTION bool add_to_cells(struct pwr_scanner *scanner, struct pieces pieces, bool antialias)
{
    uint64_t seen = 0;
    uint64_t *cells = scanner->cells;
    uint8_t *touched_rows = scanner->touched_rows.items;
    for (int32_t first = 0; first < pieces.count; first += SCATTER_PIECES) {
        int32_t count = MIN(pieces.count - first, SCATTER_PIECES);
        uint64_t amounts[SCATTER_PIECES];
        for (int32_t i = 0; i < count; i += LANES) {
            Int from = load_lanes(pieces.from + first + i);
            Int to = load_lanes(pieces.to + first + i);
            store_pairs(amounts + i,
                        pack_cell(antialias ? measure_area(from, to) : measure_center(from, to)));
        }
        const int32_t *indices = pieces.cells + first;
        for (size_t i = 0; i < (size_t)count; i += LANES) {
#pragma GCC unroll 16
            for (size_t lane = 0; lane < LANES; lane++) {
                uint32_t cell = (uint32_t)indices[i + lane];
                seen |= cells[cell] += amounts[i + lane];
                touched_rows[cell >> BLOCK_BITS] = 255;
            }
        }
    }
    return (seen >> 32 & ENDS_MASK) >= MAX_ENDS;
}

FUNCTION void limit_ends(uint64_t *cells, struct pieces pieces)
{
    for (int32_t i = 0; i < pieces.count; i++) {
        uint64_t *cell = &cells[pieces.cells[i]];
        uint64_t ends = (*cell + (1U << 31)) >> 32 & ENDS_MASK;
        if (ends > MAX_ENDS)
            *cell -= (ends - MAX_ENDS) << 32;
    }
}
