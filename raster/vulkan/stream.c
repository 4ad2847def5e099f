#include "raster/vulkan/stream.h"

#include "raster/cpu/cpu.h"

struct vulkan_stream {
    struct pwr_stream base;
    struct pwr_queue *queue;
    const struct pwr_batch_sizes *capacity;
    struct pwr_job *job;
    uint64_t last_ticket;
    struct pwr_stream *native;
};

/* Queues the job if it draws anything that is wanted, and begins another. */
static void next_job(struct vulkan_stream *stream, bool wanted)
{
    if (wanted)
        stream->last_ticket = pwr_queue_push(stream->queue, stream->job);
    else
        pwr_job_destroy(stream->job);
    stream->job = pwr_job_create();
}

/*
 * Brings the host's buffers up to date with every pass so far. That includes earlier tiles, whose
 * scratch buffers this one may be using again.
 */
static void flush(struct vulkan_stream *stream)
{
    next_job(stream, pwr_job_end_slice(stream->job));
    pwr_queue_wait(stream->queue, stream->last_ticket);
}

static bool try_add(struct vulkan_stream *stream, const struct pwr_pass *pass)
{
    return !pwr_queue_is_lost(stream->queue) && pwr_job_add(stream->job, pass, stream->capacity);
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
    bool wanted = pwr_job_end_tile(stream->job, pixels);
    next_job(stream, wanted);
    if (!wanted)
        done(user, &result);
}

static void destroy_stream(struct pwr_stream *base)
{
    struct vulkan_stream *stream = (struct vulkan_stream *)base;
    pwr_job_destroy(stream->job);
    stream->native->destroy(stream->native);
    g_free(stream);
}

struct pwr_stream *pwr_vulkan_stream_create(struct pwr_queue *queue,
                                            const struct pwr_batch_sizes *capacity)
{
    struct vulkan_stream *stream = g_new(struct vulkan_stream, 1);
    *stream = (struct vulkan_stream){
        .base = {add_pass, finish_tile, destroy_stream, .bounds_dispatches = true},
        .queue = queue,
        .capacity = capacity,
        .job = pwr_job_create(),
        .native = pwr_cpu_stream_create()};
    return &stream->base;
}
