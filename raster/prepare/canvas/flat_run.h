/*
 * Flat runs: consecutive draws in one colour each, source-over and under the same clip. For a back
 * end that can take them, such draws are not binned into blocks or scanned here. They become the
 * items of run_layout.h, and give the same pixels.
 */
#pragma once

#include "raster/coverage/edges.h"
#include "raster/kernel/run_layout.h"
#include "raster/prepare/canvas/canvas.h"

/* Items that one dispatch draws. */
struct pwr_item_range {
    uint32_t first, count;
};

/*
 * As much of a run as one pass holds. A counted object. Its buffer is immutable, so a device keeps
 * its copy, and drawing the part again uploads next to nothing.
 */
struct pwr_run_part {
    struct pwr_object object;
    struct pwr_buffer *buffer; /* payloads, and from `items` on the items */
    uint32_t items;
    uint64_t work; /* as in a pass */
    uint32_t range_count;
    struct pwr_item_range ranges[];
};

/* One step of a walk; see walk_plan.h. */
struct pwr_plan_step {
    uint32_t draw;                   /* to visit; or one of a run, whose clip it has */
    const struct pwr_run_part *part; /* NULL to visit */
};

struct pwr_run_item {
    uint32_t header, color, a, b;
};

/* A run that is open on a canvas. Scratch memory: zeroed is ready for use. */
struct pwr_flat_run {
    struct pwr_canvas *canvas;
    struct pwr_irect scissor;
    struct pwr_buffer *mask; /* NULL if the scissor is the whole clip */

    /* The part so far. Its payloads are the canvas's code. */
    PWR_ARRAY(struct pwr_run_item) items;
    PWR_ARRAY(struct pwr_item_range) ranges;
    uint32_t cost_left; /* in the last range */
    uint64_t work;

    /* If set, gets each part that the run makes, and may retain it. */
    void (*made_part)(void *user, const struct pwr_run_part *part);
    void *user;
};

/* True if the canvas's back end takes flat runs, and the canvas is in a state to begin one. */
bool pwr_flat_run_is_possible(const struct pwr_canvas *canvas);

/* Ends the canvas's pass. Until the run ends, its clip must stay, and all draws must be flat. */
struct pwr_flat_run *pwr_flat_run_begin(struct pwr_canvas *canvas);
void pwr_flat_run_end(struct pwr_flat_run *run);

/* Draws the items so far, as a part of their own. */
void pwr_flat_run_flush(struct pwr_flat_run *run);

/* Draws a part that a run with the same scissor has made, on a canvas of the same size. */
void pwr_flat_run_draw(struct pwr_flat_run *run, const struct pwr_run_part *part);

void pwr_flat_run_finish(struct pwr_flat_run *run);

/* In loop iterations of one invocation, like PWR_MAX_DISPATCH_COST. */
#define PWR_RUN_ITEM_COST 32

void pwr_flat_run_begin_range(struct pwr_flat_run *run);

/* `op` may have ITEM_EVEN_CORNERS. `pixels` are within the scissor, and not empty. */
static inline void pwr_flat_run_add(struct pwr_flat_run *run, uint32_t op, struct pwr_irect pixels,
                                    uint32_t color, uint32_t a, uint32_t b, uint32_t cost)
{
    if (G_UNLIKELY(cost > run->cost_left))
        pwr_flat_run_begin_range(run);
    run->cost_left -= cost;
    struct pwr_irect blocks = pwr_blocks_of(pixels);
    uint32_t block_count = (uint32_t)((blocks.right - blocks.left) * (blocks.bottom - blocks.top));
    /* Most of a polygon's cost is a bound that few of its blocks come near. */
    run->work += (uint64_t)block_count * (PWR_RUN_ITEM_COST / 4 + cost / BLOCK_SIZE) + cost;
    uint32_t place = blocks.left | (blocks.right - 1) << ITEM_LAST_COLUMN_SHIFT |
                     pixels.top << ITEM_FIRST_ROW_SHIFT |
                     (pixels.bottom - 1) << ITEM_LAST_ROW_SHIFT;
    *pwr_array_push(&run->items) =
        (struct pwr_run_item){place | (op & ITEM_EVEN_CORNERS) | op << ITEM_OP_SHIFT, color, a, b};
}

/* Returns false, and adds nothing, if the edges are more than one dispatch may take. */
bool pwr_flat_run_add_edges(struct pwr_flat_run *run, const struct pwr_edges *edges,
                            struct pwr_irect pixels, uint32_t color);
