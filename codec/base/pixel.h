/* Arithmetic on one premultiplied pixel, which the kernel repeats for many at once. */
#pragma once

#include <stdint.h>

/* Each channel times `factor` / 256, rounded down. */
static inline uint32_t pwr_pixel_scale(uint32_t pixel, uint32_t factor)
{
    const uint32_t pair = 0x00ff00ff;
    return ((pixel & pair) * factor >> 8 & pair) | ((pixel >> 8 & pair) * factor & ~pair);
}

static inline uint32_t pwr_pixel_over(uint32_t source, uint32_t destination)
{
    return source + pwr_pixel_scale(destination, 256 - (source >> 24));
}
