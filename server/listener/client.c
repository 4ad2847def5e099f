#include "server/listener/client.h"

#include <dlfcn.h>
#include <poll.h>

#include "server/access/origin.h"
#include "server/log/log.h"
#include "server/websocket/websocket.h"

enum {
    MAX_QUOTED_BYTES = 100,
    HANG_UP_GRACE = 20 * 1000, /* microseconds to answer a client that has only stopped sending */
};

/*
 * This takes the place of the library's function, to hide from it an offer of any upgrade but
 * WebSocket. A server may ignore those (RFC 9110, section 7.8), but the library refuses the request
 * before it makes any callback.
 */
int lws_hdr_total_length(struct lws *wsi, enum lws_token_indexes h)
{
    static __typeof__(lws_hdr_total_length) *_Atomic original;
    if (!original)
        original = dlsym(RTLD_NEXT, __func__);
    int length = original(wsi, h);
    if (h != WSI_TOKEN_UPGRADE || length == 0)
        return length;
    char offer[2 * sizeof "websocket"] = "";
    lws_hdr_copy_fragment(wsi, offer, sizeof offer, h, 0);
    return g_ascii_strcasecmp(offer, "websocket") == 0 ? length : 0;
}

static struct pwr_clients *clients_of(struct lws *socket)
{
    return lws_get_vhost_user(lws_get_vhost(socket));
}

static bool is_forwarded(struct lws *socket)
{
    static const enum lws_token_indexes known[] = {WSI_TOKEN_X_FORWARDED_FOR,
                                                   WSI_TOKEN_HTTP_X_REAL_IP, WSI_TOKEN_HTTP_VIA};
    static const char *const others[] = {"forwarded:", "x-forwarded-host:", "x-forwarded-proto:"};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        found |= lws_hdr_total_length(socket, known[i]) > 0;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        found |= lws_hdr_custom_length(socket, others[i], (int)strlen(others[i])) >= 0;
    return found;
}

static const char *refusal_of(struct lws *socket)
{
    struct pwr_clients *clients = clients_of(socket);
    g_autofree char *host = pwr_socket_header(socket, WSI_TOKEN_HOST);
    g_autofree char *origin = pwr_socket_header(socket, WSI_TOKEN_ORIGIN);
    const char *refusal = pwr_access_refusal(&(struct pwr_access_request){
        host, origin, is_forwarded(socket), !clients->keys, clients->allowed_origins});

    /* A browser does not tell its page why a WebSocket was refused. */
    if (refusal) {
        g_autofree char *short_host = g_strndup(host ? host : "", MAX_QUOTED_BYTES);
        g_autofree char *short_origin = g_strndup(origin ? origin : "", MAX_QUOTED_BYTES);
        pwr_log(PWR_EVENT(PWR_LOG_WARNING, "origin_refused",
                          {{"host", .text = short_host}, {"origin", .text = short_origin}}),
                "Refused Host \"%s\" with Origin \"%s\": %s", short_host, short_origin, refusal);
    }
    return refusal;
}

/* Lets the page that was admitted read the response. */
static void share_with_origin(struct pwr_exchange *exchange)
{
    g_autofree char *origin = pwr_socket_header(exchange->socket, WSI_TOKEN_ORIGIN);
    pwr_exchange_add_header(exchange, "Vary", "Origin");
    if (origin && g_strv_contains(clients_of(exchange->socket)->allowed_origins, origin))
        pwr_exchange_add_header(exchange, "Access-Control-Allow-Origin", origin);
}

static bool count_connection(struct pwr_clients *clients, struct pwr_client *client,
                             struct pwr_error *error)
{
    uint64_t limit = pwr_hub_settings(clients->service.hub)->limits.connections;
    client->counted = clients->service.connections < limit;
    clients->service.connections += client->counted;
    return client->counted ||
           pwr_fail(error, PWR_ERROR_BUDGET,
                    "the server is at its limit of %" G_GUINT64_FORMAT " connections", limit);
}

static void join_queue(struct pwr_client *client, GQueue *queue)
{
    client->queue = queue;
    client->link.data = client;
    g_queue_push_tail_link(queue, &client->link);
}

static void leave_queue(struct pwr_client *client)
{
    if (client->queue)
        g_queue_unlink(g_steal_pointer(&client->queue), &client->link);
}

static void handle_input(void *user)
{
    struct pwr_client *client = user;
    pwr_watch_stop(&client->input);
    if (client->exchange) {
        pwr_timer_set(&client->timer, HANG_UP_GRACE);
        return;
    }
    /* It is idle no longer, and has only the usual time to finish its request. */
    const struct pwr_settings *settings = pwr_hub_settings(clients_of(client->socket)->service.hub);
    leave_queue(client);
    pwr_timer_set(&client->timer, (int64_t)settings->limits.handshake_ms * G_TIME_SPAN_MILLISECOND);
}

/* During a response, libwebsockets 4.1 spins on a hang-up instead of reporting it. */
static void handle_timer(void *user)
{
    struct pwr_client *client = user;
    struct pollfd hang_up = {.fd = lws_get_socket_fd(client->socket), .events = POLLRDHUP};
    if (client->exchange && poll(&hang_up, 1, 0) <= 0)
        pwr_watch_start(&client->input, hang_up.fd);
    else
        pwr_socket_abort(client->socket);
}

static void watch_input(struct lws *socket, struct pwr_client *client)
{
    struct pwr_loop *loop = clients_of(socket)->loop;
    client->socket = socket;
    client->input = (struct pwr_watch){.loop = loop, .fire = handle_input, .user = client};
    client->timer = (struct pwr_timer){.loop = loop, .fire = handle_timer, .user = client};
    pwr_watch_start(&client->input, lws_get_socket_fd(socket));
}

static void count_response(const struct pwr_exchange *exchange)
{
    struct pwr_service *service = &clients_of(exchange->socket)->service;
    if (exchange->status)
        service->responses[(exchange->status - HTTP_STATUS_OK) / 100]++;
    if (exchange->refusal)
        pwr_hub_count_refusal(service->hub, exchange->refusal);
}

static void refuse_origin(struct pwr_exchange *exchange, const char *refusal)
{
    exchange->refusal = PWR_ERROR_FORBIDDEN;
    pwr_exchange_reply_text(exchange, HTTP_STATUS_FORBIDDEN, refusal);
}

/* Ends its response, its wait for a request, or its WebSocket. */
static void finish_client(struct lws *socket, struct pwr_client *client)
{
    leave_queue(client);
    pwr_watch_stop(&client->input);
    pwr_timer_stop(&client->timer);
    if (client->exchange && (!client->monitors || client->exchange->refusal))
        count_response(client->exchange);
    pwr_exchange_destroy(client->exchange);
    pwr_websocket_destroy(client->websocket);
    if (client->counted)
        clients_of(socket)->service.connections--;
    *client = (struct pwr_client){0};
}

static bool is_on_metrics_port(struct lws *socket)
{
    return lws_get_vhost(socket) == clients_of(socket)->metrics_host;
}

static void answer_request(struct lws *socket, struct pwr_client *client, const char *path)
{
    struct pwr_clients *clients = clients_of(socket);
    struct pwr_error error = {0};
    finish_client(socket, client);
    struct pwr_exchange *exchange = client->exchange = pwr_exchange_create(socket);
    watch_input(socket, client);
    bool is_monitor = is_on_metrics_port(socket);
    if (!is_monitor)
        join_queue(client, &clients->active);
    client->monitors = is_monitor || pwr_route_is_monitoring(path);
    exchange->is_last |= clients->service.state == PWR_SERVICE_CLOSING;
    const char *refusal = NULL;
    if (!is_monitor && !pwr_route_is_public(path)) {
        refusal = refusal_of(socket);
        share_with_origin(exchange);
    }
    if (refusal) {
        refuse_origin(exchange, refusal);
    } else if (!exchange->headers_only && lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) == 0) {
        pwr_exchange_add_header(exchange, "Allow", "GET, HEAD");
        pwr_exchange_reply_text(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, "use GET");
    } else if (is_monitor) {
        pwr_route_monitoring(exchange, &clients->service, path);
    } else if (!pwr_route_authorize(exchange, clients->keys, path, &error) ||
               (pwr_route_reads_scene(path) && !count_connection(clients, client, &error))) {
        pwr_route_refuse(exchange, path, &error);
    } else {
        pwr_route(exchange, &clients->service, path);
    }
}

/* Returns false to close the socket. */
static bool await_request(struct lws *socket)
{
    if (lws_http_transaction_completed(socket) != 0)
        return false;
    struct pwr_clients *clients = clients_of(socket);
    struct pwr_client *client = lws_wsi_user(socket); /* the library has made a new one */
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
    watch_input(socket, client);
    pwr_timer_set(&client->timer, clients->keep_alive_time);
    join_queue(client, &clients->idle);
    return true;
}

/* Returns false to close the socket. */
static bool write_response(struct lws *socket, struct pwr_client *client)
{
    if (!client->exchange)
        return true;
    enum pwr_exchange_progress progress =
        pwr_exchange_write(client->exchange, clients_of(socket)->buffer);
    if (progress != PWR_EXCHANGE_DONE)
        return progress == PWR_EXCHANGE_CONTINUES;
    bool is_last = client->exchange->is_last;
    finish_client(socket, client);
    return !is_last && await_request(socket);
}

/* NULL unless the request is for exactly "/s/NAME". */
static char *session_name_of(struct lws *socket)
{
    g_autofree char *path = pwr_socket_header(socket, WSI_TOKEN_GET_URI);
    const char *rest;
    g_autofree char *name = path ? pwr_session_name_in_path(path, &rest) : NULL;
    return name && *rest == '\0' ? g_steal_pointer(&name) : NULL;
}

/* Answers a refused upgrade itself. */
static bool allow_upgrade(struct lws *socket)
{
    g_autofree char *name = is_on_metrics_port(socket) ? NULL : session_name_of(socket);
    const char *refusal = refusal_of(socket);
    if (name && !refusal)
        return true;
    struct pwr_exchange *exchange = pwr_exchange_create(socket);
    exchange->is_last = true;
    if (refusal)
        refuse_origin(exchange, refusal);
    else
        pwr_exchange_reply_text(exchange, HTTP_STATUS_NOT_FOUND,
                                "a session's address is /s/NAME, where " PWR_SESSION_NAME_RULE);
    pwr_exchange_write(exchange, clients_of(socket)->buffer);
    count_response(exchange);
    pwr_exchange_destroy(exchange);
    return false;
}

/* Returns false to close the socket. */
static bool open_websocket(struct lws *socket, struct pwr_client *client)
{
    struct pwr_clients *clients = clients_of(socket);
    g_autofree char *name = session_name_of(socket);
    if (!name)
        return false;
    client->websocket =
        pwr_websocket_create(clients->loop, socket, clients->service.hub, name, clients->keys);
    join_queue(client, &clients->active);
    struct pwr_error error = {0};
    if (!count_connection(clients, client, &error))
        pwr_connection_refuse(pwr_websocket_connection(client->websocket), &error);
    else if (clients->service.state == PWR_SERVICE_CLOSING)
        pwr_connection_drain(pwr_websocket_connection(client->websocket));
    return true;
}

int pwr_client_serve(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_client *client = user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        answer_request(socket, client, in);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return !client || write_response(socket, client) ? 0 : -1;
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        if (client)
            finish_client(socket, client);
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        if (client)
            finish_client(socket, client);
        return allow_upgrade(socket) ? 0 : -1;
    case LWS_CALLBACK_ESTABLISHED:
        return open_websocket(socket, client) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE_PONG:
        pwr_websocket_receive_pong(client->websocket, in, size);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        pwr_websocket_receive(client->websocket, in, size);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return pwr_websocket_write(client->websocket, clients_of(socket)->buffer) ? 0 : -1;
    default:
        return 0;
    }
}

bool pwr_clients_close_idle(struct pwr_clients *clients)
{
    struct pwr_client *oldest = g_queue_peek_head(&clients->idle);
    if (!oldest)
        return false;
    leave_queue(oldest);
    lws_set_timeout(oldest->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    return true;
}

void pwr_clients_drain(struct pwr_clients *clients)
{
    clients->service.state = PWR_SERVICE_CLOSING;
    for (GList *link = clients->active.head; link; link = link->next) {
        struct pwr_client *client = link->data;
        if (client->websocket)
            pwr_connection_drain(pwr_websocket_connection(client->websocket));
    }
}
