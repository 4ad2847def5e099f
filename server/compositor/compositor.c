#include "server/compositor/compositor.h"

#include "server/compositor/tile_manager.h"
#include "server/tiles/job.h"

/* Microseconds. */
enum {
    DEFAULT_STALL_TIMEOUT = 5000000,
    MEMORY_RETRY_TIME = 50000, /* other sessions do not tell this one when they free memory */
};

/* A counted object, which its tasks keep alive. */
struct pwr_compositor {
    struct pwr_object object;
    struct pwr_compositor_params params;
    struct pwr_tile_manager *manager; /* NULL once it is destroyed */
    struct pwr_viewer_group group;    /* the compositor owns the reference to its newest tree */

    struct pwr_tree *comparing; /* with the newest tree, on a worker */
    struct pwr_tree *waiting;   /* for that to end; a later scene replaces it */
    bool find_damage;

    struct pwr_task compare, prepare, timer;
    int64_t timer_due;
};

static void finish_compositor(void *object)
{
    struct pwr_compositor *compositor = object;
    pwr_release(compositor->group.newest);
    pwr_release(compositor->waiting);
}

static void submit(struct pwr_compositor *compositor, struct pwr_task *task, int64_t microseconds)
{
    pwr_retain(compositor);
    pwr_task_submit_after(compositor->manager->context.tasks, task, microseconds);
}

static void request_prepare_tiles(void *user)
{
    struct pwr_compositor *compositor = user;
    if (!pwr_task_is_pending(&compositor->prepare))
        submit(compositor, &compositor->prepare, 0);
}

static void set_timer(struct pwr_compositor *compositor, int64_t due, int64_t now)
{
    /* A cancelled timer prepares tiles too, and so comes back here to be set again. */
    if (pwr_task_is_pending(&compositor->timer)) {
        if (due < compositor->timer_due)
            pwr_task_cancel(&compositor->timer);
    } else if (due != G_MAXINT64) {
        compositor->timer_due = due;
        submit(compositor, &compositor->timer, due - now);
    }
}

static void prepare_tiles(struct pwr_compositor *compositor)
{
    int64_t now = g_get_monotonic_time();
    int64_t due = pwr_viewer_group_refresh(&compositor->group, now);
    pwr_tile_store_yield_to_viewers(&compositor->manager->store);
    if (!pwr_tile_manager_schedule(compositor->manager))
        due = MIN(due, now + MEMORY_RETRY_TIME);
    set_timer(compositor, due, now);
    pwr_viewer_group_notify(&compositor->group, now);
}

static void finish_prepare_tiles(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    if (compositor->manager)
        prepare_tiles(compositor);
    pwr_release(compositor);
}

static void run_compare(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    pwr_tree_compare(compositor->comparing, compositor->group.newest, compositor->find_damage,
                     task);
}

static void start_compare(struct pwr_compositor *compositor)
{
    if (compositor->comparing || !compositor->waiting)
        return;
    compositor->comparing = g_steal_pointer(&compositor->waiting);
    compositor->find_damage =
        compositor->group.viewers.length > 0 || compositor->manager->store.memory.count > 0;
    submit(compositor, &compositor->compare, 0);
}

static void finish_compare(struct pwr_task *task)
{
    struct pwr_compositor *compositor = task->user;
    struct pwr_tree *tree = g_steal_pointer(&compositor->comparing);
    if (compositor->manager && !pwr_task_is_cancelled(task)) {
        pwr_tree_inherit_tilings(tree, compositor->group.newest);
        pwr_release(compositor->group.newest);
        compositor->group.newest = pwr_retain(tree);
        pwr_viewer_group_did_commit(&compositor->group);
        prepare_tiles(compositor);
        start_compare(compositor);
    }
    pwr_release(tree);
    pwr_release(compositor);
}

static void did_decode_image(void *user)
{
    struct pwr_compositor *compositor = user;
    pwr_viewer_group_did_decode_image(&compositor->group);
    request_prepare_tiles(compositor);
}

static bool demand_tiles(void *user, const GPtrArray *missing, const struct pwr_tree *tree,
                         bool slow_link)
{
    const struct pwr_compositor *compositor = user;
    return pwr_tile_manager_demand(compositor->manager, missing, tree, slow_link);
}

static void demand_preview(void *user, const struct pwr_slot *slot)
{
    const struct pwr_compositor *compositor = user;
    pwr_tile_manager_start_preview(compositor->manager, slot);
}

static void did_receive_input(void *user, const Pwr__InputEvent *event)
{
    const struct pwr_compositor *compositor = user;
    if (compositor->params.input)
        compositor->params.input(compositor->params.user, event);
}

static const struct pwr_tile_manager_client manager_client = {request_prepare_tiles,
                                                              did_decode_image};
static const struct pwr_viewer_client viewer_client = {request_prepare_tiles, demand_tiles,
                                                       demand_preview, did_receive_input};

struct pwr_compositor *pwr_compositor_create(const struct pwr_compositor_params *params)
{
    struct pwr_compositor *compositor = pwr_object_create(sizeof *compositor, finish_compositor);
    compositor->params = *params;
    compositor->manager =
        pwr_tile_manager_create(&params->context, &params->limits, &manager_client, compositor);
    compositor->group = (struct pwr_viewer_group){
        .client = &viewer_client,
        .user = compositor,
        .context = &compositor->manager->context,
        .store = &compositor->manager->store,
        .decodes = compositor->manager->decodes,
        .text = pwr_text_service_create(params->context.tasks, params->context.budget),
        .picker =
            pwr_picker_create(params->context.tasks, pwr_viewer_group_did_pick, &compositor->group),
        .stall_timeout = params->stall_timeout ? params->stall_timeout : DEFAULT_STALL_TIMEOUT,
    };
    compositor->compare = (struct pwr_task){.run = run_compare,
                                            .finish = finish_compare,
                                            .user = compositor,
                                            .priority = PWR_PRIORITY_DAMAGE,
                                            .stage = PWR_STAGE_DAMAGE};
    compositor->prepare = (struct pwr_task){.finish = finish_prepare_tiles, .user = compositor};
    compositor->timer = compositor->prepare;
    return compositor;
}

void pwr_compositor_destroy(struct pwr_compositor *compositor)
{
    if (!compositor)
        return;
    pwr_task_cancel(&compositor->compare);
    pwr_task_cancel(&compositor->timer);
    pwr_picker_destroy(g_steal_pointer(&compositor->group.picker));
    pwr_text_service_destroy(g_steal_pointer(&compositor->group.text));
    pwr_tile_manager_close(g_steal_pointer(&compositor->manager));
    pwr_release(compositor);
}

void pwr_compositor_set_scene(struct pwr_compositor *compositor, const struct pwr_scene *scene,
                              uint32_t commit)
{
    PWR_ASSERT_SERVICE_THREAD();
    pwr_text_service_set_scene(compositor->group.text, scene);
    pwr_release(compositor->waiting);
    compositor->waiting = pwr_tree_create(scene, ++compositor->group.last_serial, commit,
                                          compositor->manager->context.tasks);
    start_compare(compositor);
}

void pwr_compositor_drop_scene(struct pwr_compositor *compositor)
{
    /* A blank tree ends the old one's tiles in the usual way, but no viewer takes it. */
    struct pwr_scene *blank = pwr_scene_create(0);
    pwr_compositor_set_scene(compositor, blank, 0);
    pwr_release(blank);
    compositor->group.min_serial = compositor->group.last_serial + 1;
}

/* Cancels the jobs of trees that no viewer has any more. Returns true while there are any. */
static bool cancel_orphaned_jobs(struct pwr_compositor *compositor)
{
    bool any = false;
    for (GList *link = compositor->manager->jobs.head; link; link = link->next) {
        struct pwr_tile_job *job = link->data;
        if (job->tree == compositor->group.newest ||
            pwr_viewer_group_has_target(&compositor->group, job->tree))
            continue;
        pwr_task_cancel(&job->task);
        any = true;
    }
    return any;
}

bool pwr_compositor_release_old_tree(struct pwr_compositor *compositor, bool snapshots_too)
{
    return cancel_orphaned_jobs(compositor) || compositor->comparing ||
           pwr_viewer_group_release_old_tree(&compositor->group, snapshots_too);
}

struct pwr_tile_counters pwr_compositor_counters(const struct pwr_compositor *compositor)
{
    const struct pwr_tile_store *store = &compositor->manager->store;
    struct pwr_tile_counters counters = store->counters;
    counters.tiles = store->memory.count;
    counters.bytes = store->memory.bytes;
    counters.viewers = compositor->group.viewers.length;
    return counters;
}

struct pwr_text_service *pwr_compositor_text(const struct pwr_compositor *compositor)
{
    return compositor->group.text;
}

struct pwr_viewer_group *pwr_compositor_viewers(struct pwr_compositor *compositor)
{
    return &compositor->group;
}
