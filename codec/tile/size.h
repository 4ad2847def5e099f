/* The grid that layers are cut into. */
#pragma once

#include <stddef.h>

#define PWR_TILE_SIZE 256
#define PWR_TILE_BYTES ((size_t)PWR_TILE_SIZE * PWR_TILE_SIZE * 4)
