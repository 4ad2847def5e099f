#include "server/http/exchange.h"

#include <sys/socket.h>

#include "server/tasks/graph.h"

enum {
    STALL_SECONDS = 60, /* for a client that stops reading */
};

struct pwr_exchange *pwr_exchange_create(struct lws *socket)
{
    g_autofree char *version = pwr_socket_header(socket, WSI_TOKEN_HTTP);
    bool is_current = version && g_ascii_strcasecmp(version, "HTTP/1.1") == 0;
    struct pwr_exchange *exchange = g_new(struct pwr_exchange, 1);
    *exchange = (struct pwr_exchange){
        .socket = socket,
        .headers_only = lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) > 0,
        .can_chunk = is_current,
        .is_last = !is_current,
        .headers =
            g_string_new("X-Content-Type-Options: nosniff\r\nCache-Control: private, no-cache\r\n"),
    };
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0); /* a picture takes as long as it takes */
    return exchange;
}

void pwr_exchange_destroy(struct pwr_exchange *exchange)
{
    if (!exchange)
        return;
    if (!exchange->complete && exchange->abandoned)
        exchange->abandoned(exchange->user);
    g_queue_clear_full(&exchange->pieces, (GDestroyNotify)g_bytes_unref);
    g_string_free(exchange->headers, true);
    g_free(exchange);
}

char *pwr_exchange_parameter(const struct pwr_exchange *exchange, const char *name)
{
    int size = lws_hdr_total_length(exchange->socket, WSI_TOKEN_HTTP_URI_ARGS) + 1;
    g_autofree char *pair = g_strnfill(size, 0);
    g_autofree char *prefix = g_strconcat(name, "=", NULL);
    for (int i = 0;
         lws_hdr_copy_fragment(exchange->socket, pair, size, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++)
        if (g_str_has_prefix(pair, prefix))
            return g_strdup(pair + strlen(prefix));
    return NULL;
}

char *pwr_exchange_query(const struct pwr_exchange *exchange)
{
    int size = lws_hdr_total_length(exchange->socket, WSI_TOKEN_HTTP_URI_ARGS) + 1;
    g_autofree char *pair = g_strnfill(size, 0);
    GString *query = g_string_new(NULL);
    for (int i = 0;
         lws_hdr_copy_fragment(exchange->socket, pair, size, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        g_string_append_c(query, i == 0 ? '?' : '&');
        g_string_append_uri_escaped(query, pair, "=", false);
    }
    return g_string_free(query, false);
}

char *pwr_exchange_token(const struct pwr_exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    g_autofree char *header = pwr_socket_header(exchange->socket, WSI_TOKEN_HTTP_AUTHORIZATION);
    if (header && g_ascii_strncasecmp(header, scheme, strlen(scheme)) == 0)
        return g_strstrip(g_strdup(header + strlen(scheme)));
    return pwr_exchange_parameter(exchange, "token");
}

void pwr_exchange_add_header(struct pwr_exchange *exchange, const char *name, const char *value)
{
    g_string_append_printf(exchange->headers, "%s: %s\r\n", name, value);
}

static void await_writable(struct pwr_exchange *exchange)
{
    PWR_ASSERT_SERVICE_THREAD();
    lws_set_timeout(exchange->socket, PENDING_TIMEOUT_USER_OK, STALL_SECONDS);
    lws_callback_on_writable(exchange->socket);
}

static void push(struct pwr_exchange *exchange, GBytes *piece)
{
    g_queue_push_tail(&exchange->pieces, piece);
    await_writable(exchange);
}

static void push_text(struct pwr_exchange *exchange, char *text)
{
    push(exchange, g_bytes_new_take(text, strlen(text)));
}

static const char *const reasons[] = {
    [HTTP_STATUS_OK] = "OK",
    [HTTP_STATUS_MOVED_PERMANENTLY] = "Moved Permanently",
    [HTTP_STATUS_NOT_MODIFIED] = "Not Modified",
    [HTTP_STATUS_BAD_REQUEST] = "Bad Request",
    [HTTP_STATUS_UNAUTHORIZED] = "Unauthorized",
    [HTTP_STATUS_FORBIDDEN] = "Forbidden",
    [HTTP_STATUS_NOT_FOUND] = "Not Found",
    [HTTP_STATUS_METHOD_NOT_ALLOWED] = "Method Not Allowed",
    [HTTP_STATUS_SERVICE_UNAVAILABLE] = "Service Unavailable",
};

static void start(struct pwr_exchange *exchange, int status)
{
    g_assert((size_t)status < G_N_ELEMENTS(reasons) && reasons[status]);
    exchange->status = status;
    if (exchange->is_last)
        pwr_exchange_add_header(exchange, "Connection", "close");
    push_text(exchange, g_strdup_printf("HTTP/1.1 %d %s\r\n%s\r\n", status, reasons[status],
                                        exchange->headers->str));
}

bool pwr_exchange_revalidate(struct pwr_exchange *exchange, const char *version)
{
    g_autofree char *tag = g_strdup_printf("\"%s\"", version);
    g_autofree char *known = pwr_socket_header(exchange->socket, WSI_TOKEN_HTTP_IF_NONE_MATCH);
    pwr_exchange_add_header(exchange, "ETag", tag);
    if (!known || !strstr(known, tag))
        return false;
    start(exchange, HTTP_STATUS_NOT_MODIFIED);
    exchange->complete = true;
    return true;
}

void pwr_exchange_reply(struct pwr_exchange *exchange, int status, const char *type, GBytes *body)
{
    pwr_exchange_add_header(exchange, "Content-Type", type);
    g_string_append_printf(exchange->headers, "Content-Length: %zu\r\n", g_bytes_get_size(body));
    start(exchange, status);
    if (!exchange->headers_only)
        push(exchange, g_bytes_ref(body));
    exchange->complete = true;
}

void pwr_exchange_reply_text(struct pwr_exchange *exchange, int status, const char *line)
{
    char *text = g_strconcat(line, "\n", NULL);
    g_autoptr(GBytes) body = g_bytes_new_take(text, strlen(text));
    pwr_exchange_reply(exchange, status, "text/plain; charset=utf-8", body);
}

static int status_of(enum pwr_error_code code)
{
    if (code == PWR_ERROR_NOT_FOUND)
        return HTTP_STATUS_NOT_FOUND;
    if (code == PWR_ERROR_UNAUTHENTICATED)
        return HTTP_STATUS_UNAUTHORIZED;
    if (code == PWR_ERROR_FORBIDDEN)
        return HTTP_STATUS_FORBIDDEN;
    bool is_ours = code == PWR_ERROR_BUDGET || code == PWR_ERROR_SYSTEM;
    return is_ours ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_BAD_REQUEST;
}

void pwr_exchange_reply_error(struct pwr_exchange *exchange, const struct pwr_error *error)
{
    exchange->refusal = error->code;
    if (error->code == PWR_ERROR_UNAUTHENTICATED)
        pwr_exchange_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (!exchange->status) {
        pwr_exchange_reply_text(exchange, status_of(error->code), error->message);
        return;
    }
    exchange->complete = exchange->broken = true;
    await_writable(exchange);
}

void pwr_exchange_stream(struct pwr_exchange *exchange, const char *type, GBytes *piece, bool last)
{
    if (!exchange->status) {
        pwr_exchange_add_header(exchange, "Content-Type", type);
        if (exchange->can_chunk)
            pwr_exchange_add_header(exchange, "Transfer-Encoding", "chunked");
        start(exchange, HTTP_STATUS_OK);
    }
    exchange->complete = last;
    if (exchange->headers_only)
        return;
    if (!exchange->can_chunk) {
        push(exchange, g_bytes_ref(piece));
        return;
    }
    if (g_bytes_get_size(piece) > 0) {
        push_text(exchange, g_strdup_printf("%zx\r\n", g_bytes_get_size(piece)));
        push(exchange, g_bytes_ref(piece));
        push_text(exchange, g_strdup("\r\n"));
    }
    if (last)
        push_text(exchange, g_strdup("0\r\n\r\n"));
}

static bool write_pieces(struct pwr_exchange *exchange, GByteArray *bytes)
{
    pwr_socket_buffer_reset(bytes);
    guint start = bytes->len;
    while (bytes->len < PWR_SOCKET_BUFFER_BYTES && !g_queue_is_empty(&exchange->pieces)) {
        size_t size;
        const uint8_t *data = g_bytes_get_data(g_queue_peek_head(&exchange->pieces), &size);
        size_t count = MIN(size - exchange->sent, PWR_SOCKET_BUFFER_BYTES - bytes->len);
        if (count > 0)
            g_byte_array_append(bytes, data + exchange->sent, count);
        exchange->sent += count;
        if (exchange->sent == size) {
            g_bytes_unref(g_queue_pop_head(&exchange->pieces));
            exchange->sent = 0;
        }
    }
    return bytes->len == start || pwr_socket_write_buffer(exchange->socket, bytes, LWS_WRITE_HTTP);
}

/* Without chunks, an ordinary close would tell the client that the body is whole. */
static void reset_connection(const struct pwr_exchange *exchange)
{
    (void)!connect(lws_get_socket_fd(exchange->socket), &(struct sockaddr){.sa_family = AF_UNSPEC},
                   sizeof(struct sockaddr));
}

enum pwr_exchange_progress pwr_exchange_write(struct pwr_exchange *exchange, GByteArray *buffer)
{
    if (exchange->broken && !exchange->can_chunk)
        reset_connection(exchange);
    if (exchange->broken || !write_pieces(exchange, buffer))
        return PWR_EXCHANGE_FAILED;
    /* What the library still holds would be lost if the server stopped now. */
    if (!g_queue_is_empty(&exchange->pieces) ||
        (exchange->complete && lws_partial_buffered(exchange->socket))) {
        await_writable(exchange);
        return PWR_EXCHANGE_CONTINUES;
    }
    if (exchange->complete)
        return PWR_EXCHANGE_DONE;
    lws_set_timeout(exchange->socket, NO_PENDING_TIMEOUT, 0);
    if (exchange->drained)
        exchange->drained(exchange->user);
    return PWR_EXCHANGE_CONTINUES;
}
