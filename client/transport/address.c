#include "client/transport/address.h"

#include <glib.h>

#include "codec/protocol/session_name.h"

enum {
    PLAIN_PORT = 80,
    SECURE_PORT = 443,
};

/* Cuts "PREFIX/s/NAME" down to its prefix. Returns false if what follows "/s/" is no name. */
static bool split_path(char *path, char **name)
{
    if (g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    char *session = g_strrstr(path, "/s/");
    if (!session)
        return !g_str_has_suffix(path, "/s");
    const char *rest = NULL;
    *name = pwr_session_name_in_path(session, &rest);
    *session = '\0';
    return *name && *rest == '\0';
}

static bool parse(struct pwr_address *address, const char *text, bool needs_name)
{
    *address = (struct pwr_address){0};
    g_autoptr(GUri) uri =
        g_uri_parse(text, G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_FRAGMENT, NULL);
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return false;
    const char *scheme = g_uri_get_scheme(uri);
    bool secure = g_str_equal(scheme, "wss") || g_str_equal(scheme, "https");
    if (!(secure || g_str_equal(scheme, "ws") || g_str_equal(scheme, "http")))
        return false;

    g_autofree char *prefix = g_strdup(g_uri_get_path(uri));
    g_autofree char *name = NULL;
    if (!split_path(prefix, &name) || (needs_name && !name))
        return false;

    const char *fragment = g_uri_get_fragment(uri);
    g_autoptr(GHashTable) fields =
        fragment ? g_uri_parse_params(fragment, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    const char *token = fields ? g_hash_table_lookup(fields, "token") : NULL;
    int usual_port = secure ? SECURE_PORT : PLAIN_PORT;
    *address = (struct pwr_address){
        .secure = secure,
        .host = g_strdup(g_uri_get_host(uri)),
        .port = g_uri_get_port(uri) < 0 ? usual_port : g_uri_get_port(uri),
        .prefix = g_steal_pointer(&prefix),
        .name = g_steal_pointer(&name),
        .token = g_strdup(token ? token : g_getenv("PAINTWIRE_TOKEN")),
    };
    if (address->token)
        g_strstrip(address->token);
    return true;
}

/* The sentence does not repeat the address, which may hold a token. */
static bool refuse(const char *form, struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_MALFORMED, "%s, where " PWR_SESSION_NAME_RULE, form);
}

bool pwr_address_parse(struct pwr_address *address, const char *text, struct pwr_error *error)
{
    return parse(address, text, true) ||
           refuse("a session's address is ws://HOST:PORT/s/NAME", error);
}

bool pwr_address_parse_server(struct pwr_address *address, const char *text,
                              struct pwr_error *error)
{
    return parse(address, text, false) ||
           refuse("an address is ws://HOST:PORT or ws://HOST:PORT/s/NAME", error);
}

void pwr_address_finish(struct pwr_address *address)
{
    g_free(address->host);
    g_free(address->prefix);
    g_free(address->name);
    g_free(address->token);
    *address = (struct pwr_address){0};
}

char *pwr_address_authority(const struct pwr_address *address)
{
    return g_strdup_printf(strchr(address->host, ':') ? "[%s]:%d" : "%s:%d", address->host,
                           address->port);
}
