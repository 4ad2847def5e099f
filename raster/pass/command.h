/* The kernel's commands, as prepare writes them. */
#pragma once

#include <assert.h>
#include <stdint.h>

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

/* A command for all the rows of a block. */
static inline struct pwr_command pwr_command_make(uint8_t op, uint32_t a, uint32_t b)
{
    return (struct pwr_command){op, 0, BLOCK_SIZE, 0, 0, a, b};
}

/* The cover command, blending `color` by itself. */
static inline struct pwr_command pwr_command_direct(struct pwr_command cover, uint32_t color)
{
    cover.flags |= FLAG_DIRECT;
    cover.color = color;
    return cover;
}

/* Its first word. Hot code hands a command on by its words, which keeps it out of memory. */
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
