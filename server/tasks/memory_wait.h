/*
 * Lets a task wait for memory. While a wait is in force on a worker, a charge that does not fit
 * puts the task to sleep, and the service thread frees what it can before the charge fails.
 */
#pragma once

#include "codec/base/object.h"
#include "server/tasks/graph.h"

struct pwr_shortage {
    struct pwr_task *task;            /* which sleeps meanwhile */
    const struct pwr_budget *lacking; /* the first budget that has no room for the charge */
    int rounds; /* that the callback has counted, from 0 for each budget that lacks */
};

/* On the service thread, and not once the task is cancelled. Returns false if no room is coming. */
typedef bool pwr_reclaim_callback(void *user, struct pwr_shortage *shortage);

struct pwr_memory_wait {
    struct pwr_budget_waiter waiter;
    struct pwr_task *task;
    pwr_reclaim_callback *reclaim;
    void *user;
};

/* For the task's `run`, which must not charge under a lock that the service thread takes. */
void pwr_memory_wait_begin(struct pwr_memory_wait *wait, struct pwr_task *task,
                           pwr_reclaim_callback *reclaim, void *user);
void pwr_memory_wait_end(void);
