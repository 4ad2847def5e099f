/* Plots lines of at most a pixel's width. */
#include "raster/coverage/steps.h"

/* Steps that are worked out together and then plotted, so that plotting never waits. */
#define MARKED_STEPS 128

STRUCT(Marks)
{
    int32_t cells[2][MARKED_STEPS];
    int32_t amounts[2][MARKED_STEPS];
};

FUNCTION void mark_steps(const Steps *steps, const struct pwr_edges *edges, int32_t gain,
                         bool antialias, Marks *marks, int32_t at)
{
    Mark mark = mark_step(steps->edge, steps->part, edges->width, edges->height, gain, antialias);
    Mask steep = steps->edge.steep;
    store_lanes(marks->cells[0] + at, cell_index(steep, mark.u, mark.v, edges->height));
    store_lanes(marks->cells[1] + at, cell_index(steep, mark.u, mark.v + 1, edges->height));
    store_lanes(marks->amounts[0] + at, mark.first);
    store_lanes(marks->amounts[1] + at, mark.second);
}

FUNCTION void plot_batch(struct stepper *stepper, int32_t gain, bool antialias)
{
    begin_batch(stepper);
    const struct pwr_scanner *scanner = stepper->scanner;
    const struct pwr_edges edges = *stepper->edges;
    uint8_t *plotted = scanner->plotted.items;
    uint8_t *touched_rows = scanner->touched_rows.items;
    for (int32_t first = 0, end = stepper->step_count; first < end; first += MARKED_STEPS) {
        int32_t count = MIN(end - first, MARKED_STEPS);
        Marks marks;
        for (int32_t i = 0; i < count; i += LANES) {
            Steps steps = load_steps(&scanner->batch, first + i);
            mark_steps(&steps, &edges, gain, antialias, &marks, i);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < (size_t)count; i++) {
            for (int side = 0; side < 2; side++) {
                uint32_t cell = (uint32_t)marks.cells[side][i];
                plotted[cell] = (uint8_t)add_mark(plotted[cell], marks.amounts[side][i]);
                touched_rows[cell >> BLOCK_BITS] = 255;
            }
        }
    }
}

/* Moves the touched rows of each block into a mask, and leaves them blank. */
FUNCTION void collect_masks(struct pwr_scanner *scanner, struct pwr_irect window,
                            struct pwr_irect wanted, pwr_word_array *masks)
{
    uint8_t *plotted = scanner->plotted.items;
    uint8_t *touched_rows = scanner->touched_rows.items;
    for (int32_t column = window.left; column < window.right; column++) {
        for (int32_t row = window.top; row < window.bottom;
             row++, plotted += BLOCK_PIXELS, touched_rows += BLOCK_SIZE) {
            uint32_t rows = take_touched_rows(touched_rows);
            if (!rows)
                continue;
            if (pwr_irect_contains(wanted, (struct pwr_irect){column, row, column + 1, row + 1})) {
                int first = __builtin_ctz(rows);
                int end = 32 - __builtin_clz(rows);
                uint32_t offset = 4 * masks->count + first * BLOCK_SIZE;
                *pwr_array_push(&scanner->masked_blocks) =
                    (struct pwr_block_mask){column, row, first, end, offset};
                memcpy(pwr_array_extend(masks, BLOCK_PIXELS / 4), plotted, BLOCK_PIXELS);
            }
            memset(plotted, 0, BLOCK_PIXELS);
        }
    }
}

void PWR_SIMD(pwr_scan_hairlines)(struct pwr_scanner *scanner, const struct pwr_edges *edges,
                                  struct pwr_irect wanted, pwr_word_array *masks)
{
    uint32_t pixels = (uint32_t)(edges->width * edges->height);
    scanner->masked_blocks.count = scanner->whole_blocks.count = 0;
    (void)pwr_array_reset(&scanner->plotted, pixels);
    (void)pwr_array_reset(&scanner->touched_rows, pixels / BLOCK_SIZE);
    for (struct stepper stepper = {scanner, edges, .diagonal_bias = DIAGONAL_BIAS};
         has_edges_left(&stepper);)
        plot_batch(&stepper, edges->style.gain, edges->style.antialias);
    collect_masks(scanner, edges->window, wanted, masks);
}
