/*
 * Joins a shape's coverage to the clip and the brush, block by block. This is also where hidden
 * commands are dropped, and where flat colours fold into a block's background.
 */
#pragma once

#include "raster/prepare/canvas/brush.h"
#include "raster/prepare/canvas/canvas.h"

/* Marks a collected block that the shape covers entirely. The kernel never sees it. */
#define PWR_OP_COVER_WHOLE 255

struct pwr_painter {
    struct pwr_canvas *canvas;
    struct pwr_irect scissor;
    const struct pwr_clip_mask *const *masks; /* as in a clip entry */
    const struct pwr_brush *brush;
    struct pwr_clip_mask *collected; /* instead of a brush: takes each block's cover command */

    /* Set by pwr_painter_focus. */
    struct pwr_irect area;
    int32_t cut_left, cut_right; /* where the scissor cuts through the shape, if it does */
    bool unclipped;              /* no block needs a clip's or a layer's commands */
    bool plain;                  /* and a cover command is all that it needs */
};

/* A painter, without a brush yet, under the canvas's clips and within `bounds`. */
static inline struct pwr_painter pwr_painter_begin(struct pwr_canvas *canvas,
                                                   struct pwr_irect bounds)
{
    struct pwr_clip_stack *clips = &canvas->clips;
    const struct pwr_clip_entry *clip = clips->resolved == clips->entries.count
                                            ? pwr_array_last(&clips->entries)
                                            : pwr_clip_stack_resolve(canvas);
    return (struct pwr_painter){canvas, pwr_irect_intersect(clip->scissor, bounds),
                                .masks = clip->masks};
}

/* Starts on a shape that covers nothing outside `bounds`. Returns the blocks to paint. */
static inline struct pwr_irect pwr_painter_focus(struct pwr_painter *painter,
                                                 struct pwr_irect bounds)
{
    struct pwr_irect area = painter->area = pwr_irect_intersect(bounds, painter->scissor);
    if (pwr_irect_is_empty(area))
        return (struct pwr_irect){0};
    painter->cut_left = bounds.left < area.left ? area.left : area.left & -BLOCK_SIZE;
    painter->cut_right =
        bounds.right > area.right ? area.right : (area.right + BLOCK_SIZE - 1) & -BLOCK_SIZE;
    painter->unclipped = painter->brush && !painter->masks && painter->canvas->open_layers == 0 &&
                         (painter->cut_left | painter->cut_right) % BLOCK_SIZE == 0;
    painter->plain = painter->unclipped && painter->brush->stage_count == 0;
    return pwr_blocks_of(area);
}

void pwr_paint_block_in_stages(const struct pwr_painter *painter, int32_t column, int32_t row,
                               uint32_t header, uint32_t a, uint32_t b);

static inline void pwr_paint_block(const struct pwr_painter *painter, int32_t column, int32_t row,
                                   struct pwr_command cover)
{
    int32_t first_row = MAX(cover.first_row, painter->area.top - row * BLOCK_SIZE);
    int32_t end_row = MIN(cover.end_row, painter->area.bottom - row * BLOCK_SIZE);
    if (first_row >= end_row)
        return;
    cover.first_row = (uint8_t)first_row;
    cover.end_row = (uint8_t)end_row;
    if (!painter->plain) {
        pwr_paint_block_in_stages(painter, column, row, pwr_command_header(cover), cover.a,
                                  cover.b);
        return;
    }
    pwr_canvas_append(painter->canvas, pwr_canvas_block(painter->canvas, column, row),
                      pwr_command_direct(cover, painter->brush->color));
}

/* Paints the blocks from `column` up to `end_column`, which the shape covers entirely. */
void pwr_paint_whole_blocks(const struct pwr_painter *painter, int32_t column, int32_t end_column,
                            int32_t row);

/* Paints all of the scissor. */
void pwr_paint_everywhere(struct pwr_painter *painter);

/* Gives the block every layer that is open on its canvas. */
void pwr_block_open_layers(struct pwr_canvas *canvas, struct pwr_block *block);

static inline uint32_t pwr_layer_slot(uint32_t depth)
{
    return 2 * depth + 1;
}
