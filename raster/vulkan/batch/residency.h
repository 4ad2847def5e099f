/*
 * Which immutable buffers have a copy in the arena, and where. Only bookkeeping, for one thread.
 *
 * Buffers are known by their serials and are not retained: the copy of a dead one is never used
 * again, so it soon is the least recently used.
 */
#pragma once

#include "codec/base/buffer.h"

struct pwr_residency;

/* All in bytes. */
struct pwr_resident {
    size_t offset, size; /* in the arena, with the padding */
    size_t uploaded;     /* for the caller to keep; 0 when it is new */
};

struct pwr_residency *pwr_residency_create(size_t offset, size_t size);
void pwr_residency_destroy(struct pwr_residency *residency);

/* The room that `buffer` takes. Buffers whose footprints add up to the size fit after a clear. */
size_t pwr_residency_footprint(const struct pwr_buffer *buffer);

/*
 * Finds or makes room for `buffer`, which then stays until the next unpin. Returns NULL if the
 * pinned ones leave no room. Adds to `evictions`.
 */
struct pwr_resident *pwr_residency_pin(struct pwr_residency *residency,
                                       const struct pwr_buffer *buffer, uint64_t *evictions);
void pwr_residency_unpin_all(struct pwr_residency *residency);

/* What the last `count` unpins let go of stays all the same, since those batches still run. */
void pwr_residency_set_running(struct pwr_residency *residency, size_t count);

/* Evicts everything, pinned or not. */
void pwr_residency_clear(struct pwr_residency *residency, uint64_t *evictions);
