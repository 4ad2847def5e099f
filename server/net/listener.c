#include "server/net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "server/net/access.h"
#include "server/net/routes.h"
#include "server/net/websocket.h"

enum {
    MOST_HEADER_BYTES = 16 * 1024, /* cookies that other programs set on localhost add up */
    ACCEPT_PAUSE = 100 * 1000,     /* microseconds, when out of descriptors */
    SPARE_DESCRIPTORS = 32,        /* that clients leave for files */
    ACCEPTS_PER_TURN = 16,         /* so that a storm of new clients lets the old ones be served */
};

struct pwr_listener {
    int socket;
    int alarm; /* an eventfd */
    char *address;
    bool on_loopback;
    const char *const *allowed_origins;
    const char *const *keys;
    struct pwr_tls_files tls;
    uint64_t connections;
    int64_t quiet_until; /* the log hears of at most one refusal a second */
    atomic_bool stopped;
    struct pwr_hub *hub;
};

/* What the library keeps for each client. At most one pointer is set. */
struct client {
    struct pwr_exchange *exchange;
    struct pwr_websocket *websocket;
    bool counted; /* among the connections */
};

/* Returns -1 and sets errno on failure. */
static int listen_on(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* is inherited */
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int reason = errno;
    close(descriptor);
    errno = reason;
    return -1;
}

static char *join_address(const char *host, const char *port)
{
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static int open_socket(const char *host, int port, struct pwr_error *error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    const char *reason = gai_strerror(status);
    int descriptor = -1;
    if (status == 0 && found) {
        /* Of a name's addresses, every client can reach the one for IPv4. */
        const struct addrinfo *chosen = found;
        while (chosen && chosen->ai_family != AF_INET)
            chosen = chosen->ai_next;
        descriptor = listen_on(chosen ? chosen : found);
        reason = g_strerror(errno);
        freeaddrinfo(found);
    }
    if (descriptor < 0) {
        g_autofree char *address = join_address(host, service);
        pwr_fail(error, PWR_ERROR_SYSTEM, "cannot listen on %s: %s", address, reason);
    }
    return descriptor;
}

struct pwr_listener *pwr_listener_create(const struct pwr_listener_params *params,
                                         struct pwr_error *error)
{
    if (params->tls.certificate && !pwr_tls_check(&params->tls, error))
        return NULL;
    int descriptor = open_socket(params->host, params->port, error);
    if (descriptor < 0)
        return NULL;
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char number[NI_MAXHOST] = "";
    char service[NI_MAXSERV] = "";
    getsockname(descriptor, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, number, sizeof number, service, sizeof service,
                NI_NUMERICHOST | NI_NUMERICSERV);

    struct pwr_listener *listener = g_new0(struct pwr_listener, 1);
    listener->socket = descriptor;
    listener->alarm = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    listener->address = join_address(number, service);
    listener->allowed_origins = params->allowed_origins;
    listener->tls = params->tls;
    listener->on_loopback = pwr_host_is_loopback(number);
    return listener;
}

void pwr_listener_destroy(struct pwr_listener *listener)
{
    if (!listener)
        return;
    close(listener->socket);
    close(listener->alarm);
    g_free(listener->address);
    g_free(listener);
}

const char *pwr_listener_address(const struct pwr_listener *listener)
{
    return listener->address;
}

bool pwr_listener_is_loopback(const struct pwr_listener *listener)
{
    return listener->on_loopback;
}

void pwr_listener_wake(void *listener)
{
    eventfd_write(((struct pwr_listener *)listener)->alarm, 1);
}

void pwr_listener_stop(struct pwr_listener *listener)
{
    listener->stopped = true;
    pwr_listener_wake(listener);
}

static struct pwr_listener *listener_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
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
    struct pwr_listener *listener = listener_of(socket);
    g_autofree char *host = pwr_socket_header(socket, WSI_TOKEN_HOST);
    g_autofree char *origin = pwr_socket_header(socket, WSI_TOKEN_ORIGIN);
    const char *refusal = pwr_access_refusal(&(struct pwr_access_request){
        host, origin, is_forwarded(socket), !listener->keys, listener->allowed_origins});

    /* A browser does not tell its page why a WebSocket was refused. */
    if (refusal && g_get_monotonic_time() >= listener->quiet_until) {
        listener->quiet_until = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
        g_autofree char *safe_host = g_strescape(host ? host : "", NULL);
        g_autofree char *safe_origin = g_strescape(origin ? origin : "", NULL);
        g_printerr("refused Host \"%.100s\" with Origin \"%.100s\": %s\n", safe_host, safe_origin,
                   refusal);
    }
    return refusal;
}

/* Lets the page that was admitted read the response. */
static void share_with_origin(struct pwr_exchange *exchange)
{
    g_autofree char *origin = pwr_socket_header(exchange->socket, WSI_TOKEN_ORIGIN);
    pwr_exchange_add_header(exchange, "Vary", "Origin");
    if (origin && g_strv_contains(listener_of(exchange->socket)->allowed_origins, origin))
        pwr_exchange_add_header(exchange, "Access-Control-Allow-Origin", origin);
}

static bool count_connection(struct pwr_listener *listener, struct client *client,
                             struct pwr_error *error)
{
    uint64_t limit = listener->hub->settings.limits.connections;
    client->counted = listener->connections < limit;
    listener->connections += client->counted;
    return client->counted ||
           pwr_fail(error, PWR_ERROR_BUDGET,
                    "the server is at its limit of %" G_GUINT64_FORMAT " connections", limit);
}

/* Ends its response or its WebSocket. */
static void dismiss(struct lws *socket, struct client *client)
{
    pwr_exchange_destroy(client->exchange);
    pwr_websocket_destroy(client->websocket);
    listener_of(socket)->connections -= client->counted;
    *client = (struct client){0};
}

static void answer_request(struct lws *socket, struct client *client, const char *path)
{
    struct pwr_listener *listener = listener_of(socket);
    struct pwr_error error = {0};
    dismiss(socket, client);
    struct pwr_exchange *exchange = client->exchange = pwr_exchange_create(socket);
    const char *refusal = NULL;
    if (!pwr_route_is_public(path)) {
        refusal = refusal_of(socket);
        share_with_origin(exchange);
    }
    if (refusal) {
        pwr_exchange_reply_text(exchange, HTTP_STATUS_FORBIDDEN, refusal);
    } else if (!exchange->headers_only && lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) == 0) {
        pwr_exchange_add_header(exchange, "Allow", "GET, HEAD");
        pwr_exchange_reply_text(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, "use GET");
    } else if (!pwr_route_authorize(exchange, listener->keys, path, &error) ||
               (pwr_route_is_picture(path) && !count_connection(listener, client, &error))) {
        pwr_exchange_reply_error(exchange, &error);
    } else {
        pwr_route(exchange, listener->hub, path);
    }
}

/* Returns false to close the socket. */
static bool write_response(struct lws *socket, struct client *client)
{
    if (!client->exchange)
        return true;
    enum pwr_exchange_progress progress = pwr_exchange_write(client->exchange);
    if (progress != PWR_EXCHANGE_DONE)
        return progress == PWR_EXCHANGE_CONTINUES;
    dismiss(socket, client);
    return lws_http_transaction_completed(socket) == 0;
}

/* Returns false to close the socket. */
static bool handle_timer(struct client *client)
{
    if (client->websocket)
        pwr_websocket_check(client->websocket);
    return !client->exchange || pwr_exchange_check_client(client->exchange);
}

/* NULL unless the request is for exactly "/s/NAME". */
static char *session_name_of(struct lws *socket)
{
    g_autofree char *path = pwr_socket_header(socket, WSI_TOKEN_GET_URI);
    const char *rest;
    g_autofree char *name = path ? pwr_route_session_name(path, &rest) : NULL;
    return name && *rest == '\0' ? g_steal_pointer(&name) : NULL;
}

/* Answers a refused upgrade itself. */
static bool allow_upgrade(struct lws *socket, const char *protocol)
{
    g_autofree char *name =
        g_ascii_strcasecmp(protocol, "websocket") ? NULL : session_name_of(socket);
    const char *refusal = refusal_of(socket);
    if (name && !refusal)
        return true;
    struct pwr_exchange *exchange = pwr_exchange_create(socket);
    pwr_exchange_add_header(exchange, "Connection", "close");
    pwr_exchange_reply_text(exchange, refusal ? HTTP_STATUS_FORBIDDEN : HTTP_STATUS_NOT_FOUND,
                            refusal ? refusal : "a session's address is /s/NAME");
    pwr_exchange_write(exchange);
    pwr_exchange_destroy(exchange);
    return false;
}

/* Returns false to close the socket. */
static bool open_websocket(struct lws *socket, struct client *client)
{
    struct pwr_listener *listener = listener_of(socket);
    g_autofree char *name = session_name_of(socket);
    if (!name)
        return false;
    client->websocket = pwr_websocket_create(socket, listener->hub, name, listener->keys);
    struct pwr_error error = {0};
    if (!count_connection(listener, client, &error))
        pwr_websocket_refuse(client->websocket, &error);
    return true;
}

static int serve_client(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    struct client *client = user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        answer_request(socket, client, in);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return !client || write_response(socket, client) ? 0 : -1;
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_CLOSED:
        if (client)
            dismiss(socket, client);
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return allow_upgrade(socket, in) ? 0 : -1;
    case LWS_CALLBACK_ESTABLISHED:
        return open_websocket(socket, client) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE_PONG:
        pwr_websocket_receive_pong(client->websocket);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        pwr_websocket_receive(client->websocket, in, size);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return pwr_websocket_write(client->websocket) ? 0 : -1;
    case LWS_CALLBACK_TIMER:
        return !client || handle_timer(client) ? 0 : -1;
    default:
        return 0;
    }
}

/* Returns false if descriptors are running out. */
static bool accept_clients(struct lws *watch)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int descriptor =
            accept4(listener_of(watch)->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0)
            return errno != EMFILE && errno != ENFILE;

        /* A new descriptor is the lowest that is free. */
        if ((rlim_t)descriptor + SPARE_DESCRIPTORS >= limit.rlim_cur) {
            close(descriptor);
            return false;
        }
        lws_adopt_socket_vhost(lws_get_vhost(watch), descriptor); /* closes it on failure */
    }
    return true;
}

static int watch_socket(struct lws *watch, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    (void)user, (void)in, (void)size;
    if (reason == LWS_CALLBACK_RAW_RX_FILE && !accept_clients(watch)) {
        /* The next client still waits, so the socket would wake us again at once. */
        lws_rx_flow_control(watch, false);
        lws_set_timer_usecs(watch, ACCEPT_PAUSE);
    } else if (reason == LWS_CALLBACK_TIMER) {
        lws_rx_flow_control(watch, true);
    }
    return 0;
}

static int watch_alarm(struct lws *watch, enum lws_callback_reasons reason, void *user, void *in,
                       size_t size)
{
    (void)user, (void)in, (void)size;
    if (reason == LWS_CALLBACK_RAW_RX_FILE) {
        struct pwr_listener *listener = listener_of(watch);
        eventfd_read(listener->alarm, &(eventfd_t){0});
        pwr_task_graph_drain(listener->hub->graph);
    }
    return 0;
}

/* The library closes what it watches, so it gets a copy. */
static bool watch(struct lws_vhost *host, int descriptor, const char *protocol)
{
    lws_sock_file_fd_type copy = {.filefd = fcntl(descriptor, F_DUPFD_CLOEXEC, 0)};
    return copy.filefd >= 0 &&
           lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC, copy, protocol, NULL);
}

bool pwr_listener_run(struct pwr_listener *listener, struct pwr_hub *hub, const char *const *keys,
                      struct pwr_error *error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "paintwire",
         .callback = serve_client,
         .per_session_data_size = sizeof(struct client),
         .rx_buffer_size = PWR_SOCKET_BUFFER_BYTES,
         .tx_packet_size = PWR_SOCKET_BUFFER_BYTES},
        {.name = "socket watch", .callback = watch_socket},
        {.name = "alarm watch", .callback = watch_alarm},
        {0},
    };
    static const lws_retry_bo_t no_pings = {0}; /* the library's would not allow for backpressure */
    unsigned handshake_seconds = (hub->settings.limits.handshake_ms + 999) / 1000;
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (listener->tls.key ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = listener->tls.certificate,
        .ssl_private_key_filepath = listener->tls.key,
        .ssl_options_set = SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1 | SSL_OP_NO_RENEGOTIATION,
        .alpn = "http/1.1",
        .timeout_secs = handshake_seconds,
        .timeout_secs_ah_idle = handshake_seconds,
        .retry_and_idle_policy = &no_pings,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .pt_serv_buf_size = PWR_SOCKET_BUFFER_BYTES,
        .max_http_header_data = MOST_HEADER_BYTES,
        .gid = -1,
        .uid = -1,
        .user = listener,
    };
    listener->hub = hub;
    listener->keys = keys;
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    struct lws_vhost *host = context ? lws_create_vhost(context, &info) : NULL;
    bool running = host && watch(host, listener->socket, protocols[1].name) &&
                   watch(host, listener->alarm, protocols[2].name);
    while (running && !listener->stopped)
        running = lws_service(context, 0) >= 0;
    if (context)
        lws_context_destroy(context);
    return running || pwr_fail(error, PWR_ERROR_SYSTEM, "libwebsockets failed to serve");
}
