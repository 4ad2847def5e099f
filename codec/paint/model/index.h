/* An immutable spatial index that answers in drawing order. Any thread may query it. */
#pragma once

#include "codec/base/array.h"
#include "codec/base/geometry.h"

struct pwr_index;
typedef PWR_ARRAY(uint32_t) pwr_item_list;

typedef struct pwr_rect pwr_item_bounds(const void *items, uint32_t item);

/* Bytes that an index of `count` items takes, and that building it borrows besides. */
size_t pwr_index_size(uint32_t count);
size_t pwr_index_scratch_size(uint32_t count);

/* Builds it in `memory`, which is all that it owns. There is at least one item. */
const struct pwr_index *pwr_index_build(void *memory, const void *items, uint32_t count,
                                        pwr_item_bounds *bounds);

/* All its items, in an order that keeps neighbours together. */
const uint32_t *pwr_index_items(const struct pwr_index *index);

/* Of all its items. */
struct pwr_rect pwr_index_bounds(const struct pwr_index *index);

/*
 * Appends to `found`, in ascending order, every item whose bounds touch `area`, and
 * possibly a few of their neighbours. The cost follows the number found, not the number indexed.
 */
void pwr_index_query(const struct pwr_index *index, struct pwr_rect area, pwr_item_list *found);

/* The same, but it gives up after `steps` items and nodes. Returns how many it took. */
int64_t pwr_index_query_limited(const struct pwr_index *index, struct pwr_rect area,
                                pwr_item_list *found, int64_t steps);
