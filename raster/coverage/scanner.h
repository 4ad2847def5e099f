/* The second step of scan conversion: turns edges into a mask for each block that they pass
 * through, and finds the blocks that they enclose, in SIMD:
 *
 *     edges -> steps -> pieces -> cells -> masks
 *
 * Every stage is a flat loop over arrays, because a path's segments are a few pixels long, and a
 * branch for each would cost more than its arithmetic. All instruction sets give the same bytes.
 */
#pragma once

#include "raster/coverage/edges.h"

#define PWR_MAX_LANES 16

/* A batch of edges ends once it has this many steps, so that its arrays stay in the cache. */
#define PWR_BATCH_STEPS 2048

/* A batch of edges. Each runs up its major axis u, whichever way the path goes; v is the other. */
struct pwr_edge_batch {
    int32_t first_u[PWR_BATCH_STEPS + 2 * PWR_MAX_LANES];
    int32_t last_u[PWR_BATCH_STEPS + 2 * PWR_MAX_LANES];
    int32_t first_v[PWR_BATCH_STEPS + 2 * PWR_MAX_LANES];
    int32_t slope[PWR_BATCH_STEPS + 2 * PWR_MAX_LANES];      /* the bits of a float */
    int32_t first_step[PWR_BATCH_STEPS + 2 * PWR_MAX_LANES]; /* << 2 | reversed << 1 | steep */
    PWR_ARRAY(int32_t) edge_of_step;
};

/* A pixel whose signed area may be wrong: see overlap.h. */
struct pwr_overlap {
    int32_t windings[16]; /* at each sample */
    uint32_t cell;
    uint32_t mask_byte; /* in the array of masks */
};

struct pwr_block_position {
    int32_t column, row;
};

/* The coverage of a block that edges pass through. */
struct pwr_block_mask {
    int32_t column, row;
    uint16_t first_row, end_row; /* the block's other rows are not covered */
    uint32_t offset; /* in the array of masks, in bytes, of those rows; each has BLOCK_SIZE bytes */
};

static inline struct pwr_command pwr_block_mask_command(struct pwr_block_mask mask)
{
    return (struct pwr_command){OP_COVER_SCAN, mask.first_row, mask.end_row,
                                .a = mask.offset - mask.first_row * BLOCK_SIZE};
}

/* Scratch memory. Zeroed is ready for use. */
struct pwr_scanner {
    /* The result of the last scan. */
    PWR_ARRAY(struct pwr_block_mask) masked_blocks;
    PWR_ARRAY(struct pwr_block_position) whole_blocks;

    struct pwr_edge_batch batch;
    PWR_ARRAY(int32_t) pieces[3]; /* their cells, their starts and their ends */
    PWR_ARRAY(struct pwr_overlap) overlaps;

    /* For each column, how the winding that enters it differs from that of the column before. */
    PWR_ARRAY(uint32_t) top_changes;

    /* Over the window, in strips one block wide. They are all zeros between draws. */
    PWR_ARRAY(uint64_t) cell_memory;
    uint64_t *cells;                 /* the first that starts a cache line */
    PWR_ARRAY(uint8_t) plotted;      /* a hairline's coverage */
    PWR_ARRAY(uint8_t) touched_rows; /* 255 for each row of a strip that holds anything */
};

void pwr_scanner_finish(struct pwr_scanner *scanner);

/*
 * Scans `edges`, lists in `scanner` the blocks within `wanted` that they cover, and appends
 * their masks to `masks`. There is one such function for fills and one for hairlines, and
 * each is built for every instruction set.
 */
typedef void pwr_scan_edges(struct pwr_scanner *scanner, const struct pwr_edges *edges,
                            struct pwr_irect wanted, pwr_word_array *masks);

pwr_scan_edges pwr_scan_fill_baseline, pwr_scan_fill_avx2, pwr_scan_fill_avx512;
pwr_scan_edges pwr_scan_hairlines_baseline, pwr_scan_hairlines_avx2, pwr_scan_hairlines_avx512;
