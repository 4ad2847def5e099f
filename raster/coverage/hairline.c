/* Lines of at most a pixel's width. As in Skia, each step shares its length between two pixels. */
#include "raster/coverage/steps.h"

/* All tiles must agree about a diagonal, although cutting it moves its ends. */
#define DIAGONAL_BIAS 2

/* Steps that are worked out together and then plotted, so that plotting never waits. */
#define MARKED_STEPS 128

STRUCT(Marks)
{
    int32_t cells[2][MARKED_STEPS];
    int32_t amounts[2][MARKED_STEPS];
};

/* Skia cuts the slope to 16 bits, which settles where a line through a pixel's corner goes. */
FUNCTION Int aliased_minor(const Steps *steps, Int u)
{
    Float slope = to_float(to_int(steps->slope * 65536.0F)) * (1.0F / 65536);
    return steps->edge_v + floor_to_int(to_float(u - steps->edge_u) * slope);
}

/* Without antialiasing, a step is drawn if it passes its pixel's centre. */
FUNCTION void mark_steps(const Steps *steps, const struct pwr_edges *edges, int32_t gain,
                         bool antialias, Marks *marks, int32_t at)
{
    Int center = (steps->pixel << PWR_EDGE_BITS) + PWR_EDGE_ONE / 2;
    Int v = antialias ? minor_at(steps, center) - PWR_EDGE_ONE / 2 : aliased_minor(steps, center);
    Int amount = antialias ? (steps->to - steps->from) * gain >> PWR_EDGE_BITS
                           : both(steps->from < center, steps->to >= center) & gain;
    Int second = antialias ? amount * (v & (PWR_EDGE_ONE - 1)) >> PWR_EDGE_BITS : ints(0);

    /* Only the window's unseen margin is changed by these limits. */
    Int last_u = select_int(steps->steep, edges->height - 1, edges->width - 1);
    Int last_v = select_int(steps->steep, edges->width - 2, edges->height - 2);
    Int pixel_u = min_int(steps->pixel, last_u);
    Int pixel_v = max_int(min_int(v >> PWR_EDGE_BITS, last_v), 0);
    store_lanes(marks->cells[0] + at, cell_index(steps->steep, pixel_u, pixel_v, edges->height));
    store_lanes(marks->cells[1] + at,
                cell_index(steps->steep, pixel_u, pixel_v + 1, edges->height));
    store_lanes(marks->amounts[0] + at, amount - second);
    store_lanes(marks->amounts[1] + at, second);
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
                plotted[cell] += (uint8_t)((256 - plotted[cell]) * marks.amounts[side][i] >> 8);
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
