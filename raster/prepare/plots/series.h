/* Finds a series' coverage on the host, as masks that the kernel of either back end paints. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

void pwr_draw_series(struct pwr_draw_context *context, const struct pwr_series *series);
