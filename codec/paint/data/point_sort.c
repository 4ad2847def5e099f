/*
 * A radix sort by Morton code, most significant digit first. Each range takes its digit from a grid
 * over its own bounds, so an outlier or a tight cluster costs one more pass and no precision.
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

static uint32_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 4) & 0x0f0f;
    bits = (bits | bits << 2) & 0x3333;
    return (bits | bits << 1) & 0x5555;
}

/* Gives each point its cell, and counts the points of each cell. */
static void find_cells(uint16_t *cells, uint32_t *counts, struct pwr_point_columns from,
                       uint32_t count, struct pwr_rect bounds, uint32_t side)
{
    uint16_t codes[1 << MAX_GRID_BITS];
    for (uint32_t i = 0; i < side; i++)
        codes[i] = (uint16_t)spread_bits(i);
    double almost_side = side * (1 - 1e-9);
    double x_scale = almost_side / MAX((double)bounds.right - bounds.left, 1e-100);
    double y_scale = almost_side / MAX((double)bounds.bottom - bounds.top, 1e-100);
    for (uint32_t i = 0; i < count; i++) {
        int32_t column = (int32_t)(((double)from.x[i] - bounds.left) * x_scale);
        int32_t row = (int32_t)(((double)from.y[i] - bounds.top) * y_scale);
        cells[i] = (uint16_t)(codes[column] | codes[row] << 1);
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
