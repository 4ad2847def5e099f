#include "raster/vulkan/recovery.h"

#include "raster/vulkan/trial.h"

#define DEFAULT_PAUSE G_TIME_SPAN_SECOND

/* Failures are forgotten once a device has lasted this long. */
#define FAILURE_MEMORY (10 * G_TIME_SPAN_MINUTE)

struct pwr_recovery {
    struct pwr_queue *queue;
    struct pwr_vulkan_params params; /* with strings of its own */
    struct pwr_batch_sizes capacity;
    GThread *thread;
    atomic_bool given_up;

    int failures;
    GPtrArray *stuck; /* contexts whose batches never ended */
};

/* Returns NULL after too many failures, or if the queue stops. */
static struct pwr_context *rebuild(struct pwr_recovery *recovery)
{
    while (++recovery->failures < PWR_VULKAN_MAX_FAILURES) {
        /* A driver needs time to reset, and a neighbour to give memory back. */
        int64_t pause = recovery->params.pause_microseconds << (recovery->failures - 1);
        if (!pwr_queue_pause(recovery->queue, pause))
            return NULL;
        struct pwr_error error = {0};
        struct pwr_context *context =
            pwr_context_create_checked(&recovery->params, &recovery->capacity, &error);
        if (context)
            return context;
        g_warning("cannot rebuild the Vulkan device: %s", error.message);
    }
    g_warning("the Vulkan device has failed %d times; drawing on the CPU from now on",
              recovery->failures);
    recovery->given_up = true;
    return NULL;
}

static void *run(void *user)
{
    struct pwr_recovery *recovery = user;
    int64_t built_at = g_get_monotonic_time();
    for (struct pwr_context *context; (context = pwr_queue_take_failed(recovery->queue));) {
        if (g_get_monotonic_time() - built_at > FAILURE_MEMORY)
            recovery->failures = 0;
        if (!pwr_context_destroy(context))
            g_ptr_array_add(recovery->stuck, context);
        context = rebuild(recovery);
        if (!context)
            break;
        g_warning("%s is drawing again", context->gpu.device.info->name);
        built_at = g_get_monotonic_time();
        pwr_queue_restore(recovery->queue, context);
    }
    return NULL;
}

struct pwr_recovery *pwr_recovery_create(struct pwr_queue *queue,
                                         const struct pwr_vulkan_params *params,
                                         const struct pwr_batch_sizes *capacity)
{
    struct pwr_recovery *recovery = g_new(struct pwr_recovery, 1);
    *recovery = (struct pwr_recovery){
        .queue = queue, .params = *params, .capacity = *capacity, .stuck = g_ptr_array_new()};
    recovery->params.device = g_strdup(params->device);
    recovery->params.cache_directory = g_strdup(params->cache_directory);
    if (!params->pause_microseconds)
        recovery->params.pause_microseconds = DEFAULT_PAUSE;
    recovery->thread = g_thread_new("pwr-gpu-recover", run, recovery);
    return recovery;
}

void pwr_recovery_destroy(struct pwr_recovery *recovery)
{
    if (!recovery)
        return;
    g_thread_join(recovery->thread);
    for (guint i = 0; i < recovery->stuck->len; i++)
        pwr_context_destroy(recovery->stuck->pdata[i]);
    g_ptr_array_unref(recovery->stuck);
    g_free((void *)recovery->params.device);
    g_free((void *)recovery->params.cache_directory);
    g_free(recovery);
}

bool pwr_recovery_has_given_up(const struct pwr_recovery *recovery)
{
    return recovery->given_up;
}
