/* The frames are those of RFC 6455, section 5.2. A server's have no mask. */
#include "tools/load/run/frame_reader.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "codec/base/object.h"

enum {
    FINAL_BIT = 0x80,
    OPCODE_BITS = 0x0F,
    OPCODE_CLOSE = 8, /* the first of the control frames */
    OPCODE_PING = 9,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    MAX_MESSAGE_BYTES = 1 << 28,
};

/* A counted object, so that it outlasts a callback that destroys it. */
struct frame_reader {
    struct pwr_object object;
    struct pwr_client_socket *socket; /* NULL once it has stopped */
    void (*received)(void *user, GBytes *message);
    void *user;
    struct pwr_watch watch;
    GByteArray *input;   /* the start of a frame */
    GByteArray *message; /* its fragments so far */
};

struct frame {
    uint8_t flags;
    const uint8_t *payload;
    size_t size;
};

/* Returns the bytes that the first frame takes, or 0 if it is not all there. */
static size_t parse_frame(const uint8_t *data, size_t size, struct frame *frame)
{
    if (size < 2)
        return 0;
    size_t header = 2 + (data[1] == LENGTH_IN_2_BYTES ? 2 : data[1] == LENGTH_IN_8_BYTES ? 8 : 0);
    if (size < header)
        return 0;
    uint64_t length = header == 2 ? data[1] : 0;
    for (size_t i = 2; i < header; i++)
        length = length << 8 | data[i];
    *frame = (struct frame){data[0], data + header, length};
    return length <= size - header ? header + length : 0;
}

static void stop(struct frame_reader *reader)
{
    pwr_watch_stop(&reader->watch);
    reader->socket = NULL;
}

/* The socket then reports its end. */
static void give_up(struct frame_reader *reader, struct lws *handle)
{
    if (handle)
        pwr_socket_abort(handle);
    stop(reader);
}

static void handle_frame(struct frame_reader *reader, struct lws *handle, struct frame frame)
{
    int opcode = frame.flags & OPCODE_BITS;
    if (opcode == OPCODE_PING)
        pwr_socket_write(handle, frame.payload, frame.size, LWS_WRITE_PONG);
    if (opcode == OPCODE_CLOSE)
        give_up(reader, handle);
    if (opcode >= OPCODE_CLOSE)
        return;
    g_byte_array_append(reader->message, frame.payload, frame.size);
    if (frame.flags & FINAL_BIT) {
        size_t size;
        uint8_t *bytes = g_byte_array_steal(reader->message, &size);
        g_autoptr(GBytes) message = g_bytes_new_take(bytes, size);
        reader->received(reader->user, message);
    }
}

/* Returns 0 if nothing has arrived, and -1 at the end. TLS gives a whole record, and holds none. */
static ssize_t read_some(struct lws *handle, uint8_t *buffer, size_t size)
{
    SSL *tls = lws_get_ssl(handle);
    if (tls)
        ERR_clear_error();
    ssize_t count =
        tls ? SSL_read(tls, buffer, (int)size) : recv(lws_get_socket_fd(handle), buffer, size, 0);
    if (count > 0)
        return count;
    bool waits =
        tls ? SSL_get_error(tls, (int)count) == SSL_ERROR_WANT_READ : count < 0 && errno == EAGAIN;
    return waits ? 0 : -1;
}

/* Only what is left of a frame is kept, so an idle viewer holds no buffer. */
static void take_bytes(struct frame_reader *reader, struct lws *handle, const uint8_t *data,
                       size_t size)
{
    GByteArray *input = reader->input;
    bool continues = input->len > 0;
    if (continues) {
        data = g_byte_array_append(input, data, size)->data;
        size = input->len;
    }
    size_t used = 0;
    struct frame frame;
    for (size_t taken; reader->socket && (taken = parse_frame(data + used, size - used, &frame));
         used += taken)
        handle_frame(reader, handle, frame);
    if (!continues)
        g_byte_array_append(input, data + used, size - used);
    else if (used < size)
        g_byte_array_remove_range(input, 0, used);
    else
        g_free(g_byte_array_steal(input, NULL));
}

static void handle_input(void *user)
{
    struct frame_reader *reader = user;
    struct lws *handle = pwr_client_socket_handle(reader->socket);
    uint8_t buffer[PWR_SOCKET_BUFFER_BYTES];
    ssize_t count = handle ? read_some(handle, buffer, sizeof buffer) : -1;
    if (count < 0 || reader->input->len + reader->message->len > MAX_MESSAGE_BYTES) {
        give_up(reader, handle);
        return;
    }
    pwr_retain(reader);
    take_bytes(reader, handle, buffer, count);
    pwr_release(reader);
}

static void finish_reader(void *object)
{
    struct frame_reader *reader = object;
    g_byte_array_unref(reader->input);
    g_byte_array_unref(reader->message);
}

struct frame_reader *frame_reader_create(struct pwr_loop *loop, struct pwr_client_socket *socket,
                                         void (*received)(void *user, GBytes *message), void *user)
{
    struct lws *handle = pwr_client_socket_handle(socket);
    if (!handle)
        return NULL;
    struct frame_reader *reader = pwr_object_create(sizeof *reader, finish_reader);
    reader->socket = socket;
    reader->received = received;
    reader->user = user;
    reader->watch = (struct pwr_watch){.loop = loop, .fire = handle_input, .user = reader};
    reader->input = g_byte_array_new();
    reader->message = g_byte_array_new();
    lws_rx_flow_control(handle, false);
    pwr_watch_start(&reader->watch, lws_get_socket_fd(handle));
    return reader;
}

void frame_reader_destroy(struct frame_reader *reader)
{
    if (reader)
        stop(reader);
    pwr_release(reader);
}
