#include "server/http/scenes.h"

#include <jansson.h>

#include "server/http/pictures.h"
#include "server/session/stored_scenes.h"

static json_t *describe(const struct pwr_listed_scene *scene)
{
    const struct pwr_session *session = scene->session;
    json_int_t viewers =
        session ? (json_int_t)pwr_compositor_counters(session->compositor).viewers : 0;
    return json_pack("{ss sf sf sb sI sI si}", "name", scene->name, "width", scene->width, "height",
                     scene->height, "producer", session && session->producer, "viewers", viewers,
                     "commit", (json_int_t)(session ? session->commits : 0), "native_zoom",
                     pwr_native_zoom(scene->width, scene->height));
}

static void reply_list(void *user, const GArray *scenes)
{
    struct pwr_exchange *exchange = user;
    json_t *list = json_array();
    for (guint i = 0; i < scenes->len; i++) {
        const struct pwr_listed_scene *scene = &g_array_index(scenes, struct pwr_listed_scene, i);
        if (pwr_grant_allows(&exchange->grant, PWR_ROLE_VIEW, scene->name))
            json_array_append_new(list, describe(scene));
    }
    json_t *root = json_pack("{so}", "sessions", list);
    char *text = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    g_autoptr(GBytes) body = g_bytes_new_with_free_func(text, strlen(text), free, text);
    pwr_exchange_reply(exchange, HTTP_STATUS_OK, "application/json", body);
}

void pwr_scenes_answer_list(struct pwr_exchange *exchange, struct pwr_hub *hub)
{
    exchange->abandoned = pwr_listing_cancel;
    exchange->user = pwr_listing_start(hub, reply_list, exchange);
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

static void abandon_picture(void *user)
{
    struct request *request = user;
    pwr_load_wait_cancel(request->wait);
    destroy_request(request);
}

static void reply_picture(void *user, const struct pwr_error *load_error)
{
    struct request *request = user;
    struct pwr_error error = {0};
    request->exchange->abandoned = NULL;
    if (load_error)
        error = *load_error;
    else if (!request->session->scene)
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "session %s has no scene", request->session->name);
    else if (!pwr_pictures_answer(request->exchange, request->session, request->route))
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "there is nothing at this address");
    if (error.code)
        pwr_exchange_reply_error(request->exchange, &error);
    destroy_request(request);
}

void pwr_scenes_answer_picture(struct pwr_exchange *exchange, struct pwr_hub *hub, const char *name,
                               const char *route)
{
    struct pwr_error error = {0};
    if (!pwr_hub_make_room(hub, name, &error)) {
        pwr_exchange_reply_error(exchange, &error);
        return;
    }
    struct request *request = g_new(struct request, 1);
    *request = (struct request){exchange, pwr_session_open(hub, name), g_strdup(route), NULL};
    exchange->abandoned = abandon_picture;
    exchange->user = request;
    request->wait = pwr_session_storage_await(request->session->storage, reply_picture, request);
    if (!request->wait)
        reply_picture(request, NULL);
}
