#include "server/tiles/preview_job.h"

#include "server/tiles/job.h"
#include "server/tiles/tiling.h"

static void run(struct pwr_task *task)
{
    struct pwr_preview_job *job = task->user;
    int64_t start = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    job->preview = pwr_tile_encode_rounded(pwr_task_tile_encoder(task), job->exact);
    job->nanoseconds = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

struct pwr_preview_job *pwr_preview_job_create(struct pwr_tile *tile)
{
    struct pwr_preview_job *job = g_new(struct pwr_preview_job, 1);
    *job = (struct pwr_preview_job){
        .task = {.run = run, .user = job, .stage = PWR_STAGE_ENCODE},
        .tile = pwr_tile_retain(tile),
        .exact = pwr_retain(tile->resource->encoding),
    };
    tile->rounding = PWR_ROUNDING_STARTED;
    return job;
}

void pwr_preview_job_finish(struct pwr_preview_job *job)
{
    struct pwr_tile *tile = job->tile;
    tile->cell->tiling->store->counters.encode_nanoseconds += job->nanoseconds;
    if (tile->rounding == PWR_ROUNDING_STARTED &&
        XXH128_isEqual(tile->resource->hash, job->exact->hash))
        pwr_tile_set_rounded(tile, g_steal_pointer(&job->preview));
    pwr_release(job->preview);
    pwr_release(job->exact);
    pwr_tile_release(tile);
    g_free(job);
}
