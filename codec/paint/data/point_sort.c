/*
 * A radix sort along a Hilbert curve, most significant digit first. Each range takes its digit from
 * a grid over its own bounds, so an outlier or a tight cluster costs one more pass and no
 * precision.
 */
#include "codec/paint/data/point_sort.h"

#include <string.h>

#define MAX_GRID_BITS 5
#define MAX_CELLS (1 << 2 * MAX_GRID_BITS)
#define POINTS_PER_CELL 16

/* Bounds the passes over points that are spread across many orders of magnitude. */
#define MAX_DEPTH 12

struct sorter {
    struct pwr_point_columns spare;
    uint16_t *cells; /* of the range in hand */
};

struct pwr_rect pwr_point_range_bounds(struct pwr_point_columns columns,
                                       struct pwr_chunk_range range)
{
    /* Four at a time, since one chain of comparisons would wait on itself. */
    struct pwr_rect parts[4] = {PWR_RECT_NOTHING, PWR_RECT_NOTHING, PWR_RECT_NOTHING,
                                PWR_RECT_NOTHING};
    for (uint32_t i = range.first; i < range.end; i++) {
        float x = columns.x[i];
        float y = columns.y[i];
        parts[i % 4] = pwr_rect_join(parts[i % 4], (struct pwr_rect){x, y, x, y});
    }
    return pwr_rect_join(pwr_rect_join(parts[0], parts[1]), pwr_rect_join(parts[2], parts[3]));
}

size_t pwr_point_sort_scratch_size(uint32_t count, uint32_t flags)
{
    return pwr_points_size(count, flags) + count * sizeof(uint16_t);
}

/* How far along Hilbert's curve through a grid a cell lies. */
static uint16_t hilbert_code(uint32_t x, uint32_t y, uint32_t side)
{
    uint32_t code = 0;
    for (uint32_t half = side / 2; half > 0; half /= 2) {
        uint32_t is_right = (x & half) != 0;
        uint32_t is_below = (y & half) != 0;
        code += half * half * (3 * is_right ^ is_below);
        if (!is_below) {
            uint32_t old_x = x;
            x = is_right ? ~y : y;
            y = is_right ? ~old_x : old_x;
        }
    }
    return (uint16_t)code;
}

/* The codes of a grid with 2^bits cells on a side, row by row. */
static const uint16_t *grid_codes(uint32_t bits)
{
    static uint16_t codes[MAX_GRID_BITS + 1][MAX_CELLS];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        for (uint32_t grid = 0; grid <= MAX_GRID_BITS; grid++)
            for (uint32_t cell = 0, side = 1U << grid; cell < side * side; cell++)
                codes[grid][cell] = hilbert_code(cell % side, cell / side, side);
        g_once_init_leave(&is_ready, 1);
    }
    return codes[bits];
}

/* Gives each point its cell, and counts the points of each cell. */
static void find_cells(uint16_t *cells, uint32_t *counts, struct pwr_point_columns from,
                       uint32_t count, struct pwr_rect bounds, uint32_t side)
{
    const uint16_t *codes = grid_codes(__builtin_ctz(side));
    double almost_side = side * (1 - 1e-9);
    double x_scale = almost_side / MAX((double)bounds.right - bounds.left, 1e-100);
    double y_scale = almost_side / MAX((double)bounds.bottom - bounds.top, 1e-100);
    for (uint32_t i = 0; i < count; i++) {
        int32_t column = (int32_t)(((double)from.x[i] - bounds.left) * x_scale);
        int32_t row = (int32_t)(((double)from.y[i] - bounds.top) * y_scale);
        cells[i] = codes[row * (int32_t)side + column];
        counts[cells[i]]++;
    }
}

static struct pwr_point_columns columns_from(struct pwr_point_columns columns, uint32_t first)
{
    return (struct pwr_point_columns){columns.x + first, columns.y + first,
                                      columns.values ? columns.values + first : NULL,
                                      columns.categories ? columns.categories + first : NULL};
}

static void copy_columns(struct pwr_point_columns to, struct pwr_point_columns from, uint32_t count)
{
    if (to.x == from.x)
        return;
    memcpy(to.x, from.x, count * sizeof *to.x);
    memcpy(to.y, from.y, count * sizeof *to.y);
    if (from.values)
        memcpy(to.values, from.values, count * sizeof *to.values);
    if (from.categories)
        memcpy(to.categories, from.categories, count);
}

static void sort_range(const struct sorter *sorter, struct pwr_point_columns to,
                       struct pwr_point_columns from, uint32_t count, int depth)
{
    struct pwr_rect bounds = pwr_point_range_bounds(from, (struct pwr_chunk_range){0, count});
    if (count <= PWR_LEAF_ITEMS || (bounds.left == bounds.right && bounds.top == bounds.bottom)) {
        copy_columns(to, from, count);
        return;
    }
    if (from.x == to.x) {
        copy_columns(sorter->spare, from, count);
        from = sorter->spare;
    }
    uint32_t side = 1U << MIN((g_bit_storage(count / POINTS_PER_CELL) + 1) / 2, MAX_GRID_BITS);
    uint32_t places[MAX_CELLS];
    memset(places, 0, (size_t)side * side * sizeof *places);
    find_cells(sorter->cells, places, from, count, bounds, side);
    for (uint32_t cell = 0, total = 0; cell < side * side; cell++) {
        total += places[cell];
        places[cell] = total - places[cell];
    }
    for (uint32_t i = 0; i < count; i++)
        pwr_point_copy(to, places[sorter->cells[i]]++, from, i);

    for (uint32_t cell = 0, first = 0; cell < side * side; first = places[cell++]) {
        struct pwr_point_columns part = columns_from(to, first);
        if (places[cell] - first > PWR_LEAF_ITEMS && depth < MAX_DEPTH)
            sort_range(sorter, part, part, places[cell] - first, depth + 1);
    }
}

void pwr_point_sort(struct pwr_point_columns to, struct pwr_point_columns from, uint32_t count,
                    uint32_t flags)
{
    g_autofree uint8_t *scratch = g_malloc(pwr_point_sort_scratch_size(count, flags));
    struct sorter sorter = {pwr_points_columns(scratch, count, flags),
                            (uint16_t *)(scratch + pwr_points_size(count, flags))};
    sort_range(&sorter, to, from, count, 1);
}
