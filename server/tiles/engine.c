#include "server/tiles/engine.h"
#include "server/tiles/update.h"

#define MAX_IDLE_BUFFERS 96

static const struct pwr_tile_limits default_limits = {
    .soft_bytes = 384 << 20, .hard_bytes = 512 << 20, .count = 1 << 18};

struct pwr_tile_engine *pwr_tile_engine_create(const struct pwr_tile_engine_params *params)
{
    struct pwr_tile_engine *engine = g_new0(struct pwr_tile_engine, 1);
    engine->graph = params->graph;
    engine->backend = params->backend;
    engine->pool = pwr_pool_create(MAX_IDLE_BUFFERS + pwr_backend_tiles_in_flight(params->backend));
    engine->rasterizers = pwr_rasterizer_pool_create(
        params->backend, params->scratch_bytes ? params->scratch_bytes : SIZE_MAX);
    engine->update = pwr_update_create();
    pwr_tile_memory_init(&engine->memory, &params->limits, &default_limits);
    if (params->viewer_bytes)
        engine->memory.viewers = pwr_budget_create("viewers' memory", params->viewer_bytes, NULL);
    return engine;
}

void pwr_tile_engine_destroy(struct pwr_tile_engine *engine)
{
    if (!engine)
        return;
    pwr_release(engine->memory.viewers);
    pwr_update_destroy(engine->update);
    pwr_rasterizer_pool_destroy(engine->rasterizers);
    pwr_pool_destroy(engine->pool);
    g_free(engine);
}

struct pwr_tile_context pwr_tile_context_retain(const struct pwr_tile_context *context)
{
    return (struct pwr_tile_context){context->engine, pwr_retain(context->tasks),
                                     pwr_retain(context->cache), pwr_retain(context->budget)};
}

void pwr_tile_context_release(const struct pwr_tile_context *context)
{
    pwr_release(context->tasks);
    pwr_release(context->cache);
    pwr_release(context->budget);
}

static bool keep_going(void *user)
{
    struct pwr_raster_call *call = user;
    return pwr_rasterizer_pool_keep_going(call->rasterizers, call->task);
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
    call->rasterizers = context->engine->rasterizers;
    call->task = task;
    call->params.cache = context->cache;
    call->params.keep_going = keep_going;
    call->params.done = raster_done;
    call->params.user = call;
    pwr_task_suspend(task);
    call->exhausted =
        !pwr_rasterizer_pool_raster(call->rasterizers, task, context->budget, &call->params);
}

bool pwr_fail_for_scratch_memory(struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_BUDGET,
                    "a tile needs more scratch memory than the server and its session have left");
}
