/* Gives a tile fewer colours, so that it compresses better. The commonest stay as they are. */
#pragma once

#include "codec/tile/tile.h"

/* The most that a channel changes, in 255ths. */
#define PWR_ROUNDING_ERROR 4

/* In place. What is opaque stays so, and so does what is transparent. */
void pwr_tile_round(const struct pwr_tile_view *tile);
