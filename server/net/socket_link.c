#include "server/net/socket_link.h"

#include "server/net/routes.h"
#include "server/net/wire.h"

enum {
    PLAIN_PORT = 80,
    SECURE_PORT = 443,
    CONNECT_SECONDS = 10,
    MOST_MESSAGE_BYTES = 1 << 28,
};

bool pwr_address_parse(struct pwr_address *address, const char *text, struct pwr_error *error)
{
    *address = (struct pwr_address){0};
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED_FRAGMENT, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    bool secure = g_str_equal(scheme, "wss") || g_str_equal(scheme, "https");

    /* The sentence does not repeat the address, which may hold a token. */
    const char *rest = NULL;
    g_autofree char *name = uri ? pwr_route_session_name(g_uri_get_path(uri), &rest) : NULL;
    if (!(secure || g_str_equal(scheme, "ws") || g_str_equal(scheme, "http")) || !name || *rest ||
        !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "a session's address is ws://HOST:PORT/s/NAME, where NAME is up to %d "
                        "letters, digits, '.', '_' or '-' and starts with a letter or a digit",
                        PWR_SESSION_NAME_MOST);

    const char *fragment = g_uri_get_fragment(uri);
    g_autoptr(GHashTable) fields =
        fragment ? g_uri_parse_params(fragment, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    const char *token = fields ? g_hash_table_lookup(fields, "token") : NULL;
    int usual_port = secure ? SECURE_PORT : PLAIN_PORT;
    *address = (struct pwr_address){
        .secure = secure,
        .host = g_strdup(g_uri_get_host(uri)),
        .port = g_uri_get_port(uri) < 0 ? usual_port : g_uri_get_port(uri),
        .name = g_steal_pointer(&name),
        .token = g_strdup(token ? token : g_getenv("PAINTWIRE_TOKEN")),
    };
    if (address->token)
        g_strstrip(address->token);
    return true;
}

void pwr_address_finish(struct pwr_address *address)
{
    g_free(address->host);
    g_free(address->name);
    g_free(address->token);
    *address = (struct pwr_address){0};
}

struct socket_link {
    struct pwr_link link;
    struct lws_context *context;
    struct lws *socket; /* while it is open */
    char *authority;    /* HOST:PORT */
    bool secure;
    struct pwr_error failure;

    GBytes *outgoing; /* borrowed, until it is written */
    GByteArray *message;
    GQueue received; /* of GBytes */

    lws_sorted_usec_list_t timer;
    bool expired;
};

/* Timers run just before the library sleeps, so what they find must also wake it. */
static void interrupt(struct socket_link *self)
{
    if (self->context)
        lws_cancel_service(self->context);
}

static void explain_refusal(struct socket_link *self, struct lws *socket)
{
    unsigned status = lws_http_client_http_response(socket);
    if (status >= HTTP_STATUS_OK)
        pwr_fail(&self->failure, PWR_ERROR_PROTOCOL,
                 "%s answered with HTTP status %u, not with a Paintwire session", self->authority,
                 status);
}

/* Sees each certificate of the chain, after OpenSSL has judged it. Returns false to refuse it. */
static bool check_certificate(struct socket_link *self, X509_STORE_CTX *chain, bool trusted)
{
    return trusted ||
           pwr_fail(&self->failure, PWR_ERROR_SYSTEM,
                    "cannot trust %s: %s (SSL_CERT_FILE can name an authority of your own)",
                    self->authority,
                    X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain)));
}

static bool receive_fragment(struct socket_link *self, const void *data, size_t size)
{
    if (g_byte_array_append(self->message, data, size)->len > MOST_MESSAGE_BYTES)
        return pwr_fail(&self->failure, PWR_ERROR_LIMIT, "the server sent an endless message");
    if (lws_is_final_fragment(self->socket)) {
        size_t length;
        uint8_t *bytes = g_byte_array_steal(self->message, &length);
        g_queue_push_tail(&self->received, g_bytes_new_take(bytes, length));
    }
    return true;
}

static bool write_outgoing(struct socket_link *self)
{
    GBytes *envelope = g_steal_pointer(&self->outgoing);
    return !envelope || pwr_socket_write(self->socket, g_bytes_get_data(envelope, NULL),
                                         g_bytes_get_size(envelope), LWS_WRITE_BINARY);
}

static int handle_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    struct socket_link *self = lws_context_user(lws_get_context(socket));
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION:
        return check_certificate(self, user, size != 0) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        self->socket = socket;
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        explain_refusal(self, socket);
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM,
                 "cannot connect to %s: is the server running, and %s TLS?", self->authority,
                 self->secure ? "with" : "without");
        interrupt(self);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return receive_fragment(self, in, size) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_outgoing(self) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CLOSED:
        self->socket = NULL;
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "%s closed the connection", self->authority);
        interrupt(self);
        return 0;
    default:
        return 0;
    }
}

static void serve(struct socket_link *self, bool wait)
{
    if (lws_service(self->context, wait ? 0 : -1) < 0)
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "the connection to %s failed", self->authority);
}

static bool send_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct socket_link *self = (struct socket_link *)link;
    if (self->socket)
        serve(self, false); /* writing to a socket that the server has left would lose its reason */
    self->outgoing = envelope;
    if (self->socket)
        lws_callback_on_writable(self->socket);
    while (!self->failure.code && (self->outgoing || lws_partial_buffered(self->socket)))
        serve(self, true);
    self->outgoing = NULL;

    /* What the server said before it hung up explains more, so let the caller read that. */
    if (self->failure.code && g_queue_is_empty(&self->received))
        return pwr_fail(error, self->failure.code, "%s", self->failure.message);
    return true;
}

static GBytes *receive_envelope(struct pwr_link *link, bool wait, struct pwr_error *error)
{
    struct socket_link *self = (struct socket_link *)link;
    while (g_queue_is_empty(&self->received) && !self->failure.code && !self->expired) {
        serve(self, wait);
        if (!wait)
            break;
    }
    if (!g_queue_is_empty(&self->received))
        return g_queue_pop_head(&self->received);
    if (self->failure.code)
        pwr_fail(error, self->failure.code, "%s", self->failure.message);
    else if (self->expired)
        pwr_fail(error, PWR_ERROR_TIMEOUT, "%s did not answer in time", self->authority);
    return NULL;
}

static void destroy_link(struct pwr_link *link)
{
    struct socket_link *self = (struct socket_link *)link;
    if (self->context) {
        pwr_socket_link_set_deadline(link, 0);
        lws_context_destroy(g_steal_pointer(&self->context));
    }
    g_queue_clear_full(&self->received, (GDestroyNotify)g_bytes_unref);
    g_byte_array_unref(self->message);
    g_free(self->authority);
    g_free(self);
}

static void expire(lws_sorted_usec_list_t *timer)
{
    struct socket_link *self = lws_container_of(timer, struct socket_link, timer);
    self->expired = true;
    interrupt(self);
}

void pwr_socket_link_set_deadline(struct pwr_link *link, int64_t microseconds)
{
    struct socket_link *self = (struct socket_link *)link;
    self->expired = false;
    lws_sul_schedule(self->context, 0, &self->timer, expire,
                     microseconds ? microseconds : LWS_SET_TIMER_USEC_CANCEL);
}

static struct lws_context *create_context(struct socket_link *self)
{
    static const struct lws_protocols protocols[] = {
        {.name = "paintwire",
         .callback = handle_event,
         .rx_buffer_size = PWR_SOCKET_BUFFER_BYTES,
         .tx_packet_size = PWR_SOCKET_BUFFER_BYTES},
        {0},
    };
    static const lws_retry_bo_t no_pings = {0}; /* a busy server reads nothing, not even those */
    lws_set_log_level(0, NULL);
    return lws_create_context(&(struct lws_context_creation_info){
        .options = self->secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .port = CONTEXT_PORT_NO_LISTEN,
        .retry_and_idle_policy = &no_pings,
        .protocols = protocols,
        .pt_serv_buf_size = PWR_SOCKET_BUFFER_BYTES,
        .timeout_secs = 2 * CONNECT_SECONDS,
        .fd_limit_per_thread = 8, /* or else it makes tables for every possible descriptor */
        .http_proxy_address = "", /* it would use $http_proxy, and ignore $no_proxy */
        .gid = -1,
        .uid = -1,
        .user = self,
    });
}

/* The library's own timeout does not cover a server that accepts and then says nothing. */
static bool await_opening(struct socket_link *self)
{
    pwr_socket_link_set_deadline(&self->link, CONNECT_SECONDS * G_TIME_SPAN_SECOND);
    while (!self->socket && !self->failure.code && !self->expired)
        serve(self, true);
    pwr_socket_link_set_deadline(&self->link, 0);
    return self->socket || pwr_fail(&self->failure, PWR_ERROR_TIMEOUT,
                                    "cannot connect to %s: no answer within %d s", self->authority,
                                    CONNECT_SECONDS);
}

struct pwr_link *pwr_socket_link_connect(const struct pwr_address *address, struct pwr_error *error)
{
    struct socket_link *self = g_new0(struct socket_link, 1);
    self->link = (struct pwr_link){send_envelope, receive_envelope, destroy_link};
    self->message = g_byte_array_new();
    self->authority = g_strdup_printf(strchr(address->host, ':') ? "[%s]:%d" : "%s:%d",
                                      address->host, address->port);
    self->secure = address->secure;
    self->context = create_context(self);

    g_autofree char *path = g_strconcat("/s/", address->name, NULL);
    struct lws_client_connect_info info = {
        .context = self->context,
        .address = address->host,
        .port = address->port,
        .path = path,
        .host = self->authority,
        .alpn = "http/1.1",
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (address->secure ? LCCSCF_USE_SSL : 0)};
    if (!self->context || !lws_client_connect_via_info(&info))
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "cannot connect to %s", self->authority);
    else if (await_opening(self))
        return &self->link;
    pwr_fail(error, self->failure.code, "%s", self->failure.message);
    destroy_link(&self->link);
    return NULL;
}
