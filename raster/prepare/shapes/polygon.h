/* Blits a polygon, or its contours as hairlines, through the two steps of raster/coverage. */
#pragma once

#include "raster/coverage/edges.h"
#include "raster/prepare/canvas/blitter.h"

/* `matrix` maps the polygon to the canvas, where it lies within `bounds`. */
void pwr_cover_polygon(struct pwr_blitter *blitter, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, const struct pwr_box *bounds,
                       const struct pwr_scan_style *style);
