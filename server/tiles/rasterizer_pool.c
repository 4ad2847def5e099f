#include "server/tiles/rasterizer_pool.h"

#include <malloc.h>
#include <pthread.h>

#include "codec/base/scratch.h"

enum {
    GRANT_STEP = 256 << 10,
    LIGHT_BYTES = 8 << 20, /* half of the pool is only for tiles that need no more */
    MAX_IDLE_BYTES = 64 << 20,
};

struct pwr_rasterizer_pool {
    struct pwr_backend *backend;
    size_t pool_bytes, reserve_bytes;

    pthread_mutex_t mutex;
    pthread_cond_t returned;
    size_t pooled; /* by all workers, idle ones too */
    _Atomic(struct pwr_task *) reserve_user;
    _Atomic(struct pwr_budget *) lender; /* that the reserve's user has borrowed from, or NULL */
    atomic_bool recalled;
};

/* One worker's. What its meter has been granted came from the pool, the reserve and the budget. */
struct worker_scratch {
    struct pwr_scratch_meter meter;
    struct pwr_rasterizer_pool *rasterizers;
    struct pwr_rasterizer *rasterizer; /* NULL until it is needed */
    size_t pooled, borrowed;

    struct pwr_task *task; /* whose tile is being drawn */
    struct pwr_budget *budget;
};

struct pwr_rasterizer_pool *pwr_rasterizer_pool_create(struct pwr_backend *backend,
                                                       size_t scratch_bytes)
{
    struct pwr_rasterizer_pool *rasterizers = g_new0(struct pwr_rasterizer_pool, 1);
    rasterizers->backend = backend;
    /* The last quarter is for the allocations that a failing tile still makes. */
    rasterizers->pool_bytes = scratch_bytes / 4;
    rasterizers->reserve_bytes = scratch_bytes / 2;
    pthread_mutex_init(&rasterizers->mutex, NULL);
    pthread_cond_init(&rasterizers->returned, NULL);
    return rasterizers;
}

void pwr_rasterizer_pool_destroy(struct pwr_rasterizer_pool *rasterizers)
{
    pthread_cond_destroy(&rasterizers->returned);
    pthread_mutex_destroy(&rasterizers->mutex);
    g_free(rasterizers);
}

/* Under the mutex. */
static bool set_pooled(struct worker_scratch *scratch, size_t bytes, size_t max_total)
{
    size_t all = scratch->rasterizers->pooled - scratch->pooled + bytes;
    if (all > max_total)
        return false;
    scratch->rasterizers->pooled = all;
    scratch->pooled = bytes;
    return true;
}

static void await_pool_or_reserve(struct worker_scratch *scratch, size_t bytes)
{
    struct pwr_rasterizer_pool *rasterizers = scratch->rasterizers;
    size_t most = bytes <= LIGHT_BYTES ? rasterizers->pool_bytes : rasterizers->pool_bytes / 2;
    pthread_mutex_lock(&rasterizers->mutex);
    while (rasterizers->reserve_user != scratch->task && !set_pooled(scratch, bytes, most)) {
        pwr_task_release_slot(scratch->task);
        if (rasterizers->reserve_user)
            pthread_cond_wait(&rasterizers->returned, &rasterizers->mutex);
        else
            rasterizers->reserve_user = scratch->task;
    }
    pthread_mutex_unlock(&rasterizers->mutex);
}

static bool extend(struct pwr_scratch_meter *meter, size_t needed)
{
    struct worker_scratch *scratch = (struct worker_scratch *)meter;
    size_t bytes = needed + GRANT_STEP;
    await_pool_or_reserve(scratch, bytes);
    size_t covered = scratch->pooled + scratch->rasterizers->reserve_bytes + scratch->borrowed;
    if (bytes > covered) {
        if (!scratch->budget ||
            !pwr_budget_charge(scratch->budget, bytes - covered, &(struct pwr_error){0}))
            return false;
        scratch->borrowed += bytes - covered;
        scratch->rasterizers->lender = scratch->budget;
    }
    meter->granted = bytes;
    return true;
}

static void clear_scratch(struct worker_scratch *scratch)
{
    pwr_rasterizer_destroy(g_steal_pointer(&scratch->rasterizer));
    pwr_release(g_steal_pointer(&scratch->meter.held));
}

static void *create_scratch(void *rasterizers)
{
    struct worker_scratch *scratch = g_new(struct worker_scratch, 1);
    *scratch = (struct worker_scratch){.meter.extend = extend, .rasterizers = rasterizers};
    return scratch;
}

static void destroy_scratch(void *scratch)
{
    clear_scratch(scratch);
    g_free(scratch);
}

/* Fresh memory is slow, so a rasterizer stays for the next tile unless others may need the room. */
static bool may_keep_rasterizer(struct worker_scratch *scratch)
{
    struct pwr_rasterizer_pool *rasterizers = scratch->rasterizers;
    size_t held = scratch->meter.held->used;
    pthread_mutex_lock(&rasterizers->mutex);
    bool stays =
        rasterizers->reserve_user != scratch->task && held <= MAX_IDLE_BYTES &&
        set_pooled(scratch, MIN(held + GRANT_STEP, scratch->pooled), rasterizers->pool_bytes / 4);
    pthread_mutex_unlock(&rasterizers->mutex);
    return stays;
}

static void release_scratch(struct worker_scratch *scratch)
{
    struct pwr_rasterizer_pool *rasterizers = scratch->rasterizers;
    clear_scratch(scratch);
    /* Each thread's heap would otherwise stay as large as its largest tile. */
    if (scratch->meter.granted > LIGHT_BYTES)
        malloc_trim(0);
    pwr_budget_refund(scratch->budget, scratch->borrowed);
    scratch->borrowed = 0;

    pthread_mutex_lock(&rasterizers->mutex);
    set_pooled(scratch, 0, SIZE_MAX);
    if (rasterizers->reserve_user == scratch->task) {
        rasterizers->reserve_user = NULL;
        rasterizers->lender = NULL;
        rasterizers->recalled = false;
    }
    pthread_cond_broadcast(&rasterizers->returned);
    pthread_mutex_unlock(&rasterizers->mutex);
}

bool pwr_rasterizer_pool_raster(struct pwr_rasterizer_pool *rasterizers, struct pwr_task *task,
                                struct pwr_budget *budget, const struct pwr_tile_params *params)
{
    static const struct pwr_worker_local per_worker = {create_scratch, destroy_scratch};
    struct worker_scratch *scratch = pwr_task_local(task, &per_worker, rasterizers);
    if (!scratch->rasterizer) {
        scratch->rasterizer = pwr_rasterizer_create(rasterizers->backend);
        scratch->meter.held = pwr_budget_create("scratch", SIZE_MAX, NULL);
    }
    scratch->task = task;
    scratch->budget = budget;
    scratch->meter.granted = scratch->pooled;

    pwr_scratch_use_meter(&scratch->meter);
    pwr_raster_tile(scratch->rasterizer, params);
    bool enough = !pwr_scratch_exhausted;
    pwr_scratch_use_meter(NULL);
    if (!may_keep_rasterizer(scratch))
        release_scratch(scratch);
    return enough;
}

bool pwr_rasterizer_pool_recall(struct pwr_rasterizer_pool *rasterizers,
                                const struct pwr_budget *budget)
{
    pthread_mutex_lock(&rasterizers->mutex);
    bool is_lent = rasterizers->lender && (!budget || rasterizers->lender == budget);
    if (is_lent)
        rasterizers->recalled = true;
    pthread_mutex_unlock(&rasterizers->mutex);
    return is_lent;
}

bool pwr_rasterizer_pool_keep_going(struct pwr_rasterizer_pool *rasterizers, struct pwr_task *task)
{
    if (rasterizers->reserve_user == task && rasterizers->recalled)
        pwr_scratch_exhausted = true;
    /* The reserve's user must not yield: tiles that wait for it may hold every worker slot. */
    return !pwr_scratch_exhausted &&
           (rasterizers->reserve_user == task ? pwr_task_release_slot(task)
                                              : pwr_task_keep_going(task));
}
