#include "raster/vulkan/stream.h"

#include "raster/cpu/cpu.h"

/* lavapipe silently stops an invocation's loops after 65,535 iterations in all. */
#define SOFTWARE_RUN_COST 60000
#define HARDWARE_RUN_COST (1 << 20)

struct vulkan_stream {
    struct pwr_stream base;
    struct pwr_queue *queue;
    struct pwr_job *job;
    struct pwr_stream *native;
};

static void begin_job(struct vulkan_stream *stream)
{
    stream->job = pwr_job_create();
    stream->job->stream = stream;
}

/* Flat runs are slower on the native kernel than what it is usually given. */
static void choose_run_cost(struct vulkan_stream *stream)
{
    uint32_t cost = pwr_queue_is_hardware(stream->queue) ? HARDWARE_RUN_COST : SOFTWARE_RUN_COST;
    stream->base.max_run_cost = pwr_queue_is_lost(stream->queue) ? 0 : cost;
}

/* Queues the job if it draws anything that is wanted, and begins another. */
static void next_job(struct vulkan_stream *stream, bool wanted)
{
    stream->job->owner = stream->base.owner;
    if (wanted)
        pwr_queue_push(stream->queue, stream->job);
    else
        pwr_job_destroy(stream->job);
    begin_job(stream);
}

/*
 * Brings the host's buffers up to date with every pass so far. That includes earlier tiles, whose
 * scratch buffers this one may be using again.
 */
static void flush(struct vulkan_stream *stream)
{
    next_job(stream, pwr_job_end_slice(stream->job));
    pwr_queue_wait(stream->queue, stream);
}

static bool try_add(struct vulkan_stream *stream, const struct pwr_pass *pass)
{
    return !pwr_queue_is_lost(stream->queue) &&
           pwr_job_add(stream->job, pass, pwr_queue_capacity(stream->queue));
}

static void add_pass(struct pwr_stream *base, const struct pwr_pass *pass)
{
    struct vulkan_stream *stream = (struct vulkan_stream *)base;
    if (!pass->dispatch_count || try_add(stream, pass))
        return;
    flush(stream);
    if (try_add(stream, pass))
        return;
    stream->native->add(stream->native, pass);
    pwr_queue_count(stream->queue, &(struct pwr_vulkan_counters){.native_passes = 1});
}

static void finish_tile(struct pwr_stream *base, struct pwr_buffer *pixels,
                        struct pwr_tile_result result,
                        void (*done)(void *user, const struct pwr_tile_result *result), void *user)
{
    struct vulkan_stream *stream = (struct vulkan_stream *)base;
    stream->job->result = result;
    stream->job->done = done;
    stream->job->user = user;
    bool wanted = pwr_job_end_tile(stream->job, pixels, pwr_queue_capacity(stream->queue));
    next_job(stream, wanted);
    choose_run_cost(stream);
    if (!wanted)
        done(user, &result);
}

static void encode_tile(struct pwr_stream *base, struct pwr_tile_body *body)
{
    ((struct vulkan_stream *)base)->job->body = body;
}

static void destroy_stream(struct pwr_stream *base)
{
    struct vulkan_stream *stream = (struct vulkan_stream *)base;
    pwr_job_destroy(stream->job);
    stream->native->destroy(stream->native);
    g_free(stream);
}

struct pwr_stream *pwr_vulkan_stream_create(struct pwr_queue *queue)
{
    struct vulkan_stream *stream = g_new(struct vulkan_stream, 1);
    *stream = (struct vulkan_stream){
        .base = {add_pass, finish_tile, encode_tile, destroy_stream, .bounds_dispatches = true},
        .queue = queue,
        .native = pwr_cpu_stream_create()};
    begin_job(stream);
    choose_run_cost(stream);
    return &stream->base;
}
