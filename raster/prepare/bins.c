#include "raster/prepare/bins.h"

#define BLOCK_SHIFT (BLOCK_BITS + SUBPIXEL_BITS)

struct cutter {
    struct pwr_bins *bins;
    struct pwr_box grid, wanted; /* subpixels */
};

struct fixed_point {
    int32_t x, y;
};

void pwr_bins_finish(struct pwr_bins *bins)
{
    g_free(bins->last_pieces.items);
    g_free(bins->spans.items);
    g_free(bins->pieces.items);
    g_free(bins->block.items);
}

static inline void add_piece(struct pwr_bins *bins, int32_t column, int32_t row,
                             struct fixed_point from, struct fixed_point to)
{
    if (from.x == to.x && from.y == to.y)
        return;
    int32_t left = column * PWR_BLOCK_SUBPIXELS;
    int32_t top = row * PWR_BLOCK_SUBPIXELS;
    uint32_t *last = &bins->last_pieces.items[row * bins->stride + column + 1];
    *pwr_array_push(&bins->pieces) =
        (struct pwr_piece){(int16_t)(from.x - left), (int16_t)(from.y - top),
                           (int16_t)(to.x - left), (int16_t)(to.y - top), *last};
    *last = bins->pieces.count;

    struct pwr_bin_span *span = &bins->spans.items[row];
    span->first = MIN(span->first, column + 1);
    span->end = MAX(span->end, column + 2);
    bins->first_row = MIN(bins->first_row, row);
    bins->end_row = MAX(bins->end_row, row + 1);
}

/* Where the line is on one axis when the other reaches `at`. The same from either end. */
static inline int32_t crossing(double origin, double other_origin, double slope, int32_t at)
{
    return (int32_t)(origin + (at - other_origin) * slope + 0.5);
}

/* Both ends lie on the grid, or at x = -1. */
static void add_long_line(struct pwr_bins *bins, struct fixed_point from, struct fixed_point to)
{
    bool downward = from.y < to.y || (from.y == to.y && from.x < to.x);
    struct fixed_point upper = downward ? from : to;
    double run = (double)to.x - from.x;
    double rise = (double)to.y - from.y;
    double x_by_y = rise != 0 ? run / rise : 0;
    double y_by_x = run != 0 ? rise / run : 0;
    int32_t step_x = run > 0 ? 1 : -1;
    int32_t step_y = rise > 0 ? 1 : -1;

    int32_t column = from.x >> BLOCK_SHIFT;
    for (int32_t row = from.y >> BLOCK_SHIFT;; row += step_y) {
        struct fixed_point leaves = to;
        if (row != to.y >> BLOCK_SHIFT) {
            leaves.y = (row + (step_y > 0)) * PWR_BLOCK_SUBPIXELS;
            leaves.x = run != 0 ? crossing(upper.x, upper.y, x_by_y, leaves.y) : to.x;
        }
        for (; column != leaves.x >> BLOCK_SHIFT; column += step_x) {
            int32_t x = (column + (step_x > 0)) * PWR_BLOCK_SUBPIXELS;
            int32_t y = crossing(upper.y, upper.x, y_by_x, x);
            struct fixed_point border = {x, CLAMP(y, MIN(from.y, leaves.y), MAX(from.y, leaves.y))};
            add_piece(bins, column, row, from, border);
            from = border;
        }
        add_piece(bins, column, row, from, leaves);
        if (row == to.y >> BLOCK_SHIFT)
            return;
        from = leaves;
    }
}

static inline void add_line(struct pwr_bins *bins, struct fixed_point from, struct fixed_point to)
{
    if (((from.x ^ to.x) | (from.y ^ to.y)) >> BLOCK_SHIFT == 0)
        add_piece(bins, from.x >> BLOCK_SHIFT, from.y >> BLOCK_SHIFT, from, to);
    else
        add_long_line(bins, from, to);
}

static inline struct fixed_point snap(const struct cutter *cutter, struct pwr_vector point)
{
    return (struct fixed_point){(int32_t)(pwr_clamp(point.x, 0, cutter->grid.right) + 0.5),
                                (int32_t)(pwr_clamp(point.y, 0, cutter->grid.bottom) + 0.5)};
}

/* Left of the canvas, all that matters about an edge is which rows it passes. */
static void add_left_line(struct pwr_bins *bins, int32_t from_y, int32_t to_y)
{
    if (from_y != to_y)
        add_line(bins, (struct fixed_point){-1, from_y}, (struct fixed_point){-1, to_y});
}

static void add_clipped_line(const struct cutter *cutter, struct pwr_vector from,
                             struct pwr_vector to)
{
    const struct pwr_box *wanted = &cutter->wanted;
    if (MAX(from.y, to.y) < wanted->top || MIN(from.y, to.y) > wanted->bottom ||
        MIN(from.x, to.x) > wanted->right)
        return;
    struct fixed_point first = snap(cutter, from);
    struct fixed_point last = snap(cutter, to);
    /* Cut from the upper end, so that an edge shared by two contours is cut alike. */
    bool downward = from.y < to.y || (from.y == to.y && from.x < to.x);
    struct pwr_vector upper = downward ? from : to;
    struct pwr_vector lower = downward ? to : from;
    double shares[] = {0, 1};
    if (!pwr_box_clip_line(cutter->grid, upper, lower, &shares[0], &shares[1])) {
        double middle_y = (first.y + last.y) / 2.0;
        if (first.y != last.y &&
            upper.x + (middle_y - upper.y) * (lower.x - upper.x) / (lower.y - upper.y) <
                cutter->grid.right / 2)
            add_left_line(cutter->bins, first.y, last.y);
        return;
    }

    struct fixed_point ends[] = {
        snap(cutter, shares[0] > 0 ? pwr_vector_mix(upper, lower, shares[0]) : upper),
        snap(cutter, shares[1] < 1 ? pwr_vector_mix(upper, lower, shares[1]) : lower)};
    struct fixed_point enters = ends[!downward];
    struct fixed_point leaves = ends[downward];
    if (from.x < 0)
        add_left_line(cutter->bins, first.y, enters.y);
    add_line(cutter->bins, enters, leaves);
    if (to.x < 0)
        add_left_line(cutter->bins, leaves.y, last.y);
}

static void add_contour(const struct cutter *cutter, const struct pwr_polygon *polygon,
                        struct pwr_contour contour, const struct pwr_matrix *matrix)
{
    uint32_t end = contour.first + contour.count;
    struct pwr_vector from = pwr_vector_map(matrix, polygon->points[end - 1]);
    bool from_inside = pwr_box_contains(cutter->grid, pwr_box_at(from));
    struct fixed_point fixed_from = snap(cutter, from);
    for (uint32_t i = contour.first; i < end && !pwr_scratch_exhausted;
         i = pwr_polygon_next(polygon, i, end, matrix, cutter->grid)) {
        struct pwr_vector to = pwr_vector_map(matrix, polygon->points[i]);
        bool to_inside = pwr_box_contains(cutter->grid, pwr_box_at(to));
        struct fixed_point fixed_to = {0};
        if (to_inside)
            fixed_to = (struct fixed_point){(int32_t)(to.x + 0.5), (int32_t)(to.y + 0.5)};
        if (from_inside && to_inside)
            add_line(cutter->bins, fixed_from, fixed_to);
        else
            add_clipped_line(cutter, from, to);
        from = to;
        from_inside = to_inside;
        fixed_from = fixed_to;
    }
}

static struct pwr_box subpixels_of(struct pwr_irect blocks)
{
    const double size = PWR_BLOCK_SUBPIXELS;
    return (struct pwr_box){blocks.left * size, blocks.top * size, blocks.right * size,
                            blocks.bottom * size};
}

/* There is a spare row and column, for pieces that lie on the grid's far borders. */
static void make_room(struct pwr_bins *bins, struct pwr_irect grid)
{
    bins->stride = grid.right + 2;
    bins->last_pieces.count = bins->pieces.count = 0;
    (void)pwr_array_extend(&bins->last_pieces, (uint32_t)(bins->stride * (grid.bottom + 1)));
    while (bins->spans.count <= (uint32_t)grid.bottom)
        *pwr_array_push(&bins->spans) = (struct pwr_bin_span){INT32_MAX, 0};
    bins->first_row = INT32_MAX;
    bins->end_row = 0;
}

void pwr_bins_fill(struct pwr_bins *bins, const struct pwr_polygon *polygon,
                   const struct pwr_matrix *matrix, struct pwr_irect grid, struct pwr_irect wanted)
{
    make_room(bins, grid);
    struct cutter cutter = {bins, subpixels_of(grid), subpixels_of(wanted)};
    struct pwr_matrix to_subpixels = pwr_matrix_scaled(*matrix, SUBPIXELS, SUBPIXELS);
    for (uint32_t i = 0; i < polygon->contour_count; i++)
        if (polygon->contours[i].count > 2)
            add_contour(&cutter, polygon, polygon->contours[i], &to_subpixels);
}
