#pragma once

#include <stddef.h>
#include <stdint.h>

/* The colour that lies `along` the way, from 0 to 1, through evenly spaced `colors`. */
uint32_t color_ramp(const uint32_t *colors, size_t count, double along);
