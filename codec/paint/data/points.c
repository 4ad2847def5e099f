#include "codec/paint/data/points.h"

#include "codec/base/buffer.h"
#include "codec/paint/data/point_sort.h"

_Static_assert(offsetof(struct pwr_points, header) + sizeof(struct pwr_points_header) ==
                   sizeof(struct pwr_points),
               "the columns follow the header");

size_t pwr_points_size(uint32_t count, uint32_t flags)
{
    size_t floats = (size_t)count * (flags & PWR_POINTS_HAVE_VALUES ? 3 : 2);
    size_t category_words = flags & PWR_POINTS_HAVE_CATEGORIES ? ((size_t)count + 3) / 4 : 0;
    return sizeof(struct pwr_points_header) + (floats + category_words) * sizeof(float);
}

struct pwr_point_columns pwr_points_columns(void *entry, uint32_t count, uint32_t flags)
{
    float *x = (float *)((uint8_t *)entry + sizeof(struct pwr_points_header));
    float *rest = x + 2 * (size_t)count;
    bool has_values = flags & PWR_POINTS_HAVE_VALUES;
    return (struct pwr_point_columns){
        x, x + count, has_values ? rest : NULL,
        flags & PWR_POINTS_HAVE_CATEGORIES ? (uint8_t *)(has_values ? rest + count : rest) : NULL};
}

static void finish_points(void *object)
{
    g_free(((struct pwr_points *)object)->bounds);
}

static size_t object_size(uint32_t count, uint32_t flags)
{
    return offsetof(struct pwr_points, header) + pwr_points_size(count, flags);
}

struct pwr_points *pwr_points_create(uint32_t count, uint32_t flags)
{
    struct pwr_points *points = pwr_object_create(object_size(count, flags), finish_points);
    pwr_prefer_huge_pages(points, object_size(count, flags));
    points->header = (struct pwr_points_header){.count = count, .flags = flags};
    points->columns = pwr_points_columns(&points->header, count, flags);
    return points;
}

static bool is_finite(struct pwr_point_columns columns, uint32_t i)
{
    return isfinite(columns.x[i]) && isfinite(columns.y[i]) &&
           (!columns.values || isfinite(columns.values[i]));
}

static void copy_finite(struct pwr_point_columns to, struct pwr_point_columns from, uint32_t count)
{
    for (uint32_t i = 0, kept = 0; i < count; i++)
        if (is_finite(from, i))
            pwr_point_copy(to, kept++, from, i);
}

static struct pwr_rect bounds_of_node(const struct pwr_points *points, struct pwr_chunk_node node)
{
    if (node.level == 0)
        return pwr_point_range_bounds(points->columns, pwr_chunk_tree_items(&points->tree, node));
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    struct pwr_chunk_range children = pwr_chunk_tree_children(&points->tree, node);
    for (uint32_t i = children.first; i < children.end; i++)
        bounds = pwr_rect_join(bounds, points->bounds[points->tree.starts[node.level - 1] + i]);
    return bounds;
}

static void summarize(struct pwr_points *points)
{
    const struct pwr_chunk_tree *tree = &points->tree;
    struct pwr_rect *next = points->bounds =
        g_new(struct pwr_rect, pwr_chunk_tree_node_count(tree));
    for (uint32_t level = 0; level < tree->level_count; level++)
        for (uint32_t i = 0; i < pwr_chunk_tree_width(tree, level); i++)
            *next++ = bounds_of_node(points, (struct pwr_chunk_node){level, i});

    float low = INFINITY;
    float high = -INFINITY;
    for (uint32_t i = 0; points->columns.values && i < tree->item_count; i++) {
        low = pwr_minf(low, points->columns.values[i]);
        high = pwr_maxf(high, points->columns.values[i]);
    }
    points->min_value = low;
    points->max_value = high;
}

struct pwr_points *pwr_points_index(const struct pwr_points_header *header,
                                    struct pwr_point_columns columns, struct pwr_budget *budget,
                                    struct pwr_error *error)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < header->count; i++)
        count += is_finite(columns, i);
    struct pwr_chunk_tree tree = pwr_chunk_tree_make(count);
    size_t size = object_size(count, header->flags) +
                  pwr_chunk_tree_node_count(&tree) * sizeof(struct pwr_rect);
    size_t scratch_size = pwr_point_sort_scratch_size(count, header->flags);
    if (!pwr_budget_charge(budget, size + scratch_size, error))
        return NULL;

    struct pwr_points *points = pwr_points_create(count, header->flags);
    points->header.origin_x = header->origin_x;
    points->header.origin_y = header->origin_y;
    points->tree = tree;
    if (count < header->count) {
        copy_finite(points->columns, columns, header->count);
        columns = points->columns;
    }
    pwr_point_sort(points->columns, columns, count, header->flags);
    summarize(points);
    pwr_budget_refund(budget, scratch_size);
    return pwr_object_adopt_charge(points, budget, size);
}
