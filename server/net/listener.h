/* The server's socket, and the service thread's loop over it and over the hub's tasks. */
#pragma once

#include "server/net/tls.h"
#include "server/session/hub.h"

struct pwr_listener;

struct pwr_listener_params {
    const char *host;
    int port;
    const char *const *allowed_origins; /* of other sites' pages; borrowed, and ends with NULL */
    struct pwr_tls_files tls;           /* borrowed */
};

/* Binds at once, so that a port in use is the first thing reported. Port 0 takes a free one. */
struct pwr_listener *pwr_listener_create(const struct pwr_listener_params *params,
                                         struct pwr_error *error);

/* Only after the hub that it wakes for has been destroyed. */
void pwr_listener_destroy(struct pwr_listener *listener);

/* HOST:PORT, as bound. */
const char *pwr_listener_address(const struct pwr_listener *listener);
bool pwr_listener_is_loopback(const struct pwr_listener *listener);

/* Serves until it is stopped, and then closes every connection. NULL `keys` turns tokens off. */
bool pwr_listener_run(struct pwr_listener *listener, struct pwr_hub *hub, const char *const *keys,
                      struct pwr_error *error);

/* From any thread, or from a signal handler. The first is the hub's `wake`. */
void pwr_listener_wake(void *listener);
void pwr_listener_stop(struct pwr_listener *listener);
