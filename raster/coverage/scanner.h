/*
 * Turns polygons and hairlines into a mask for each block on their edge, in SIMD:
 *
 *     polygon -> edges -> steps -> pieces -> cells -> masks
 *
 * Every stage is a flat loop over arrays, because a path's segments are a few pixels long, and a
 * branch for each would cost more than its arithmetic. All instruction sets give the same bytes.
 */
#pragma once

#include "raster/coverage/edges.h"
#include "raster/prepare/canvas/blitter.h"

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
    uint32_t mask_byte; /* in the canvas's code */
};

/* Scratch memory. Zeroed is ready for use. */
struct pwr_scanner {
    struct pwr_edges edges;
    struct pwr_edge_batch batch;
    PWR_ARRAY(int32_t) pieces;
    PWR_ARRAY(struct pwr_overlap) overlaps;
    PWR_ARRAY(uint32_t) overlap_pieces;

    /* Over the window, in strips one block wide. They are all zeros between draws. */
    PWR_ARRAY(uint64_t) cell_memory;
    uint64_t *cells;                 /* the first that starts a cache line */
    PWR_ARRAY(uint8_t) plotted;      /* a hairline's coverage */
    PWR_ARRAY(uint8_t) touched_rows; /* 255 for each row of a strip that holds anything */
};

void pwr_scanner_finish(struct pwr_scanner *scanner);

struct pwr_fill_params {
    const struct pwr_matrix *matrix; /* to the canvas */
    struct pwr_box bounds;           /* on the canvas */
    enum pwr_fill_rule rule;
    bool antialias;
};

void pwr_cover_polygon(struct pwr_blitter *blitter, const struct pwr_polygon *polygon,
                       const struct pwr_fill_params *params);

struct pwr_hairline_params {
    const struct pwr_matrix *matrix; /* to the canvas */
    struct pwr_box bounds;           /* on the canvas */
    double gain;                     /* the line's width in pixels, which becomes its coverage */
    enum pwr_cap cap;
    bool antialias;
};

void pwr_cover_hairlines(struct pwr_blitter *blitter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params);

/* The blocks that are scanned at once, and those of them to paint. */
struct pwr_scan_window {
    struct pwr_irect blocks, wanted;
};

/* These two are built for each instruction set. */
typedef void pwr_fill_window(const struct pwr_blitter *blitter, const struct pwr_polygon *polygon,
                             const struct pwr_fill_params *params,
                             const struct pwr_scan_window *window);
typedef void pwr_plot_window(const struct pwr_blitter *blitter, const struct pwr_polygon *lines,
                             const struct pwr_hairline_params *params,
                             const struct pwr_scan_window *window);
