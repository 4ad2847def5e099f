/*
 * Labels are placed in order of priority. Two of them overlap up to the zoom at which their points
 * have moved far enough apart, so each needs the greatest such zoom over those placed before it.
 * A binary tree over the labels in spatial order bounds that zoom for a whole branch at once.
 */
#include "codec/scene/declutter.h"

#define LEAF_LABELS 8

/* Nodes that the search for one label may open. After that, bounds stand in for the rest. */
#define MAX_STEPS 256

/* The labels of a branch that have been placed, and that ever show. */
struct group {
    double left, top, right, bottom; /* of their points */
    struct pwr_rect box;
    float min_zoom, max_zoom;
};

struct tree {
    struct pwr_label *labels;
    enum pwr_axes_zoom axes;
    uint32_t leaf_count; /* a power of two; the root is node 1, and the leaves come last */
    struct group *nodes;
    uint32_t *leaf_of; /* for each label */
    struct leaf {
        uint32_t count;
        uint32_t labels[LEAF_LABELS];
    } * leaves;
};

struct search {
    const struct tree *tree;
    const struct pwr_label *label;
    float zoom; /* the least that clears all that were looked at */
    int steps;
};

struct rank {
    float priority;
    uint32_t label;
};

static uint32_t count_leaves(uint32_t label_count)
{
    return 1U << g_bit_storage((label_count - 1) / LEAF_LABELS);
}

size_t pwr_declutter_scratch_size(uint32_t count)
{
    return count_leaves(count) * (2 * sizeof(struct group) + sizeof(struct leaf)) +
           count * sizeof(uint32_t) + pwr_index_size(count) + pwr_index_scratch_size(count);
}

static struct group group_of(const struct pwr_label *label)
{
    return (struct group){label->x,   label->y,        label->x,       label->y,
                          label->box, label->min_zoom, label->max_zoom};
}

static void join(struct group *group, const struct group *other)
{
    *group = (struct group){MIN(group->left, other->left),
                            MIN(group->top, other->top),
                            MAX(group->right, other->right),
                            MAX(group->bottom, other->bottom),
                            pwr_rect_join(group->box, other->box),
                            pwr_minf(group->min_zoom, other->min_zoom),
                            pwr_maxf(group->max_zoom, other->max_zoom)};
}

/* One axis of a label or a group. */
struct span {
    double first, last; /* points, in layer units */
    float low, high;    /* CSS pixels about them */
};

/* The zoom from which `after` lies wholly after `before`; infinite if it never does. */
static double parting_zoom(struct span before, struct span after)
{
    double distance = after.first - before.last;
    double overlap = (double)before.high - after.low;
    if (distance < 0 || (distance == 0 && overlap > 0))
        return INFINITY;
    return overlap > 0 ? overlap / distance : 0;
}

static double axis_clearing_zoom(struct span a, struct span b)
{
    return fmin(parting_zoom(a, b), parting_zoom(b, a));
}

/* From this zoom on the label overlaps none of the group. It is 0 if it never does. */
static float clearing_zoom(const struct search *search, const struct group *group)
{
    const struct pwr_label *label = search->label;
    if (group->min_zoom >= label->max_zoom)
        return 0;
    double x = axis_clearing_zoom(
        (struct span){label->x, label->x, label->box.left, label->box.right},
        (struct span){group->left, group->right, group->box.left, group->box.right});
    double y = axis_clearing_zoom(
        (struct span){label->y, label->y, label->box.top, label->box.bottom},
        (struct span){group->top, group->bottom, group->box.top, group->box.bottom});
    /* Nothing is known of the zoom along an axis that does not count. */
    x = search->tree->axes == PWR_ZOOM_Y && x > 0 ? INFINITY : x;
    y = search->tree->axes == PWR_ZOOM_X && y > 0 ? INFINITY : y;
    float zoom = pwr_minf((float)fmin(x, y), group->max_zoom);
    return zoom > group->min_zoom ? zoom : 0;
}

/* `bound` is the node's clearing zoom. */
static void search_node(struct search *search, uint32_t node, float bound)
{
    const struct tree *tree = search->tree;
    if (bound <= search->zoom)
        return;
    if (search->steps++ >= MAX_STEPS) {
        search->zoom = bound;
        return;
    }
    if (node >= tree->leaf_count) {
        const struct leaf *leaf = &tree->leaves[node - tree->leaf_count];
        for (uint32_t i = 0; i < leaf->count; i++) {
            struct group other = group_of(&tree->labels[leaf->labels[i]]);
            search->zoom = pwr_maxf(search->zoom, clearing_zoom(search, &other));
        }
        return;
    }
    float bounds[2] = {clearing_zoom(search, &tree->nodes[2 * (size_t)node]),
                       clearing_zoom(search, &tree->nodes[2 * node + 1])};
    uint32_t first = bounds[1] > bounds[0];
    search_node(search, 2 * node + first, bounds[first]);
    search_node(search, 2 * node + !first, bounds[!first]);
}

static void place(struct tree *tree, uint32_t index)
{
    struct pwr_label *label = &tree->labels[index];
    struct search search = {tree, label, label->min_zoom, 0};
    search_node(&search, 1, clearing_zoom(&search, &tree->nodes[1]));
    label->min_zoom = search.zoom < label->max_zoom ? search.zoom : INFINITY;
    if (isinf(label->min_zoom))
        return;
    struct leaf *leaf = &tree->leaves[tree->leaf_of[index]];
    leaf->labels[leaf->count++] = index;
    struct group group = group_of(label);
    for (uint32_t node = tree->leaf_count + tree->leaf_of[index]; node > 0; node /= 2)
        join(&tree->nodes[node], &group);
}

static struct pwr_rect point_of(const void *labels, uint32_t item)
{
    const struct pwr_label *label = (const struct pwr_label *)labels + item;
    return pwr_matrix_map_bounds(&(struct pwr_matrix){1, 0, 0, 1, label->x, label->y},
                                 (struct pwr_rect){0});
}

static uint32_t *assign_leaves(const struct pwr_label *labels, uint32_t count)
{
    g_autofree void *memory = g_malloc(pwr_index_size(count));
    const uint32_t *order = pwr_index_items(pwr_index_build(memory, labels, count, point_of));
    uint32_t *leaf_of = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        leaf_of[order[i]] = i / LEAF_LABELS;
    return leaf_of;
}

static int compare_ranks(const void *first, const void *second)
{
    const struct rank *a = first;
    const struct rank *b = second;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->label < b->label ? -1 : 1;
}

void pwr_declutter(struct pwr_label *labels, uint32_t count, enum pwr_axes_zoom axes)
{
    uint32_t leaf_count = count_leaves(count);
    struct group *nodes = g_new0(struct group, 2 * (size_t)leaf_count);
    uint32_t *leaf_of = assign_leaves(labels, count);
    struct leaf *leaves = g_new0(struct leaf, leaf_count);
    struct tree tree = {labels, axes, leaf_count, nodes, leaf_of, leaves};
    for (uint32_t i = 0; i < 2 * leaf_count; i++)
        nodes[i] =
            (struct group){INFINITY, INFINITY, -INFINITY, -INFINITY, PWR_RECT_NOTHING, INFINITY, 0};

    struct rank *ranks = g_new(struct rank, count);
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (struct rank){labels[i].priority, i};
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (uint32_t i = 0; i < count; i++)
        place(&tree, ranks[i].label);
    g_free(ranks);
    g_free(nodes);
    g_free(leaf_of);
    g_free(leaves);
}
