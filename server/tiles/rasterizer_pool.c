#include "server/tiles/rasterizer_pool.h"

#include <malloc.h>
#include <pthread.h>

#include "codec/base/scratch.h"

enum {
    GRANT_STEP = 256 << 10,
    LIGHT_BYTES = 8 << 20, /* half of the pool is only for tiles that need no more */
    MAX_IDLE_BYTES = 64 << 20,
};

struct pwr_workshop {
    struct pwr_backend *backend;
    size_t pool_bytes, reserve_bytes;

    pthread_mutex_t mutex;
    pthread_cond_t returned;
    size_t pooled; /* by all benches, idle ones too */
    _Atomic(struct pwr_task *) reserve_user;
};

/* One worker's. What its meter has been granted came from the pool, the reserve and the budget. */
struct bench {
    struct pwr_scratch_meter meter;
    struct pwr_workshop *workshop;
    struct pwr_rasterizer *rasterizer; /* NULL until it is needed */
    size_t pooled, borrowed;

    struct pwr_task *task; /* with the tile in hand */
    struct pwr_budget *budget;
};

struct pwr_workshop *pwr_workshop_create(struct pwr_backend *backend, size_t scratch_bytes)
{
    struct pwr_workshop *workshop = g_new0(struct pwr_workshop, 1);
    workshop->backend = backend;
    /* The last quarter is for the allocations that a failing tile still makes. */
    workshop->pool_bytes = scratch_bytes / 4;
    workshop->reserve_bytes = scratch_bytes / 2;
    pthread_mutex_init(&workshop->mutex, NULL);
    pthread_cond_init(&workshop->returned, NULL);
    return workshop;
}

void pwr_workshop_destroy(struct pwr_workshop *workshop)
{
    pthread_cond_destroy(&workshop->returned);
    pthread_mutex_destroy(&workshop->mutex);
    g_free(workshop);
}

/* Under the mutex. */
static bool set_pooled(struct bench *bench, size_t bytes, size_t max_total)
{
    size_t all = bench->workshop->pooled - bench->pooled + bytes;
    if (all > max_total)
        return false;
    bench->workshop->pooled = all;
    bench->pooled = bytes;
    return true;
}

static void await_pool_or_reserve(struct bench *bench, size_t bytes)
{
    struct pwr_workshop *workshop = bench->workshop;
    size_t most = bytes <= LIGHT_BYTES ? workshop->pool_bytes : workshop->pool_bytes / 2;
    pthread_mutex_lock(&workshop->mutex);
    while (workshop->reserve_user != bench->task && !set_pooled(bench, bytes, most)) {
        pwr_task_step_aside(bench->task);
        if (workshop->reserve_user)
            pthread_cond_wait(&workshop->returned, &workshop->mutex);
        else
            workshop->reserve_user = bench->task;
    }
    pthread_mutex_unlock(&workshop->mutex);
}

static bool extend(struct pwr_scratch_meter *meter, size_t needed)
{
    struct bench *bench = (struct bench *)meter;
    size_t bytes = needed + GRANT_STEP;
    await_pool_or_reserve(bench, bytes);
    size_t covered = bench->pooled + bench->workshop->reserve_bytes + bench->borrowed;
    if (bytes > covered) {
        if (!bench->budget ||
            !pwr_budget_charge(bench->budget, bytes - covered, &(struct pwr_error){0}))
            return false;
        bench->borrowed += bytes - covered;
    }
    meter->granted = bytes;
    return true;
}

static void clear_bench(struct bench *bench)
{
    pwr_rasterizer_destroy(g_steal_pointer(&bench->rasterizer));
    pwr_release(g_steal_pointer(&bench->meter.held));
}

static void *create_bench(void *workshop)
{
    struct bench *bench = g_new(struct bench, 1);
    *bench = (struct bench){.meter.extend = extend, .workshop = workshop};
    return bench;
}

static void destroy_bench(void *bench)
{
    clear_bench(bench);
    g_free(bench);
}

/* Fresh memory is slow, so a rasterizer stays for the next tile unless others may need the room. */
static bool may_stay(struct bench *bench)
{
    struct pwr_workshop *workshop = bench->workshop;
    size_t held = bench->meter.held->used;
    pthread_mutex_lock(&workshop->mutex);
    bool stays = workshop->reserve_user != bench->task && held <= MAX_IDLE_BYTES &&
                 set_pooled(bench, MIN(held + GRANT_STEP, bench->pooled), workshop->pool_bytes / 4);
    pthread_mutex_unlock(&workshop->mutex);
    return stays;
}

static void give_back(struct bench *bench)
{
    struct pwr_workshop *workshop = bench->workshop;
    clear_bench(bench);
    /* Each thread's heap would otherwise stay as large as its largest tile. */
    if (bench->meter.granted > LIGHT_BYTES)
        malloc_trim(0);
    pwr_budget_refund(bench->budget, bench->borrowed);
    bench->borrowed = 0;

    pthread_mutex_lock(&workshop->mutex);
    set_pooled(bench, 0, SIZE_MAX);
    if (workshop->reserve_user == bench->task)
        workshop->reserve_user = NULL;
    pthread_cond_broadcast(&workshop->returned);
    pthread_mutex_unlock(&workshop->mutex);
}

bool pwr_workshop_raster(struct pwr_workshop *workshop, struct pwr_task *task,
                         struct pwr_budget *budget, const struct pwr_tile_params *params)
{
    static const struct pwr_worker_local benches = {create_bench, destroy_bench};
    struct bench *bench = pwr_task_local(task, &benches, workshop);
    if (!bench->rasterizer) {
        bench->rasterizer = pwr_rasterizer_create(workshop->backend);
        bench->meter.held = pwr_budget_create("scratch", SIZE_MAX, NULL);
    }
    bench->task = task;
    bench->budget = budget;
    bench->meter.granted = bench->pooled;

    pwr_scratch_use_meter(&bench->meter);
    pwr_raster_tile(bench->rasterizer, params);
    bool enough = !pwr_scratch_exhausted;
    pwr_scratch_use_meter(NULL);
    if (!may_stay(bench))
        give_back(bench);
    return enough;
}

bool pwr_workshop_keep_going(struct pwr_workshop *workshop, struct pwr_task *task)
{
    /* The reserve's user must not wait for a place that tiles which wait for it may be holding. */
    return !pwr_scratch_exhausted &&
           (workshop->reserve_user == task ? pwr_task_step_aside(task) : pwr_task_keep_going(task));
}
