#include "codec/image/pixels.h"

#include <glib.h>

#include "codec/base/pixel.h"

/* Two channels in one word, each with 16 bits of room. */
#define EVEN_BYTES 0x00FF00FFU

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

void pwr_pixels_premultiply(uint32_t *pixels, size_t count)
{
    if (pwr_pixels_are_opaque(pixels, count))
        return;
    for (size_t i = 0; i < count; i++)
        pixels[i] = pwr_pixel_premultiply(pixels[i]);
}

void pwr_pixels_unpremultiply(uint32_t *pixels, size_t count)
{
    if (pwr_pixels_are_opaque(pixels, count))
        return;
    for (size_t i = 0; i < count; i++) {
        uint8_t *channels = (uint8_t *)&pixels[i];
        uint32_t alpha = channels[3];
        if (alpha == 0 || alpha == 255)
            continue;
        /* Rounded up, so that the products below round as exact quotients would. */
        uint64_t scale = ((255U << 24) + alpha - 1) / alpha;
        for (int c = 0; c < 3; c++)
            channels[c] = (uint8_t)MIN((channels[c] * scale + (1U << 23)) >> 24, 255);
    }
}

void pwr_pixels_clamp_to_alpha(uint32_t *pixels, size_t count)
{
    if (pwr_pixels_are_opaque(pixels, count))
        return;
    for (size_t i = 0; i < count; i++) {
        uint8_t *channels = (uint8_t *)&pixels[i];
        for (int c = 0; c < 3; c++)
            channels[c] = MIN(channels[c], channels[3]);
    }
}

bool pwr_pixels_are_opaque(const uint32_t *pixels, size_t count)
{
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        const quad *quads = (const quad *)(pixels + i);
        quad all = quads[0] & quads[1] & quads[2] & quads[3];
        if ((all[0] & all[1] & all[2] & all[3]) < PWR_PIXEL_OPAQUE)
            return false;
    }
    for (; i < count; i++) {
        if (pixels[i] < PWR_PIXEL_OPAQUE)
            return false;
    }
    return true;
}

/*
 * Along any side the filter is (a + 2 b + c) / 4, with a at the start of the pair. These are the
 * distances to b and c: for the box filter c is a again, and on a side of 1 so is b.
 */
struct taps {
    size_t b, c;
};

static struct taps taps_for(int32_t extent, size_t step)
{
    if (extent == 1)
        return (struct taps){0, 0};
    return (struct taps){step, extent % 2 ? 2 * step : 0};
}

/* Every other pixel of the eight at `pixels`. */
static quad load_alternate(const uint32_t *pixels)
{
    return __builtin_shufflevector(*(const quad *)pixels, *(const quad *)(pixels + 4), 0, 2, 4, 6);
}

struct sums {
    quad red_blue, green_alpha;
};

static inline struct sums sum_across(const uint32_t *pixels, struct taps across)
{
    quad a = load_alternate(pixels);
    quad b = load_alternate(pixels + across.b);
    quad c = load_alternate(pixels + across.c);
    return (struct sums){(a & EVEN_BYTES) + 2 * (b & EVEN_BYTES) + (c & EVEN_BYTES),
                         (a >> 8 & EVEN_BYTES) + 2 * (b >> 8 & EVEN_BYTES) + (c >> 8 & EVEN_BYTES)};
}

void pwr_pixels_halve(const uint32_t *source, int32_t width, int32_t height, uint32_t *half)
{
    struct taps across = taps_for(width, 1);
    struct taps down = taps_for(height, (size_t)width);
    size_t half_width = (size_t)MAX(width / 2, 1);
    size_t half_height = (size_t)MAX(height / 2, 1);
    for (size_t y = 0; y < half_height; y++) {
        for (size_t x = 0; x < half_width; x += 4) {
            const uint32_t *corner = source + 2 * (y * (size_t)width + x);
            struct sums a = sum_across(corner, across);
            struct sums b = sum_across(corner + down.b, across);
            struct sums c = down.c ? sum_across(corner + down.c, across) : a;
            quad red_blue = (a.red_blue + 2 * b.red_blue + c.red_blue) >> 4;
            quad green_alpha = (a.green_alpha + 2 * b.green_alpha + c.green_alpha) >> 4;
            *(quad *)(half + y * half_width + x) =
                (red_blue & EVEN_BYTES) | (green_alpha & EVEN_BYTES) << 8;
        }
    }
}
