/* Regions: the links, tooltips and ids of rects, paths and instances. */
#pragma once

#include "client/canvas/canvas.h"

/* Either may be absent. The tooltips must all fit in one op. */
bool pwr_regions_check(const paintwire_canvas *canvas, const paintwire_array *ids,
                       const char *const *tooltips, size_t count, struct pwr_error *error);
