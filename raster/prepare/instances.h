/* One shape at many positions. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

void pwr_draw_instances(struct pwr_draw_context *context, const struct pwr_instances *instances,
                        double outset);
