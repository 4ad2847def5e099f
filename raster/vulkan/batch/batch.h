/*
 * Jobs laid out for one submit: what to copy, clear, shade and read back. It makes no Vulkan calls;
 * submit.h turns it into commands.
 *
 * The arena is three regions, in this order:
 *
 *     staged    a copy of the start of the staging buffer: code, tables and kept pixels
 *     scratch   targets and slots, zeroed first, so that nothing is left of another session
 *     resident  immutable buffers, which stay; they come through the end of the staging buffer
 *
 * Batches run in order on one queue, so each has the first two to itself while it runs.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "raster/vulkan/batch/counters.h"
#include "raster/vulkan/batch/job.h"
#include "raster/vulkan/batch/residency.h"

struct pwr_batch_dispatch {
    uint32_t list; /* the address of its first WORK_ item */
    uint32_t count;
    bool full_kernel;
};

struct pwr_batch {
    struct pwr_batch_sizes capacity;
    uint32_t *staging;  /* `capacity.staged` bytes */
    GPtrArray *jobs;    /* borrowed */
    GPtrArray *outputs; /* of struct pwr_job_buffer: those that are read back, in order */

    size_t staged, scratch; /* bytes used, from the start of those regions */
    size_t reserved;        /* staged bytes, with the lists that are written on closing */
    size_t incoming;        /* bytes for residents, from the end of the staging buffer */
    GArray *clears;         /* of VkBufferCopy with no source: new residents */
    GArray *uploads;        /* of VkBufferCopy, from staging to residents */
    GArray *copies;         /* of VkBufferCopy, from staged pixels to scratch */
    GArray *parts;          /* the dispatches of single passes, which closing merges by level */
    GArray *dispatches;     /* of struct pwr_batch_dispatch; each depends on those before it */
    uint32_t strip_list, strip_count;

    struct pwr_vulkan_counters counters;
};

void pwr_batch_init(struct pwr_batch *batch, const struct pwr_batch_sizes *capacity,
                    uint32_t *staging);
void pwr_batch_finish(struct pwr_batch *batch);
void pwr_batch_reset(struct pwr_batch *batch);

/*
 * Returns false if the batch is full: close it, and offer the job to the next. A job within
 * `capacity` is taken in the end, though large images may fill a few batches on their own first.
 */
bool pwr_batch_add(struct pwr_batch *batch, struct pwr_job *job, struct pwr_residency *residency);

/* Writes the lists that the shaders work through. */
void pwr_batch_close(struct pwr_batch *batch, struct pwr_residency *residency);

/* Copies what the device wrote into the jobs' buffers. */
void pwr_batch_unpack(struct pwr_batch *batch, const uint32_t *readback);
