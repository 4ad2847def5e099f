/* Lines to the polygons that their strokes cover. */
#pragma once

#include "codec/paint/model/paint.h"
#include "raster/geometry/polyline.h"

/*
 * Appends contours to `polygon`, to be filled by the nonzero rule; what they cover, they wind
 * clockwise. `line` has headings, and `scratch` is overwritten. Dashes are not applied here.
 */
void pwr_stroke_apply(const struct pwr_stroke *stroke, const struct pwr_polyline *line,
                      double tolerance, struct pwr_polyline *scratch, struct pwr_polyline *polygon);
