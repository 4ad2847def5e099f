#include "raster/vulkan/queue.h"

#include <pthread.h>

#include "raster/cpu/cpu.h"

/* One being filled, one on the device and one being unpacked. */
#define SUBMIT_COUNT 3

struct pwr_queue {
    const struct pwr_gpu *gpu;
    struct pwr_submit submits[SUBMIT_COUNT]; /* used in turn */
    struct pwr_residency *residency;         /* the sender's */
    struct pwr_stream *native;               /* the collector's */
    GThread *sender, *collector;
    atomic_bool lost;

    pthread_mutex_t mutex;                         /* guards the rest */
    pthread_cond_t can_send, can_collect, drained; /* the last is for streams */
    GQueue waiting;
    size_t waiting_bytes;
    uint64_t jobs_pushed, jobs_done;
    uint64_t batches_sent, batches_collected;
    bool stopping;
    struct pwr_vulkan_counters counters;
};

static void lose_device(struct pwr_queue *queue, const struct pwr_error *error)
{
    if (!atomic_exchange(&queue->lost, true))
        g_warning("%s: %s; drawing on the CPU from now on", queue->gpu->device.info->name,
                  error->message);
}

static size_t job_bytes(const struct pwr_job *job)
{
    return MAX(job->needs.staged, job->needs.readback);
}

/* Called with the mutex held, which it lets go of while it copies. */
static void fill_batch(struct pwr_queue *queue, struct pwr_batch *batch)
{
    while (!g_queue_is_empty(&queue->waiting)) {
        struct pwr_job *job = g_queue_peek_head(&queue->waiting);
        if (queue->lost) {
            g_ptr_array_add(batch->jobs, job);
        } else {
            pthread_mutex_unlock(&queue->mutex);
            bool added = pwr_batch_add(batch, job, queue->residency);
            pthread_mutex_lock(&queue->mutex);
            if (!added)
                return;
        }
        g_queue_pop_head(&queue->waiting);
        queue->waiting_bytes -= job_bytes(job);
    }
}

static void send_batch(struct pwr_queue *queue, struct pwr_submit *submit)
{
    if (queue->lost)
        return;
    struct pwr_error error = {0};
    pwr_batch_close(&submit->batch, queue->residency);
    if (!pwr_submit_start(submit, &error))
        lose_device(queue, &error);
}

static void *run_sender(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (g_queue_is_empty(&queue->waiting) ||
            queue->batches_sent - queue->batches_collected == SUBMIT_COUNT) {
            pthread_cond_wait(&queue->can_send, &queue->mutex);
            continue;
        }
        struct pwr_submit *submit = &queue->submits[queue->batches_sent % SUBMIT_COUNT];
        fill_batch(queue, &submit->batch);
        pthread_cond_broadcast(&queue->drained);
        pthread_mutex_unlock(&queue->mutex);
        send_batch(queue, submit);
        pthread_mutex_lock(&queue->mutex);
        queue->batches_sent++;
        pthread_cond_signal(&queue->can_collect);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

static void run_natively(struct pwr_queue *queue, struct pwr_batch *batch)
{
    batch->counters = (struct pwr_vulkan_counters){0};
    for (guint i = 0; i < batch->jobs->len; i++) {
        const GArray *passes = ((const struct pwr_job *)batch->jobs->pdata[i])->passes;
        for (guint j = 0; j < passes->len; j++)
            queue->native->add(queue->native, &g_array_index(passes, struct pwr_job_pass, j).pass);
        batch->counters.native_passes += passes->len;
    }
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
    if (queue->lost) {
        run_natively(queue, batch);
    } else if (!pwr_submit_collect(submit, &error)) {
        lose_device(queue, &error);
        run_natively(queue, batch);
    }
    pwr_queue_count(queue, &batch->counters);
    size_t count = batch->jobs->len;
    for (size_t i = 0; i < count; i++)
        deliver(batch->jobs->pdata[i]);
    pwr_batch_reset(batch);
    return count;
}

static void *run_collector(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (queue->batches_collected == queue->batches_sent) {
            pthread_cond_wait(&queue->can_collect, &queue->mutex);
            continue;
        }
        struct pwr_submit *submit = &queue->submits[queue->batches_collected % SUBMIT_COUNT];
        pthread_mutex_unlock(&queue->mutex);
        size_t done = collect_batch(queue, submit);
        pthread_mutex_lock(&queue->mutex);
        queue->batches_collected++;
        queue->jobs_done += done;
        pthread_cond_signal(&queue->can_send);
        pthread_cond_broadcast(&queue->drained);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

struct pwr_queue *pwr_queue_create(const struct pwr_gpu *gpu, struct pwr_error *error)
{
    struct pwr_queue *queue = g_new0(struct pwr_queue, 1);
    queue->gpu = gpu;
    queue->residency =
        pwr_residency_create(gpu->room.staged + gpu->room.scratch, gpu->room.resident);
    queue->native = pwr_cpu_stream_create();
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->can_send, NULL);
    pthread_cond_init(&queue->can_collect, NULL);
    pthread_cond_init(&queue->drained, NULL);
    queue->sender = g_thread_new("vulkan-send", run_sender, queue);
    queue->collector = g_thread_new("vulkan-collect", run_collector, queue);
    for (size_t i = 0; i < SUBMIT_COUNT; i++) {
        if (!pwr_submit_init(&queue->submits[i], gpu, error)) {
            pwr_queue_destroy(queue);
            return NULL;
        }
    }
    return queue;
}

static void stop_threads(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->jobs_done < queue->jobs_pushed)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    queue->stopping = true;
    pthread_cond_signal(&queue->can_send);
    pthread_cond_signal(&queue->can_collect);
    pthread_mutex_unlock(&queue->mutex);
    g_thread_join(queue->sender);
    g_thread_join(queue->collector);
}

void pwr_queue_destroy(struct pwr_queue *queue)
{
    if (!queue)
        return;
    stop_threads(queue);
    /* After a failure, batches that nobody waited for may still be running. */
    vkDeviceWaitIdle(queue->gpu->device.handle);
    for (size_t i = 0; i < SUBMIT_COUNT; i++)
        pwr_submit_finish(&queue->submits[i]);
    pthread_cond_destroy(&queue->drained);
    pthread_cond_destroy(&queue->can_collect);
    pthread_cond_destroy(&queue->can_send);
    pthread_mutex_destroy(&queue->mutex);
    queue->native->destroy(queue->native);
    pwr_residency_destroy(queue->residency);
    g_free(queue);
}

uint64_t pwr_queue_push(struct pwr_queue *queue, struct pwr_job *job)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->waiting_bytes >= 2 * queue->gpu->room.staged)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    queue->waiting_bytes += job_bytes(job);
    g_queue_push_tail(&queue->waiting, job);
    uint64_t ticket = ++queue->jobs_pushed;
    pthread_cond_signal(&queue->can_send);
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
    struct pwr_vulkan_counters *total = &queue->counters;
    total->batches += more->batches;
    total->dispatches += more->dispatches;
    total->tiles += more->tiles;
    total->passes += more->passes;
    total->slices += more->slices;
    total->native_passes += more->native_passes;
    total->staged_bytes += more->staged_bytes;
    total->resident_bytes += more->resident_bytes;
    total->evictions += more->evictions;
    total->mixed_blocks += more->mixed_blocks;
    total->solid_blocks += more->solid_blocks;
    total->unchanged_blocks += more->unchanged_blocks;
    total->upload_ns += more->upload_ns;
    total->shade_ns += more->shade_ns;
    total->readback_ns += more->readback_ns;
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
