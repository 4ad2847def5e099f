/* Which pixels a draw can change, given its bounds in layer units, its outset and the scale. */
#pragma once

#include "codec/base/geometry.h"
#include "codec/scene/scale.h"

/* From the top left of one tile, and within it. May be empty. */
struct pwr_irect pwr_reach_in_tile(struct pwr_rect bounds, uint16_t outset, struct pwr_scale scale,
                                   int32_t column, int32_t row);

/* The columns and rows of the tiles that have any. */
struct pwr_irect pwr_reach_cells(struct pwr_rect bounds, uint16_t outset, struct pwr_scale scale);
