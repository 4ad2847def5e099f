#include "codec/scene/blend.h"

#include "codec/base/lanes.h"

typedef uint16_t halves __attribute__((vector_size(sizeof(pwr_pixels))));

#define DIVIDE_BY_255(products) (((products) + 128 + (((products) + 128) >> 8)) >> 8)

/* pwr_pixel_over in 16-bit lanes. Vectors go by pointer, as their ABI varies with the target. */
static inline void over(pwr_pixels *result, const pwr_pixels *source, const pwr_pixels *destination,
                        uint16_t alpha)
{
    halves top = (halves)*source;
    halves bottom = (halves)*destination;
    halves cover = (halves)(*source >> 24 | (*source >> 24) << 16) * alpha;
    halves rest = 255 - DIVIDE_BY_255(cover);
    halves low = (top & 0xFF) * alpha + (bottom & 0xFF) * rest;
    halves high = (top >> 8) * alpha + (bottom >> 8) * rest;
    *result = (pwr_pixels)(DIVIDE_BY_255(low) | DIVIDE_BY_255(high) << 8);
}

PWR_WIDE static void fill(uint32_t *row, size_t count, uint32_t color)
{
    size_t x = 0;
    for (; x + PWR_LANES <= count; x += PWR_LANES)
        *(pwr_pixels *)(row + x) = (pwr_pixels){0} + color;
    for (; x < count; x++)
        row[x] = color;
}

/* A step of 0 repeats the first PWR_LANES pixels. */
PWR_WIDE static void blend(uint32_t *row, size_t count, const uint32_t *source, size_t source_step,
                           const uint32_t *destination, size_t destination_step, uint32_t alpha)
{
    size_t x = 0;
    for (; x + PWR_LANES <= count; x += PWR_LANES) {
        over((pwr_pixels *)(row + x), (const pwr_pixels *)source, (const pwr_pixels *)destination,
             alpha);
        source += source_step;
        destination += destination_step;
    }
    for (; x < count; x++)
        row[x] = pwr_pixel_over(*source++, alpha, *destination++);
}

void pwr_row_fill(uint32_t *row, size_t count, uint32_t color)
{
    fill(row, count, color);
}

void pwr_row_over(uint32_t *row, size_t count, const uint32_t *source, uint32_t alpha)
{
    blend(row, count, source, PWR_LANES, row, PWR_LANES, alpha);
}

void pwr_row_color_over(uint32_t *row, size_t count, uint32_t color, uint32_t alpha)
{
    pwr_pixels colors = (pwr_pixels){0} + color;
    if (color >> 24 == 255 && alpha == 255)
        fill(row, count, color);
    else if (color != 0)
        blend(row, count, (const uint32_t *)&colors, 0, row, PWR_LANES, alpha);
}

void pwr_row_over_color(uint32_t *row, size_t count, uint32_t color, uint32_t alpha)
{
    pwr_pixels colors = (pwr_pixels){0} + color;
    blend(row, count, row, PWR_LANES, (const uint32_t *)&colors, 0, alpha);
}
