#include "raster/coverage/scanner.h"

#include "raster/prepare/canvas/rasterizer.h"

/* A larger canvas is scanned in squares of this many blocks. A float then holds any edge exactly.
 */
#define WINDOW_BLOCKS 32

/* In pixels. A hairline that stays further than this from a pixel leaves no mark on it. */
#define HAIRLINE_REACH 2

void pwr_scanner_finish(struct pwr_scanner *scanner)
{
    g_free(scanner->edges.points.items);
    g_free(scanner->edges.top_changes.items);
    g_free(scanner->batch.edge_of_step.items);
    g_free(scanner->pieces.items);
    g_free(scanner->overlaps.items);
    g_free(scanner->overlap_pieces.items);
    g_free(scanner->cell_memory.items);
    g_free(scanner->plotted.items);
    g_free(scanner->touched_rows.items);
}

/* The window whose square holds the block at `x` and `y`, with `margin` blocks around that. */
static struct pwr_scan_window window_at(const struct pwr_canvas *canvas, struct pwr_irect bounds,
                                        struct pwr_irect wanted, int32_t x, int32_t y,
                                        int32_t margin)
{
    struct pwr_irect square =
        pwr_irect_intersect((struct pwr_irect){x, y, x + WINDOW_BLOCKS, y + WINDOW_BLOCKS},
                            pwr_blocks_of(pwr_canvas_bounds(canvas)));
    struct pwr_irect widened = {square.left - margin, square.top - margin, square.right + margin,
                                square.bottom + margin};
    return (struct pwr_scan_window){pwr_irect_intersect(widened, pwr_blocks_of(bounds)),
                                    pwr_irect_intersect(square, wanted)};
}

void pwr_cover_polygon(struct pwr_blitter *blitter, const struct pwr_polygon *polygon,
                       const struct pwr_fill_params *params)
{
    struct pwr_irect bounds = pwr_box_round_out(
        params->rule >= PWR_FILL_INVERSE_NONZERO ? PWR_BOX_EVERYTHING : params->bounds);
    struct pwr_irect wanted = pwr_blitter_set_bounds(blitter, bounds);
    for (int32_t y = wanted.top & -WINDOW_BLOCKS; y < wanted.bottom; y += WINDOW_BLOCKS) {
        for (int32_t x = wanted.left & -WINDOW_BLOCKS; x < wanted.right; x += WINDOW_BLOCKS) {
            struct pwr_scan_window window = window_at(blitter->canvas, bounds, wanted, x, y, 0);
            blitter->canvas->rasterizer->simd->fill_window(blitter, polygon, params, &window);
        }
    }
}

void pwr_cover_hairlines(struct pwr_blitter *blitter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params)
{
    struct pwr_irect bounds =
        pwr_box_round_out(pwr_box_outset(params->bounds, HAIRLINE_REACH, HAIRLINE_REACH));
    struct pwr_irect wanted = pwr_blitter_set_bounds(blitter, bounds);
    for (int32_t y = wanted.top & -WINDOW_BLOCKS; y < wanted.bottom; y += WINDOW_BLOCKS) {
        for (int32_t x = wanted.left & -WINDOW_BLOCKS; x < wanted.right; x += WINDOW_BLOCKS) {
            struct pwr_scan_window window = window_at(blitter->canvas, bounds, wanted, x, y, 1);
            blitter->canvas->rasterizer->simd->plot_window(blitter, lines, params, &window);
        }
    }
}
