#include "server/access/grant.h"

#include <glib.h>

const char *const pwr_role_names[] = {"view", "draw", "admin", NULL};

const struct pwr_grant pwr_unrestricted_grant = {.scope = "*", .role = PWR_ROLE_ADMIN};

bool pwr_grant_set_scope(struct pwr_grant *grant, const char *scope)
{
    size_t length = pwr_session_name_length(scope);
    bool is_name = length > 0 && scope[length] == '\0';
    bool is_prefix = g_str_equal(scope + length, "*") && (length == 0 || scope[length - 1] == '.');
    if (is_name || is_prefix)
        g_strlcpy(grant->scope, scope, sizeof grant->scope);
    return is_name || is_prefix;
}

static bool covers(const char *scope, const char *name)
{
    size_t length = strcspn(scope, "*");
    return scope[length] ? strncmp(name, scope, length) == 0 : g_str_equal(name, scope);
}

bool pwr_grant_allows(const struct pwr_grant *grant, enum pwr_role role, const char *name)
{
    return grant->role >= role && covers(grant->scope, name);
}

bool pwr_grant_is_restricted(const struct pwr_grant *grant)
{
    return grant->max_scale > 0 || grant->withholds_input || grant->withholds_text ||
           grant->withholds_export;
}

bool pwr_grant_check(const struct pwr_grant *grant, enum pwr_role role, const char *name,
                     struct pwr_error *error)
{
    return pwr_grant_allows(grant, role, name) ||
           pwr_fail(error, PWR_ERROR_FORBIDDEN,
                    "this needs the role %s for %s, but the token has %s for %s",
                    pwr_role_names[role], name, pwr_role_names[grant->role], grant->scope);
}

bool pwr_grant_check_scale(const struct pwr_grant *grant, struct pwr_scale scale,
                           struct pwr_error *error)
{
    double greater = MAX(scale.x, scale.y);
    return grant->max_scale == 0 || greater <= grant->max_scale ||
           pwr_fail(error, PWR_ERROR_FORBIDDEN, "the scale is %g, but the token allows at most %g",
                    greater, grant->max_scale);
}

bool pwr_grant_check_export(const struct pwr_grant *grant, struct pwr_error *error)
{
    return !grant->withholds_export ||
           pwr_fail(error, PWR_ERROR_FORBIDDEN, "the token does not allow exporting pictures");
}

bool pwr_grant_check_time(const struct pwr_grant *grant, double now, struct pwr_error *error)
{
    return grant->expires == 0 || now < grant->expires ||
           pwr_fail(error, PWR_ERROR_UNAUTHENTICATED, "the token has expired");
}

double pwr_grant_now(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}
