#include "raster/prepare/plots/point_counts.h"

#include "codec/base/pixel.h"

#define BATCH 512
#define CACHE_LINE_FLOATS 16

/* With fewer points than this to a pixel, few of a node's leaves lie within one. */
#define MIN_POINTS_TO_DESCEND 256

struct chunk_walk {
    struct pwr_point_counts *histogram;
    const struct pwr_points *chunk;
    struct pwr_point_window window; /* from the chunk's origin */
    struct pwr_box inside;          /* the first and last pixels within the border */
    struct pwr_chunk_range waiting; /* points to count, so that neighbouring nodes go as one */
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

static void add_batch(const struct chunk_walk *walk, uint32_t first, uint32_t count)
{
    const struct pwr_point_counts *histogram = walk->histogram;
    const struct pwr_point_columns *columns = &walk->chunk->columns;
    uint32_t cells[BATCH];
    histogram->simd->locate_points(&walk->window, columns->x + first, columns->y + first, count,
                                   cells);

    /* Neighbours often share a pixel, and would each wait for the last one's store. */
    uint32_t *counts = histogram->counts;
    uint32_t quarter = count / 4;
    for (uint32_t i = 0; i < quarter; i++) {
        counts[cells[i]]++;
        counts[cells[i + quarter]]++;
        counts[cells[i + 2 * quarter]]++;
        counts[cells[i + 3 * quarter]]++;
    }
    for (uint32_t i = 4 * quarter; i < count; i++)
        counts[cells[i]]++;

    if (histogram->density->aggregate == PWR_AGGREGATE_MEAN)
        for (uint32_t i = 0; i < count; i++)
            histogram->sums[cells[i]] += columns->values[first + i];
    else if (histogram->density->aggregate == PWR_AGGREGATE_CATEGORIES)
        add_categories(histogram, columns->categories + first, cells, count);
}

static void add_waiting(const struct chunk_walk *walk)
{
    for (uint32_t first = walk->waiting.first; first < walk->waiting.end; first += BATCH)
        add_batch(walk, first, MIN(walk->waiting.end - first, BATCH));
}

/* The processor follows a run of points by itself, but not the jump to the next. */
static void prefetch(const struct pwr_point_columns *columns, uint32_t first)
{
    for (uint32_t i = first; i < first + PWR_LEAF_ITEMS; i += CACHE_LINE_FLOATS) {
        __builtin_prefetch(columns->x + i);
        __builtin_prefetch(columns->y + i);
    }
}

static void add_points(struct chunk_walk *walk, struct pwr_chunk_range points)
{
    if (points.first != walk->waiting.end) {
        prefetch(&walk->chunk->columns, points.first);
        add_waiting(walk);
        walk->waiting.first = points.first;
    }
    walk->waiting.end = points.end;
}

static void visit(struct chunk_walk *walk, struct pwr_chunk_node node, struct pwr_box mapped);

static void visit_nodes(struct chunk_walk *walk, uint32_t level, struct pwr_chunk_range nodes)
{
    const struct pwr_rect *bounds = walk->chunk->bounds + walk->chunk->tree.starts[level];
    for (uint32_t i = nodes.first; i < nodes.end; i++) {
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
    double area = (pixels.right - pixels.left + 1) * (pixels.bottom - pixels.top + 1);
    bool only_counts = histogram->density->aggregate == PWR_AGGREGATE_COUNT;
    if (area == 1 && only_counts) {
        histogram->counts[(size_t)((pixels.top - walk->window.top) * walk->window.stride +
                                   (pixels.left - walk->window.left))] += count;
        histogram->has_points = true;
    } else if (node.level == 0 || (pwr_box_contains(walk->inside, pixels) &&
                                   !(only_counts && count >= area * MIN_POINTS_TO_DESCEND))) {
        add_points(walk, points);
        histogram->has_points = true;
    } else {
        visit_nodes(walk, node.level - 1, pwr_chunk_tree_children(tree, node));
    }
}

void pwr_point_counts_add(struct pwr_point_counts *histogram, const struct pwr_points *chunk)
{
    if (chunk->header.count == 0)
        return;
    struct pwr_point_window window = histogram->window;
    window.matrix = pwr_chunk_matrix(chunk, &window.matrix);
    struct chunk_walk walk = {histogram, chunk, window,
                              .inside = {window.left + 1, window.top + 1,
                                         window.left + window.stride - 2,
                                         window.top + window.rows - 2}};
    visit_nodes(&walk, pwr_chunk_tree_root(&chunk->tree).level, (struct pwr_chunk_range){0, 1});
    add_waiting(&walk);
}
