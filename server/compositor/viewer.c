/* A viewer's life, and its requests. */
#include "server/compositor/viewer.h"

#include <string.h>

#include "server/viewer/hit.h"

enum {
    DEFAULT_TILE_LIMIT = 512,
    MAX_TILE_LIMIT = 8192,
    DEFAULT_WINDOW_BYTES = 256 << 10,
    MAX_WINDOW_BYTES = 16 << 20,
    MAX_VIEWPORT_CELLS = 4096, /* of one layer */
    DEFAULT_MASK_BYTES = 4 << 20,
    MAX_MASK_BYTES = 16 << 20,
    MAX_KEPT_MASKS = 1 << 20,
    MAX_KEY_BYTES = 64,
    MAX_HIT_STEPS = 1 << 18, /* for one request, since every session waits for this thread */
};

struct pwr_viewer *pwr_compositor_add_viewer(struct pwr_compositor *compositor,
                                             void (*wake)(void *user), void *user)
{
    struct pwr_viewer *viewer = g_new(struct pwr_viewer, 1);
    *viewer = (struct pwr_viewer){
        .compositor = compositor,
        .link = {.data = viewer},
        .id = ++compositor->last_viewer_id,
        .wake = wake,
        .user = user,
        .min_serial = compositor->serial,
        .bind_at = G_MAXINT64,
        .slots = g_ptr_array_new(),
        .missing = g_ptr_array_new(),
        .window = PWR_FLOW_CONTROL_INIT(DEFAULT_WINDOW_BYTES),
        .unknown_tiles = g_array_new(false, false, sizeof(uint32_t)),
        .hit = PWR__HIT__INIT,
    };
    viewer->hit.tooltip = g_strdup("");
    viewer->hit.link = g_strdup("");
    pwr_tile_state_init(&viewer->tiles, &compositor->manager->store);
    viewer->tiles.tile_limit = DEFAULT_TILE_LIMIT;
    viewer->tiles.masks.limit = DEFAULT_MASK_BYTES;
    g_queue_push_tail_link(&compositor->viewers, &viewer->link);
    return viewer;
}

void pwr_viewer_remove(struct pwr_viewer *viewer)
{
    if (!viewer)
        return;
    pwr_viewer_drop_plan(viewer);
    pwr_tile_state_finish(&viewer->tiles);
    pwr_release(viewer->target);
    pwr_release(viewer->plan_charge);
    g_free(viewer->failure);
    pwr_viewer_rest(viewer);
    g_queue_unlink(&viewer->compositor->viewers, &viewer->link);
    pwr_compositor_request_pump(viewer->compositor);
    g_ptr_array_unref(viewer->slots);
    g_ptr_array_unref(viewer->missing);
    g_array_unref(viewer->unknown_tiles);
    g_free(viewer->hit.tooltip);
    g_free(viewer->hit.link);
    g_free(viewer);
}

struct pwr_error *pwr_viewer_fail(struct pwr_viewer *viewer)
{
    if (!viewer->failure)
        viewer->failure = g_new0(struct pwr_error, 1);
    return viewer->failure;
}

bool pwr_viewer_check(const struct pwr_viewer *viewer, struct pwr_error *error)
{
    return !viewer->failure ||
           pwr_fail(error, viewer->failure->code, "%s", viewer->failure->message);
}

void pwr_viewer_note_progress(struct pwr_viewer *viewer)
{
    viewer->progress_at = g_get_monotonic_time();
    viewer->stalled = false;
    pwr_viewer_stir(viewer);
    pwr_compositor_request_pump(viewer->compositor);
}

static bool resume(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings,
                   struct pwr_error *error)
{
    if (settings->n_kept_tiles > PWR_PLAN_MAX_VISIBLE)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu tiles were kept, over the limit of %d",
                        settings->n_kept_tiles, PWR_PLAN_MAX_VISIBLE);
    if (settings->n_kept_masks > MAX_KEPT_MASKS)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu masks were kept, over the limit of %d",
                        settings->n_kept_masks, MAX_KEPT_MASKS);
    viewer->resumed = settings->epoch == viewer->tiles.store->epoch;
    for (size_t i = 0; viewer->resumed && i < settings->n_kept_tiles; i++) {
        if (!pwr_tile_state_adopt(&viewer->tiles, settings->kept_tiles[i]))
            g_array_append_val(viewer->unknown_tiles, settings->kept_tiles[i]);
    }
    for (size_t i = 0; viewer->resumed && i < settings->n_kept_masks; i++)
        pwr_held_masks_adopt(&viewer->tiles.masks, viewer->tiles.store->atlas,
                             settings->kept_masks[i]);
    viewer->has_returns = viewer->unknown_tiles->len > 0;
    return true;
}

static bool apply_settings(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings,
                           struct pwr_error *error)
{
    viewer->tiles.tile_limit =
        settings->tile_limit ? MIN(settings->tile_limit, MAX_TILE_LIMIT) : DEFAULT_TILE_LIMIT;
    viewer->window.limit = settings->window_bytes ? MIN(settings->window_bytes, MAX_WINDOW_BYTES)
                                                  : DEFAULT_WINDOW_BYTES;
    viewer->tiles.masks.limit =
        settings->mask_bytes ? MIN(settings->mask_bytes, MAX_MASK_BYTES) : DEFAULT_MASK_BYTES;
    viewer->tiles.lossless = settings->lossless;
    viewer->snapshot = settings->snapshot;
    viewer->stats = settings->stats;
    return viewer->greeted || resume(viewer, settings, error);
}

static bool apply_viewport(struct pwr_viewer *viewer, const Pwr__Viewport *viewport,
                           struct pwr_error *error)
{
    if (!pwr_view_check(viewport->scale, viewport->x, viewport->y, error))
        return false;
    uint64_t cells =
        (uint64_t)(viewport->width / PWR_TILE_SIZE + 2) * (viewport->height / PWR_TILE_SIZE + 2);
    if (cells > MAX_VIEWPORT_CELLS || MAX(viewport->width, viewport->height) > PWR_VIEW_MAX_EXTENT)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "a viewport of %u by %u pixels can span over the limit of %d tiles",
                        viewport->width, viewport->height, MAX_VIEWPORT_CELLS);
    if (!isfinite(viewport->velocity_x) || !isfinite(viewport->velocity_y))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a viewport's velocity is not finite");
    viewer->asked = (struct pwr_plan_params){
        .view = {.scale = viewport->scale,
                 .left = pwr_snap(viewport->x),
                 .top = pwr_snap(viewport->y),
                 .width = (int32_t)viewport->width,
                 .height = (int32_t)viewport->height},
        .velocity = {viewport->velocity_x, viewport->velocity_y},
        .gesture = viewport->gesture,
    };
    viewer->moved_at = g_get_monotonic_time();
    viewer->asked_sequence = viewport->sequence;
    viewer->hidden = viewport->hidden;
    return true;
}

static void report_hit(struct pwr_viewer *viewer, const struct pwr_hit *hit, bool clicked)
{
    Pwr__Hit *told = &viewer->hit;
    bool same = hit->custom_data == told->custom_data && strcmp(hit->tooltip, told->tooltip) == 0 &&
                strcmp(hit->link, told->link) == 0;
    /* The answer to a click is not overtaken by the moves after it. */
    if (!clicked && (same || told->clicked))
        return;
    g_free(told->tooltip);
    g_free(told->link);
    told->tooltip = g_strdup(hit->tooltip);
    told->link = g_strdup(hit->link);
    told->custom_data = hit->custom_data;
    told->clicked = clicked;
    viewer->hit_changed = true;
}

static bool check_event(const Pwr__InputEvent *event, struct pwr_error *error)
{
    if (!isfinite(event->x) || !isfinite(event->y) || !isfinite(event->delta_x) ||
        !isfinite(event->delta_y))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "an input event has a number that is not finite");
    if (strlen(event->key) > MAX_KEY_BYTES || strlen(event->code) > MAX_KEY_BYTES)
        return pwr_fail(error, PWR_ERROR_LIMIT, "a key's name is over the limit of %d bytes",
                        MAX_KEY_BYTES);
    if (!g_utf8_validate(event->key, -1, NULL) || !g_utf8_validate(event->code, -1, NULL))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a key's name is not UTF-8");
    return true;
}

static void handle_event(struct pwr_viewer *viewer, const Pwr__InputEvent *event, int64_t steps)
{
    bool key = event->kind == PWR__INPUT_EVENT__KIND__KEY_DOWN ||
               event->kind == PWR__INPUT_EVENT__KIND__KEY_UP;
    struct pwr_hit hit = {.tooltip = "", .link = ""};
    if (viewer->target && !key && event->kind != PWR__INPUT_EVENT__KIND__POINTER_LEAVE)
        hit = pwr_hit_test(viewer->target, &viewer->asked.view, event->x, event->y, steps);
    if (!key)
        report_hit(viewer, &hit, event->kind == PWR__INPUT_EVENT__KIND__CLICK);

    Pwr__InputEvent forward = *event;
    /* Fields that we do not know have no limit on their size, so they stop here. */
    forward.base.n_unknown_fields = 0;
    forward.viewer_id = viewer->id;
    forward.layer_id = hit.layer_id;
    forward.custom_data = hit.custom_data;
    const struct pwr_compositor_params *params = &viewer->compositor->params;
    if (params->input && !viewer->withholds_input)
        params->input(params->user, &forward);
}

void pwr_viewer_withhold_input(struct pwr_viewer *viewer)
{
    viewer->withholds_input = true;
}

static bool acknowledge(struct pwr_viewer *viewer, uint32_t sequence, struct pwr_error *error)
{
    uint32_t before = viewer->window.acknowledged;
    if (!pwr_flow_control_acknowledge(&viewer->window, sequence, g_get_monotonic_time(), error))
        return false;
    if (viewer->window.acknowledged != before)
        pwr_viewer_note_progress(viewer);
    return true;
}

bool pwr_viewer_handle_request(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                               struct pwr_error *error)
{
    pwr_viewer_stir(viewer);
    pwr_compositor_request_pump(viewer->compositor);
    if (request->settings && !apply_settings(viewer, request->settings, error))
        return false;
    viewer->greeted = true;
    if (request->acknowledged && !acknowledge(viewer, request->acknowledged, error))
        return false;
    for (size_t i = 0; i < request->n_returned_tiles; i++) {
        pwr_tile_state_mark_returned(&viewer->tiles, request->returned_tiles[i]);
        viewer->has_returns = true;
    }
    if (request->viewport && !apply_viewport(viewer, request->viewport, error))
        return false;
    if (request->settings || request->viewport) {
        viewer->asked.view.interactive = !viewer->snapshot;
        viewer->asked.max_cells = viewer->snapshot ? 0 : viewer->tiles.tile_limit;
        viewer->asked_anew = true;
    }
    for (size_t i = 0; i < request->n_events; i++) {
        if (!check_event(request->events[i], error))
            return false;
        handle_event(viewer, request->events[i], MAX_HIT_STEPS / (int64_t)request->n_events);
    }
    return true;
}
