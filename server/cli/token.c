#include "server/access/token.h"

#include <errno.h>
#include <stdio.h>

#include "server/cli/commands.h"

#define DEFAULT_MILLISECONDS (24 * 60 * 60 * 1000)

static bool parse_restrictions(const struct pwr_arguments *arguments, struct pwr_grant *grant,
                               struct pwr_error *error)
{
    const char *scale = pwr_option_text(arguments, "max-scale");
    char *end = NULL;
    grant->max_scale = scale ? g_ascii_strtod(scale, &end) : 0;
    grant->withholds_input = pwr_option_text(arguments, "no-input") != NULL;
    grant->withholds_text = pwr_option_text(arguments, "no-text") != NULL;
    grant->withholds_export = pwr_option_text(arguments, "no-export") != NULL;
    if (scale && (*end || !(grant->max_scale > 0 && isfinite(grant->max_scale))))
        return pwr_option_refuse(arguments, "max-scale", "a positive number", error);
    return grant->role == PWR_ROLE_VIEW || !pwr_grant_is_restricted(grant) ||
           pwr_fail(error, PWR_ERROR_MALFORMED,
                    "--max-scale, --no-input, --no-text and --no-export are for the role view");
}

static bool parse_grant(const struct pwr_arguments *arguments, struct pwr_grant *grant,
                        struct pwr_error *error)
{
    int role = PWR_ROLE_VIEW;
    uint64_t lifetime = DEFAULT_MILLISECONDS;
    if (!pwr_grant_set_scope(grant, arguments->operands[0]))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "SESSION must be a name, a prefix such as 'app.*', or '*', not '%s'",
                        arguments->operands[0]);
    if (!pwr_option_choice(arguments, "role", pwr_role_names, &role, error) ||
        !pwr_option_milliseconds(arguments, "expires", &lifetime, error))
        return false;
    grant->role = role;
    grant->expires = ceil(pwr_grant_now() + (double)lifetime / 1000);
    return parse_restrictions(arguments, grant, error);
}

/* What goes before the token. */
static char *parse_link(const struct pwr_arguments *arguments, const char *scope,
                        struct pwr_error *error)
{
    const char *server = pwr_option_text(arguments, "link");
    if (!server)
        return g_strdup("");
    if (!g_regex_match_simple("^(http|ws)s?://[^/?# ]+(/(?!s(/|$))[^/?# ]+)*/?$", server,
                              G_REGEX_CASELESS, 0)) {
        pwr_option_refuse(arguments, "link", "a server's address, such as http://HOST:7878", error);
        return NULL;
    }
    bool is_one = strchr(scope, '*') == NULL;
    return g_strconcat(server, g_str_has_suffix(server, "/") ? "" : "/", is_one ? "s/" : "",
                       is_one ? scope : "", "#token=", NULL);
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct pwr_grant grant = {0};
    g_autofree char *link =
        parse_grant(arguments, &grant, error) ? parse_link(arguments, grant.scope, error) : NULL;
    if (!link)
        return PWR_EXIT_USAGE;
    g_auto(GStrv) keys = pwr_secret_keys(arguments, error);
    if (!keys)
        return PWR_EXIT_FAILURE;
    g_autofree char *token = pwr_token_make(&grant, keys[0]);
    if (printf("%s%s\n", link, token) > 0 && fflush(stdout) == 0)
        return PWR_EXIT_SUCCESS;
    pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write the token: %s", g_strerror(errno));
    return PWR_EXIT_FAILURE;
}

static const struct pwr_option options[] = {
    {"role", "view|draw|admin", .help = "What its holder may do (view)"},
    {"expires", "TIME", .help = "How long it lasts, such as 90s, 15m, 12h or 30d (1d)"},
    {"max-scale", "S", .help = "For view: the most pixels per scene unit (any)"},
    {"no-input", .help = "For view: keep the pointer and the keys from the producer"},
    {"no-text", .help = "For view: no search, selection or text for screen readers"},
    {"no-export", .help = "For view: no image.png, HTTP tiles, snapshots or printing"},
    {"link", "http://HOST:PORT", .help = "Print an address on this server, with the token in it"},
    {0},
};

const struct pwr_subcommand pwr_token_command = {
    .name = "token",
    .usage = {.operands = "SESSION",
              .summary = "Make a token that admits its holder",
              .details = "SESSION is a name, a prefix such as 'app.*', or '*' for every session.\n"
                         "Give it the same secret, or the same state folder, as the server.",
              .min_operands = 1,
              .max_operands = 1,
              .options = {options, pwr_secret_options, pwr_state_options}},
    .run = run,
};
