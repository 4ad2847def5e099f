/* What the holder of a token may do. A plain value; any thread. */
#pragma once

#include <stddef.h>

#include "codec/base/error.h"
#include "codec/protocol/session_name.h"
#include "codec/scene/scale.h"

/* Each includes those before it. */
enum pwr_role {
    PWR_ROLE_VIEW,
    PWR_ROLE_DRAW,
    PWR_ROLE_ADMIN,
};

/* By role, and then NULL. */
extern const char *const pwr_role_names[];

/* Zeroed allows nothing. */
struct pwr_grant {
    char scope[PWR_MAX_SESSION_NAME + 2]; /* "NAME", "PREFIX.*" or "*" */
    enum pwr_role role;
    double expires;   /* seconds since 1970; 0 for never */
    double max_scale; /* pixels per scene unit; 0 for any */
    bool withholds_input, withholds_text, withholds_export;
};

/* For a server without tokens, and for the program's own connections. */
extern const struct pwr_grant pwr_unrestricted_grant;

/* Returns false if `scope` has none of the three forms. */
bool pwr_grant_set_scope(struct pwr_grant *grant, const char *scope);

/* Only a grant for every session allows the name "*", which stands for the whole server. */
bool pwr_grant_allows(const struct pwr_grant *grant, enum pwr_role role, const char *name);

/* True if it has any of the limits that only the role view can have. */
bool pwr_grant_is_restricted(const struct pwr_grant *grant);

/* These say why not. */
bool pwr_grant_check(const struct pwr_grant *grant, enum pwr_role role, const char *name,
                     struct pwr_error *error);
bool pwr_grant_check_scale(const struct pwr_grant *grant, struct pwr_scale scale,
                           struct pwr_error *error);
bool pwr_grant_check_export(const struct pwr_grant *grant, struct pwr_error *error);
bool pwr_grant_check_time(const struct pwr_grant *grant, double now, struct pwr_error *error);

/* The clock that `expires` is on. */
double pwr_grant_now(void);
