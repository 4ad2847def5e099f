#include "tools/load/run/viewer_pool.h"

#include "tools/load/run/viewer.h"

struct loop {
    struct viewer_pool *pool;
    struct pwr_loop *events;
    struct pwr_dialer *dialer;
    GPtrArray *viewers;
    GThread *thread;
};

struct viewer_pool {
    atomic_bool leaving;
    int loop_count;
    struct loop loops[];
};

static void handle_wakeup(void *user)
{
    struct loop *loop = user;
    if (loop->pool->leaving)
        pwr_loop_stop(loop->events);
    else
        for (guint i = 0; i < loop->viewers->len; i++)
            viewer_advance(loop->viewers->pdata[i]);
}

static void *serve(void *user)
{
    struct loop *loop = user;
    pwr_loop_wake(loop->events);
    pwr_loop_run(loop->events, pwr_dialer_context(loop->dialer));
    return NULL;
}

static void add_viewers(struct viewer_pool *pool, const struct run *run,
                        const struct stream *streams)
{
    int64_t now = g_get_monotonic_time();
    for (int index = 0; index < run->stats->viewers; index++) {
        bool decodes = index < run->settings->checkers;
        struct loop *loop = &pool->loops[decodes ? 0 : 1 + index % MAX(pool->loop_count - 1, 1)];
        struct viewer_params params = {.stream = &streams[index % run->stats->sessions],
                                       .loop = loop->events,
                                       .dialer = loop->dialer,
                                       .index = index,
                                       .join_at = now + (int64_t)index * JOIN_SPACING,
                                       .decodes = decodes};
        g_ptr_array_add(loop->viewers, viewer_create(&params));
    }
}

struct viewer_pool *viewer_pool_start(struct run *run, const struct stream *streams)
{
    int count = 1 + run->settings->threads;
    struct viewer_pool *pool = g_malloc0(sizeof *pool + count * sizeof *pool->loops);
    for (; pool->loop_count < count; pool->loop_count++) {
        struct pwr_error error = {0};
        struct loop *loop = &pool->loops[pool->loop_count];
        loop->events = pwr_loop_create(handle_wakeup, loop, &error);
        if (loop->events)
            loop->dialer =
                pwr_dialer_create(&run->settings->address, pwr_loop_handle(loop->events), &error);
        if (!loop->dialer) {
            pwr_loop_destroy(loop->events);
            run_stats_add_problem(run->stats, COUNTER_ERRORS, 1, "%s", error.message);
            return pool;
        }
        loop->pool = pool;
        loop->viewers = g_ptr_array_new_with_free_func((GDestroyNotify)viewer_destroy);
    }
    add_viewers(pool, run, streams);
    for (int i = 0; i < count; i++)
        pool->loops[i].thread = g_thread_new("viewers", serve, &pool->loops[i]);
    return pool;
}

void viewer_pool_wake(struct viewer_pool *pool)
{
    for (int i = 0; i < pool->loop_count; i++)
        pwr_loop_wake(pool->loops[i].events);
}

void viewer_pool_destroy(struct viewer_pool *pool)
{
    pool->leaving = true;
    viewer_pool_wake(pool);
    for (struct loop *loop = pool->loops; loop < pool->loops + pool->loop_count; loop++) {
        if (loop->thread)
            g_thread_join(loop->thread);
        g_ptr_array_unref(loop->viewers);
        pwr_dialer_destroy(loop->dialer);
        pwr_loop_destroy(loop->events);
    }
    g_free(pool);
}
