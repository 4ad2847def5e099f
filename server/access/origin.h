/* Keeps other sites' pages, in a user's browser, away from the server. */
#pragma once

#include <stdbool.h>

struct pwr_access_request {
    const char *host, *origin;          /* the headers; NULL if absent */
    bool forwarded;                     /* it has a proxy's headers */
    bool without_tokens;                /* so only this machine's programs may connect */
    const char *const *allowed_origins; /* besides the server's own; ends with NULL */
};

/* Returns NULL if the request may go on, or else a static sentence that says why not. */
const char *pwr_access_refusal(const struct pwr_access_request *request);

/* For "localhost", a name under it, or a loopback address without brackets. */
bool pwr_host_is_loopback(const char *host);
