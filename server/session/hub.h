/*
 * A server without its sockets: the sessions, and the workers, back end and memory that they
 * share. The thread that drains its task graph is the service thread, and alone uses it.
 */
#pragma once

#include "server/session/session.h"
#include "server/session/settings.h"

struct pwr_hub_counters {
    uint64_t commits, refusals;
    uint64_t bytes_received, bytes_sent;
    uint64_t transfer_purges, transfer_misses;
    uint64_t strike_purges;
    uint64_t scenes_stored, scenes_loaded, storage_failures;
    uint64_t tiles_rasterized, tiles_sent;
};

struct pwr_hub {
    struct pwr_settings settings; /* complete */
    struct pwr_budget *budget;
    struct pwr_backend *backend;
    struct pwr_task_graph *graph;
    struct pwr_tile_engine *engine;
    struct pwr_archive *archive;      /* NULL if scenes live in memory only */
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
void pwr_hub_add_session_counters(struct pwr_hub_counters *counters,
                                  const struct pwr_session *session);
