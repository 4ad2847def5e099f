#include "tools/load/run/crowd.h"

#include "tools/load/run/viewer.h"

struct loop {
    struct crowd *crowd;
    struct pwr_dialer *dialer;
    GPtrArray *viewers;
    GThread *thread;
    atomic_bool woken;
};

struct crowd {
    atomic_bool leaving;
    int loop_count;
    struct loop loops[];
};

static void *serve(void *user)
{
    struct loop *loop = user;
    while (!loop->crowd->leaving) {
        if (atomic_exchange(&loop->woken, false))
            for (guint i = 0; i < loop->viewers->len; i++)
                viewer_advance(loop->viewers->pdata[i]);
        pwr_dialer_serve(loop->dialer, true);
    }
    return NULL;
}

static void add_viewers(struct crowd *crowd, const struct run *run, const struct stream *streams)
{
    int64_t now = g_get_monotonic_time();
    for (int index = 0; index < run->tally->viewers; index++) {
        bool decodes = index < run->settings->checkers;
        struct loop *loop = &crowd->loops[decodes ? 0 : 1 + index % MAX(crowd->loop_count - 1, 1)];
        struct viewer_params params = {.stream = &streams[index % run->tally->sessions],
                                       .dialer = loop->dialer,
                                       .index = index,
                                       .join_at = now + (int64_t)index * JOIN_SPACING,
                                       .decodes = decodes};
        g_ptr_array_add(loop->viewers, viewer_create(&params));
    }
}

struct crowd *crowd_start(struct run *run, const struct stream *streams)
{
    int count = 1 + run->settings->threads;
    struct crowd *crowd = g_malloc0(sizeof *crowd + count * sizeof *crowd->loops);
    for (; crowd->loop_count < count; crowd->loop_count++) {
        struct pwr_error error = {0};
        struct pwr_dialer *dialer = pwr_dialer_create(&run->settings->address, true, &error);
        if (!dialer) {
            tally_add_problem(run->tally, COUNTER_ERRORS, 1, "%s", error.message);
            return crowd;
        }
        crowd->loops[crowd->loop_count] = (struct loop){
            .crowd = crowd,
            .dialer = dialer,
            .viewers = g_ptr_array_new_with_free_func((GDestroyNotify)viewer_destroy),
            .woken = true,
        };
    }
    add_viewers(crowd, run, streams);
    for (int i = 0; i < count; i++)
        crowd->loops[i].thread = g_thread_new("viewers", serve, &crowd->loops[i]);
    return crowd;
}

void crowd_wake(struct crowd *crowd)
{
    for (int i = 0; i < crowd->loop_count; i++) {
        crowd->loops[i].woken = true;
        pwr_dialer_wake(crowd->loops[i].dialer);
    }
}

void crowd_destroy(struct crowd *crowd)
{
    crowd->leaving = true;
    crowd_wake(crowd);
    for (struct loop *loop = crowd->loops; loop < crowd->loops + crowd->loop_count; loop++) {
        if (loop->thread)
            g_thread_join(loop->thread);
        g_ptr_array_unref(loop->viewers);
        pwr_dialer_destroy(loop->dialer);
    }
    g_free(crowd);
}
