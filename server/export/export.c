#include "server/export/export.h"

#include "raster/composite/opaque.h"
#include "server/export/export_cell.h"
#include "server/tiles/priority.h"

enum {
    CELLS_AHEAD_PER_THREAD = 8,
    CELLS_AHEAD_WITHOUT_WRITER = 64,
    MAX_CELLS_FOR_TWO_BANDS = 512,
    SLICE_PIXELS = 1 << 20, /* written between two calls of `wrote` */
};

struct result {
    bool done;
    struct pwr_error error;
};

/* A band is a row of cells. The cells of the bands in flight form a ring. */
struct pwr_export {
    struct pwr_export_params params;
    struct pwr_export_plan plan;

    int32_t grid_left, grid_top; /* of the first cell; at most 0 */
    int32_t columns, band_count, bands_ahead;
    int32_t next_band, first_band; /* those in between are in flight */
    struct pwr_export_cell *cells;

    struct pwr_task writer;
    int32_t next_row, slice_end;
    uint32_t *row;
    struct result *result; /* for pwr_export_run, in place of `done` */
    bool held, ending;
    struct pwr_error error; /* the writer's while it is submitted */
};

static struct pwr_irect picture_bounds(const struct pwr_export *export)
{
    return (struct pwr_irect){0, 0, export->params.view.width, export->params.view.height};
}

static int32_t grid_start(int64_t origin)
{
    return -(int32_t)(-origin & (PWR_TILE_SIZE - 1));
}

/* The grid follows the largest layer, whose tiles then become cells without being copied. */
static void place_layers(struct pwr_export *export)
{
    const struct pwr_scene *scene = export->params.scene;
    int64_t largest = 0;
    for (size_t i = 0; i < scene->layer_count; i++) {
        const struct pwr_layer *source = &scene->layers[i];
        struct pwr_export_layer layer = {
            .layer = source, .placement = pwr_view_place(&export->params.view, scene, source)};
        struct pwr_irect shown = pwr_irect_intersect(layer.placement.clip, picture_bounds(export));
        if (pwr_irect_is_empty(shown) || source->record_count == 0)
            continue;
        if (layer.placement.alpha == 255)
            layer.opaque = pwr_placement_inside(&layer.placement, pwr_layer_opaque_rect(source));
        g_array_append_val(export->plan.layers, layer);
        if (!export->plan.decodes && pwr_layer_has_undecoded(source))
            export->plan.decodes = pwr_image_decodes_create(export->plan.context.tasks, NULL, NULL);

        int64_t pixels = (int64_t)(shown.right - shown.left) * (shown.bottom - shown.top);
        if (pixels >= largest) {
            largest = pixels;
            export->grid_left = grid_start(layer.placement.origin_x);
            export->grid_top = grid_start(layer.placement.origin_y);
        }
    }
}

static int32_t band_of_row(const struct pwr_export *export, int32_t y)
{
    return (y - export->grid_top) / PWR_TILE_SIZE;
}

static int32_t band_top(const struct pwr_export *export, int32_t band)
{
    return export->grid_top + band * PWR_TILE_SIZE;
}

static struct pwr_export_cell *cells_of(const struct pwr_export *export, int32_t band)
{
    return export->cells + (size_t)(band % export->bands_ahead) * export->columns;
}

/* How many cells the bands in flight have, of those bands that lie before `end_band`. */
static int32_t cells_before(const struct pwr_export *export, int32_t end_band)
{
    return (MIN(end_band, export->next_band) - export->first_band) * export->columns;
}

static struct pwr_export_cell *cell_in_flight(const struct pwr_export *export, int32_t index)
{
    return cells_of(export, export->first_band + index / export->columns) + index % export->columns;
}

/* Submits the writer, to run once the cells before `end_band` are done. */
static void submit_writer(struct pwr_export *export, int32_t end_band)
{
    for (int32_t i = 0; i < cells_before(export, end_band); i++)
        pwr_task_depend(&export->writer, &cell_in_flight(export, i)->task);
    pwr_task_submit(export->plan.context.tasks, &export->writer);
}

static void finish_cells(struct pwr_export *export, int32_t end_band)
{
    for (int32_t i = 0; i < cells_before(export, end_band); i++)
        pwr_export_cell_finish(cell_in_flight(export, i));
}

/* The cells go first, so that none runs without its images. */
static void cancel_cells(struct pwr_export *export)
{
    for (int32_t i = 0; i < cells_before(export, export->band_count); i++)
        pwr_task_cancel(&cell_in_flight(export, i)->task);
    pwr_image_decodes_close(g_steal_pointer(&export->plan.decodes));
}

static void start_bands(struct pwr_export *export)
{
    int32_t end = MIN(export->first_band + export->bands_ahead, export->band_count);
    for (; export->next_band < end; export->next_band++) {
        int32_t top = band_top(export, export->next_band);
        for (int32_t column = 0; column < export->columns; column++) {
            int32_t left = export->grid_left + column * PWR_TILE_SIZE;
            struct pwr_irect bounds = {left, top, left + PWR_TILE_SIZE, top + PWR_TILE_SIZE};
            pwr_export_cell_start(cells_of(export, export->next_band) + column, &export->plan,
                                  bounds, pwr_irect_intersect(bounds, picture_bounds(export)),
                                  PWR_PRIORITY_EXPORT + 1);
        }
    }
}

static void write_slice(struct pwr_task *task)
{
    struct pwr_export *export = task->user;
    const struct pwr_export_params *params = &export->params;
    int32_t count = cells_before(export, band_of_row(export, export->slice_end - 1) + 1);
    for (int32_t i = 0; i < count && !export->error.code; i++)
        if (cell_in_flight(export, i)->error)
            export->error = *cell_in_flight(export, i)->error;
    for (int32_t y = export->next_row; params->write_row && y < export->slice_end; y++) {
        if (export->error.code || !pwr_task_keep_going(task))
            return;
        const struct pwr_export_cell *cells = cells_of(export, band_of_row(export, y));
        for (int32_t column = 0; column < export->columns; column++)
            pwr_patch_read_row(&cells[column].patch, y, export->row);
        if (!params->write_row(params->user, y, export->row, &export->error))
            pwr_fail(&export->error, PWR_ERROR_SYSTEM, "row %d could not be written", y);
    }
}

static void start_slice(struct pwr_export *export)
{
    PWR_ASSERT_SERVICE_THREAD();
    const struct pwr_view *view = &export->params.view;
    start_bands(export);
    int32_t end = band_top(export, export->next_band);
    int32_t most = export->next_row + MAX(SLICE_PIXELS / view->width, 1);
    if (export->params.write_row)
        end = MIN(end, most);
    /* Half of the ring is left to draw while the other half is being replaced. */
    if (export->next_band < export->band_count)
        end = MIN(end, band_top(export, export->first_band + (export->bands_ahead + 1) / 2));
    export->slice_end = MIN(end, view->height);
    submit_writer(export, band_of_row(export, export->slice_end - 1) + 1);
}

static void destroy(struct pwr_export *export)
{
    finish_cells(export, export->band_count);
    pwr_image_decodes_close(export->plan.decodes);
    if (export->result)
        *export->result = (struct result){true, export->error};
    else
        export->params.done(export->params.user, export->error.code ? &export->error : NULL);
    pwr_tile_context_release(&export->plan.context);
    pwr_release(export->params.scene);
    g_array_unref(export->plan.layers);
    g_free(export->cells);
    g_free(export->row);
    g_free(export);
}

/* The writer, with nothing to run, waits for the cells to stop. */
static void abandon(struct pwr_export *export)
{
    pwr_fail(&export->error, PWR_ERROR_SYSTEM, "the picture was cancelled");
    export->ending = true;
    export->writer.run = NULL;
    cancel_cells(export);
    submit_writer(export, export->band_count);
}

static void finish_slice(struct pwr_task *task)
{
    struct pwr_export *export = task->user;
    if (export->ending) {
        destroy(export);
        return;
    }
    if (pwr_task_is_cancelled(task) || export->error.code) {
        abandon(export);
        return;
    }
    export->next_row = export->slice_end;
    finish_cells(export, band_of_row(export, export->next_row));
    export->first_band = band_of_row(export, export->next_row);

    const struct pwr_export_params *params = &export->params;
    bool hold = params->wrote && !params->wrote(params->user, export->next_row);
    if (pwr_task_is_cancelled(task) || (hold && export->result))
        abandon(export);
    else if (export->next_row == params->view.height)
        destroy(export);
    else if (hold)
        export->held = true;
    else
        start_slice(export);
}

static int32_t cells_ahead(const struct pwr_tile_engine *engine)
{
    return CELLS_AHEAD_PER_THREAD * pwr_task_graph_threads(engine->graph) +
           pwr_backend_tiles_in_flight(engine->backend);
}

static int32_t min_bands_ahead(int32_t columns)
{
    return 2 * columns <= MAX_CELLS_FOR_TWO_BANDS ? 2 : 1;
}

static void size_ring(struct pwr_export *export)
{
    const struct pwr_view *view = &export->params.view;
    int32_t cells = cells_ahead(export->plan.context.engine);
    /* Cells that wait for the writer hold memory, which is slow to touch for the first time. */
    if (export->plan.discard)
        cells = MAX(cells, CELLS_AHEAD_WITHOUT_WRITER);
    export->columns = (view->width - 1 - export->grid_left) / PWR_TILE_SIZE + 1;
    export->band_count = band_of_row(export, view->height - 1) + 1;
    export->bands_ahead =
        MIN(MAX(cells / export->columns, min_bands_ahead(export->columns)), export->band_count);
    export->cells = g_new0(struct pwr_export_cell, (size_t) export->bands_ahead * export->columns);
}

size_t pwr_export_bytes(const struct pwr_tile_engine *engine, const struct pwr_view *view)
{
    /* The grid need not start at the picture's corner, which can add a column and a band. */
    int32_t columns = (view->width - 1) / PWR_TILE_SIZE + 2;
    int32_t bands = (view->height - 1) / PWR_TILE_SIZE + 2;
    size_t ring = MAX(cells_ahead(engine), min_bands_ahead(columns - 1) * columns);
    size_t slice = MIN((size_t)view->width * view->height, SLICE_PIXELS);
    return MIN(ring, (size_t)columns * bands) * PWR_TILE_BYTES + slice * sizeof(uint32_t);
}

struct pwr_export *pwr_export_start(const struct pwr_export_params *params)
{
    struct pwr_export *export = g_new0(struct pwr_export, 1);
    export->params = *params;
    pwr_retain(params->scene);
    export->plan = (struct pwr_export_plan){
        .context = pwr_tile_context_retain(&params->context),
        .scene_bounds = pwr_view_scene_bounds(&params->view, params->scene),
        .background = pwr_scene_background(params->scene),
        .discard = !params->write_row,
        .layers = g_array_new(false, false, sizeof(struct pwr_export_layer)),
    };
    export->writer = (struct pwr_task){.run = write_slice,
                                       .finish = finish_slice,
                                       .user = export,
                                       .priority = PWR_PRIORITY_EXPORT,
                                       .stage = PWR_STAGE_EXPORT};
    export->row = g_new(uint32_t, params->view.width);
    place_layers(export);
    size_ring(export);
    start_slice(export);
    return export;
}

void pwr_export_resume(struct pwr_export *export)
{
    if (!export->held)
        return;
    export->held = false;
    start_slice(export);
}

void pwr_export_cancel(struct pwr_export *export)
{
    if (export->held) {
        export->held = false;
        abandon(export);
        return;
    }
    /* The writer first, so that it never reads a cell that stopped half drawn. */
    pwr_task_cancel(&export->writer);
    cancel_cells(export);
}

bool pwr_export_run(const struct pwr_export_params *params, struct pwr_error *error)
{
    struct result result = {0};
    pwr_export_start(params)->result = &result;
    while (!result.done)
        pwr_task_graph_wait(params->context.engine->graph);
    return !result.error.code || pwr_fail(error, result.error.code, "%s", result.error.message);
}
