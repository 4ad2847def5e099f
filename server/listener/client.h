/* Admits each client, and hands it to a route or a WebSocket. Service thread only. */
#pragma once

#include "server/http/routes.h"

/* What all clients share: the user data of every virtual host. */
struct pwr_clients {
    struct pwr_service service;
    const char *const *keys, *const *allowed_origins;
    struct lws_vhost *metrics_host; /* whose clients need no token; may be NULL */
    GQueue active;                  /* WebSockets, and responses under way on the main port */
};

/* What the library keeps for each client. At most one pointer is set. */
struct pwr_client {
    GList link; /* among the active, if its data is set */
    struct pwr_exchange *exchange;
    struct pwr_websocket *websocket;
    bool counted;  /* among the connections */
    bool monitors; /* a health check or a scrape, which the metrics do not count */
    bool is_last;  /* the socket closes after this response */
};

/* The library's callback. */
int pwr_client_serve(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size);

/* Tells every WebSocket, now and later, to connect again. Responses may finish. */
void pwr_clients_drain(struct pwr_clients *clients);
