#include "codec/protocol/recording.h"

#include <errno.h>
#include <math.h>
#include <xxhash.h>

#include "codec/protocol/message.h"

#define FILE_VERSION 1

static const char magic[PWR_RECORDING_MAGIC_SIZE] = "\x89PWR\r\n\x1a\n";

/* All numbers in a file are little-endian. */
struct file_header {
    char magic[PWR_RECORDING_MAGIC_SIZE];
    uint32_t file_version;
    uint32_t protocol_version;
};

enum chunk_kind {
    CHUNK_END = 0,
    CHUNK_ENVELOPE = 1, /* readers skip the kinds that they do not know */
    CHUNK_TRAILER = 2,
};

struct chunk_header {
    uint32_t kind;
    uint32_t size; /* of the bytes that follow */
    uint64_t microseconds;
};

struct trailer_chunk {
    struct pwr_recording_trailer trailer;
    uint64_t checksum; /* XXH3 of every byte of the file before it */
};

_Static_assert(sizeof(struct file_header) == 16 && sizeof(struct chunk_header) == 16 &&
                   2 * sizeof(struct chunk_header) + sizeof(struct trailer_chunk) ==
                       PWR_RECORDING_TAIL_SIZE,
               "the structs have no padding");

struct recorder {
    struct pwr_link link;
    FILE *file;
    int64_t start; /* microseconds; 0 until the header is written */
    XXH3_state_t *checksum;
};

static bool put(struct recorder *recorder, const void *data, size_t size, struct pwr_error *error)
{
    XXH3_64bits_update(recorder->checksum, data, size);
    return size == 0 || fwrite(data, size, 1, recorder->file) == 1 ||
           pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write the recording: %s", g_strerror(errno));
}

static bool begin_chunk(struct recorder *recorder, enum chunk_kind kind, size_t size,
                        struct pwr_error *error)
{
    int64_t now = g_get_monotonic_time();
    if (!recorder->start) {
        recorder->start = now;
        struct file_header header = {.file_version = GUINT32_TO_LE(FILE_VERSION),
                                     .protocol_version = GUINT32_TO_LE(PWR_PROTOCOL_VERSION)};
        memcpy(header.magic, magic, sizeof magic);
        if (!put(recorder, &header, sizeof header, error))
            return false;
    }
    struct chunk_header chunk = {GUINT32_TO_LE(kind), GUINT32_TO_LE(size),
                                 GUINT64_TO_LE(now - recorder->start)};
    return put(recorder, &chunk, sizeof chunk, error);
}

static bool record_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct recorder *recorder = (struct recorder *)link;
    size_t size;
    const void *data = g_bytes_get_data(envelope, &size);
    return begin_chunk(recorder, CHUNK_ENVELOPE, size, error) && put(recorder, data, size, error);
}

static void destroy_recorder(struct pwr_link *link)
{
    XXH3_freeState(((struct recorder *)link)->checksum);
    g_free(link);
}

struct pwr_link *pwr_recorder_create(FILE *file)
{
    struct recorder *recorder = g_new0(struct recorder, 1);
    recorder->link = (struct pwr_link){.send = record_envelope, .destroy = destroy_recorder};
    recorder->file = file;
    recorder->checksum = XXH3_createState();
    XXH3_64bits_reset(recorder->checksum);
    return &recorder->link;
}

bool pwr_recorder_end(struct pwr_link *recorder, struct pwr_error *error)
{
    return begin_chunk((struct recorder *)recorder, CHUNK_END, 0, error);
}

bool pwr_recorder_end_with_trailer(struct pwr_link *recorder, struct pwr_recording_trailer trailer,
                                   struct pwr_error *error)
{
    struct recorder *self = (struct recorder *)recorder;
    if (!begin_chunk(self, CHUNK_TRAILER, sizeof(struct trailer_chunk), error) ||
        !put(self, &trailer, sizeof trailer, error))
        return false;
    uint64_t checksum = GUINT64_TO_LE(XXH3_64bits_digest(self->checksum));
    return put(self, &checksum, sizeof checksum, error) && pwr_recorder_end(recorder, error);
}

struct pwr_recording {
    GBytes *file;
    GArray *offsets; /* of size_t: where each envelope's chunk starts */
};

bool pwr_recording_has_magic(const void *data, size_t size)
{
    return size >= sizeof magic && memcmp(data, magic, sizeof magic) == 0;
}

static struct chunk_header read_chunk_header(const uint8_t *data)
{
    struct chunk_header chunk;
    memcpy(&chunk, data, sizeof chunk);
    return (struct chunk_header){GUINT32_FROM_LE(chunk.kind), GUINT32_FROM_LE(chunk.size),
                                 GUINT64_FROM_LE(chunk.microseconds)};
}

bool pwr_recording_trailer_read(struct pwr_recording_trailer *trailer,
                                const uint8_t tail[PWR_RECORDING_TAIL_SIZE])
{
    struct chunk_header chunk = read_chunk_header(tail);
    memcpy(trailer, tail + sizeof chunk, sizeof *trailer);
    return chunk.kind == CHUNK_TRAILER && chunk.size == sizeof(struct trailer_chunk) &&
           isfinite(trailer->width) && isfinite(trailer->height);
}

static bool check_trailer(const uint8_t *data, size_t size, struct pwr_error *error)
{
    struct pwr_recording_trailer trailer;
    if (size < PWR_RECORDING_TAIL_SIZE ||
        !pwr_recording_trailer_read(&trailer, data + size - PWR_RECORDING_TAIL_SIZE))
        return true;
    uint64_t checksum;
    size_t covered = size - sizeof(struct chunk_header) - sizeof checksum;
    memcpy(&checksum, data + covered, sizeof checksum);
    return GUINT64_FROM_LE(checksum) == XXH3_64bits(data, covered) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "the recording is damaged: its checksum is wrong");
}

static bool check_header(const uint8_t *data, size_t size, struct pwr_error *error)
{
    struct file_header header;
    if (!pwr_recording_has_magic(data, size))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "not a Paintwire recording");
    if (size < sizeof header)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the recording is truncated in its header");
    memcpy(&header, data, sizeof header);
    uint32_t file_version = GUINT32_FROM_LE(header.file_version);
    uint32_t protocol_version = GUINT32_FROM_LE(header.protocol_version);
    if (file_version != FILE_VERSION || protocol_version < 1 ||
        protocol_version > PWR_PROTOCOL_VERSION)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                        "the recording has file version %u and protocol version %u, but this "
                        "release reads up to %d and %d",
                        file_version, protocol_version, FILE_VERSION, PWR_PROTOCOL_VERSION);
    return true;
}

static bool find_envelopes(const uint8_t *data, size_t size, GArray *offsets,
                           struct pwr_error *error)
{
    size_t offset = sizeof(struct file_header);
    while (offset + sizeof(struct chunk_header) <= size) {
        struct chunk_header chunk = read_chunk_header(data + offset);
        if (chunk.kind == CHUNK_ENVELOPE)
            g_array_append_val(offsets, offset);
        offset += sizeof chunk + chunk.size;
        if (chunk.kind == CHUNK_END)
            return offset == size ||
                   pwr_fail(error, PWR_ERROR_MALFORMED, "the recording has bytes after its end");
    }
    return pwr_fail(error, PWR_ERROR_MALFORMED, "the recording is truncated after %zu bytes", size);
}

struct pwr_recording *pwr_recording_open(GBytes *file, struct pwr_error *error)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    struct pwr_recording *recording = g_new(struct pwr_recording, 1);
    *recording = (struct pwr_recording){g_bytes_ref(file), g_array_new(false, false, sizeof size)};
    if (check_header(data, size, error) && check_trailer(data, size, error) &&
        find_envelopes(data, size, recording->offsets, error))
        return recording;
    pwr_recording_close(recording);
    return NULL;
}

void pwr_recording_close(struct pwr_recording *recording)
{
    if (!recording)
        return;
    g_bytes_unref(recording->file);
    g_array_unref(recording->offsets);
    g_free(recording);
}

size_t pwr_recording_length(const struct pwr_recording *recording)
{
    return recording->offsets->len;
}

GBytes *pwr_recording_envelope(const struct pwr_recording *recording, size_t index,
                               uint64_t *microseconds)
{
    size_t offset = g_array_index(recording->offsets, size_t, index);
    const uint8_t *data = g_bytes_get_data(recording->file, NULL);
    struct chunk_header chunk = read_chunk_header(data + offset);
    *microseconds = chunk.microseconds;
    return g_bytes_new_from_bytes(recording->file, offset + sizeof chunk, chunk.size);
}

struct pwr_unpacked *pwr_recording_unpack(GBytes *bytes, struct pwr_error *error)
{
    struct pwr_unpacked *unpacked =
        pwr_message_unpack(&pwr__client_envelope__descriptor, g_bytes_get_data(bytes, NULL),
                           g_bytes_get_size(bytes), NULL, error);
    const Pwr__ClientEnvelope *envelope = unpacked ? unpacked->message : NULL;
    if (envelope && envelope->body_case == PWR__CLIENT_ENVELOPE__BODY_COMMANDS)
        return unpacked;
    pwr_release(unpacked);
    return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                         "the recording holds an envelope without commands");
}
