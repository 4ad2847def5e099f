#include "server/tasks/worker.h"

#include <signal.h>

enum {
    STACK_BYTES = 16 << 20, /* the raster recurses for each nested layer */
    SLICE_MICROSECONDS = 2000,
    OVERDUE_MICROSECONDS = 4000,
    MAX_OVERDUE_PER_THREAD = 3, /* or else a busy processor would make ever more of them */
    MAX_SPARE_THREADS = 64,
};

struct local {
    const struct pwr_worker_local *kind;
    void *value;
};

struct pwr_worker {
    struct pwr_task_graph *graph;
    pthread_t thread;
    bool has_thread;
    pthread_cond_t turn;   /* signalled for new work, or when its task, which yielded, may go on */
    bool awaits_work;      /* and has not been woken for any */
    struct pwr_task *task; /* while it counts as running */
    bool overdue;
    int64_t slice_start;
    int64_t time_charged; /* the thread's processor time, when a namespace last paid for it */
    struct pwr_span span; /* of the present `run`, since it began or last yielded */
    int64_t run_time;     /* of its earlier spans */
    GArray *locals;
};

struct pwr_worker *pwr_worker_create(struct pwr_task_graph *graph)
{
    struct pwr_worker *worker = g_new0(struct pwr_worker, 1);
    worker->graph = graph;
    worker->locals = g_array_new(false, false, sizeof(struct local));
    pthread_cond_init(&worker->turn, NULL);
    return worker;
}

void pwr_worker_destroy(struct pwr_worker *worker)
{
    if (worker->has_thread)
        pthread_join(worker->thread, NULL);
    for (guint i = 0; i < worker->locals->len; i++) {
        const struct local *local = &g_array_index(worker->locals, struct local, i);
        local->kind->destroy(local->value);
    }
    g_array_unref(worker->locals);
    pthread_cond_destroy(&worker->turn);
    g_free(worker);
}

void *pwr_task_local(struct pwr_task *task, const struct pwr_worker_local *kind, void *user)
{
    GArray *locals = task->worker->locals;
    for (guint i = 0; i < locals->len; i++) {
        if (g_array_index(locals, struct local, i).kind == kind)
            return g_array_index(locals, struct local, i).value;
    }
    struct local local = {kind, kind->create(user)};
    g_array_append_val(locals, local);
    return local.value;
}

static void charge_slice(struct pwr_worker *worker, struct pwr_task *task)
{
    if (worker->overdue) {
        worker->overdue = false;
        task->space->overdue--;
        worker->graph->overdue--;
        worker->graph->running++;
    }
    int64_t time = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1000;
    worker->graph->counters.processor_time += time - worker->time_charged;
    int64_t slice = MAX(time - worker->time_charged, 1);
    task->space->root->time_used += slice;
    task->space->lane_time += slice;
    worker->time_charged = time;
    worker->slice_start = g_get_monotonic_time();
}

/* The next span starts where this one ends. */
static void end_span(struct pwr_worker *worker)
{
    struct pwr_span *span = &worker->span;
    span->duration = g_get_monotonic_time() - span->start;
    if (worker->graph->params.trace)
        pwr_trace_add(worker->graph->params.trace, *span);
    worker->run_time += span->duration;
    span->start += span->duration;
    span->queued = 0;
}

static void run_once(struct pwr_worker *worker, struct pwr_task *task)
{
    struct pwr_task_graph *graph = worker->graph;
    enum pwr_task_stage stage = task->stage;
    worker->span.name = pwr_task_stage_names[stage];
    worker->span.category = pwr_task_category_names[task->category];
    worker->run_time = 0;
    pwr_scheduler_unlock(graph);
    task->run(task);
    end_span(worker);
    pthread_mutex_lock(&graph->mutex);
    pwr_histogram_add(&graph->counters.stages[stage], worker->run_time);
}

void pwr_worker_execute(struct pwr_worker *worker, struct pwr_task *task)
{
    struct pwr_task_graph *graph = worker->graph;
    if (graph->closing)
        task->cancelled = true;
    task->worker = worker;
    worker->task = task;
    if (!worker->has_thread)
        worker->time_charged = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1000;
    worker->slice_start = g_get_monotonic_time();
    worker->span = (struct pwr_span){.session = task->space->session,
                                     .start = worker->slice_start,
                                     .queued = worker->slice_start - task->ready_at};
    pwr_histogram_add(&graph->counters.delays[task->category], worker->span.queued);
    /* If it is resumed before `run` returns, it goes straight on, with its data still in cache. */
    while (task->blockers == 0) {
        bool resumed = task->suspended;
        task->suspended = false;
        if (task->cancelled && !resumed)
            break;
        run_once(worker, task);
        if (!task->suspended)
            break;
    }
    charge_slice(worker, task);
    task->worker = NULL;
    worker->task = NULL;
    if (task->suspended)
        task->state = PWR_TASK_BLOCKED;
    else
        pwr_scheduler_complete(task);
}

/* True if there is a thread to take this one's slot. */
static bool find_spare_thread(struct pwr_task_graph *graph)
{
    if (graph->idle > 0)
        return true;
    return (int)graph->workers->len < graph->params.threads + MAX_SPARE_THREADS &&
           pwr_worker_spawn(graph);
}

static void mark_overdue(struct pwr_worker *worker)
{
    worker->overdue = true;
    worker->task->space->overdue++;
    worker->graph->overdue++;
    worker->graph->running--;
}

/*
 * Some work cannot stop between slices, such as a library's decoding of an image. Such a task goes
 * on, but other namespaces get its slot, and the kernel shares the processor between them.
 */
static void mark_overdue_tasks(struct pwr_task_graph *graph)
{
    int64_t now = g_get_monotonic_time();
    int most = MAX_OVERDUE_PER_THREAD * graph->params.threads;
    for (guint i = 0; i < graph->workers->len && graph->overdue < most; i++) {
        struct pwr_worker *worker = graph->workers->pdata[i];
        if (worker->task && !worker->overdue && now - worker->slice_start >= OVERDUE_MICROSECONDS)
            mark_overdue(worker);
    }
}

static void wake_idle(struct pwr_task_graph *graph, guint count)
{
    for (guint i = 0; i < graph->workers->len && count > 0; i++) {
        struct pwr_worker *worker = graph->workers->pdata[i];
        if (!worker->awaits_work)
            continue;
        worker->awaits_work = false;
        pwr_scheduler_signal(graph, &worker->turn);
        count--;
    }
}

void pwr_worker_wake_one(struct pwr_task_graph *graph)
{
    wake_idle(graph, 1);
}

void pwr_worker_wake_all(struct pwr_task_graph *graph)
{
    wake_idle(graph, graph->workers->len);
}

/* While every slot is taken, one idle thread watches the clock. */
static void go_idle(struct pwr_worker *worker, int64_t due)
{
    struct pwr_task_graph *graph = worker->graph;
    bool watches = !graph->watched && graph->running >= graph->params.threads;
    if (watches) {
        graph->watched = true;
        due = MIN(due, g_get_monotonic_time() + SLICE_MICROSECONDS);
    }
    worker->awaits_work = true;
    pwr_scheduler_sleep(graph, &worker->turn, due);
    worker->awaits_work = false;
    if (watches && !graph->quit) {
        graph->watched = false;
        mark_overdue_tasks(graph);
    }
}

static void ensure_watch(struct pwr_task_graph *graph)
{
    if (graph->running >= graph->params.threads && !graph->watched && find_spare_thread(graph))
        pwr_worker_wake_one(graph);
}

static void *work(void *argument)
{
    struct pwr_worker *worker = argument;
    struct pwr_task_graph *graph = worker->graph;
    pthread_mutex_lock(&graph->mutex);
    while (!graph->quit) {
        int64_t due = pwr_scheduler_run_timers(graph);
        struct pwr_task *task =
            graph->running < graph->params.threads ? pwr_scheduler_take(graph) : NULL;
        if (!task) {
            go_idle(worker, due);
            continue;
        }
        graph->running++;
        if (task->worker) {
            pwr_scheduler_signal(graph, &task->worker->turn);
            continue;
        }
        graph->idle--;
        ensure_watch(graph);
        pwr_worker_execute(worker, task);
        graph->idle++;
        graph->running--;
    }
    pwr_scheduler_unlock(graph);
    return NULL;
}

bool pwr_worker_spawn(struct pwr_task_graph *graph)
{
    struct pwr_worker *worker = pwr_worker_create(graph);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &signals);
    worker->has_thread = pthread_create(&worker->thread, &attributes, work, worker) == 0;
    pthread_attr_destroy(&attributes);
    if (!worker->has_thread) {
        pwr_worker_destroy(worker);
        return false;
    }
    pthread_setname_np(worker->thread, "pwr-worker");
    g_ptr_array_add(graph->workers, worker);
    graph->idle++;
    return true;
}

/* Gives up the slot until the scheduler next picks the task. */
static void sleep_until_turn(struct pwr_worker *worker, struct pwr_task *task)
{
    struct pwr_task_graph *graph = worker->graph;
    end_span(worker);
    graph->running--;
    worker->task = NULL;
    pwr_worker_wake_one(graph);
    while (task->state != PWR_TASK_RUNNING)
        pwr_scheduler_sleep(graph, &worker->turn, G_MAXINT64);
    worker->task = task;
    worker->slice_start = g_get_monotonic_time();
    worker->span.queued = worker->slice_start - worker->span.start;
    worker->span.start = worker->slice_start;
}

bool pwr_task_keep_going(struct pwr_task *task)
{
    struct pwr_worker *worker = task->worker;
    struct pwr_task_graph *graph = worker->graph;
    if (graph->closing)
        task->cancelled = true;
    if (task->cancelled)
        return false;
    if (!worker->has_thread || g_get_monotonic_time() - worker->slice_start < SLICE_MICROSECONDS)
        return true;

    pthread_mutex_lock(&graph->mutex);
    charge_slice(worker, task);
    pwr_scheduler_run_timers(graph);
    bool crowded = graph->running > graph->params.threads;
    if ((crowded ||
         (graph->running == graph->params.threads && pwr_scheduler_is_outranked(task))) &&
        find_spare_thread(graph)) {
        pwr_scheduler_enqueue(task);
        sleep_until_turn(worker, task);
    } else if (!pwr_scheduler_is_outranked(task)) {
        pwr_scheduler_raise_floors(task->space);
    }
    ensure_watch(graph);
    pwr_scheduler_unlock(graph);
    return !task->cancelled;
}

void pwr_task_block(struct pwr_task *task, struct pwr_task *request)
{
    struct pwr_worker *worker = task->worker;
    struct pwr_task_graph *graph = worker->graph;
    pthread_mutex_lock(&graph->mutex);
    if (worker->has_thread && !graph->closing && find_spare_thread(graph)) {
        charge_slice(worker, task);
        task->state = PWR_TASK_BLOCKED;
        task->blockers++;
        request->space = pwr_retain(task->space);
        graph->unfinished++;
        pwr_scheduler_complete(request);
        sleep_until_turn(worker, task);
        ensure_watch(graph);
    }
    pwr_scheduler_unlock(graph);
}

bool pwr_task_release_slot(struct pwr_task *task)
{
    struct pwr_worker *worker = task->worker;
    struct pwr_task_graph *graph = worker->graph;
    if (graph->closing)
        task->cancelled = true;
    if (worker->has_thread) {
        pthread_mutex_lock(&graph->mutex);
        bool had_slot = !worker->overdue;
        charge_slice(worker, task);
        mark_overdue(worker);
        if (had_slot && !graph->closing && find_spare_thread(graph))
            pwr_worker_wake_one(graph);
        pwr_scheduler_unlock(graph);
    }
    return !task->cancelled;
}
