/*
 * Joins a shape's coverage to the clip and the brush, block by block. This is also where hidden
 * commands are dropped, and where flat colours fold into a block's background.
 */
#pragma once

#include "raster/prepare/canvas/brush.h"
#include "raster/prepare/canvas/flat_run.h"

/* Marks a collected block that the shape covers entirely. The kernel never sees it. */
#define PWR_OP_COVER_WHOLE 255

struct pwr_blitter {
    struct pwr_canvas *canvas;
    struct pwr_irect scissor;
    const struct pwr_clip_mask *const *masks; /* as in a clip entry */
    const struct pwr_brush *brush;
    struct pwr_clip_mask *collected; /* instead of a brush: takes each block's cover command */
    struct pwr_flat_run *run;        /* the canvas's */

    /* Set by pwr_blitter_set_bounds. */
    struct pwr_irect area;
    int32_t cut_left, cut_right; /* where the scissor cuts through the shape, if it does */
    bool unclipped;              /* no block needs a clip's or a layer's commands */
    bool plain;                  /* and a cover command is all that it needs */
};

/* A blitter, without a brush yet, under the canvas's clips and within `bounds`. */
static inline struct pwr_blitter pwr_blitter_begin(struct pwr_canvas *canvas,
                                                   struct pwr_irect bounds)
{
    struct pwr_clip_stack *clips = &canvas->clips;
    const struct pwr_clip_entry *clip = clips->resolved == clips->entries.count
                                            ? pwr_array_last(&clips->entries)
                                            : pwr_clip_stack_resolve(canvas);
    return (struct pwr_blitter){canvas, pwr_irect_intersect(clip->scissor, bounds),
                                .masks = clip->masks, .run = canvas->run};
}

/* Starts on a shape that covers nothing outside `bounds`. Returns the blocks to paint. */
static inline struct pwr_irect pwr_blitter_set_bounds(struct pwr_blitter *blitter,
                                                      struct pwr_irect bounds)
{
    struct pwr_irect area = blitter->area = pwr_irect_intersect(bounds, blitter->scissor);
    if (pwr_irect_is_empty(area))
        return (struct pwr_irect){0};
    blitter->cut_left = bounds.left < area.left ? area.left : area.left & -BLOCK_SIZE;
    blitter->cut_right =
        bounds.right > area.right ? area.right : (area.right + BLOCK_SIZE - 1) & -BLOCK_SIZE;
    blitter->unclipped = blitter->brush && !blitter->masks && !blitter->run &&
                         blitter->canvas->open_layers == 0 &&
                         (blitter->cut_left | blitter->cut_right) % BLOCK_SIZE == 0;
    blitter->plain = blitter->unclipped && blitter->brush->stage_count == 0;
    return pwr_blocks_of(area);
}

void pwr_blit_block_in_stages(const struct pwr_blitter *blitter, int32_t column, int32_t row,
                              uint32_t header, uint32_t a, uint32_t b);

static inline void pwr_blit_block(const struct pwr_blitter *blitter, int32_t column, int32_t row,
                                  struct pwr_command cover)
{
    int32_t first_row = MAX(cover.first_row, blitter->area.top - row * BLOCK_SIZE);
    int32_t end_row = MIN(cover.end_row, blitter->area.bottom - row * BLOCK_SIZE);
    if (first_row >= end_row)
        return;
    cover.first_row = (uint8_t)first_row;
    cover.end_row = (uint8_t)end_row;
    if (!blitter->plain) {
        pwr_blit_block_in_stages(blitter, column, row, pwr_command_header(cover), cover.a, cover.b);
        return;
    }
    pwr_canvas_append(blitter->canvas, pwr_canvas_block(blitter->canvas, column, row),
                      pwr_command_direct(cover, blitter->brush->color));
}

/* Paints the blocks from `column` up to `end_column`, which the shape covers entirely. */
void pwr_blit_whole_blocks(const struct pwr_blitter *blitter, int32_t column, int32_t end_column,
                           int32_t row);

/* Hands the whole shape to the blitter's run. `a` and `b` are as for an item. */
static inline void pwr_blit_item(const struct pwr_blitter *blitter, uint32_t op, uint32_t a,
                                 uint32_t b)
{
    if (!pwr_irect_is_empty(blitter->area))
        pwr_flat_run_add(blitter->run, op, blitter->area, blitter->brush->color, a, b,
                         PWR_RUN_ITEM_COST);
}

/* Paints all of the scissor. */
void pwr_blit_all(struct pwr_blitter *blitter);

/* Gives the block every layer that is open on its canvas. */
void pwr_block_open_layers(struct pwr_canvas *canvas, struct pwr_block *block);

static inline uint32_t pwr_layer_slot(uint32_t depth)
{
    return 2 * depth + 1;
}
