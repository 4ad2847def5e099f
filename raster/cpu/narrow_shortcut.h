/* A shape in one colour that fits one vector, wherever it lies in a row, needs no other. */
#pragma once

#include "raster/kernel/base/state.h"

FUNCTION bool is_narrow(Command command, int left, int right)
{
    return SLOTS_PER_ROW > 1 && has_flag(command, FLAG_DIRECT) && right - left <= LANES;
}

/* The vector starts at the shape's left, unless it would then leave the block. */
FUNCTION int narrow_start(int left)
{
    return left < BLOCK_SIZE - LANES ? left : BLOCK_SIZE - LANES;
}

FUNCTION void blend_at(Word pixels[SLOTS], int x, int y, uint color, Word coverage)
{
    Address row = (Address)pixels + y * BLOCK_SIZE;
    store_row(row, x, 0, color_over(color, coverage, load_row(row, x, 0)));
}

FUNCTION bool narrow_rect_shortcut(Command command, int first, int end, int height,
                                   Word pixels[SLOTS])
{
    int left = INT(command.a & 0xffffU) >> SUBPIXEL_BITS;
    if (!is_narrow(command, left, (INT(command.a >> 16) + SUBPIXELS - 1) >> SUBPIXEL_BITS))
        return false;
    int x = narrow_start(left);
    Word coverage = rect_coverage(command, slot_columns(0) + x, height);
    for (int y = first; y < end; y++)
        blend_at(pixels, x, y, command.color, coverage);
    return true;
}

FUNCTION bool narrow_mask_shortcut(Command command, Address masks, int stride, uint left,
                                   uint right, Word pixels[SLOTS])
{
    if (!is_narrow(command, INT(left), INT(right)))
        return false;
    int x = narrow_start(INT(left));
    Mask inside = within_columns(slot_columns(0) + x, left, right);
    for (int y = command.first_row; y < command.end_row; y++)
        blend_at(pixels, x, y, command.color,
                 keep_where(inside, load_byte_row(masks, INT(command.a) + y * stride + x, 0)));
    return true;
}
