#include "raster/vulkan/batch/residency.h"

#include <glib.h>

#include "codec/base/lru.h"

/* Also bounds the number of spans, however small the buffers are. */
#define GRANULE 4096

/* The region is cut into spans. Each is a resident or a gap, and no two gaps are neighbours. */
struct span {
    GList link;
    struct pwr_resident resident;
    struct span *before, *after;
    uint64_t serial; /* of its buffer, or 0 for a gap */
    uint64_t epoch;  /* of its last use */
};

struct pwr_residency {
    struct pwr_lru lru; /* of the residents, by serial */
    GTree *gaps;        /* smallest first */
    uint64_t epoch;
    size_t running;
};

static int compare_gaps(const void *first, const void *second)
{
    const struct pwr_resident *a = first;
    const struct pwr_resident *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static struct span *add_gap(struct pwr_residency *residency, size_t offset, size_t size)
{
    struct span *gap = g_new0(struct span, 1);
    gap->resident = (struct pwr_resident){.offset = offset, .size = size};
    g_tree_insert(residency->gaps, &gap->resident, gap);
    return gap;
}

struct pwr_residency *pwr_residency_create(size_t offset, size_t size)
{
    struct pwr_residency *residency = g_new0(struct pwr_residency, 1);
    pwr_lru_init(&residency->lru, g_int64_hash, g_int64_equal, NULL);
    residency->gaps = g_tree_new(compare_gaps);
    add_gap(residency, offset, size);
    return residency;
}

void pwr_residency_destroy(struct pwr_residency *residency)
{
    if (!residency)
        return;
    uint64_t evictions = 0;
    pwr_residency_clear(residency, &evictions);
    struct span *whole = g_tree_node_value(g_tree_node_first(residency->gaps));
    g_tree_destroy(residency->gaps);
    g_free(whole);
    pwr_lru_finish(&residency->lru);
    g_free(residency);
}

size_t pwr_residency_footprint(const struct pwr_buffer *buffer)
{
    return (buffer->size + 2 * PWR_BUFFER_PADDING + GRANULE - 1) / GRANULE * GRANULE;
}

static void absorb_next(struct span *span)
{
    struct span *next = span->after;
    span->resident.size += next->resident.size;
    span->after = next->after;
    if (span->after)
        span->after->before = span;
    g_free(next);
}

static void evict_oldest(struct pwr_residency *residency, uint64_t *evictions)
{
    struct span *span = pwr_lru_oldest(&residency->lru);
    pwr_lru_remove(&residency->lru, span);
    span->serial = 0;
    if (span->after && !span->after->serial) {
        g_tree_remove(residency->gaps, &span->after->resident);
        absorb_next(span);
    }
    if (span->before && !span->before->serial) {
        span = span->before;
        g_tree_remove(residency->gaps, &span->resident);
        absorb_next(span);
    }
    g_tree_insert(residency->gaps, &span->resident, span);
    ++*evictions;
}

/* Takes the start of the smallest gap that will do. */
static struct span *take_gap(struct pwr_residency *residency, size_t size)
{
    GTreeNode *node = g_tree_lower_bound(residency->gaps, &(struct pwr_resident){.size = size});
    if (!node)
        return NULL;
    struct span *span = g_tree_node_value(node);
    g_tree_remove(residency->gaps, &span->resident);
    if (span->resident.size > size) {
        struct span *rest =
            add_gap(residency, span->resident.offset + size, span->resident.size - size);
        rest->before = span;
        rest->after = span->after;
        if (rest->after)
            rest->after->before = rest;
        span->after = rest;
    }
    span->resident.size = size;
    span->resident.uploaded = 0;
    return span;
}

static struct span *allocate_span(struct pwr_residency *residency, size_t size, uint64_t *evictions)
{
    for (;;) {
        struct span *span = take_gap(residency, size);
        const struct span *oldest = pwr_lru_oldest(&residency->lru);
        if (span || !oldest || oldest->epoch + residency->running >= residency->epoch)
            return span;
        evict_oldest(residency, evictions);
    }
}

struct pwr_resident *pwr_residency_pin(struct pwr_residency *residency,
                                       const struct pwr_buffer *buffer, uint64_t *evictions)
{
    struct span *span = pwr_lru_use(&residency->lru, &buffer->object.serial);
    if (!span) {
        span = allocate_span(residency, pwr_residency_footprint(buffer), evictions);
        if (!span)
            return NULL;
        span->serial = buffer->object.serial;
        pwr_lru_add(&residency->lru, &span->serial, span);
    }
    span->epoch = residency->epoch;
    return &span->resident;
}

void pwr_residency_unpin_all(struct pwr_residency *residency)
{
    residency->epoch++;
}

void pwr_residency_set_running(struct pwr_residency *residency, size_t count)
{
    residency->running = count;
}

void pwr_residency_clear(struct pwr_residency *residency, uint64_t *evictions)
{
    while (pwr_lru_oldest(&residency->lru))
        evict_oldest(residency, evictions);
}
