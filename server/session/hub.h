/*
 * A server without its sockets: the sessions, and the workers, back end and memory that they
 * share. The thread that drains its task graph is the service thread, and alone uses it.
 */
#pragma once

#include "server/session/session.h"
#include "server/session/settings.h"

enum pwr_cache_kind {
    PWR_CACHE_PAINT,
    PWR_CACHE_TRANSFER,
    PWR_CACHE_STRIKE,
    PWR_CACHE_GEOMETRY,
    PWR_CACHE_TILE,
    PWR_CACHE_COUNT,
};

struct pwr_hub_counters {
    size_t producers, viewers; /* now, as are the caches' bytes */
    struct pwr_cache_counters caches[PWR_CACHE_COUNT];
    uint64_t transfer_resends;
    uint64_t commits;
    uint64_t refusals[PWR_ERROR_CODES];
    uint64_t bytes_received, bytes_sent;
    uint64_t scenes_stored, scenes_loaded, storage_failures;
    struct pwr_histogram store_time, load_time;
    uint64_t tiles_rasterized, frames_sent;
};

struct pwr_hub {
    struct pwr_settings settings; /* complete */
    struct pwr_budget *budget;
    struct pwr_backend *backend;
    struct pwr_task_graph *graph;
    struct pwr_tile_engine *engine;
    struct pwr_scene_store *store;    /* NULL if scenes live in memory only */
    bool has_idle_sessions;           /* may be true without cause, but not false */
    GHashTable *sessions;             /* by name */
    GHashTable *mailboxes;            /* by name */
    struct pwr_hub_counters counters; /* without what live sessions count for themselves */
};

struct pwr_hub_params {
    struct pwr_settings settings; /* what is 0 takes its default */
    struct pwr_backend_params backend;

    /* Called from any thread when the task graph needs draining. May be NULL. */
    void (*wake)(void *user);
    void *user;

    struct pwr_trace *trace; /* borrowed; may be NULL */
};

struct pwr_hub *pwr_hub_create(const struct pwr_hub_params *params, struct pwr_error *error);

/* Destroy its connections, and cancel its exports, first. */
void pwr_hub_destroy(struct pwr_hub *hub);

/* Before opening a session: fails if there are too many, even once idle stored ones have gone. */
bool pwr_hub_make_room(struct pwr_hub *hub, const char *name, struct pwr_error *error);

/* Those with a client, a producer's unfinished commands, or work on their file. */
size_t pwr_hub_busy_sessions(const struct pwr_hub *hub);

/* Totals since the start. */
struct pwr_hub_counters pwr_hub_counters(const struct pwr_hub *hub);

/* Keeps the totals of a session that is going. */
void pwr_hub_inherit_counters(struct pwr_hub *hub, const struct pwr_session *session);
