#include "codec/protocol/message.h"

#include <stdalign.h>

enum {
    MIN_BLOCK_BYTES = 1024,
    MAX_SHARED_BLOCK_BYTES = 256 * 1024,

    /* Real lists of tiny commands grow this much when unpacked, but only short lists do. */
    GROWTH_OF_SHORT = 64,
    GROWTH_OF_LONG = 5,
    SHORT_ALLOWANCE = 64 << 20,

    LIST_ITEM_TAG = 1 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
};

/* Hands out the blocks of an unpacked message, which are all freed together. */
struct arena {
    struct pwr_unpacked *owner;
    struct pwr_budget *budget;
    struct pwr_error *error;
    size_t bytes_left; /* bytes of blocks that may still be added */
    size_t block_size;
    uint8_t *next;
    size_t free_size;
};

static void *add_block(struct arena *arena, size_t size)
{
    if (size > arena->bytes_left)
        return pwr_fail_null(arena->error, PWR_ERROR_LIMIT,
                             "a message has too many fields for its size");
    if (!pwr_object_charge(arena->owner, arena->budget, size, arena->error))
        return NULL;
    arena->bytes_left -= size;
    void *block = g_malloc(size);
    g_ptr_array_add(arena->owner->blocks, block);
    return block;
}

static void *allocate(void *context, size_t size)
{
    struct arena *arena = context;
    size = (MAX(size, 1) + alignof(double) - 1) & ~(alignof(double) - 1);
    if (size > arena->free_size) {
        if (size > arena->block_size / 2)
            return add_block(arena, size);
        arena->next = add_block(arena, arena->block_size);
        arena->free_size = arena->next ? arena->block_size : 0;
        if (!arena->next)
            return NULL;
        arena->block_size = MIN(arena->block_size * 2, MAX_SHARED_BLOCK_BYTES);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->free_size -= size;
    return memory;
}

static void free_later(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static void finish_unpacked(void *object)
{
    struct pwr_unpacked *unpacked = object;
    g_ptr_array_unref(unpacked->blocks);
}

struct pwr_unpacked *pwr_message_unpack(const ProtobufCMessageDescriptor *descriptor,
                                        const void *data, size_t size, struct pwr_budget *budget,
                                        struct pwr_error *error)
{
    struct pwr_unpacked *unpacked = pwr_object_create(sizeof *unpacked, finish_unpacked);
    unpacked->blocks = g_ptr_array_new_with_free_func(g_free);
    struct arena arena = {
        .owner = unpacked,
        .budget = budget,
        .error = error,
        .bytes_left = MIN(size * GROWTH_OF_SHORT, size * GROWTH_OF_LONG + SHORT_ALLOWANCE) +
                      MAX_SHARED_BLOCK_BYTES,
        .block_size = MIN_BLOCK_BYTES,
    };
    ProtobufCAllocator allocator = {allocate, free_later, &arena};
    unpacked->message = protobuf_c_message_unpack(descriptor, &allocator, size, data);
    if (unpacked->message)
        return unpacked;
    pwr_release(unpacked);
    return pwr_fail_null(error, PWR_ERROR_MALFORMED, "%zu bytes are not a valid %s", size,
                         descriptor->short_name);
}

GBytes *pwr_message_pack(const ProtobufCMessage *message)
{
    uint8_t *data = g_malloc(protobuf_c_message_get_packed_size(message));
    return g_bytes_new_take(data, protobuf_c_message_pack(message, data));
}

struct appender {
    ProtobufCBuffer base;
    GByteArray *bytes;
};

static void append_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    g_byte_array_append(((struct appender *)buffer)->bytes, data, size);
}

void pwr_message_append(GByteArray *bytes, const ProtobufCMessage *message)
{
    protobuf_c_message_pack_to_buffer(message, &(struct appender){{append_bytes}, bytes}.base);
}

void pwr_list_append(GByteArray *list, const ProtobufCMessage *item)
{
    size_t size = protobuf_c_message_get_packed_size(item);
    uint8_t header[16] = {LIST_ITEM_TAG};
    guint header_size = 1;
    size_t rest = size;
    for (; rest >= 0x80; rest >>= 7)
        header[header_size++] = (uint8_t)(rest | 0x80);
    header[header_size++] = (uint8_t)rest;

    g_byte_array_append(list, header, header_size);
    g_byte_array_set_size(list, list->len + size);
    protobuf_c_message_pack(item, list->data + list->len - size);
}

static GBytes *pack_error(const struct pwr_error *error, Pwr__ServerEnvelope__BodyCase body)
{
    /* A sentence may quote a client's bytes, or be cut inside a character. */
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    Pwr__Error wire = PWR_MESSAGE(error, .code = error->code, .message = message,
                                  .record_id = error->record_id, .byte_offset = error->byte_offset);

    /* Both kinds share one place in the union. */
    Pwr__ServerEnvelope envelope = PWR_MESSAGE(server_envelope, .body_case = body, .error = &wire);
    return pwr_message_pack(&envelope.base);
}

GBytes *pwr_error_envelope(const struct pwr_error *error)
{
    return pack_error(error, PWR__SERVER_ENVELOPE__BODY_ERROR);
}

GBytes *pwr_refusal_envelope(const struct pwr_error *error)
{
    return pack_error(error, PWR__SERVER_ENVELOPE__BODY_REFUSED);
}

bool pwr_error_from_wire(const Pwr__Error *wire, struct pwr_error *error)
{
    if (error->code)
        return false;
    pwr_fail(error, wire->code ? wire->code : PWR_ERROR_PROTOCOL, "%s", wire->message);
    for (char *letter = error->message; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    error->record_id = wire->record_id;
    error->byte_offset = wire->byte_offset;
    return false;
}
