#include "raster/vulkan/queue.h"

#include <pthread.h>

#include "raster/cpu/cpu.h"
#include "raster/vulkan/batch/waiting.h"

#define LINGER_MICROSECONDS 1000

/* How long a batch should keep the device busy. A software one is hundreds of times slower. */
#define HARDWARE_BATCH_NS 8000000
#define SOFTWARE_BATCH_NS 250000000

/* Bounds on a batch's work, which starts at the least, and then follows the device's speed. */
#define MIN_BATCH_WORK (UINT64_C(1) << 20)
#define MAX_BATCH_WORK (UINT64_C(1) << 30)

struct pwr_queue {
    struct pwr_context *context; /* changes only while `lost`, with no batch in flight */
    struct pwr_batch_sizes capacity;
    bool hardware;
    struct pwr_stream *native; /* the collector's */
    GThread *sender, *collector;
    atomic_bool lost;

    pthread_mutex_t mutex;                         /* guards the rest */
    pthread_cond_t can_send, can_collect, drained; /* the last is for streams */
    pthread_cond_t can_recover;
    struct pwr_waiting_jobs waiting;
    int64_t waiting_since;
    GHashTable *unfinished; /* how many jobs, for each stream that has any */
    uint64_t batches_sent, batches_collected;
    uint64_t batch_work;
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

static bool is_waiting(const struct pwr_queue *queue)
{
    return queue->waiting.owners.length > 0;
}

static bool is_worth_a_batch(const struct pwr_queue *queue)
{
    return 2 * queue->waiting.bytes >= queue->capacity.staged ||
           2 * queue->waiting.work >= queue->batch_work;
}

static size_t running_batches(const struct pwr_queue *queue)
{
    return queue->batches_sent - queue->batches_collected;
}

static void count_unfinished(struct pwr_queue *queue, const void *stream, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(queue->unfinished, stream)) + change;
    if (count > 0)
        g_hash_table_insert(queue->unfinished, (void *)stream, GINT_TO_POINTER(count));
    else
        g_hash_table_remove(queue->unfinished, stream);
}

static struct pwr_submit *submit_of(const struct pwr_queue *queue, uint64_t batch)
{
    return &queue->context->submits[batch % PWR_VULKAN_SUBMITS];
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

/* These three are called with the mutex held, which they let go of while they work. */
static void fill_batch(struct pwr_queue *queue, struct pwr_batch *batch)
{
    for (struct pwr_job *job; !queue->lost && (job = pwr_waiting_peek(&queue->waiting));) {
        if (batch->jobs->len > 0 && batch->work + job->work > queue->batch_work)
            return;
        size_t running = running_batches(queue);
        pthread_mutex_unlock(&queue->mutex);
        bool added = pwr_batch_add(batch, job, queue->context->residency, running);
        pthread_mutex_lock(&queue->mutex);
        if (!added)
            return;
        pwr_waiting_remove(&queue->waiting, job);
    }
}

static void send_batch(struct pwr_queue *queue, struct pwr_submit *submit)
{
    pthread_cond_broadcast(&queue->drained);
    pthread_mutex_unlock(&queue->mutex);
    struct pwr_error error = {0};
    if (!queue->lost) {
        pwr_batch_close(&submit->batch, queue->context->residency);
        if (!pwr_submit_start(submit, &error))
            lose_device(queue, &error);
    }
    pthread_mutex_lock(&queue->mutex);
    queue->batches_sent++;
}

static void send_next_batch(struct pwr_queue *queue)
{
    struct pwr_submit *submit = submit_of(queue, queue->batches_sent);
    uint64_t collected = queue->batches_collected;
    queue->sending = true;
    fill_batch(queue, &submit->batch);
    bool is_blocked = pwr_batch_is_empty(&submit->batch) && !queue->lost;
    if (!is_blocked)
        send_batch(queue, submit);
    queue->sending = false;
    pthread_cond_signal(&queue->can_collect);
    while (is_blocked && queue->batches_collected == collected)
        pthread_cond_wait(&queue->can_send, &queue->mutex);
}

static void *run_sender(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (!is_waiting(queue) || queue->lost || running_batches(queue) == PWR_VULKAN_SUBMITS)
            pthread_cond_wait(&queue->can_send, &queue->mutex);
        else if (running_batches(queue) == 0 || is_worth_a_batch(queue) ||
                 !wait_until(queue, &queue->can_send, queue->waiting_since + LINGER_MICROSECONDS))
            send_next_batch(queue);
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

/* What is left of a job once it has let go of its buffers, so that `done` may reuse them. */
struct ending {
    const void *stream;
    struct pwr_tile_result result;
    void (*done)(void *user, const struct pwr_tile_result *result);
    void *user;
};

/*
 * Called with the mutex held, which it lets go of meanwhile. The calls come in one burst, so that
 * the threads which they wake find all of the tiles, and do not sleep again after each.
 */
static void deliver(struct pwr_queue *queue, struct pwr_job *const *jobs, size_t count)
{
    pthread_mutex_unlock(&queue->mutex);
    struct ending *endings = g_new(struct ending, count);
    for (size_t i = 0; i < count; i++) {
        endings[i] =
            (struct ending){jobs[i]->stream, jobs[i]->result, jobs[i]->done, jobs[i]->user};
        pwr_job_destroy(jobs[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (endings[i].done)
            endings[i].done(endings[i].user, &endings[i].result);
    pthread_mutex_lock(&queue->mutex);
    for (size_t i = 0; i < count; i++)
        count_unfinished(queue, endings[i].stream, -1);
    g_free(endings);
}

/* Small batches are mostly overhead, so one that was on time says little about the device. */
static void adapt_batch_work(struct pwr_queue *queue, const struct pwr_batch *batch, uint64_t spent)
{
    uint64_t wanted = queue->hardware ? HARDWARE_BATCH_NS : SOFTWARE_BATCH_NS;
    uint64_t work = (uint64_t)((double)batch->work * (double)wanted / (double)MAX(spent, 1));
    if (spent > wanted || work > queue->batch_work)
        queue->batch_work = CLAMP(work, MAX(queue->batch_work / 4, MIN_BATCH_WORK),
                                  MIN(queue->batch_work * 4, MAX_BATCH_WORK));
}

/* Returns how long the device took to shade it, in nanoseconds, or at least the wait for it. */
static uint64_t finish_batch(struct pwr_queue *queue, struct pwr_submit *submit)
{
    struct pwr_batch *batch = &submit->batch;
    struct pwr_error error = {0};
    int64_t start = g_get_monotonic_time();
    if (!queue->lost && pwr_submit_collect(submit, &error)) {
        pwr_queue_count(queue, &batch->counters);
    } else {
        lose_device(queue, &error);
        for (guint i = 0; i < batch->jobs->len; i++)
            run_natively(queue, batch->jobs->pdata[i]);
    }
    uint64_t waited = 1000 * (g_get_monotonic_time() - start);
    return submit->timestamps ? batch->counters.shade_ns : waited;
}

/* These two are called with the mutex held, which they let go of while they work. */
static void collect_next_batch(struct pwr_queue *queue)
{
    struct pwr_submit *submit = submit_of(queue, queue->batches_collected);
    GPtrArray *jobs = submit->batch.jobs;
    pthread_mutex_unlock(&queue->mutex);
    uint64_t spent = finish_batch(queue, submit);
    pthread_mutex_lock(&queue->mutex);
    deliver(queue, (struct pwr_job **)jobs->pdata, jobs->len);
    if (!queue->lost)
        adapt_batch_work(queue, &submit->batch, spent);
    pwr_batch_reset(&submit->batch);
    queue->batches_collected++;
}

static void run_next_job(struct pwr_queue *queue)
{
    struct pwr_job *job = pwr_waiting_peek(&queue->waiting);
    pwr_waiting_remove(&queue->waiting, job);
    pthread_mutex_unlock(&queue->mutex);
    run_natively(queue, job);
    pthread_mutex_lock(&queue->mutex);
    deliver(queue, &job, 1);
}

static void *run_collector(void *user)
{
    struct pwr_queue *queue = user;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        if (queue->batches_collected < queue->batches_sent) {
            collect_next_batch(queue);
        } else if (queue->lost && !queue->sending && is_waiting(queue)) {
            run_next_job(queue);
        } else {
            pthread_cond_wait(&queue->can_collect, &queue->mutex);
            continue;
        }
        if (is_waiting(queue) || queue->lost)
            pthread_cond_signal(&queue->can_send);
        pthread_cond_broadcast(&queue->drained);
        if (queue->lost)
            pthread_cond_signal(&queue->can_recover);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

struct pwr_queue *pwr_queue_create(struct pwr_context *context)
{
    struct pwr_queue *queue = g_new0(struct pwr_queue, 1);
    queue->context = context;
    queue->capacity = context->gpu.capacity;
    queue->hardware = context->gpu.device.info->hardware;
    queue->unfinished = g_hash_table_new(NULL, NULL);
    queue->batch_work = MIN_BATCH_WORK;
    queue->native = pwr_cpu_stream_create();
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->can_send, NULL);
    pthread_cond_init(&queue->can_collect, NULL);
    pthread_cond_init(&queue->can_recover, NULL);
    pthread_cond_init(&queue->drained, NULL);
    queue->sender = g_thread_new("pwr-gpu-send", run_sender, queue);
    queue->collector = g_thread_new("pwr-gpu-collect", run_collector, queue);
    return queue;
}

void pwr_queue_stop(struct pwr_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (g_hash_table_size(queue->unfinished) > 0)
        pthread_cond_wait(&queue->drained, &queue->mutex);
    queue->stopping = true;
    pthread_cond_signal(&queue->can_send);
    pthread_cond_signal(&queue->can_collect);
    pthread_cond_signal(&queue->can_recover);
    pthread_mutex_unlock(&queue->mutex);
    g_thread_join(queue->sender);
    g_thread_join(queue->collector);
}

struct pwr_context *pwr_queue_destroy(struct pwr_queue *queue)
{
    struct pwr_context *context = queue->context;
    g_hash_table_unref(queue->unfinished);
    pthread_cond_destroy(&queue->drained);
    pthread_cond_destroy(&queue->can_recover);
    pthread_cond_destroy(&queue->can_collect);
    pthread_cond_destroy(&queue->can_send);
    pthread_mutex_destroy(&queue->mutex);
    queue->native->destroy(queue->native);
    g_free(queue);
    return context;
}

const struct pwr_batch_sizes *pwr_queue_capacity(const struct pwr_queue *queue)
{
    return &queue->capacity;
}

bool pwr_queue_is_hardware(const struct pwr_queue *queue)
{
    return queue->hardware;
}

/* Streams push no jobs while the device is lost, so the queue soon drains. */
static bool is_lost_and_idle(const struct pwr_queue *queue)
{
    return queue->lost && !queue->sending && running_batches(queue) == 0 &&
           g_hash_table_size(queue->unfinished) == 0;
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

void pwr_queue_push(struct pwr_queue *queue, struct pwr_job *job)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->waiting.bytes >= 2 * queue->capacity.staged &&
           pwr_waiting_has_owner(&queue->waiting, job->owner))
        pthread_cond_wait(&queue->drained, &queue->mutex);
    bool is_first = !is_waiting(queue);
    if (is_first)
        queue->waiting_since = g_get_monotonic_time();
    count_unfinished(queue, job->stream, 1);
    pwr_waiting_push(&queue->waiting, job);
    if (queue->lost)
        pthread_cond_signal(&queue->can_collect);
    else if ((is_first || is_worth_a_batch(queue)) && running_batches(queue) < PWR_VULKAN_SUBMITS)
        pthread_cond_signal(&queue->can_send);
    pthread_mutex_unlock(&queue->mutex);
}

void pwr_queue_wait(struct pwr_queue *queue, const void *stream)
{
    pthread_mutex_lock(&queue->mutex);
    while (g_hash_table_contains(queue->unfinished, stream))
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
