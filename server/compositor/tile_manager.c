#include "server/compositor/tile_manager.h"

#include "server/tiles/job.h"
#include "server/tiles/preview_job.h"

/* Jobs in flight: a viewport's worth of visible ones, and few others, to leave little to cancel. */
enum {
    MIN_VISIBLE_JOBS = 64,
    MIN_PREPAINT_JOBS = 8,
    JOBS_PER_THREAD = 4,
    MAX_DEMANDS = 2048, /* of one viewer in one round: more than can be in flight */
};

/* The most urgent claim on a tile that is not ready. */
struct demand {
    uint32_t priority;
    const struct pwr_slot *slot;
    const struct pwr_tree *tree;
    bool thorough; /* some viewer that wants it has a slow link */
};

static void finish_manager(void *object)
{
    struct pwr_tile_manager *manager = object;
    pwr_tile_store_finish(&manager->store);
    g_array_unref(manager->demands);
    pwr_tile_context_release(&manager->context);
}

struct pwr_tile_manager *pwr_tile_manager_create(const struct pwr_tile_context *context,
                                                 const struct pwr_tile_limits *limits,
                                                 const struct pwr_tile_manager_client *client,
                                                 void *user)
{
    struct pwr_tile_manager *manager = pwr_object_create(sizeof *manager, finish_manager);
    manager->context = pwr_tile_context_retain(context);
    pwr_tile_store_init(&manager->store, limits, &context->engine->memory);
    manager->decodes = pwr_image_decodes_create(context->tasks, client->did_decode_image, user);
    manager->client = client;
    manager->user = user;
    manager->demands = g_array_new(false, false, sizeof(struct demand));
    manager->round = 1;
    return manager;
}

void pwr_tile_manager_close(struct pwr_tile_manager *manager)
{
    manager->client = NULL;
    /* The jobs first, so that none runs without its images. */
    for (GList *link = manager->jobs.head; link; link = link->next)
        pwr_task_cancel(&((struct pwr_tile_job *)link->data)->task);
    pwr_image_decodes_close(g_steal_pointer(&manager->decodes));
    pwr_release(manager);
}

bool pwr_tile_manager_demand(struct pwr_tile_manager *manager, const GPtrArray *missing,
                             const struct pwr_tree *tree, bool slow_link)
{
    static const uint32_t priorities[PWR_BIN_COUNT] = {PWR_PRIORITY_NOW, PWR_PRIORITY_SOON,
                                                       PWR_PRIORITY_EVENTUALLY};
    for (guint i = 0, count = 0; i < missing->len && count < MAX_DEMANDS; i++) {
        const struct pwr_slot *slot = missing->pdata[i];
        struct pwr_tile *tile = slot->wanted;
        if (tile->too_large && !pwr_slot_is_essential(slot))
            continue;
        if (tile->too_large && tile->round + 1 == manager->round)
            return false;
        tile->too_large = false; /* if it failed earlier, there may be more memory now */
        if (tile->ready)
            continue;
        count++;
        /* Ranking by place in each viewer's own queue lets the viewers take turns. */
        struct demand demand = {priorities[slot->bin] + i, slot, tree, slow_link};
        if (tile->round != manager->round) {
            tile->round = manager->round;
            tile->demand = manager->demands->len;
            g_array_append_val(manager->demands, demand);
        }
        struct demand *merged = &g_array_index(manager->demands, struct demand, tile->demand);
        demand.thorough = merged->thorough |= slow_link;
        if (demand.priority < merged->priority)
            *merged = demand;
    }
    return true;
}

static void finish_job(struct pwr_task *task)
{
    struct pwr_tile_job *job = task->user;
    struct pwr_tile_manager *manager = job->owner;
    struct pwr_tile_counters *counters = &manager->store.counters;
    counters->cancelled += !job->done;
    counters->rasterized += job->done;
    counters->partial += job->done && job->partial && !job->call.params.append;
    counters->appended += job->done && job->call.params.append;
    counters->encoded += job->forms.exact != NULL;
    counters->encode_nanoseconds += job->encode_nanoseconds;
    g_queue_unlink(&manager->jobs, &job->link);
    pwr_tile_job_finish(job);
    if (manager->client)
        manager->client->did_finish_job(manager->user);
    pwr_release(manager);
}

static void finish_preview(struct pwr_task *task)
{
    struct pwr_preview_job *job = task->user;
    struct pwr_tile_manager *manager = job->owner;
    pwr_preview_job_finish(job);
    if (manager->client)
        manager->client->did_finish_job(manager->user);
    pwr_release(manager);
}

void pwr_tile_manager_start_preview(struct pwr_tile_manager *manager, const struct pwr_slot *slot)
{
    if (slot->wanted->rounding != PWR_ROUNDING_UNTRIED)
        return;
    struct pwr_preview_job *job = pwr_preview_job_create(slot->wanted);
    bool visible = slot->bin == PWR_BIN_NOW;
    job->owner = pwr_retain(manager);
    job->task.finish = finish_preview;
    /* Never in the background, since the tile may come into view while it waits. */
    job->task.category = PWR_TASK_FOREGROUND;
    job->task.priority = visible ? PWR_PRIORITY_PREVIEW : PWR_PRIORITY_SOON;
    pwr_task_submit(manager->context.tasks, &job->task);
}

static enum pwr_task_category category_of(const struct demand *demand)
{
    return demand->slot->bin == PWR_BIN_NOW ? PWR_TASK_FOREGROUND : PWR_TASK_BACKGROUND;
}

/* Starts or hurries the decodes that the tile needs, and makes `task`, if any, wait for them. */
static void start_decodes(struct pwr_tile_manager *manager, const struct demand *demand,
                          struct pwr_task *task)
{
    const struct pwr_slot *slot = demand->slot;
    bool checker_imaged = slot->wanted->checker_imaged;
    if (!demand->tree->undecoded || (checker_imaged && slot->low_resolution))
        return;
    g_autoptr(GPtrArray) images =
        pwr_image_decodes_find(manager->decodes, &demand->tree->scene->layers[slot->layer],
                               slot->cell->tiling->scale, slot->cell->column, slot->cell->row);
    for (guint i = 0; images && i < images->len; i++) {
        if (checker_imaged && pwr_image_is_slow(images->pdata[i]))
            continue;
        struct pwr_task *decode = pwr_image_decodes_start(manager->decodes, images->pdata[i],
                                                          category_of(demand), demand->priority);
        if (task)
            pwr_task_depend(task, decode);
    }
}

static void start_job(struct pwr_tile_manager *manager, const struct demand *demand)
{
    const struct pwr_slot *slot = demand->slot;
    struct pwr_tile_job *job =
        pwr_tile_job_create(&manager->context, slot->wanted, demand->tree, slot->layer);
    job->owner = pwr_retain(manager);
    job->thorough = demand->thorough;
    job->task.finish = finish_job;
    job->task.category = category_of(demand);
    job->task.priority = demand->priority;
    g_queue_push_tail_link(&manager->jobs, &job->link);
    start_decodes(manager, demand, &job->task);
    pwr_task_submit(manager->context.tasks, &job->task);
}

/* Brings the jobs in flight into line with the demand, and counts them by category. */
static void review_jobs(struct pwr_tile_manager *manager, int counts[PWR_TASK_CATEGORY_COUNT])
{
    for (GList *link = manager->jobs.head; link; link = link->next) {
        struct pwr_tile_job *job = link->data;
        if (job->tile->round != manager->round) {
            if (!pwr_task_is_cancelled(&job->task))
                pwr_task_cancel(&job->task);
            continue;
        }
        const struct demand *demand =
            &g_array_index(manager->demands, struct demand, job->tile->demand);
        if (category_of(demand) < job->task.category || pwr_task_is_cancelled(&job->task))
            start_decodes(manager, demand, NULL);
        pwr_task_reprioritize(&job->task, category_of(demand), demand->priority);
        counts[category_of(demand)]++;
    }
}

static int compare_demands(const void *first, const void *second)
{
    const struct demand *a = first;
    const struct demand *b = second;
    return (a->priority > b->priority) - (a->priority < b->priority);
}

bool pwr_tile_manager_schedule(struct pwr_tile_manager *manager)
{
    PWR_ASSERT_SERVICE_THREAD();
    /* A job may evict the tiles that rank below this. */
    static const enum pwr_eviction_priority eviction_priorities[PWR_BIN_COUNT] = {
        PWR_EVICTION_AWAITED, PWR_EVICTION_SOON, PWR_EVICTION_EVENTUALLY};
    const struct pwr_tile_engine *engine = manager->context.engine;
    int busy = JOBS_PER_THREAD * pwr_task_graph_threads(engine->graph);
    int visible = busy + pwr_backend_tiles_in_flight(engine->backend);
    const int most[PWR_TASK_CATEGORY_COUNT] = {MAX(visible, MIN_VISIBLE_JOBS),
                                               MAX(busy, MIN_PREPAINT_JOBS)};
    int counts[PWR_TASK_CATEGORY_COUNT] = {0};
    review_jobs(manager, counts);

    bool enough_memory = true;
    g_array_sort(manager->demands, compare_demands);
    for (guint i = 0; i < manager->demands->len; i++) {
        const struct demand *demand = &g_array_index(manager->demands, struct demand, i);
        enum pwr_task_category category = category_of(demand);
        if (demand->slot->wanted->job)
            continue;
        if (counts[category]++ >= most[category])
            break;
        if (!pwr_tile_store_make_room(&manager->store, eviction_priorities[demand->slot->bin])) {
            enough_memory = demand->slot->bin != PWR_BIN_NOW;
            break;
        }
        start_job(manager, demand);
    }
    g_array_set_size(manager->demands, 0);
    manager->round++;
    return enough_memory;
}
