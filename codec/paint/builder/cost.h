/* What a draw counts for against the limits. Private to codec/paint. */
#pragma once

#include "codec/paint/model/record.h"

/* The work, depths and flags of a list that holds only this draw, without its clip. */
struct pwr_draw_list pwr_draw_cost(const struct pwr_draw *draw);
