#include "server/session/hub_private.h"

enum {
    MIN_OVERDRAFT_BYTES = 8 << 20,
    OVERDRAFT_DIVISOR = 64,
};

/*
 * Messages are charged on the service thread, which cannot wait for memory. So they may overdraw,
 * and it is a producer's commands that meet the limit, and make others give way.
 */
static void create_budgets(struct pwr_hub *hub)
{
    size_t limit = hub->settings.memory_bytes - hub->settings.tile_bytes;
    hub->budget = pwr_budget_create("server's memory", limit, NULL);
    hub->picture_budget = pwr_budget_create("pictures' memory", limit / 2, hub->budget);
    hub->message_budget = pwr_budget_create("messages' memory", SIZE_MAX, hub->budget);
    hub->message_budget->overdraft = MAX(limit / OVERDRAFT_DIVISOR, MIN_OVERDRAFT_BYTES);
}

struct pwr_hub *pwr_hub_create(const struct pwr_hub_params *params, struct pwr_error *error)
{
    struct pwr_backend *backend = pwr_backend_create(&params->backend, error);
    if (!backend)
        return NULL;
    struct pwr_settings settings = params->settings;
    settings.backend_bytes = pwr_backend_host_bytes(backend);
    pwr_settings_complete(&settings);

    struct pwr_hub *hub = g_new(struct pwr_hub, 1);
    *hub = (struct pwr_hub){
        .settings = settings,
        .backend = backend,
        .graph = pwr_task_graph_create(&(struct pwr_task_graph_params){
            settings.threads, params->wake, params->user, params->trace}),
        .sessions = g_hash_table_new(g_str_hash, g_str_equal),
        .mailboxes = g_hash_table_new(g_str_hash, g_str_equal),
    };
    create_budgets(hub);
    hub->tasks = pwr_task_namespace_create(hub->graph, NULL);
    hub->engine = pwr_tile_engine_create(&(struct pwr_tile_engine_params){
        hub->graph, backend, pwr_tile_limits_of(settings.tile_bytes), settings.scratch_bytes,
        settings.viewer_bytes});
    return hub;
}

void pwr_hub_destroy(struct pwr_hub *hub)
{
    if (!hub)
        return;
    g_list_free_full(g_hash_table_get_values(hub->sessions), (GDestroyNotify)pwr_session_destroy);
    pwr_task_graph_destroy(hub->graph);
    pwr_release(hub->tasks);
    pwr_scene_store_close(hub->store);
    pwr_tile_engine_destroy(hub->engine);
    pwr_backend_destroy(hub->backend);
    g_hash_table_unref(hub->sessions);
    g_hash_table_unref(hub->mailboxes);
    pwr_release(hub->message_budget);
    pwr_release(hub->picture_budget);
    pwr_release(hub->budget);
    g_free(hub);
}

const struct pwr_settings *pwr_hub_settings(const struct pwr_hub *hub)
{
    return &hub->settings;
}

struct pwr_budget *pwr_hub_budget(const struct pwr_hub *hub)
{
    return hub->budget;
}

struct pwr_budget *pwr_hub_viewer_budget(const struct pwr_hub *hub)
{
    return hub->engine->memory.viewers;
}

struct pwr_task_graph *pwr_hub_graph(const struct pwr_hub *hub)
{
    return hub->graph;
}

struct pwr_backend *pwr_hub_backend(const struct pwr_hub *hub)
{
    return hub->backend;
}

struct pwr_session *pwr_hub_find_session(const struct pwr_hub *hub, const char *name)
{
    PWR_ASSERT_SERVICE_THREAD();
    return g_hash_table_lookup(hub->sessions, name);
}

void pwr_hub_count_refusal(struct pwr_hub *hub, enum pwr_error_code code)
{
    hub->counters.refusals[code]++;
}

bool pwr_hub_make_room(struct pwr_hub *hub, const char *name, struct pwr_error *error)
{
    uint64_t limit = hub->settings.limits.sessions;
    if (g_hash_table_size(hub->sessions) < limit || g_hash_table_contains(hub->sessions, name))
        return true;
    pwr_hub_unload_idle(hub);
    return g_hash_table_size(hub->sessions) < limit || pwr_hub_drop_unsaved(hub, 0) ||
           pwr_fail(error, PWR_ERROR_BUDGET,
                    "the server is at its limit of %" G_GUINT64_FORMAT " sessions", limit);
}

size_t pwr_hub_busy_sessions(const struct pwr_hub *hub)
{
    size_t count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, hub->sessions);
    for (void *session; g_hash_table_iter_next(&iterator, NULL, &session);)
        count += ((const struct pwr_session *)session)->members > 0;
    return count;
}

static void add_cache(struct pwr_cache_counters *total, struct pwr_cache_counters part,
                      bool is_live)
{
    total->hits += part.hits;
    total->misses += part.misses;
    total->purges += part.purges;
    total->bytes += is_live ? part.bytes : 0;
}

void pwr_hub_counters_add(struct pwr_hub_counters *counters, const struct pwr_session *session,
                          bool is_live)
{
    struct pwr_tile_counters tiles = pwr_compositor_counters(session->compositor);
    struct pwr_raster_cache *raster = session->context.cache;
    counters->producers += session->producer != NULL;
    counters->viewers += tiles.viewers;
    counters->tiles_rasterized += tiles.rasterized;
    counters->frames_sent += tiles.frames_sent;
    add_cache(&counters->caches[PWR_CACHE_STRIKE], pwr_object_cache_counters(raster->strikes),
              is_live);
    add_cache(&counters->caches[PWR_CACHE_GEOMETRY], pwr_object_cache_counters(raster->geometry),
              is_live);
    add_cache(&counters->caches[PWR_CACHE_TILE],
              (struct pwr_cache_counters){tiles.hits, tiles.misses, tiles.evicted, tiles.bytes},
              is_live);
}

struct pwr_hub_counters pwr_hub_counters(const struct pwr_hub *hub)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_hub_counters counters = hub->counters;
    counters.sessions = g_hash_table_size(hub->sessions);
    counters.deliveries = hub->engine->deliveries;
    if (hub->store)
        counters.storage = hub->store->counters;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, hub->sessions);
    for (void *session; g_hash_table_iter_next(&iterator, NULL, &session);)
        pwr_hub_counters_add(&counters, session, true);
    return counters;
}
