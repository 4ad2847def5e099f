/* The kernel's colour filters, for the one colour of a flat paint. */
#pragma once

#include "codec/paint/model/paint.h"

/* `steps` is the payload of an OP_FILTER_COLOR. `color` is premultiplied. */
void pwr_filter_color(uint32_t *steps, uint32_t step_count, struct pwr_color *color);
