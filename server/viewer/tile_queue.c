/* From what a viewer asked for to the tiles that it wants. */
#include "server/viewer/viewer_private.h"

/* Microseconds. */
enum {
    FRAME_TIME = 8000,   /* the least between two plans for a moving viewport */
    QUIET_TIME = 250000, /* a cell out of sight is not painted until it stops changing */
    STILL_TIME = 200000, /* a preview is refined once the viewport and its cell are this still */
};

void pwr_tile_queue_clear(struct pwr_viewer *viewer)
{
    for (guint i = viewer->queue.slots->len; i-- > 0;)
        pwr_tile_state_release_slot(&viewer->tiles, viewer->queue.slots->pdata[i]);
    g_ptr_array_set_size(viewer->queue.slots, 0);
    g_ptr_array_set_size(viewer->queue.missing, 0);
    viewer->queue.signature = viewer->queue.request_version = 0;
    viewer->queue.bind_at = G_MAXINT64;
}

static struct pwr_slot *claim_slot(struct pwr_viewer *viewer,
                                   const struct pwr_planned_cell *planned)
{
    struct pwr_cell *cell =
        pwr_cell_acquire(viewer->tiles.store, viewer->target->layers[planned->layer].tiling_set,
                         planned->scale, planned->column, planned->row);
    struct pwr_slot *slot = pwr_tile_state_acquire_slot(&viewer->tiles, cell);
    slot->plan = viewer->group->store->counters.plans;
    slot->layer = planned->layer;
    slot->low_resolution = planned->low_resolution;
    slot->declined = false;
    if (slot->bin != planned->bin)
        pwr_slot_want(slot, NULL, planned->bin);
    return slot;
}

static bool charge_for_plan(struct pwr_viewer *viewer, size_t slots, bool whole)
{
    if (!whole)
        return pwr_fail(pwr_viewer_did_fail(viewer), PWR_ERROR_LIMIT,
                        "the viewport shows over the limit of %d tiles", PWR_PLAN_MAX_VISIBLE);
    return pwr_viewer_update_charge(viewer, slots - MIN(slots, viewer->queue.slots->len));
}

static void make_plan(struct pwr_viewer *viewer)
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(struct pwr_planned_cell));
    bool whole = pwr_plan(&viewer->queue.params, viewer->target, cells);
    if (!charge_for_plan(viewer, cells->len, whole))
        g_array_set_size(cells, 0);
    viewer->group->store->counters.plans++;
    g_autoptr(GPtrArray) before = viewer->queue.slots;
    viewer->queue.slots = g_ptr_array_sized_new(cells->len);
    for (guint i = 0; i < cells->len; i++)
        g_ptr_array_add(viewer->queue.slots,
                        claim_slot(viewer, &g_array_index(cells, struct pwr_planned_cell, i)));
    /* Backwards, so that the least urgent are the first to be released. */
    for (guint i = before->len; i-- > 0;) {
        struct pwr_slot *slot = before->pdata[i];
        if (slot->plan != viewer->group->store->counters.plans)
            pwr_tile_state_release_slot(&viewer->tiles, slot);
    }
}

/*
 * A new target requires all that is visible. Cells that scroll into view after that are required
 * only if a quad there would vanish, so the wait comes to an end however the viewport moves.
 */
static void mark_required(struct pwr_viewer *viewer, bool all_visible)
{
    /* With nothing to replace, the first picture may as well arrive tile by tile. */
    bool blank = viewer->frame.serial == 0 && !viewer->request.resumed;
    for (guint i = 0; i < viewer->queue.slots->len; i++) {
        struct pwr_slot *slot = viewer->queue.slots->pdata[i];
        slot->required = !blank && pwr_slot_is_essential(slot) && !slot->staged.tile &&
                         (all_visible || slot->required || slot->shown.tile);
    }
}

/* Checker imaging: a cell that shows nothing yet does not wait for a slow decode. */
static bool should_checker_image(struct pwr_viewer *viewer, const struct pwr_slot *slot)
{
    const struct pwr_tree *target = viewer->target;
    bool is_blank =
        slot->bin == PWR_BIN_NOW && !(slot->shown.tile && !slot->shown.tile->checker_imaged);
    if (!target->undecoded || viewer->request.snapshot || !(is_blank || slot->low_resolution))
        return false;
    const struct pwr_tile *final = pwr_cell_find_tile(slot->cell, target->serial, false);
    if (final && final->ready)
        return false;
    struct pwr_image_decodes *decodes = viewer->group->decodes;
    g_autoptr(GPtrArray) images =
        pwr_image_decodes_find(decodes, &target->scene->layers[slot->layer],
                               slot->cell->tiling->scale, slot->cell->column, slot->cell->row);
    if (!images)
        return false;
    bool slow = false;
    for (guint i = 0; i < images->len && !slot->low_resolution; i++) {
        if (pwr_image_is_slow(images->pdata[i])) {
            pwr_image_decodes_start(decodes, images->pdata[i], PWR_TASK_FOREGROUND,
                                    PWR_PRIORITY_SLOW_IMAGE);
            slow = true;
        }
    }
    return slow || slot->low_resolution;
}

static bool is_final(const struct pwr_tile *tile, uint64_t serial)
{
    return tile && !tile->checker_imaged && pwr_tile_is_valid_at(tile, serial);
}

static struct pwr_tile *acquire_tile(struct pwr_viewer *viewer, struct pwr_slot *slot)
{
    const struct pwr_tree *target = viewer->target;
    struct pwr_tile *tile =
        pwr_cell_acquire_tile(slot->cell, target->layers[slot->layer].version, target->serial,
                              should_checker_image(viewer, slot));
    struct pwr_tile_counters *counters = &viewer->group->store->counters;
    /* A tile that is not ready, and that nobody else has asked for, is a cache miss. */
    bool is_new = !tile->ready && tile->users == 1;
    counters->misses += is_new;
    counters->hits += !is_new && tile != slot->wanted;
    return tile;
}

static void bind_slot(struct pwr_viewer *viewer, struct pwr_slot *slot, int64_t now)
{
    const struct pwr_tree *target = viewer->target;
    if (is_final(slot->wanted, target->serial) || slot->declined)
        return;
    int64_t quiet_at = slot->cell->damaged_at + QUIET_TIME;
    struct pwr_tile *tile = NULL;
    if (is_final(slot->staged.tile, target->serial))
        tile = pwr_tile_retain(slot->staged.tile);
    else if (is_final(slot->shown.tile, target->serial))
        tile = pwr_tile_retain(slot->shown.tile);
    else if (slot->bin != PWR_BIN_NOW && quiet_at > now)
        viewer->queue.bind_at = MIN(viewer->queue.bind_at, quiet_at);
    else
        tile = acquire_tile(viewer, slot);
    pwr_slot_want(slot, tile, slot->bin);
    if (tile && tile->checker_imaged && !slot->low_resolution)
        viewer->queue.has_checker_imaged = true;
}

static void refine_when_due(struct pwr_viewer *viewer, struct pwr_slot *slot, int64_t now)
{
    const struct pwr_quad *quad = slot->staged.tile ? &slot->staged : &slot->shown;
    if (!quad->lossy || quad->tile != slot->wanted || slot->bin != PWR_BIN_NOW ||
        slot->low_resolution || viewer->request.snapshot)
        return;
    int64_t due = MAX(viewer->request.moved_at, slot->cell->damaged_at) + STILL_TIME;
    slot->refining = due <= now && quad == &slot->shown;
    pwr_slot_want(slot, pwr_tile_retain(slot->wanted), slot->bin);
    if (!slot->refining) {
        viewer->queue.has_previews = true;
        viewer->queue.bind_at = MIN(viewer->queue.bind_at, due > now ? due : now + STILL_TIME / 4);
    }
}

/* The order in which missing slots are sent. */
enum send_order {
    SEND_REQUIRED,
    SEND_VISIBLE,
    SEND_REFINING,
    SEND_PREPAINT,
    SEND_COUNT
};

static enum send_order order_of(const struct pwr_slot *slot)
{
    if (slot->required)
        return SEND_REQUIRED;
    if (slot->bin != PWR_BIN_NOW)
        return SEND_PREPAINT;
    return slot->refining ? SEND_REFINING : SEND_VISIBLE;
}

/* Chooses each slot's tile, and lists those that are missing. */
static void bind_slots(struct pwr_viewer *viewer, int64_t now)
{
    viewer->queue.bind_at = G_MAXINT64;
    viewer->queue.has_checker_imaged = viewer->queue.has_previews = false;
    g_ptr_array_set_size(viewer->queue.missing, 0);
    for (guint i = 0; i < viewer->queue.slots->len; i++) {
        struct pwr_slot *slot = viewer->queue.slots->pdata[i];
        bind_slot(viewer, slot, now);
        refine_when_due(viewer, slot, now);
        slot->required = slot->required && !slot->refining && viewer->state == PWR_VIEWER_PENDING &&
                         pwr_slot_is_missing(slot);
    }
    for (enum send_order order = 0; order < SEND_COUNT; order++) {
        for (guint i = 0; i < viewer->queue.slots->len; i++) {
            struct pwr_slot *slot = viewer->queue.slots->pdata[i];
            if (order_of(slot) == order && pwr_slot_is_missing(slot))
                g_ptr_array_add(viewer->queue.missing, slot);
        }
    }
}

/* Copies the request. Returns true if the tilings that it needs have changed. */
static bool take_request(struct pwr_tile_queue *queue, const struct pwr_viewer_request *request,
                         const struct pwr_scene *scene)
{
    struct pwr_view view =
        pwr_view_keep_values(&request->params.view, request->basis_x, request->basis_y, scene);
    bool rescaled = request->params.gesture != queue->params.gesture ||
                    !pwr_scale_equal(pwr_view_scale(&view), pwr_view_scale(&queue->params.view));
    pwr_retain(request->params.view.choices);
    pwr_release(queue->params.view.choices);
    queue->params = request->params;
    queue->params.view = view;
    queue->sequence = request->sequence;
    queue->request_version = request->version;
    queue->generation++;
    return rescaled;
}

/* Drops the slots whose tiles have been sent, or have turned out too large to wait for. */
static void prune_missing(struct pwr_tile_queue *queue)
{
    guint kept = 0;
    for (guint i = 0; i < queue->missing->len; i++) {
        if (pwr_slot_is_missing(queue->missing->pdata[i]))
            queue->missing->pdata[kept++] = queue->missing->pdata[i];
    }
    g_ptr_array_set_size(queue->missing, (gint)kept);
}

int64_t pwr_tile_queue_refresh(struct pwr_viewer *viewer, bool has_new_target, int64_t now)
{
    struct pwr_tile_queue *queue = &viewer->queue;
    const struct pwr_viewer_request *request = &viewer->request;
    bool keeps_values = request->basis_x.length != 0 || request->basis_y.length != 0;
    bool is_stale = queue->request_version != request->version || (has_new_target && keeps_values);
    bool moved = is_stale && (has_new_target || now >= queue->planned_at + FRAME_TIME);
    bool rescaled = moved && take_request(queue, request, viewer->target->scene);
    uint64_t signature = has_new_target || moved
                             ? pwr_plan_signature(&queue->params, viewer->target)
                             : queue->signature;
    bool replanned = signature != queue->signature;
    if (replanned) {
        queue->signature = signature;
        make_plan(viewer);
        if (queue->slots->len > 0 && !viewer->request.snapshot)
            queue->planned_at = now;
    }
    if (has_new_target || replanned)
        mark_required(viewer, has_new_target || rescaled);
    if (has_new_target || replanned || now >= queue->bind_at)
        bind_slots(viewer, now);
    else
        prune_missing(queue);
    return MIN(queue->bind_at, is_stale && !moved ? queue->planned_at + FRAME_TIME : G_MAXINT64);
}

void pwr_tile_queue_did_send(struct pwr_tile_queue *queue, bool visible_preview)
{
    prune_missing(queue);
    if (visible_preview) {
        queue->has_previews = true;
        queue->bind_at = 0;
    }
}

void pwr_tile_queue_did_decode_image(struct pwr_tile_queue *queue)
{
    if (queue->has_checker_imaged)
        queue->bind_at = 0;
}
