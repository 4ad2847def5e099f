/* The colour maps that a density can be given by name. web-client has the same table. */
#pragma once

#include <stdint.h>

#define PWR_COLOR_MAP_STOPS 17

#define PWR_DEFAULT_COLOR_MAP "viridis"
#define PWR_DEFAULT_CATEGORY_COLORS "tab10"

/* Writes the colours, as a pwr_density takes them, and returns their count: 0 for an unknown name.
 */
uint32_t pwr_color_map_find(const char *name, uint32_t colors[PWR_COLOR_MAP_STOPS]);
