#include "raster/vulkan/trial.h"

#include "raster/vulkan/stream.h"

/* A back end for the check alone, with a queue of its own. */
struct trial {
    struct pwr_backend base;
    struct pwr_queue *queue;
};

static struct pwr_stream *create_stream(struct pwr_backend *base)
{
    return pwr_vulkan_stream_create(((struct trial *)base)->queue);
}

struct pwr_context *pwr_context_create_checked(const struct pwr_vulkan_params *params,
                                               struct pwr_batch_sizes *capacity,
                                               struct pwr_error *error)
{
    struct pwr_context *context = pwr_context_create(params, capacity, error);
    if (!context || !params->check)
        return context;
    struct trial trial = {{.create_stream = create_stream}, pwr_queue_create(context)};
    bool passed = params->check(&trial.base, error);
    if (passed && pwr_queue_is_lost(trial.queue))
        passed = pwr_fail(error, PWR_ERROR_SYSTEM, "it failed while drawing a test scene");
    pwr_queue_stop(trial.queue);
    context = pwr_queue_destroy(trial.queue);
    if (passed)
        return context;
    pwr_error_prefix(error, "%s", context->gpu.device.info->name);
    pwr_context_destroy(context);
    return NULL;
}
