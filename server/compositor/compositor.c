#include "server/compositor/viewer.h"
#include "server/tiles/engine_private.h"

/* Microseconds. */
enum {
    DEFAULT_STALL_TIMEOUT = 5000000,
    MEMORY_RETRY_TIME = 50000, /* other sessions do not tell this one when they free memory */
};

static void finish_compositor(void *object)
{
    struct pwr_compositor *compositor = object;
    pwr_release(compositor->newest);
    pwr_release(compositor->waiting);
}

static void submit(struct pwr_compositor *compositor, struct pwr_task *task, int64_t microseconds)
{
    pwr_retain(compositor);
    pwr_task_submit_after(compositor->manager->context.tasks, task, microseconds);
}

void pwr_compositor_request_pump(struct pwr_compositor *compositor)
{
    if (!pwr_task_is_pending(&compositor->pump))
        submit(compositor, &compositor->pump, 0);
}

void pwr_viewer_stir(struct pwr_viewer *viewer)
{
    if (!viewer->busy_link.data) {
        viewer->busy_link.data = viewer;
        g_queue_push_tail_link(&viewer->compositor->busy, &viewer->busy_link);
    }
}

void pwr_viewer_rest(struct pwr_viewer *viewer)
{
    if (g_steal_pointer(&viewer->busy_link.data))
        g_queue_unlink(&viewer->compositor->busy, &viewer->busy_link);
}

/* True if only its own requests, or a new tree, can give it anything to do. */
static bool is_settled(const struct pwr_viewer *viewer)
{
    return !viewer->woken && viewer->refresh_at == G_MAXINT64 && viewer->missing->len == 0 &&
           !viewer->has_checker_imaged && pwr_viewer_may_send(viewer, 0, true);
}

static void set_timer(struct pwr_compositor *compositor, int64_t due, int64_t now)
{
    /* A cancelled timer pumps too, and so comes back here to be set again. */
    if (pwr_task_is_pending(&compositor->timer)) {
        if (due < compositor->timer_due)
            pwr_task_cancel(&compositor->timer);
    } else if (due != G_MAXINT64) {
        compositor->timer_due = due;
        submit(compositor, &compositor->timer, due - now);
    }
}

static void pump(struct pwr_compositor *compositor)
{
    int64_t now = g_get_monotonic_time();
    int64_t due = G_MAXINT64;
    for (GList *link = compositor->busy.head; link; link = link->next) {
        struct pwr_viewer *viewer = link->data;
        viewer->refresh_at = pwr_viewer_refresh(viewer, now);
        due = MIN(due, viewer->refresh_at);
        if (!pwr_tile_manager_demand(compositor->manager, viewer->missing, viewer->target,
                                     pwr_flow_control_is_slow(&viewer->window)))
            pwr_fail_for_scratch_memory(pwr_viewer_fail(viewer));
    }
    if (!pwr_tile_manager_schedule(compositor->manager))
        due = MIN(due, now + MEMORY_RETRY_TIME);
    set_timer(compositor, due, now);

    for (GList *link = compositor->busy.head, *next; link; link = next) {
        struct pwr_viewer *viewer = link->data;
        next = link->next;
        if (!viewer->woken && (viewer->failure || pwr_viewer_has_update(viewer))) {
            viewer->woken = true;
            viewer->progress_at = now;
            viewer->wake(viewer->user);
        }
        if (is_settled(viewer))
            pwr_viewer_rest(viewer);
    }
}

static void finish_pump(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    if (compositor->manager)
        pump(compositor);
    pwr_release(compositor);
}

static void run_compare(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    pwr_tree_compare(compositor->comparing, compositor->newest, compositor->find_damage, task);
}

static void start_compare(struct pwr_compositor *compositor)
{
    if (compositor->comparing || !compositor->waiting)
        return;
    compositor->comparing = g_steal_pointer(&compositor->waiting);
    compositor->find_damage =
        compositor->viewers.length > 0 || compositor->manager->store.memory.count > 0;
    submit(compositor, &compositor->compare, 0);
}

static void finish_compare(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    struct pwr_tree *tree = g_steal_pointer(&compositor->comparing);
    if (compositor->manager && !pwr_task_is_cancelled(task)) {
        pwr_tree_inherit_tilings(tree, compositor->newest);
        pwr_release(compositor->newest);
        compositor->newest = pwr_retain(tree);
        for (GList *link = compositor->viewers.head; link; link = link->next)
            pwr_viewer_stir(link->data);
        pump(compositor);
        start_compare(compositor);
    }
    pwr_release(tree);
    pwr_release(compositor);
}

static void manager_changed(void *user, bool decoded)
{
    struct pwr_compositor *compositor = user;
    for (GList *link = compositor->busy.head; decoded && link; link = link->next) {
        struct pwr_viewer *viewer = link->data;
        if (viewer->has_checker_imaged)
            viewer->bind_at = 0;
    }
    pwr_compositor_request_pump(compositor);
}

struct pwr_compositor *pwr_compositor_create(const struct pwr_compositor_params *params)
{
    struct pwr_compositor *compositor = pwr_object_create(sizeof *compositor, finish_compositor);
    compositor->params = *params;
    if (params->stall_timeout_microseconds == 0)
        compositor->params.stall_timeout_microseconds = DEFAULT_STALL_TIMEOUT;
    compositor->manager = pwr_tile_manager_create(params, manager_changed, compositor);
    compositor->compare = (struct pwr_task){.run = run_compare,
                                            .finish = finish_compare,
                                            .user = compositor,
                                            .priority = PWR_PRIORITY_DAMAGE,
                                            .stage = PWR_STAGE_DAMAGE};
    compositor->pump = (struct pwr_task){.finish = finish_pump, .user = compositor};
    compositor->timer = compositor->pump;
    return compositor;
}

void pwr_compositor_destroy(struct pwr_compositor *compositor)
{
    if (!compositor)
        return;
    pwr_task_cancel(&compositor->compare);
    pwr_task_cancel(&compositor->timer);
    pwr_tile_manager_close(g_steal_pointer(&compositor->manager));
    pwr_release(compositor);
}

void pwr_compositor_set_scene(struct pwr_compositor *compositor, const struct pwr_scene *scene,
                              uint32_t commit)
{
    pwr_release(compositor->waiting);
    compositor->waiting =
        pwr_tree_create(scene, ++compositor->serial, commit, compositor->manager->context.tasks);
    start_compare(compositor);
}

struct pwr_compositor_counters pwr_compositor_counters(const struct pwr_compositor *compositor)
{
    const struct pwr_tile_store *store = &compositor->manager->store;
    struct pwr_compositor_counters counters = compositor->manager->counters;
    counters.evicted = store->evicted;
    counters.tiles = store->memory.count;
    counters.bytes = store->memory.bytes;
    counters.viewers = compositor->viewers.length;
    return counters;
}
