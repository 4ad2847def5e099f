/* The compute pipelines, and their cache on disk. Immutable once made. */
#pragma once

#include "raster/vulkan/device/device.h"

enum pwr_pipeline {
    PWR_PIPELINE_PLAIN = PWR_KERNEL_PLAIN,
    PWR_PIPELINE_FULL = PWR_KERNEL_FULL,
    PWR_PIPELINE_FLAT_RUN = PWR_KERNEL_FLAT_RUN,
    PWR_PIPELINE_PACK,
    PWR_PIPELINE_TRANSFORM,
    PWR_PIPELINE_HUFFMAN,
    PWR_PIPELINE_EMIT,
    PWR_PIPELINE_COUNT,
};

const char *pwr_pipeline_name(enum pwr_pipeline which);

#define PWR_BINDING_COUNT 2

struct pwr_pipelines {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline handles[PWR_PIPELINE_COUNT];
    bool cached; /* the cache on disk was there, and was good */
};

/*
 * A cache that cannot be read or written only costs time.
 * Call `finish` even after a failure. It accepts a zeroed object.
 */
bool pwr_pipelines_init(struct pwr_pipelines *pipelines, const struct pwr_device *device,
                        const struct pwr_vulkan_params *params, struct pwr_error *error);
void pwr_pipelines_finish(struct pwr_pipelines *pipelines, const struct pwr_device *device);
