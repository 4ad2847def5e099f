#include "server/text/model/work.h"

#define STEPS_PER_SLICE 20000

bool pwr_text_work_check(struct pwr_text_work *work)
{
    work->next_check = work->steps + STEPS_PER_SLICE;
    if (work->steps > work->max_steps)
        return pwr_fail(&work->error, PWR_ERROR_LIMIT,
                        "this takes more work than the server spends on a scene's text");
    if (work->task && !pwr_task_keep_going(work->task))
        return pwr_fail(&work->error, PWR_ERROR_SYSTEM, "the session has closed");
    return !work->error.code;
}
