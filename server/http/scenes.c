#include "server/http/scenes.h"

#include <jansson.h>

#include "server/http/pictures.h"
#include "server/http/search.h"
#include "server/session/stored_scenes.h"

enum {
    MAX_PAGE_SCENES = 1000,
};

static json_t *describe(const struct pwr_listed_scene *scene, bool is_paged)
{
    const struct pwr_session *session = scene->session;
    json_int_t viewers =
        session ? (json_int_t)pwr_compositor_counters(session->compositor).viewers : 0;
    g_autofree char *version =
        is_paged ? g_strdup_printf("%" G_GINT64_MODIFIER "x", scene->version) : NULL;
    return json_pack("{ss sf sf sb sI sI si so* so* ss*}", "name", scene->name, "width",
                     scene->width, "height", scene->height, "producer",
                     session && session->producer, "viewers", viewers, "commit",
                     (json_int_t)(session ? session->commits : 0), "native_zoom",
                     pwr_native_zoom(scene->width, scene->height), "unfinished",
                     scene->unfinished ? json_true() : NULL, "damaged",
                     scene->damaged ? json_true() : NULL, "version", version);
}

static void reply_list(struct pwr_exchange *exchange, const struct pwr_listing_page *page,
                       const struct pwr_error *error, bool is_paged)
{
    if (error) {
        pwr_exchange_reply_error(exchange, error);
        return;
    }
    json_t *list = json_array();
    for (guint i = 0; i < page->scenes->len; i++)
        json_array_append_new(
            list, describe(&g_array_index(page->scenes, struct pwr_listed_scene, i), is_paged));
    json_t *root = is_paged ? json_pack("{so sI ss?}", "sessions", list, "total",
                                        (json_int_t)page->total, "next", page->next)
                            : json_pack("{so}", "sessions", list);
    char *text = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    g_autoptr(GBytes) body = g_bytes_new_with_free_func(text, strlen(text), free, text);
    pwr_exchange_reply(exchange, HTTP_STATUS_OK, "application/json", body);
}

static void reply_page(void *exchange, const struct pwr_listing_page *page,
                       const struct pwr_error *error)
{
    reply_list(exchange, page, error, true);
}

static void reply_whole_list(void *exchange, const struct pwr_listing_page *page,
                             const struct pwr_error *error)
{
    reply_list(exchange, page, error, false);
}

void pwr_scenes_answer_list(struct pwr_exchange *exchange, struct pwr_hub *hub)
{
    g_autofree char *filter = pwr_exchange_parameter(exchange, "filter");
    g_autofree char *after = pwr_exchange_parameter(exchange, "after");
    g_autofree char *limit_text = pwr_exchange_parameter(exchange, "limit");
    guint64 limit = 0;
    if (limit_text &&
        !g_ascii_string_to_unsigned(limit_text, 10, 1, MAX_PAGE_SCENES, &limit, NULL)) {
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_MALFORMED, "the limit must be a whole number from 1 to %d",
                 MAX_PAGE_SCENES);
        pwr_exchange_reply_error(exchange, &error);
        return;
    }
    exchange->abandoned = pwr_listing_cancel;
    exchange->user =
        pwr_listing_start(hub, &(struct pwr_scene_query){&exchange->grant, filter, after, limit},
                          limit ? reply_page : reply_whole_list, exchange);
}

struct request {
    struct pwr_exchange *exchange;
    struct pwr_session *session; /* joined */
    char *route;
    struct pwr_load_wait *wait;
};

static void destroy_request(struct request *request)
{
    pwr_session_leave(request->session);
    g_free(request->route);
    g_free(request);
}

static void abandon_route(void *user)
{
    struct request *request = user;
    pwr_load_wait_cancel(request->wait);
    destroy_request(request);
}

static void reply_route(void *user, const struct pwr_error *load_error)
{
    struct request *request = user;
    struct pwr_error error = {0};
    request->exchange->abandoned = NULL;
    if (load_error)
        error = *load_error;
    else if (!request->session->scene)
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "session %s has no scene", request->session->name);
    else if (g_str_equal(request->route, "search.json"))
        pwr_search_answer(request->exchange, request->session);
    else if (!pwr_pictures_answer(request->exchange, request->session, request->route))
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "there is nothing at this address");
    if (error.code)
        pwr_exchange_reply_error(request->exchange, &error);
    destroy_request(request);
}

void pwr_scenes_answer_route(struct pwr_exchange *exchange, struct pwr_hub *hub, const char *name,
                             const char *route)
{
    struct pwr_error error = {0};
    if (!pwr_hub_make_room(hub, name, &error)) {
        pwr_exchange_reply_error(exchange, &error);
        return;
    }
    struct request *request = g_new(struct request, 1);
    *request = (struct request){exchange, pwr_session_open(hub, name), g_strdup(route), NULL};
    exchange->abandoned = abandon_route;
    exchange->user = request;
    request->wait = pwr_session_storage_await(request->session->storage, reply_route, request);
    if (!request->wait)
        reply_route(request, NULL);
}
