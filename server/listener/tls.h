/* The server's certificate. */
#pragma once

#include "codec/base/error.h"

/* Paths of PEM files. Both are NULL without TLS. */
struct pwr_tls_files {
    const char *certificate; /* and the chain after it */
    const char *key;
};

/* Says what is wrong with them, which libwebsockets does not. */
bool pwr_tls_check(const struct pwr_tls_files *files, struct pwr_error *error);
