/* Four pixels at a time, which is what SSE2, NEON and WebAssembly all have. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Both may lie at any address, and over any type. */
typedef uint32_t four_pixels __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint8_t four_channels __attribute__((vector_size(16), aligned(1), may_alias));

/* GCC has no such builtins, but makes one instruction of each loop. */

static inline four_channels min_of_four(four_channels a, four_channels b)
{
#if __has_builtin(__builtin_elementwise_min)
    return __builtin_elementwise_min(a, b);
#else
    for (unsigned i = 0; i < sizeof a; i++)
        a[i] = a[i] < b[i] ? a[i] : b[i];
    return a;
#endif
}

static inline four_channels max_of_four(four_channels a, four_channels b)
{
#if __has_builtin(__builtin_elementwise_max)
    return __builtin_elementwise_max(a, b);
#else
    for (unsigned i = 0; i < sizeof a; i++)
        a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
#endif
}

typedef uint32_t uint;
#define FUNCTION static inline
#define min_channels min_of_four
#define max_channels max_of_four
#include "codec/tile/body/transform.h"
