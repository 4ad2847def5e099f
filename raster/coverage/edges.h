/*
 * The first step of scan conversion: maps a polygon onto a window of blocks, in fixed point, and
 * drops what lies outside. scanner.h has the second.
 */
#pragma once

#include "raster/geometry/path_flattener.h"
#include "raster/pass/command.h"

/* Positions are in these fractions of a pixel, and windings likewise. */
#define PWR_EDGE_BITS 12
#define PWR_EDGE_ONE 4096

/* The scanner loads whole vectors, so this many points of any value must follow the last one. */
#define PWR_EDGE_PADDING 32

/* How a polygon becomes coverage: it is filled, or its contours are drawn as hairlines. */
struct pwr_scan_style {
    bool hairline;
    bool antialias;
    enum pwr_fill_rule rule; /* of a fill */
    enum pwr_cap cap;        /* of a hairline, which is lengthened by what its caps would cover */
    int32_t gain;            /* of a hairline: its width in 1/255 of a pixel, used as coverage */
};

/* All that the scanner needs. It only reads them, so they can be stored and scanned again. */
struct pwr_edges {
    struct pwr_scan_style style;
    struct pwr_irect window; /* blocks */
    int32_t width, height;   /* of the window, in pixels */

    /*
     * From the window's top left. An edge joins each point to the one before it, unless the
     * point's x is stored complemented, which makes it negative.
     */
    PWR_ARRAY(pwr_ivector) points;

    /*
     * For each column of pixels, how the winding that enters it from above differs from that of
     * the column before. Empty for hairlines, and if no edge crosses the line of the window's top.
     */
    PWR_ARRAY(uint32_t) top_changes;
};

/*
 * Replaces the contents of `edges`, which start zeroed. `window` is in blocks of the space that
 * `matrix` maps to. It must not depend on which pixels are wanted, because cutting an edge moves
 * it slightly.
 */
void pwr_edges_build(struct pwr_edges *edges, const struct pwr_polygon *polygon,
                     const struct pwr_matrix *matrix, struct pwr_irect window,
                     const struct pwr_scan_style *style);

void pwr_edges_finish(struct pwr_edges *edges);
