/* From the tiles that are ready to a viewer's next update. */
#include "server/compositor/viewer.h"
#include "server/tiles/engine_private.h"

enum {
    UPDATE_BYTES = 64 << 10, /* of tiles, after which an update ends */
    SNAPSHOT_BATCH = 24,     /* tiles */
};

static const struct pwr_slot *first_missing(const struct pwr_viewer *viewer)
{
    return viewer->missing->len > 0 ? viewer->missing->pdata[0] : NULL;
}

static bool lacks_visible(const struct pwr_viewer *viewer)
{
    return first_missing(viewer) && first_missing(viewer)->bin == PWR_BIN_NOW;
}

static bool can_activate(const struct pwr_viewer *viewer)
{
    return pwr_viewer_is_pending(viewer) && viewer->signature != 0 &&
           !(first_missing(viewer) && first_missing(viewer)->required);
}

static bool is_complete(const struct pwr_viewer *viewer)
{
    return viewer->signature != 0 && !pwr_viewer_is_pending(viewer) && !lacks_visible(viewer) &&
           !viewer->has_checker_imaged && !viewer->has_previews && !viewer->planned.gesture;
}

/* While the viewport moves, this is not worth an update of its own. */
static bool owes_completion(const struct pwr_viewer *viewer)
{
    return !viewer->told_complete && is_complete(viewer) && viewer->planned.velocity.x == 0 &&
           viewer->planned.velocity.y == 0;
}

/*
 * The first missing slot from `start` on that can go after `extra` more bytes, or the length of the
 * list. Refinement and prepaint wait for all that is visible, and leave room for the next
 * viewport.
 */
static guint find_sendable(const struct pwr_viewer *viewer, guint start, size_t extra)
{
    const GPtrArray *missing = viewer->missing;
    bool has_nothing_urgent = !pwr_viewer_is_pending(viewer) &&
                              (!lacks_visible(viewer) || first_missing(viewer)->refining);
    if (!pwr_viewer_may_send(viewer, extra, !has_nothing_urgent))
        return missing->len;
    for (guint i = start; i < missing->len; i++) {
        const struct pwr_slot *slot = missing->pdata[i];
        if (slot->bin == PWR_BIN_NOW ? slot->refining && !has_nothing_urgent
                                     : lacks_visible(viewer) || !has_nothing_urgent)
            break;
        if (slot->wanted->ready)
            return i;
    }
    return missing->len;
}

/* Nobody watches a snapshot arrive, and masks compress better in a large batch. */
static bool is_batching(const struct pwr_viewer *viewer)
{
    guint ready = 0;
    bool coming = false;
    for (guint i = 0; viewer->snapshot && i < viewer->missing->len && ready < SNAPSHOT_BATCH; i++) {
        const struct pwr_slot *slot = viewer->missing->pdata[i];
        ready += slot->wanted->ready;
        coming |= slot->wanted->job != NULL;
    }
    return coming && ready < SNAPSHOT_BATCH;
}

/* Until the first frame, a resumed viewer's old quads still show the tiles that it kept. */
static bool may_release(const struct pwr_viewer *viewer)
{
    return viewer->shown_serial != 0;
}

bool pwr_viewer_has_update(const struct pwr_viewer *viewer)
{
    if (viewer->failure || !pwr_flow_control_has_room(&viewer->window, 0))
        return false;
    if (may_release(viewer) &&
        (viewer->has_returns ||
         pwr_tile_state_needs_trim(&viewer->tiles, pwr_viewer_is_pending(viewer))))
        return true;
    return viewer->hit_changed || can_activate(viewer) || owes_completion(viewer) ||
           (find_sendable(viewer, 0, 0) < viewer->missing->len && !is_batching(viewer));
}

static void forget_sent(GPtrArray *missing)
{
    guint kept = 0;
    for (guint i = 0; i < missing->len; i++) {
        if (pwr_slot_is_missing(missing->pdata[i]))
            missing->pdata[kept++] = missing->pdata[i];
    }
    g_ptr_array_set_size(missing, (gint)kept);
}

static struct pwr_delivery_counters *deliveries_of(const struct pwr_viewer *viewer)
{
    return &viewer->compositor->manager->context.engine->deliveries;
}

static void stage_tile(struct pwr_viewer *viewer, struct pwr_slot *slot, struct pwr_update *update)
{
    guint count = update->tiles->len;
    pwr_tile_state_stage(&viewer->tiles, slot, update);
    int mode = slot->staged.tile->resource ? PWR_SENT_AS_REFERENCE : PWR_CODING_SOLID;
    if (update->tiles->len > count) {
        ProtobufCBinaryData form = g_array_index(update->tiles, Pwr__Tile, count).data;
        mode = form.data[0];
        deliveries_of(viewer)->tile_bytes[mode] += form.len;
    }
    deliveries_of(viewer)->tiles[mode]++;
}

static void send_tiles(struct pwr_viewer *viewer, struct pwr_update *update)
{
    for (guint i = 0; update->tile_bytes < UPDATE_BYTES; i++) {
        i = find_sendable(viewer, i, update->tile_bytes);
        if (i == viewer->missing->len)
            break;
        struct pwr_slot *slot = viewer->missing->pdata[i];
        stage_tile(viewer, slot, update);
        if (slot->staged.lossy && slot->bin == PWR_BIN_NOW && !viewer->snapshot) {
            viewer->has_previews = true;
            viewer->bind_at = 0;
        }
        /* What is right for the active tree too need not wait for the pending one. */
        if (pwr_tile_is_valid_at(slot->staged.tile, viewer->shown_serial))
            pwr_tile_state_show(&viewer->tiles, slot, update);
    }
    forget_sent(viewer->missing);
}

/* Calls `visit`, which may free a spare slot, for every slot. */
static void visit_slots(struct pwr_viewer *viewer, struct pwr_update *update,
                        void (*visit)(struct pwr_viewer *viewer, struct pwr_slot *slot,
                                      struct pwr_update *update))
{
    for (guint i = 0; i < viewer->slots->len; i++)
        visit(viewer, viewer->slots->pdata[i], update);
    for (GList *link = viewer->tiles.spare.head, *next; link; link = next) {
        next = link->next;
        visit(viewer, link->data, update);
    }
}

static void activate_slot(struct pwr_viewer *viewer, struct pwr_slot *slot,
                          struct pwr_update *update)
{
    if (slot->staged.tile)
        pwr_tile_state_show(&viewer->tiles, slot, update);
    else if (slot->shown.tile && !pwr_tile_is_valid_at(slot->shown.tile, viewer->target->serial))
        pwr_tile_state_hide(&viewer->tiles, slot, update);
}

/* One frame leaves the viewer with nothing that is not of its target. */
static void activate(struct pwr_viewer *viewer, struct pwr_update *update)
{
    const struct pwr_tree *target = viewer->target;
    visit_slots(viewer, update, activate_slot);
    if (viewer->shown_layout != target->layout)
        pwr_update_set_layout(update, target->scene);
    update->frame.reset = viewer->shown_serial == 0;
    update->message.frame = &update->frame;
    viewer->shown_serial = target->serial;
    viewer->shown_layout = target->layout;
    viewer->shown_commit = target->commit;
    viewer->shown_tag = target->scene->tag;
    int64_t delay = g_get_monotonic_time() - MAX(target->arrived_at, viewer->present_at);
    viewer->commit_millis = (float)delay / 1000;
    if (!update->frame.reset)
        pwr_histogram_add(&deliveries_of(viewer)->frame_delay, delay);
}

static void take_back_slot(struct pwr_viewer *viewer, struct pwr_slot *slot,
                           struct pwr_update *update)
{
    if (slot->bin == PWR_BIN_NOW || !slot->shown.ref || !slot->shown.ref->returned)
        return;
    slot->declined = true;
    pwr_slot_want(slot, NULL, slot->bin);
    pwr_tile_state_hide(&viewer->tiles, slot, update);
}

static void take_back_tiles(struct pwr_viewer *viewer, struct pwr_update *update)
{
    viewer->has_returns = false;
    visit_slots(viewer, update, take_back_slot);
    forget_sent(viewer->missing);
    for (guint i = 0; i < viewer->unknown_tiles->len; i++)
        pwr_update_release_tile(update, g_array_index(viewer->unknown_tiles, uint32_t, i));
    g_array_set_size(viewer->unknown_tiles, 0);
}

static void add_stats(const struct pwr_viewer *viewer, struct pwr_update *update)
{
    struct pwr_compositor_counters counters = pwr_compositor_counters(viewer->compositor);
    Pwr__ViewStats *stats = &update->stats;
    pwr__view_stats__init(stats);
    stats->viewers = (uint32_t)counters.viewers;
    stats->tiles = (uint32_t)counters.tiles;
    stats->tile_bytes = (double)counters.bytes;
    stats->rasterized = (double)counters.rasterized;
    stats->waiting = viewer->missing->len;
    stats->commit_millis = viewer->commit_millis;
    stats->encode_millis = (double)counters.encode_nanoseconds / 1e6;
    update->message.stats = stats;
}

static void send_masks(struct pwr_viewer *viewer, struct pwr_update *update)
{
    struct pwr_held_masks *masks = &viewer->tiles.masks;
    if (masks->lacking->len > 0) {
        int64_t start = pwr_thread_nanoseconds();
        pwr_held_masks_send(masks, pwr_flow_control_is_slow(&viewer->window), update);
        viewer->compositor->manager->counters.encode_nanoseconds +=
            pwr_thread_nanoseconds() - start;
    }
    pwr_held_masks_trim(masks, update);
}

static void fill_update(struct pwr_viewer *viewer, struct pwr_update *update)
{
    if (viewer->has_returns && may_release(viewer))
        take_back_tiles(viewer, update);
    send_tiles(viewer, update);
    send_masks(viewer, update);
    if (can_activate(viewer))
        activate(viewer, update);
    if (may_release(viewer))
        pwr_tile_state_trim(&viewer->tiles, pwr_viewer_is_pending(viewer), update);

    if (owes_completion(viewer))
        update->message.frame = &update->frame;
    if (update->message.frame) {
        update->frame.commit = viewer->shown_commit;
        update->frame.tag = viewer->shown_tag;
        update->frame.viewport = viewer->planned_sequence;
        viewer->told_complete = is_complete(viewer);
        update->frame.complete = viewer->told_complete;
    }
    if (viewer->hit_changed)
        pwr_update_set_hit(update, &viewer->hit);
    viewer->hit_changed = false;
    viewer->hit.clicked = false;
    if (viewer->stats)
        add_stats(viewer, update);
}

const Pwr__ViewUpdate *pwr_viewer_next_update(struct pwr_viewer *viewer)
{
    struct pwr_tile_manager *manager = viewer->compositor->manager;
    if (viewer->woken)
        pwr_viewer_note_progress(viewer);
    viewer->woken = false;
    if (!pwr_viewer_has_update(viewer))
        return NULL;

    struct pwr_update *update = manager->context.engine->update;
    pwr_update_begin(update);
    fill_update(viewer, update);
    update->message.sequence = viewer->window.sent + 1;
    if (viewer->window.sent == 0)
        update->message.epoch = manager->store.epoch;
    pwr_update_end(update);

    size_t bytes = pwr__view_update__get_packed_size(&update->message);
    pwr_flow_control_send(&viewer->window, bytes, g_get_monotonic_time());
    deliveries_of(viewer)->mask_bytes += update->message.masks.len;
    manager->counters.bytes_sent += bytes;
    manager->counters.tiles_sent += update->message.n_tiles;
    manager->counters.frames_sent += update->message.frame != NULL;
    pwr_viewer_note_progress(viewer);
    return &update->message;
}
