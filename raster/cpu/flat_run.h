/*
 * Draws a flat run natively, one item and one block at a time. Prepare makes no runs for the
 * native back end, so this is only for those that a Vulkan device could not take or has lost.
 */
#pragma once

#include "raster/cpu/instruction_set.h"

/* `buffers` has the words of each of the pass's buffers. */
void pwr_cpu_draw_flat_run(const struct pwr_instruction_set *simd, const struct pwr_pass *pass,
                           uint32_t *const *buffers);
