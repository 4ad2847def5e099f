#include "server/listener/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/ssl.h>
#include <sys/resource.h>

#include "server/listener/client.h"
#include "server/log/log.h"
#include "server/session/stored_scenes.h"

enum {
    MAX_HEADER_BYTES = 16 * 1024, /* cookies that other programs set on localhost add up */
    ACCEPT_PAUSE = 100 * 1000,    /* microseconds, when out of descriptors */
    SPARE_DESCRIPTORS = 32,       /* that clients leave for files */
    ACCEPTS_PER_TURN = 16,        /* so that a storm of new clients lets the old ones be served */
    DRAIN_TICK = 10 * 1000,       /* microseconds between looks at how far a drain has come */
};

/* Hands the clients of a port to a virtual host. */
struct acceptor {
    struct pwr_port port;
    struct lws_vhost *host;
    struct pwr_watch watch;
    struct pwr_timer pause;
};

struct pwr_listener {
    struct pwr_listener_params params;
    struct pwr_loop *loop;
    struct acceptor main, metrics;
    struct pwr_clients clients;

    atomic_bool asked_to_drain, skips_delay;
    struct pwr_timer drain_tick;
    int64_t drain_began, phase_ends; /* monotonic microseconds */
};

static void handle_wakeup(void *user);

struct pwr_listener *pwr_listener_create(const struct pwr_listener_params *params,
                                         struct pwr_error *error)
{
    if (params->tls.certificate && !pwr_tls_check(&params->tls, error))
        return NULL;
    struct pwr_listener *listener = g_new0(struct pwr_listener, 1);
    listener->params = *params;
    listener->loop = pwr_loop_create(handle_wakeup, listener, error);
    if (listener->loop && pwr_port_open(&listener->main.port, &params->endpoint, error) &&
        (!params->metrics.host || pwr_port_open(&listener->metrics.port, &params->metrics, error)))
        return listener;
    pwr_listener_destroy(listener);
    return NULL;
}

void pwr_listener_destroy(struct pwr_listener *listener)
{
    if (!listener)
        return;
    pwr_loop_destroy(listener->loop);
    pwr_port_close(&listener->main.port);
    pwr_port_close(&listener->metrics.port);
    g_free(listener);
}

const struct pwr_port *pwr_listener_port(const struct pwr_listener *listener)
{
    return &listener->main.port;
}

const struct pwr_port *pwr_listener_metrics_port(const struct pwr_listener *listener)
{
    return &listener->metrics.port;
}

void pwr_listener_wake(void *listener)
{
    pwr_loop_wake(((struct pwr_listener *)listener)->loop);
}

void pwr_listener_drain(struct pwr_listener *listener, bool skip_delay)
{
    listener->skips_delay = skip_delay;
    listener->asked_to_drain = true;
    pwr_listener_wake(listener);
}

/* Returns the descriptor that takes the place of this one. */
static int move_to_lowest(int descriptor)
{
    int lowest = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (lowest < 0)
        return descriptor;
    close(descriptor);
    return lowest;
}

/* Returns false if descriptors are running out. */
static bool accept_clients(const struct acceptor *acceptor)
{
    struct pwr_clients *clients = lws_get_vhost_user(acceptor->host);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int descriptor = accept4(acceptor->port.socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0)
            return (errno != EMFILE && errno != ENFILE) || pwr_clients_close_idle(clients);

        /* A new descriptor is the lowest that is free. */
        while ((rlim_t)descriptor + SPARE_DESCRIPTORS >= limit.rlim_cur) {
            if (!pwr_clients_close_idle(clients)) {
                close(descriptor);
                return false;
            }
            descriptor = move_to_lowest(descriptor);
        }
        lws_adopt_socket_vhost(acceptor->host, descriptor); /* closes it on failure */
    }
    return true;
}

static void handle_arrivals(void *user)
{
    struct acceptor *acceptor = user;
    if (accept_clients(acceptor))
        return;
    /* The next client still waits, so the socket would wake us again at once. */
    pwr_watch_stop(&acceptor->watch);
    pwr_timer_set(&acceptor->pause, ACCEPT_PAUSE);
}

static void resume_accepting(void *user)
{
    struct acceptor *acceptor = user;
    pwr_watch_start(&acceptor->watch, acceptor->port.socket);
}

static bool start_accepting(struct acceptor *acceptor, struct pwr_loop *loop,
                            struct lws_vhost *host)
{
    acceptor->host = host;
    acceptor->watch = (struct pwr_watch){.loop = loop, .fire = handle_arrivals, .user = acceptor};
    acceptor->pause = (struct pwr_timer){.loop = loop, .fire = resume_accepting, .user = acceptor};
    resume_accepting(acceptor);
    return host != NULL;
}

static void stop_being_ready(struct pwr_listener *listener, int64_t now)
{
    int64_t delay = listener->skips_delay ? 0 : listener->params.drain_delay;
    listener->clients.service.state = PWR_SERVICE_UNREADY;
    listener->drain_began = now;
    listener->phase_ends = now + delay;
    uint64_t connections = listener->clients.service.connections;
    pwr_log(PWR_EVENT(PWR_LOG_INFO, "draining", {{"connections", .number = (double)connections}}),
            "Draining %" G_GUINT64_FORMAT " connections; a second signal stops at once",
            connections);
}

/* A balancer takes a client elsewhere at once if its connection is refused. */
static void close_port(struct pwr_listener *listener, int64_t now)
{
    accept_clients(&listener->main); /* who would otherwise be reset */
    pwr_watch_stop(&listener->main.watch);
    pwr_timer_stop(&listener->main.pause);
    pwr_port_close(&listener->main.port);
    pwr_hub_retry_unsaved(listener->clients.service.hub);
    pwr_clients_drain(&listener->clients);
    listener->phase_ends = now + listener->params.drain_time;
}

static void end_drain(struct pwr_listener *listener, int64_t now)
{
    guint clients = listener->clients.active.length;
    size_t sessions = pwr_hub_busy_sessions(listener->clients.service.hub);
    double seconds = (double)(now - listener->drain_began) / G_USEC_PER_SEC;
    bool is_idle = clients == 0 && sessions == 0;
    if (!is_idle && now < listener->phase_ends)
        return;
    pwr_loop_stop(listener->loop);
    pwr_hub_log_unsaved(listener->clients.service.hub);
    if (is_idle)
        pwr_log(PWR_EVENT(PWR_LOG_INFO, "drained", {{"seconds", .number = seconds}}),
                "Drained in %.2f s", seconds);
    else
        pwr_log(PWR_EVENT(
                    PWR_LOG_WARNING, "drain_timeout",
                    {{"connections", .number = clients}, {"sessions", .number = (double)sessions}}),
                "The time to drain is over, with %u connections and %zu sessions still busy",
                clients, sessions);
}

static void advance_drain(void *user)
{
    struct pwr_listener *listener = user;
    const enum pwr_service_state *state = &listener->clients.service.state;
    int64_t now = g_get_monotonic_time();
    pwr_timer_set(&listener->drain_tick, DRAIN_TICK);
    if (*state == PWR_SERVICE_READY)
        stop_being_ready(listener, now);
    if (*state == PWR_SERVICE_CLOSING)
        end_drain(listener, now);
    else if (now >= listener->phase_ends)
        close_port(listener, now);
}

static void handle_wakeup(void *user)
{
    struct pwr_listener *listener = user;
    const struct pwr_service *service = &listener->clients.service;
    pwr_task_graph_drain(pwr_hub_graph(service->hub));
    if (listener->asked_to_drain && service->state == PWR_SERVICE_READY)
        advance_drain(listener);
}

static bool create_hosts(struct pwr_listener *listener, struct lws_context *context,
                         struct lws_context_creation_info info)
{
    if (!start_accepting(&listener->main, listener->loop, lws_create_vhost(context, &info)))
        return false;
    if (!listener->metrics.port.address)
        return true;
    /* Among hosts with the same port, the library would let a request's Host header choose. */
    info.port = CONTEXT_PORT_NO_LISTEN;
    info.vhost_name = "metrics";
    info.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    info.ssl_cert_filepath = info.ssl_private_key_filepath = NULL;
    listener->clients.metrics_host = lws_create_vhost(context, &info);
    return start_accepting(&listener->metrics, listener->loop, listener->clients.metrics_host);
}

bool pwr_listener_run(struct pwr_listener *listener, struct pwr_hub *hub, const char *const *keys,
                      struct pwr_error *error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "paintwire",
         .callback = pwr_client_serve,
         .per_session_data_size = sizeof(struct pwr_client),
         .rx_buffer_size = PWR_SOCKET_BUFFER_BYTES,
         .tx_packet_size = PWR_SOCKET_MAX_SEND_BYTES},
        {0},
    };
    static const lws_retry_bo_t no_pings = {0}; /* the library's would not allow for backpressure */
    unsigned handshake_seconds = (pwr_hub_settings(hub)->limits.handshake_ms + 999) / 1000;
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (listener->params.tls.key ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = listener->params.tls.certificate,
        .ssl_private_key_filepath = listener->params.tls.key,
        .ssl_options_set = SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1 | SSL_OP_NO_RENEGOTIATION,
        .alpn = "http/1.1",
        .timeout_secs = handshake_seconds,
        .timeout_secs_ah_idle = handshake_seconds,
        .keepalive_timeout = (int)handshake_seconds, /* until client.c sets its own timer */
        .retry_and_idle_policy = &no_pings,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .pt_serv_buf_size = PWR_SOCKET_BUFFER_BYTES,
        .max_http_header_data = MAX_HEADER_BYTES,
        .gid = -1,
        .uid = -1,
        .user = &listener->clients,
    };
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    listener->clients =
        (struct pwr_clients){.service = {.hub = hub, .started_at = g_get_real_time()},
                             .loop = listener->loop,
                             .keep_alive_time = listener->params.keep_alive_time,
                             .buffer = buffer,
                             .keys = keys,
                             .allowed_origins = listener->params.allowed_origins};
    listener->drain_tick =
        (struct pwr_timer){.loop = listener->loop, .fire = advance_drain, .user = listener};
    struct lws_context *context = pwr_socket_context_create(info, pwr_loop_handle(listener->loop));
    if (!context)
        return pwr_fail(error, PWR_ERROR_SYSTEM,
                        "libwebsockets failed to start: is libwebsockets-evlib_ev.so beside it?");
    bool ready = create_hosts(listener, context, info);
    if (ready)
        pwr_loop_run(listener->loop, context);
    lws_context_destroy(context);
    return ready || pwr_fail(error, PWR_ERROR_SYSTEM, "libwebsockets failed to serve");
}
