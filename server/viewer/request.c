/* Checks a viewer's requests, and notes what they ask for. */
#include "server/viewer/viewer_private.h"

enum {
    DEFAULT_TILE_LIMIT = 512,
    MAX_TILE_LIMIT = 8192,
    DEFAULT_WINDOW_BYTES = 256 << 10,
    MAX_WINDOW_BYTES = 16 << 20,
    MAX_VIEWPORT_CELLS = 4096, /* of one layer */
    DEFAULT_MASK_BYTES = 4 << 20,
    MAX_MASK_BYTES = 16 << 20,
    MAX_KEPT_MASKS = 1 << 20,
};

static bool resume(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings,
                   struct pwr_error *error)
{
    if (settings->n_kept_tiles > PWR_PLAN_MAX_VISIBLE)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu tiles were kept, over the limit of %d",
                        settings->n_kept_tiles, PWR_PLAN_MAX_VISIBLE);
    if (settings->n_kept_masks > MAX_KEPT_MASKS)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu masks were kept, over the limit of %d",
                        settings->n_kept_masks, MAX_KEPT_MASKS);
    viewer->request.resumed = settings->epoch == viewer->tiles.store->epoch;
    for (size_t i = 0; viewer->request.resumed && i < settings->n_kept_tiles; i++)
        pwr_tile_state_adopt(&viewer->tiles, settings->kept_tiles[i]);
    for (size_t i = 0; viewer->request.resumed && i < settings->n_kept_masks; i++)
        pwr_held_masks_adopt(&viewer->tiles.masks, viewer->tiles.store->atlas,
                             settings->kept_masks[i]);
    return true;
}

void pwr_viewer_apply_limits(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings)
{
    viewer->tiles.tile_limit =
        settings->tile_limit ? MIN(settings->tile_limit, MAX_TILE_LIMIT) : DEFAULT_TILE_LIMIT;
    viewer->flow.limit = settings->window_bytes ? MIN(settings->window_bytes, MAX_WINDOW_BYTES)
                                                : DEFAULT_WINDOW_BYTES;
    viewer->tiles.masks.limit =
        settings->mask_bytes ? MIN(settings->mask_bytes, MAX_MASK_BYTES) : DEFAULT_MASK_BYTES;
}

static bool apply_settings(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings,
                           struct pwr_error *error)
{
    pwr_viewer_apply_limits(viewer, settings);
    viewer->tiles.lossless = settings->lossless;
    viewer->request.snapshot = settings->snapshot;
    viewer->request.stats = settings->stats;
    viewer->request.outline = settings->outline;
    const struct pwr_layer_choices **choices = &viewer->request.params.view.choices;
    pwr_release(*choices);
    *choices = pwr_layer_choices_of_settings(settings,
                                             viewer->group->context->engine->memory.viewers, error);
    if (!*choices)
        return false;
    return viewer->request.greeted || resume(viewer, settings, error);
}

static bool read_window(struct pwr_view *view, const Pwr__Window *window, struct pwr_error *error)
{
    pwr_view_fill_window(view);
    if (!window)
        return true;
    if (MAX(window->width, window->height) > PWR_VIEW_MAX_EXTENT ||
        MAX(llabs(window->x), llabs(window->y)) > PWR_VIEW_MAX_EXTENT)
        return pwr_fail(error, PWR_ERROR_LIMIT, "a window reaches over the limit of %d pixels",
                        PWR_VIEW_MAX_EXTENT);
    view->window = (struct pwr_window){view->left + window->x, view->top + window->y,
                                       (int32_t)window->width, (int32_t)window->height};
    return true;
}

static struct pwr_axis_basis read_basis(const Pwr__AxisBasis *basis)
{
    return basis ? (struct pwr_axis_basis){basis->start, basis->end, basis->length}
                 : (struct pwr_axis_basis){0};
}

static bool apply_viewport(struct pwr_viewer *viewer, const Pwr__Viewport *viewport,
                           struct pwr_error *error)
{
    struct pwr_view view = {.scale = viewport->scale,
                            .scale_y = viewport->scale_y,
                            .pixel_ratio = viewport->pixel_ratio,
                            .left = pwr_snap(viewport->x),
                            .top = pwr_snap(viewport->y),
                            .width = (int32_t)viewport->width,
                            .height = (int32_t)viewport->height,
                            .choices = viewer->request.params.view.choices};
    if (!pwr_view_check(pwr_view_scale(&view), viewport->x, viewport->y, error))
        return false;
    uint64_t cells =
        (uint64_t)(viewport->width / PWR_TILE_SIZE + 2) * (viewport->height / PWR_TILE_SIZE + 2);
    if (cells > MAX_VIEWPORT_CELLS || MAX(viewport->width, viewport->height) > PWR_VIEW_MAX_EXTENT)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "a viewport of %u by %u pixels can span over the limit of %d tiles",
                        viewport->width, viewport->height, MAX_VIEWPORT_CELLS);
    if (!isfinite(viewport->velocity_x) || !isfinite(viewport->velocity_y))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a viewport's velocity is not finite");
    viewer->request.params = (struct pwr_plan_params){
        .view = view,
        .velocity = {viewport->velocity_x, viewport->velocity_y},
        .gesture = viewport->gesture,
    };
    viewer->request.basis_x = read_basis(viewport->basis_x);
    viewer->request.basis_y = read_basis(viewport->basis_y);
    viewer->request.moved_at = g_get_monotonic_time();
    viewer->request.sequence = viewport->sequence;
    viewer->request.hidden = viewport->hidden;
    if (viewport->hidden)
        pwr_viewer_leave(viewer);
    return read_window(&viewer->request.params.view, viewport->window, error);
}

static bool acknowledge(struct pwr_viewer *viewer, uint32_t sequence, struct pwr_error *error)
{
    uint32_t before = viewer->flow.acknowledged;
    if (!pwr_flow_control_acknowledge(&viewer->flow, sequence, g_get_monotonic_time(), error))
        return false;
    if (viewer->flow.acknowledged != before)
        pwr_viewer_did_progress(viewer);
    return true;
}

bool pwr_viewer_handle_request(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                               struct pwr_error *error)
{
    pwr_viewer_did_change(viewer);
    if (request->settings && !apply_settings(viewer, request->settings, error))
        return false;
    viewer->request.greeted = true;
    if (request->acknowledged && !acknowledge(viewer, request->acknowledged, error))
        return false;
    for (size_t i = 0; i < request->n_returned_tiles; i++)
        pwr_tile_state_mark_returned(&viewer->tiles, request->returned_tiles[i]);
    if (request->viewport && !apply_viewport(viewer, request->viewport, error))
        return false;
    if (request->settings || request->viewport) {
        viewer->request.params.view.interactive = !viewer->request.snapshot;
        viewer->request.params.max_cells = viewer->request.snapshot ? 0 : viewer->tiles.tile_limit;
        viewer->request.version++;
    }
    return pwr_viewer_handle_events(viewer, request, error) &&
           pwr_viewer_handle_text_requests(viewer, request, error);
}
