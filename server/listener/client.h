/* Admits each client, and hands it to a route or a WebSocket. Service thread only. */
#pragma once

#include "server/http/routes.h"
#include "server/loop/loop.h"

/* What all clients share: the user data of every virtual host. */
struct pwr_clients {
    struct pwr_service service;
    struct pwr_loop *loop;
    int64_t keep_alive_time; /* microseconds */
    GByteArray *buffer; /* for whichever socket is being written, so that it stays in the cache */
    const char *const *keys, *const *allowed_origins;
    struct lws_vhost *metrics_host; /* whose clients need no token; may be NULL */
    GQueue active;                  /* WebSockets, and responses under way on the main port */
    GQueue idle;                    /* connections between requests, oldest first */
};

/* What the library keeps for each client. It has an exchange, a WebSocket or neither. */
struct pwr_client {
    struct lws *socket;
    GQueue *queue; /* the active or the idle, if `link` is in either */
    GList link;
    struct pwr_watch input; /* for HTTP, as is the timer */
    struct pwr_timer timer;
    struct pwr_exchange *exchange;
    struct pwr_websocket *websocket;
    bool counted;  /* among the connections */
    bool monitors; /* a health check or a scrape, which the metrics do not count */
};

/* The library's callback. */
int pwr_client_serve(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size);

/* Frees a descriptor by closing the connection that has been idle longest, if there is one. */
bool pwr_clients_close_idle(struct pwr_clients *clients);

/* Tells every WebSocket, now and later, to connect again. Responses may finish. */
void pwr_clients_drain(struct pwr_clients *clients);
