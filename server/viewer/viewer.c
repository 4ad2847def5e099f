/* A viewer's states, and when it is refreshed and woken. */
#include "server/viewer/viewer_private.h"

/* About what the server holds for a viewer, in bytes. */
enum {
    VIEWER_BYTES = 16 << 10, /* with its connection */
    SLOT_BYTES = 320,        /* with its share of a cell and a tile */
    ENTRY_BYTES = 96,        /* for a tile or a mask that it holds */
};

#define PREVIEWS_AHEAD 8 /* tiles */

static struct pwr_budget *budget_of(const struct pwr_viewer *viewer)
{
    return viewer->group->context->engine->memory.viewers;
}

bool pwr_viewer_check_room(const struct pwr_tile_engine *engine, struct pwr_error *error)
{
    const struct pwr_budget *budget = engine->memory.viewers;
    return !budget || budget->used < budget->limit / 8 * 7 ||
           pwr_fail(error, PWR_ERROR_BUDGET, "the server has no memory for another viewer");
}

bool pwr_viewer_update_charge(struct pwr_viewer *viewer, size_t new_slots)
{
    const struct pwr_tile_state *tiles = &viewer->tiles;
    size_t slots = g_hash_table_size(tiles->slots) + new_slots;
    size_t entries = g_hash_table_size(tiles->refs) + g_hash_table_size(tiles->masks.by_id.entries);
    /* What it has not acknowledged may still be in the socket's buffers. */
    size_t in_flight = viewer->flow.bytes + viewer->flow.optional_bytes;
    size_t bytes = VIEWER_BYTES + slots * SLOT_BYTES + entries * ENTRY_BYTES + in_flight +
                   pwr_viewer_answer_bytes(viewer);
    struct pwr_error error = {0};
    if (bytes <= viewer->charge)
        pwr_budget_refund(budget_of(viewer), viewer->charge - bytes);
    else if (!pwr_budget_charge(budget_of(viewer), bytes - viewer->charge, &error))
        return pwr_fail(pwr_viewer_did_fail(viewer), error.code, "a viewer with %zu tiles: %s",
                        slots, error.message);
    viewer->charge = bytes;
    return true;
}

static void mark_dirty(struct pwr_viewer *viewer)
{
    PWR_ASSERT_SERVICE_THREAD();
    GList *link = &viewer->schedule.dirty_link;
    if (!link->data) {
        link->data = viewer;
        g_queue_push_tail_link(&viewer->group->dirty, link);
    }
}

static void go_idle(struct pwr_viewer *viewer)
{
    if (g_steal_pointer(&viewer->schedule.dirty_link.data))
        g_queue_unlink(&viewer->group->dirty, &viewer->schedule.dirty_link);
}

struct pwr_viewer *pwr_viewer_create(struct pwr_viewer_group *group, void (*wake)(void *user),
                                     void *user)
{
    struct pwr_viewer *viewer = g_new(struct pwr_viewer, 1);
    *viewer = (struct pwr_viewer){
        .group = group,
        .id = ++group->last_id,
        .min_serial = group->last_serial,
        .schedule = {.link.data = viewer, .wake = wake, .user = user},
        .input.hit = PWR__HIT__INIT,
        .queue = {.bind_at = G_MAXINT64, .slots = g_ptr_array_new(), .missing = g_ptr_array_new()},
        .flow = PWR_FLOW_CONTROL_INIT(0),
    };
    viewer->input.hit.tooltip = g_strdup("");
    viewer->input.hit.link = g_strdup("");
    viewer->input.hit.cursor = g_strdup("");
    viewer->input.hit.wheel = g_strdup("");
    pwr_tile_state_init(&viewer->tiles, group->store);
    pwr_viewer_apply_limits(viewer, &(Pwr__ViewerSettings)PWR__VIEWER_SETTINGS__INIT);
    g_queue_push_tail_link(&group->viewers, &viewer->schedule.link);
    pwr_viewer_update_charge(viewer, 0);
    return viewer;
}

void pwr_viewer_destroy(struct pwr_viewer *viewer)
{
    if (!viewer)
        return;
    pwr_viewer_leave(viewer);
    pwr_picker_forget(viewer->group->picker, &viewer->input.picks);
    pwr_viewer_drop_queries(viewer);
    pwr_tile_queue_clear(viewer);
    pwr_viewer_outbox_finish(&viewer->outbox);
    pwr_tile_state_finish(&viewer->tiles);
    pwr_release(viewer->target);
    pwr_release(viewer->request.params.view.choices);
    pwr_release(viewer->queue.params.view.choices);
    pwr_budget_refund(budget_of(viewer), viewer->charge);
    go_idle(viewer);
    g_queue_unlink(&viewer->group->viewers, &viewer->schedule.link);
    viewer->group->client->needs_prepare_tiles(viewer->group->user);
    g_ptr_array_unref(viewer->queue.slots);
    g_ptr_array_unref(viewer->queue.missing);
    g_free(viewer->input.hit.tooltip);
    g_free(viewer->input.hit.link);
    g_free(viewer->input.hit.cursor);
    g_free(viewer->input.hit.wheel);
    g_free(viewer->failure);
    g_free(viewer);
}

void pwr_viewer_did_change(struct pwr_viewer *viewer)
{
    mark_dirty(viewer);
    viewer->group->client->needs_prepare_tiles(viewer->group->user);
}

void pwr_viewer_refresh_soon(struct pwr_viewer *viewer)
{
    viewer->schedule.refresh_at = 0;
    pwr_viewer_did_change(viewer);
}

void pwr_viewer_did_progress(struct pwr_viewer *viewer)
{
    viewer->schedule.progress_at = g_get_monotonic_time();
    viewer->schedule.stalled = false;
    pwr_viewer_did_change(viewer);
}

void pwr_viewer_did_activate(struct pwr_viewer *viewer)
{
    viewer->state = PWR_VIEWER_ACTIVE;
}

struct pwr_error *pwr_viewer_did_fail(struct pwr_viewer *viewer)
{
    viewer->state = PWR_VIEWER_FAILED;
    if (!viewer->failure)
        viewer->failure = g_new0(struct pwr_error, 1);
    return viewer->failure;
}

bool pwr_viewer_check(const struct pwr_viewer *viewer, struct pwr_error *error)
{
    return !viewer->failure ||
           pwr_fail(error, viewer->failure->code, "%s", viewer->failure->message);
}

static bool is_backed_up(const struct pwr_viewer *viewer)
{
    return !pwr_viewer_may_send(viewer, 0, true);
}

static bool should_suspend(struct pwr_viewer *viewer, int64_t now)
{
    struct pwr_viewer_schedule *schedule = &viewer->schedule;
    if ((schedule->woken || is_backed_up(viewer)) &&
        now - schedule->progress_at > viewer->group->stall_timeout)
        schedule->stalled = true;
    return viewer->request.hidden || schedule->stalled;
}

static void suspend(struct pwr_viewer *viewer)
{
    viewer->state = PWR_VIEWER_SUSPENDED;
    pwr_tile_queue_clear(viewer);
    if (!viewer->request.snapshot)
        pwr_release(g_steal_pointer(&viewer->target));
}

/* Returns true if the target has changed. */
static bool take_newest_tree(struct pwr_viewer *viewer, int64_t now)
{
    const struct pwr_tree *newest = viewer->group->newest;
    if (!newest || newest == viewer->target ||
        newest->serial < MAX(viewer->min_serial, viewer->group->min_serial))
        return false;
    if (!viewer->target)
        viewer->present_at = now;
    else if (viewer->request.snapshot || viewer->target->serial != viewer->frame.serial ||
             is_backed_up(viewer))
        return false;
    pwr_release(viewer->target);
    viewer->target = pwr_retain(newest);
    return true;
}

/* Returns when to refresh it again. */
static int64_t refresh(struct pwr_viewer *viewer, int64_t now)
{
    if (viewer->state == PWR_VIEWER_FAILED || viewer->request.params.view.scale == 0)
        return G_MAXINT64;
    if (should_suspend(viewer, now)) {
        suspend(viewer);
        return G_MAXINT64;
    }
    bool has_new_target = take_newest_tree(viewer, now);
    if (!viewer->target) {
        viewer->state = PWR_VIEWER_WAITING;
        return G_MAXINT64;
    }
    bool is_shown = viewer->target->serial == viewer->frame.serial;
    viewer->state = is_shown ? PWR_VIEWER_ACTIVE : PWR_VIEWER_PENDING;
    return pwr_tile_queue_refresh(viewer, has_new_target, now);
}

/* True if only its own requests, or a new tree, can give it anything to do. */
static bool can_go_idle(const struct pwr_viewer *viewer)
{
    if (viewer->state == PWR_VIEWER_SUSPENDED)
        return true;
    return !viewer->schedule.woken && viewer->schedule.refresh_at == G_MAXINT64 &&
           viewer->queue.missing->len == 0 && !viewer->queue.has_checker_imaged &&
           !is_backed_up(viewer);
}

/* True if a refresh would change nothing but its charge. */
static bool is_up_to_date(const struct pwr_viewer *viewer)
{
    return viewer->state == PWR_VIEWER_ACTIVE && viewer->target == viewer->group->newest &&
           viewer->queue.request_version == viewer->request.version &&
           viewer->queue.bind_at == G_MAXINT64 && !viewer->outbox.update;
}

const Pwr__ViewUpdate *pwr_viewer_next_update(struct pwr_viewer *viewer)
{
    bool has_update = pwr_viewer_has_update(viewer);
    if (viewer->schedule.woken || has_update)
        pwr_viewer_did_progress(viewer);
    viewer->schedule.woken = false;
    if (has_update)
        return pwr_viewer_build_update(viewer);

    /* In a crowd, it will have left the processor's cache by the next pass over the viewers. */
    if (is_up_to_date(viewer) && can_go_idle(viewer) && pwr_viewer_update_charge(viewer, 0))
        go_idle(viewer);
    return NULL;
}

void pwr_viewer_group_did_commit(struct pwr_viewer_group *group)
{
    for (GList *link = group->viewers.head; link; link = link->next)
        mark_dirty(link->data);
}

static bool can_give_way(const struct pwr_viewer *viewer, bool snapshots_too)
{
    return viewer->target && viewer->target != viewer->group->newest &&
           (snapshots_too || !viewer->request.snapshot || viewer->failure);
}

static void give_way(struct pwr_viewer *viewer)
{
    pwr_tile_queue_clear(viewer);
    pwr_release(g_steal_pointer(&viewer->target));
    if (viewer->request.snapshot)
        pwr_fail(pwr_viewer_did_fail(viewer), PWR_ERROR_BUDGET,
                 "the snapshot's scene was replaced, and a producer needed its memory");
    else if (!viewer->failure)
        viewer->state = PWR_VIEWER_WAITING;
    pwr_viewer_did_change(viewer);
}

bool pwr_viewer_group_release_old_tree(struct pwr_viewer_group *group, bool snapshots_too)
{
    uint64_t oldest = UINT64_MAX;
    for (GList *link = group->viewers.head; link; link = link->next) {
        const struct pwr_viewer *viewer = link->data;
        if (can_give_way(viewer, snapshots_too))
            oldest = MIN(oldest, viewer->target->serial);
    }
    for (GList *link = group->viewers.head; link; link = link->next) {
        struct pwr_viewer *viewer = link->data;
        if (can_give_way(viewer, snapshots_too) && viewer->target->serial == oldest)
            give_way(viewer);
    }
    return oldest != UINT64_MAX;
}

bool pwr_viewer_group_has_target(const struct pwr_viewer_group *group, const struct pwr_tree *tree)
{
    for (const GList *link = group->viewers.head; link; link = link->next) {
        if (((const struct pwr_viewer *)link->data)->target == tree)
            return true;
    }
    return false;
}

void pwr_viewer_group_did_decode_image(struct pwr_viewer_group *group)
{
    for (GList *link = group->dirty.head; link; link = link->next)
        pwr_tile_queue_did_decode_image(&((struct pwr_viewer *)link->data)->queue);
}

/* Only for the tiles that go next, so that the link sets the pace and little is made in vain. */
static void demand_previews(struct pwr_viewer *viewer)
{
    const GPtrArray *missing = viewer->queue.missing;
    viewer->tiles.takes_rounded =
        !viewer->request.snapshot && pwr_flow_control_needs_previews(&viewer->flow);
    if (!viewer->tiles.takes_rounded)
        return;
    for (guint i = 0, ready = 0; i < missing->len && ready < PREVIEWS_AHEAD; i++) {
        const struct pwr_slot *slot = missing->pdata[i];
        ready += slot->wanted->ready;
        if (pwr_tile_state_awaits_preview(&viewer->tiles, slot))
            viewer->group->client->demand_preview(viewer->group->user, slot);
    }
}

int64_t pwr_viewer_group_refresh(struct pwr_viewer_group *group, int64_t now)
{
    int64_t due = G_MAXINT64;
    for (GList *link = group->dirty.head; link; link = link->next) {
        struct pwr_viewer *viewer = link->data;
        viewer->schedule.refresh_at = refresh(viewer, now);
        int64_t report_at = pwr_viewer_report_view(viewer, now);
        viewer->schedule.refresh_at = MIN(viewer->schedule.refresh_at, report_at);
        pwr_viewer_update_charge(viewer, 0);
        due = MIN(due, viewer->schedule.refresh_at);
        demand_previews(viewer);
        if (!group->client->demand_tiles(group->user, viewer->queue.missing, viewer->target,
                                         pwr_flow_control_is_slow(&viewer->flow)))
            pwr_fail_for_scratch_memory(pwr_viewer_did_fail(viewer));
    }
    return due;
}

void pwr_viewer_group_notify(struct pwr_viewer_group *group, int64_t now)
{
    for (GList *link = group->dirty.head, *next; link; link = next) {
        struct pwr_viewer *viewer = link->data;
        struct pwr_viewer_schedule *schedule = &viewer->schedule;
        next = link->next;
        if (!schedule->woken && (viewer->failure || pwr_viewer_has_update(viewer))) {
            schedule->woken = true;
            schedule->progress_at = now;
            schedule->wake(schedule->user);
        }
        if (can_go_idle(viewer))
            go_idle(viewer);
    }
}
