/* The kernel's commands, as prepare writes them. */
#pragma once

#include <assert.h>
#include <stdint.h>

#include "raster/kernel/commands.h"

struct pwr_command {
    uint8_t op, first_row, end_row, flags;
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
    return (struct pwr_command){.op = op, .end_row = BLOCK_SIZE, .a = a, .b = b};
}
