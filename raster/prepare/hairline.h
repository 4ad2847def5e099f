/*
 * Lines of at most a pixel's width. As in Skia, each step along a segment's major axis shares one
 * pixel's worth between two. That touches so few pixels that plotting them here into a mask is
 * quicker than writing a command for each segment.
 */
#pragma once

#include "raster/geometry/tracer.h"
#include "raster/prepare/painter.h"

struct pwr_hairline_params {
    struct pwr_matrix matrix; /* to the canvas */
    double gain;              /* the line's width in pixels, which becomes its coverage */
    enum pwr_cap cap;
    bool antialias;
};

/* Scratch memory, which is all zeros between draws. Both arrays have a border of one block. */
struct pwr_plot {
    PWR_ARRAY(uint8_t) coverage;
    PWR_ARRAY(uint16_t) touched_rows; /* of each block, as bits */
};

void pwr_plot_finish(struct pwr_plot *plot);

void pwr_cover_hairlines(struct pwr_painter *painter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params);
