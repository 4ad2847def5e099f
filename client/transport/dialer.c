#include "client/transport/dialer.h"

#include <netinet/tcp.h>
#include <openssl/ssl.h>

enum {
    CONNECT_SECONDS = 10,
    MAX_MESSAGE_BYTES = 1 << 28,
    FEW_DESCRIPTORS = 8,
    KEEPALIVE_SECONDS = 15,
    KEEPALIVE_PROBES = 3,
};

struct pwr_dialer {
    struct lws_context *context;
    struct lws_vhost *host;
    struct ev_loop *loop; /* borrowed; may be NULL */
    char *server, *authority, *prefix;
    int port;
    SSL_CTX *tls;       /* NULL without */
    bool checks_number; /* the certificate must name an IP address, which `tls` sees to */
};

struct pwr_client_socket {
    struct pwr_dialer *dialer;
    const struct pwr_client_events *events;
    void *user;
    struct lws *socket; /* until it ends */
    bool open;
    struct pwr_error failure;
    GQueue outbox;                 /* of GBytes */
    GByteArray *message;           /* its fragments so far */
    struct pwr_dialer_timer timer; /* limits the opening, and reports the end */
};

static void fire(lws_sorted_usec_list_t *entry)
{
    struct pwr_dialer_timer *timer = lws_container_of(entry, struct pwr_dialer_timer, entry);
    timer->fire(timer->user);
}

void pwr_dialer_timer_set(struct pwr_dialer_timer *timer, int64_t microseconds)
{
    lws_sul_schedule(timer->dialer->context, 0, &timer->entry, fire, MAX(microseconds, 1));
}

void pwr_dialer_timer_stop(struct pwr_dialer_timer *timer)
{
    lws_sul_cancel(&timer->entry);
}

/* The library may report an end from inside a call of ours, so the user hears of it later. */
static void end(struct pwr_client_socket *self)
{
    if (self->socket)
        lws_set_opaque_user_data(g_steal_pointer(&self->socket), NULL);
    pwr_dialer_timer_set(&self->timer, 0);
}

static void hang_up(struct pwr_client_socket *self)
{
    struct lws *socket = g_steal_pointer(&self->socket);
    if (!socket)
        return;
    lws_set_opaque_user_data(socket, NULL);
    pwr_socket_abort(socket);
}

/* The library's own timeout does not cover a server that accepts and then says nothing. */
static void report_end(void *user)
{
    struct pwr_client_socket *self = user;
    struct pwr_error error = self->failure;
    pwr_fail(&error, PWR_ERROR_TIMEOUT, "cannot connect to %s: no answer within %d s",
             self->dialer->authority, CONNECT_SECONDS);
    hang_up(self);
    self->events->ended(self->user, &error);
}

static void explain_refusal(struct pwr_client_socket *self, struct lws *socket)
{
    const struct pwr_dialer *dialer = self->dialer;
    unsigned status = lws_http_client_http_response(socket);
    if (status >= HTTP_STATUS_OK)
        pwr_fail(&self->failure,
                 status < HTTP_STATUS_INTERNAL_SERVER_ERROR ? PWR_ERROR_PROTOCOL : PWR_ERROR_SYSTEM,
                 "%s answered with HTTP status %u, not with a Paintwire session", dialer->authority,
                 status);
    pwr_fail(&self->failure, PWR_ERROR_SYSTEM,
             "cannot connect to %s: is the server running, and %s TLS?", dialer->authority,
             dialer->tls ? "with" : "without");
}

/* Sees each certificate of the chain, after OpenSSL has judged it. Returns false to refuse it. */
static bool check_certificate(struct pwr_client_socket *self, X509_STORE_CTX *chain, bool trusted)
{
    return trusted ||
           pwr_fail(&self->failure, PWR_ERROR_SYSTEM,
                    "cannot trust %s: %s (SSL_CERT_FILE can name an authority of your own)",
                    self->dialer->authority,
                    X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain)));
}

static bool receive_fragment(struct pwr_client_socket *self, const void *data, size_t size)
{
    if (g_byte_array_append(self->message, data, size)->len > MAX_MESSAGE_BYTES)
        return pwr_fail(&self->failure, PWR_ERROR_LIMIT, "the server sent an endless message");
    if (lws_is_final_fragment(self->socket)) {
        size_t length;
        uint8_t *bytes = g_byte_array_steal(self->message, &length);
        g_autoptr(GBytes) message = g_bytes_new_take(bytes, length);
        self->events->received(self->user, message);
    }
    return true;
}

static void ask_to_write(struct pwr_client_socket *self)
{
    if (self->socket && self->open && !g_queue_is_empty(&self->outbox))
        lws_callback_on_writable(self->socket);
}

static bool write_next(struct pwr_client_socket *self)
{
    g_autoptr(GBytes) message = g_queue_pop_head(&self->outbox);
    ask_to_write(self);
    return !message || pwr_socket_write(self->socket, g_bytes_get_data(message, NULL),
                                        g_bytes_get_size(message), LWS_WRITE_BINARY);
}

/* So that an idle client notices a server whose machine has vanished. */
static void keep_alive(struct lws *socket)
{
    int descriptor = lws_get_socket_fd(socket);
    setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPCNT, &(int){KEEPALIVE_PROBES}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
}

static int handle_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    struct pwr_client_socket *self = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!self)
        return reason == LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION ? -1 : 0;
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION:
        return check_certificate(self, user, size != 0) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        self->open = true;
        keep_alive(socket);
        pwr_dialer_timer_stop(&self->timer);
        ask_to_write(self);
        self->events->opened(self->user);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        explain_refusal(self, socket);
        end(self);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return receive_fragment(self, in, size) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_next(self) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "%s closed the connection",
                 self->dialer->authority);
        end(self);
        return 0;
    default:
        return 0;
    }
}

struct pwr_client_socket *pwr_client_socket_open(struct pwr_dialer *dialer, const char *session,
                                                 const struct pwr_client_events *events, void *user)
{
    struct pwr_client_socket *self = g_new(struct pwr_client_socket, 1);
    *self = (struct pwr_client_socket){
        .dialer = dialer,
        .events = events,
        .user = user,
        .message = g_byte_array_new(),
        .timer = {.dialer = dialer, .fire = report_end, .user = self},
    };
    pwr_dialer_timer_set(&self->timer, CONNECT_SECONDS * G_TIME_SPAN_SECOND);

    g_autofree char *path = g_strconcat(dialer->prefix, "/s/", session, NULL);
    struct lws *socket = lws_client_connect_via_info(&(struct lws_client_connect_info){
        .context = dialer->context,
        .vhost = dialer->host,
        .address = dialer->server,
        .port = dialer->port,
        .path = path,
        .host = dialer->authority,
        .alpn = "http/1.1",
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (dialer->tls ? LCCSCF_USE_SSL : 0) |
                          (dialer->checks_number ? LCCSCF_SKIP_SERVER_CERT_HOSTNAME_CHECK : 0),
        .opaque_user_data = self,
    });
    self->socket = socket;
    if (!socket) {
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "cannot connect to %s", dialer->authority);
        end(self);
    }
    return self;
}

void pwr_client_socket_close(struct pwr_client_socket *self)
{
    if (!self)
        return;
    hang_up(self);
    pwr_dialer_timer_stop(&self->timer);
    g_queue_clear_full(&self->outbox, (GDestroyNotify)g_bytes_unref);
    g_byte_array_unref(self->message);
    g_free(self);
}

void pwr_client_socket_send(struct pwr_client_socket *self, GBytes *message)
{
    /* With epoll, waiting to hear that there is room would take three more system calls. */
    bool writes_now =
        self->dialer->loop && self->socket && self->open && !pwr_client_socket_is_sending(self);
    g_queue_push_tail(&self->outbox, g_bytes_ref(message));
    if (writes_now)
        write_next(self); /* after a failure, the next read ends the socket */
    else
        ask_to_write(self);
}

struct lws *pwr_client_socket_handle(const struct pwr_client_socket *self)
{
    return self->socket;
}

bool pwr_client_socket_is_sending(const struct pwr_client_socket *self)
{
    return self->socket && (self->outbox.length > 0 || lws_partial_buffered(self->socket));
}

/* Reading the system's certificates takes tens of milliseconds, so a process does it once. */
static void *load_authorities(void *unused)
{
    (void)unused;
    X509_STORE *store = X509_STORE_new();
    X509_STORE_set_default_paths(store);
    return store;
}

/* An IP address may not be sent as a server's name: RFC 6066, section 3. */
static void omit_server_name(const SSL *connection, int stage, int result)
{
    (void)result;
    if (stage & SSL_CB_HANDSHAKE_START)
        SSL_set_tlsext_host_name((SSL *)connection, NULL);
}

/* The library checks a name itself, but would cut an IPv6 address at its first colon. */
static bool prepare_tls(struct pwr_dialer *dialer)
{
    static GOnce authorities = G_ONCE_INIT;
    dialer->tls = SSL_CTX_new(TLS_client_method());
    if (!dialer->tls || !SSL_CTX_set_min_proto_version(dialer->tls, TLS1_2_VERSION))
        return false;
    SSL_CTX_set1_cert_store(dialer->tls, g_once(&authorities, load_authorities, NULL));
    dialer->checks_number =
        X509_VERIFY_PARAM_set1_ip_asc(SSL_CTX_get0_param(dialer->tls), dialer->server);
    if (dialer->checks_number)
        SSL_CTX_set_info_callback(dialer->tls, omit_server_name);
    return true;
}

static bool create_context(struct pwr_dialer *dialer)
{
    static const struct lws_protocols protocols[] = {
        {.name = "paintwire",
         .callback = handle_event,
         .rx_buffer_size = PWR_SOCKET_BUFFER_BYTES,
         .tx_packet_size = PWR_SOCKET_BUFFER_BYTES},
        {0},
    };
    static const lws_retry_bo_t no_pings = {0}; /* a busy server reads nothing, not even those */
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .port = CONTEXT_PORT_NO_LISTEN,
        .retry_and_idle_policy = &no_pings,
        .protocols = protocols,
        .pt_serv_buf_size = PWR_SOCKET_BUFFER_BYTES,
        .timeout_secs = 2 * CONNECT_SECONDS,
        /* With 0 it makes tables for every possible descriptor. */
        .fd_limit_per_thread = dialer->loop ? 0 : FEW_DESCRIPTORS,
        .http_proxy_address = "", /* it would use $http_proxy, and ignore $no_proxy */
        .provided_client_ssl_ctx = dialer->tls,
        .gid = -1,
        .uid = -1,
    };
    dialer->context = pwr_socket_context_create(info, dialer->loop);

    /* On a context, this would change a global that the handshakes of other threads rely on. */
    info.options |= dialer->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0;
    dialer->host = dialer->context ? lws_create_vhost(dialer->context, &info) : NULL;
    return dialer->host != NULL;
}

struct pwr_dialer *pwr_dialer_create(const struct pwr_address *address, struct ev_loop *loop,
                                     struct pwr_error *error)
{
    struct pwr_dialer *dialer = g_new(struct pwr_dialer, 1);
    *dialer = (struct pwr_dialer){.loop = loop,
                                  .server = g_strdup(address->host),
                                  .authority = pwr_address_authority(address),
                                  .prefix = g_strdup(address->prefix ? address->prefix : ""),
                                  .port = address->port};
    if ((!address->secure || prepare_tls(dialer)) && create_context(dialer))
        return dialer;
    pwr_fail(error, PWR_ERROR_SYSTEM, "cannot prepare a connection to %s", dialer->authority);
    pwr_dialer_destroy(dialer);
    return NULL;
}

struct lws_context *pwr_dialer_context(const struct pwr_dialer *dialer)
{
    return dialer->context;
}

void pwr_dialer_destroy(struct pwr_dialer *dialer)
{
    if (!dialer)
        return;
    if (dialer->context)
        lws_context_destroy(dialer->context);
    SSL_CTX_free(dialer->tls);
    g_free(dialer->server);
    g_free(dialer->authority);
    g_free(dialer->prefix);
    g_free(dialer);
}

void pwr_dialer_serve(struct pwr_dialer *dialer, bool wait)
{
    lws_service(dialer->context, wait ? 0 : -1);
}

void pwr_dialer_wake(struct pwr_dialer *dialer)
{
    lws_cancel_service(dialer->context);
}

const char *pwr_dialer_authority(const struct pwr_dialer *dialer)
{
    return dialer->authority;
}
