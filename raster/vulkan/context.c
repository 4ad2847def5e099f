#include "raster/vulkan/context.h"

#define MIB ((size_t)1 << 20)

/* Every device can bind the least, and can allocate the most in one piece. */
#define MIN_DEFAULT_ARENA (128 * MIB)
#define MAX_ARENA (1024 * MIB)

/* 63 tiles, or 16,000 workgroups: several times what the largest GPUs run at once. */
#define DEFAULT_BATCH (16 * MIB)

/* One being filled, one on the device and one being unpacked. */
#define DEFAULT_SUBMITS 3

static struct pwr_batch_sizes divide_arena(const struct pwr_device *device,
                                           const struct pwr_vulkan_params *params)
{
    size_t arena = params->arena_bytes;
    if (!arena)
        arena = MAX(device->info->memory / 8, MIN_DEFAULT_ARENA);
    arena = MIN(arena, MIN(MAX_ARENA, device->properties.limits.maxStorageBufferRange));
    size_t batch = params->batch_bytes ? params->batch_bytes : DEFAULT_BATCH;
    batch = pwr_job_align(MIN(batch, arena / 4));
    return (struct pwr_batch_sizes){
        .staged = batch, .scratch = 2 * batch, .readback = batch, .resident = arena - 3 * batch};
}

static bool init(struct pwr_context *context, const struct pwr_vulkan_params *params,
                 struct pwr_batch_sizes *capacity, struct pwr_error *error)
{
    struct pwr_gpu *gpu = &context->gpu;
    if (!pwr_device_init(&gpu->device, params, error))
        return false;
    if (!capacity->staged)
        *capacity = divide_arena(&gpu->device, params);
    gpu->capacity = *capacity;
    size_t arena_size = capacity->staged + capacity->scratch + capacity->resident;
    if (arena_size > gpu->device.properties.limits.maxStorageBufferRange)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "it cannot bind the last device's arena");
    if (!pwr_pipelines_init(&gpu->pipelines, &gpu->device, params, error) ||
        !pwr_device_buffer_init(&gpu->arena, &gpu->device, PWR_MEMORY_ARENA, arena_size, error))
        return false;
    context->submit_count =
        params->submit_count ? MIN(params->submit_count, PWR_VULKAN_MAX_SUBMITS) : DEFAULT_SUBMITS;
    enum pwr_memory_use staging =
        params->stage_on_device ? PWR_MEMORY_DEVICE_STAGING : PWR_MEMORY_STAGING;
    for (size_t i = 0; i < context->submit_count; i++)
        if (!pwr_submit_init(&context->submits[i], gpu, staging, error))
            return false;
    context->residency =
        pwr_residency_create(capacity->staged + capacity->scratch, capacity->resident);
    return true;
}

struct pwr_context *pwr_context_create(const struct pwr_vulkan_params *params,
                                       struct pwr_batch_sizes *capacity, struct pwr_error *error)
{
    struct pwr_context *context = g_new0(struct pwr_context, 1);
    if (init(context, params, capacity, error))
        return context;
    if (context->gpu.device.info)
        pwr_error_prefix(error, "%s", context->gpu.device.info->name);
    pwr_context_destroy(context);
    return NULL;
}

bool pwr_context_destroy(struct pwr_context *context)
{
    for (size_t i = 0; i < context->submit_count; i++)
        if (pwr_submit_is_stuck(&context->submits[i]))
            return false;
    struct pwr_gpu *gpu = &context->gpu;
    if (gpu->device.handle) {
        vkDeviceWaitIdle(gpu->device.handle);
        for (size_t i = 0; i < context->submit_count; i++)
            pwr_submit_finish(&context->submits[i]);
        pwr_device_buffer_finish(&gpu->arena, &gpu->device);
        pwr_pipelines_finish(&gpu->pipelines, &gpu->device);
    }
    pwr_device_finish(&gpu->device);
    g_clear_pointer(&context->residency, pwr_residency_destroy);
    g_free(context);
    return true;
}
