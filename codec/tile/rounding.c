/*
 * Line art has a few flat colours, and many blends of them along its edges. From the commonest
 * colour to the rarest, each takes the first in the palette that is near enough, or else joins it.
 * A tile that would overflow the palette has its rare colours rounded to a grid instead.
 */
#include "codec/tile/rounding.h"

#include <stdlib.h>

#include "codec/tile/format.h"
#include "codec/tile/planar/channels.h"

enum {
    SLOT_BITS = 15,
    SLOTS = 1 << SLOT_BITS,
    MAX_COLORS = SLOTS / 2,
    MAX_PROBES = 16,   /* so that no choice of colours makes it slow */
    FLAT_PIXELS = 256, /* a colour that fills this many is not moved to the grid */
};

struct entry {
    uint32_t color, rounded;
    uint32_t pixels; /* 0 for a free slot */
};

struct histogram {
    uint32_t count;
    struct entry *entries[MAX_COLORS];
    struct entry slots[SLOTS]; /* an open hash table */
};

/* The colour's entry, or else a free one for it, or else NULL. */
static struct entry *find_entry(struct histogram *histogram, uint32_t color)
{
    uint32_t slot = color * 0x9E3779B1U >> (32 - SLOT_BITS);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
        struct entry *entry = &histogram->slots[(slot + probe) % SLOTS];
        if (entry->color == color || entry->pixels == 0)
            return entry;
    }
    return NULL;
}

/* False if some colours found no room. */
static bool count_colors(struct histogram *histogram, const struct pwr_tile_view *tile)
{
    bool whole = true;
    for (int32_t y = 0; y < tile->height; y++) {
        const uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t x = 0; x < tile->width; x++) {
            struct entry *entry = find_entry(histogram, row[x]);
            if (!entry || (entry->pixels == 0 && histogram->count == MAX_COLORS)) {
                whole = false;
            } else if (entry->pixels++ == 0) {
                entry->color = row[x];
                histogram->entries[histogram->count++] = entry;
            }
        }
    }
    return whole;
}

static int commonest_first(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first;
    const struct entry *b = *(struct entry *const *)second;
    if (a->pixels != b->pixels)
        return a->pixels < b->pixels ? 1 : -1;
    return (a->color > b->color) - (a->color < b->color);
}

static bool may_replace(uint32_t color, uint32_t other)
{
    four_channels a = (four_channels)(four_pixels){color};
    four_channels b = (four_channels)(four_pixels){other};
    four_pixels too_far = (four_pixels)(max_of_four(a, b) - min_of_four(a, b) > PWR_ROUNDING_ERROR);
    uint32_t alpha = color >> 24;
    return !too_far[0] && (alpha == other >> 24 || (alpha != 0 && alpha != 255));
}

/* False if the colours need more than a palette holds. */
static bool round_to_palette(struct histogram *histogram)
{
    qsort(histogram->entries, histogram->count, sizeof(struct entry *), commonest_first);
    uint32_t palette[PWR_TILE_MAX_COLORS];
    uint32_t size = 0;
    for (uint32_t i = 0; i < histogram->count; i++) {
        struct entry *entry = histogram->entries[i];
        uint32_t index = 0;
        while (index < size && !may_replace(entry->color, palette[index]))
            index++;
        if (index == PWR_TILE_MAX_COLORS)
            return false;
        if (index == size)
            palette[size++] = entry->color;
        entry->rounded = palette[index];
    }
    return true;
}

/* No channel overtakes another, so a premultiplied colour stays one. */
static uint32_t round_to_grid(uint32_t color)
{
    const uint32_t step = 2 * PWR_ROUNDING_ERROR;
    uint32_t rounded = 0;
    for (int shift = 0; shift < 32; shift += 8)
        rounded |= MIN(((color >> shift & 255) + step / 2) / step * step, 255) << shift;
    return rounded;
}

void pwr_tile_round(const struct pwr_tile_view *tile)
{
    g_autofree struct histogram *histogram = g_new0(struct histogram, 1);
    bool has_palette = count_colors(histogram, tile) && round_to_palette(histogram);
    for (int32_t y = 0; y < tile->height; y++) {
        uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t x = 0; x < tile->width; x++) {
            const struct entry *entry = find_entry(histogram, row[x]);
            if (has_palette)
                row[x] = entry->rounded;
            else if (!entry || entry->pixels < FLAT_PIXELS)
                row[x] = round_to_grid(row[x]);
        }
    }
}
