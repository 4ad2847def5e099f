/* The server's ports, the service thread's loop over them and the hub's tasks, and its drain. */
#pragma once

#include "server/listener/port.h"
#include "server/listener/tls.h"
#include "server/session/hub.h"

struct pwr_listener;

/* What it points to is borrowed. */
struct pwr_listener_params {
    struct pwr_endpoint endpoint;
    struct pwr_endpoint metrics;        /* for monitoring without a token; no host for none */
    const char *const *allowed_origins; /* of other sites' pages; ends with NULL */
    struct pwr_tls_files tls;
    int64_t keep_alive_time; /* microseconds for which an HTTP connection may be idle */
    int64_t drain_delay;     /* microseconds for which it still serves, although it is not ready */
    int64_t drain_time; /* microseconds for clients to leave and writes to finish, after that */
};

/* Binds at once, so that a port in use is the first thing reported. */
struct pwr_listener *pwr_listener_create(const struct pwr_listener_params *params,
                                         struct pwr_error *error);

/* Only after the hub that it wakes for has been destroyed. */
void pwr_listener_destroy(struct pwr_listener *listener);

const struct pwr_port *pwr_listener_port(const struct pwr_listener *listener);
const struct pwr_port *pwr_listener_metrics_port(const struct pwr_listener *listener);

/* Serves until it has drained, and then closes every connection. NULL `keys` turns tokens off. */
bool pwr_listener_run(struct pwr_listener *listener, struct pwr_hub *hub, const char *const *keys,
                      struct pwr_error *error);

/* From any thread, or from a signal handler. The first is the hub's `wake`. */
void pwr_listener_wake(void *listener);
void pwr_listener_drain(struct pwr_listener *listener, bool skip_delay);
