#include "raster/prepare/shapes/polygon.h"

#include "raster/prepare/canvas/rasterizer.h"

/* A large canvas is scanned in squares of this many blocks, so that floats hold edges exactly. */
#define WINDOW_BLOCKS 32

/* In pixels. A hairline that stays further than this from a pixel leaves no mark on it. */
#define HAIRLINE_REACH 2

static void blit_edges(const struct pwr_blitter *blitter, const struct pwr_edges *edges,
                       struct pwr_irect wanted)
{
    const struct pwr_instruction_set *simd = blitter->canvas->rasterizer->simd;
    struct pwr_scanner *scanner = &blitter->canvas->rasterizer->scanner;
    pwr_scan_edges *scan = edges->style.hairline ? simd->scan_hairlines : simd->scan_fill;
    scan(scanner, edges, wanted, &blitter->canvas->code);

    for (uint32_t i = 0; i < scanner->masked_blocks.count; i++) {
        struct pwr_block_mask mask = scanner->masked_blocks.items[i];
        pwr_blit_block(blitter, mask.column, mask.row, pwr_block_mask_command(mask));
    }
    for (uint32_t i = 0; i < scanner->whole_blocks.count; i++) {
        struct pwr_block_position block = scanner->whole_blocks.items[i];
        pwr_blit_whole_blocks(blitter, block.column, block.column + 1, block.row);
    }
}

void pwr_cover_polygon(struct pwr_blitter *blitter, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, const struct pwr_box *bounds,
                       const struct pwr_scan_style *style)
{
    struct pwr_irect pixels =
        pwr_box_round_out(style->hairline ? pwr_box_outset(*bounds, HAIRLINE_REACH, HAIRLINE_REACH)
                          : style->rule >= PWR_FILL_INVERSE_NONZERO ? PWR_BOX_EVERYTHING
                                                                    : *bounds);
    struct pwr_irect wanted = pwr_blitter_set_bounds(blitter, pixels);
    struct pwr_irect grid = pwr_blocks_of(pwr_canvas_bounds(blitter->canvas));
    struct pwr_edges *edges = &blitter->canvas->rasterizer->edges;
    int32_t margin = style->hairline; /* in blocks: a hairline just outside still reaches in */

    for (int32_t y = wanted.top & -WINDOW_BLOCKS; y < wanted.bottom; y += WINDOW_BLOCKS) {
        for (int32_t x = wanted.left & -WINDOW_BLOCKS; x < wanted.right; x += WINDOW_BLOCKS) {
            struct pwr_irect square = pwr_irect_intersect(
                (struct pwr_irect){x, y, x + WINDOW_BLOCKS, y + WINDOW_BLOCKS}, grid);
            struct pwr_irect window = {square.left - margin, square.top - margin,
                                       square.right + margin, square.bottom + margin};
            pwr_edges_build(edges, polygon, matrix,
                            pwr_irect_intersect(window, pwr_blocks_of(pixels)), style);
            /* A canvas with a run has one window. */
            if (!blitter->run ||
                !pwr_flat_run_add_edges(blitter->run, edges, blitter->area, blitter->brush->color))
                blit_edges(blitter, edges, pwr_irect_intersect(square, wanted));
        }
    }
}
