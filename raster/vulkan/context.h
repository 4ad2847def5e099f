/* All that the back end holds on one open device. After a failure it is replaced as a whole. */
#pragma once

#include "raster/vulkan/submit.h"
#include "raster/vulkan/vulkan.h"

struct pwr_context {
    struct pwr_gpu gpu;
    struct pwr_submit submits[PWR_VULKAN_SUBMITS]; /* used in turn */
    struct pwr_residency *residency;
};

/*
 * A zeroed `capacity` is set to one that suits the device. Any other is kept, since streams are
 * filling jobs of that size.
 */
struct pwr_context *pwr_context_create(const struct pwr_vulkan_params *params,
                                       struct pwr_batch_sizes *capacity, struct pwr_error *error);

/* With the arena, unless the device has memory of its own. */
size_t pwr_context_host_bytes(const struct pwr_context *context);

/* Returns false, and frees nothing, if a batch is still running after a few seconds. */
bool pwr_context_destroy(struct pwr_context *context);
