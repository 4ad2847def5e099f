/* The kernel's entry point, built once for each instruction set. */
#pragma once

#include "raster/pass.h"

/* `buffers` has the words of each of the pass's buffers. */
typedef void pwr_shade_rounds(const struct pwr_pass *pass, uint32_t *const *buffers,
                              uint32_t *slots);

pwr_shade_rounds pwr_shade_rounds_baseline;
pwr_shade_rounds pwr_shade_rounds_avx2;
pwr_shade_rounds pwr_shade_rounds_avx512;
