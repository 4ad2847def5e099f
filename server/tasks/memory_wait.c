#include "server/tasks/memory_wait.h"

/* Microseconds. */
enum {
    ROUND_TIME = 1000, /* what is let go of in one round is often freed later, by a worker */
    MAX_WAIT_TIME = 10000000,
};

/* It lives on the stack of the sleeping worker. */
struct request {
    struct pwr_task timer;
    const struct pwr_memory_wait *wait;
    const struct pwr_budget *budget;
    size_t bytes;
    struct pwr_shortage shortage;
    int64_t deadline;
    bool has_room;
};

static void run_round(struct pwr_task *timer)
{
    struct request *request = timer->user;
    struct pwr_task *task = request->wait->task;
    const struct pwr_budget *lacking = pwr_budget_lacking(request->budget, request->bytes);
    if (lacking != request->shortage.lacking)
        request->shortage.rounds = 0;
    request->shortage.lacking = lacking;
    bool waits = lacking && request->bytes <= lacking->limit && !pwr_task_is_cancelled(task) &&
                 !pwr_task_is_cancelled(timer) && g_get_monotonic_time() < request->deadline &&
                 request->wait->reclaim(request->wait->user, &request->shortage);
    if (waits) {
        pwr_task_submit_after(task->space, timer, ROUND_TIME);
        return;
    }
    /* A worker may have freed the last of it since the first look. */
    request->has_room = !pwr_budget_lacking(request->budget, request->bytes);
    pwr_task_resume(task);
}

static bool wait_for_room(struct pwr_budget_waiter *waiter, const struct pwr_budget *budget,
                          size_t bytes)
{
    const struct pwr_memory_wait *wait = (struct pwr_memory_wait *)waiter;
    struct request request = {.timer = {.finish = run_round, .user = &request},
                              .wait = wait,
                              .budget = budget,
                              .bytes = bytes,
                              .shortage.task = wait->task,
                              .deadline = g_get_monotonic_time() + MAX_WAIT_TIME};
    pwr_task_block(wait->task, &request.timer);
    return request.has_room;
}

void pwr_memory_wait_begin(struct pwr_memory_wait *wait, struct pwr_task *task,
                           pwr_reclaim_callback *reclaim, void *user)
{
    *wait = (struct pwr_memory_wait){{wait_for_room}, task, reclaim, user};
    pwr_budget_use_waiter(reclaim ? &wait->waiter : NULL);
}

void pwr_memory_wait_end(void)
{
    pwr_budget_use_waiter(NULL);
}
