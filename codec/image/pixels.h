/* Loops over rows of 8-bit RGBA pixels. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PWR_PIXEL_OPAQUE 0xFF000000U

/* In place, rounding to nearest. */
void pwr_pixels_premultiply(uint32_t *pixels, size_t count);
void pwr_pixels_unpremultiply(uint32_t *pixels, size_t count);

/* Lowers each channel to its pixel's alpha, which is what blending assumes. */
void pwr_pixels_clamp_to_alpha(uint32_t *pixels, size_t count);

bool pwr_pixels_are_opaque(const uint32_t *pixels, size_t count);

/*
 * Makes the next mipmap level as Skia does: a box filter along an even side, a 1-2-1 filter along
 * an odd one, and one division that rounds down. Reads and writes a little past the ends, so both
 * must be padded as a pwr_buffer is.
 */
void pwr_pixels_halve(const uint32_t *source, int32_t width, int32_t height, uint32_t *half);
