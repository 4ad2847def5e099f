#include "raster/prepare/canvas/blitter.h"

#include "codec/base/pixel.h"

static void use_slot(struct pwr_block *block, uint32_t slot)
{
    if (block->slot_count == 0) {
        if (!block->slot_clips)
            block->slot_clips = g_new(uint32_t, PWR_CLIP_SLOTS);
        memset(block->slot_clips, 0, PWR_CLIP_SLOTS * sizeof *block->slot_clips);
    }
    block->slot_count = (uint8_t)MAX(block->slot_count, slot + 1);
}

void pwr_block_open_layers(struct pwr_canvas *canvas, struct pwr_block *block)
{
    for (; block->open_layers < canvas->open_layers; block->open_layers++) {
        uint32_t slot = pwr_layer_slot(block->open_layers);
        use_slot(block, slot);
        pwr_canvas_append(canvas, block, pwr_command_make(OP_BEGIN_LAYER, slot, 0));
    }
}

/* Returns the slot that holds the product of `mask` and its parents, filling it if need be. */
static uint32_t store_clip_in_slot(struct pwr_canvas *canvas, struct pwr_block *block,
                                   const struct pwr_clip_mask *mask)
{
    if (!mask)
        return NO_SLOT;
    uint32_t place = mask->depth % PWR_CLIP_SLOTS;
    uint32_t slot = 2 * place; /* layers have the odd ones */
    use_slot(block, slot);
    if (block->slot_clips[place] != mask->serial) {
        uint32_t parent = store_clip_in_slot(canvas, block, mask->parent);
        pwr_canvas_append(canvas, block, mask->cover);
        pwr_canvas_append(canvas, block,
                          (struct pwr_command){OP_STORE_CLIP, mask->cover.first_row,
                                               mask->cover.end_row,
                                               mask->inverse ? FLAG_INVERSE : 0, 0, slot, parent});
        block->slot_clips[place] = mask->serial;
    }
    return slot;
}

/* Appends the brush for the rows of `cover`. The first stage to read a whole coverage is told so.
 */
static inline void append_brush(struct pwr_canvas *canvas, struct pwr_block *block,
                                const struct pwr_brush *brush, struct pwr_command cover, bool whole)
{
    if (brush->stage_count == 0)
        pwr_canvas_append(canvas, block,
                          (struct pwr_command){OP_BLEND_COLOR, cover.first_row, cover.end_row,
                                               whole ? FLAG_WHOLE : 0, brush->color, 0, 0});
    for (int i = 0; i < brush->stage_count; i++) {
        struct pwr_command stage = brush->stages[i];
        stage.first_row = cover.first_row;
        stage.end_row = cover.end_row;
        stage.flags |= whole && pwr_command_reads_coverage(stage) ? FLAG_WHOLE : 0;
        whole &= !pwr_command_reads_coverage(stage);
        pwr_canvas_append(canvas, block, stage);
    }
}

/* `cover` is for the first of the blocks. */
static void add_to_run(const struct pwr_blitter *blitter, int32_t column, int32_t end_column,
                       int32_t row, struct pwr_command cover)
{
    struct pwr_irect pixels = {column * BLOCK_SIZE, row * BLOCK_SIZE + cover.first_row,
                               end_column * BLOCK_SIZE, row * BLOCK_SIZE + cover.end_row};
    if (cover.op == PWR_OP_COVER_WHOLE)
        cover = PWR_COVER_WHOLE_RECT;
    uint32_t op = cover.op | (cover.flags & FLAG_EVEN_CORNERS ? ITEM_EVEN_CORNERS : 0);
    if (!pwr_irect_is_empty(pixels))
        pwr_flat_run_add(blitter->run, op, pixels, blitter->brush->color, cover.a, cover.b,
                         PWR_RUN_ITEM_COST);
}

void pwr_blit_block_in_stages(const struct pwr_blitter *blitter, int32_t column, int32_t row,
                              uint32_t header, uint32_t a, uint32_t b)
{
    struct pwr_command cover = pwr_command_of_words(header, a, b);
    struct pwr_canvas *canvas = blitter->canvas;
    const struct pwr_brush *brush = blitter->brush;
    int32_t index = row * canvas->columns + column;
    if (blitter->collected) {
        blitter->collected[index].cover = cover;
        return;
    }
    if (blitter->run) {
        add_to_run(blitter, column, column + 1, row, cover);
        return;
    }
    const struct pwr_clip_mask *mask = blitter->masks ? blitter->masks[index] : NULL;
    if (mask == &pwr_clip_hidden)
        return;

    struct pwr_block *block = &canvas->blocks.items[index];
    if (block->open_layers < canvas->open_layers)
        pwr_block_open_layers(canvas, block);
    uint32_t slot = mask ? store_clip_in_slot(canvas, block, mask) : NO_SLOT;
    uint32_t left = (uint32_t)MAX(blitter->cut_left - column * BLOCK_SIZE, 0);
    uint32_t right = (uint32_t)MIN(blitter->cut_right - column * BLOCK_SIZE, BLOCK_SIZE);
    bool clipped = mask || right - left < BLOCK_SIZE;
    bool whole = cover.op == PWR_OP_COVER_WHOLE;
    if (!whole && !clipped && brush->stage_count == 0) {
        pwr_canvas_append(canvas, block, pwr_command_direct(cover, brush->color));
        return;
    }

    if (!whole)
        pwr_canvas_append(canvas, block, cover);
    if (clipped)
        pwr_canvas_append(canvas, block,
                          (struct pwr_command){OP_CLIP, cover.first_row, cover.end_row,
                                               whole ? FLAG_WHOLE : 0, 0, slot, left | right << 8});
    append_brush(canvas, block, brush, cover, whole && !clipped);
}

/* Paints a block that nothing clips without a command, if it can. */
static inline bool fold(struct pwr_canvas *canvas, const struct pwr_brush *brush,
                        struct pwr_block *block)
{
    if (brush->replaces) {
        canvas->hidden_count += block->commands.count;
        block->commands.count = 0;
        block->slot_count = 0;
        block->loads_target = false;
        block->background = brush->color;
        return brush->flat;
    }
    if (brush->stage_count > 0 || block->commands.count > 0 || block->loads_target)
        return false;
    block->background = pwr_pixel_over(brush->color, 255, block->background);
    return true;
}

void pwr_blit_whole_blocks(const struct pwr_blitter *blitter, int32_t column, int32_t end_column,
                           int32_t row)
{
    struct pwr_canvas *canvas = blitter->canvas;
    bool may_fold = blitter->brush && canvas->open_layers == 0 &&
                    blitter->area.top <= row * BLOCK_SIZE &&
                    blitter->area.bottom >= (row + 1) * BLOCK_SIZE;
    struct pwr_command whole = {PWR_OP_COVER_WHOLE,
                                MAX(blitter->area.top - row * BLOCK_SIZE, 0),
                                MIN(blitter->area.bottom - row * BLOCK_SIZE, BLOCK_SIZE),
                                0,
                                0,
                                0,
                                0};
    if (blitter->unclipped) {
        struct pwr_block *block = pwr_canvas_block(canvas, column, row);
        for (const struct pwr_block *end = block + (end_column - column); block < end; block++)
            if (!may_fold || !fold(canvas, blitter->brush, block))
                append_brush(canvas, block, blitter->brush, whole, true);
        return;
    }
    if (blitter->run) {
        add_to_run(blitter, column, end_column, row, whole);
        return;
    }
    for (; column < end_column; column++) {
        int32_t index = row * canvas->columns + column;
        bool unclipped = may_fold && column * BLOCK_SIZE >= blitter->cut_left &&
                         (column + 1) * BLOCK_SIZE <= blitter->cut_right &&
                         !(blitter->masks && blitter->masks[index]);
        if (!unclipped || !fold(canvas, blitter->brush, &canvas->blocks.items[index]))
            pwr_blit_block_in_stages(blitter, column, row, pwr_command_header(whole), 0, 0);
    }
}

void pwr_blit_all(struct pwr_blitter *blitter)
{
    struct pwr_irect blocks =
        pwr_blitter_set_bounds(blitter, pwr_box_round_out(PWR_BOX_EVERYTHING));
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        pwr_blit_whole_blocks(blitter, blocks.left, blocks.right, row);
}
