/*
 * The words of a flat run: draws in one colour each, source-over and under one clip, which prepare
 * hands over whole. The back end bins them into blocks, and scans their edges. Both C and GLSL
 * include this file.
 *
 * A run's pass has the target, a buffer of items and their payloads, and perhaps a mask of the
 * target's size, whose alpha clips every item. Each of its dispatches is one RUN_.
 */
#ifndef PAINTWIRE_KERNEL_RUN_LAYOUT_H
#define PAINTWIRE_KERNEL_RUN_LAYOUT_H

#include "raster/kernel/commands.h"

/* The widest and tallest target, in pixels, that an item can name a part of. */
#define RUN_MAX_EXTENT 512

#define RUN_ITEM_BUFFER 1
#define RUN_MASK_BUFFER 2

#define RUN_ITEMS 0 /* the index of the first one's words, in their buffer */
#define RUN_ITEM_COUNT 1
#define RUN_CORNER 2  /* column | row << 16, of the first of the blocks to shade */
#define RUN_COLUMNS 3 /* of those blocks, which follow each other row by row */
#define RUN_LOADS 4   /* as BLOCK_LOADS */
#define RUN_BACKGROUND 5
#define RUN_SCISSOR 6 /* left | right << 16, in pixels; the items' rows are cut already */
#define RUN_HAS_MASK 7
#define RUN_WORDS 8

/*
 * An item is a cover command for a rect of blocks: a header, and then `color`, `a` and `b`. The
 * header has the first and last column of blocks, the first and last row of pixels, and the op.
 *
 *     OP_COVER_RECT     the left and top are those in its first block, the others in its last
 *     OP_COVER_CIRCLE   the centre is from its first block
 *     OP_COVER_SCAN     in one block only
 *     OP_COVER_RRECT    as for a command
 *     ITEM_EDGES        a: EDGES_ payload
 */
#define ITEM_WORDS 4
#define ITEM_COLUMN_BITS 5
#define ITEM_ROW_BITS 9
#define ITEM_LAST_COLUMN_SHIFT 5
#define ITEM_FIRST_ROW_SHIFT 10
#define ITEM_LAST_ROW_SHIFT 19
#define ITEM_OP_SHIFT 28
#define ITEM_EVEN_CORNERS 0x80000000U
#define ITEM_EDGES 7U

/* A struct pwr_edges. Its points follow, two words each, and then its top crossings. */
#define EDGES_STYLE 0  /* the flags below | a hairline's gain << 8 */
#define EDGES_CORNER 1 /* of the window, in blocks: column + 1 | row + 1 << 16 */
#define EDGES_SIZE 2   /* of the window, in pixels: width | height << 16 */
#define EDGES_POINT_COUNT 3
#define EDGES_CROSSING_COUNT 4
#define EDGES_POINTS 5
#define EDGES_EVEN_ODD 1U
#define EDGES_INVERSE 2U
#define EDGES_HAIRLINE 4U
#define EDGES_ANTIALIAS 8U
#define EDGES_CONVEX 16U

/* The shader's invocations for one block, which is how many items or edges it takes at a time. */
#define RUN_INVOCATIONS 64

#endif
