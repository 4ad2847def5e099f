#include "raster/geometry/path_index.h"

#include "raster/geometry/curve.h"

#define LEAF_VERBS 16
#define FANOUT 8
#define MAX_LEVELS 11

/* At each end of a hidden run: a segment, and the move or the close that may go with it. */
#define KEPT_VERBS 2

/* Where a verb's own numbers start in the outline's arrays. */
struct place {
    uint32_t verb, point, weight;
};

struct node {
    struct pwr_rect bounds; /* with the point that its first segment starts from */
    struct place start;

    /* Whole contours lie between these. If it has no move, both are its end. */
    struct place first_move, last_move;
};

struct pwr_path_index {
    struct pwr_object object;
    double
        *distances; /* along the path, up to each verb's last point; NULL unless it is measured */
    int level_count;
    struct level {
        struct node *nodes;
        uint32_t count;
    } levels[MAX_LEVELS]; /* from the leaves up to the root */
};

static uint32_t points_of(uint8_t verb)
{
    static const uint8_t counts[] = {
        [PWR_VERB_MOVE] = 1,  [PWR_VERB_LINE] = 1,  [PWR_VERB_QUAD] = 2,
        [PWR_VERB_CONIC] = 2, [PWR_VERB_CUBIC] = 3, [PWR_VERB_CLOSE] = 0};
    return counts[verb];
}

static struct place next_place(const struct pwr_outline *outline, struct place place)
{
    uint8_t verb = outline->verbs[place.verb];
    return (struct place){place.verb + 1, place.point + points_of(verb),
                          place.weight + (verb == PWR_VERB_CONIC)};
}

static struct place previous_place(const struct pwr_outline *outline, struct place place)
{
    uint8_t verb = outline->verbs[place.verb - 1];
    return (struct place){place.verb - 1, place.point - points_of(verb),
                          place.weight - (verb == PWR_VERB_CONIC)};
}

static uint32_t count_groups(uint32_t count, uint32_t size)
{
    return (count - 1) / size + 1;
}

static size_t distances_size(const struct pwr_outline *outline, bool measured)
{
    return measured ? outline->point_count * sizeof(double) : 0;
}

size_t pwr_path_index_size(const struct pwr_outline *outline, bool measured)
{
    size_t nodes = count_groups(outline->verb_count, LEAF_VERBS);
    return sizeof(struct pwr_path_index) + distances_size(outline, measured) +
           (nodes + nodes / (FANOUT - 1) + MAX_LEVELS) * sizeof(struct node);
}

/* Returns its end. */
static struct place make_leaf(const struct pwr_outline *outline, struct place start,
                              struct node *leaf)
{
    bool has_move = false;
    struct place at = start;
    for (; at.verb < MIN(start.verb + LEAF_VERBS, outline->verb_count);
         at = next_place(outline, at)) {
        if (outline->verbs[at.verb] != PWR_VERB_MOVE)
            continue;
        leaf->first_move = has_move ? leaf->first_move : at;
        leaf->last_move = at;
        has_move = true;
    }
    if (!has_move)
        leaf->first_move = leaf->last_move = at;
    uint32_t first = start.point - (outline->verbs[start.verb] != PWR_VERB_MOVE);
    leaf->bounds = pwr_points_bounds(outline->points + first, at.point - first);
    leaf->start = start;
    return at;
}

/* `next` starts where `node` ends. */
static void absorb(struct node *node, const struct node *next, bool next_has_move)
{
    bool has_move = node->first_move.verb < next->start.verb;
    node->bounds = pwr_rect_join(node->bounds, next->bounds);
    if (!has_move)
        node->first_move = next->first_move;
    if (!has_move || next_has_move)
        node->last_move = next->last_move;
}

static struct place end_of(const struct pwr_outline *outline, const struct level *level, uint32_t i)
{
    return i + 1 < level->count
               ? level->nodes[i + 1].start
               : (struct place){outline->verb_count, outline->point_count, outline->weight_count};
}

static struct level make_parents(const struct pwr_outline *outline, const struct level *children)
{
    struct level parents = {children->nodes + children->count,
                            count_groups(children->count, FANOUT)};
    for (uint32_t i = 0; i < children->count; i++) {
        const struct node *child = &children->nodes[i];
        if (i % FANOUT == 0)
            parents.nodes[i / FANOUT] = *child;
        else
            absorb(&parents.nodes[i / FANOUT], child,
                   child->first_move.verb < end_of(outline, children, i).verb);
    }
    return parents;
}

static double distance_between(const struct pwr_outline *outline, uint32_t from, uint32_t to)
{
    return pwr_vector_distance(pwr_vector_of(outline->points[from]),
                               pwr_vector_of(outline->points[to]));
}

static double verb_length(const struct pwr_outline *outline, struct place place, double tolerance)
{
    uint8_t verb = outline->verbs[place.verb];
    if (verb == PWR_VERB_MOVE || verb == PWR_VERB_CLOSE)
        return 0;
    if (verb == PWR_VERB_LINE)
        return distance_between(outline, place.point - 1, place.point);
    struct pwr_curve curve = {.last = (int)points_of(verb),
                              .weight =
                                  verb == PWR_VERB_CONIC ? outline->weights[place.weight] : 1};
    for (int i = 0; i <= curve.last; i++)
        curve.points[i] = pwr_vector_of(outline->points[place.point - 1 + i]);
    return pwr_curve_length(curve, tolerance);
}

static void measure(const struct pwr_outline *outline, double tolerance, double *distances)
{
    double distance = 0;
    for (struct place at = {0}; at.verb < outline->verb_count;) {
        distance += verb_length(outline, at, tolerance);
        at = next_place(outline, at);
        distances[at.point - 1] = distance;
    }
}

struct pwr_path_index *pwr_path_index_create(const struct pwr_outline *outline, double tolerance)
{
    bool measured = tolerance > 0;
    struct pwr_path_index *index = pwr_object_create(pwr_path_index_size(outline, measured), NULL);
    index->distances = measured ? (double *)(index + 1) : NULL;
    if (measured)
        measure(outline, tolerance, index->distances);
    void *nodes = (char *)(index + 1) + distances_size(outline, measured);
    struct level *level = index->levels;
    *level = (struct level){nodes, count_groups(outline->verb_count, LEAF_VERBS)};
    struct place at = {0};
    for (uint32_t i = 0; i < level->count; i++)
        at = make_leaf(outline, at, &level->nodes[i]);
    for (; level->count > 1; level++)
        level[1] = make_parents(outline, level);
    index->level_count = (int)(level - index->levels) + 1;
    return index;
}

void pwr_culled_path_finish(struct pwr_culled_path *culled)
{
    g_free(culled->verbs.items);
    g_free(culled->points.items);
    g_free(culled->weights.items);
    g_free(culled->shortcuts.items);
}

struct culler {
    const struct pwr_outline *outline;
    const struct pwr_path_index *index;
    const struct pwr_matrix *matrix;
    struct pwr_box visible;
    struct pwr_culled_path *culled;
    struct place copied; /* what lies before this has been copied or skipped */
};

static void copy_up_to(struct culler *culler, struct place end)
{
    const struct pwr_outline *outline = culler->outline;
    struct pwr_culled_path *culled = culler->culled;
    struct place from = culler->copied;
    if (end.verb > from.verb)
        memcpy(pwr_array_extend(&culled->verbs, end.verb - from.verb), outline->verbs + from.verb,
               end.verb - from.verb);
    if (end.point > from.point)
        memcpy(pwr_array_extend(&culled->points, end.point - from.point),
               outline->points + from.point, (end.point - from.point) * sizeof *outline->points);
    for (uint32_t i = from.weight; i < end.weight; i++)
        *pwr_array_push(&culled->weights) = outline->weights[i];
    culler->copied = end;
}

/*
 * A line takes the place of a hidden run within one contour. It stays within the run's bounds, so
 * it changes no winding that shows. The run keeps its ends, since its neighbours' joins and the
 * contour's closing line depend on them.
 */
static void shorten(struct culler *culler, struct place start, struct place end)
{
    if (end.verb - start.verb <= 2 * KEPT_VERBS + 1)
        return;
    for (int i = 0; i < KEPT_VERBS; i++) {
        start = next_place(culler->outline, start);
        end = previous_place(culler->outline, end);
    }
    const double *distances = culler->index->distances;
    /* Flattening drops a line of no length, and would lose the run's length with it. */
    if (distances && distance_between(culler->outline, start.point - 1, end.point - 1) == 0)
        return;
    copy_up_to(culler, start);
    if (distances)
        *pwr_array_push(&culler->culled->shortcuts) = (struct pwr_shortcut){
            culler->culled->points.count, distances[end.point - 1] - distances[start.point - 1]};
    *pwr_array_push(&culler->culled->verbs) = PWR_VERB_LINE;
    *pwr_array_push(&culler->culled->points) = culler->outline->points[end.point - 1];
    culler->copied = end;
}

static void skip_hidden(struct culler *culler, const struct node *node, struct place end)
{
    shorten(culler, node->start, node->first_move);
    if (node->first_move.verb < node->last_move.verb) {
        copy_up_to(culler, node->first_move);
        culler->copied = node->last_move;
    }
    shorten(culler, node->last_move, end);
}

static bool shows(const struct culler *culler, struct pwr_rect bounds)
{
    return pwr_box_touches(pwr_box_map(culler->matrix, pwr_box_of(bounds)), culler->visible);
}

/* Hidden neighbours are skipped as one, for as long as their joint bounds are hidden too. */
static void cull_nodes(struct culler *culler, int depth, uint32_t first, uint32_t end)
{
    const struct level *level = &culler->index->levels[depth];
    for (uint32_t i = first; i < MIN(end, level->count); i++) {
        struct node node = level->nodes[i];
        if (shows(culler, node.bounds)) {
            if (depth > 0)
                cull_nodes(culler, depth - 1, i * FANOUT, (i + 1) * FANOUT);
            continue;
        }
        for (; i + 1 < MIN(end, level->count); i++) {
            const struct node *next = &level->nodes[i + 1];
            if (shows(culler, pwr_rect_join(node.bounds, next->bounds)))
                break;
            absorb(&node, next, next->first_move.verb < end_of(culler->outline, level, i + 1).verb);
        }
        skip_hidden(culler, &node, end_of(culler->outline, level, i));
    }
}

struct pwr_outline pwr_path_cull(const struct pwr_outline *outline,
                                 const struct pwr_path_index *index,
                                 const struct pwr_matrix *matrix, struct pwr_box visible,
                                 struct pwr_culled_path *culled)
{
    culled->verbs.count = culled->points.count = culled->weights.count = culled->shortcuts.count =
        0;
    struct culler culler = {outline, index, matrix, visible, culled, {0}};
    int root = index->level_count - 1;
    cull_nodes(&culler, root, 0, 1);
    if (culler.copied.verb == 0)
        return *outline;
    copy_up_to(&culler, end_of(outline, &index->levels[root], 0));
    return (struct pwr_outline){culled->verbs.items, culled->points.items, culled->weights.items,
                                culled->verbs.count, culled->points.count, culled->weights.count,
                                outline->fill_rule};
}
