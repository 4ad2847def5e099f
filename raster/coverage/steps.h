/*
 * Cuts edges into steps, one for each pixel along their major axis. A vector holds consecutive
 * steps, whichever edges they belong to, so short edges fill it as well as long ones do.
 */
#pragma once

#include "raster/coverage/scanner.h"

#include "raster/coverage/lanes.h"

#include "raster/coverage/arithmetic.h"

/* Where the next batch starts, and what the last one held. */
struct stepper {
    struct pwr_scanner *scanner;
    const struct pwr_edges *edges;
    int32_t diagonal_bias;
    uint32_t next_edge;
    int32_t step_count;
};

STRUCT(Steps)
{
    Edge edge;
    Step part; /* empty past the batch's end */
};

FUNCTION bool has_edges_left(const struct stepper *stepper)
{
    return stepper->next_edge + 1 < stepper->edges->points.count && !pwr_scratch_exhausted;
}

/* Sets up a vector of edges at `place` in the batch. Returns how many steps each takes. */
FUNCTION Int set_up_edges(const struct stepper *stepper, const pwr_ivector *points, int32_t place,
                          Int *flags)
{
    Pairs from = load_pairs(points);
    Pairs to = load_pairs(points + 1);
    from.first ^= from.first >> 31;
    Mask joined = to.first >= 0;
    Edge edge = make_edge(from.first, from.second, (to.first - from.first) & joined,
                          (to.second - from.second) & joined, stepper->diagonal_bias);

    struct pwr_edge_batch *batch = &stepper->scanner->batch;
    store_lanes(batch->first_u + place, edge.first_u);
    store_lanes(batch->last_u + place, edge.last_u);
    store_lanes(batch->first_v + place, edge.first_v);
    store_lanes(batch->slope + place, (Int)edge.slope);
    *flags = (edge.reversed & 2) | (edge.steep & 1);
    return count_steps(edge);
}

/* Every edge gets a step, even an empty one, so a vector of steps spans at most LANES edges. */
FUNCTION void begin_batch(struct stepper *stepper)
{
    const struct pwr_edges *edges = stepper->edges;
    struct pwr_edge_batch *batch = &stepper->scanner->batch;
    int32_t *edge_of_step =
        pwr_array_reset(&batch->edge_of_step,
                        PWR_BATCH_STEPS + LANES * (uint32_t)(MAX(edges->width, edges->height) + 2));
    const pwr_ivector *points = edges->points.items + stepper->next_edge;
    int32_t available = (int32_t)MIN(edges->points.count - 1 - stepper->next_edge, INT32_MAX);
    int32_t edge = 0;
    int32_t step = 0;
    while (edge < available && step < PWR_BATCH_STEPS) {
        Int flags;
        Int counts = set_up_edges(stepper, points + edge, edge, &flags);
        for (int lane = 0, lanes = MIN(available - edge, LANES); lane < lanes; lane++, edge++) {
            batch->first_step[edge] = step << 2 | flags[lane];
            int32_t filled = 0;
            do
                store_lanes(edge_of_step + step + filled, ints(edge));
            while ((filled += LANES) < counts[lane]);
            step += counts[lane];
        }
    }
    store_lanes(edge_of_step + step, ints(edge - 1));
    stepper->next_edge += (uint32_t)edge;
    stepper->step_count = step;
}

FUNCTION Steps load_steps(const struct pwr_edge_batch *batch, int32_t step)
{
    int32_t first_edge = batch->edge_of_step.items[step];
    Int index = load_lanes(batch->edge_of_step.items + step) - first_edge;
    Int first_step = pick(batch->first_step + first_edge, index);
    Edge edge = {pick(batch->first_u + first_edge, index),
                 pick(batch->last_u + first_edge, index),
                 pick(batch->first_v + first_edge, index),
                 (Float)pick(batch->slope + first_edge, index),
                 (first_step & 1) != 0,
                 (first_step & 2) != 0};
    return (Steps){edge, step_of(edge, LANE_NUMBERS + step - (first_step >> 2))};
}

/* Where a pixel is kept: strips of one block's width follow each other, top to bottom. */
FUNCTION Int cell_index(Mask steep, Int u, Int v, int32_t height)
{
    Int x = select_int(steep, v, u);
    return (x & -BLOCK_SIZE) * height + (select_int(steep, u, v) << BLOCK_BITS) +
           (x & (BLOCK_SIZE - 1));
}

/* The rows of a block that hold anything. Leaves them unmarked. */
FUNCTION uint32_t take_touched_rows(uint8_t *touched_rows)
{
    uint32_t rows = byte_bits(touched_rows);
    memset(touched_rows, 0, BLOCK_SIZE);
    return rows;
}
