/* A rasterizer's stream on Vulkan, which gathers each tile's passes into jobs. */
#pragma once

#include "raster/vulkan/queue.h"

/* Borrows `queue`. */
struct pwr_stream *pwr_vulkan_stream_create(struct pwr_queue *queue);
