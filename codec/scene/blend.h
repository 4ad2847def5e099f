/*
 * Source-over on rows of premultiplied pixels, with the raster's integer arithmetic. `alpha` is the
 * source's opacity, from 0 to 255.
 */
#pragma once

#include <stddef.h>

#include "codec/base/pixel.h"

void pwr_row_fill(uint32_t *row, size_t count, uint32_t color);

void pwr_row_over(uint32_t *row, size_t count, const uint32_t *source, uint32_t alpha);

void pwr_row_color_over(uint32_t *row, size_t count, uint32_t color, uint32_t alpha);

/* Here `row` is the source, and is replaced by the result. */
void pwr_row_over_color(uint32_t *row, size_t count, uint32_t color, uint32_t alpha);
