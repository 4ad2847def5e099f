/* What one batch in flight needs of the device. One thread at a time; `start` uses a queue. */
#pragma once

#include "raster/vulkan/batch/batch.h"
#include "raster/vulkan/device/pipelines.h"

/* What all submits share. It outlives them. */
struct pwr_gpu {
    struct pwr_device device;
    struct pwr_pipelines pipelines;
    struct pwr_device_buffer arena;
    struct pwr_batch_sizes capacity; /* of a batch */

    /* Counts the batches that have uploaded residents, so that those on other queues can wait. */
    VkSemaphore uploads;
    uint64_t uploads_sent;
};

struct pwr_submit {
    struct pwr_gpu *gpu;
    VkQueue queue;
    struct pwr_batch batch;
    struct pwr_device_buffer staging, readback;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors;
    VkCommandPool command_pool;
    VkCommandBuffer upload_commands, commands; /* the first is for residents */
    VkQueryPool timestamps;                    /* null if the device has no clock */
    VkFence fence;
    uint32_t serial;
    bool running; /* it has been sent, and nobody has seen it end */
};

/* Call `finish` even after a failure, with the device idle. It accepts a zeroed object. */
bool pwr_submit_init(struct pwr_submit *submit, struct pwr_gpu *gpu, uint32_t queue,
                     struct pwr_error *error);
void pwr_submit_finish(struct pwr_submit *submit);

/* Sends the closed batch to the device. After a failure of either, the device is of no more use. */
bool pwr_submit_start(struct pwr_submit *submit, struct pwr_error *error);

/* Waits for it and unpacks it. On a failure, no buffer of its jobs has been touched. */
bool pwr_submit_collect(struct pwr_submit *submit, struct pwr_error *error);

/* True if the device is still at it after a few seconds, so that nothing may be destroyed. */
bool pwr_submit_is_stuck(const struct pwr_submit *submit);
