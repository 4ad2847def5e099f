/* What the server and the client share in their use of libwebsockets. */
#pragma once

#include <glib.h>
#include <libwebsockets.h>

#include "codec/base/error.h"

/* The library's default of 4 KB more than doubles the cost of a byte. */
#define PWR_SOCKET_BUFFER_BYTES (128 * 1024)

/* The library would send no more than its buffer's size at once, and copy the rest. */
#define PWR_SOCKET_MAX_SEND_BYTES (16 * 1024 * 1024)

struct ev_loop;

/* Its sockets are served by `loop`, or without one by lws_service. Returns NULL on failure. */
struct lws_context *pwr_socket_context_create(struct lws_context_creation_info info,
                                              struct ev_loop *loop);

/* Empties `buffer` but for the room that the library needs before a message. Append to it. */
void pwr_socket_buffer_reset(GByteArray *buffer);

/* Writes what has been appended since, and may change it. Returns false on failure. */
bool pwr_socket_write_buffer(struct lws *socket, GByteArray *buffer, enum lws_write_protocol kind);

/* The same from a copy of the bytes. */
bool pwr_socket_write(struct lws *socket, const void *data, size_t size,
                      enum lws_write_protocol kind);

/* Closes it soon, but not from this call. What is unsent is lost. */
void pwr_socket_abort(struct lws *socket);

/* A header of the request, for the caller to free; NULL if it is absent. */
char *pwr_socket_header(struct lws *socket, enum lws_token_indexes token);
