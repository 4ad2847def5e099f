/* The inside of the task graph: which task is next. Callers hold the graph's mutex. */
#pragma once

#include <pthread.h>

#include "codec/base/object.h"
#include "server/tasks/graph.h"

enum pwr_task_state {
    PWR_TASK_IDLE,
    PWR_TASK_TIMED,
    PWR_TASK_BLOCKED,
    PWR_TASK_READY,
    PWR_TASK_RUNNING,
    PWR_TASK_DONE,
};

struct pwr_task_namespace {
    struct pwr_object object;
    struct pwr_task_graph *graph;
    struct pwr_task_namespace *root; /* itself, or else the retained namespace of this lane */
    GRefString *session;             /* may be NULL */
    GSequence *ready[PWR_TASK_CATEGORY_COUNT];
    GList links[PWR_TASK_CATEGORY_COUNT]; /* in the graph's `contenders` while it has ready tasks */
    int overdue;                          /* of its running tasks */
    int64_t lane_time;                    /* processor microseconds */
    int64_t aged_at;                      /* when it last looked for its oldest task */

    /* Only in the root. */
    int64_t time_used;  /* by all of its lanes */
    int64_t lane_floor; /* the time of the lane that went last */
};

/* Sent once the mutex is free, or else each woken thread would at once go to sleep on it. */
struct pwr_wakeups {
    pthread_cond_t *workers[4];
    size_t worker_count;
    bool service_thread;
};

struct pwr_task_graph {
    struct pwr_task_graph_params params;
    pthread_mutex_t mutex;
    pthread_cond_t task_done;
    struct pwr_wakeups wakeups;
    atomic_int wakers; /* threads that have let go of the mutex, and are sending wake-ups */

    GQueue contenders[PWR_TASK_CATEGORY_COUNT];
    GSequence *timers;
    GQueue done;
    uint64_t next_order;
    size_t unfinished;
    size_t releases;          /* that are pending; the service thread's */
    int64_t time_floor;       /* the time used by the namespace that went last */
    int64_t background_since; /* when background tasks began to wait, or one last started */
    atomic_bool closing;
    struct pwr_task_counters counters;

    GPtrArray *workers;
    struct pwr_worker *stepper; /* stands for the service thread in pwr_task_graph_step */
    int running, idle;
    int overdue;  /* tasks that are past their slice and cannot yield; not among `running` */
    bool watched; /* an idle thread will wake to look for those */
    bool quit;
};

/* For a task that waits for nothing any more. */
void pwr_scheduler_release(struct pwr_task *task);

void pwr_scheduler_enqueue(struct pwr_task *task);
void pwr_scheduler_dequeue(struct pwr_task *task);
void pwr_scheduler_complete(struct pwr_task *task);

/* Releases the timers that are due. Returns when the next one is, or G_MAXINT64. */
int64_t pwr_scheduler_run_timers(struct pwr_task_graph *graph);

/* Takes the task with the best claim, if any is ready. */
struct pwr_task *pwr_scheduler_take(struct pwr_task_graph *graph);

/* A namespace or a lane that arrives from now on has no claim to the time that this one has had. */
void pwr_scheduler_raise_floors(const struct pwr_task_namespace *space);

/* True if a ready task has a better claim than this running one. */
bool pwr_scheduler_is_outranked(const struct pwr_task *task);

/* Signals a worker's condition when the mutex is next free. */
void pwr_scheduler_signal(struct pwr_task_graph *graph, pthread_cond_t *condition);

/* Lets go of the mutex, and sends the wake-ups. */
void pwr_scheduler_unlock(struct pwr_task_graph *graph);

/* Waits on `condition` until `due` at the latest, in monotonic microseconds. It may end early. */
void pwr_scheduler_sleep(struct pwr_task_graph *graph, pthread_cond_t *condition, int64_t due);
