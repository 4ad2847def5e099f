#include "server/listener/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/ssl.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "server/listener/client.h"
#include "server/log/log.h"

enum {
    MAX_HEADER_BYTES = 16 * 1024, /* cookies that other programs set on localhost add up */
    ACCEPT_PAUSE = 100 * 1000,    /* microseconds, when out of descriptors */
    SPARE_DESCRIPTORS = 32,       /* that clients leave for files */
    ACCEPTS_PER_TURN = 16,        /* so that a storm of new clients lets the old ones be served */
    DRAIN_TICK = 10 * 1000,       /* microseconds between looks at how far a drain has come */
};

struct pwr_listener {
    struct pwr_listener_params params;
    struct pwr_port port, metrics_port;
    int wakeup;             /* an eventfd */
    struct lws *port_watch; /* NULL once the port is closed */
    struct pwr_clients clients;

    atomic_bool asked_to_drain, skips_delay;
    int64_t drain_began, phase_ends; /* monotonic microseconds */
    bool stopped;
};

struct pwr_listener *pwr_listener_create(const struct pwr_listener_params *params,
                                         struct pwr_error *error)
{
    if (params->tls.certificate && !pwr_tls_check(&params->tls, error))
        return NULL;
    struct pwr_listener *listener = g_new0(struct pwr_listener, 1);
    listener->params = *params;
    listener->wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (pwr_port_open(&listener->port, &params->endpoint, error) &&
        (!params->metrics.host || pwr_port_open(&listener->metrics_port, &params->metrics, error)))
        return listener;
    pwr_listener_destroy(listener);
    return NULL;
}

void pwr_listener_destroy(struct pwr_listener *listener)
{
    if (!listener)
        return;
    pwr_port_close(&listener->port);
    pwr_port_close(&listener->metrics_port);
    close(listener->wakeup);
    g_free(listener);
}

const struct pwr_port *pwr_listener_port(const struct pwr_listener *listener)
{
    return &listener->port;
}

const struct pwr_port *pwr_listener_metrics_port(const struct pwr_listener *listener)
{
    return &listener->metrics_port;
}

void pwr_listener_wake(void *listener)
{
    eventfd_write(((struct pwr_listener *)listener)->wakeup, 1);
}

void pwr_listener_drain(struct pwr_listener *listener, bool skip_delay)
{
    listener->skips_delay = skip_delay;
    listener->asked_to_drain = true;
    pwr_listener_wake(listener);
}

static struct pwr_listener *listener_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
}

/* Returns false if descriptors are running out. */
static bool accept_clients(struct lws *watch)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int descriptor =
            accept4(lws_get_socket_fd(watch), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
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
    accept_clients(listener->port_watch); /* who would otherwise be reset */
    lws_set_timeout(g_steal_pointer(&listener->port_watch), PENDING_TIMEOUT_USER_OK,
                    LWS_TO_KILL_SYNC);
    pwr_port_close(&listener->port);
    pwr_clients_drain(&listener->clients);
    listener->phase_ends = now + listener->params.drain_time;
}

static void end_drain(struct pwr_listener *listener, int64_t now)
{
    guint clients = listener->clients.active.length;
    size_t sessions = pwr_hub_busy_sessions(listener->clients.service.hub);
    double seconds = (double)(now - listener->drain_began) / G_USEC_PER_SEC;
    bool is_idle = clients == 0 && sessions == 0;
    listener->stopped = is_idle || now >= listener->phase_ends;
    if (is_idle)
        pwr_log(PWR_EVENT(PWR_LOG_INFO, "drained", {{"seconds", .number = seconds}}),
                "Drained in %.2f s", seconds);
    else if (listener->stopped)
        pwr_log(PWR_EVENT(
                    PWR_LOG_WARNING, "drain_timeout",
                    {{"connections", .number = clients}, {"sessions", .number = (double)sessions}}),
                "The time to drain is over, with %u connections and %zu sessions still busy",
                clients, sessions);
}

static void advance_drain(struct pwr_listener *listener)
{
    const enum pwr_service_state *state = &listener->clients.service.state;
    int64_t now = g_get_monotonic_time();
    if (listener->stopped)
        return;
    if (*state == PWR_SERVICE_READY)
        stop_being_ready(listener, now);
    if (*state == PWR_SERVICE_CLOSING)
        end_drain(listener, now);
    else if (now >= listener->phase_ends)
        close_port(listener, now);
}

static int watch_wakeup(struct lws *watch, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    (void)user, (void)in, (void)size;
    bool ticks = reason == LWS_CALLBACK_TIMER;
    if (reason != LWS_CALLBACK_RAW_RX_FILE && !ticks)
        return 0;
    struct pwr_listener *listener = listener_of(watch);
    const struct pwr_service *service = &listener->clients.service;
    eventfd_read(listener->wakeup, &(eventfd_t){0});
    pwr_task_graph_drain(pwr_hub_graph(service->hub));
    if (ticks || (listener->asked_to_drain && service->state == PWR_SERVICE_READY)) {
        advance_drain(listener);
        lws_set_timer_usecs(watch, DRAIN_TICK); /* also once stopped, to end the wait for sockets */
    }
    return 0;
}

enum {
    CLIENTS,
    PORT_WATCH,
    WAKEUP_WATCH
};

static const struct lws_protocols protocols[] = {
    [CLIENTS] = {.name = "paintwire",
                 .callback = pwr_client_serve,
                 .per_session_data_size = sizeof(struct pwr_client),
                 .rx_buffer_size = PWR_SOCKET_BUFFER_BYTES,
                 .tx_packet_size = PWR_SOCKET_BUFFER_BYTES},
    [PORT_WATCH] = {.name = "port watch", .callback = watch_socket},
    [WAKEUP_WATCH] = {.name = "wakeup watch", .callback = watch_wakeup},
    {0},
};

/* The library closes what it watches, so it gets a copy. Returns NULL on failure. */
static struct lws *watch(struct lws_vhost *host, int descriptor, int protocol)
{
    lws_sock_file_fd_type copy = {.filefd = host ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1};
    return copy.filefd < 0 ? NULL
                           : lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC, copy,
                                                        protocols[protocol].name, NULL);
}

static bool start_watches(struct pwr_listener *listener, struct lws_context *context,
                          struct lws_context_creation_info info)
{
    info.user = &listener->clients;
    struct lws_vhost *host = lws_create_vhost(context, &info);
    listener->port_watch = watch(host, listener->port.socket, PORT_WATCH);
    if (!listener->port_watch || !watch(host, listener->wakeup, WAKEUP_WATCH))
        return false;
    if (!listener->metrics_port.address)
        return true;
    /* Among hosts with the same port, the library would let a request's Host header choose. */
    info.port = CONTEXT_PORT_NO_LISTEN;
    info.vhost_name = "metrics";
    info.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    info.ssl_cert_filepath = info.ssl_private_key_filepath = NULL;
    listener->clients.metrics_host = lws_create_vhost(context, &info);
    return watch(listener->clients.metrics_host, listener->metrics_port.socket, PORT_WATCH) != NULL;
}

bool pwr_listener_run(struct pwr_listener *listener, struct pwr_hub *hub, const char *const *keys,
                      struct pwr_error *error)
{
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
        .retry_and_idle_policy = &no_pings,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .pt_serv_buf_size = PWR_SOCKET_BUFFER_BYTES,
        .max_http_header_data = MAX_HEADER_BYTES,
        .gid = -1,
        .uid = -1,
        .user = listener,
    };
    listener->clients =
        (struct pwr_clients){.service = {.hub = hub, .started_at = g_get_real_time()},
                             .keys = keys,
                             .allowed_origins = listener->params.allowed_origins};
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    bool running = context && start_watches(listener, context, info);
    while (running && !listener->stopped)
        running = lws_service(context, 0) >= 0;
    if (context)
        lws_context_destroy(context);
    return running || pwr_fail(error, PWR_ERROR_SYSTEM, "libwebsockets failed to serve");
}
