#include "raster/vulkan/queue.h"

#include <pthread.h>

#include "raster/cpu/cpu.h"

struct pwr_queue {
    struct pwr_context *context; /* changes only while `lost`, with no batch in flight */
    size_t batch_bytes;
    int64_t linger_microseconds;
    struct pwr_stream *native; /* the collector's */
    GThread *sender, *collector;
    atomic_bool lost;

    pthread_mutex_t mutex;                         /* guards the rest */
    pthread_cond_t can_send, can_collect, drained; /* the last is for streams */
    pthread_cond_t can_recover;
    GQueue waiting;
    size_t waiting_bytes;
    int64_t waiting_since;
    uint64_t jobs_pushed, jobs_done;
    uint64_t batches_sent, batches_collected;
    bool sending; /* a batch that is not yet counted */
    bool stopping;
    struct pwr_vulkan_counters counters;
};

static void lose_device(struct pwr_queue *queue, const struct pwr_error *error)
{
    if (!atomic_exchange(&queue->lost, true))
        g_warning("%s: %s; drawing on the CPU", queue->context->gpu.device.info->name,
                  error->message);
}

static size_t job_bytes(const struct pwr_job *job)
{
    return MAX(job->needs.staged, job->needs.readback);
}

static struct pwr_submit *submit_of(const struct pwr_queue *queue, uint64_t batch)
{
    return &queue->context->submits[batch % queue->context->submit_count];
}

/* Waits once, with the mutex held. Returns false, without waiting, if `end` has passed. */
static bool wait_until(struct pwr_queue *queue, pthread_cond_t *condition, int64_t end)
{
    if (g_get_monotonic_time() >= end)
        return false;
    struct timespec time = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};
    pthread_cond_clockwait(condition, &queue->mutex, CLOCK_MONOTONIC, &time);
    return true;
}

/* Called with the mutex held, which it lets go of while it copies. */
static void fill_batch(struct pwr_queue *queue, struct pwr_batch *batch)
{
    while (!g_queue_is_empty(&queue->waiting) && !queue->lost) {
        struct pwr_job *job = g_queue_peek_head(&queue->waiting);
        pthread_mutex_unlock(&queue->mutex);
        bool added = pwr_batch_add(batch, job, queue->context->residency);
        pthread_mutex_lock(&queue->mutex);
        if (!added)
            return;
        g_queue_pop_head(&queue->waiting);
        queue->waiting_bytes -= job_bytes(job);
    }
}

static void send_batch(struct pwr_queue *queue, struct pwr_submit *submit)
{
    if (queue->lost)
        return;
    struct pwr_error error = {0};
    pwr_batch_close(&submit->batch, queue->context->residency);
    if (!pwr_submit_start(submit, &error))
        lose_device(queue, &error);
}

static void *run_sender(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (g_queue_is_empty(&queue->waiting) || queue->lost ||
            queue->batches_sent - queue->batches_collected == queue->context->submit_count) {
            pthread_cond_wait(&queue->can_send, &queue->mutex);
            continue;
        }
        if (queue->waiting_bytes < queue->batch_bytes &&
            wait_until(queue, &queue->can_send, queue->waiting_since + queue->linger_microseconds))
            continue;
        struct pwr_submit *submit = submit_of(queue, queue->batches_sent);
        queue->sending = true;
        fill_batch(queue, &submit->batch);
        pthread_cond_broadcast(&queue->drained);
        pthread_mutex_unlock(&queue->mutex);
        send_batch(queue, submit);
        pthread_mutex_lock(&queue->mutex);
        queue->sending = false;
        queue->batches_sent++;
        pthread_cond_signal(&queue->can_collect);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

static void run_natively(struct pwr_queue *queue, const struct pwr_job *job)
{
    const GArray *passes = job->passes;
    for (guint i = 0; i < passes->len; i++)
        queue->native->add(queue->native, &g_array_index(passes, struct pwr_job_pass, i).pass);
    pwr_queue_count(queue, &(struct pwr_vulkan_counters){.native_passes = passes->len});
}

/* The job lets go of its buffers first, so that `done` may reuse them. */
static void deliver(struct pwr_job *job)
{
    struct pwr_job ended = *job;
    pwr_job_destroy(job);
    if (ended.done)
        ended.done(ended.user, &ended.result);
}

/* Returns the number of jobs that are now done. */
static size_t collect_batch(struct pwr_queue *queue, struct pwr_submit *submit)
{
    struct pwr_batch *batch = &submit->batch;
    struct pwr_error error = {0};
    if (!queue->lost && pwr_submit_collect(submit, &error)) {
        pwr_queue_count(queue, &batch->counters);
    } else {
        lose_device(queue, &error);
        for (guint i = 0; i < batch->jobs->len; i++)
            run_natively(queue, batch->jobs->pdata[i]);
    }
    size_t count = batch->jobs->len;
    for (size_t i = 0; i < count; i++)
        deliver(batch->jobs->pdata[i]);
    pwr_batch_reset(batch);
    return count;
}

/* These two are called with the mutex held, which they let go of while they work. */
static void collect_next_batch(struct pwr_queue *queue)
{
    struct pwr_submit *submit = submit_of(queue, queue->batches_collected);
    pthread_mutex_unlock(&queue->mutex);
    size_t done = collect_batch(queue, submit);
    pthread_mutex_lock(&queue->mutex);
    queue->batches_collected++;
    queue->jobs_done += done;
}

static void run_next_job(struct pwr_queue *queue)
{
    struct pwr_job *job = g_queue_pop_head(&queue->waiting);
    queue->waiting_bytes -= job_bytes(job);
    pthread_mutex_unlock(&queue->mutex);
    run_natively(queue, job);
    deliver(job);
    pthread_mutex_lock(&queue->mutex);
    queue->jobs_done++;
}

static void *run_collector(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (queue->batches_collected < queue->batches_sent) {
            collect_next_batch(queue);
        } else if (queue->lost && !queue->sending && !g_queue_is_empty(&queue->waiting)) {
            run_next_job(queue);
        } else {
            pthread_cond_wait(&queue->can_collect, &queue->mutex);
            continue;
        }
        pthread_cond_signal(&queue->can_send);
        pthread_cond_broadcast(&queue->drained);
        if (queue->lost)
            pthread_cond_signal(&queue->can_recover);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

struct pwr_queue *pwr_queue_create(struct pwr_context *context, int64_t linger_microseconds)
{
    struct pwr_queue *queue = g_new0(struct pwr_queue, 1);
    queue->context = context;
    queue->batch_bytes = context->gpu.capacity.staged;
    queue->linger_microseconds = linger_microseconds;
    queue->native = pwr_cpu_stream_create();
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->can_send, NULL);
    pthread_cond_init(&queue->can_collect, NULL);
    pthread_cond_init(&queue->can_recover, NULL);
    pthread_cond_init(&queue->drained, NULL);
    queue->sender = g_thread_new("vulkan-send", run_sender, queue);
    queue->collector = g_thread_new("vulkan-collect", run_collector, queue);
    return queue;
}

void pwr_queue_stop(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->jobs_done < queue->jobs_pushed)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    queue->stopping = true;
    pthread_cond_signal(&queue->can_send);
    pthread_cond_signal(&queue->can_collect);
    pthread_cond_signal(&queue->can_recover);
    pthread_mutex_unlock(&queue->mutex);
    g_thread_join(queue->sender);
    g_thread_join(queue->collector);
}

void pwr_queue_destroy(struct pwr_queue *queue)
{
    if (queue->context)
        pwr_context_destroy(queue->context);
    pthread_cond_destroy(&queue->drained);
    pthread_cond_destroy(&queue->can_recover);
    pthread_cond_destroy(&queue->can_collect);
    pthread_cond_destroy(&queue->can_send);
    pthread_mutex_destroy(&queue->mutex);
    queue->native->destroy(queue->native);
    g_free(queue);
}

/* Streams push no jobs while the device is lost, so the queue soon drains. */
static bool is_lost_and_idle(const struct pwr_queue *queue)
{
    return queue->lost && !queue->sending && queue->batches_collected == queue->batches_sent &&
           queue->jobs_done == queue->jobs_pushed;
}

struct pwr_context *pwr_queue_take_failed(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping && !is_lost_and_idle(queue))
        pthread_cond_wait(&queue->can_recover, &queue->mutex);
    struct pwr_context *context = queue->stopping ? NULL : g_steal_pointer(&queue->context);
    pthread_mutex_unlock(&queue->mutex);
    return context;
}

void pwr_queue_restore(struct pwr_queue *queue, struct pwr_context *context)
{
    pthread_mutex_lock(&queue->mutex);
    while (!is_lost_and_idle(queue)) /* the next job may read what a native one is drawing */
        pthread_cond_wait(&queue->can_recover, &queue->mutex);
    queue->context = context;
    queue->counters.rebuilds++;
    queue->lost = false;
    pthread_mutex_unlock(&queue->mutex);
}

bool pwr_queue_pause(struct pwr_queue *queue, int64_t microseconds)
{
    int64_t end = g_get_monotonic_time() + microseconds;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping && wait_until(queue, &queue->can_recover, end)) {
    }
    bool running = !queue->stopping;
    pthread_mutex_unlock(&queue->mutex);
    return running;
}

uint64_t pwr_queue_push(struct pwr_queue *queue, struct pwr_job *job)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->waiting_bytes >= 2 * queue->batch_bytes)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    if (g_queue_is_empty(&queue->waiting))
        queue->waiting_since = g_get_monotonic_time();
    queue->waiting_bytes += job_bytes(job);
    g_queue_push_tail(&queue->waiting, job);
    uint64_t ticket = ++queue->jobs_pushed;
    pthread_cond_signal(queue->lost ? &queue->can_collect : &queue->can_send);
    pthread_mutex_unlock(&queue->mutex);
    return ticket;
}

void pwr_queue_wait(struct pwr_queue *queue, uint64_t ticket)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->jobs_done < ticket)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    pthread_mutex_unlock(&queue->mutex);
}

bool pwr_queue_is_lost(const struct pwr_queue *queue)
{
    return queue->lost;
}

void pwr_queue_count(struct pwr_queue *queue, const struct pwr_vulkan_counters *more)
{
    pthread_mutex_lock(&queue->mutex);
    for (size_t offset = 0; offset < sizeof *more; offset += sizeof(uint64_t))
        G_STRUCT_MEMBER(uint64_t, &queue->counters, offset) +=
            G_STRUCT_MEMBER(uint64_t, more, offset);
    pthread_mutex_unlock(&queue->mutex);
}

struct pwr_vulkan_counters pwr_queue_counters(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    struct pwr_vulkan_counters counters = queue->counters;
    pthread_mutex_unlock(&queue->mutex);
    return counters;
}

void pwr_queue_reset_counters(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->counters = (struct pwr_vulkan_counters){0};
    pthread_mutex_unlock(&queue->mutex);
}
