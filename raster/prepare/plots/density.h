/* Counts and colours a density on the host. The kernel of either back end blends the result. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

void pwr_draw_density(struct pwr_draw_context *context, const struct pwr_density *density);
