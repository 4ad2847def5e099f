/* A client's link to a server, over a WebSocket. One thread at a time. */
#pragma once

#include "client/transport/address.h"
#include "codec/protocol/link.h"

/* Returns once the socket is open. OpenSSL's trusted certificates vouch for a secure server. */
struct pwr_link *pwr_socket_link_connect(const struct pwr_address *address,
                                         struct pwr_error *error);

/* The same without the wait, so that it can be aborted. Its first `send` reports a failure. */
struct pwr_link *pwr_socket_link_open(const struct pwr_address *address, struct pwr_error *error);

/* Answers pings until `receive` has something to tell, or any thread wakes it. May return early. */
void pwr_socket_link_sleep(struct pwr_link *link);
void pwr_socket_link_wake(struct pwr_link *link);

/* From now, `receive` waits this long at most and then fails with a timeout. 0 is for ever. */
void pwr_socket_link_set_deadline(struct pwr_link *link, int64_t microseconds);

/* Any thread. Makes the call under way fail, and every later one. */
void pwr_socket_link_abort(struct pwr_link *link);
