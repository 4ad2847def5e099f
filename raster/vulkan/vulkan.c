#include "raster/vulkan/vulkan.h"

#include "raster/vulkan/stream.h"

#define MIB ((size_t)1 << 20)

/* Every device can bind the least, and can allocate the most in one piece. */
#define LEAST_DEFAULT_ARENA (128 * MIB)
#define MOST_ARENA (1024 * MIB)

/* 63 tiles, or 16,000 workgroups: several times what the largest GPUs run at once. */
#define DEFAULT_BATCH (16 * MIB)

struct vulkan_backend {
    struct pwr_backend base;
    struct pwr_gpu gpu;
    struct pwr_queue *queue;
};

static struct pwr_room divide_arena(const struct pwr_device *device,
                                    const struct pwr_vulkan_params *params)
{
    size_t arena = params->arena_bytes;
    if (!arena)
        arena = MAX(device->info->memory / 8, LEAST_DEFAULT_ARENA);
    arena = MIN(arena, MIN(MOST_ARENA, device->properties.limits.maxStorageBufferRange));
    size_t batch = params->batch_bytes ? params->batch_bytes : DEFAULT_BATCH;
    batch = pwr_job_align(MIN(batch, arena / 4));
    return (struct pwr_room){
        .staged = batch, .scratch = 2 * batch, .readback = batch, .resident = arena - 3 * batch};
}

static struct pwr_stream *create_stream(struct pwr_backend *base)
{
    struct vulkan_backend *backend = (struct vulkan_backend *)base;
    return pwr_vulkan_stream_create(backend->queue, &backend->gpu.room);
}

static void destroy_backend(struct pwr_backend *base)
{
    struct vulkan_backend *backend = (struct vulkan_backend *)base;
    struct pwr_gpu *gpu = &backend->gpu;
    pwr_queue_destroy(backend->queue);
    if (gpu->device.handle) {
        pwr_memory_finish(&gpu->arena, &gpu->device);
        pwr_pipelines_finish(&gpu->pipelines, &gpu->device);
    }
    pwr_device_finish(&gpu->device);
    g_free(backend);
}

/* Some drivers compile at the first dispatch. This also shows that the device draws at all. */
static bool warm_up(struct vulkan_backend *backend, bool full_kernel, struct pwr_error *error)
{
    const uint32_t color = 0xff336699;
    const uint32_t code[BLOCK_WORDS] = {[BLOCK_BACKGROUND] = color};
    struct pwr_buffer *target = pwr_buffer_create(BLOCK_PIXELS * sizeof(uint32_t));
    target->words[0] = 0;
    struct pwr_pass pass = {.code = code,
                            .code_size = BLOCK_WORDS,
                            .rounds = &(struct pwr_round){.block_count = 1},
                            .round_count = 1,
                            .buffers = &target,
                            .buffer_count = 1,
                            .stride = BLOCK_SIZE,
                            .needs_full_kernel = full_kernel};
    struct pwr_job *job = pwr_job_create();
    if (pwr_job_add(job, &pass, &backend->gpu.room) && pwr_job_end_tile(job, target))
        pwr_queue_wait(backend->queue, pwr_queue_push(backend->queue, job));
    else
        pwr_job_destroy(job);
    bool drawn = target->words[0] == color && !pwr_queue_is_lost(backend->queue);
    pwr_release(target);
    pwr_queue_reset_counters(backend->queue);
    return drawn || pwr_fail(error, PWR_ERROR_SYSTEM, "it failed to draw a first block");
}

static bool start(struct vulkan_backend *backend, const struct pwr_vulkan_params *params,
                  struct pwr_error *error)
{
    struct pwr_gpu *gpu = &backend->gpu;
    gpu->room = divide_arena(&gpu->device, params);
    size_t arena_size = gpu->room.staged + gpu->room.scratch + gpu->room.resident;
    if (!pwr_pipelines_init(&gpu->pipelines, &gpu->device, params->cache_directory, error) ||
        !pwr_memory_init(&gpu->arena, &gpu->device, PWR_MEMORY_ARENA, arena_size, error))
        return false;
    backend->queue = pwr_queue_create(gpu, error);
    return backend->queue && warm_up(backend, false, error) && warm_up(backend, true, error);
}

struct pwr_backend *pwr_vulkan_backend_create(const struct pwr_vulkan_params *params,
                                              struct pwr_error *error)
{
    struct vulkan_backend *backend = g_new0(struct vulkan_backend, 1);
    backend->base.create_stream = create_stream;
    backend->base.destroy = destroy_backend;
    backend->base.asynchronous = true;
    struct pwr_device *device = &backend->gpu.device;
    if (!pwr_device_init(device, params, error) || !start(backend, params, error)) {
        if (device->info)
            pwr_error_prefix(error, "%s", device->info->name);
        destroy_backend(&backend->base);
        return NULL;
    }
    g_snprintf(backend->base.name, sizeof backend->base.name, "vulkan (%s)", device->info->name);
    return &backend->base;
}

bool pwr_vulkan_backend_status(struct pwr_backend *backend, struct pwr_vulkan_status *status)
{
    if (backend->destroy != destroy_backend)
        return false;
    struct vulkan_backend *vulkan = (struct vulkan_backend *)backend;
    *status = (struct pwr_vulkan_status){.counters = pwr_queue_counters(vulkan->queue),
                                         .lost = pwr_queue_is_lost(vulkan->queue),
                                         .pipelines_cached = vulkan->gpu.pipelines.cached};
    return true;
}
