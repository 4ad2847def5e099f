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

#define ENDS_BITS 14
#define ENDS_MASK ((1 << ENDS_BITS) - 1)

/* Counts of ends saturate here, so that one more batch cannot overflow their field. */
#define MAX_ENDS (1 << (ENDS_BITS - 1))
static_assert(MAX_ENDS + 2 * (PWR_BATCH_STEPS + LANES) <= ENDS_MASK, "an edge has two ends there");

/* A point in its pixel is x | y << 16, and each is at most PWR_EDGE_ONE. */
#define POINT_SHIFT 16

/* Measured together and then added, so that the additions never wait for the arithmetic. */
#define SCATTER_PIECES 256

struct pieces {
    int32_t *cells, *from, *to;
    int32_t count;
};

FUNCTION Int local_point(Mask steep, Int u, Int v)
{
    Word point = (Word)(u | v << POINT_SHIFT);
    return select_int(steep, (Int)(point << POINT_SHIFT | point >> POINT_SHIFT), (Int)point);
}

FUNCTION void add_pieces(struct pieces *pieces, Int cells, Int from, Int to, int32_t count)
{
    store_lanes(pieces->cells + pieces->count, cells);
    store_lanes(pieces->from + pieces->count, from);
    store_lanes(pieces->to + pieces->count, to);
    pieces->count += count;
}

/* A step lies in one pixel, or goes on into the next along v. The far borders count as inside. */
FUNCTION void cut_steps(const Steps *steps, const struct pwr_edges *edges, struct pieces *pieces)
{
    Int from_v = minor_at(steps, steps->from);
    Int to_v = minor_at(steps, steps->to);
    Int last_v = select_int(steps->steep, edges->width - 1, edges->height - 1);
    Int pixel_u =
        min_int(steps->pixel, select_int(steps->steep, edges->height - 1, edges->width - 1));
    Int pixel_v = max_int(min_int(min_int(from_v, to_v) >> PWR_EDGE_BITS, last_v), 0);

    Mask falling = to_v < from_v;
    Int low_u = select_int(falling, steps->to, steps->from) - (pixel_u << PWR_EDGE_BITS);
    Int high_u = select_int(falling, steps->from, steps->to) - (pixel_u << PWR_EDGE_BITS);
    Int low_v = min_int(from_v, to_v) - (pixel_v << PWR_EDGE_BITS);
    Int high_v = max_int(from_v, to_v) - (pixel_v << PWR_EDGE_BITS);
    Int middle_v = min_int(high_v, PWR_EDGE_ONE);
    Mask crosses = both(high_v > PWR_EDGE_ONE, pixel_v < last_v);
    Float beyond = to_float(high_v - middle_v) / max(to_float(high_v - low_v), 1.0F);
    Int middle_u = high_u - round_to_int(to_float(high_u - low_u) * beyond);

    Mask backward = falling ^ steps->reversed;
    Int low = local_point(steps->steep, low_u, low_v);
    Int middle = local_point(steps->steep, middle_u, middle_v);
    add_pieces(pieces, cell_index(steps->steep, pixel_u, pixel_v, edges->height),
               select_int(backward, middle, low), select_int(backward, low, middle), LANES);

    low = local_point(steps->steep, middle_u, ints(0));
    Int high = local_point(steps->steep, high_u, high_v - middle_v);
    add_pieces(
        pieces,
        pack_lanes(crosses, cell_index(steps->steep, pixel_u, pixel_v - crosses, edges->height)),
        pack_lanes(crosses, select_int(backward, high, low) & crosses),
        pack_lanes(crosses, select_int(backward, low, high) & crosses), packed_count(crosses));
}

/* The pieces of the next batch of edges. Empty ones may follow them, up to a whole vector. */
FUNCTION struct pieces cut_batch(struct stepper *stepper)
{
    begin_batch(stepper);
    struct pwr_scanner *scanner = stepper->scanner;
    uint32_t capacity = 2 * (uint32_t)stepper->step_count + 3 * LANES;
    int32_t *words = pwr_array_reset(&scanner->pieces, 3 * capacity);
    struct pieces pieces = {words, words + capacity, words + 2 * capacity, 0};
    const struct pwr_edges edges = *stepper->edges;
    for (int32_t step = 0, end = stepper->step_count; step < end; step += LANES) {
        Steps steps = load_steps(&scanner->batch, step);
        cut_steps(&steps, &edges, &pieces);
    }
    add_pieces(&pieces, ints(pieces.cells[0]), ints(0), ints(0), 0);
    return pieces;
}

FUNCTION Pairs cell_of(Int width, Int area, Int ends)
{
    return (Pairs){width, (area << ENDS_BITS) + ends + (width >> 31)};
}

/* The area and the ends. */
FUNCTION Int upper_half(Pairs cells)
{
    return cells.second - (cells.first >> 31);
}

FUNCTION Mask is_on_border(Int point)
{
    return (Int)((Halves)(point & (PWR_EDGE_ONE - 1) * 0x10001) == 0) != 0;
}

FUNCTION Pairs measure_area(Int from, Int to)
{
    Int width = (to & 0xffff) - (from & 0xffff);
    Int twice_height = 2 * PWR_EDGE_ONE - ((from + to) >> POINT_SHIFT);
    return cell_of(width, (width * twice_height + PWR_EDGE_ONE) >> (PWR_EDGE_BITS + 1),
                   -(is_on_border(from) + is_on_border(to)) & (from != to));
}

/* Without antialiasing, a pixel is its centre. As in Skia, that lies a hair up and to the left. */
FUNCTION Pairs measure_center(Int from, Int to)
{
    Int x = (from & 0xffff) - PWR_EDGE_ONE / 2;
    Int y = (from >> POINT_SHIFT) - PWR_EDGE_ONE / 2;
    Int run = (to & 0xffff) - (from & 0xffff);
    Int rise = (to >> POINT_SHIFT) - (from >> POINT_SHIFT);
    Int direction = (x + run < 0) - (x < 0);
    Mask above = (x * rise - y * run) * direction - (rise * direction > 0) > 0;
    return cell_of(direction * PWR_EDGE_ONE, (direction * PWR_EDGE_ONE) & above, ints(0));
}

FUNCTION void add_to_cells(struct pwr_scanner *scanner, struct pieces pieces, bool antialias)
{
    uint64_t *cells = scanner->cells;
    uint8_t *touched_rows = scanner->touched_rows.items;
    for (int32_t first = 0; first < pieces.count; first += SCATTER_PIECES) {
        int32_t count = MIN(pieces.count - first, SCATTER_PIECES);
        uint64_t amounts[SCATTER_PIECES];
        for (int32_t i = 0; i < count; i += LANES) {
            Int from = load_lanes(pieces.from + first + i);
            Int to = load_lanes(pieces.to + first + i);
            store_pairs(amounts + i, antialias ? measure_area(from, to) : measure_center(from, to));
        }
        const int32_t *indices = pieces.cells + first;
        for (size_t i = 0; i < (size_t)count; i += LANES) {
#pragma GCC unroll 16
            for (size_t lane = 0; lane < LANES; lane++) {
                uint32_t cell = (uint32_t)indices[i + lane];
                cells[cell] += amounts[i + lane];
                touched_rows[cell >> BLOCK_BITS] = 255;
            }
        }
    }
}

/* Call after each batch, once the path has had enough of them for a count to overflow. */
FUNCTION void limit_ends(uint64_t *cells, struct pieces pieces)
{
    for (int32_t i = 0; i < pieces.count; i++) {
        uint64_t *cell = &cells[pieces.cells[i]];
        uint64_t ends = (*cell + (1U << 31)) >> 32 & ENDS_MASK;
        if (ends > MAX_ENDS)
            *cell -= (ends - MAX_ENDS) << 32;
    }
}
