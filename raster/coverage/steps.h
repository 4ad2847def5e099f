/*
 * Cuts edges into steps, one for each pixel along their major axis. A vector holds consecutive
 * steps, whichever edges they belong to, so short edges fill it as well as long ones do.
 */
#pragma once

#include "raster/coverage/scanner.h"

#include "raster/coverage/lanes.h"

/* Where the next batch starts, and what the last one held. */
struct stepper {
    struct pwr_scanner *scanner;
    const struct pwr_edges *edges;
    int32_t diagonal_bias; /* by which an edge of at least a pixel counts as steeper */
    uint32_t next_edge;
    int32_t step_count;
};

STRUCT(Steps)
{
    Int pixel;    /* along u */
    Int from, to; /* along u. They are equal for an empty edge, and past the batch's end */
    Int edge_u, edge_v;
    Float slope;
    Mask steep, reversed; /* u is y; the path goes down u */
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
    Int run = (to.first - from.first) & joined;
    Int rise = (to.second - from.second) & joined;
    Int bias = (abs_int(run) >= PWR_EDGE_ONE) & stepper->diagonal_bias;
    Mask steep = abs_int(rise) + bias >= abs_int(run);
    Int along = select_int(steep, rise, run);
    Int across = select_int(steep, run, rise);
    Mask reversed = along < 0;
    Int first_u = select_int(steep, from.second, from.first) + (along & reversed);
    Int last_u = first_u + abs_int(along);

    struct pwr_edge_batch *batch = &stepper->scanner->batch;
    store_lanes(batch->first_u + place, first_u);
    store_lanes(batch->last_u + place, last_u);
    store_lanes(batch->first_v + place,
                select_int(steep, from.first, from.second) + (across & reversed));
    store_lanes(batch->slope + place, (Int)(to_float(across) / to_float(along - (along == 0))));
    *flags = (reversed & 2) | (steep & 1);
    return max_int(((last_u - 1) >> PWR_EDGE_BITS) - (first_u >> PWR_EDGE_BITS), 0) + 1;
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
    Int edge = load_lanes(batch->edge_of_step.items + step) - first_edge;
    Int first_u = pick(batch->first_u + first_edge, edge);
    Int last_u = pick(batch->last_u + first_edge, edge);
    Int first_step = pick(batch->first_step + first_edge, edge);
    Int border =
        (first_u & -PWR_EDGE_ONE) + ((LANE_NUMBERS + step - (first_step >> 2)) << PWR_EDGE_BITS);
    Int from = min_int(max_int(border, first_u), last_u);
    return (Steps){from >> PWR_EDGE_BITS,
                   from,
                   min_int(border + PWR_EDGE_ONE, last_u),
                   first_u,
                   pick(batch->first_v + first_edge, edge),
                   (Float)pick(batch->slope + first_edge, edge),
                   (first_step & 1) != 0,
                   (first_step & 2) != 0};
}

FUNCTION Int minor_at(const Steps *steps, Int u)
{
    return steps->edge_v + round_to_int(to_float(u - steps->edge_u) * steps->slope);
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
