/* From what a viewer asked for to the tiles that it wants. */
#include "server/compositor/viewer.h"

/* Microseconds. */
enum {
    FRAME_TIME = 8000,   /* the least between two plans for a moving viewport */
    QUIET_TIME = 250000, /* a cell out of sight is not painted until it stops changing */
    REST_TIME = 200000,  /* a preview is refined once the viewport and its cell are this still */
};

enum {
    FREE_SLOTS = 1024, /* so that an ordinary viewer gets in even when memory is short */
    SLOT_BYTES = 512,  /* with its cell, its tile and their places in tables */
};

void pwr_viewer_drop_plan(struct pwr_viewer *viewer)
{
    for (guint i = viewer->slots->len; i-- > 0;)
        pwr_tile_state_release_slot(&viewer->tiles, viewer->slots->pdata[i]);
    g_ptr_array_set_size(viewer->slots, 0);
    g_ptr_array_set_size(viewer->missing, 0);
    viewer->signature = 0;
    viewer->bind_at = G_MAXINT64;
}

static struct pwr_slot *claim_slot(struct pwr_viewer *viewer, const struct pwr_planned_cell *want)
{
    struct pwr_cell *cell =
        pwr_cell_acquire(viewer->tiles.store, viewer->target->layers[want->layer].tiling_set,
                         want->scale, want->column, want->row);
    struct pwr_slot *slot = pwr_tile_state_acquire_slot(&viewer->tiles, cell);
    slot->plan = viewer->plan;
    slot->layer = want->layer;
    slot->low_resolution = want->low_resolution;
    slot->declined = false;
    if (slot->bin != want->bin)
        pwr_slot_want(slot, NULL, want->bin);
    return slot;
}

static bool afford_plan(struct pwr_viewer *viewer, size_t slots, bool whole)
{
    if (!whole)
        return pwr_fail(pwr_viewer_fail(viewer), PWR_ERROR_LIMIT,
                        "the viewport shows over the limit of %d tiles", PWR_PLAN_MAX_VISIBLE);
    if (slots <= FREE_SLOTS)
        return true;
    if (!viewer->plan_charge)
        viewer->plan_charge = pwr_object_create(sizeof *viewer->plan_charge, NULL);
    size_t paid = viewer->plan_charge->charge;
    struct pwr_error error = {0};
    return pwr_object_charge(viewer->plan_charge, viewer->compositor->params.context.budget,
                             MAX(slots * SLOT_BYTES, paid) - paid, &error) ||
           pwr_fail(pwr_viewer_fail(viewer), error.code, "a viewport of %zu tiles: %s", slots,
                    error.message);
}

static void make_plan(struct pwr_viewer *viewer)
{
    GArray *wants = g_array_new(false, false, sizeof(struct pwr_planned_cell));
    bool whole = pwr_plan(&viewer->planned, viewer->target, wants);
    if (!afford_plan(viewer, wants->len, whole))
        g_array_set_size(wants, 0);
    viewer->plan = ++viewer->compositor->manager->counters.plans;
    GPtrArray *before = viewer->slots;
    viewer->slots = g_ptr_array_sized_new(wants->len);
    for (guint i = 0; i < wants->len; i++)
        g_ptr_array_add(viewer->slots,
                        claim_slot(viewer, &g_array_index(wants, struct pwr_planned_cell, i)));
    /* Backwards, so that the least urgent are the first to be released. */
    for (guint i = before->len; i-- > 0;) {
        struct pwr_slot *slot = before->pdata[i];
        if (slot->plan != viewer->plan)
            pwr_tile_state_release_slot(&viewer->tiles, slot);
    }
    g_ptr_array_unref(before);
    g_array_unref(wants);
}

/*
 * A new target requires all that is visible. Cells that scroll into view after that are required
 * only if a quad there would vanish, so the wait comes to an end however the viewport moves.
 */
static void mark_required(struct pwr_viewer *viewer, bool all_visible)
{
    /* With nothing to replace, the first picture may as well arrive tile by tile. */
    bool blank = viewer->shown_serial == 0 && !viewer->resumed;
    for (guint i = 0; i < viewer->slots->len; i++) {
        struct pwr_slot *slot = viewer->slots->pdata[i];
        slot->required = !blank && slot->bin == PWR_BIN_NOW && !slot->low_resolution &&
                         !slot->staged.tile && (all_visible || slot->required || slot->shown.tile);
    }
}

/* Checker imaging: a cell that shows nothing yet does not wait for a slow decode. */
static bool should_checker_image(struct pwr_viewer *viewer, const struct pwr_slot *slot)
{
    const struct pwr_tree *target = viewer->target;
    bool is_blank =
        slot->bin == PWR_BIN_NOW && !(slot->shown.tile && !slot->shown.tile->checker_imaged);
    if (!target->undecoded || viewer->snapshot || !(is_blank || slot->low_resolution))
        return false;
    const struct pwr_tile *final = pwr_cell_find_tile(slot->cell, target->serial, false);
    if (final && final->ready)
        return false;
    struct pwr_image_decodes *decodes = viewer->compositor->manager->decodes;
    GPtrArray *images = pwr_image_decodes_find(decodes, target, slot->layer, slot->cell);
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
    g_ptr_array_unref(images);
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
    struct pwr_compositor_counters *counters = &viewer->compositor->manager->counters;
    bool is_new = !tile->ready && tile->references == 1;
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
        viewer->bind_at = MIN(viewer->bind_at, quiet_at);
    else
        tile = acquire_tile(viewer, slot);
    pwr_slot_want(slot, tile, slot->bin);
    if (tile && tile->checker_imaged && !slot->low_resolution)
        viewer->has_checker_imaged = true;
}

static void refine_when_due(struct pwr_viewer *viewer, struct pwr_slot *slot, int64_t now)
{
    const struct pwr_quad *quad = slot->staged.tile ? &slot->staged : &slot->shown;
    if (!quad->lossy || quad->tile != slot->wanted || slot->bin != PWR_BIN_NOW ||
        slot->low_resolution || viewer->snapshot)
        return;
    int64_t due = MAX(viewer->moved_at, slot->cell->damaged_at) + REST_TIME;
    slot->refining = due <= now && quad == &slot->shown;
    pwr_slot_want(slot, pwr_tile_retain(slot->wanted), slot->bin);
    if (!slot->refining) {
        viewer->has_previews = true;
        viewer->bind_at = MIN(viewer->bind_at, due > now ? due : now + REST_TIME / 4);
    }
}

/* The order in which missing slots are sent. */
enum turn {
    TURN_REQUIRED,
    TURN_VISIBLE,
    TURN_REFINING,
    TURN_PREPAINT,
    TURN_COUNT
};

static enum turn turn_of(const struct pwr_slot *slot)
{
    if (slot->required)
        return TURN_REQUIRED;
    if (slot->bin != PWR_BIN_NOW)
        return TURN_PREPAINT;
    return slot->refining ? TURN_REFINING : TURN_VISIBLE;
}

/* Chooses each slot's tile, and lists those that are missing. */
static void bind_slots(struct pwr_viewer *viewer, int64_t now)
{
    viewer->bind_at = G_MAXINT64;
    viewer->has_checker_imaged = viewer->has_previews = false;
    g_ptr_array_set_size(viewer->missing, 0);
    for (guint i = 0; i < viewer->slots->len; i++) {
        struct pwr_slot *slot = viewer->slots->pdata[i];
        bind_slot(viewer, slot, now);
        refine_when_due(viewer, slot, now);
        slot->required = slot->required && !slot->refining && pwr_viewer_is_pending(viewer) &&
                         pwr_slot_is_missing(slot);
    }
    for (enum turn turn = 0; turn < TURN_COUNT; turn++) {
        for (guint i = 0; i < viewer->slots->len; i++) {
            struct pwr_slot *slot = viewer->slots->pdata[i];
            if (turn_of(slot) == turn && pwr_slot_is_missing(slot))
                g_ptr_array_add(viewer->missing, slot);
        }
    }
}

static bool is_backed_up(const struct pwr_viewer *viewer)
{
    return !pwr_viewer_may_send(viewer, 0, true);
}

/* A viewer that nobody watches, or that has stopped reading, pins neither tiles nor a scene. */
static bool is_away(struct pwr_viewer *viewer, int64_t now)
{
    bool blocked = viewer->woken || is_backed_up(viewer);
    if (blocked &&
        now - viewer->progress_at > viewer->compositor->params.stall_timeout_microseconds)
        viewer->stalled = true;
    if (!viewer->hidden && !viewer->stalled)
        return false;
    pwr_viewer_drop_plan(viewer);
    if (!viewer->snapshot)
        pwr_release(g_steal_pointer(&viewer->target));
    viewer->asked_anew = true;
    viewer->told_complete = true;
    return true;
}

static bool take_newest_tree(struct pwr_viewer *viewer, int64_t now)
{
    const struct pwr_tree *newest = viewer->compositor->newest;
    if (!newest || newest == viewer->target || newest->serial < viewer->min_serial)
        return false;
    if (viewer->target &&
        (viewer->snapshot || pwr_viewer_is_pending(viewer) || is_backed_up(viewer)))
        return false;
    if (!viewer->target)
        viewer->present_at = now;
    pwr_release(viewer->target);
    viewer->target = pwr_retain(newest);
    return true;
}

/* Returns true if the tilings that it needs have changed. */
static bool take_viewport(struct pwr_viewer *viewer)
{
    bool rescaled = viewer->asked.gesture != viewer->planned.gesture ||
                    viewer->asked.view.scale != viewer->planned.view.scale;
    viewer->planned = viewer->asked;
    viewer->planned_sequence = viewer->asked_sequence;
    viewer->asked_anew = false;
    viewer->told_complete = false;
    return rescaled;
}

int64_t pwr_viewer_refresh(struct pwr_viewer *viewer, int64_t now)
{
    if (viewer->asked.view.scale == 0 || is_away(viewer, now))
        return G_MAXINT64;
    bool retargeted = take_newest_tree(viewer, now);
    if (!viewer->target)
        return G_MAXINT64;

    bool moved = viewer->asked_anew && (retargeted || now >= viewer->planned_at + FRAME_TIME);
    bool rescaled = moved && take_viewport(viewer);
    uint64_t signature = retargeted || moved ? pwr_plan_signature(&viewer->planned, viewer->target)
                                             : viewer->signature;
    bool replanned = signature != viewer->signature;
    if (replanned) {
        viewer->signature = signature;
        make_plan(viewer);
        if (viewer->slots->len > 0 && !viewer->snapshot)
            viewer->planned_at = now;
    }
    if (retargeted || replanned)
        mark_required(viewer, retargeted || rescaled);
    if (retargeted || replanned || now >= viewer->bind_at)
        bind_slots(viewer, now);
    return MIN(viewer->bind_at, viewer->asked_anew ? viewer->planned_at + FRAME_TIME : G_MAXINT64);
}
