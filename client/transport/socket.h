/* What the server and the client share in their use of libwebsockets. */
#pragma once

#include <glib.h>
#include <libwebsockets.h>
#include <stdbool.h>

/* The library's default of 4 KB more than doubles the cost of a byte. */
#define PWR_SOCKET_BUFFER_BYTES (128 * 1024)

/* Copies the bytes, because the library needs room before them. Returns false on failure. */
bool pwr_socket_write(struct lws *socket, const void *data, size_t size,
                      enum lws_write_protocol kind);

/* A header of the request, for the caller to free; NULL if it is absent. */
char *pwr_socket_header(struct lws *socket, enum lws_token_indexes token);
