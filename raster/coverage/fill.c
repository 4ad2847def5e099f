/* Fills a polygon: sweeps down each strip of cells, carrying the winding along. */
#include "raster/coverage/overlap.h"

#define LINE_CELLS 8

/* Overlaps need the pieces again. Those after this many are cut a second time, to bound memory. */
#define MAX_KEPT_PIECES (1 << 19)

struct sweep {
    struct pwr_scanner *scanner;
    const struct pwr_edges *edges;
    pwr_word_array *masks;
    bool even_odd;
    uint8_t flip; /* 255 for an inverse fill */
};

/* The winding that enters each column of a block. */
STRUCT(Windings)
{
    Int slots[SLOTS_PER_ROW];
};

FUNCTION bool is_filled(const struct sweep *sweep, int32_t winding)
{
    return ((winding & (sweep->even_odd ? PWR_EDGE_ONE : -1)) != 0) != (sweep->flip != 0);
}

FUNCTION Int winding_within(Int entering, Pairs cells)
{
    return entering + (upper_half(cells) >> ENDS_BITS);
}

FUNCTION Int winding_below(Int entering, Pairs cells)
{
    return entering + cells.first;
}

/* What tells the overlaps among some rows of a block. */
STRUCT(Passes)
{
    int32_t entering[BLOCK_PIXELS], ends[BLOCK_PIXELS];
    uint32_t crowded_rows; /* with a pixel that the path passes through more than once */
};

FUNCTION void find_overlaps(const struct sweep *sweep, const Passes *passes, uint32_t cell,
                            uint32_t mask_byte, bool even_odd)
{
    for (uint32_t rows = passes->crowded_rows; rows; rows &= rows - 1) {
        uint32_t row = BLOCK_SIZE * (uint32_t)__builtin_ctz(rows);
        uint32_t bits = 0;
        for (uint32_t x = 0; x < BLOCK_SIZE; x += LANES)
            bits |= bits_at_least(load_lanes(passes->ends + row + x),
                                  ends_of_overlap(load_lanes(passes->entering + row + x), even_odd))
                    << x;
        for (; bits; bits &= bits - 1) {
            uint32_t at = row + (uint32_t)__builtin_ctz(bits);
            add_overlap(sweep->scanner, cell + at, mask_byte + at, passes->entering[at]);
        }
    }
}

/* Writes `rows` rows of the mask, and empties their cells. */
FUNCTION void sweep_rows(const struct sweep *sweep, Windings *windings, uint32_t cell,
                         uint32_t mask_byte, int rows, bool even_odd, bool notes_overlaps)
{
    uint64_t *cells = sweep->scanner->cells + cell;
    uint8_t *mask = (uint8_t *)sweep->masks->items + mask_byte;
    uint8_t flip = sweep->flip;
    Passes passes;
    uint32_t crowded_rows = 0;
    Windings running = *windings;
    for (int row = 0; row < rows; row++) {
        Int coverage[SLOTS_PER_ROW];
        Mask crowded = ints(0);
        for (int slot = 0; slot < SLOTS_PER_ROW; slot++) {
            int at = row * BLOCK_SIZE + slot * LANES;
            Pairs found = load_pairs(cells + at);
            store_pairs(cells + at, (Pairs){ints(0), ints(0)});
            Int winding = running.slots[slot];
            coverage[slot] = coverage_of(winding_within(winding, found), even_odd);
            running.slots[slot] = winding_below(winding, found);
            if (notes_overlaps) {
                Int ends = upper_half(found) & ENDS_MASK;
                store_lanes(passes.entering + at, winding);
                store_lanes(passes.ends + at, ends);
                crowded |= MIN_OVERLAP_ENDS - 1 - ends;
            }
        }
        store_byte_row(mask + row * BLOCK_SIZE, coverage, flip);
        crowded_rows |= (uint32_t)any_lane(crowded < 0) << row;
    }
    *windings = running;
    passes.crowded_rows = crowded_rows;
    if (notes_overlaps)
        find_overlaps(sweep, &passes, cell, mask_byte, even_odd);
}

/* Above and below the rows that edges touch, a block's winding is the same everywhere. */
FUNCTION void sweep_block(const struct sweep *sweep, Windings *windings, uint32_t block,
                          uint32_t rows, int32_t column, int32_t row, bool is_wanted)
{
    int first = __builtin_ctz(rows);
    int end = 32 - __builtin_clz(rows);
    int top = is_filled(sweep, windings->slots[0][0]) ? 0 : first;
    uint32_t start = sweep->masks->count;
    memset(pwr_array_extend(sweep->masks, BLOCK_PIXELS / 4), 255, BLOCK_PIXELS);

    uint32_t cell = block * BLOCK_PIXELS + (uint32_t)first * BLOCK_SIZE;
    uint32_t mask_byte = 4 * start + (uint32_t)(first - top) * BLOCK_SIZE;
    if (!is_wanted || sweep->edges->style.convex)
        sweep_rows(sweep, windings, cell, mask_byte, end - first, false, false);
    else if (sweep->even_odd)
        sweep_rows(sweep, windings, cell, mask_byte, end - first, true, true);
    else
        sweep_rows(sweep, windings, cell, mask_byte, end - first, false, true);

    int bottom = is_filled(sweep, windings->slots[0][0]) ? BLOCK_SIZE : end;
    sweep->masks->count = start + (is_wanted ? (uint32_t)(bottom - top) * BLOCK_SIZE / 4 : 0);
    if (is_wanted)
        *pwr_array_push(&sweep->scanner->masked_blocks) =
            (struct pwr_block_mask){column, row, top, bottom, 4 * start};
}

FUNCTION void add_up_crossings(struct pwr_scanner *scanner, const struct pwr_edges *edges)
{
    uint32_t count = (uint32_t)edges->width + 2;
    uint32_t *changes = pwr_array_reset(&scanner->top_changes, count);
    memset(changes, 0, count * sizeof *changes);
    for (uint32_t i = 0; i < edges->top_crossings.count; i++) {
        int32_t x = edges->top_crossings.items[i] >> 1;
        int32_t change = edges->top_crossings.items[i] & 1 ? -1 : 1;
        changes[x >> PWR_EDGE_BITS] += change * (PWR_EDGE_ONE - x % PWR_EDGE_ONE);
        changes[(x >> PWR_EDGE_BITS) + 1] += change * (x % PWR_EDGE_ONE);
    }
}

FUNCTION Windings enter_strip(const struct sweep *sweep, int32_t strip, uint32_t *winding)
{
    Windings windings = {0};
    if (sweep->edges->top_crossings.count > 0) {
        const uint32_t *changes = sweep->scanner->top_changes.items + strip * BLOCK_SIZE;
        uint32_t sums[BLOCK_SIZE];
        for (int i = 0; i < BLOCK_SIZE; i++)
            sums[i] = *winding += changes[i];
        memcpy(&windings, sums, sizeof sums);
    }
    return windings;
}

FUNCTION void sweep_window(const struct sweep *sweep, struct pwr_irect wanted)
{
    const struct pwr_edges *edges = sweep->edges;
    uint8_t *touched_rows = sweep->scanner->touched_rows.items;
    struct pwr_irect window = edges->window;
    uint32_t top_winding = 0;
    uint32_t block = 0;
    for (int32_t column = window.left; column < window.right; column++) {
        Windings windings = enter_strip(sweep, column - window.left, &top_winding);
        bool wants_column = column >= wanted.left && column < wanted.right;
        for (int32_t row = window.top; row < window.bottom; row++, block++) {
            bool is_wanted = wants_column & (row >= wanted.top) & (row < wanted.bottom);
            uint32_t rows = take_touched_rows(touched_rows + block * BLOCK_SIZE);
            if (rows)
                sweep_block(sweep, &windings, block, rows, column, row, is_wanted);
            else if (is_wanted && is_filled(sweep, windings.slots[0][0]))
                *pwr_array_push(&sweep->scanner->whole_blocks) =
                    (struct pwr_block_position){column, row};
        }
    }
}

/* `rest` has the edges that follow those of the `kept` pieces. */
FUNCTION void resolve_overlaps(const struct sweep *sweep, int32_t kept, struct stepper rest)
{
    struct pwr_scanner *scanner = sweep->scanner;
    const struct pwr_overlap *overlaps = scanner->overlaps.items;
    uint32_t count = scanner->overlaps.count;
    for (uint32_t i = 0; i < count; i++)
        scanner->cells[overlaps[i].cell] = i + 1;

    struct pieces pieces = kept_pieces(scanner, 0, kept);
    for (;; pieces = cut_batch(&rest, 0)) {
        sample_pieces(scanner, pieces);
        if (!has_edges_left(&rest))
            break;
    }

    uint8_t *bytes = (uint8_t *)sweep->masks->items;
    for (uint32_t i = 0; i < count; i++) {
        scanner->cells[overlaps[i].cell] = 0;
        resolve_overlap(&overlaps[i], sweep->even_odd, sweep->flip, bytes + overlaps[i].mask_byte);
    }
}

void PWR_SIMD(pwr_scan_fill)(struct pwr_scanner *scanner, const struct pwr_edges *edges,
                             struct pwr_irect wanted, pwr_word_array *masks)
{
    enum pwr_fill_rule rule = edges->style.rule;
    struct sweep sweep = {scanner, edges, masks, rule & PWR_FILL_EVEN_ODD,
                          rule >= PWR_FILL_INVERSE_NONZERO ? 255 : 0};
    uint32_t pixels = (uint32_t)(edges->width * edges->height);
    scanner->masked_blocks.count = scanner->whole_blocks.count = scanner->overlaps.count = 0;
    scanner->cells = pwr_array_reset(&scanner->cell_memory, pixels + LINE_CELLS);
    scanner->cells += -(uintptr_t)scanner->cells / sizeof(uint64_t) % LINE_CELLS;
    (void)pwr_array_reset(&scanner->touched_rows, pixels / BLOCK_SIZE);

    struct stepper stepper = {scanner, .edges = edges};
    struct stepper rest = stepper;
    int32_t kept = 0;
    while (has_edges_left(&stepper)) {
        struct pieces pieces = cut_batch(&stepper, kept);
        if (add_to_cells(scanner, pieces, edges->style.antialias) && kept > 0)
            limit_ends(scanner->cells, pieces);
        if (kept < MAX_KEPT_PIECES) {
            kept += pieces.count;
            rest = stepper;
        }
    }
    if (edges->top_crossings.count > 0)
        add_up_crossings(scanner, edges);
    sweep_window(&sweep, wanted);
    if (scanner->overlaps.count > 0)
        resolve_overlaps(&sweep, kept, rest);
}
