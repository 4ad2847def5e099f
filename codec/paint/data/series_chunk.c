#include "codec/paint/data/series_chunk.h"

#include "codec/base/buffer.h"

static void finish_chunk(void *object)
{
    g_free(((struct pwr_series_chunk *)object)->spans);
}

static size_t object_size(uint32_t count)
{
    return sizeof(struct pwr_series_chunk) + count * sizeof(struct pwr_series_sample);
}

struct pwr_series_chunk *pwr_series_chunk_create(uint32_t count)
{
    struct pwr_series_chunk *chunk = pwr_object_create(object_size(count), finish_chunk);
    pwr_prefer_huge_pages(chunk, object_size(count));
    chunk->count = count;
    return chunk;
}

/* Counts the samples that have an x. */
static bool check_order(const pwr_wire_double *pairs, uint32_t count, uint32_t *kept,
                        struct pwr_error *error)
{
    double last = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double x = pairs[2 * i];
        if (!isfinite(x))
            continue;
        if (x < last)
            return pwr_fail(error, PWR_ERROR_MALFORMED,
                            "x is not sorted: sample %zu has %.17g, after %.17g", i, x, last);
        last = x;
        ++*kept;
    }
    return true;
}

static struct pwr_sample_span span_of_node(const struct pwr_series_chunk *chunk,
                                           struct pwr_chunk_node node)
{
    const struct pwr_chunk_tree *tree = &chunk->tree;
    if (node.level == 0) {
        struct pwr_chunk_range items = pwr_chunk_tree_items(tree, node);
        struct pwr_sample_span span = pwr_sample_span_of(chunk->items[items.first]);
        for (uint32_t i = items.first + 1; i < items.end; i++) {
            struct pwr_sample_span next = pwr_sample_span_of(chunk->items[i]);
            pwr_sample_span_extend(&span, &next);
        }
        return span;
    }
    const struct pwr_sample_span *below = chunk->spans + tree->starts[node.level - 1];
    struct pwr_chunk_range children = pwr_chunk_tree_children(tree, node);
    struct pwr_sample_span span = below[children.first];
    for (uint32_t i = children.first + 1; i < children.end; i++)
        pwr_sample_span_extend(&span, &below[i]);
    return span;
}

struct pwr_series_chunk *pwr_series_chunk_index(const pwr_wire_double *pairs, uint32_t count,
                                                struct pwr_budget *budget, struct pwr_error *error)
{
    uint32_t kept = 0;
    if (!check_order(pairs, count, &kept, error))
        return NULL;
    struct pwr_chunk_tree tree = pwr_chunk_tree_make(kept);
    size_t size =
        object_size(kept) + pwr_chunk_tree_node_count(&tree) * sizeof(struct pwr_sample_span);
    if (!pwr_budget_charge(budget, size, error))
        return NULL;

    struct pwr_series_chunk *chunk = pwr_series_chunk_create(kept);
    struct pwr_series_sample *item = chunk->items;
    for (const pwr_wire_double *pair = pairs; pair < pairs + 2 * (size_t)count; pair += 2)
        if (isfinite(pair[0]))
            *item++ = (struct pwr_series_sample){pair[0], isfinite(pair[1]) ? pair[1] : NAN};

    chunk->tree = tree;
    struct pwr_sample_span *span = chunk->spans =
        g_new(struct pwr_sample_span, pwr_chunk_tree_node_count(&tree));
    for (uint32_t level = 0; level < tree.level_count; level++)
        for (uint32_t i = 0; i < pwr_chunk_tree_width(&tree, level); i++)
            *span++ = span_of_node(chunk, (struct pwr_chunk_node){level, i});
    return pwr_object_adopt_charge(chunk, budget, size);
}
