/*
 * A typed, growing array for hot loops, where a call to GArray for each item would show.
 *
 * Growth is metered as scratch memory (scratch.h). On a thread that has a meter, any macro here
 * that adds items may therefore sleep until other work frees memory: do not use one under a lock.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Zeroed is empty. Growing moves the items; new ones are zeroed only the first time. */
#define PWR_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Adds `more` items, and returns the address of the first. */
#define pwr_array_extend(array, more)                                                              \
    ((G_UNLIKELY((array)->count + (more) > (array)->capacity)                                      \
          ? (array)->items = pwr_array_grow((array)->items, &(array)->capacity,                    \
                                            (array)->count + (more), sizeof *(array)->items)       \
          : NULL),                                                                                 \
     (array)->count += (more), (array)->items + ((array)->count - (more)))

/* Replaces the items with `new_count` that hold whatever was in their place, and returns them. */
#define pwr_array_reset(array, new_count) ((array)->count = 0, pwr_array_extend(array, new_count))

#define pwr_array_push(array) pwr_array_extend(array, 1)
#define pwr_array_last(array) (&(array)->items[(array)->count - 1])

void *pwr_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));
