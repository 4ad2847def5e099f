#include "client/transport/socket.h"

#include <signal.h>

#include "codec/base/lock.h"

struct lws_context *pwr_socket_context_create(struct lws_context_creation_info info,
                                              struct ev_loop *loop)
{
    void *loops[] = {loop};
    if (loop) {
        info.options |= LWS_SERVER_OPTION_LIBEV;
        info.foreign_loops = loops;
    }
    lws_set_log_level(0, NULL);

    /* libwebsockets has the whole process ignore SIGPIPE, which is the program's to decide. */
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    PWR_LOCK(&mutex);
    struct sigaction before;
    sigaction(SIGPIPE, NULL, &before);
    struct lws_context *context = lws_create_context(&info);
    sigaction(SIGPIPE, &before, NULL);
    return context;
}

void pwr_socket_buffer_reset(GByteArray *buffer)
{
    g_byte_array_set_size(buffer, LWS_PRE);
}

bool pwr_socket_write_buffer(struct lws *socket, GByteArray *buffer, enum lws_write_protocol kind)
{
    return lws_write(socket, buffer->data + LWS_PRE, buffer->len - LWS_PRE, kind) >= 0;
}

bool pwr_socket_write(struct lws *socket, const void *data, size_t size,
                      enum lws_write_protocol kind)
{
    g_autofree uint8_t *buffer = g_malloc(LWS_PRE + size);
    if (size > 0)
        memcpy(buffer + LWS_PRE, data, size);
    return lws_write(socket, buffer + LWS_PRE, size, kind) >= 0;
}

void pwr_socket_abort(struct lws *socket)
{
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

char *pwr_socket_header(struct lws *socket, enum lws_token_indexes token)
{
    int length = lws_hdr_total_length(socket, token);
    if (length <= 0)
        return NULL;
    char *value = g_malloc0(length + 1);
    lws_hdr_copy(socket, value, length + 1, token);
    return value;
}
