#include "raster/prepare/walk_plan.h"

#include "raster/prepare/canvas/rasterizer.h"

/* A view of tiles that are larger than this would only push its own plans out of the cache. */
#define MAX_PART_BYTES (8 << 20)

static struct pwr_object_cache *cache_of(const struct pwr_scope *scope)
{
    return scope->canvas->rasterizer->tile->cache->geometry;
}

void pwr_plan_key_init(struct pwr_plan_key *key, const struct pwr_scope *scope)
{
    const struct pwr_scope *owner = scope->parent;
    while (owner && pwr_scope_draw(owner)->kind != PWR_DRAW_RECORD)
        owner = owner->parent;
    const struct pwr_canvas_params *canvas = &scope->canvas->params;
    *key = (struct pwr_plan_key){owner ? pwr_scope_draw(owner)->record->object.serial : 0,
                                 scope->list,
                                 scope->matrix,
                                 scope->list->follows_zoom ? scope->canvas->screen
                                                           : (struct pwr_screen){.zoom = 0},
                                 scope->frame,
                                 canvas->width,
                                 canvas->height,
                                 canvas->reduction,
                                 pwr_clip_stack_resolve(scope->canvas)->scissor,
                                 scope->canvas->stream->max_run_cost};
}

const struct pwr_walk_plan *pwr_walk_plan_find(const struct pwr_scope *scope,
                                               const struct pwr_plan_key *key)
{
    return key->record ? pwr_object_cache_find(cache_of(scope), key, sizeof *key) : NULL;
}

struct pwr_plan_recorder pwr_plan_recorder_begin(const struct pwr_scope *scope)
{
    return (struct pwr_plan_recorder){scope, .first_step = scope->canvas->rasterizer->steps.count};
}

void pwr_plan_recorder_add(struct pwr_plan_recorder *recorder, struct pwr_plan_step step)
{
    recorder->part_bytes += step.part ? step.part->buffer->size : 0;
    if (recorder->part_bytes > MAX_PART_BYTES)
        return;
    if (step.part) {
        pwr_scratch_borrow(recorder->part_bytes);
        pwr_retain(step.part);
    }
    *pwr_array_push(&recorder->scope->canvas->rasterizer->steps) = step;
}

static void finish_plan(void *object)
{
    const struct pwr_walk_plan *plan = object;
    for (uint32_t i = 0; i < plan->step_count; i++)
        pwr_release(plan->steps[i].part);
}

void pwr_plan_recorder_end(const struct pwr_plan_recorder *recorder, const struct pwr_plan_key *key)
{
    struct pwr_rasterizer *rasterizer = recorder->scope->canvas->rasterizer;
    uint32_t count = rasterizer->steps.count - recorder->first_step;
    rasterizer->steps.count = recorder->first_step;
    if (recorder->part_bytes == 0 || count == 0)
        return;
    size_t size = sizeof(struct pwr_walk_plan) + count * sizeof(struct pwr_plan_step);
    struct pwr_walk_plan *plan = pwr_object_create(size, finish_plan);
    plan->step_count = count;
    memcpy(plan->steps, rasterizer->steps.items + recorder->first_step,
           count * sizeof *plan->steps);
    if (key->record && recorder->part_bytes <= MAX_PART_BYTES &&
        !pwr_rasterizer_is_stopped(rasterizer))
        pwr_object_cache_add(cache_of(recorder->scope), key, sizeof *key, plan,
                             size + recorder->part_bytes);
    pwr_release(plan);
}
