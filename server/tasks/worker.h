/*
 * The threads of the task graph. Only `threads` of them run at once; there are more when tasks
 * have yielded in the middle and sleep on theirs. Callers hold the graph's mutex.
 */
#pragma once

#include "server/tasks/scheduler.h"

/* A worker without a thread. */
struct pwr_worker *pwr_worker_create(struct pwr_task_graph *graph);

/* Adds a worker with a thread to the graph. Returns false if the system has none to give. */
bool pwr_worker_spawn(struct pwr_task_graph *graph);

/* Without the mutex. Waits for the thread, once the graph has told it to quit. */
void pwr_worker_destroy(struct pwr_worker *worker);

/* Wakes the first idle worker, if any, so that light work stays on a few threads' warm memory. */
void pwr_worker_wake_one(struct pwr_task_graph *graph);
void pwr_worker_wake_all(struct pwr_task_graph *graph);

/* Runs a task that was just taken, letting go of the mutex meanwhile. */
void pwr_worker_execute(struct pwr_worker *worker, struct pwr_task *task);
