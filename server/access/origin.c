#include "server/access/origin.h"

#include <arpa/inet.h>
#include <glib.h>

bool pwr_host_is_loopback(const char *host)
{
    struct in_addr address;
    struct in6_addr address6;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &address6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&address6);
    g_autofree char *name = g_ascii_strdown(host, -1);
    return g_str_equal(name, "localhost") || g_str_has_suffix(name, ".localhost");
}

static bool names_loopback(const char *authority)
{
    g_autofree char *address = g_strconcat("http://", authority, NULL);
    g_autofree char *host = NULL;
    return g_uri_split_network(address, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           pwr_host_is_loopback(host);
}

static bool is_same_origin(const char *origin, const char *host)
{
    const char *separator = strstr(origin, "://");
    return host && separator && g_ascii_strcasecmp(separator + strlen("://"), host) == 0;
}

/* As when a proxy on a port of its own passes on only the name of its host. */
static bool lacks_only_port(const char *host, const char *origin)
{
    const char *port = strrchr(origin, ':');
    g_autofree char *site = g_strndup(origin, port ? (size_t)(port - origin) : 0);
    return is_same_origin(site, host);
}

const char *pwr_access_refusal(const struct pwr_access_request *request)
{
    /*
     * Any site can make its own name resolve to loopback, and its Origin would then match. A
     * request without Host, as HTTP/1.0 allows, is not a browser's.
     */
    if (request->without_tokens && request->host && !names_loopback(request->host))
        return "this server has no secret for tokens, so Host must be a loopback name";
    if (request->without_tokens && request->forwarded)
        return "this server has no secret for tokens, so it refuses requests from a proxy";
    if (!request->origin || is_same_origin(request->origin, request->host) ||
        g_strv_contains(request->allowed_origins, request->origin))
        return NULL;
    if (!lacks_only_port(request->host, request->origin))
        return "the page's Origin neither matches Host nor is listed in --allow-origin";

    /* A page on another port of this host gains nothing by it, unless it has a token. */
    return request->without_tokens ? "Host lacks the port of the page's Origin; behind a proxy, "
                                     "pass Host on whole, and give the server a secret"
                                   : NULL;
}
