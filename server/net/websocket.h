/* Carries one connection's envelopes over a WebSocket. Service thread only. */
#pragma once

#include "server/net/wire.h"
#include "server/session/hub.h"

struct pwr_websocket;

/* `name` is a session's. */
struct pwr_websocket *pwr_websocket_create(struct lws *socket, struct pwr_hub *hub,
                                           const char *name);
void pwr_websocket_destroy(struct pwr_websocket *websocket);

/* A fragment of a message has arrived. */
void pwr_websocket_receive(struct pwr_websocket *websocket, const void *data, size_t size);

/* The socket's timer has run out. */
void pwr_websocket_expire(struct pwr_websocket *websocket);

/* The socket is writable. Returns false to close it. */
bool pwr_websocket_write(struct pwr_websocket *websocket);
