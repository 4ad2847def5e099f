#include "codec/protocol/payload.h"

#include <zstd.h>

enum {
    MIN_COMPRESSED_BYTES = 1024, /* below this, a packet carries it either way */
    COMPRESSION_LEVEL = 1,

    SAMPLE_COUNT = 4,
    SAMPLE_BYTES = 2048,
    MIN_SAMPLED_BYTES = 8 * SAMPLE_COUNT * SAMPLE_BYTES,
    MAX_PAYING_PERCENT = 75, /* of the sample, once compressed */
};

static void free_context(void *context)
{
    ZSTD_freeCCtx(context);
}

/* Each thread keeps one, since a new one costs more than a small part does. */
static ZSTD_CCtx *thread_context(void)
{
    static GPrivate key = G_PRIVATE_INIT(free_context);
    ZSTD_CCtx *context = g_private_get(&key);
    if (!context) {
        context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1); /* it may end up in a file */
        g_private_set(&key, context);
    }
    return context;
}

/* Judges a large part by a few pieces from along it. */
static bool compression_pays(ProtobufCBinaryData part)
{
    if (part.len < MIN_SAMPLED_BYTES)
        return true;
    uint8_t sample[SAMPLE_COUNT][SAMPLE_BYTES];
    size_t stride = part.len / SAMPLE_COUNT;
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        memcpy(sample[i], part.data + i * stride + stride / 2, SAMPLE_BYTES);
    uint8_t frame[sizeof sample * MAX_PAYING_PERCENT / 100];
    return !ZSTD_isError(
        ZSTD_compress2(thread_context(), frame, sizeof frame, sample, sizeof sample));
}

static bool should_compress(ProtobufCBinaryData part, enum pwr_compression compression)
{
    return compression != PWR_COMPRESS_NEVER && part.len >= MIN_COMPRESSED_BYTES &&
           (compression == PWR_COMPRESS_ALWAYS || compression_pays(part));
}

/* Returns NULL if compression saves nothing. */
static void *compress_part(ProtobufCBinaryData *part)
{
    void *frame = g_malloc(part->len);
    size_t size = ZSTD_compress2(thread_context(), frame, part->len, part->data, part->len);
    if (ZSTD_isError(size)) {
        g_free(frame);
        return NULL;
    }
    *part = (ProtobufCBinaryData){size, frame};
    return frame;
}

GBytes *pwr_payload_pack(enum pwr_payload_kind kind, const GByteArray *list, size_t *offset,
                         enum pwr_compression compression)
{
    ProtobufCBinaryData part = {MIN(list->len - *offset, PWR_PAYLOAD_PART_BYTES),
                                list->data + *offset};
    *offset += part.len;
    g_autofree void *frame = should_compress(part, compression) ? compress_part(&part) : NULL;
    Pwr__Payload payload = PWR_MESSAGE(payload, .data = part, .compressed = frame != NULL,
                                       .more = *offset < list->len);

    if (kind == PWR_PAYLOAD_COMMANDS) {
        Pwr__ClientEnvelope envelope =
            PWR_MESSAGE(client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_COMMANDS,
                        .commands = &payload);
        return pwr_message_pack(&envelope.base);
    }
    Pwr__ServerEnvelope envelope = PWR_MESSAGE(
        server_envelope, .body_case = PWR__SERVER_ENVELOPE__BODY_REPLIES, .replies = &payload);
    return pwr_message_pack(&envelope.base);
}

void pwr_payload_reader_finish(struct pwr_payload_reader *reader)
{
    if (!reader->parts)
        return;
    pwr_budget_refund(reader->budget, reader->parts->len);
    g_clear_pointer(&reader->parts, g_byte_array_unref);
}

static bool append_part(struct pwr_payload_reader *reader, const Pwr__Payload *payload,
                        struct pwr_error *error)
{
    const ProtobufCBinaryData *data = &payload->data;
    unsigned long long size =
        payload->compressed ? ZSTD_getFrameContentSize(data->data, data->len) : data->len;
    if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR)
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "a compressed payload is not a zstd frame that states its size");

    GByteArray *parts = reader->parts;
    if (size > reader->max_bytes - parts->len)
        return pwr_fail(error, PWR_ERROR_LIMIT, "a payload is over the limit of %zu bytes",
                        reader->max_bytes);
    if (!pwr_budget_charge(reader->budget, size, error))
        return false;
    if (!payload->compressed) {
        g_byte_array_append(parts, data->data, size);
        return true;
    }
    guint start = parts->len;
    g_byte_array_set_size(parts, start + size);
    size_t result = ZSTD_decompress(size ? parts->data + start : NULL, size, data->data, data->len);
    return result == size ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "a compressed payload is damaged: %s",
                    ZSTD_getErrorName(result));
}

bool pwr_payload_reader_add(struct pwr_payload_reader *reader, const Pwr__Payload *payload,
                            struct pwr_unpacked **list, struct pwr_error *error)
{
    *list = NULL;
    ProtobufCBinaryData whole = payload->data;
    if (reader->parts || payload->compressed || payload->more || whole.len > reader->max_bytes) {
        if (!reader->parts)
            reader->parts = g_byte_array_new();
        if (!append_part(reader, payload, error))
            return false;
        if (payload->more)
            return true;
        whole = (ProtobufCBinaryData){reader->parts->len, reader->parts->data};
    }
    *list = pwr_message_unpack(reader->descriptor, whole.data, whole.len, reader->budget, error);
    pwr_payload_reader_finish(reader);
    return *list != NULL;
}
