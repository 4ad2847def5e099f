#include "raster/vulkan/context.h"

#define MIB ((size_t)1 << 20)

/* Every device can bind the least, and can allocate the most in one piece. */
#define MIN_DEFAULT_ARENA (128 * MIB)
#define MAX_ARENA (1024 * MIB)

/* 63 tiles, or 16,000 workgroups: several times what the largest GPUs run at once. */
#define DEFAULT_BATCH (16 * MIB)

static bool has_own_memory(const struct pwr_device *device)
{
    return device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static struct pwr_batch_sizes divide_arena(const struct pwr_device *device,
                                           const struct pwr_vulkan_params *params)
{
    size_t arena = MAX(has_own_memory(device) ? device->info->memory / 8 : 0, MIN_DEFAULT_ARENA);
    arena = MIN(arena, MIN(MAX_ARENA, device->properties.limits.maxStorageBufferRange));
    /* A part takes five times this, so residents get at least three eighths of the arena. */
    size_t batch = MIN(params->batch_bytes ? params->batch_bytes : DEFAULT_BATCH,
                       arena / 8 / device->queue_count);
    batch = pwr_job_align(batch);
    struct pwr_batch_sizes sizes = {batch, 2 * batch, batch, params->resident_bytes};
    if (!sizes.resident)
        sizes.resident = arena - device->queue_count * pwr_batch_part_size(&sizes);
    return sizes;
}

static size_t parts_size(const struct pwr_gpu *gpu)
{
    return gpu->device.queue_count * pwr_batch_part_size(&gpu->capacity);
}

size_t pwr_context_host_bytes(const struct pwr_context *context)
{
    const struct pwr_gpu *gpu = &context->gpu;
    return PWR_VULKAN_SUBMITS * (gpu->capacity.staged + gpu->capacity.readback) +
           (has_own_memory(&gpu->device) ? 0 : parts_size(gpu) + gpu->capacity.resident);
}

static bool create_semaphore(struct pwr_gpu *gpu, struct pwr_error *error)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    return PWR_VK(error, vkCreateSemaphore(gpu->device.handle, &info, NULL, &gpu->uploads));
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
    size_t arena_size = parts_size(gpu) + capacity->resident;
    if (arena_size > gpu->device.properties.limits.maxStorageBufferRange)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "it cannot bind the last device's arena");
    if (!pwr_pipelines_init(&gpu->pipelines, &gpu->device, params, error) ||
        !pwr_device_buffer_init(&gpu->arena, &gpu->device, PWR_MEMORY_ARENA, arena_size, error) ||
        !create_semaphore(gpu, error))
        return false;
    for (size_t i = 0; i < PWR_VULKAN_SUBMITS; i++)
        if (!pwr_submit_init(&context->submits[i], gpu, i % gpu->device.queue_count, error))
            return false;
    context->residency = pwr_residency_create(parts_size(gpu), capacity->resident);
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
    for (size_t i = 0; i < PWR_VULKAN_SUBMITS; i++)
        if (pwr_submit_is_stuck(&context->submits[i]))
            return false;
    struct pwr_gpu *gpu = &context->gpu;
    if (gpu->device.handle) {
        vkDeviceWaitIdle(gpu->device.handle);
        for (size_t i = 0; i < PWR_VULKAN_SUBMITS; i++)
            pwr_submit_finish(&context->submits[i]);
        vkDestroySemaphore(gpu->device.handle, gpu->uploads, NULL);
        pwr_device_buffer_finish(&gpu->arena, &gpu->device);
        pwr_pipelines_finish(&gpu->pipelines, &gpu->device);
    }
    pwr_device_finish(&gpu->device);
    g_clear_pointer(&context->residency, pwr_residency_destroy);
    g_free(context);
    return true;
}
