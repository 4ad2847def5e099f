/*
 * The worker threads, and the graph of tasks that they run.
 *
 * One thread, the service thread, owns the graph: it submits tasks and gets them back. Every
 * function is for that thread unless it says otherwise.
 *
 * Foreground tasks go before background ones. Within a category, the namespace that has had the
 * least processor time goes first, and within that the lane that has had the least. Within a lane
 * it is the lowest priority number, then the oldest task.
 *
 * No task waits for ever: a few times a second, the background gets a slice ahead of the
 * foreground, and each lane starts its oldest task ahead of its most urgent.
 */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/metrics/clock.h"
#include "server/metrics/histogram.h"
#include "server/trace/trace.h"

/* Creating a graph sets this. A thread that takes over another's graph sets it itself. */
extern _Thread_local bool pwr_is_service_thread;

/* Aborts on any other thread, in debug and sanitizer builds. */
#ifdef PWR_CHECK_THREADS
#define PWR_ASSERT_SERVICE_THREAD() g_assert(pwr_is_service_thread)
#else
#define PWR_ASSERT_SERVICE_THREAD() ((void)0)
#endif

struct pwr_task_graph;
struct pwr_task_namespace; /* one session's tasks; a counted object */
struct pwr_worker;

enum pwr_task_category {
    PWR_TASK_FOREGROUND, /* someone is waiting for it */
    PWR_TASK_BACKGROUND,
    PWR_TASK_CATEGORY_COUNT,
};

/* What a `run` does, for the metrics and the trace. */
enum pwr_task_stage {
    PWR_STAGE_OTHER,
    PWR_STAGE_VALIDATE,
    PWR_STAGE_DECODE,
    PWR_STAGE_DAMAGE,
    PWR_STAGE_RASTER,
    PWR_STAGE_ENCODE,
    PWR_STAGE_MASKS,
    PWR_STAGE_EXPORT,
    PWR_STAGE_STORE,
    PWR_STAGE_TEXT,
    PWR_STAGE_PICK,
    PWR_STAGE_COUNT,
};

extern const char *const pwr_task_category_names[PWR_TASK_CATEGORY_COUNT];
extern const char *const pwr_task_stage_names[PWR_STAGE_COUNT];

/* Zero it, fill in the first fields and submit it. It is usually part of a larger struct. */
struct pwr_task {
    /* On a worker. May be NULL. Not called once the task is cancelled, except to resume it. */
    void (*run)(struct pwr_task *task);

    /*
     * On the service thread, exactly once for each submission, cancelled or not. It may free or
     * resubmit the task. If NULL, the service thread is not woken, and the task may be freed or
     * resubmitted once a task that depends on it has started.
     */
    void (*finish)(struct pwr_task *task);

    void *user;
    enum pwr_task_category category;
    uint32_t priority;
    enum pwr_task_stage stage; /* a `run` may change it for the next */

    /* The rest is the graph's. */
    int blockers;
    struct pwr_task_namespace *space;
    struct pwr_worker *worker;
    GSequenceIter *position;
    GSList *dependents;
    uint64_t order;
    int64_t due;
    int64_t ready_at; /* when it joined the queue of its category */
    int state;
    bool suspended;
    atomic_bool cancelled;
};

struct pwr_task_graph_params {
    /* How many tasks run at once. With 0, they run only in pwr_task_graph_step. */
    int threads;

    /* Called from any thread when there is something to drain. May be NULL. */
    void (*wake)(void *user);
    void *user;

    struct pwr_trace *trace; /* borrowed; may be NULL */
};

/* Totals since the start, but for `queued`. */
struct pwr_task_counters {
    uint64_t queued[PWR_TASK_CATEGORY_COUNT];
    struct pwr_histogram delays[PWR_TASK_CATEGORY_COUNT];
    struct pwr_histogram stages[PWR_STAGE_COUNT]; /* each `run`, less the time that it yielded */
    int64_t processor_time;                       /* microseconds */
};

struct pwr_task_graph *pwr_task_graph_create(const struct pwr_task_graph_params *params);

/* Cancels every task, waits for those that have started, and finishes them all. */
void pwr_task_graph_destroy(struct pwr_task_graph *graph);

int pwr_task_graph_threads(const struct pwr_task_graph *graph);

struct pwr_task_counters pwr_task_graph_counters(struct pwr_task_graph *graph);

/* Calls `finish` for the tasks that are done. */
void pwr_task_graph_drain(struct pwr_task_graph *graph);

/* Sleeps until a task is done, then drains. Returns false at once if there are no tasks. */
bool pwr_task_graph_wait(struct pwr_task_graph *graph);

/* Runs the next ready task on this thread, then drains. Returns false if nothing was to do. */
bool pwr_task_graph_step(struct pwr_task_graph *graph);

/* `session` names it in the trace, and may be NULL. Its tasks keep it alive after pwr_release. */
struct pwr_task_namespace *pwr_task_namespace_create(struct pwr_task_graph *graph,
                                                     const char *session);

/*
 * A lane of `parent`, which is its own first lane. Together they get one namespace's share of the
 * workers, and split it evenly, so one kind of work cannot hold up another.
 */
struct pwr_task_namespace *pwr_task_lane_create(struct pwr_task_namespace *parent);

void pwr_task_submit(struct pwr_task_namespace *space, struct pwr_task *task);

/* A timer: the task becomes ready after `microseconds`. */
void pwr_task_submit_after(struct pwr_task_namespace *space, struct pwr_task *task,
                           int64_t microseconds);

/* Has a worker call pwr_release, for an object that takes long to free. */
void pwr_task_release(struct pwr_task_namespace *space, const void *object);

/* True while any such release has yet to finish. */
bool pwr_task_graph_is_releasing(const struct pwr_task_graph *graph);

/* Before submitting `task`: it will wait until the submitted `prerequisite` is done. */
void pwr_task_depend(struct pwr_task *task, struct pwr_task *prerequisite);

/* True from its submission until just before `finish`. For tasks that have a `finish`. */
bool pwr_task_is_pending(const struct pwr_task *task);

void pwr_task_reprioritize(struct pwr_task *task, enum pwr_task_category category,
                           uint32_t priority);

/* Holds until the task is next submitted. A cancelled task still awaits its prerequisites. */
void pwr_task_cancel(struct pwr_task *task);

/* Any thread. */
bool pwr_task_is_cancelled(const struct pwr_task *task);

/*
 * For a long `run` to call between slices, holding no lock. It sleeps while tasks with a better
 * claim use its slot, and returns false if the task has been cancelled.
 */
bool pwr_task_keep_going(struct pwr_task *task);

/*
 * The same for a task that is about to wait for another, or that others wait for. It never sleeps,
 * and leaves its slot to other namespaces until it ends or next calls pwr_task_keep_going.
 */
bool pwr_task_release_slot(struct pwr_task *task);

/*
 * Called by `run` before it starts something that ends on another thread. The task is then not
 * done when `run` returns: `run` is called again after pwr_task_resume, which any thread may call.
 */
void pwr_task_suspend(struct pwr_task *task);
void pwr_task_resume(struct pwr_task *task);

/* In place of pwr_task_resume, if `run` has nothing left to do. It is not called again. */
void pwr_task_resume_as_done(struct pwr_task *task);

/*
 * For `run`: has the service thread finish `request`, which has no `run`, and sleeps without a slot
 * until pwr_task_resume. It does nothing if no other thread could take over.
 */
void pwr_task_block(struct pwr_task *task, struct pwr_task *request);

/* Something that each thread keeps one of, such as a rasterizer. */
struct pwr_worker_local {
    void *(*create)(void *user);
    void (*destroy)(void *local);
};

/* For `run`: this thread's, made on first use. It lasts as long as the graph. */
void *pwr_task_local(struct pwr_task *task, const struct pwr_worker_local *kind, void *user);
