#include "server/picking/picker.h"

enum {
    MAX_PENDING_MOVES = 16,   /* of one source, before they replace each other */
    MAX_PENDING_EVENTS = 512, /* of one source */
    MAX_WAITING = 1 << 14,
};

/* A counted object, which its task keeps alive. */
struct pwr_picker {
    struct pwr_object object;
    struct pwr_task_namespace *lane;
    void (*done)(void *user, struct pwr_pick *pick);
    void *user;
    struct pwr_task task;
    GPtrArray *waiting;
    GPtrArray *running; /* the worker leaves their sources alone */
};

static void copy_pick(struct pwr_pick *copy, const struct pwr_pick *pick)
{
    *copy = *pick;
    copy->event.key = g_strdup(pick->event.key);
    copy->event.code = g_strdup(pick->event.code);
    copy->event.text = g_strdup(pick->event.text);
    copy->hit = PWR_HIT_NONE;
    pwr_retain(copy->tree);
    pwr_retain(copy->view.choices);
}

static void clear_pick(struct pwr_pick *pick)
{
    g_free(pick->event.key);
    g_free(pick->event.code);
    g_free(pick->event.text);
    pwr_release(pick->tree);
    pwr_release(pick->view.choices);
}

static void free_pick(void *pick)
{
    clear_pick(pick);
    g_free(pick);
}

static void run_tests(struct pwr_task *task)
{
    const struct pwr_picker *picker = task->user;
    for (guint i = 0; i < picker->running->len && pwr_task_keep_going(task); i++) {
        struct pwr_pick *pick = picker->running->pdata[i];
        if (pick->tree)
            pick->hit = pwr_hit_test(pick->tree, &pick->view, &pick->event, pick->steps);
    }
}

static void start_tests(struct pwr_picker *picker)
{
    if (picker->running->len > 0 || picker->waiting->len == 0)
        return;
    GPtrArray *empty = picker->running;
    picker->running = picker->waiting;
    picker->waiting = empty;
    for (guint i = 0; i < picker->running->len; i++) {
        struct pwr_pick *pick = picker->running->pdata[i];
        if (pick->source)
            pick->source->last = NULL;
    }
    pwr_retain(picker);
    pwr_task_submit(picker->lane, &picker->task);
}

static void finish_tests(struct pwr_task *task)
{
    struct pwr_picker *picker = task->user;
    for (guint i = 0; i < picker->running->len && !pwr_task_is_cancelled(task); i++) {
        struct pwr_pick *pick = picker->running->pdata[i];
        if (pick->source)
            pick->source->pending--;
        picker->done(picker->user, pick);
    }
    g_ptr_array_set_size(picker->running, 0);
    if (!pwr_task_is_cancelled(task))
        start_tests(picker);
    pwr_release(picker);
}

static void finish_picker(void *object)
{
    struct pwr_picker *picker = object;
    g_ptr_array_unref(picker->waiting);
    g_ptr_array_unref(picker->running);
    pwr_release(picker->lane);
}

struct pwr_picker *pwr_picker_create(struct pwr_task_namespace *tasks,
                                     void (*done)(void *user, struct pwr_pick *pick), void *user)
{
    struct pwr_picker *picker = pwr_object_create(sizeof *picker, finish_picker);
    picker->lane = pwr_task_lane_create(tasks);
    picker->done = done;
    picker->user = user;
    picker->task = (struct pwr_task){
        .run = run_tests, .finish = finish_tests, .user = picker, .stage = PWR_STAGE_PICK};
    picker->waiting = g_ptr_array_new_with_free_func(free_pick);
    picker->running = g_ptr_array_new_with_free_func(free_pick);
    return picker;
}

void pwr_picker_destroy(struct pwr_picker *picker)
{
    pwr_task_cancel(&picker->task);
    pwr_release(picker);
}

static bool is_move(const struct pwr_pick *pick)
{
    return pick && pick->event.kind == PWR__INPUT_EVENT__KIND__POINTER_MOVE;
}

void pwr_picker_add(struct pwr_picker *picker, const struct pwr_pick *pick)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_pick_source *source = pick->source;
    if (source && source->pending >= MAX_PENDING_MOVES && is_move(pick) && is_move(source->last)) {
        clear_pick(source->last);
        copy_pick(source->last, pick);
        return;
    }
    if (source && (source->pending >= MAX_PENDING_EVENTS || picker->waiting->len >= MAX_WAITING))
        return;
    struct pwr_pick *copy = g_new(struct pwr_pick, 1);
    copy_pick(copy, pick);
    g_ptr_array_add(picker->waiting, copy);
    if (source)
        *source = (struct pwr_pick_source){source->pending + 1, copy};
    start_tests(picker);
}

static void forget_in(GPtrArray *picks, struct pwr_pick_source *source)
{
    for (guint i = 0; i < picks->len && source->pending > 0; i++) {
        struct pwr_pick *pick = picks->pdata[i];
        if (pick->source == source) {
            pick->source = NULL;
            source->pending--;
        }
    }
}

void pwr_picker_forget(struct pwr_picker *picker, struct pwr_pick_source *source)
{
    forget_in(picker->running, source);
    forget_in(picker->waiting, source);
}
