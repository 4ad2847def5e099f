#include "server/tasks/graph.h"

#include "server/tasks/worker.h"

_Thread_local bool pwr_is_service_thread;

const char *const pwr_task_category_names[] = {"foreground", "background"};
const char *const pwr_task_stage_names[] = {"other",  "validate", "decode", "damage",
                                            "raster", "encode",   "masks",  "export",
                                            "store",  "text",     "pick"};

struct pwr_task_graph *pwr_task_graph_create(const struct pwr_task_graph_params *params)
{
    struct pwr_task_graph *graph = g_new0(struct pwr_task_graph, 1);
    graph->params = *params;
    pwr_is_service_thread = true;
    pthread_mutex_init(&graph->mutex, NULL);
    pthread_cond_init(&graph->task_done, NULL);
    graph->timers = g_sequence_new(NULL);
    graph->workers = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_worker_destroy);
    graph->stepper = pwr_worker_create(graph);

    pthread_mutex_lock(&graph->mutex);
    for (int i = 0; i < params->threads; i++) {
        if (!pwr_worker_spawn(graph))
            break;
    }
    graph->params.threads = (int)graph->workers->len;
    pwr_scheduler_unlock(graph);
    return graph;
}

void pwr_task_graph_destroy(struct pwr_task_graph *graph)
{
    if (!graph)
        return;
    graph->closing = true;
    while (pwr_task_graph_wait(graph))
        continue;

    pthread_mutex_lock(&graph->mutex);
    graph->quit = true;
    pwr_worker_wake_all(graph);
    pwr_scheduler_unlock(graph);
    while (graph->wakers > 0)
        g_thread_yield();
    g_ptr_array_unref(graph->workers);
    pwr_worker_destroy(graph->stepper);

    g_sequence_free(graph->timers);
    pthread_cond_destroy(&graph->task_done);
    pthread_mutex_destroy(&graph->mutex);
    g_free(graph);
}

int pwr_task_graph_threads(const struct pwr_task_graph *graph)
{
    return graph->params.threads;
}

struct pwr_task_counters pwr_task_graph_counters(struct pwr_task_graph *graph)
{
    pthread_mutex_lock(&graph->mutex);
    struct pwr_task_counters counters = graph->counters;
    pwr_scheduler_unlock(graph);
    return counters;
}

static void finish_traced(struct pwr_task *task, const struct pwr_task_namespace *space)
{
    struct pwr_span span = {"finish", "service", space->session, .start = g_get_monotonic_time()};
    task->finish(task);
    span.duration = g_get_monotonic_time() - span.start;
    pwr_trace_add(space->graph->params.trace, span);
}

void pwr_task_graph_drain(struct pwr_task_graph *graph)
{
    PWR_ASSERT_SERVICE_THREAD();
    /* What finishes meanwhile waits for the next drain, so that sockets get their turn. */
    pthread_mutex_lock(&graph->mutex);
    GQueue done = graph->done;
    g_queue_init(&graph->done);
    graph->unfinished -= done.length;
    pwr_scheduler_unlock(graph);

    for (struct pwr_task *task; (task = g_queue_pop_head(&done));) {
        struct pwr_task_namespace *space = g_steal_pointer(&task->space);
        task->state = PWR_TASK_IDLE;
        if (graph->closing)
            task->cancelled = true;
        if (graph->params.trace)
            finish_traced(task, space);
        else
            task->finish(task);
        pwr_release(space);
    }
}

static bool run_here(struct pwr_task_graph *graph)
{
    struct pwr_task *task = graph->params.threads == 0 ? pwr_scheduler_take(graph) : NULL;
    if (task)
        pwr_worker_execute(graph->stepper, task);
    return task != NULL;
}

bool pwr_task_graph_wait(struct pwr_task_graph *graph)
{
    pthread_mutex_lock(&graph->mutex);
    bool any = graph->unfinished > 0;
    while (graph->unfinished > 0) {
        int64_t due = pwr_scheduler_run_timers(graph);
        if (graph->done.length > 0)
            break;
        if (!run_here(graph))
            pwr_scheduler_sleep(graph, &graph->task_done, due);
    }
    pwr_scheduler_unlock(graph);
    pwr_task_graph_drain(graph);
    return any;
}

bool pwr_task_graph_step(struct pwr_task_graph *graph)
{
    pthread_mutex_lock(&graph->mutex);
    pwr_scheduler_run_timers(graph);
    bool any = graph->done.length > 0 || run_here(graph);
    pwr_scheduler_unlock(graph);
    pwr_task_graph_drain(graph);
    return any;
}

static void finish_namespace(void *object)
{
    struct pwr_task_namespace *space = object;
    for (int category = 0; category < PWR_TASK_CATEGORY_COUNT; category++)
        g_sequence_free(space->ready[category]);
    g_clear_pointer(&space->session, g_ref_string_release);
    if (space->root != space)
        pwr_release(space->root);
}

struct pwr_task_namespace *pwr_task_namespace_create(struct pwr_task_graph *graph,
                                                     const char *session)
{
    struct pwr_task_namespace *space = pwr_object_create(sizeof *space, finish_namespace);
    space->graph = graph;
    space->root = space;
    space->session = session ? g_ref_string_new(session) : NULL;
    for (int category = 0; category < PWR_TASK_CATEGORY_COUNT; category++) {
        space->ready[category] = g_sequence_new(NULL);
        space->links[category].data = space;
    }
    return space;
}

struct pwr_task_namespace *pwr_task_lane_create(struct pwr_task_namespace *parent)
{
    struct pwr_task_namespace *lane = pwr_task_namespace_create(parent->graph, parent->session);
    lane->root = pwr_retain(parent->root);
    return lane;
}

static int compare_timers(const void *first, const void *second, void *unused)
{
    (void)unused;
    const struct pwr_task *a = first;
    const struct pwr_task *b = second;
    return (a->due > b->due) - (a->due < b->due);
}

void pwr_task_submit_after(struct pwr_task_namespace *space, struct pwr_task *task,
                           int64_t microseconds)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_task_graph *graph = space->graph;
    pthread_mutex_lock(&graph->mutex);
    task->space = pwr_retain(space);
    task->order = graph->next_order++;
    task->cancelled = false;
    task->state = PWR_TASK_BLOCKED;
    graph->unfinished++;
    if (microseconds > 0) {
        task->state = PWR_TASK_TIMED;
        task->due = g_get_monotonic_time() + microseconds;
        task->position = g_sequence_insert_sorted(graph->timers, task, compare_timers, NULL);
        /* Every sleeper must learn of it, since any of them may be the one that stays idle. */
        if (g_sequence_iter_is_begin(task->position))
            pwr_worker_wake_all(graph);
    } else if (task->blockers == 0) {
        pwr_scheduler_release(task);
    }
    pwr_scheduler_unlock(graph);
}

void pwr_task_submit(struct pwr_task_namespace *space, struct pwr_task *task)
{
    pwr_task_submit_after(space, task, 0);
}

struct release {
    struct pwr_task task;
    struct pwr_task_graph *graph;
    const void *object;
};

static void run_release(struct pwr_task *task)
{
    struct release *release = task->user;
    pwr_release(g_steal_pointer(&release->object));
}

static void finish_release(struct pwr_task *task)
{
    struct release *release = task->user;
    pwr_release(release->object);
    release->graph->releases--;
    g_free(release);
}

void pwr_task_release(struct pwr_task_namespace *space, const void *object)
{
    struct release *release = g_new(struct release, 1);
    *release = (struct release){
        {.run = run_release, .finish = finish_release, .user = release}, space->graph, object};
    space->graph->releases++;
    pwr_task_submit(space, &release->task);
}

bool pwr_task_graph_is_releasing(const struct pwr_task_graph *graph)
{
    return graph->releases > 0;
}

void pwr_task_depend(struct pwr_task *task, struct pwr_task *prerequisite)
{
    if (!prerequisite->space)
        return;
    struct pwr_task_graph *graph = prerequisite->space->graph;
    pthread_mutex_lock(&graph->mutex);
    if (prerequisite->state != PWR_TASK_IDLE && prerequisite->state != PWR_TASK_DONE) {
        prerequisite->dependents = g_slist_prepend(prerequisite->dependents, task);
        task->blockers++;
    }
    pwr_scheduler_unlock(graph);
}

bool pwr_task_is_pending(const struct pwr_task *task)
{
    return task->space != NULL;
}

static void move_task(struct pwr_task *task, enum pwr_task_category category, uint32_t priority)
{
    bool queued = task->state == PWR_TASK_READY;
    if (queued)
        pwr_scheduler_dequeue(task);
    if (queued && task->category != category)
        task->ready_at = g_get_monotonic_time();
    task->category = category;
    task->priority = priority;
    if (queued)
        pwr_scheduler_enqueue(task);
}

void pwr_task_reprioritize(struct pwr_task *task, enum pwr_task_category category,
                           uint32_t priority)
{
    PWR_ASSERT_SERVICE_THREAD();
    if (!task->space || (task->category == category && task->priority == priority))
        return;
    struct pwr_task_graph *graph = task->space->graph;
    pthread_mutex_lock(&graph->mutex);
    move_task(task, category, priority);
    pwr_scheduler_unlock(graph);
}

void pwr_task_cancel(struct pwr_task *task)
{
    PWR_ASSERT_SERVICE_THREAD();
    task->cancelled = true;
    if (!task->space)
        return;
    struct pwr_task_graph *graph = task->space->graph;
    pthread_mutex_lock(&graph->mutex);
    if (task->state == PWR_TASK_TIMED) {
        g_sequence_remove(task->position);
        task->state = PWR_TASK_BLOCKED;
        if (task->blockers == 0)
            pwr_scheduler_release(task);
    } else if (task->state == PWR_TASK_READY && !task->worker && !task->suspended) {
        pwr_scheduler_dequeue(task);
        pwr_scheduler_complete(task);
    } else if (task->state != PWR_TASK_IDLE) {
        /* If it has begun, it holds memory or a thread that it should give up soon. */
        move_task(task, PWR_TASK_FOREGROUND, 0);
    }
    pwr_scheduler_unlock(graph);
}

bool pwr_task_is_cancelled(const struct pwr_task *task)
{
    return task->cancelled;
}

void pwr_task_suspend(struct pwr_task *task)
{
    struct pwr_task_graph *graph = task->space->graph;
    pthread_mutex_lock(&graph->mutex);
    task->suspended = true;
    task->blockers++;
    pwr_scheduler_unlock(graph);
}

void pwr_task_resume(struct pwr_task *task)
{
    struct pwr_task_graph *graph = task->space->graph;
    pthread_mutex_lock(&graph->mutex);
    if (--task->blockers == 0 && task->state == PWR_TASK_BLOCKED)
        pwr_scheduler_release(task);
    pwr_scheduler_unlock(graph);
}

void pwr_task_resume_as_done(struct pwr_task *task)
{
    struct pwr_task_graph *graph = task->space->graph;
    pthread_mutex_lock(&graph->mutex);
    task->suspended = false;
    if (--task->blockers == 0 && task->state == PWR_TASK_BLOCKED)
        pwr_scheduler_complete(task);
    pwr_scheduler_unlock(graph);
}
