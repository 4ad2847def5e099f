/* Reads an item of a flat run. In the kernel's dialect, for the shader and its native stand-in. */
#ifndef PAINTWIRE_KERNEL_RUN_ITEM_H
#define PAINTWIRE_KERNEL_RUN_ITEM_H

#include "raster/kernel/run_layout.h"

STRUCT(Item)
{
    int first_column, last_column; /* blocks */
    int first_row, last_row;       /* pixels */
    uint op, flags, color, a, b;
};

/* What an item comes to in one block, as the fields of a command. */
STRUCT(BlockItem)
{
    int first_row, end_row;
    uint a, b;
};

FUNCTION Item make_item(uint header, uint color, uint a, uint b)
{
    uint column = (1U << ITEM_COLUMN_BITS) - 1U;
    uint row = (1U << ITEM_ROW_BITS) - 1U;
    Item item = {INT(header & column),
                 INT(header >> ITEM_LAST_COLUMN_SHIFT & column),
                 INT(header >> ITEM_FIRST_ROW_SHIFT & row),
                 INT(header >> ITEM_LAST_ROW_SHIFT & row),
                 header >> ITEM_OP_SHIFT & 7U,
                 (header & ITEM_EVEN_CORNERS) != 0U ? FLAG_EVEN_CORNERS : 0U,
                 color,
                 a,
                 b};
    return item;
}

FUNCTION bool reaches_block(Item item, int column, int row)
{
    return column >= item.first_column && column <= item.last_column &&
           row >= item.first_row >> BLOCK_BITS && row <= item.last_row >> BLOCK_BITS;
}

FUNCTION uint span_between(uint span, bool is_first, bool is_last)
{
    return (is_first ? span & 0xffffU : 0U) |
           (is_last ? span & 0xffff0000U : UINT(BLOCK_SIZE * SUBPIXELS) << 16);
}

FUNCTION BlockItem item_in_block(Item item, int column, int row)
{
    int top = item.first_row - row * BLOCK_SIZE;
    int bottom = item.last_row + 1 - row * BLOCK_SIZE;
    BlockItem part = {top > 0 ? top : 0, bottom < BLOCK_SIZE ? bottom : BLOCK_SIZE, item.a, item.b};
    if (item.op == UINT(OP_COVER_RECT)) {
        part.a = span_between(item.a, column == item.first_column, column == item.last_column);
        part.b = span_between(item.b, top >= 0, bottom <= BLOCK_SIZE);
    } else if (item.op == UINT(OP_COVER_CIRCLE)) {
        uint right = UINT((column - item.first_column) * BLOCK_SIZE * FRACTION_ONE);
        uint down = UINT((row - (item.first_row >> BLOCK_BITS)) * BLOCK_SIZE * FRACTION_ONE);
        part.a = ((item.a - right) & 0xffffU) | ((item.a >> 16) - down) << 16;
    }
    return part;
}

#endif
