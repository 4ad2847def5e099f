#include "server/http/routes.h"

#include "server/access/token.h"
#include "server/http/assets.h"
#include "server/http/metrics_report.h"
#include "server/http/scenes.h"
#include "server/metrics/exposition.h"

static const char static_prefix[] = "/static/";
static const char not_found[] = "there is nothing at this address";

static const char page_policy[] =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; "
    "connect-src 'self' ws: wss: data:; img-src 'self' data: blob:; base-uri 'none'";

static bool is_health_check(const char *path)
{
    return g_str_equal(path, "/healthz") || g_str_equal(path, "/readyz");
}

bool pwr_route_is_public(const char *path)
{
    return is_health_check(path) || g_str_has_prefix(path, static_prefix);
}

bool pwr_route_is_monitoring(const char *path)
{
    return is_health_check(path) || g_str_equal(path, "/metrics");
}

bool pwr_route_reads_scene(const char *path)
{
    return g_str_has_prefix(path, "/s/") &&
           (g_str_has_suffix(path, ".png") || g_str_has_suffix(path, "/search.json"));
}

bool pwr_route_authorize(struct pwr_exchange *exchange, const char *const *keys, const char *path,
                         struct pwr_error *error)
{
    /* The pages are static files too: a browser keeps #token= to itself, for their scripts. */
    const char *rest = NULL;
    g_autofree char *name = pwr_session_name_in_path(path, &rest);
    bool is_session_page = name && (*rest == '\0' || g_str_equal(rest, "/"));
    if (pwr_route_is_public(path) || g_str_equal(path, "/") || is_session_page)
        return true;

    g_autofree char *token = pwr_exchange_token(exchange);
    if (!pwr_token_read(token, keys, pwr_grant_now(), &exchange->grant, error))
        return false;
    if (g_str_equal(path, "/metrics"))
        return pwr_grant_check(&exchange->grant, PWR_ROLE_ADMIN, "*", error);
    return !name || pwr_grant_check(&exchange->grant, PWR_ROLE_VIEW, name, error);
}

static bool reply_asset(struct pwr_exchange *exchange, const char *name)
{
    g_autoptr(GBytes) asset = pwr_asset_find(name);
    if (!asset)
        return false;
    g_autofree char *version =
        g_strdup_printf("%x-%zx", g_bytes_hash(asset), g_bytes_get_size(asset));
    if (!pwr_exchange_revalidate(exchange, version))
        pwr_exchange_reply(exchange, HTTP_STATUS_OK, pwr_asset_content_type(name), asset);
    return true;
}

static void reply_page(struct pwr_exchange *exchange, const char *name)
{
    pwr_exchange_add_header(exchange, "Content-Security-Policy", page_policy);
    pwr_exchange_add_header(exchange, "Referrer-Policy", "no-referrer");
    if (!reply_asset(exchange, name))
        pwr_exchange_reply_text(exchange, HTTP_STATUS_SERVICE_UNAVAILABLE,
                                "this program was built without its viewer: run ./dev build");
}

static void redirect_to_page(struct pwr_exchange *exchange, const char *name)
{
    g_autofree char *query = pwr_exchange_query(exchange);
    g_autofree char *location = g_strconcat("../", name, query, NULL);
    pwr_exchange_add_header(exchange, "Location", location);
    pwr_exchange_reply_text(exchange, HTTP_STATUS_MOVED_PERMANENTLY, location);
}

/* A browser gets a page that leads to the list. Its links are relative, for a proxy's prefix. */
static void reply_not_found(struct pwr_exchange *exchange, const char *path)
{
    g_autofree char *accepted = pwr_socket_header(exchange->socket, WSI_TOKEN_HTTP_ACCEPT);
    g_autoptr(GBytes) form = pwr_asset_find("missing.html");
    if (!form || !accepted || !strstr(accepted, "text/html")) {
        pwr_exchange_reply_text(exchange, HTTP_STATUS_NOT_FOUND, not_found);
        return;
    }
    g_autoptr(GString) root = g_string_new("./");
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        g_string_append(root, "../");
    GString *page = g_string_new_len(g_bytes_get_data(form, NULL), (gssize)g_bytes_get_size(form));
    g_string_replace(page, "ROOT/", root->str, 0);
    g_autoptr(GBytes) body = g_string_free_to_bytes(page);
    pwr_exchange_add_header(exchange, "Content-Security-Policy", page_policy);
    pwr_exchange_reply(exchange, HTTP_STATUS_NOT_FOUND, pwr_asset_content_type(".html"), body);
}

void pwr_route_refuse(struct pwr_exchange *exchange, const char *path,
                      const struct pwr_error *error)
{
    if (pwr_route_reads_scene(path) || pwr_route_is_monitoring(path) ||
        g_str_has_suffix(path, ".json"))
        pwr_exchange_reply_error(exchange, error);
    else
        reply_not_found(exchange, path);
}

/* Returns false if there is no such route. */
static bool route_session(struct pwr_exchange *exchange, struct pwr_hub *hub, const char *path)
{
    const char *rest;
    g_autofree char *name = pwr_session_name_in_path(path, &rest);
    if (!name || (*rest != '\0' && *rest != '/'))
        return false;
    if (*rest == '\0')
        reply_page(exchange, "view.html");
    else if (g_str_equal(rest, "/"))
        redirect_to_page(exchange, name);
    else if (pwr_route_reads_scene(path))
        pwr_scenes_answer_route(exchange, hub, name, rest + 1);
    else
        return false;
    return true;
}

static bool route_static(struct pwr_exchange *exchange, const char *path)
{
    if (!g_str_has_prefix(path, static_prefix))
        return false;
    pwr_exchange_add_header(exchange, "Access-Control-Allow-Origin", "*");
    return reply_asset(exchange, path + strlen(static_prefix));
}

void pwr_route_monitoring(struct pwr_exchange *exchange, struct pwr_service *service,
                          const char *path)
{
    g_autoptr(GBytes) metrics = g_str_equal(path, "/metrics") ? pwr_metrics_report(service) : NULL;
    if (metrics)
        pwr_exchange_reply(exchange, HTTP_STATUS_OK, PWR_EXPOSITION_TYPE, metrics);
    else if (g_str_equal(path, "/readyz") && service->state != PWR_SERVICE_READY)
        pwr_exchange_reply_text(exchange, HTTP_STATUS_SERVICE_UNAVAILABLE, "draining");
    else if (is_health_check(path))
        pwr_exchange_reply_text(exchange, HTTP_STATUS_OK, "ok");
    else
        pwr_exchange_reply_text(exchange, HTTP_STATUS_NOT_FOUND, not_found);
}

void pwr_route(struct pwr_exchange *exchange, struct pwr_service *service, const char *path)
{
    PWR_ASSERT_SERVICE_THREAD();
    if (g_str_equal(path, "/"))
        reply_page(exchange, "index.html");
    else if (g_str_equal(path, "/sessions.json"))
        pwr_scenes_answer_list(exchange, service->hub);
    else if (pwr_route_is_monitoring(path))
        pwr_route_monitoring(exchange, service, path);
    else if (!route_static(exchange, path) && !route_session(exchange, service->hub, path))
        reply_not_found(exchange, path);
}
