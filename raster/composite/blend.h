/*
 * Source-over on rows of premultiplied pixels, with the raster's integer arithmetic. `alpha` is the
 * source's opacity, from 0 to 255.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Every channel times `factor` / 256, rounded down. */
static inline uint32_t pwr_pixel_scale(uint32_t pixel, uint32_t factor)
{
    return ((pixel & 0xFF00FFU) * factor >> 8 & 0xFF00FFU) |
           ((pixel >> 8 & 0xFF00FFU) * factor & 0xFF00FF00U);
}

static inline uint32_t pwr_pixel_over(uint32_t source, uint32_t destination, uint32_t alpha)
{
    source = pwr_pixel_scale(source, alpha + 1);
    return source + pwr_pixel_scale(destination, 256 - (source >> 24));
}

void pwr_row_fill(uint32_t *row, size_t count, uint32_t color);

void pwr_row_over(uint32_t *row, size_t count, const uint32_t *source, uint32_t alpha);

void pwr_row_color_over(uint32_t *row, size_t count, uint32_t color, uint32_t alpha);

/* Here `row` is the source, and is replaced by the result. */
void pwr_row_over_color(uint32_t *row, size_t count, uint32_t color, uint32_t alpha);
