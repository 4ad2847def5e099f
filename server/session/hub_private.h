/* The hub's fields, for this folder alone. */
#pragma once

#include "server/session/stored_scenes.h"

struct pwr_hub {
    struct pwr_settings settings; /* complete */
    struct pwr_budget *budget;
    struct pwr_budget *picture_budget, *message_budget; /* both draw on `budget` */
    GQueue downloads;                                   /* oldest first */
    size_t ending_ingests; /* that have ended, but still hold their producers' resources */
    size_t status_askers;  /* connections that have asked for a status */
    struct pwr_backend *backend;
    struct pwr_task_graph *graph;
    struct pwr_tile_engine *engine;
    struct pwr_scene_store *store;    /* NULL if scenes live in memory only */
    struct pwr_task_namespace *tasks; /* for work that belongs to no session */
    struct pwr_task poll_timer;
    struct pwr_io_task sweep;
    bool has_idle_sessions;           /* false only if there is certainly none */
    GHashTable *sessions;             /* by name */
    GHashTable *mailboxes;            /* by name */
    struct pwr_hub_counters counters; /* without what live sessions count for themselves */
};

/* Adds the session's totals, and what it holds now if it `is_live`. */
void pwr_hub_counters_add(struct pwr_hub_counters *counters, const struct pwr_session *session,
                          bool is_live);
