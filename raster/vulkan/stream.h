/* A rasterizer's stream on Vulkan, which gathers each tile's passes into jobs. */
#pragma once

#include "raster/vulkan/queue.h"

/* Borrows both. Its tiles may outlive it. */
struct pwr_stream *pwr_vulkan_stream_create(struct pwr_queue *queue,
                                            const struct pwr_batch_sizes *capacity);
