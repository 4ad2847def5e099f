/* Cuts a line into dashes. */
#pragma once

#include "codec/paint/model/paint.h"
#include "raster/geometry/polyline.h"

/* The length of the whole pattern. */
double pwr_dash_period(const struct pwr_dash *dash);

/* Appends the dashes of `line`, which has headings. Those outside `visible` cost nothing. */
void pwr_dash_apply(const struct pwr_dash *dash, const struct pwr_polyline *line,
                    struct pwr_box visible, struct pwr_polyline *dashes);
