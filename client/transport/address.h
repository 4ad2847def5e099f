/* The address of a server or of a session, as users type it. */
#pragma once

#include "codec/base/error.h"

/* ws://HOST:PORT/PREFIX/s/NAME#token=TOKEN, taken apart. The strings are owned. */
struct pwr_address {
    bool secure;
    char *host;
    int port;
    char *prefix; /* where a proxy serves it, such as "/render"; empty or NULL for none */
    char *name;   /* NULL in a server's address */
    char *token;  /* may be NULL */
};

/* Also takes wss://, and the address of the session's page. The token may be $PAINTWIRE_TOKEN. */
bool pwr_address_parse(struct pwr_address *address, const char *text, struct pwr_error *error);

/* The same, but /s/NAME may be left out. */
bool pwr_address_parse_server(struct pwr_address *address, const char *text,
                              struct pwr_error *error);

void pwr_address_finish(struct pwr_address *address);

/* HOST:PORT, with an IPv6 address in brackets. The caller frees it. */
char *pwr_address_authority(const struct pwr_address *address);
