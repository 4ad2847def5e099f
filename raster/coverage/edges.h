/* Maps a polygon onto a window of blocks, in fixed point, and drops what lies outside. */
#pragma once

#include "raster/geometry/path_flattener.h"

/* Positions are in these fractions of a pixel, and windings likewise. */
#define PWR_EDGE_BITS 12
#define PWR_EDGE_ONE 4096

/* Scratch memory. Zeroed is ready for use. */
struct pwr_edges {
    int32_t width, height; /* of the window, in pixels */
    /* From the window's corner. x is complemented where no edge leads to the point. */
    PWR_ARRAY(pwr_ivector) points;

    /* How the winding that enters from above changes at each column. Its reader zeroes it. */
    PWR_ARRAY(uint32_t) top_changes;
    bool crosses_top;
};

/*
 * `window` is in pixels of the space that `matrix` maps to. It must not depend on which pixels are
 * wanted, since cutting an edge moves it slightly.
 */
void pwr_edges_of_area(struct pwr_edges *edges, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, struct pwr_irect window, bool antialias);

/* The same for lines, which are lengthened by as much as their caps would cover. */
void pwr_edges_of_lines(struct pwr_edges *edges, const struct pwr_polygon *lines,
                        const struct pwr_matrix *matrix, struct pwr_irect window, enum pwr_cap cap);
