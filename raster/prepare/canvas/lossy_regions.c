#include "raster/prepare/canvas/lossy_regions.h"

/* What the commands so far say of the draw that they begin. */
struct draw_summary {
    struct pwr_lossy_block inside; /* the pixels that it covers fully */
    bool image;
    bool earlier_pass; /* it shows what an earlier pass drew, which may be text */
};

static const struct draw_summary empty_summary = {.inside = {UINT16_MAX, UINT16_MAX}};

static uint16_t whole_pixels(uint32_t span)
{
    return pwr_bits_between(((span & UINT16_MAX) + SUBPIXELS - 1) / SUBPIXELS,
                            MIN((span >> 16) / SUBPIXELS, BLOCK_SIZE));
}

/* Blurred shapes have no sharp edge, and so count as covering everything. */
static void add_stage(struct draw_summary *draw, const struct pwr_canvas *canvas,
                      const struct pwr_command *command)
{
    bool blurred = command->op == OP_COVER_BLURRED_BANDS || command->op == OP_COVER_BLURRED_RRECT;
    if (command->op == OP_COVER_RECT) {
        draw->inside = (struct pwr_lossy_block){whole_pixels(command->b), whole_pixels(command->a)};
    } else if (command->op == OP_CLIP && command->a == NO_SLOT) {
        draw->inside.columns &= pwr_bits_between(command->b & 255, command->b >> 8);
    } else if ((pwr_command_covers(*command) && !blurred) || command->op == OP_CLIP) {
        draw->inside.columns = 0;
    } else if (command->op == OP_COVER_BY_SOURCE) {
        /* By a bitmap it is a mask blur, and by an image a stencil. */
        draw->inside.columns = draw->image ? 0 : draw->inside.columns;
        draw->image = draw->earlier_pass = false;
    } else if (command->op == OP_SOURCE_IMAGE || command->op == OP_SOURCE_COPY) {
        const struct pwr_buffer *buffer =
            canvas->buffers.items[canvas->code.items[command->a + WINDOW_BUFFER].bits];
        bool is_image = buffer->immutable_size > 0 && !buffer->is_plot;
        draw->image |= is_image;
        draw->earlier_pass |= !is_image;
    }
}

struct pwr_lossy_block pwr_find_lossy_pixels(const struct pwr_canvas *canvas,
                                             const struct pwr_block *block)
{
    struct pwr_lossy_block lossy = {0};
    uint16_t sharp_rows = block->loads_target ? UINT16_MAX : 0;
    struct draw_summary draw = empty_summary;
    for (uint32_t i = 0; i < block->commands.count && canvas->buffers.count > 1; i++) {
        const struct pwr_command *command = &block->commands.items[i];
        add_stage(&draw, canvas, command);
        if (command->op == OP_STORE_CLIP)
            draw = empty_summary;
        if (!pwr_command_blends(*command))
            continue;
        uint16_t rows = pwr_bits_between(command->first_row, command->end_row);
        draw.inside.rows &= rows;
        if (draw.image && draw.inside.columns) {
            lossy = draw.inside;
            lossy.rows &= command->op == OP_BLEND_REPLACE ? UINT16_MAX : ~sharp_rows;
        } else if (draw.earlier_pass || lossy.rows & ~draw.inside.rows ||
                   lossy.columns & ~draw.inside.columns) {
            lossy.rows &= ~rows;
        }
        if (!draw.image && (draw.earlier_pass || draw.inside.columns == 0))
            sharp_rows |= rows;
        draw = empty_summary;
    }
    return lossy;
}
