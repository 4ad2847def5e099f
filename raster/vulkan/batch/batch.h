/*
 * Jobs laid out for one submit: what to copy, clear, shade and read back. It makes no Vulkan calls;
 * submit.h turns it into commands.
 *
 * The arena has a part for each of the device's queues, whose batches run in order and so have it
 * to themselves. A part is three regions:
 *
 *     staged    a copy of the start of the staging buffer: code, tables and kept pixels
 *     scratch   targets and slots
 *     encoder   ENCODER_ words for each tile that is encoded
 *
 * The last two are zeroed first, so that nothing is left of another session. After the parts come
 * the residents: immutable buffers, which stay. They come through the end of the staging buffer.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "raster/vulkan/batch/counters.h"
#include "raster/vulkan/batch/job.h"
#include "raster/vulkan/batch/residency.h"

struct pwr_batch_dispatch {
    enum pwr_kernel kernel;
    uint32_t list; /* the address of its first WORK_ item */
    uint32_t count, max_blocks;
    uint32_t level; /* it depends on the dispatches of lower ones */
};

struct pwr_batch {
    struct pwr_batch_sizes capacity;
    size_t base;        /* of its part of the arena, in bytes */
    uint32_t *staging;  /* `capacity.staged` bytes */
    GPtrArray *jobs;    /* borrowed */
    GPtrArray *outputs; /* of struct pwr_job_buffer: those that are read back, in order */
    GPtrArray *encoded; /* of the jobs that have a body, in order */

    size_t staged, scratch; /* bytes used, from the start of those regions */
    size_t readback;
    uint64_t work;
    size_t reserved;    /* staged bytes, with the lists that are written on closing */
    size_t incoming;    /* bytes for residents, from the end of the staging buffer */
    GArray *clears;     /* of VkBufferCopy with no source: new residents */
    GArray *uploads;    /* of VkBufferCopy, from staging to residents */
    GArray *copies;     /* of VkBufferCopy, from staged pixels to scratch */
    GArray *parts;      /* the dispatches of single passes, which closing merges by level */
    GArray *dispatches; /* of struct pwr_batch_dispatch, by level */
    uint32_t strip_list, strip_count, tile_list;

    struct pwr_vulkan_counters counters;
};

/* Both in bytes: a part of the arena, and where its encoder region starts. */
size_t pwr_batch_part_size(const struct pwr_batch_sizes *capacity);
size_t pwr_batch_encoder_offset(const struct pwr_batch_sizes *capacity);

void pwr_batch_init(struct pwr_batch *batch, const struct pwr_batch_sizes *capacity, size_t base,
                    uint32_t *staging);
void pwr_batch_finish(struct pwr_batch *batch);
void pwr_batch_reset(struct pwr_batch *batch);

/*
 * Returns false if the batch is full: close it, and offer the job to the next. A job within
 * `capacity` is taken in the end, though large images may fill a few batches on their own first.
 * If the batch is still empty, the `running` batches are in the way, and one has to end.
 */
bool pwr_batch_add(struct pwr_batch *batch, struct pwr_job *job, struct pwr_residency *residency,
                   size_t running);

bool pwr_batch_is_empty(const struct pwr_batch *batch);

/* Writes the lists that the shaders work through. */
void pwr_batch_close(struct pwr_batch *batch, struct pwr_residency *residency);

/* Where the body of the `index`th encoded job goes in the readback buffer, in words. */
uint32_t pwr_batch_body_address(const struct pwr_batch *batch, size_t index);
