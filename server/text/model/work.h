/* What one piece of work on a scene's text may spend. It belongs to a running task. */
#pragma once

#include "codec/base/object.h"
#include "server/tasks/graph.h"

struct pwr_text_work {
    struct pwr_task *task;     /* may be NULL */
    struct pwr_budget *budget; /* pays for the index; may be NULL */
    uint64_t max_steps;        /* a step is a few nanoseconds: an edge, a byte or a draw */
    uint64_t steps, next_check;
    struct pwr_error error; /* sticks */
};

/* For pwr_text_work_spend. */
bool pwr_text_work_check(struct pwr_text_work *work);

/* Gives way to other tasks now and then. Returns false once the work has failed or is cancelled. */
static inline bool pwr_text_work_spend(struct pwr_text_work *work, uint64_t steps)
{
    work->steps += steps;
    return work->steps < work->next_check ? !work->error.code : pwr_text_work_check(work);
}
