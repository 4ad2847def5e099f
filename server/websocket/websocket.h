/* Carries one connection's envelopes over a WebSocket. Service thread only. */
#pragma once

#include "server/loop/loop.h"
#include "server/session/connection.h"

struct pwr_websocket;

/* `name` is a session's, and `keys` are borrowed: see pwr_connection_params. */
struct pwr_websocket *pwr_websocket_create(struct pwr_loop *loop, struct lws *socket,
                                           struct pwr_hub *hub, const char *name,
                                           const char *const *keys);
void pwr_websocket_destroy(struct pwr_websocket *websocket);

/* Borrowed. Once it has been refused or drained, the socket tells the client why and closes. */
struct pwr_connection *pwr_websocket_connection(const struct pwr_websocket *websocket);

/* A fragment of a message has arrived. */
void pwr_websocket_receive(struct pwr_websocket *websocket, const void *data, size_t size);
void pwr_websocket_receive_pong(struct pwr_websocket *websocket, const void *data, size_t size);

/* The socket is writable. `buffer` is for the time of the call. Returns false to close it. */
bool pwr_websocket_write(struct pwr_websocket *websocket, GByteArray *buffer);
