#include "raster/vulkan/vulkan.h"

#include "codec/tile/size.h"
#include "raster/vulkan/recovery.h"
#include "raster/vulkan/stream.h"

struct vulkan_backend {
    struct pwr_backend base;
    struct pwr_batch_sizes capacity;
    bool hardware, pipelines_cached;
    struct pwr_queue *queue;
    struct pwr_recovery *recovery;
};

static struct pwr_stream *create_stream(struct pwr_backend *base)
{
    struct vulkan_backend *backend = (struct vulkan_backend *)base;
    return pwr_vulkan_stream_create(backend->queue, &backend->capacity);
}

static void destroy_backend(struct pwr_backend *base)
{
    struct vulkan_backend *backend = (struct vulkan_backend *)base;
    pwr_queue_stop(backend->queue);
    pwr_recovery_destroy(backend->recovery);
    pwr_queue_destroy(backend->queue);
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
                            .dispatches = &(struct pwr_dispatch){.block_count = 1},
                            .dispatch_count = 1,
                            .buffers = &target,
                            .buffer_count = 1,
                            .stride = BLOCK_SIZE,
                            .needs_full_kernel = full_kernel};
    struct pwr_job *job = pwr_job_create();
    if (pwr_job_add(job, &pass, &backend->capacity) && pwr_job_end_tile(job, target))
        pwr_queue_wait(backend->queue, pwr_queue_push(backend->queue, job));
    else
        pwr_job_destroy(job);
    bool drawn = target->words[0] == color && !pwr_queue_is_lost(backend->queue);
    pwr_release(target);
    pwr_queue_reset_counters(backend->queue);
    return drawn || pwr_fail(error, PWR_ERROR_SYSTEM, "it failed to draw a first block");
}

struct pwr_backend *pwr_vulkan_backend_create(const struct pwr_vulkan_params *params,
                                              struct pwr_error *error)
{
    struct pwr_batch_sizes capacity = {0};
    struct pwr_context *context = pwr_context_create(params, &capacity, error);
    if (!context)
        return NULL;
    struct vulkan_backend *backend = g_new(struct vulkan_backend, 1);
    *backend = (struct vulkan_backend){
        .base = {.create_stream = create_stream,
                 .destroy = destroy_backend,
                 .tiles_in_flight =
                     (int)(context->submit_count * capacity.readback / PWR_TILE_BYTES)},
        .capacity = capacity,
        .hardware = context->gpu.device.info->hardware,
        .pipelines_cached = context->gpu.pipelines.cached,
        .queue = pwr_queue_create(context, params->linger_microseconds),
    };
    const char *name = context->gpu.device.info->name;
    g_snprintf(backend->base.name, sizeof backend->base.name, "vulkan (%s)", name);
    if (!warm_up(backend, false, error) || !warm_up(backend, true, error)) {
        pwr_error_prefix(error, "%s", name);
        destroy_backend(&backend->base);
        return NULL;
    }
    backend->recovery = pwr_recovery_create(backend->queue, params, &capacity);
    return &backend->base;
}

bool pwr_vulkan_backend_status(struct pwr_backend *backend, struct pwr_vulkan_status *status)
{
    if (backend->destroy != destroy_backend)
        return false;
    struct vulkan_backend *vulkan = (struct vulkan_backend *)backend;
    *status = (struct pwr_vulkan_status){.counters = pwr_queue_counters(vulkan->queue),
                                         .hardware = vulkan->hardware,
                                         .lost = pwr_queue_is_lost(vulkan->queue),
                                         .given_up = pwr_recovery_has_given_up(vulkan->recovery),
                                         .pipelines_cached = vulkan->pipelines_cached};
    return true;
}
