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
    size_t sessions, producers, viewers; /* now, as are the caches' bytes */
    struct pwr_cache_counters caches[PWR_CACHE_COUNT];
    uint64_t transfer_resends;
    uint64_t commits;
    uint64_t refusals[PWR_ERROR_CODES];
    uint64_t bytes_received, bytes_sent;
    struct pwr_storage_counters storage;
    struct pwr_delivery_counters deliveries;
    uint64_t tiles_rasterized, frames_sent;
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

/* These are borrowed, and last as long as the hub. The settings have their defaults filled in. */
const struct pwr_settings *pwr_hub_settings(const struct pwr_hub *hub);
struct pwr_budget *pwr_hub_budget(const struct pwr_hub *hub);
struct pwr_budget *pwr_hub_viewer_budget(const struct pwr_hub *hub);
struct pwr_task_graph *pwr_hub_graph(const struct pwr_hub *hub);
struct pwr_backend *pwr_hub_backend(const struct pwr_hub *hub);

/* NULL if no session of that name is in memory. */
struct pwr_session *pwr_hub_find_session(const struct pwr_hub *hub, const char *name);

void pwr_hub_count_refusal(struct pwr_hub *hub, enum pwr_error_code code);

/* Before opening a session: fails if there are too many, even once idle stored ones have gone. */
bool pwr_hub_make_room(struct pwr_hub *hub, const char *name, struct pwr_error *error);

/* Counts the sessions with a client, a producer's unfinished commands, or work on their file. */
size_t pwr_hub_busy_sessions(const struct pwr_hub *hub);

/* Totals since the start. */
struct pwr_hub_counters pwr_hub_counters(const struct pwr_hub *hub);
