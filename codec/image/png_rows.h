/*
 * The pixels of the usual large PNG: 8-bit RGB or RGBA, not interlaced. libspng spends its time in
 * zlib, and waiting for each pixel to unfilter the next. This inflates with ISA-L, and unfilters
 * four rows at once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bounds the working memory, at under half a megabyte. */
#define PWR_PNG_ROWS_MAX_WIDTH 16384

struct pwr_png_rows {
    const uint8_t *file; /* whose chunks are valid as far as the pixels */
    size_t size;
    uint32_t width, height;
    uint32_t channels; /* 3 or 4 */
};

/* Writes straight RGBA. Returns false on any fault, and leaves naming it to libspng. */
bool pwr_png_rows_decode(const struct pwr_png_rows *rows, uint32_t *pixels);
