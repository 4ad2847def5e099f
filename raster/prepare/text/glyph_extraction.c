/*
 * Glyphs are painted as usual, and taken back at the end. By then each block's commands say just
 * what lies over them, so no other kind of draw needs to know about extraction.
 */
#include "raster/prepare/text/glyph_extraction.h"

#include "raster/prepare/canvas/lossy_regions.h"
#include "raster/prepare/canvas/rasterizer.h"

#define MAX_CHEAP_COMMANDS 2048
/* Bounds the size of a batch of masks, and the blending that a viewer must do. */
#define MAX_MASK_PIXELS (8 * PWR_TILE_SIZE * PWR_TILE_SIZE)

#define OP_EXTRACTED 254 /* marks a command for removal */

/* What is drawn over the glyphs of one block, found by going back through its commands. */
struct overdraw {
    uint32_t seen;             /* commands, counted from the end */
    uint16_t rows[BLOCK_SIZE]; /* a bit for each pixel */
};

void pwr_glyph_extraction_finish(struct pwr_glyph_extraction *extraction)
{
    g_free(extraction->glyphs.items);
    g_free(extraction->commands.items);
    if (extraction->strikes)
        g_ptr_array_unref(extraction->strikes);
    *extraction = (struct pwr_glyph_extraction){0};
}

/* The glyphs of an earlier pass are in the pixels already. */
static void forget_earlier_passes(struct pwr_glyph_extraction *extraction,
                                  const struct pwr_canvas *canvas)
{
    if (extraction->pass_number == canvas->pass_number)
        return;
    extraction->pass_number = canvas->pass_number;
    extraction->glyphs.count = extraction->commands.count = 0;
    extraction->mask_pixels = 0;
    if (extraction->strikes)
        g_ptr_array_set_size(extraction->strikes, 0);
}

struct pwr_glyph_extraction *pwr_glyph_extraction_begin_run(const struct pwr_blitter *blitter,
                                                            struct pwr_strike *strike)
{
    const struct pwr_canvas *canvas = blitter->canvas;
    const struct pwr_tile_params *tile = canvas->rasterizer->tile;
    struct pwr_glyph_extraction *extraction = tile->extraction;
    if (!extraction || canvas->target != tile->pixels || canvas->open_layers > 0 ||
        blitter->brush->stage_count > 0)
        return NULL;
    forget_earlier_passes(extraction, canvas);
    if (extraction->glyphs.count == PWR_TILE_MAX_GLYPHS)
        return NULL;
    if (!extraction->strikes)
        extraction->strikes = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    if (extraction->strikes->len == 0 ||
        extraction->strikes->pdata[extraction->strikes->len - 1] != strike)
        g_ptr_array_add(extraction->strikes, pwr_retain(strike));
    return extraction;
}

static bool is_plain_mask(const struct pwr_command *command)
{
    return command->op == OP_COVER_MASK && command->flags & FLAG_DIRECT;
}

static bool is_uncut(const struct pwr_glyph_extraction *extraction,
                     const struct pwr_extracted_glyph *glyph)
{
    const struct pwr_glyph_mask *mask = glyph->mask;
    int32_t left = (glyph->x >> PWR_GLYPH_PHASE_BITS) + mask->left;
    int32_t top = glyph->y + mask->top;
    struct pwr_irect shown = pwr_irect_intersect(
        (struct pwr_irect){left, top, left + mask->width, top + mask->height}, extraction->extent);
    return !pwr_irect_is_empty(shown) && pwr_irect_contains(glyph->pixels, shown);
}

void pwr_glyph_extraction_add(struct pwr_glyph_extraction *extraction,
                              const struct pwr_blitter *blitter, struct pwr_extracted_glyph glyph,
                              size_t command_count)
{
    glyph.pixels = blitter->area;
    glyph.first_command = extraction->commands.count;
    struct pwr_irect blocks = pwr_blocks_of(glyph.pixels);
    if (command_count != (size_t)(blocks.right - blocks.left) * (blocks.bottom - blocks.top) ||
        MAX(glyph.mask->width, glyph.mask->height) > PWR_MASK_MAX_EXTENT ||
        extraction->glyphs.count == PWR_TILE_MAX_GLYPHS ||
        extraction->mask_pixels > MAX_MASK_PIXELS || !is_uncut(extraction, &glyph))
        return;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            const struct pwr_block *block = pwr_canvas_block(blitter->canvas, column, row);
            if (block->commands.count == 0 || !is_plain_mask(pwr_array_last(&block->commands))) {
                extraction->commands.count = glyph.first_command;
                return;
            }
            *pwr_array_push(&extraction->commands) = (struct pwr_glyph_command){
                *pwr_array_last(&block->commands), block->commands.count - 1};
        }
    }
    extraction->mask_pixels += (size_t)glyph.mask->width * glyph.mask->height;
    *pwr_array_push(&extraction->glyphs) = glyph;
}

/* A bit for each column of its block that the command may change. */
static uint16_t columns_of(const struct pwr_command *command)
{
    const uint32_t field = 2 * BLOCK_SIZE - 1;
    uint32_t left = 0;
    uint32_t right = BLOCK_SIZE;
    if (is_plain_mask(command)) {
        left = command->b >> MASK_LEFT_SHIFT & field;
        right = command->b >> MASK_RIGHT_SHIFT & field;
    } else if (command->op == OP_COVER_RECT && command->flags & FLAG_DIRECT) {
        left = (command->a & UINT16_MAX) / SUBPIXELS;
        right = MIN(((command->a >> 16) + SUBPIXELS - 1) / SUBPIXELS, BLOCK_SIZE);
    }
    return pwr_bits_between(left, right);
}

/* An opaque draw may have cleared the block since, and left other commands in that place. */
static bool is_on_top(const struct pwr_glyph_command *recorded, const struct pwr_block *block,
                      struct overdraw *overdraw)
{
    const struct pwr_command *commands = block->commands.items;
    uint32_t count = block->commands.count;
    if (recorded->index + overdraw->seen >= count ||
        memcmp(&commands[recorded->index], &recorded->command, sizeof recorded->command) != 0)
        return false;
    while (recorded->index + overdraw->seen + 1 < count) {
        const struct pwr_command *later = &commands[count - ++overdraw->seen];
        for (int y = later->first_row; later->op != OP_EXTRACTED && y < later->end_row; y++)
            overdraw->rows[y] |= columns_of(later);
    }
    uint16_t drawn_over = 0;
    for (int y = recorded->command.first_row; y < recorded->command.end_row; y++)
        drawn_over |= overdraw->rows[y];
    return !(drawn_over & columns_of(&recorded->command));
}

static bool try_extract(const struct pwr_glyph_extraction *extraction,
                        const struct pwr_extracted_glyph *glyph, struct pwr_canvas *canvas,
                        struct overdraw (*overdraws)[PWR_TILE_BLOCKS])
{
    struct pwr_irect blocks = pwr_blocks_of(glyph->pixels);
    const struct pwr_glyph_command *recorded = &extraction->commands.items[glyph->first_command];
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            if (!is_on_top(recorded++, pwr_canvas_block(canvas, column, row),
                           &overdraws[row][column]))
                return false;

    recorded = &extraction->commands.items[glyph->first_command];
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            pwr_canvas_block(canvas, column, row)->commands.items[recorded++->index].op =
                OP_EXTRACTED;
    return true;
}

static void extract_glyphs(struct pwr_glyph_extraction *extraction, struct pwr_canvas *canvas)
{
    struct overdraw overdraws[PWR_TILE_BLOCKS][PWR_TILE_BLOCKS] = {0};
    struct pwr_extracted_glyph *glyphs = extraction->glyphs.items;
    uint32_t first = extraction->glyphs.count;
    for (uint32_t i = first; i-- > 0;)
        if (try_extract(extraction, &glyphs[i], canvas, overdraws))
            glyphs[--first] = glyphs[i];
    extraction->glyphs.count -= first;
    memmove(glyphs, glyphs + first, extraction->glyphs.count * sizeof *glyphs);

    for (uint32_t i = 0; i < canvas->blocks.count; i++) {
        struct pwr_block *block = &canvas->blocks.items[i];
        uint32_t kept = 0;
        for (uint32_t j = 0; j < block->commands.count; j++)
            if (block->commands.items[j].op != OP_EXTRACTED)
                block->commands.items[kept++] = block->commands.items[j];
        canvas->command_count -= block->commands.count - kept;
        block->commands.count = kept;
    }
}

void pwr_glyph_extraction_resolve(struct pwr_glyph_extraction *extraction,
                                  struct pwr_canvas *canvas)
{
    forget_earlier_passes(extraction, canvas);
    if (extraction->glyphs.count > 0)
        extract_glyphs(extraction, canvas);
    for (int32_t row = 0; row < PWR_TILE_BLOCKS; row++)
        for (int32_t column = 0; column < PWR_TILE_BLOCKS; column++)
            extraction->lossy_regions.blocks[row][column] =
                pwr_find_lossy_pixels(canvas, pwr_canvas_block(canvas, column, row));
    extraction->cheap_to_redraw =
        canvas->pass_number == 1 && canvas->command_count <= MAX_CHEAP_COMMANDS;
}
