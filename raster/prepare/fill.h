/* Polygons as path commands. */
#pragma once

#include "raster/geometry/tracer.h"
#include "raster/prepare/painter.h"

/* `matrix` maps the polygon to the canvas, where it covers nothing outside `bounds`. */
void pwr_cover_polygon(struct pwr_painter *painter, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, struct pwr_box bounds,
                       enum pwr_fill_rule rule, bool antialias);
