#include "server/tasks/scheduler.h"

#include "server/tasks/worker.h"

/* Microseconds. */
enum {
    AGING_INTERVAL = 50000, /* between two tasks that go out of turn */
    OLD_AGE = 250000,       /* of a task that may do so within its lane */
};

static int compare_tasks(const void *first, const void *second, void *unused)
{
    (void)unused;
    const struct pwr_task *a = first;
    const struct pwr_task *b = second;
    /* A task that yielded still holds a thread, so it goes on before another begins. */
    if (!a->worker != !b->worker)
        return a->worker ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void pwr_scheduler_enqueue(struct pwr_task *task)
{
    struct pwr_task_namespace *space = task->space;
    struct pwr_task_graph *graph = space->graph;
    if (g_sequence_is_empty(space->ready[task->category])) {
        /* Idle time is not saved up, or a session could later shut the others out. */
        space->root->time_used = MAX(space->root->time_used, graph->time_floor);
        space->lane_time = MAX(space->lane_time, space->root->lane_floor);
        g_queue_push_tail_link(&graph->contenders[task->category], &space->links[task->category]);
    }
    if (graph->counters.queued[task->category]++ == 0 && task->category == PWR_TASK_BACKGROUND)
        graph->background_since = g_get_monotonic_time();
    task->state = PWR_TASK_READY;
    task->position =
        g_sequence_insert_sorted(space->ready[task->category], task, compare_tasks, NULL);
    if (graph->running < graph->params.threads)
        pwr_worker_wake_one(graph);
    else if (graph->params.threads == 0)
        pthread_cond_signal(&graph->task_done);
}

void pwr_scheduler_dequeue(struct pwr_task *task)
{
    struct pwr_task_namespace *space = task->space;
    space->graph->counters.queued[task->category]--;
    g_sequence_remove(task->position);
    if (g_sequence_is_empty(space->ready[task->category]))
        g_queue_unlink(&space->graph->contenders[task->category], &space->links[task->category]);
}

void pwr_scheduler_release(struct pwr_task *task)
{
    if (task->suspended || task->worker || (task->run && !task->cancelled)) {
        task->ready_at = g_get_monotonic_time();
        pwr_scheduler_enqueue(task);
    } else {
        pwr_scheduler_complete(task);
    }
}

void pwr_scheduler_complete(struct pwr_task *task)
{
    struct pwr_task_namespace *space = task->space;
    struct pwr_task_graph *graph = space->graph;
    GSList *dependents = g_steal_pointer(&task->dependents);
    if (task->finish) {
        task->state = PWR_TASK_DONE;
        g_queue_push_tail(&graph->done, task);
        graph->wakeups.service_thread |= graph->done.length == 1;
    } else {
        task->state = PWR_TASK_IDLE;
        pwr_release(space);
        if (--graph->unfinished == 0)
            pthread_cond_signal(&graph->task_done);
    }
    for (GSList *link = dependents; link; link = link->next) {
        struct pwr_task *dependent = link->data;
        if (--dependent->blockers == 0 && dependent->state == PWR_TASK_BLOCKED)
            pwr_scheduler_release(dependent);
    }
    g_slist_free(dependents);
}

int64_t pwr_scheduler_run_timers(struct pwr_task_graph *graph)
{
    while (!g_sequence_is_empty(graph->timers)) {
        struct pwr_task *task = g_sequence_get(g_sequence_get_begin_iter(graph->timers));
        if (!graph->closing && task->due > g_get_monotonic_time())
            return task->due;
        g_sequence_remove(task->position);
        task->state = PWR_TASK_BLOCKED;
        if (task->blockers == 0)
            pwr_scheduler_release(task);
    }
    return G_MAXINT64;
}

/* The slot that an overdue task leaves is not for its own lane. */
static bool has_slot(const struct pwr_task_namespace *space)
{
    const struct pwr_task_graph *graph = space->graph;
    return space->overdue == 0 || graph->running + graph->overdue < graph->params.threads;
}

static bool has_had_less(const struct pwr_task_namespace *a, const struct pwr_task_namespace *b)
{
    return a->root == b->root ? a->lane_time < b->lane_time
                              : a->root->time_used < b->root->time_used;
}

static struct pwr_task *best_task_in(const struct pwr_task_graph *graph,
                                     enum pwr_task_category category)
{
    const struct pwr_task_namespace *best = NULL;
    for (const GList *link = graph->contenders[category].head; link; link = link->next) {
        const struct pwr_task_namespace *space = link->data;
        if (has_slot(space) && (!best || has_had_less(space, best)))
            best = space;
    }
    return best ? g_sequence_get(g_sequence_get_begin_iter(best->ready[category])) : NULL;
}

/* Without threads nothing ages, so that the order of tasks is fixed. */
static bool is_aging_due(const struct pwr_task_graph *graph, int64_t since)
{
    return graph->params.threads > 0 && g_get_monotonic_time() - since >= AGING_INTERVAL;
}

static bool is_backgrounds_turn(const struct pwr_task_graph *graph)
{
    return graph->counters.queued[PWR_TASK_BACKGROUND] > 0 &&
           is_aging_due(graph, graph->background_since);
}

static struct pwr_task *best_task(const struct pwr_task_graph *graph)
{
    struct pwr_task *foreground = best_task_in(graph, PWR_TASK_FOREGROUND);
    if (foreground && !is_backgrounds_turn(graph))
        return foreground;
    struct pwr_task *background = best_task_in(graph, PWR_TASK_BACKGROUND);
    return background ? background : foreground;
}

/* Returns `best`, or now and then the task that has waited longest behind it. */
static struct pwr_task *apply_aging(struct pwr_task *best)
{
    struct pwr_task_namespace *space = best->space;
    if (best->worker || !is_aging_due(space->graph, space->aged_at))
        return best;
    space->aged_at = g_get_monotonic_time();
    struct pwr_task *oldest = best;
    for (GSequenceIter *at = best->position; !g_sequence_iter_is_end(at);
         at = g_sequence_iter_next(at)) {
        struct pwr_task *task = g_sequence_get(at);
        if (task->ready_at < oldest->ready_at)
            oldest = task;
    }
    return space->aged_at - oldest->ready_at >= OLD_AGE ? oldest : best;
}

void pwr_scheduler_raise_floors(const struct pwr_task_namespace *space)
{
    space->graph->time_floor = MAX(space->graph->time_floor, space->root->time_used);
    space->root->lane_floor = MAX(space->root->lane_floor, space->lane_time);
}

struct pwr_task *pwr_scheduler_take(struct pwr_task_graph *graph)
{
    struct pwr_task *task = best_task(graph);
    if (!task)
        return NULL;
    task = apply_aging(task);
    pwr_scheduler_dequeue(task);
    task->state = PWR_TASK_RUNNING;
    pwr_scheduler_raise_floors(task->space);
    if (task->category == PWR_TASK_BACKGROUND)
        graph->background_since = g_get_monotonic_time();
    return task;
}

bool pwr_scheduler_is_outranked(const struct pwr_task *task)
{
    const struct pwr_task *rival = best_task(task->space->graph);
    if (!rival)
        return false;
    if (rival->category == task->category)
        return has_had_less(rival->space, task->space);
    return rival->category == PWR_TASK_FOREGROUND || is_backgrounds_turn(task->space->graph);
}

void pwr_scheduler_signal(struct pwr_task_graph *graph, pthread_cond_t *condition)
{
    struct pwr_wakeups *wakeups = &graph->wakeups;
    if (wakeups->worker_count < G_N_ELEMENTS(wakeups->workers))
        wakeups->workers[wakeups->worker_count++] = condition;
    else
        pthread_cond_signal(condition);
}

static bool has_wakeups(const struct pwr_task_graph *graph)
{
    return graph->wakeups.worker_count > 0 || graph->wakeups.service_thread;
}

void pwr_scheduler_unlock(struct pwr_task_graph *graph)
{
    if (!has_wakeups(graph)) {
        pthread_mutex_unlock(&graph->mutex);
        return;
    }
    struct pwr_wakeups wakeups = graph->wakeups;
    graph->wakeups = (struct pwr_wakeups){0};
    graph->wakers++;
    pthread_mutex_unlock(&graph->mutex);

    for (size_t i = 0; i < wakeups.worker_count; i++)
        pthread_cond_signal(wakeups.workers[i]);
    if (wakeups.service_thread)
        pthread_cond_signal(&graph->task_done);
    if (wakeups.service_thread && graph->params.wake)
        graph->params.wake(graph->params.user);
    graph->wakers--;
}

void pwr_scheduler_sleep(struct pwr_task_graph *graph, pthread_cond_t *condition, int64_t due)
{
    if (has_wakeups(graph)) {
        pwr_scheduler_unlock(graph);
        pthread_mutex_lock(&graph->mutex);
    } else if (due == G_MAXINT64) {
        pthread_cond_wait(condition, &graph->mutex);
    } else {
        struct timespec until = {due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000};
        pthread_cond_clockwait(condition, &graph->mutex, CLOCK_MONOTONIC, &until);
    }
}
