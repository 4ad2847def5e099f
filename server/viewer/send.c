/* From the tiles that are ready to a viewer's next update. */
#include "server/viewer/viewer_private.h"

enum {
    UPDATE_BYTES = 64 << 10, /* of tiles, after which an update ends */
    FIRST_UPDATES = 4,
    FIRST_UPDATE_BYTES = 24 << 10,
    BATCH_TILES = 24,
    MIN_CROWD = 32,                  /* viewers of one scene */
    UPDATES_PER_ACKNOWLEDGEMENT = 8, /* at most, in a crowd */
};

bool pwr_viewer_may_send(const struct pwr_viewer *viewer, size_t extra, bool urgent)
{
    return pwr_flow_control_has_room(&viewer->flow, extra) &&
           (viewer->request.snapshot ||
            pwr_flow_control_has_short_queue(&viewer->flow, extra, urgent));
}

static const struct pwr_slot *first_missing(const struct pwr_viewer *viewer)
{
    return viewer->queue.missing->len > 0 ? viewer->queue.missing->pdata[0] : NULL;
}

static bool lacks_visible(const struct pwr_viewer *viewer)
{
    return first_missing(viewer) && first_missing(viewer)->bin == PWR_BIN_NOW;
}

static bool can_activate(const struct pwr_viewer *viewer)
{
    return viewer->state == PWR_VIEWER_PENDING && viewer->queue.signature != 0 &&
           !(first_missing(viewer) && first_missing(viewer)->required);
}

static bool is_complete(const struct pwr_viewer *viewer)
{
    return viewer->queue.signature != 0 && viewer->state != PWR_VIEWER_PENDING &&
           !lacks_visible(viewer) && !viewer->queue.has_checker_imaged &&
           !viewer->queue.has_previews && !viewer->queue.params.gesture;
}

/* True if it has yet to hear that its picture is complete. That can wait while it scrolls. */
static bool owes_completion(const struct pwr_viewer *viewer)
{
    return viewer->frame.completed_generation != viewer->queue.generation && is_complete(viewer) &&
           viewer->queue.params.velocity.x == 0 && viewer->queue.params.velocity.y == 0;
}

/*
 * The first missing slot from `start` on that can go after `extra` more bytes, or the length of the
 * list. Refinement and prepaint wait for all that is visible, and leave room for the next
 * viewport.
 */
static guint find_sendable(const struct pwr_viewer *viewer, guint start, size_t extra)
{
    const GPtrArray *missing = viewer->queue.missing;
    bool has_nothing_urgent = viewer->state != PWR_VIEWER_PENDING &&
                              (!lacks_visible(viewer) || first_missing(viewer)->refining);
    if (!pwr_viewer_may_send(viewer, extra, !has_nothing_urgent))
        return missing->len;
    for (guint i = start; i < missing->len; i++) {
        const struct pwr_slot *slot = missing->pdata[i];
        if (slot->bin == PWR_BIN_NOW ? slot->refining && !has_nothing_urgent
                                     : lacks_visible(viewer) || !has_nothing_urgent)
            break;
        if (slot->wanted->ready && !pwr_tile_state_awaits_preview(&viewer->tiles, slot))
            return i;
    }
    return missing->len;
}

/* In a crowd, what delays a frame is the number of messages, more than their bytes. */
static bool is_in_crowd(const struct pwr_viewer *viewer)
{
    return viewer->group->viewers.length >= MIN_CROWD && !pwr_flow_control_is_slow(&viewer->flow);
}

/* True if it would not show this tile before others have come. */
static bool can_wait(const struct pwr_viewer *viewer, const struct pwr_slot *slot)
{
    return viewer->request.snapshot ||
           (slot->required && !pwr_tile_is_valid_at(slot->wanted, viewer->frame.serial));
}

/* Fewer updates cost less, and masks compress better in a large batch. */
static bool is_batching(const struct pwr_viewer *viewer)
{
    bool is_snapshot = viewer->request.snapshot;
    if (!is_snapshot && !is_in_crowd(viewer))
        return false;
    guint ready = 0;
    bool coming = false;
    for (guint i = 0; i < viewer->queue.missing->len && ready < BATCH_TILES; i++) {
        const struct pwr_slot *slot = viewer->queue.missing->pdata[i];
        if (!is_snapshot && slot->bin != PWR_BIN_NOW)
            break;
        if (slot->wanted->ready && !can_wait(viewer, slot))
            return false;
        ready += slot->wanted->ready;
        coming |= slot->wanted->job != NULL;
    }
    return coming && ready < BATCH_TILES;
}

/* Until the first frame, a resumed viewer's old quads still show the tiles that it kept. */
static bool may_release(const struct pwr_viewer *viewer)
{
    return viewer->frame.serial != 0;
}

bool pwr_viewer_has_update(const struct pwr_viewer *viewer)
{
    if (viewer->outbox.update)
        return !viewer->failure && viewer->outbox.masks.bytes;
    if (viewer->failure || !pwr_flow_control_has_room(&viewer->flow, 0))
        return false;
    if (may_release(viewer) &&
        (viewer->tiles.has_returns ||
         pwr_tile_state_needs_trim(&viewer->tiles, viewer->state == PWR_VIEWER_PENDING)))
        return true;
    return viewer->input.hit_changed || pwr_viewer_answer_bytes(viewer) > 0 ||
           can_activate(viewer) || owes_completion(viewer) || pwr_viewer_owes_contents(viewer) ||
           (find_sendable(viewer, 0, 0) < viewer->queue.missing->len && !is_batching(viewer));
}

static struct pwr_delivery_counters *deliveries_of(const struct pwr_viewer *viewer)
{
    return &viewer->group->context->engine->deliveries;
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

/*
 * The answers to the first updates show whether the link needs previews. So the layout goes alone,
 * to time a round trip, and the first tiles go in small updates, to time the bytes.
 */
static size_t max_update_bytes(const struct pwr_viewer *viewer)
{
    if (viewer->flow.sent >= FIRST_UPDATES || viewer->request.snapshot || viewer->tiles.lossless)
        return UPDATE_BYTES;
    return viewer->flow.sent == 0 && can_activate(viewer) ? 0 : FIRST_UPDATE_BYTES;
}

static void send_tiles(struct pwr_viewer *viewer, struct pwr_update *update)
{
    bool visible_preview = false;
    for (guint i = 0; update->tile_bytes < max_update_bytes(viewer); i++) {
        i = find_sendable(viewer, i, update->tile_bytes);
        if (i == viewer->queue.missing->len)
            break;
        struct pwr_slot *slot = viewer->queue.missing->pdata[i];
        stage_tile(viewer, slot, update);
        visible_preview |= slot->staged.lossy && slot->bin == PWR_BIN_NOW;
        /* A tile that is also valid in the active tree need not wait for the pending one. */
        if (pwr_tile_is_valid_at(slot->staged.tile, viewer->frame.serial))
            pwr_tile_state_show(&viewer->tiles, slot, update);
    }
    pwr_tile_queue_did_send(&viewer->queue, visible_preview && !viewer->request.snapshot);
}

/* Calls `visit`, which may free a spare slot, for every slot. */
static void visit_slots(struct pwr_viewer *viewer, struct pwr_update *update,
                        void (*visit)(struct pwr_viewer *viewer, struct pwr_slot *slot,
                                      struct pwr_update *update))
{
    for (guint i = 0; i < viewer->queue.slots->len; i++)
        visit(viewer, viewer->queue.slots->pdata[i], update);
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

/* Switches every quad to the target in one frame, so that two commits never show together. */
static void activate(struct pwr_viewer *viewer, struct pwr_update *update)
{
    const struct pwr_tree *target = viewer->target;
    visit_slots(viewer, update, activate_slot);
    if (viewer->frame.layout != target->layout)
        pwr_update_set_layout(update, target->scene);
    update->frame.reset = viewer->frame.serial == 0;
    update->message.frame = &update->frame;
    pwr_viewer_did_activate(viewer);
    viewer->frame.serial = target->serial;
    viewer->frame.layout = target->layout;
    viewer->frame.commit = target->commit;
    viewer->frame.tag = target->scene->tag;
    int64_t delay = g_get_monotonic_time() - MAX(target->arrived_at, viewer->present_at);
    viewer->frame.commit_millis = (float)delay / 1000;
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
    visit_slots(viewer, update, take_back_slot);
    pwr_tile_queue_did_send(&viewer->queue, false);
    pwr_tile_state_finish_returns(&viewer->tiles, update);
}

static void add_stats(const struct pwr_viewer *viewer, struct pwr_update *update)
{
    const struct pwr_tile_store *store = viewer->group->store;
    Pwr__ViewStats *stats = &update->stats;
    pwr__view_stats__init(stats);
    stats->viewers = viewer->group->viewers.length;
    stats->tiles = (uint32_t)store->memory.count;
    stats->tile_bytes = (double)store->memory.bytes;
    stats->rasterized = (double)store->counters.rasterized;
    stats->waiting = viewer->queue.missing->len;
    stats->commit_millis = viewer->frame.commit_millis;
    stats->encode_millis = (double)store->counters.encode_nanoseconds / 1e6;
    update->message.stats = stats;
}

static void did_compress_masks(void *viewer)
{
    pwr_viewer_did_change(viewer);
}

static void send_masks(struct pwr_viewer *viewer, struct pwr_update *update)
{
    struct pwr_held_masks *masks = &viewer->tiles.masks;
    if (masks->lacking->len > 0) {
        viewer->outbox.masks =
            (struct pwr_mask_request){.done = did_compress_masks, .user = viewer};
        pwr_mask_request_start(&viewer->outbox.masks, viewer->group->store,
                               viewer->group->context->tasks, pwr_held_masks_take_lacking(masks),
                               pwr_flow_control_is_slow(&viewer->flow));
    }
    pwr_held_masks_trim(masks, update);
}

static void fill_update(struct pwr_viewer *viewer, struct pwr_update *update)
{
    if (viewer->tiles.has_returns && may_release(viewer))
        take_back_tiles(viewer, update);
    send_tiles(viewer, update);
    send_masks(viewer, update);
    if (can_activate(viewer))
        activate(viewer, update);
    pwr_viewer_send_contents(viewer, update);
    if (may_release(viewer))
        pwr_tile_state_trim(&viewer->tiles, viewer->state == PWR_VIEWER_PENDING, update);

    if (owes_completion(viewer))
        update->message.frame = &update->frame;
    if (update->message.frame) {
        update->frame.commit = viewer->frame.commit;
        update->frame.tag = viewer->frame.tag;
        update->frame.viewport = viewer->queue.sequence;
        update->frame.complete = is_complete(viewer);
        viewer->frame.completed_generation = update->frame.complete ? viewer->queue.generation : 0;
    }
    pwr_viewer_send_hit(viewer, update);
    pwr_viewer_send_answers(viewer, update);
    if (viewer->request.stats)
        add_stats(viewer, update);
}

/* Viewers take turns to acknowledge, so that no one commit brings a burst of answers. */
static bool may_skip_acknowledgement(const struct pwr_viewer *viewer)
{
    /* What is not acknowledged stays charged. */
    const struct pwr_budget *budget = viewer->group->context->engine->memory.viewers;
    return is_in_crowd(viewer) && !viewer->request.snapshot && is_complete(viewer) &&
           (viewer->flow.sent + viewer->id) % UPDATES_PER_ACKNOWLEDGEMENT != 0 &&
           (!budget || budget->used < budget->limit / 2);
}

static const Pwr__ViewUpdate *send_update(struct pwr_viewer *viewer, struct pwr_update *update)
{
    struct pwr_tile_store *store = viewer->group->store;
    update->message.sequence = viewer->flow.sent + 1;
    if (viewer->flow.sent == 0)
        update->message.epoch = store->epoch;
    pwr_update_end(update);

    size_t bytes = pwr__view_update__get_packed_size(&update->message);
    update->message.acknowledgement_optional =
        may_skip_acknowledgement(viewer) && pwr_flow_control_send_optional(&viewer->flow, bytes);
    if (!update->message.acknowledgement_optional)
        pwr_flow_control_send(&viewer->flow, bytes, g_get_monotonic_time());
    deliveries_of(viewer)->mask_bytes += update->message.masks.len;
    store->counters.bytes_sent += bytes;
    store->counters.tiles_sent += update->message.n_tiles;
    store->counters.frames_sent += update->message.frame != NULL;
    return &update->message;
}

const Pwr__ViewUpdate *pwr_viewer_build_update(struct pwr_viewer *viewer)
{
    /* The engine owns the update that is being packed, and a viewer one that has to wait. */
    struct pwr_tile_engine *engine = viewer->group->context->engine;
    struct pwr_viewer_outbox *outbox = &viewer->outbox;
    if (outbox->update) {
        pwr_update_destroy(engine->update);
        engine->update = g_steal_pointer(&outbox->update);
        pwr_update_set_masks(engine->update, g_steal_pointer(&outbox->masks.bytes));
        return send_update(viewer, engine->update);
    }
    pwr_update_begin(engine->update);
    fill_update(viewer, engine->update);
    if (!outbox->masks.batch)
        return send_update(viewer, engine->update);
    outbox->update = engine->update;
    engine->update = pwr_update_create();
    return NULL;
}

void pwr_viewer_outbox_finish(struct pwr_viewer_outbox *outbox)
{
    pwr_mask_request_finish(&outbox->masks);
    g_clear_pointer(&outbox->update, pwr_update_destroy);
}
