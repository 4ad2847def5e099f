/* A listening TCP socket. */
#pragma once

#include "codec/base/error.h"

struct pwr_endpoint {
    char *host;
    int port; /* 0 takes a free one */
};

/* Zeroed, it is closed. */
struct pwr_port {
    char *address; /* HOST:PORT, as bound; NULL when closed */
    int socket;
    bool is_loopback;
};

bool pwr_port_open(struct pwr_port *port, const struct pwr_endpoint *endpoint,
                   struct pwr_error *error);
void pwr_port_close(struct pwr_port *port);
