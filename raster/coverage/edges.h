/*
 * The first step of scan conversion: maps a polygon onto a window of blocks, in fixed point, and
 * drops what lies outside. scanner.h has the second.
 */
#pragma once

#include "raster/coverage/units.h"
#include "raster/geometry/path_flattener.h"
#include "raster/pass/command.h"

/* The scanner loads whole vectors, so this many points of any value must follow the last one. */
#define PWR_EDGE_PADDING 32

/* How a polygon becomes coverage: it is filled, or its contours are drawn as hairlines. */
struct pwr_scan_style {
    bool hairline;
    bool antialias;
    enum pwr_fill_rule rule; /* of a fill */
    enum pwr_cap cap;        /* of a hairline, which is lengthened by what its caps would cover */
    int32_t gain;            /* of a hairline: its width in 1/255 of a pixel, used as coverage */
    bool convex;             /* of a nonzero fill: it has no overlaps to look for */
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
     * Where the edges of a fill cross the line of the window's top, as x << 1, plus 1 if the path
     * goes down. To the right of such a crossing there is then one winding less, or else one more.
     */
    PWR_ARRAY(int32_t) top_crossings;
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
