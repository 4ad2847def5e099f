/*
 * A chunk of a series: a counted, immutable entry of the transfer cache. Any thread.
 *
 * x never decreases. The server's chunk leaves out the samples whose x is not finite, has NaN for
 * each y that is not, and has a tree of spans.
 */
#pragma once

#include <math.h>

#include "codec/base/object.h"
#include "codec/paint/data/chunk_tree.h"

/* As it lies on the wire, where nothing is aligned to more than a word. */
typedef double pwr_wire_double __attribute__((aligned(4)));

struct pwr_series_sample {
    double x, y; /* a y of NaN is a gap in the line */
};

/* Some samples in a row. */
struct pwr_sample_span {
    struct pwr_series_sample first, last;
    double low, high; /* of y; `low` is the greater if all are gaps */
    bool has_gaps;
};

static inline struct pwr_sample_span pwr_sample_span_of(struct pwr_series_sample sample)
{
    bool is_gap = isnan(sample.y);
    return (struct pwr_sample_span){sample, sample, is_gap ? INFINITY : sample.y,
                                    is_gap ? -INFINITY : sample.y, is_gap};
}

static inline void pwr_sample_span_extend(struct pwr_sample_span *span,
                                          const struct pwr_sample_span *next)
{
    span->last = next->last;
    span->low = MIN(span->low, next->low);
    span->high = MAX(span->high, next->high);
    span->has_gaps |= next->has_gaps;
}

struct pwr_series_chunk {
    struct pwr_object object;
    uint32_t count; /* at most PWR_MAX_CHUNK_ITEMS */

    /* Only in the server's. */
    struct pwr_chunk_tree tree;
    struct pwr_sample_span *spans; /* of each node */

    struct pwr_series_sample items[]; /* these are the entry's bytes */
};

/* The caller fills in the items. */
struct pwr_series_chunk *pwr_series_chunk_create(uint32_t count);

/*
 * The server's chunk for `count` pairs of x and y. Returns NULL, and sets `error`, if x decreases
 * or `budget` cannot pay for it.
 */
struct pwr_series_chunk *pwr_series_chunk_index(const pwr_wire_double *pairs, uint32_t count,
                                                struct pwr_budget *budget, struct pwr_error *error);

/* All of a server's chunk, or NULL if it is empty. */
static inline const struct pwr_sample_span *
pwr_series_chunk_span(const struct pwr_series_chunk *chunk)
{
    return chunk->count ? &chunk->spans[pwr_chunk_tree_node_count(&chunk->tree) - 1] : NULL;
}
