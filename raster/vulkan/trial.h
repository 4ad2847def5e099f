/* Opens a device, and has it pass the check in its params before any tile is trusted to it. */
#pragma once

#include "raster/vulkan/context.h"

/* As pwr_context_create. */
struct pwr_context *pwr_context_create_checked(const struct pwr_vulkan_params *params,
                                               struct pwr_batch_sizes *capacity,
                                               struct pwr_error *error);
