#include "client/transport/socket.h"

bool pwr_socket_write(struct lws *socket, const void *data, size_t size,
                      enum lws_write_protocol kind)
{
    g_autofree uint8_t *buffer = g_malloc(LWS_PRE + size);
    if (size > 0)
        memcpy(buffer + LWS_PRE, data, size);
    return lws_write(socket, buffer + LWS_PRE, size, kind) >= 0;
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
