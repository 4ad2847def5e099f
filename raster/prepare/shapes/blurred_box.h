/* Gaussian-blurred rects and rounded rects, which is what nearly all shadows are. */
#pragma once

#include "raster/prepare/shapes/analytic.h"

/* Returns false, having done nothing, if the corners differ too much for a formula. */
bool pwr_cover_blurred_box(struct pwr_blitter *blitter, const struct pwr_round_box *round,
                           double sigma);
