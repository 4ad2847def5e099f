/* Puts points that are near one another side by side in their columns. Private to this folder. */
#pragma once

#include "codec/paint/data/points.h"

static inline void pwr_point_copy(struct pwr_point_columns to, uint32_t to_index,
                                  struct pwr_point_columns from, uint32_t from_index)
{
    to.x[to_index] = from.x[from_index];
    to.y[to_index] = from.y[from_index];
    if (from.values && to.values)
        to.values[to_index] = from.values[from_index];
    if (from.categories && to.categories)
        to.categories[to_index] = from.categories[from_index];
}

struct pwr_rect pwr_point_range_bounds(struct pwr_point_columns columns,
                                       struct pwr_chunk_range range);

/* The most that a sort allocates. */
size_t pwr_point_sort_scratch_size(uint32_t count, uint32_t flags);

/* A stable sort of finite points. `from` may be the same as `to`. */
void pwr_point_sort(struct pwr_point_columns to, struct pwr_point_columns from, uint32_t count,
                    uint32_t flags);
