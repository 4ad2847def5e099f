#include "raster/vulkan/submit.h"

#include "raster/kernel/run_layout.h"
#include "raster/vulkan/batch/unpack.h"
#include "raster/vulkan/shaders/layout.h"

/* A datacentre GPU has no watchdog of its own. A software one may be slow without being stuck. */
#define HARDWARE_DEADLINE_NS (UINT64_C(30) * 1000 * 1000 * 1000)

#define LAST_WAIT_NS (UINT64_C(5) * 1000 * 1000 * 1000)

enum timestamp {
    BEGUN,
    UPLOADED,
    SHADED,
    PACKED,
    TIMESTAMP_COUNT,
};

static bool create_descriptors(struct pwr_submit *submit, VkDevice device, struct pwr_error *error)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, PWR_BINDING_COUNT};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!PWR_VK(error, vkCreateDescriptorPool(device, &pool, NULL, &submit->descriptor_pool)))
        return false;
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = submit->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &submit->gpu->pipelines.set_layout};
    if (!PWR_VK(error, vkAllocateDescriptorSets(device, &set, &submit->descriptors)))
        return false;

    const VkDescriptorBufferInfo buffers[PWR_BINDING_COUNT] = {
        [BINDING_ARENA] = {submit->gpu->arena.buffer, 0, VK_WHOLE_SIZE},
        [BINDING_READBACK] = {submit->readback.buffer, 0, VK_WHOLE_SIZE}};
    for (uint32_t binding = 0; binding < PWR_BINDING_COUNT; binding++) {
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = submit->descriptors,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &buffers[binding]};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
    return true;
}

static bool create_commands(struct pwr_submit *submit, VkDevice device, struct pwr_error *error)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = submit->gpu->device.family.index};
    if (!PWR_VK(error, vkCreateCommandPool(device, &pool, NULL, &submit->command_pool)))
        return false;
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = submit->command_pool,
                                          .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = TIMESTAMP_COUNT};
    return PWR_VK(error, vkAllocateCommandBuffers(device, &buffer, &submit->upload_commands)) &&
           PWR_VK(error, vkAllocateCommandBuffers(device, &buffer, &submit->commands)) &&
           PWR_VK(error, vkCreateFence(device, &fence, NULL, &submit->fence)) &&
           (!submit->gpu->device.family.timestamp_bits ||
            PWR_VK(error, vkCreateQueryPool(device, &queries, NULL, &submit->timestamps)));
}

bool pwr_submit_init(struct pwr_submit *submit, struct pwr_gpu *gpu, uint32_t queue,
                     struct pwr_error *error)
{
    *submit = (struct pwr_submit){.gpu = gpu, .queue = gpu->device.queues[queue]};
    const struct pwr_device *device = &gpu->device;
    size_t readback_size = READBACK_STRIPS * sizeof(uint32_t) + gpu->capacity.readback;
    if (!pwr_device_buffer_init(&submit->staging, device, PWR_MEMORY_STAGING, gpu->capacity.staged,
                                error) ||
        !pwr_device_buffer_init(&submit->readback, device, PWR_MEMORY_READBACK, readback_size,
                                error))
        return false;
    pwr_batch_init(&submit->batch, &gpu->capacity, queue * pwr_batch_part_size(&gpu->capacity),
                   submit->staging.words);
    return create_descriptors(submit, device->handle, error) &&
           create_commands(submit, device->handle, error);
}

void pwr_submit_finish(struct pwr_submit *submit)
{
    if (!submit->gpu)
        return;
    const struct pwr_device *device = &submit->gpu->device;
    vkDestroyQueryPool(device->handle, submit->timestamps, NULL);
    vkDestroyFence(device->handle, submit->fence, NULL);
    vkDestroyCommandPool(device->handle, submit->command_pool, NULL);
    vkDestroyDescriptorPool(device->handle, submit->descriptor_pool, NULL);
    pwr_device_buffer_finish(&submit->readback, device);
    pwr_device_buffer_finish(&submit->staging, device);
    pwr_batch_finish(&submit->batch);
}

struct stage {
    VkPipelineStageFlags stages;
    VkAccessFlags reads, writes;
};

static const struct stage transfer = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                                      VK_ACCESS_TRANSFER_WRITE_BIT};
static const struct stage compute = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                     VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
static const struct stage both = {VK_PIPELINE_STAGE_TRANSFER_BIT |
                                      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                  VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT,
                                  VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT};
static const struct stage host = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0};

static void barrier(VkCommandBuffer commands, struct stage from, struct stage to)
{
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = from.writes,
                              .dstAccessMask = to.reads | to.writes};
    vkCmdPipelineBarrier(commands, from.stages, to.stages, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void mark_time(const struct pwr_submit *submit, VkCommandBuffer commands,
                      enum timestamp which)
{
    if (!submit->timestamps)
        return;
    if (which == BEGUN)
        vkCmdResetQueryPool(commands, submit->timestamps, 0, TIMESTAMP_COUNT);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, submit->timestamps, which);
}

static bool uploads_residents(const struct pwr_submit *submit)
{
    return submit->batch.uploads->len > 0;
}

static void record_residents(const struct pwr_submit *submit)
{
    const struct pwr_batch *batch = &submit->batch;
    VkCommandBuffer commands = submit->upload_commands;
    VkBuffer arena = submit->gpu->arena.buffer;
    mark_time(submit, commands, BEGUN);
    for (guint i = 0; i < batch->clears->len; i++) {
        const VkBufferCopy *region = &g_array_index(batch->clears, VkBufferCopy, i);
        vkCmdFillBuffer(commands, arena, region->dstOffset, region->size, 0);
    }
    barrier(commands, transfer, transfer);
    vkCmdCopyBuffer(commands, submit->staging.buffer, arena, batch->uploads->len,
                    (const VkBufferCopy *)batch->uploads->data);
}

static void record_staging(const struct pwr_submit *submit)
{
    const struct pwr_batch *batch = &submit->batch;
    VkBuffer arena = submit->gpu->arena.buffer;
    if (!batch->staged)
        return;
    vkCmdCopyBuffer(submit->commands, submit->staging.buffer, arena, 1,
                    &(VkBufferCopy){.dstOffset = batch->base, .size = batch->staged});
    vkCmdFillBuffer(submit->commands, arena, batch->base + batch->capacity.staged, batch->scratch,
                    0);
    if (batch->encoded->len)
        vkCmdFillBuffer(submit->commands, arena,
                        batch->base + pwr_batch_encoder_offset(&batch->capacity),
                        batch->encoded->len * sizeof(uint32_t[ENCODER_WORDS]), 0);
    if (batch->copies->len) {
        barrier(submit->commands, transfer, transfer);
        vkCmdCopyBuffer(submit->commands, arena, arena, batch->copies->len,
                        (const VkBufferCopy *)batch->copies->data);
    }
}

static uint32_t workgroup_size(enum pwr_pipeline pipeline)
{
    if (pipeline <= PWR_PIPELINE_FULL)
        return SHADE_INVOCATIONS;
    return pipeline == PWR_PIPELINE_FLAT_RUN ? RUN_INVOCATIONS
           : pipeline == PWR_PIPELINE_PACK   ? PACK_INVOCATIONS
                                             : ENCODER_INVOCATIONS;
}

static void dispatch(struct pwr_submit *submit, enum pwr_pipeline pipeline, uint32_t list,
                     uint32_t width, uint32_t height)
{
    const struct pwr_pipelines *pipelines = &submit->gpu->pipelines;
    vkCmdBindPipeline(submit->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      pipelines->handles[pipeline]);
    vkCmdPushConstants(submit->commands, pipelines->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof list, &list);
    vkCmdDispatch(submit->commands, width, height, 1);
    submit->batch.counters.invocations += (uint64_t)width * height * workgroup_size(pipeline);
}

static void record_shading(struct pwr_submit *submit)
{
    const struct pwr_batch_dispatch *all = (const void *)submit->batch.dispatches->data;
    for (guint i = 0, count = submit->batch.dispatches->len; i < count; i++) {
        dispatch(submit, (enum pwr_pipeline)all[i].kernel, all[i].list, all[i].max_blocks,
                 all[i].count);
        if (i + 1 == count || all[i + 1].level != all[i].level)
            barrier(submit->commands, compute, compute);
    }
}

static void record_readback(struct pwr_submit *submit)
{
    const struct pwr_batch *batch = &submit->batch;
    if (batch->encoded->len) {
        dispatch(submit, PWR_PIPELINE_TRANSFORM, batch->tile_list, 1, batch->encoded->len);
        barrier(submit->commands, compute, compute);
        dispatch(submit, PWR_PIPELINE_HUFFMAN, batch->tile_list, SECTIONS, batch->encoded->len);
        barrier(submit->commands, compute, compute);
        dispatch(submit, PWR_PIPELINE_EMIT, batch->tile_list, EMIT_WORKGROUPS, batch->encoded->len);
    }
    if (batch->encoded->len && batch->strip_count)
        barrier(submit->commands, compute, compute);
    if (batch->strip_count)
        dispatch(submit, PWR_PIPELINE_PACK, batch->strip_list, STRIP_BLOCKS, batch->strip_count);
}

static void record(struct pwr_submit *submit)
{
    VkCommandBuffer commands = submit->commands;
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, submit->gpu->pipelines.layout,
                            0, 1, &submit->descriptors, 0, NULL);

    /* The queue's last batch may still be using what this one overwrites. */
    barrier(commands, both, both);
    if (!uploads_residents(submit))
        mark_time(submit, commands, BEGUN);
    record_staging(submit);
    barrier(commands, transfer, compute);
    mark_time(submit, commands, UPLOADED);
    record_shading(submit);
    mark_time(submit, commands, SHADED);
    record_readback(submit);
    mark_time(submit, commands, PACKED);

    barrier(commands, compute, transfer);
    vkCmdFillBuffer(commands, submit->readback.buffer, READBACK_SERIAL * sizeof(uint32_t),
                    sizeof(uint32_t), submit->serial);
    barrier(commands, both, host);
}

static bool begin_commands(VkCommandBuffer commands, struct pwr_error *error)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return PWR_VK(error, vkBeginCommandBuffer(commands, &begin));
}

static bool record_all(struct pwr_submit *submit, struct pwr_error *error)
{
    if (uploads_residents(submit)) {
        if (!begin_commands(submit->upload_commands, error))
            return false;
        record_residents(submit);
        if (!PWR_VK(error, vkEndCommandBuffer(submit->upload_commands)))
            return false;
    }
    if (!begin_commands(submit->commands, error))
        return false;
    record(submit);
    return PWR_VK(error, vkEndCommandBuffer(submit->commands));
}

/* Residents are uploaded in the order of the batches, and each batch waits for all so far. */
static VkResult send_to_queue(struct pwr_submit *submit)
{
    struct pwr_gpu *gpu = submit->gpu;
    const uint64_t counts[] = {gpu->uploads_sent, gpu->uploads_sent + uploads_residents(submit)};
    gpu->uploads_sent = counts[1];
    const VkCommandBuffer commands[] = {submit->upload_commands, submit->commands};
    VkTimelineSemaphoreSubmitInfo timelines[2];
    VkSubmitInfo infos[2];
    for (uint32_t i = 0; i < 2; i++) {
        timelines[i] = (VkTimelineSemaphoreSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            .waitSemaphoreValueCount = 1,
            .pWaitSemaphoreValues = &counts[i],
            .signalSemaphoreValueCount = i == 0,
            .pSignalSemaphoreValues = &counts[1]};
        infos[i] = (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .pNext = &timelines[i],
                                  .waitSemaphoreCount = 1,
                                  .pWaitSemaphores = &gpu->uploads,
                                  .pWaitDstStageMask = &both.stages,
                                  .commandBufferCount = 1,
                                  .pCommandBuffers = &commands[i],
                                  .signalSemaphoreCount = i == 0,
                                  .pSignalSemaphores = &gpu->uploads};
    }
    uint32_t first = uploads_residents(submit) ? 0 : 1;
    return vkQueueSubmit(submit->queue, 2 - first, infos + first, submit->fence);
}

bool pwr_submit_start(struct pwr_submit *submit, struct pwr_error *error)
{
    const struct pwr_device *device = &submit->gpu->device;
    /* Never the same twice, since a rebuilt device may be given an earlier one's memory. */
    static atomic_uint last_serial;
    submit->serial = ++last_serial;
    submit->running = PWR_VK(error, vkResetCommandPool(device->handle, submit->command_pool, 0)) &&
                      record_all(submit, error) &&
                      pwr_device_buffer_flush(&submit->staging, device, error) &&
                      PWR_VK(error, vkResetFences(device->handle, 1, &submit->fence)) &&
                      pwr_vulkan_check(send_to_queue(submit), "vkQueueSubmit", error);
    return submit->running;
}

static uint64_t elapsed_ns(const struct pwr_device *device, uint64_t from, uint64_t to)
{
    uint64_t ticks = (to - from) & (UINT64_MAX >> (64 - device->family.timestamp_bits));
    return (uint64_t)((double)ticks * device->properties.limits.timestampPeriod);
}

static void read_times(struct pwr_submit *submit)
{
    const struct pwr_device *device = &submit->gpu->device;
    uint64_t ticks[TIMESTAMP_COUNT];
    if (!submit->timestamps ||
        vkGetQueryPoolResults(device->handle, submit->timestamps, 0, TIMESTAMP_COUNT, sizeof ticks,
                              ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
        return;
    struct pwr_vulkan_counters *counters = &submit->batch.counters;
    counters->upload_ns = elapsed_ns(device, ticks[BEGUN], ticks[UPLOADED]);
    counters->shade_ns = elapsed_ns(device, ticks[UPLOADED], ticks[SHADED]);
    counters->readback_ns = elapsed_ns(device, ticks[SHADED], ticks[PACKED]);
}

bool pwr_submit_collect(struct pwr_submit *submit, struct pwr_error *error)
{
    const struct pwr_device *device = &submit->gpu->device;
    uint64_t deadline = device->info->hardware ? HARDWARE_DEADLINE_NS : UINT64_MAX;
    if (!PWR_VK(error, vkWaitForFences(device->handle, 1, &submit->fence, VK_TRUE, deadline)))
        return false;
    submit->running = false;
    if (!pwr_device_buffer_invalidate(&submit->readback, device, error))
        return false;
    /* A lost device may signal a fence all the same, leaving an older batch's pixels here. */
    if (submit->readback.words[READBACK_SERIAL] != submit->serial)
        return pwr_fail(error, PWR_ERROR_SYSTEM, "the device did not finish a batch");
    read_times(submit);
    return pwr_batch_unpack(&submit->batch, submit->readback.words) ||
           pwr_fail(error, PWR_ERROR_SYSTEM, "the device wrote a tile that makes no sense");
}

bool pwr_submit_is_stuck(const struct pwr_submit *submit)
{
    return submit->running && vkWaitForFences(submit->gpu->device.handle, 1, &submit->fence,
                                              VK_TRUE, LAST_WAIT_NS) == VK_TIMEOUT;
}
