#include "codec/image/png_writer.h"

/* Compression is most of the cost. ISA-L is many times faster than zlib, for a similar size. */
#include <glib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

#include "codec/image/pixels.h"

enum {
    CHUNK_HEAD_SIZE = 8, /* length and type */
    CHUNK_TAIL_SIZE = 4, /* CRC */
    MAX_CHUNK_DATA = 1 << 17,
    BATCH_SIZE = 1 << 18, /* filtered bytes given to the compressor at once */
    COLOR_TYPE_RGBA = 6,
    FILTER_UP = 2,
};

typedef uint8_t sixteen_bytes __attribute__((vector_size(16), aligned(1), may_alias));

struct pwr_png_writer {
    struct pwr_png_writer_params params;
    int32_t rows_added;
    size_t row_size;
    uint8_t *row, *row_above; /* straight; padded to whole vectors */
    uint8_t *batch;
    size_t batch_used;
    struct isal_zstream stream;
    uint8_t level_memory[ISAL_DEF_LVL2_DEFAULT] __attribute__((aligned(16)));
    uint8_t chunk[CHUNK_HEAD_SIZE + MAX_CHUNK_DATA + CHUNK_TAIL_SIZE];
};

struct pwr_png_writer *pwr_png_writer_create(const struct pwr_png_writer_params *params)
{
    struct pwr_png_writer *writer = g_new0(struct pwr_png_writer, 1);
    writer->params = *params;
    writer->row_size = (size_t)params->width * sizeof(uint32_t);
    size_t padded_row_size = writer->row_size + sizeof(sixteen_bytes);
    writer->row = g_malloc0(padded_row_size);
    writer->row_above = g_malloc0(padded_row_size);
    writer->batch = g_malloc(BATCH_SIZE + 1 + padded_row_size);

    isal_deflate_init(&writer->stream);
    writer->stream.level = 2;
    writer->stream.level_buf = writer->level_memory;
    writer->stream.level_buf_size = sizeof writer->level_memory;
    writer->stream.gzip_flag = IGZIP_ZLIB;
    writer->stream.next_out = writer->chunk + CHUNK_HEAD_SIZE;
    writer->stream.avail_out = MAX_CHUNK_DATA;
    return writer;
}

void pwr_png_writer_destroy(struct pwr_png_writer *writer)
{
    if (!writer)
        return;
    g_free(writer->row);
    g_free(writer->row_above);
    g_free(writer->batch);
    g_free(writer);
}

static void put_big_endian(uint8_t *bytes, uint32_t value)
{
    memcpy(bytes, &(uint32_t){GUINT32_TO_BE(value)}, sizeof value);
}

/* Frames and writes the `size` bytes that are already in the chunk. */
static bool write_chunk(struct pwr_png_writer *writer, const char type[4], uint32_t size,
                        struct pwr_error *error)
{
    uint8_t *chunk = writer->chunk;
    put_big_endian(chunk, size);
    memcpy(chunk + 4, type, 4);
    put_big_endian(chunk + CHUNK_HEAD_SIZE + size, crc32_gzip_refl(0, chunk + 4, 4 + size));
    return writer->params.write(writer->params.context, chunk,
                                CHUNK_HEAD_SIZE + size + CHUNK_TAIL_SIZE, error);
}

static bool write_header(struct pwr_png_writer *writer, struct pwr_error *error)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    static const uint8_t format[] = {8, COLOR_TYPE_RGBA, 0, 0, 0};
    uint8_t *data = writer->chunk + CHUNK_HEAD_SIZE;
    put_big_endian(data, (uint32_t)writer->params.width);
    put_big_endian(data + 4, (uint32_t)writer->params.height);
    memcpy(data + 8, format, sizeof format);
    return writer->params.write(writer->params.context, signature, sizeof signature, error) &&
           write_chunk(writer, "IHDR", 8 + sizeof format, error);
}

/*
 * At the start of a stream ISA-L's main loop hashes a register that holds an address, so equal
 * pictures would now and then differ in their bytes. Four bytes, flushed alone, start the stream
 * without reaching that loop.
 */
static void start_stream(struct isal_zstream *stream)
{
    const uint32_t first_bytes = 4;
    uint32_t rest = stream->avail_in - first_bytes;
    stream->avail_in = first_bytes;
    stream->flush = SYNC_FLUSH;
    isal_deflate(stream);
    stream->flush = NO_FLUSH;
    stream->avail_in = rest;
}

static bool compress_batch(struct pwr_png_writer *writer, bool last, struct pwr_error *error)
{
    struct isal_zstream *stream = &writer->stream;
    stream->next_in = writer->batch;
    stream->avail_in = (uint32_t)writer->batch_used;
    if (stream->total_in == 0)
        start_stream(stream);
    stream->end_of_stream = last;
    writer->batch_used = 0;

    bool ended = false;
    while (last ? !ended : stream->avail_in > 0) {
        isal_deflate(stream);
        ended = stream->internal_state.state == ZSTATE_END;
        if (stream->avail_out > 0 && !ended)
            continue;
        if (!write_chunk(writer, "IDAT", MAX_CHUNK_DATA - stream->avail_out, error))
            return false;
        stream->next_out = writer->chunk + CHUNK_HEAD_SIZE;
        stream->avail_out = MAX_CHUNK_DATA;
    }
    return !last || write_chunk(writer, "IEND", 0, error);
}

static void filter_row(struct pwr_png_writer *writer, const uint32_t *pixels)
{
    size_t size = writer->row_size;
    uint8_t *row = writer->row;
    uint8_t *above = writer->row_above;
    pwr_pixels_unpremultiply(memcpy(row, pixels, size), (size_t)writer->params.width);

    uint8_t *filtered = writer->batch + writer->batch_used;
    *filtered++ = FILTER_UP;
    for (size_t i = 0; i < size; i += sizeof(sixteen_bytes))
        *(sixteen_bytes *)(filtered + i) =
            *(sixteen_bytes *)(row + i) - *(sixteen_bytes *)(above + i);
    writer->batch_used += 1 + size;
    writer->row = above;
    writer->row_above = row;
}

bool pwr_png_writer_add_rows(struct pwr_png_writer *writer, const uint32_t *pixels, size_t stride,
                             int32_t count, struct pwr_error *error)
{
    for (int32_t y = 0; y < count; y++) {
        if (writer->rows_added == 0 && !write_header(writer, error))
            return false;
        filter_row(writer, pixels + (size_t)y * stride);
        bool last = ++writer->rows_added == writer->params.height;
        if ((last || writer->batch_used >= BATCH_SIZE) && !compress_batch(writer, last, error))
            return false;
    }
    return true;
}
