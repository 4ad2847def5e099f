#include "codec/tile/glyphs.h"

#include <stdlib.h>
#include <string.h>

#include "codec/base/pixel.h"
#include "codec/tile/range.h"
#include "codec/tile/tile.h"

enum {
    RECENT_COLORS = 16,
    MAX_COORDINATE = 1 << 15,
};

/* What the writer and the reader both know, part of the way through a list. */
struct list_coder {
    struct pwr_range_coder coder;
    struct pwr_bit_model new_line_or_color, is_new_glyph, color_bit, glyph_nodes[PWR_TREE_NODES];
    struct pwr_number_model header, colors, rises, indents, corrections;

    uint32_t min_glyph, glyph_bits;
    uint32_t next_new_glyph; /* glyphs are numbered as first met, so new ones come in a row */
    uint32_t recent_colors[RECENT_COLORS]; /* the current one first */
    int32_t line_x, y;
    int32_t pen; /* where the next glyph is expected, in parts of a phase */
};

/* Moves the colour to the front of the recent ones. */
static void code_color(struct list_coder *list, uint32_t color)
{
    uint32_t *recent = list->recent_colors;
    uint32_t rank = 0;
    while (rank < RECENT_COLORS && recent[rank] != color)
        rank++;
    rank = pwr_range_number(&list->coder, &list->colors, rank);
    if (rank < RECENT_COLORS) {
        color = recent[rank];
    } else {
        uint32_t high = pwr_range_tree(&list->coder, &list->color_bit, 1, 16, color >> 16);
        color = high << 16 | pwr_range_tree(&list->coder, &list->color_bit, 1, 16, color);
    }
    memmove(recent + 1, recent, MIN(rank, RECENT_COLORS - 1) * sizeof *recent);
    recent[0] = color;
}

static int32_t bounded(int32_t coordinate)
{
    return CLAMP(coordinate, -MAX_COORDINATE, MAX_COORDINATE);
}

/* Leaves the pen within the phase where the glyph is, as near as it can to where it was. */
static int32_t code_x(struct list_coder *list, bool new_line, int32_t x)
{
    int32_t expected = new_line ? list->line_x : list->pen >> 4;
    int32_t miss = pwr_range_signed(&list->coder, new_line ? &list->indents : &list->corrections,
                                    x - expected);
    x = bounded(expected + miss);
    int32_t start = x * PWR_ADVANCE_PARTS;
    list->pen = new_line || abs(miss) > 1 ? start + PWR_ADVANCE_PARTS / 2
                                          : CLAMP(list->pen, start, start + PWR_ADVANCE_PARTS - 1);
    list->line_x = new_line ? x : list->line_x;
    return x;
}

static uint32_t code_glyph(struct list_coder *list, uint32_t glyph)
{
    glyph -= list->min_glyph;
    if (pwr_range_bit(&list->coder, &list->is_new_glyph, glyph == list->next_new_glyph))
        glyph = list->next_new_glyph;
    else
        glyph = pwr_range_tree(&list->coder, list->glyph_nodes, PWR_TREE_NODES, list->glyph_bits,
                               glyph);
    list->next_new_glyph = MAX(list->next_new_glyph, glyph + 1);
    return list->min_glyph + glyph;
}

/* Writes the placement, or reads all of it but the mask. Returns the mask's id. */
static uint32_t code_placement(struct list_coder *list, struct pwr_glyph_placement *placement)
{
    int32_t rise = placement->y - list->y;
    if (pwr_range_bit(&list->coder, &list->new_line_or_color,
                      rise != 0 || placement->color != list->recent_colors[0])) {
        code_color(list, placement->color);
        rise = pwr_range_signed(&list->coder, &list->rises, rise);
    } else {
        rise = 0;
    }
    placement->color = list->recent_colors[0];
    placement->y = list->y = bounded(list->y + rise);
    placement->x = code_x(list, rise != 0, placement->x);
    uint32_t glyph = code_glyph(list, placement->mask ? placement->mask->id / PWR_MASK_PHASES : 0);
    return glyph * PWR_MASK_PHASES + (placement->x & (PWR_MASK_PHASES - 1));
}

static uint32_t code_header(struct list_coder *list, uint32_t count)
{
    count = pwr_range_number(&list->coder, &list->header, count);
    if (count > 0) {
        list->min_glyph = pwr_range_number(&list->coder, &list->header, list->min_glyph);
        list->glyph_bits = pwr_range_number(&list->coder, &list->header, list->glyph_bits);
    }
    return count;
}

void pwr_glyphs_write(const pwr_glyph_placements *glyphs, GByteArray *output)
{
    struct list_coder list = {pwr_range_writer(output), .min_glyph = PWR_MAX_GLYPH_ID};
    uint32_t greatest = 0;
    for (uint32_t i = 0; i < glyphs->count; i++) {
        uint32_t glyph = glyphs->items[i].mask->id / PWR_MASK_PHASES;
        list.min_glyph = MIN(list.min_glyph, glyph);
        greatest = MAX(greatest, glyph);
    }
    list.glyph_bits = g_bit_storage(greatest - list.min_glyph);
    code_header(&list, glyphs->count);
    for (uint32_t i = 0; i < glyphs->count; i++) {
        struct pwr_glyph_placement placement = glyphs->items[i];
        code_placement(&list, &placement);
        list.pen += placement.mask->advance;
    }
    pwr_range_flush(&list.coder);
}

size_t pwr_glyphs_read(const uint8_t *data, size_t size, GHashTable *masks,
                       pwr_glyph_placements *glyphs, struct pwr_error *error)
{
    struct list_coder list = {.coder = pwr_range_reader(data, size)};
    uint32_t count = code_header(&list, 0);
    if (count > PWR_TILE_MAX_GLYPHS || list.min_glyph > PWR_MAX_GLYPH_ID ||
        list.glyph_bits > g_bit_storage(PWR_MAX_GLYPH_ID))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's list of glyphs is damaged");
    for (uint32_t i = 0; i < count && list.coder.at <= size; i++) {
        struct pwr_glyph_placement placement = {0};
        uint32_t id = code_placement(&list, &placement);
        placement.mask = masks ? g_hash_table_lookup(masks, GUINT_TO_POINTER(id)) : NULL;
        if (!placement.mask)
            return pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "a tile names mask %u, which is not held",
                            id);
        list.pen += placement.mask->advance;
        *pwr_array_push(glyphs) = placement;
    }
    if (list.coder.at > size)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile ends within its glyphs");
    return list.coder.at;
}

void pwr_glyphs_blend(const pwr_glyph_placements *glyphs, const struct pwr_tile_view *tile)
{
    for (uint32_t i = 0; i < glyphs->count; i++) {
        struct pwr_glyph_placement glyph = glyphs->items[i];
        const struct pwr_mask *mask = glyph.mask;
        struct pwr_irect whole = pwr_glyph_bounds(&glyph);
        struct pwr_irect area =
            pwr_irect_intersect(whole, (struct pwr_irect){0, 0, tile->width, tile->height});
        for (int32_t y = area.top; y < area.bottom; y++) {
            const uint8_t *coverage = mask->coverage + (y - whole.top) * mask->width;
            uint32_t *row = tile->pixels + y * tile->stride;
            for (int32_t x = area.left; x < area.right; x++)
                row[x] = pwr_pixel_over(glyph.color, coverage[x - whole.left], row[x]);
        }
    }
}
