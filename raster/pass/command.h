/* The kernel's blocks and commands, as prepare writes them. */
#pragma once

#include <assert.h>
#include <stdint.h>

#include "codec/base/array.h"
#include "codec/base/geometry.h"
#include "raster/kernel/commands.h"

struct pwr_command {
    /* Not bytes, which the compiler would store one by one and then stall on loading together. */
    uint32_t op : 8, first_row : 8, end_row : 8, flags : 8;
    uint32_t color, a, b;
};

static_assert(sizeof(struct pwr_command) == COMMAND_WORDS * sizeof(uint32_t), "command layout");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the kernel reads bytes within words");

union pwr_word {
    uint32_t bits;
    int32_t integer;
    float real;
};

typedef PWR_ARRAY(union pwr_word) pwr_word_array;

/* The columns and rows of the blocks that hold `pixels`, which lie on a canvas. */
static inline struct pwr_irect pwr_blocks_of(struct pwr_irect pixels)
{
    return (struct pwr_irect){pixels.left >> BLOCK_BITS, pixels.top >> BLOCK_BITS,
                              (pixels.right + BLOCK_SIZE - 1) >> BLOCK_BITS,
                              (pixels.bottom + BLOCK_SIZE - 1) >> BLOCK_BITS};
}

static inline struct pwr_irect pwr_pixels_of(struct pwr_irect blocks)
{
    return (struct pwr_irect){blocks.left * BLOCK_SIZE, blocks.top * BLOCK_SIZE,
                              blocks.right * BLOCK_SIZE, blocks.bottom * BLOCK_SIZE};
}

/* The op sets the coverage from a shape. With FLAG_DIRECT it blends a colour instead. */
static inline bool pwr_command_covers(struct pwr_command command)
{
    return command.op < OP_COVER_BY_SOURCE;
}

/* The command changes the block's pixels, and so is the last one of a draw. */
static inline bool pwr_command_blends(struct pwr_command command)
{
    return command.op >= OP_BLEND_COLOR ||
           (pwr_command_covers(command) && command.flags & FLAG_DIRECT);
}

/* Of a brush's stages, these are the ones that read the coverage. */
static inline bool pwr_command_reads_coverage(struct pwr_command command)
{
    return command.op == OP_COVER_BY_SOURCE || command.op >= OP_BLEND_COLOR;
}

/* A command for all the rows of a block. */
static inline struct pwr_command pwr_command_make(uint8_t op, uint32_t a, uint32_t b)
{
    return (struct pwr_command){op, 0, BLOCK_SIZE, 0, 0, a, b};
}

#define PWR_COVER_WHOLE_RECT                                                                       \
    pwr_command_make(OP_COVER_RECT, BLOCK_SIZE *SUBPIXELS << 16, BLOCK_SIZE * SUBPIXELS << 16)

/* The cover command, blending `color` by itself. */
static inline struct pwr_command pwr_command_direct(struct pwr_command cover, uint32_t color)
{
    cover.flags |= FLAG_DIRECT;
    cover.color = color;
    return cover;
}

/* The command's first word. Hot code passes commands as words, which stay in registers. */
static inline uint32_t pwr_command_header(struct pwr_command command)
{
    return command.op | command.first_row << 8 | command.end_row << 16 |
           (uint32_t)command.flags << 24;
}

static inline struct pwr_command pwr_command_of_words(uint32_t header, uint32_t a, uint32_t b)
{
    return (struct pwr_command){
        header & 255, header >> 8 & 255, header >> 16 & 255, header >> 24, 0, a, b};
}
