#include "raster/prepare/plots/probes.h"

#include <float.h>
#include <stdlib.h>

/* Points are chosen from about this many nodes, at one level of the chunks' trees. */
#define MAX_NODES (1 << 15)

/* Fewer probes look around them, since that costs more and decides less. */
#define MAX_CLEARANCES 256

/* In a larger cloud, crowded pixels are estimated, or probing would cost as much as drawing. */
#define MAX_EXACT_POINTS (1 << 22)

/* Keeps sums of extents finite. */
#define MAX_EXTENT 1e30

/*
 * Probes fall at even steps along the nodes, each of which is as long as its share. Half of the
 * shares go by the number of points, which finds the fullest pixels, and half by the extent, which
 * finds the sparse regions that hold few points but many pixels.
 */
struct chooser {
    const struct pwr_probe_params *params;
    uint32_t level;
    double total_points, total_extent;
    double covered; /* in steps */
    struct pwr_probe *probes;
    uint32_t count;
};

typedef void node_visitor(struct chooser *chooser, const struct pwr_points *chunk,
                          const struct pwr_matrix *matrix, struct pwr_chunk_node node);

static void for_each_node(struct chooser *chooser, node_visitor *visit)
{
    const struct pwr_density *density = chooser->params->density;
    for (uint32_t i = 0; i < density->chunk_count; i++) {
        const struct pwr_points *chunk = density->chunks[i];
        if (chunk->header.count == 0)
            continue;
        struct pwr_matrix matrix = pwr_chunk_matrix(chunk, &chooser->params->matrix);
        uint32_t level = MIN(chooser->level, chunk->tree.level_count - 1);
        for (uint32_t index = 0; index < pwr_chunk_tree_width(&chunk->tree, level); index++)
            visit(chooser, chunk, &matrix, (struct pwr_chunk_node){level, index});
    }
}

static double extent_of(const struct pwr_points *chunk, const struct pwr_matrix *matrix,
                        struct pwr_chunk_node node)
{
    struct pwr_rect bounds = chunk->bounds[pwr_chunk_tree_slot(&chunk->tree, node)];
    double extent = (fabs(matrix->a) + fabs(matrix->b)) * ((double)bounds.right - bounds.left) +
                    (fabs(matrix->c) + fabs(matrix->d)) * ((double)bounds.bottom - bounds.top);
    return extent < MAX_EXTENT ? extent + DBL_MIN : MAX_EXTENT;
}

static void measure_node(struct chooser *chooser, const struct pwr_points *chunk,
                         const struct pwr_matrix *matrix, struct pwr_chunk_node node)
{
    chooser->total_extent += extent_of(chunk, matrix, node);
}

/* Until its pixel is counted, a probe's weight is the number of points that it stands for. */
static void choose_in_node(struct chooser *chooser, const struct pwr_points *chunk,
                           const struct pwr_matrix *matrix, struct pwr_chunk_node node)
{
    struct pwr_chunk_range points = pwr_chunk_tree_items(&chunk->tree, node);
    double count = points.end - points.first;
    double share =
        count / chooser->total_points + extent_of(chunk, matrix, node) / chooser->total_extent;
    double steps = chooser->total_points <= PWR_MAX_PROBES ? count : share * PWR_MAX_PROBES / 2;
    while (chooser->count < PWR_MAX_PROBES && chooser->count + 0.5 < chooser->covered + steps) {
        double along = (chooser->count + 0.5 - chooser->covered) / steps;
        uint32_t point = MIN(points.first + (uint32_t)(along * count), points.end - 1);
        pwr_vector pixel =
            pwr_pixel_of_point(matrix, chunk->columns.x[point], chunk->columns.y[point]);
        chooser->probes[chooser->count++] =
            (struct pwr_probe){{pwr_clamp(pixel[X], -MAX_EXTENT, MAX_EXTENT),
                                pwr_clamp(pixel[Y], -MAX_EXTENT, MAX_EXTENT)},
                               .weight = count / steps};
    }
    chooser->covered += steps;
}

static uint32_t choose(const struct pwr_probe_params *params, struct pwr_probe *probes)
{
    uint64_t total = pwr_density_point_count(params->density);
    struct chooser chooser = {params, .total_points = (double)total, .probes = probes};
    while (total >> (PWR_LEAF_BITS + PWR_FAN_OUT_BITS * chooser.level) > MAX_NODES)
        chooser.level++;
    for_each_node(&chooser, measure_node);
    for_each_node(&chooser, choose_in_node);
    return chooser.count;
}

static void count_pixel(const struct pwr_probe_params *params, const struct pwr_density *density,
                        bool may_estimate, struct pwr_probe *probe)
{
    enum {
        SIDE = 3,
        MIDDLE = 4
    };
    uint32_t counts[SIDE * SIDE] = {0};
    double sums[SIDE * SIDE] = {0};
    struct pwr_point_counts histogram = {
        density,
        params->simd,
        {params->matrix, probe->pixel[X] - 1, probe->pixel[Y] - 1, SIDE, SIDE},
        counts,
        sums,
        may_estimate,
        false};
    for (uint32_t i = 0; i < density->chunk_count; i++)
        pwr_point_counts_add(&histogram, density->chunks[i]);
    uint32_t count = MAX(counts[MIDDLE], 1);
    probe->weight /= count;
    probe->value = density->aggregate == PWR_AGGREGATE_MEAN ? sums[MIDDLE] / count : count;
}

static void reduce_clearance(struct pwr_probe *probe, const struct pwr_points *chunk,
                             const struct pwr_matrix *matrix, struct pwr_chunk_node node)
{
    struct pwr_box mapped =
        pwr_map_point_bounds(matrix, chunk->bounds[pwr_chunk_tree_slot(&chunk->tree, node)]);
    struct pwr_box own = pwr_box_at(probe->pixel);
    if (probe->clearance == 0 ||
        !pwr_points_reach_pixels(mapped, pwr_box_outset(own, probe->clearance, probe->clearance)) ||
        pwr_box_contains(own, pwr_pixels_of_points(mapped)))
        return;
    if (node.level > 0) {
        struct pwr_chunk_range children = pwr_chunk_tree_children(&chunk->tree, node);
        for (uint32_t i = children.first; i < children.end; i++)
            reduce_clearance(probe, chunk, matrix, (struct pwr_chunk_node){node.level - 1, i});
        return;
    }
    struct pwr_chunk_range points = pwr_chunk_tree_items(&chunk->tree, node);
    for (uint32_t i = points.first; i < points.end && probe->clearance > 0; i++) {
        pwr_vector other = pwr_pixel_of_point(matrix, chunk->columns.x[i], chunk->columns.y[i]);
        double distance = MAX(fabs(other[X] - probe->pixel[X]), fabs(other[Y] - probe->pixel[Y]));
        if (distance >= 1 && distance <= probe->clearance)
            probe->clearance = (int32_t)distance - 1;
    }
}

static void find_clearance(const struct pwr_probe_params *params, struct pwr_probe *probe)
{
    probe->clearance = params->max_clearance;
    for (uint32_t i = 0; i < params->density->chunk_count && probe->clearance > 0; i++) {
        const struct pwr_points *chunk = params->density->chunks[i];
        struct pwr_matrix matrix = pwr_chunk_matrix(chunk, &params->matrix);
        if (chunk->header.count > 0)
            reduce_clearance(probe, chunk, &matrix, pwr_chunk_tree_root(&chunk->tree));
    }
}

static int compare_pixels(const void *first, const void *second)
{
    pwr_vector a = ((const struct pwr_probe *)first)->pixel;
    pwr_vector b = ((const struct pwr_probe *)second)->pixel;
    int axis = a[Y] != b[Y] ? Y : X;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

/* Beyond this, a double cannot tell a pixel from its neighbours. No view reaches so far. */
static bool is_in_reach(pwr_vector pixel)
{
    return fabs(pixel[X]) + fabs(pixel[Y]) < 0x1p50;
}

uint32_t pwr_probes_take(const struct pwr_probe_params *params,
                         struct pwr_probe probes[PWR_MAX_PROBES])
{
    uint32_t chosen = choose(params, probes);
    qsort(probes, chosen, sizeof *probes, compare_pixels);
    uint32_t count = 0;
    for (uint32_t i = 0; i < chosen; i++) {
        if (count > 0 && compare_pixels(&probes[count - 1], &probes[i]) == 0)
            probes[count - 1].weight += probes[i].weight;
        else if (is_in_reach(probes[i].pixel))
            probes[count++] = probes[i];
    }

    /* Means matter only to an equalized scale, and categories never do. */
    struct pwr_density counted = *params->density;
    if (counted.aggregate != PWR_AGGREGATE_MEAN || counted.scale != PWR_COLOR_SCALE_EQUALIZED)
        counted.aggregate = PWR_AGGREGATE_COUNT;
    bool may_estimate = counted.aggregate == PWR_AGGREGATE_COUNT &&
                        pwr_density_point_count(&counted) > MAX_EXACT_POINTS;
    for (uint32_t i = 0; i < count; i++) {
        count_pixel(params, &counted, may_estimate, &probes[i]);
        probes[i].clearance = PWR_UNKNOWN_CLEARANCE;
        if (i % (1 + (count - 1) / MAX_CLEARANCES) == 0)
            find_clearance(params, &probes[i]);
    }
    return count;
}
