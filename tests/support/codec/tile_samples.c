#include "tests/support/codec/tile_samples.h"

static int32_t below(struct tile_sample *sample, int32_t end)
{
    return g_rand_int_range(sample->random, 0, end);
}

static uint32_t premultiplied_color(struct tile_sample *sample)
{
    int32_t alpha = below(sample, 2) ? 255 : below(sample, 256);
    uint32_t color = alpha;
    for (int channel = 0; channel < 3; channel++)
        color = color << 8 | below(sample, alpha + 1);
    return color;
}

static uint32_t pixel_of(struct tile_sample *sample, enum tile_kind kind, int32_t x, int32_t y)
{
    switch (kind) {
    case TILE_FLAT:
        return 0x80402010;
    case TILE_FEW_COLORS:
        return below(sample, 9) ? 0xFFFFFFFF : 0x01010101U * below(sample, 255);
    case TILE_NOISE:
        return premultiplied_color(sample);
    default:
        return (uint32_t)(x / 2 | y / 2 << 8 | ((x + y) / 4 + below(sample, 9)) << 16) |
               (uint32_t)(255 - y / 9) << 24;
    }
}

static const struct pwr_mask *random_mask(struct tile_sample *sample, uint32_t id)
{
    struct pwr_mask *mask = pwr_mask_create(1 + below(sample, 9), 1 + below(sample, 12));
    mask->id = id;
    mask->advance = (uint16_t)(300 + id / PWR_MASK_PHASES % 200);
    mask->left = (int16_t)(below(sample, 5) - 2);
    mask->top = (int16_t)(below(sample, 4) - 9);
    for (int i = 0; i < mask->width * mask->height; i++) {
        int32_t level = below(sample, 512) - 128;
        mask->coverage[i] = (uint8_t)CLAMP(level, 0, 255);
    }
    return mask;
}

struct tile_sample *tile_sample_create(uint32_t seed, enum tile_kind kind, int32_t width,
                                       int32_t height)
{
    struct tile_sample *sample = g_new0(struct tile_sample, 1);
    sample->random = g_rand_new_with_seed(seed);
    sample->source.background = (struct pwr_tile_view){sample->background, width, height, width};
    sample->source.thorough = seed % 5 == 0;
    for (int32_t y = 0; y < height; y++) {
        bool repeat = y > 0 && below(sample, 4) == 0;
        uint32_t *row = sample->background + y * width;
        for (int32_t x = 0; x < width; x++)
            row[x] = repeat ? row[x - width] : pixel_of(sample, kind, x, y);
    }
    for (uint32_t i = 0, glyph = 0; i < TILE_SAMPLE_MASKS; i++) {
        glyph += i % PWR_MASK_PHASES == 0 ? 1 + below(sample, seed % 2 ? 2 : 1 << 24) : 0;
        sample->masks[i] = random_mask(sample, glyph * PWR_MASK_PHASES + i % PWR_MASK_PHASES);
    }
    return sample;
}

void tile_sample_destroy(struct tile_sample *sample)
{
    for (int i = 0; i < TILE_SAMPLE_MASKS; i++)
        pwr_release(sample->masks[i]);
    g_free(sample->source.glyphs.items);
    g_rand_free(sample->random);
    g_free(sample);
}

void tile_sample_add_glyphs(struct tile_sample *sample, int count)
{
    struct pwr_glyph_placement pen = {0};
    for (int i = 0; i < count; i++) {
        if (i == 0 || below(sample, 8) == 0) {
            pen.x = below(sample, 4 * sample->source.background.width + 20) - 20;
            pen.y = below(sample, sample->source.background.height + 8);
        }
        if (i == 0 || below(sample, 3) == 0)
            pen.color = below(sample, 2) ? premultiplied_color(sample) : 0xFF000000;
        int32_t glyph = below(sample, TILE_SAMPLE_MASKS / PWR_MASK_PHASES);
        pen.mask = sample->masks[glyph * PWR_MASK_PHASES + (pen.x & 3)];
        *pwr_array_push(&sample->source.glyphs) = pen;
        pen.x += pen.mask->advance / PWR_ADVANCE_PARTS + below(sample, 5) - 2;
    }
}

void tile_sample_scratch(struct tile_sample *sample)
{
    const struct pwr_tile_view *tile = &sample->source.background;
    for (int i = 0; i < 3; i++)
        tile->pixels[below(sample, tile->width * tile->height)] = premultiplied_color(sample);
}

GBytes *tile_sample_batch(const struct tile_sample *sample)
{
    struct pwr_mask_upload parcels[TILE_SAMPLE_MASKS];
    for (int i = 0; i < TILE_SAMPLE_MASKS; i++) {
        int first = i - i % PWR_MASK_PHASES;
        int leader = first + first / PWR_MASK_PHASES % PWR_MASK_PHASES;
        parcels[i] = (struct pwr_mask_upload){sample->masks[first + (leader + i) % PWR_MASK_PHASES],
                                              i == first ? NULL : sample->masks[leader]};
    }
    return pwr_masks_encode(parcels, TILE_SAMPLE_MASKS, sample->source.thorough);
}

static void blend(uint32_t color, int coverage, uint32_t *pixel)
{
    int alpha = ((int)(color >> 24) * coverage + 127) / 255;
    for (int channel = 0; channel < 4; channel++) {
        uint8_t *value = (uint8_t *)pixel + channel;
        *value = (((color >> 8 * channel & 255) * coverage + *value * (255 - alpha)) + 127) / 255;
    }
}

uint32_t *tile_sample_pixels(const struct tile_sample *sample)
{
    const struct pwr_tile_view *tile = &sample->source.background;
    uint32_t *pixels = g_memdup2(tile->pixels, sizeof *pixels * tile->width * tile->height);
    for (uint32_t i = 0; i < sample->source.glyphs.count; i++) {
        struct pwr_glyph_placement glyph = sample->source.glyphs.items[i];
        for (int at = 0; at < glyph.mask->width * glyph.mask->height; at++) {
            int32_t x = (glyph.x >> 2) + glyph.mask->left + at % glyph.mask->width;
            int32_t y = glyph.y + glyph.mask->top + at / glyph.mask->width;
            if (x >= 0 && x < tile->width && y >= 0 && y < tile->height)
                blend(glyph.color, glyph.mask->coverage[at], &pixels[y * tile->width + x]);
        }
    }
    return pixels;
}
