#include "server/session/reclaim.h"

#include "server/session/hub_private.h"

/* A busy server is always freeing something, so no step may hold up the next for long. */
#define ROUNDS_PER_STEP 100

bool pwr_download_begin(struct pwr_download *download, struct pwr_hub *hub, size_t bytes,
                        struct pwr_error *error)
{
    if (!pwr_budget_charge(hub->picture_budget, bytes, error))
        return false;
    download->hub = hub;
    download->bytes = bytes;
    download->link.data = download;
    g_queue_push_tail_link(&hub->downloads, &download->link);
    return true;
}

void pwr_download_end(struct pwr_download *download)
{
    g_queue_unlink(&download->hub->downloads, &download->link);
    pwr_budget_refund(download->hub->picture_budget, download->bytes);
}

/* Where freeing helps: in the producer's own session, or else in the whole server. */
struct scope {
    struct pwr_session *session;
    bool is_server;
    GList *sessions; /* whose caches and viewers give way */
};

static void clear_caches(const struct scope *scope)
{
    for (GList *link = scope->sessions; link; link = link->next) {
        const struct pwr_session *session = link->data;
        pwr_object_cache_clear(session->context.cache->geometry);
        pwr_object_cache_clear(session->context.cache->strikes);
        pwr_text_service_drop_index(pwr_compositor_text(session->compositor));
    }
}

/* This and the steps below return true if they have freed something, or soon will have. */
static bool is_freeing(const struct scope *scope)
{
    const struct pwr_hub *hub = scope->session->hub;
    return hub->ending_ingests > 0 || pwr_task_graph_is_releasing(hub->graph);
}

static bool move_viewers_on(const struct scope *scope, bool snapshots_too)
{
    bool any = false;
    for (GList *link = scope->sessions; link; link = link->next) {
        const struct pwr_session *session = link->data;
        any |= pwr_compositor_release_old_tree(session->compositor, snapshots_too);
    }
    return any;
}

static bool move_live_viewers_on(const struct scope *scope)
{
    return move_viewers_on(scope, false);
}

static bool stop_old_checkpoints(const struct scope *scope)
{
    bool any = false;
    for (GList *link = scope->sessions; link; link = link->next)
        any |= pwr_session_storage_release_old_scene(((struct pwr_session *)link->data)->storage);
    return any;
}

static bool end_snapshots(const struct scope *scope)
{
    return move_viewers_on(scope, true);
}

static bool drop_sync_point(const struct scope *scope)
{
    return pwr_mailbox_drop_oldest_frame(scope->session->mailbox);
}

static bool recall_scratch(const struct scope *scope)
{
    return pwr_rasterizer_pool_recall(scope->session->hub->engine->rasterizers,
                                      scope->is_server ? NULL : scope->session->budget);
}

/* The oldest first, and one at a time. */
static bool break_off_download(const struct scope *scope)
{
    const struct pwr_session *session = scope->session;
    for (GList *link = session->hub->downloads.head; link; link = link->next) {
        struct pwr_download *download = link->data;
        if (!scope->is_server &&
            (download->session_budget != session->budget || download->scene == session->scene))
            continue;
        if (!download->broken_off) {
            struct pwr_error reason = {0};
            pwr_fail(&reason, PWR_ERROR_BUDGET, "a producer needed this picture's memory");
            download->broken_off = true;
            download->break_off(download, &reason);
        }
        return true;
    }
    return false;
}

/* It destroys a session of the scope, so no step may follow it. */
static bool drop_unsaved_scene(const struct scope *scope)
{
    return scope->is_server && pwr_hub_drop_unsaved(scope->session->hub, 0);
}

/* The least harmful first. */
static bool (*const steps[])(const struct scope *scope) = {
    is_freeing,         move_live_viewers_on, stop_old_checkpoints, recall_scratch,
    break_off_download, end_snapshots,        drop_sync_point,      drop_unsaved_scene,
};

bool pwr_session_reclaim(struct pwr_session *session, struct pwr_shortage *shortage)
{
    struct pwr_hub *hub = session->hub;
    size_t round = shortage->rounds++;
    bool is_server = shortage->lacking == hub->budget;
    if (is_server && round == 0)
        pwr_hub_unload_idle(hub);
    bool asks_all = is_server && round < G_N_ELEMENTS(steps) * ROUNDS_PER_STEP;
    g_autoptr(GList) sessions =
        asks_all ? g_hash_table_get_values(hub->sessions) : g_list_append(NULL, session);
    struct scope scope = {session, is_server, sessions};
    if (round == 0)
        clear_caches(&scope);

    bool is_coming = false;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!is_coming || round >= i * ROUNDS_PER_STEP)
            is_coming |= steps[i](&scope);
    }
    return is_coming;
}
