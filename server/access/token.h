/* Grants as HS256 JSON Web Tokens, whose claims are in docs/reference/security.md. Any thread. */
#pragma once

#include "server/access/grant.h"

#define PWR_TOKEN_MAX_BYTES 4096

/* For the caller to free. The grant must expire. */
char *pwr_token_make(const struct pwr_grant *grant, const char *key);

/* Puts a signature on any header and claims, which are JSON. For the caller to free. */
char *pwr_token_sign(const char *header, const char *claims, const char *key);

/*
 * What the holder of `token`, which may be NULL, can do at the time `now`. Without `keys`, tokens
 * are off and that is everything. Errors never quote the token.
 */
bool pwr_token_read(const char *token, const char *const *keys, double now, struct pwr_grant *grant,
                    struct pwr_error *error);
