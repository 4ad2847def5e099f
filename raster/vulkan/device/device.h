/* One open Vulkan device, with its queues, and buffers in its memory. */
#pragma once

#include "raster/vulkan/device/instance.h"
#include "raster/vulkan/device/params.h"

struct pwr_device {
    struct pwr_instance instance;
    const struct pwr_device_info *info;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice handle;
    VkQueue queues[PWR_VULKAN_SUBMITS];
    uint32_t queue_count;
    struct pwr_queue_family family;
};

/* Call `finish` even after a failure. */
bool pwr_device_init(struct pwr_device *device, const struct pwr_vulkan_params *params,
                     struct pwr_error *error);
void pwr_device_finish(struct pwr_device *device);

enum pwr_memory_use {
    PWR_MEMORY_ARENA,    /* on the device, and not mapped */
    PWR_MEMORY_STAGING,  /* the host only writes it, as reads may be uncached */
    PWR_MEMORY_READBACK, /* a shader writes it, and the host reads it through its caches */
};

/* A buffer with an allocation of its own. */
struct pwr_device_buffer {
    VkBuffer buffer;
    VkDeviceMemory allocation;
    uint32_t *words; /* the mapping, if any */
};

/* Call `finish` even after a failure. It accepts a zeroed object. */
bool pwr_device_buffer_init(struct pwr_device_buffer *memory, const struct pwr_device *device,
                            enum pwr_memory_use use, size_t size, struct pwr_error *error);
void pwr_device_buffer_finish(struct pwr_device_buffer *memory, const struct pwr_device *device);

/* A mapping need not be coherent: flush it after the host writes, invalidate before it reads. */
bool pwr_device_buffer_flush(const struct pwr_device_buffer *memory,
                             const struct pwr_device *device, struct pwr_error *error);
bool pwr_device_buffer_invalidate(const struct pwr_device_buffer *memory,
                                  const struct pwr_device *device, struct pwr_error *error);
