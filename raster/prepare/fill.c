/* Sweeps each row of bins from left to right, carrying the winding along. */
#include "raster/prepare/fill.h"

#include "raster/prepare/overlap.h"
#include "raster/prepare/rasterizer.h"

/* A block with more is left to the samples alone, which bounds the kernel's loop. */
#define MOST_SEGMENTS 4096

struct sweep {
    struct pwr_painter *painter;
    struct pwr_bins *bins;
    struct pwr_irect blocks; /* those to paint */
    uint8_t flags;           /* of the path commands */
    bool may_overlap;

    /* What the pieces so far in this row of blocks give to the pixels right of them. */
    int32_t row;
    float backdrop[BLOCK_SIZE];
    int16_t backdrop_steps[PWR_SAMPLE_ROWS + 1];
    int top, bottom; /* subpixels; outside these the winding is 0 */
};

/* From `y` down, the winding changes by `direction`. */
static inline void step_backdrop(struct sweep *sweep, int y, int direction)
{
    if (sweep->flags & FLAG_ALIASED)
        y = (y + SUBPIXELS / 2) & -SUBPIXELS;
    sweep->backdrop_steps[pwr_sample_row(y)] += (int16_t)direction;
    static const float bottoms[BLOCK_SIZE] = {1, 2,  3,  4,  5,  6,  7,  8,
                                              9, 10, 11, 12, 13, 14, 15, 16};
    float from = (float)y * (1.0F / SUBPIXELS);
    for (int row = 0; row < BLOCK_SIZE; row++)
        sweep->backdrop[row] += (float)direction * pwr_clampf(bottoms[row] - from, 0, 1);
}

/* Where one piece ends and the next begins their steps cancel, so only loose ends count. */
static void pass_pieces(struct sweep *sweep, const struct pwr_piece *pieces, uint32_t count)
{
    step_backdrop(sweep, pieces[0].y1, -1);
    for (uint32_t i = 1; i < count; i++) {
        if (pieces[i].y1 != pieces[i - 1].y0) {
            step_backdrop(sweep, pieces[i - 1].y0, 1);
            step_backdrop(sweep, pieces[i].y1, -1);
        }
    }
    step_backdrop(sweep, pieces[count - 1].y0, 1);
}

/* Moves a bin's pieces to `bins->block`, and returns how many there are. */
static uint32_t take_pieces(struct sweep *sweep, uint32_t *last_piece)
{
    struct pwr_bins *bins = sweep->bins;
    bins->block.count = 0;
    for (uint32_t link = *last_piece; link;) {
        struct pwr_piece piece = *pwr_array_push(&bins->block) = bins->pieces.items[link - 1];
        sweep->top = MIN(sweep->top, MIN(piece.y0, piece.y1));
        sweep->bottom = MAX(sweep->bottom, MAX(piece.y0, piece.y1));
        link = piece.previous;
    }
    *last_piece = 0;
    return bins->block.count;
}

static bool has_even_backdrop(const struct sweep *sweep)
{
    int differences = 0;
    for (int row = 0; row < BLOCK_SIZE; row++)
        differences += sweep->backdrop[row] != sweep->backdrop[0];
    return differences == 0;
}

/* Starts a path command with its backdrop, and with room for `extra` more words. */
static union pwr_word *begin_command(const struct sweep *sweep, uint32_t extra,
                                     struct pwr_command *command)
{
    *command = pwr_command_make(OP_COVER_PATH, 0, 0);
    command->flags = sweep->flags;
    if (!(sweep->flags & FLAG_INVERSE)) {
        command->first_row = (uint8_t)(sweep->top >> SUBPIXEL_BITS);
        command->end_row = (uint8_t)((sweep->bottom + SUBPIXELS - 1) >> SUBPIXEL_BITS);
    }
    union pwr_word *words =
        pwr_canvas_payload(sweep->painter->canvas, PATH_SEGMENTS + extra, &command->a);
    memcpy(words + PATH_BACKDROP, sweep->backdrop, sizeof sweep->backdrop);
    return words + PATH_SEGMENTS;
}

/* Paints blocks that no edge passes through. */
static void paint_gap(const struct sweep *sweep, int32_t column, int32_t end_column)
{
    column = MAX(column, sweep->blocks.left);
    end_column = MIN(end_column, sweep->blocks.right);
    if (column >= end_column)
        return;
    int32_t winding = (int32_t)sweep->backdrop[0];
    bool inside = (winding & (sweep->flags & FLAG_EVEN_ODD ? 1 : -1)) != 0;
    if (inside != ((sweep->flags & FLAG_INVERSE) != 0))
        pwr_paint_whole_blocks(sweep->painter, column, end_column, sweep->row);
}

static void add_samples(const struct sweep *sweep, struct pwr_overlap_params params,
                        struct pwr_command *command)
{
    params.backdrop_steps = sweep->backdrop_steps;
    params.even_odd = sweep->flags & FLAG_EVEN_ODD;
    uint8_t samples[BLOCK_PIXELS];
    if (!pwr_overlap_sample(&params, samples))
        return;
    for (int i = 0; (sweep->flags & FLAG_ALIASED) && i < BLOCK_PIXELS; i++)
        samples[i] = samples[i] > PATH_SAMPLES / 2 ? 1 + PATH_SAMPLES : 1;
    memcpy(pwr_array_extend(&sweep->painter->canvas->code, sizeof samples / sizeof(uint32_t)),
           samples, sizeof samples);
    command->flags |= FLAG_SAMPLED;
}

static void paint_edge_block(const struct sweep *sweep, int32_t column,
                             const struct pwr_piece *pieces, uint32_t count)
{
    struct pwr_canvas *canvas = sweep->painter->canvas;
    struct pwr_overlap_params overlap = {pieces, count, .every_pixel = count > MOST_SEGMENTS};
    uint32_t kept = overlap.every_pixel ? 0 : count;
    struct pwr_command command;
    union pwr_word *segments = begin_command(sweep, kept * SEGMENT_WORDS, &command);
    for (uint32_t i = 0; i < kept; i++) {
        memcpy(segments + command.b * SEGMENT_WORDS, &pieces[i], SEGMENT_WORDS * sizeof *segments);
        command.b += pieces[i].y0 != pieces[i].y1;
    }
    canvas->code.count -= (kept - command.b) * SEGMENT_WORDS;

    if (overlap.every_pixel)
        overlap.rows = (1U << BLOCK_SIZE) - 1;
    else if (sweep->may_overlap)
        overlap.rows = pwr_overlap_suspect_rows(pieces, count);
    if (overlap.rows)
        add_samples(sweep, overlap, &command);
    else if (command.b == 0 && has_even_backdrop(sweep)) {
        paint_gap(sweep, column, column + 1);
        return;
    }
    pwr_paint_block(sweep->painter, column, sweep->row, command);
}

static void sweep_row(struct sweep *sweep, int32_t row)
{
    struct pwr_bin_span span = sweep->bins->spans.items[row];
    sweep->bins->spans.items[row] = (struct pwr_bin_span){INT32_MAX, 0};
    uint32_t *bins = sweep->bins->last_pieces.items + row * sweep->bins->stride;
    if (row < sweep->blocks.top || row >= sweep->blocks.bottom) {
        for (int32_t bin = span.first; bin < span.end; bin++)
            bins[bin] = 0;
        return;
    }

    sweep->row = row;
    sweep->top = PWR_BLOCK_SUBPIXELS;
    sweep->bottom = 0;
    memset(sweep->backdrop, 0, sizeof sweep->backdrop);
    memset(sweep->backdrop_steps, 0, sizeof sweep->backdrop_steps);
    int32_t painted = 0;
    for (int32_t bin = span.first; bin < span.end; bin++) {
        if (!bins[bin])
            continue;
        int32_t column = bin - 1;
        paint_gap(sweep, painted, column);
        uint32_t count = take_pieces(sweep, &bins[bin]);
        if (column >= sweep->blocks.left && column < sweep->blocks.right)
            paint_edge_block(sweep, column, sweep->bins->block.items, count);
        pass_pieces(sweep, sweep->bins->block.items, count);
        painted = bin;
    }
    paint_gap(sweep, painted, sweep->blocks.right);
}

void pwr_cover_polygon(struct pwr_painter *painter, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, struct pwr_box bounds,
                       enum pwr_fill_rule rule, bool antialias)
{
    struct sweep sweep;
    sweep.painter = painter;
    sweep.bins = &painter->canvas->rasterizer->bins;
    sweep.blocks = pwr_painter_focus(painter, pwr_box_round_out(bounds));
    if (pwr_irect_is_empty(sweep.blocks))
        return;
    bool inverse = rule >= PWR_FILL_INVERSE_NONZERO;
    sweep.flags = (rule & PWR_FILL_EVEN_ODD ? FLAG_EVEN_ODD : 0) | (inverse ? FLAG_INVERSE : 0) |
                  (antialias ? 0 : FLAG_ALIASED);
    sweep.may_overlap = antialias && !polygon->simple;

    struct pwr_bins *bins = sweep.bins;
    pwr_bins_fill(bins, polygon, matrix, pwr_blocks_of(pwr_canvas_bounds(painter->canvas)),
                  sweep.blocks);
    int32_t first_row = inverse ? MIN(bins->first_row, sweep.blocks.top) : bins->first_row;
    int32_t end_row = inverse ? MAX(bins->end_row, sweep.blocks.bottom) : bins->end_row;
    for (int32_t row = first_row; row < end_row; row++)
        sweep_row(&sweep, row);
}
