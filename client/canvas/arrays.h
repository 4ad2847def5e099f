/* Reads the caller's strided arrays, a block at a time, so that each type is one tight loop. */
#pragma once

#include "client/canvas/status.h"

enum {
    PWR_ARRAY_BLOCK = 512
};

enum pwr_array_content {
    PWR_ARRAY_NUMBERS,
    PWR_ARRAY_COLORS,
};

/* Fails, with the array's `name`, unless it has `count` elements of a type that suits `content`. */
bool pwr_array_check(const paintwire_array *array, const char *name, enum pwr_array_content content,
                     size_t count, struct pwr_error *error);

static inline bool pwr_array_is_given(const paintwire_array *array)
{
    return array->data || array->count;
}

/* Checks an array that may be absent, or have one element for all. */
bool pwr_array_check_optional(const paintwire_array *array, const char *name,
                              enum pwr_array_content content, size_t count,
                              struct pwr_error *error);

/* `count` elements from `first`. An absent array stays so, and so does one element for all. */
paintwire_array pwr_array_slice(const paintwire_array *array, size_t first, size_t count);

/* Both read `count` elements from `first`. An array of one element gives it for every index. */
void pwr_array_read_numbers(const paintwire_array *array, size_t first, size_t count,
                            double *numbers);
/* The bytes of each are R, G, B and A. */
void pwr_array_read_colors(const paintwire_array *array, size_t first, size_t count,
                           uint32_t *colors);
