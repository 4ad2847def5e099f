/* A Skia gradient's colours, as sRGB stops. */
#pragma once

#include "client/skp/stream/reader.h"

/*
 * Fills in the tile mode and the stops, which the caller frees. A ramp through another colour space
 * gets as many stops as it takes to follow it within half of an 8-bit step.
 */
void pwr_skp_read_gradient_colors(struct pwr_skp_reader *reader, struct pwr_shader *model);
