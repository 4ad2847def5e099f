/* Lays a canvas's blocks out as a pass, in dispatches that each give a block a bounded amount to
 * do. */
#pragma once

#include "raster/prepare/canvas/canvas.h"

/* Commands of one block that no dispatch has taken yet. */
struct pwr_block_remainder {
    uint32_t words[BLOCK_WORDS];
};

/* Scratch memory. Zeroed is ready for use. */
struct pwr_dispatch_list {
    PWR_ARRAY(struct pwr_dispatch) dispatches;
    PWR_ARRAY(struct pwr_block_remainder) remainders;
};

void pwr_dispatch_list_finish(struct pwr_dispatch_list *list);

/* Adds commands and blocks to the canvas's code. The pass borrows from both arguments. */
struct pwr_pass pwr_pass_write(struct pwr_dispatch_list *list, struct pwr_canvas *canvas);
