/* Arithmetic on one pixel. The kernel and the compositor do the same source-over in SIMD. */
#pragma once

#include <stdint.h>

/* Each half of the word over 255, rounded to nearest. */
static inline uint32_t pwr_divide_pair(uint32_t products)
{
    products += 0x00800080;
    return (products + (products >> 8 & 0x00ff00ff)) >> 8 & 0x00ff00ff;
}

/*
 * `coverage` is in 0..255. Each channel is rounded once, to nearest: rounding down would darken
 * a spot that thousands of faint draws land on, and drain its weaker channels.
 */
static inline uint32_t pwr_pixel_over(uint32_t source, uint32_t coverage, uint32_t destination)
{
    const uint32_t pair = 0x00ff00ff;
    uint32_t rest = 255 - pwr_divide_pair((source >> 24) * coverage);
    return pwr_divide_pair((source & pair) * coverage + (destination & pair) * rest) |
           pwr_divide_pair((source >> 8 & pair) * coverage + (destination >> 8 & pair) * rest) << 8;
}

static inline uint32_t pwr_pixel_premultiply(uint32_t straight)
{
    const uint32_t pair = 0x00ff00ff;
    uint32_t alpha = straight >> 24;
    uint32_t opaque = straight | 0xff000000;
    uint32_t green_alpha = pwr_divide_pair((opaque >> 8 & pair) * alpha);
    return pwr_divide_pair((opaque & pair) * alpha) | green_alpha << 8;
}
