/* Gives what a device has written to the readback buffer to the jobs of its batch. */
#pragma once

#include "raster/vulkan/batch/batch.h"

/* Returns false, and touches no job, if the device wrote nonsense. */
bool pwr_batch_unpack(struct pwr_batch *batch, const uint32_t *readback);
