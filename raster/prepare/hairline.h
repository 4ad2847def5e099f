/* Lines of at most a pixel's width, which Skia draws segment by segment and not as polygons. */
#pragma once

#include "raster/geometry/tracer.h"
#include "raster/prepare/painter.h"

struct pwr_hairline_params {
    struct pwr_matrix matrix; /* to the canvas */
    double gain;              /* the line's width in pixels, which becomes its coverage */
    enum pwr_cap cap;
    bool antialias;
};

void pwr_cover_hairlines(struct pwr_painter *painter, const struct pwr_polygon *lines,
                         const struct pwr_hairline_params *params);
