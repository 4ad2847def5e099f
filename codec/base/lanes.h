/* Eight pixels at a time, for loops over rows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PWR_LANES = 8
};

/* Both may lie at any address, and over any type. */
typedef uint32_t pwr_pixels __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint8_t pwr_channels __attribute__((vector_size(32), aligned(1), may_alias));

/*
 * Also builds a static function for AVX2, which the loader picks where it can. That happens before
 * ThreadSanitizer is ready to run.
 */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define PWR_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define PWR_WIDE
#endif

static inline bool pwr_pixels_any(const pwr_pixels *pixels)
{
    typedef uint64_t pairs __attribute__((vector_size(32)));
    pairs value = (pairs)*pixels;
    return (value[0] | value[1] | value[2] | value[3]) != 0;
}
