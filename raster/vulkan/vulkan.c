#include "raster/vulkan/vulkan.h"

#include "codec/tile/size.h"
#include "raster/vulkan/recovery.h"
#include "raster/vulkan/stream.h"
#include "raster/vulkan/trial.h"

struct vulkan_backend {
    struct pwr_backend base;
    bool pipelines_cached;
    struct pwr_queue *queue;
    struct pwr_recovery *recovery;
};

static struct pwr_stream *create_stream(struct pwr_backend *base)
{
    return pwr_vulkan_stream_create(((struct vulkan_backend *)base)->queue);
}

static void destroy_backend(struct pwr_backend *base)
{
    struct vulkan_backend *backend = (struct vulkan_backend *)base;
    pwr_queue_stop(backend->queue);
    pwr_recovery_destroy(backend->recovery);
    struct pwr_context *context = pwr_queue_destroy(backend->queue);
    if (context)
        pwr_context_destroy(context);
    g_free(backend);
}

struct pwr_backend *pwr_vulkan_backend_create(const struct pwr_vulkan_params *params,
                                              struct pwr_error *error)
{
    struct pwr_batch_sizes capacity = {0};
    struct pwr_context *context = pwr_context_create_checked(params, &capacity, error);
    if (!context)
        return NULL;
    struct vulkan_backend *backend = g_new(struct vulkan_backend, 1);
    *backend = (struct vulkan_backend){
        .base = {.create_stream = create_stream,
                 .destroy = destroy_backend,
                 .tiles_in_flight = (int)(PWR_VULKAN_SUBMITS * capacity.readback / PWR_TILE_BYTES),
                 .host_bytes = pwr_context_host_bytes(context)},
        .pipelines_cached = context->gpu.pipelines.cached,
        .queue = pwr_queue_create(context),
    };
    const char *name = context->gpu.device.info->name;
    g_snprintf(backend->base.name, sizeof backend->base.name, "vulkan (%s)", name);
    backend->recovery = pwr_recovery_create(backend->queue, params, &capacity);
    return &backend->base;
}

bool pwr_vulkan_backend_status(struct pwr_backend *backend, struct pwr_vulkan_status *status)
{
    if (backend->destroy != destroy_backend)
        return false;
    struct vulkan_backend *vulkan = (struct vulkan_backend *)backend;
    *status = (struct pwr_vulkan_status){.counters = pwr_queue_counters(vulkan->queue),
                                         .hardware = pwr_queue_is_hardware(vulkan->queue),
                                         .lost = pwr_queue_is_lost(vulkan->queue),
                                         .given_up = pwr_recovery_has_given_up(vulkan->recovery),
                                         .pipelines_cached = vulkan->pipelines_cached};
    return true;
}
