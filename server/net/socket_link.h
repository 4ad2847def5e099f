/* A client's link to a server, over a WebSocket. One thread at a time. */
#pragma once

#include "codec/protocol/link.h"

/* ws://HOST:PORT/s/NAME#token=TOKEN, taken apart. The strings are owned. */
struct pwr_address {
    bool secure;
    char *host;
    int port;
    char *name;
    char *token; /* may be NULL */
};

/* Also takes wss://, and the address of the session's page. The token may be $PAINTWIRE_TOKEN. */
bool pwr_address_parse(struct pwr_address *address, const char *text, struct pwr_error *error);
void pwr_address_finish(struct pwr_address *address);

/* Returns once the socket is open. OpenSSL's trusted certificates vouch for a secure server. */
struct pwr_link *pwr_socket_link_connect(const struct pwr_address *address,
                                         struct pwr_error *error);

/* From now, `receive` waits this long at most and then fails with a timeout. 0 is for ever. */
void pwr_socket_link_set_deadline(struct pwr_link *link, int64_t microseconds);
