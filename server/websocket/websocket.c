#include "server/websocket/websocket.h"

#include "server/log/log.h"

enum {
    CHECKS_PER_IDLE_TIME = 4,  /* each pings a client that has been silent since the last */
    TICKS_PER_IDLE_TIME = 64,  /* checks wait for a tick, so that many share one wake-up */
    BYTES_PER_TURN = 64 << 10, /* after which other sockets go first */
    CLOSE_SECONDS = 5,         /* for a refused client to read why */
    SERVICE_RESTART = 1012,    /* a close code that the library has no name for */
};

/*
 * Closing on a client that is still sending resets the socket, and it loses the reason. So a ping
 * with this text follows the reason, and its pong shows that the client has read that far.
 */
static const char close_ping[] = "bye";

/* Times are monotonic microseconds. */
struct pwr_websocket {
    struct lws *socket;
    struct pwr_write_request write;
    struct pwr_timer timer; /* for the next check, or for the end of closing */
    struct pwr_hub *hub;
    struct pwr_connection *connection;
    char *name; /* of the session */
    char peer[INET6_ADDRSTRLEN];
    const char *role;    /* from the handshake on */
    GByteArray *message; /* its fragments so far, which `budget` pays for */
    struct pwr_budget *budget;
    int64_t received_at; /* before the handshake, when the socket opened */
    bool wants_ping;
    bool paused;
    bool closing;         /* it has been refused */
    bool sent_close_ping; /* and has been sent why, and the closing ping */
    bool got_close_pong;  /* and has answered that */
};

/* Producers are few, and matter; viewers come and go by the thousand. */
static void log_connection(const struct pwr_websocket *websocket, const char *event)
{
    enum pwr_log_level level =
        g_str_equal(websocket->role, "producer") ? PWR_LOG_INFO : PWR_LOG_DEBUG;
    pwr_log(PWR_EVENT(level, event,
                      {{"session", .text = websocket->name},
                       {"role", .text = websocket->role},
                       {"peer", .text = websocket->peer}}),
            "A %s %s session %s, from %s", websocket->role, event, websocket->name,
            websocket->peer);
}

static void log_refusal(const struct pwr_websocket *websocket, const struct pwr_error *error)
{
    if (error->code != PWR_ERROR_DRAINING)
        pwr_log(PWR_EVENT(PWR_LOG_WARNING, "refused",
                          {{"session", .text = websocket->name},
                           {"reason", .text = pwr_error_name(error->code)},
                           {"peer", .text = websocket->peer}}),
                "Refused %s in session %s: %s", websocket->peer, websocket->name, error->message);
}

static void wake(void *user)
{
    struct pwr_websocket *websocket = user;
    if (!websocket->closing && pwr_connection_error(websocket->connection)) {
        websocket->closing = true;
        log_refusal(websocket, pwr_connection_error(websocket->connection));
        pwr_timer_set(&websocket->timer, CLOSE_SECONDS * G_TIME_SPAN_SECOND);
    }
    pwr_write_request_submit(&websocket->write);
}

/* Microseconds for which the client may be silent. */
static int64_t timeout_of(const struct pwr_websocket *websocket)
{
    const struct pwr_limits *limits = &pwr_hub_settings(websocket->hub)->limits;
    bool established = pwr_connection_is_established(websocket->connection);
    return (int64_t)(established ? limits->idle_ms : limits->handshake_ms) *
           G_TIME_SPAN_MILLISECOND;
}

static void schedule_check(struct pwr_websocket *websocket)
{
    int64_t timeout = timeout_of(websocket);
    int64_t now = g_get_monotonic_time();
    int64_t tick = timeout / TICKS_PER_IDLE_TIME + 1;
    int64_t next_ping = ((now + timeout / CHECKS_PER_IDLE_TIME) / tick + 1) * tick;
    double wait = (double)(MIN(next_ping, websocket->received_at + timeout) - now);
    double expires = pwr_connection_grant(websocket->connection)->expires;
    if (expires > 0)
        wait = fmin(wait, (expires - pwr_grant_now()) * G_USEC_PER_SEC);
    if (!websocket->closing)
        pwr_timer_set(&websocket->timer, (int64_t)fmax(wait, 0) + G_TIME_SPAN_MILLISECOND);
}

static bool check_silence(struct pwr_websocket *websocket, struct pwr_error *error)
{
    int64_t timeout = timeout_of(websocket);
    int64_t silence = g_get_monotonic_time() - websocket->received_at;
    bool established = pwr_connection_is_established(websocket->connection);
    websocket->wants_ping = established && silence >= timeout / CHECKS_PER_IDLE_TIME;
    int64_t limit = timeout / G_TIME_SPAN_MILLISECOND;
    if (silence < timeout)
        return true;
    if (!established)
        return pwr_fail(error, PWR_ERROR_TIMEOUT,
                        "no hello came within the limit of %" G_GINT64_FORMAT " ms", limit);

    /* With this code, a producer that was only asleep connects again. */
    return pwr_fail(error, PWR_ERROR_SYSTEM,
                    "no answer to a ping came within the limit of %" G_GINT64_FORMAT " ms", limit);
}

static void handle_timer(void *user)
{
    struct pwr_websocket *websocket = user;
    struct pwr_error error = {0};
    const struct pwr_grant *grant = pwr_connection_grant(websocket->connection);
    if (websocket->closing)
        pwr_socket_abort(websocket->socket);
    else if (pwr_grant_check_time(grant, pwr_grant_now(), &error) &&
             check_silence(websocket, &error))
        schedule_check(websocket);
    else
        pwr_connection_refuse(websocket->connection, &error);
    if (websocket->wants_ping)
        pwr_write_request_submit(&websocket->write);
}

struct pwr_websocket *pwr_websocket_create(struct pwr_loop *loop, struct lws *socket,
                                           struct pwr_hub *hub, const char *name,
                                           const char *const *keys)
{
    struct pwr_websocket *websocket = g_new(struct pwr_websocket, 1);
    *websocket = (struct pwr_websocket){
        .socket = socket,
        .write = {.loop = loop, .socket = socket},
        .timer = {.loop = loop, .fire = handle_timer, .user = websocket},
        .hub = hub,
        .connection = pwr_connection_create(
            &(struct pwr_connection_params){hub, name, keys, wake, websocket}),
        .name = g_strdup(name),
        .message = g_byte_array_new(),
        .received_at = g_get_monotonic_time(),
    };
    lws_get_peer_simple(socket, websocket->peer, sizeof websocket->peer);
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
    schedule_check(websocket);
    return websocket;
}

static void drop_fragments(struct pwr_websocket *websocket)
{
    pwr_budget_refund(websocket->budget, websocket->message->len);
    g_free(g_byte_array_steal(websocket->message, NULL));
}

void pwr_websocket_destroy(struct pwr_websocket *websocket)
{
    if (!websocket)
        return;
    if (websocket->role)
        log_connection(websocket, "left");
    pwr_connection_destroy(websocket->connection);
    pwr_write_request_cancel(&websocket->write);
    pwr_timer_stop(&websocket->timer);
    drop_fragments(websocket);
    g_byte_array_unref(websocket->message);
    g_free(websocket->name);
    g_free(websocket);
}

struct pwr_connection *pwr_websocket_connection(const struct pwr_websocket *websocket)
{
    return websocket->connection;
}

/* Before the handshake, nothing that a client sends buys it time. */
static void note_activity(struct pwr_websocket *websocket)
{
    if (pwr_connection_is_established(websocket->connection))
        websocket->received_at = g_get_monotonic_time();
}

void pwr_websocket_receive_pong(struct pwr_websocket *websocket, const void *data, size_t size)
{
    note_activity(websocket);
    if (websocket->sent_close_ping && size == strlen(close_ping) &&
        memcmp(data, close_ping, size) == 0) {
        websocket->got_close_pong = true;
        pwr_write_request_submit(&websocket->write);
    }
}

static void apply_backpressure(struct pwr_websocket *websocket)
{
    if (websocket->paused != pwr_connection_is_full(websocket->connection)) {
        websocket->paused = !websocket->paused;
        lws_rx_flow_control(websocket->socket, !websocket->paused);
    }
}

static void join_fragment(struct pwr_websocket *websocket, const void *data, size_t size)
{
    struct pwr_connection *connection = websocket->connection;
    GByteArray *message = websocket->message;
    struct pwr_error error = {0};

    /* The connection refuses a message that is too long, so the rest of it need not arrive. */
    bool is_last = lws_is_final_fragment(websocket->socket) ||
                   message->len + size > pwr_connection_max_bytes(connection);
    if (message->len == 0)
        websocket->budget = pwr_connection_budget(connection);
    if (is_last && message->len == 0)
        pwr_connection_receive(connection, data, size);
    else if (!pwr_budget_charge(websocket->budget, size, &error))
        pwr_connection_refuse(connection, &error);
    else if (g_byte_array_append(message, data, size) && is_last)
        pwr_connection_receive(connection, message->data, message->len);
    if (is_last || websocket->closing)
        drop_fragments(websocket);
}

void pwr_websocket_receive(struct pwr_websocket *websocket, const void *data, size_t size)
{
    struct pwr_connection *connection = websocket->connection;
    if (!lws_frame_is_binary(websocket->socket)) {
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_MALFORMED, "a message is text, but envelopes are binary");
        pwr_connection_refuse(connection, &error);
    }
    if (websocket->closing)
        return;
    bool was_established = pwr_connection_is_established(connection);
    join_fragment(websocket, data, size);
    note_activity(websocket);
    if (!was_established)
        schedule_check(websocket);
    if (!was_established && !websocket->closing && pwr_connection_is_established(connection)) {
        websocket->role = pwr_connection_is_producer(connection) ? "producer" : "viewer";
        log_connection(websocket, "joined");
    }
    apply_backpressure(websocket);
}

enum write_result {
    WROTE_ALL,
    WROTE_SOME,
    WRITE_FAILED,
};

/* Asking again at once, while the viewer is in the cache, costs less than another callback. */
static enum write_result write_envelopes(struct pwr_websocket *websocket, GByteArray *buffer)
{
    for (size_t sent = 0; sent < BYTES_PER_TURN && !lws_partial_buffered(websocket->socket);
         sent += buffer->len) {
        pwr_socket_buffer_reset(buffer);
        if (!pwr_connection_next(websocket->connection, buffer))
            return WROTE_ALL;
        if (!pwr_socket_write_buffer(websocket->socket, buffer, LWS_WRITE_BINARY))
            return WRITE_FAILED;
    }
    return WROTE_SOME;
}

bool pwr_websocket_write(struct pwr_websocket *websocket, GByteArray *buffer)
{
    PWR_ASSERT_SERVICE_THREAD();
    apply_backpressure(websocket);
    if (websocket->wants_ping) {
        websocket->wants_ping = false;
        /* A client that we have stopped reading can show that it lives only by reading. */
        if (websocket->paused)
            note_activity(websocket);
        pwr_write_request_submit(&websocket->write);
        /* The library does not report an empty pong. */
        return pwr_socket_write(websocket->socket, "?", 1, LWS_WRITE_PING);
    }
    enum write_result result = write_envelopes(websocket, buffer);
    apply_backpressure(websocket);
    if (result == WROTE_SOME)
        pwr_write_request_submit(&websocket->write);
    if (result != WROTE_ALL)
        return result == WROTE_SOME;
    if (websocket->closing && !websocket->sent_close_ping) {
        websocket->sent_close_ping = true;
        return pwr_socket_write(websocket->socket, close_ping, strlen(close_ping), LWS_WRITE_PING);
    }
    if (!websocket->got_close_pong)
        return true;
    bool drains = pwr_connection_error(websocket->connection)->code == PWR_ERROR_DRAINING;
    lws_close_reason(websocket->socket,
                     drains ? SERVICE_RESTART : LWS_CLOSE_STATUS_POLICY_VIOLATION, NULL, 0);
    return false;
}
