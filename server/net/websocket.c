#include "server/net/websocket.h"

#include "server/session/connection.h"

enum {
    HANDSHAKE_SECONDS = 10,
    FAREWELL_SECONDS = 5, /* for a refused client to read why */

    /* Closing on a client that is still sending resets the socket, and it loses the reason. */
    QUIET_MICROSECONDS = 200 * 1000,
};

struct pwr_websocket {
    struct lws *socket;
    struct pwr_connection *connection;
    size_t most_bytes;   /* of a message */
    GByteArray *message; /* its fragments so far */
    bool paused;
    bool leaving; /* it has been refused */
    bool quiet;   /* and has stopped sending since */
};

static void wake(void *user)
{
    struct pwr_websocket *websocket = user;
    if (!websocket->leaving && pwr_connection_error(websocket->connection)) {
        websocket->leaving = true;
        lws_set_timeout(websocket->socket, PENDING_TIMEOUT_USER_OK, FAREWELL_SECONDS);
        lws_set_timer_usecs(websocket->socket, QUIET_MICROSECONDS);
    }
    lws_callback_on_writable(websocket->socket);
}

struct pwr_websocket *pwr_websocket_create(struct lws *socket, struct pwr_hub *hub,
                                           const char *name)
{
    struct pwr_websocket *websocket = g_new(struct pwr_websocket, 1);
    *websocket = (struct pwr_websocket){
        .socket = socket,
        .connection =
            pwr_connection_create(&(struct pwr_connection_params){hub, name, wake, websocket}),
        .most_bytes = hub->settings.limits.message_bytes,
        .message = g_byte_array_new(),
    };
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, HANDSHAKE_SECONDS);
    return websocket;
}

void pwr_websocket_destroy(struct pwr_websocket *websocket)
{
    if (!websocket)
        return;
    pwr_connection_destroy(websocket->connection);
    g_byte_array_unref(websocket->message);
    g_free(websocket);
}

static void apply_backpressure(struct pwr_websocket *websocket)
{
    if (websocket->paused != pwr_connection_is_full(websocket->connection)) {
        websocket->paused = !websocket->paused;
        lws_rx_flow_control(websocket->socket, !websocket->paused);
    }
}

void pwr_websocket_receive(struct pwr_websocket *websocket, const void *data, size_t size)
{
    struct pwr_connection *connection = websocket->connection;
    if (!lws_frame_is_binary(websocket->socket)) {
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_MALFORMED, "a message is text, but envelopes are binary");
        pwr_connection_refuse(connection, &error);
    }
    if (websocket->leaving) {
        lws_set_timer_usecs(websocket->socket, QUIET_MICROSECONDS);
        return;
    }

    /* The connection refuses a message that is too long, so the rest of it need not arrive. */
    GByteArray *message = g_byte_array_append(websocket->message, data, size);
    if (!lws_is_final_fragment(websocket->socket) && message->len <= websocket->most_bytes)
        return;
    pwr_connection_receive(connection, message->data, message->len);
    g_free(g_byte_array_steal(message, NULL));
    if (!websocket->leaving)
        lws_set_timeout(websocket->socket, NO_PENDING_TIMEOUT, 0);
    apply_backpressure(websocket);
}

bool pwr_websocket_write(struct pwr_websocket *websocket)
{
    apply_backpressure(websocket);
    g_autoptr(GBytes) envelope = pwr_connection_next(websocket->connection);
    if (envelope) {
        lws_callback_on_writable(websocket->socket);
        return pwr_socket_write(websocket->socket, g_bytes_get_data(envelope, NULL),
                                g_bytes_get_size(envelope), LWS_WRITE_BINARY);
    }
    if (websocket->quiet)
        lws_close_reason(websocket->socket, LWS_CLOSE_STATUS_POLICY_VIOLATION, NULL, 0);
    return !websocket->quiet;
}

void pwr_websocket_expire(struct pwr_websocket *websocket)
{
    websocket->quiet = websocket->leaving; /* or else an earlier HTTP request set the timer */
    lws_callback_on_writable(websocket->socket);
}
