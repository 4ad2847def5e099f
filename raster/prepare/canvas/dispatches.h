/* Lays a canvas's blocks out as a pass, in rounds that each give a block a bounded amount to do. */
#pragma once

#include "raster/prepare/canvas/canvas.h"

/* Commands of one block that no round has taken yet. */
struct pwr_block_rest {
    uint32_t words[BLOCK_WORDS];
};

/* Scratch memory. Zeroed is ready for use. */
struct pwr_rounds {
    PWR_ARRAY(struct pwr_round) rounds;
    PWR_ARRAY(struct pwr_block_rest) rests;
};

void pwr_rounds_finish(struct pwr_rounds *rounds);

/* Adds commands and blocks to the canvas's code. The pass borrows from both arguments. */
struct pwr_pass pwr_rounds_write(struct pwr_rounds *rounds, struct pwr_canvas *canvas);
