#include "server/export/export_cell.h"

static const struct pwr_export_layer *layer_at(const struct pwr_export_cell *cell, guint index)
{
    return &g_array_index(cell->plan->layers, struct pwr_export_layer, index);
}

/* The cell has waited for its decodes, so an image that is still undecoded has failed. */
static bool check_images(struct pwr_export_cell *cell, const struct pwr_layer *layer,
                         struct pwr_scale scale, int32_t column, int32_t row)
{
    g_autoptr(GPtrArray) images = pwr_image_decodes_find(NULL, layer, scale, column, row);
    if (images)
        cell->error =
            g_memdup2(&((struct pwr_image *)images->pdata[0])->failure, sizeof *cell->error);
    return !images;
}

static void start_tile(struct pwr_export_cell *cell, const struct pwr_export_layer *layer,
                       int32_t column, int32_t row)
{
    struct pwr_irect bounds = pwr_placement_cell_bounds(&layer->placement, column, row);
    struct pwr_irect area =
        pwr_irect_intersect(pwr_irect_intersect(bounds, layer->placement.clip), cell->patch.area);
    cell->call.params = (struct pwr_tile_params){
        .records = layer->layer->records,
        .record_count = layer->layer->record_count,
        .labels = layer->layer->labels,
        .scale = layer->placement.scale,
        .column = column,
        .row = row,
        .area = {area.left - bounds.left, area.top - bounds.top, area.right - bounds.left,
                 area.bottom - bounds.top},
    };
    if (!check_images(cell, layer->layer, layer->placement.scale, column, row))
        return;
    cell->call.params.pixels = pwr_pool_take(cell->plan->context.engine->pool);
    cell->source = (struct pwr_patch){bounds, area, cell->call.params.pixels, 0};
    pwr_raster_call_start(&cell->call, &cell->task, &cell->plan->context);
}

static void blend_tile(struct pwr_export_cell *cell)
{
    struct pwr_pool *pool = cell->plan->context.engine->pool;
    if (cell->call.result.status != PWR_TILE_DRAWN)
        pwr_patch_clear(&cell->source, cell->call.result.color, pool);
    const struct pwr_export_layer *layer = layer_at(cell, cell->layer);
    if (pwr_irect_contains(layer->opaque, cell->source.area))
        pwr_patch_cover(&cell->patch, &cell->source, pool);
    else
        pwr_patch_draw(&cell->patch, &cell->source, layer->placement.alpha, pool);
    pwr_patch_clear(&cell->source, 0, pool);
}

/* Runs once at the start, and again after each tile. */
static void run(struct pwr_task *task)
{
    struct pwr_export_cell *cell = task->user;
    if (cell->call.exhausted) {
        pwr_patch_clear(&cell->source, 0, cell->plan->context.engine->pool);
        cell->error = g_new0(struct pwr_error, 1);
        pwr_fail_for_scratch_memory(cell->error);
        return;
    }
    if (cell->begun)
        blend_tile(cell);
    else if (!cell->is_covered)
        pwr_patch_fill(&cell->patch,
                       pwr_irect_intersect(cell->plan->scene_bounds, cell->patch.area),
                       cell->plan->background, cell->plan->context.engine->pool);
    cell->begun = true;

    for (; cell->layer < cell->plan->layers->len; cell->layer++, cell->tile = 0) {
        const struct pwr_export_layer *layer = layer_at(cell, cell->layer);
        struct pwr_irect tiles = pwr_placement_cells(&layer->placement, cell->patch.area);
        int32_t columns = tiles.right - tiles.left;
        if (cell->tile == columns * (tiles.bottom - tiles.top))
            continue;
        int32_t tile = cell->tile++;
        if (pwr_task_keep_going(task))
            start_tile(cell, layer, tiles.left + tile % columns, tiles.top + tile / columns);
        return;
    }
    if (cell->plan->discard)
        pwr_patch_clear(&cell->patch, 0, cell->plan->context.engine->pool);
}

static void await_decodes(struct pwr_export_cell *cell, const struct pwr_export_layer *layer)
{
    struct pwr_irect tiles = pwr_placement_cells(&layer->placement, cell->patch.area);
    for (int32_t row = tiles.top; row < tiles.bottom; row++) {
        for (int32_t column = tiles.left; column < tiles.right; column++) {
            g_autoptr(GPtrArray) images = pwr_image_decodes_find(
                cell->plan->decodes, layer->layer, layer->placement.scale, column, row);
            for (guint i = 0; images && i < images->len; i++)
                pwr_task_depend(&cell->task,
                                pwr_image_decodes_start(cell->plan->decodes, images->pdata[i],
                                                        cell->task.category, cell->task.priority));
        }
    }
}

void pwr_export_cell_start(struct pwr_export_cell *cell, const struct pwr_export_plan *plan,
                           struct pwr_irect bounds, struct pwr_irect area, uint32_t priority)
{
    *cell = (struct pwr_export_cell){
        .task = {.run = run, .user = cell, .priority = priority, .stage = PWR_STAGE_RASTER},
        .plan = plan,
        .patch = {.cell = bounds, .area = area}};
    /* It starts at the topmost layer that hides the whole cell, or else with the background. */
    for (guint index = plan->layers->len; !cell->is_covered && index-- > 0;) {
        cell->layer = index;
        cell->is_covered = pwr_irect_contains(layer_at(cell, index)->opaque, area);
        if (plan->decodes)
            await_decodes(cell, layer_at(cell, index));
    }
    pwr_task_submit(plan->context.tasks, &cell->task);
}

void pwr_export_cell_finish(struct pwr_export_cell *cell)
{
    if (cell->plan)
        pwr_patch_clear(&cell->patch, 0, cell->plan->context.engine->pool);
    g_free(cell->error);
    *cell = (struct pwr_export_cell){0};
}
