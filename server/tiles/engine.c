#include "server/tiles/engine_private.h"
#include "server/tiles/update.h"

enum {
    MOST_IDLE_BUFFERS = 96
};

static const struct pwr_tile_limits default_limits = {
    .soft_bytes = 384 << 20, .hard_bytes = 512 << 20, .count = 1 << 18};

struct pwr_tile_engine *pwr_tile_engine_create(const struct pwr_tile_engine_params *params)
{
    struct pwr_tile_engine *engine = g_new0(struct pwr_tile_engine, 1);
    engine->graph = params->graph;
    engine->backend = params->backend;
    engine->pool = pwr_pool_create(MOST_IDLE_BUFFERS);
    engine->update = pwr_update_create();
    pwr_tile_memory_init(&engine->memory, &params->limits, &default_limits);
    return engine;
}

void pwr_tile_engine_destroy(struct pwr_tile_engine *engine)
{
    if (!engine)
        return;
    pwr_update_destroy(engine->update);
    pwr_pool_destroy(engine->pool);
    g_free(engine);
}

struct pwr_tile_context pwr_tile_context_retain(const struct pwr_tile_context *context)
{
    return (struct pwr_tile_context){context->engine, pwr_retain(context->tasks),
                                     pwr_retain(context->cache)};
}

void pwr_tile_context_release(const struct pwr_tile_context *context)
{
    pwr_release(context->tasks);
    pwr_release(context->cache);
}

static void *create_rasterizer(void *backend)
{
    return pwr_rasterizer_create(backend);
}

static void destroy_rasterizer(void *rasterizer)
{
    pwr_rasterizer_destroy(rasterizer);
}

static bool keep_going(void *user)
{
    struct pwr_raster_call *call = user;
    return pwr_task_keep_going(call->task);
}

static void raster_done(void *user, const struct pwr_tile_result *result)
{
    struct pwr_raster_call *call = user;
    call->result = *result;
    pwr_task_resume(call->task);
}

void pwr_raster_call_start(struct pwr_raster_call *call, struct pwr_task *task,
                           const struct pwr_tile_context *context)
{
    static const struct pwr_worker_local rasterizer = {create_rasterizer, destroy_rasterizer};
    call->task = task;
    call->params.cache = context->cache;
    call->params.keep_going = keep_going;
    call->params.done = raster_done;
    call->params.user = call;
    pwr_task_suspend(task);
    pwr_raster_tile(pwr_task_local(task, &rasterizer, context->engine->backend), &call->params);
}
