#include "raster/prepare/plots/point_counts.h"

#include "codec/base/pixel.h"

#define CACHE_LINE_FLOATS 16

/* Under a node of the second level above them. */
#define MAX_LEAVES (1 << 2 * PWR_FAN_OUT_BITS)

/* Leaves wait this many turns for their points to arrive from memory. */
#define QUEUED_LEAVES 8

/* Points that are counted together. */
#define BATCH (8 * PWR_LEAF_ITEMS)

/* The most pixels of a small node whose points may be taken to be spread evenly. */
#define MAX_ESTIMATED_AREA 4

/* With fewer points than this to a pixel, few of a node's leaves lie within 2 by 2 pixels. */
#define MIN_POINTS_TO_DESCEND 40

#define NO_CORNER UINT32_MAX

struct leaf {
    uint32_t first_point;
    uint32_t corner; /* the first of 2 by 2 cells that hold all its points, or NO_CORNER */
};

struct chunk_walk {
    struct pwr_point_counts *histogram;
    const struct pwr_points *chunk;
    struct pwr_point_window window; /* from the chunk's origin */
    struct pwr_box inside;          /* the first and last pixels within the border */
    struct pwr_box reach; /* from the chunk's origin: no point outside it is in the window */

    struct leaf queue[QUEUED_LEAVES]; /* a ring */
    uint32_t leaves_queued;           /* so far */

    uint32_t cells[BATCH]; /* of the points that have yet to be counted */
    uint32_t cell_count;
};

struct pwr_matrix pwr_chunk_matrix(const struct pwr_points *chunk, const struct pwr_matrix *matrix)
{
    return pwr_matrix_multiply(
        matrix, &(struct pwr_matrix){1, 0, 0, 1, chunk->header.origin_x, chunk->header.origin_y});
}

static void add_categories(const struct pwr_point_counts *histogram, const uint8_t *categories,
                           const uint32_t *cells, uint32_t count)
{
    const struct pwr_density *density = histogram->density;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t category = categories[i];
        if (category >= density->color_count)
            category %= density->color_count;
        uint32_t color = pwr_pixel_premultiply(density->colors[category]);
        double *sums = histogram->sums + 4 * (size_t)cells[i];
        sums[0] += color & 255;
        sums[1] += color >> 8 & 255;
        sums[2] += color >> 16 & 255;
        sums[3] += color >> 24;
    }
}

/* Neighbours often share a pixel, and would each wait for the last one's store. */
static void count_batch(struct chunk_walk *walk)
{
    const uint32_t *cells = walk->cells;
    uint32_t *counts = walk->histogram->counts;
    uint32_t count = walk->cell_count;
    uint32_t quarter = count / 4;
    for (const uint32_t *cell = cells; cell < cells + quarter; cell++) {
        counts[cell[0]]++;
        counts[cell[quarter]]++;
        counts[cell[2 * (size_t)quarter]]++;
        counts[cell[3 * (size_t)quarter]]++;
    }
    for (uint32_t i = 4 * quarter; i < count; i++)
        counts[cells[i]]++;
    walk->cell_count = 0;
}

/* Where points are crowded, comparing them with two edges is far quicker than a store for each. */
static void count_in_square(const struct chunk_walk *walk, struct leaf leaf, uint32_t count)
{
    const struct pwr_point_window *window = &walk->window;
    const struct pwr_point_columns *columns = &walk->chunk->columns;
    uint32_t stride = window->stride;
    uint32_t row = leaf.corner / stride;
    struct pwr_point_split split = walk->histogram->simd->split_points(
        &window->matrix, columns->x + leaf.first_point, columns->y + leaf.first_point, count,
        window->left + leaf.corner % stride + 1, window->top + row + 1);
    uint32_t *counts = walk->histogram->counts + leaf.corner;
    counts[0] += count - split.right - split.below + split.both;
    counts[1] += split.right - split.both;
    counts[stride] += split.below - split.both;
    counts[stride + 1] += split.both;
}

static void add_leaf(struct chunk_walk *walk, struct leaf leaf)
{
    uint32_t first = leaf.first_point;
    const struct pwr_point_counts *histogram = walk->histogram;
    const struct pwr_point_columns *columns = &walk->chunk->columns;
    uint32_t count = MIN(walk->chunk->header.count - first, PWR_LEAF_ITEMS);
    if (leaf.corner != NO_CORNER) {
        count_in_square(walk, leaf, count);
        return;
    }
    uint32_t *cells = walk->cells + walk->cell_count;
    histogram->simd->locate_points(&walk->window, columns->x + first, columns->y + first, count,
                                   false, cells);
    if (histogram->density->aggregate == PWR_AGGREGATE_MEAN)
        for (uint32_t i = 0; i < count; i++)
            histogram->sums[cells[i]] += columns->values[first + i];
    else if (histogram->density->aggregate == PWR_AGGREGATE_CATEGORIES)
        add_categories(histogram, columns->categories + first, cells, count);
    walk->cell_count += count;
    if (walk->cell_count + PWR_LEAF_ITEMS > BATCH)
        count_batch(walk);
}

static void queue_leaves(struct chunk_walk *walk, struct pwr_chunk_range points, uint32_t corner)
{
    const struct pwr_point_columns *columns = &walk->chunk->columns;
    for (uint32_t first = points.first; first < points.end; first += PWR_LEAF_ITEMS) {
        for (uint32_t i = first; i < MIN(first + PWR_LEAF_ITEMS, points.end);
             i += CACHE_LINE_FLOATS) {
            __builtin_prefetch(columns->x + i);
            __builtin_prefetch(columns->y + i);
        }
        struct leaf *slot = &walk->queue[walk->leaves_queued % QUEUED_LEAVES];
        if (walk->leaves_queued++ >= QUEUED_LEAVES)
            add_leaf(walk, *slot);
        *slot = (struct leaf){first, corner};
    }
}

/* For counts of points that are all inside. The processor fetches so long a run ahead by itself. */
static void count_run(struct chunk_walk *walk, struct pwr_chunk_range points)
{
    const struct pwr_point_columns *columns = &walk->chunk->columns;
    for (uint32_t first = points.first; first < points.end; first += BATCH) {
        count_batch(walk);
        walk->cell_count = MIN(points.end - first, BATCH);
        walk->histogram->simd->locate_points(&walk->window, columns->x + first, columns->y + first,
                                             walk->cell_count, true, walk->cells);
    }
    count_batch(walk);
}

static void finish_walk(struct chunk_walk *walk)
{
    for (uint32_t i = MAX(walk->leaves_queued, QUEUED_LEAVES) - QUEUED_LEAVES;
         i < walk->leaves_queued; i++)
        add_leaf(walk, walk->queue[i % QUEUED_LEAVES]);
    count_batch(walk);
}

static uint32_t first_cell(const struct chunk_walk *walk, struct pwr_box pixels)
{
    return (uint32_t)((pixels.top - walk->window.top) * walk->window.stride +
                      (pixels.left - walk->window.left));
}

/* How much of the interval lies in the pixel. */
static double share_in_pixel(double low, double high, double pixel)
{
    return low < high ? (MIN(high, pixel + 1) - MAX(low, pixel)) / (high - low) : 1;
}

static void estimate_node(const struct chunk_walk *walk, struct pwr_box mapped, uint32_t count)
{
    double share = share_in_pixel(mapped.left, mapped.right, walk->inside.left) *
                   share_in_pixel(mapped.top, mapped.bottom, walk->inside.top);
    walk->histogram->counts[first_cell(walk, walk->inside)] += (uint32_t)(share * count + 0.5);
}

/*
 * For counts under an upright matrix, and leaves that lie inside the window. There are millions, so
 * their corners are located together, as points are.
 */
static void visit_leaves(struct chunk_walk *walk, struct pwr_chunk_range all)
{
    const struct pwr_matrix *matrix = &walk->window.matrix;
    uint32_t first = all.first / PWR_LEAF_ITEMS;
    uint32_t count = (all.end - 1) / PWR_LEAF_ITEMS + 1 - first;
    float x[2 * MAX_LEAVES] = {0};
    float y[2 * MAX_LEAVES] = {0};
    uint32_t cells[2 * MAX_LEAVES];
    for (uint32_t i = 0; i < count; i++) {
        const struct pwr_rect *bounds = &walk->chunk->bounds[first + i];
        __builtin_prefetch(bounds + MAX_LEAVES);
        x[2 * i + (matrix->a < 0)] = bounds->left;
        x[2 * i + !(matrix->a < 0)] = bounds->right;
        y[2 * i + (matrix->d < 0)] = bounds->top;
        y[2 * i + !(matrix->d < 0)] = bounds->bottom;
    }
    walk->histogram->simd->locate_points(&walk->window, x, y, 2 * count, true, cells);
    uint32_t stride = walk->window.stride;
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_chunk_range points =
            pwr_chunk_tree_items(&walk->chunk->tree, (struct pwr_chunk_node){0, first + i});
        uint32_t corner = cells[2 * i];
        uint32_t span = cells[2 * i + 1] - corner;
        bool is_within_two_by_two = (span == 1) | (span - stride <= 1);
        if (span == 0)
            walk->histogram->counts[corner] += points.end - points.first;
        else
            queue_leaves(walk, points, is_within_two_by_two ? corner : NO_CORNER);
    }
}

static void visit(struct chunk_walk *walk, struct pwr_chunk_node node, struct pwr_box mapped);

static void visit_nodes(struct chunk_walk *walk, uint32_t level, struct pwr_chunk_range nodes)
{
    const struct pwr_rect *bounds = walk->chunk->bounds + walk->chunk->tree.starts[level];
    /* A bit for each, found without a branch that would be hard to predict. */
    uint32_t near = 0;
    for (uint32_t i = nodes.first; i < nodes.end; i++) {
        struct pwr_box box = pwr_box_of(bounds[i]);
        near |= (uint32_t)((box.left <= walk->reach.right) & (box.right >= walk->reach.left) &
                           (box.top <= walk->reach.bottom) & (box.bottom >= walk->reach.top))
                << (i - nodes.first);
    }
    for (; near; near &= near - 1) {
        uint32_t i = nodes.first + __builtin_ctz(near);
        struct pwr_box mapped = pwr_map_point_bounds(&walk->window.matrix, bounds[i]);
        if (pwr_points_reach_pixels(mapped, walk->inside))
            visit(walk, (struct pwr_chunk_node){level, i}, mapped);
    }
}

static void visit(struct chunk_walk *walk, struct pwr_chunk_node node, struct pwr_box mapped)
{
    const struct pwr_chunk_tree *tree = &walk->chunk->tree;
    struct pwr_box pixels = pwr_pixels_of_points(mapped);
    struct pwr_point_counts *histogram = walk->histogram;
    struct pwr_chunk_range points = pwr_chunk_tree_items(tree, node);
    uint32_t count = points.end - points.first;
    pwr_vector size = {pixels.right - pixels.left + 1, pixels.bottom - pixels.top + 1};
    double area = size[X] * size[Y];
    bool only_counts = histogram->density->aggregate == PWR_AGGREGATE_COUNT;
    bool is_inside = pwr_box_contains(walk->inside, pixels);
    bool is_upright = pwr_matrix_is_upright(&walk->window.matrix);
    bool is_sparse = is_inside && count < area * MIN_POINTS_TO_DESCEND;
    if (area == 1 && only_counts) {
        histogram->counts[first_cell(walk, pixels)] += count;
    } else if (histogram->may_estimate && node.level <= 1 && area <= MAX_ESTIMATED_AREA) {
        estimate_node(walk, mapped, count);
    } else if (is_sparse && only_counts && node.level >= 2) {
        count_run(walk, points);
    } else if (!is_sparse && is_inside && only_counts && is_upright && node.level <= 2) {
        visit_leaves(walk, points);
    } else if (is_sparse || node.level == 0) {
        queue_leaves(walk, points, NO_CORNER);
    } else {
        visit_nodes(walk, node.level - 1, pwr_chunk_tree_children(tree, node));
        return;
    }
    histogram->has_points = true;
}

static struct pwr_box reach_of(const struct pwr_point_window *window)
{
    const struct pwr_matrix *m = &window->matrix;
    if (!pwr_matrix_is_upright(m))
        return PWR_BOX_EVERYTHING;
    /* Half of the border is room for rounding. */
    pwr_vector first = (pwr_vector){window->left - m->e, window->top - m->f} + 0.5;
    pwr_vector last = first + (pwr_vector){window->stride - 1, window->rows - 1};
    pwr_vector scale = {m->a, m->d};
    return pwr_box_include(pwr_box_at(first / scale), last / scale);
}

void pwr_point_counts_add(struct pwr_point_counts *histogram, const struct pwr_points *chunk)
{
    if (chunk->header.count == 0)
        return;
    /* Field by field, since clearing the arrays would cost a probe more than its search. */
    struct chunk_walk walk;
    struct pwr_point_window window = histogram->window;
    walk.histogram = histogram;
    walk.chunk = chunk;
    walk.window = window;
    walk.window.matrix = pwr_chunk_matrix(chunk, &window.matrix);
    walk.inside = (struct pwr_box){window.left + 1, window.top + 1, window.left + window.stride - 2,
                                   window.top + window.rows - 2};
    walk.reach = reach_of(&walk.window);
    walk.leaves_queued = walk.cell_count = 0;
    visit_nodes(&walk, pwr_chunk_tree_root(&chunk->tree).level, (struct pwr_chunk_range){0, 1});
    finish_walk(&walk);
}
