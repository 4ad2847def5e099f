#include "codec/image/png_rows.h"

#include <glib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

#include "codec/image/pixels.h"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_FRAME_SIZE = 12, /* length, type and CRC */
    LANES = 4,
    STRIP_SIZE = 1 << 18, /* ISA-L copies its window on each call, so calls are large */
};

enum filter {
    FILTER_SUB = 1,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
};

typedef uint8_t bytes __attribute__((vector_size(4 * LANES)));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));

struct stream {
    const uint8_t *next_chunk, *end;
    bool in_pixels; /* their chunks are consecutive */
    struct inflate_state inflater;
};

static uint32_t load_word(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static bool feed_next_chunk(struct stream *stream)
{
    while (stream->end - stream->next_chunk >= CHUNK_FRAME_SIZE) {
        const uint8_t *type = stream->next_chunk + 4, *data = type + 4;
        size_t size = GUINT32_FROM_BE(load_word(stream->next_chunk));
        if (size > (size_t)(stream->end - stream->next_chunk) - CHUNK_FRAME_SIZE)
            return false;
        stream->next_chunk += CHUNK_FRAME_SIZE + size;
        if (memcmp(type, "IDAT", 4) == 0) {
            stream->in_pixels = true;
            stream->inflater.next_in = (uint8_t *)data;
            stream->inflater.avail_in = (uint32_t)size;
            return crc32_gzip_refl(0, type, 4 + size) == GUINT32_FROM_BE(load_word(data + size));
        }
        if (stream->in_pixels)
            return false;
    }
    return false;
}

static bool inflate_exactly(struct stream *stream, uint8_t *output, size_t size)
{
    struct inflate_state *inflater = &stream->inflater;
    inflater->next_out = output;
    inflater->avail_out = (uint32_t)size;
    while (isal_inflate(inflater) == ISAL_DECOMP_OK) {
        if (inflater->avail_out == 0)
            return true;
        if (inflater->avail_in > 0 || !feed_next_chunk(stream))
            return false;
    }
    return false;
}

static inline bytes choose(bytes mask, bytes chosen, bytes other)
{
    return (chosen & mask) | (other & ~mask);
}

static inline bytes negate_where(bytes mask, bytes value)
{
    return (value ^ mask) - mask;
}

/*
 * Whichever of the three is nearest to left + up - corner. The corner's distance can be the least
 * only when it lies between the others, and is then the difference of theirs, so 8 bits suffice.
 */
static inline bytes paeth(bytes left, bytes up, bytes corner)
{
    bytes up_below = (bytes)(up < corner), left_below = (bytes)(left < corner);
    bytes from_left = negate_where(up_below, up - corner);
    bytes from_up = negate_where(left_below, left - corner);
    bytes up_nearer = (bytes)(from_up < from_left);
    bytes nearest = choose(up_nearer, from_up, from_left);
    bytes from_corner = negate_where(~up_nearer, from_left - from_up);
    bytes corner_nearest = (up_below ^ left_below) & (bytes)(from_corner < nearest);
    return choose(corner_nearest, corner, choose(up_nearer, up, left));
}

/*
 * Up to LANES rows, each a pixel behind the row above it, so that a lane's upper neighbour is the
 * last result of the lane before. `above` is the row over the first, and reads run a byte over.
 */
static bool unfilter(const struct pwr_png_rows *rows, const uint8_t *filtered, uint32_t count,
                     const uint32_t *above, uint32_t *pixels)
{
    size_t width = rows->width, channels = rows->channels, stride = 1 + width * channels;
    uint32_t alpha = channels == 3 ? PWR_PIXEL_OPAQUE : 0;
    size_t widths[LANES] = {0};
    words filters = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        widths[lane] = width;
        filters[lane] = filtered[lane * stride];
        if (filters[lane] > FILTER_PAETH)
            return false;
    }
    bytes uses_left = (bytes)(filters == FILTER_SUB), uses_up = (bytes)(filters == FILTER_UP);
    bytes uses_average = (bytes)(filters == FILTER_AVERAGE);
    bytes uses_paeth = (bytes)(filters == FILTER_PAETH);

    bytes left = {0}, corner = {0};
    for (size_t x = 0; x < width + LANES - 1; x++) {
        uint32_t samples[LANES];
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            samples[lane] = x - lane < widths[lane]
                                ? load_word(filtered + lane * stride + 1 + (x - lane) * channels)
                                : 0;
        bytes up = (bytes)(__builtin_shufflevector((words)left, (words){0}, 4, 0, 1, 2) |
                           (words){above && x < width ? above[x] : 0});
        bytes average = (left & up) + ((left ^ up) >> 1);
        left = (bytes)(words){samples[0], samples[1], samples[2], samples[3]} +
               ((left & uses_left) | (up & uses_up) | (average & uses_average)) +
               (paeth(left, up, corner) & uses_paeth);
        corner = up;
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            if (x - lane < widths[lane])
                pixels[lane * width + x - lane] = ((words)left)[lane] | alpha;
        }
    }
    return true;
}

bool pwr_png_rows_decode(const struct pwr_png_rows *rows, uint32_t *pixels)
{
    struct stream *stream = g_new0(struct stream, 1);
    stream->next_chunk = rows->file + SIGNATURE_SIZE;
    stream->end = rows->file + rows->size;
    isal_inflate_init(&stream->inflater);
    stream->inflater.crc_flag = ISAL_ZLIB;

    size_t stride = 1 + (size_t)rows->width * rows->channels;
    uint32_t strip_rows = MIN(LANES * MAX(STRIP_SIZE / (LANES * stride), 1), rows->height);
    uint8_t *strip = g_malloc0(strip_rows * stride + 1);
    bool sound = true;
    for (uint32_t y = 0; y < rows->height && sound; y += LANES) {
        uint32_t left = rows->height - y, within = y % strip_rows;
        uint32_t *row = pixels + (size_t)y * rows->width;
        sound = (within > 0 || inflate_exactly(stream, strip, MIN(strip_rows, left) * stride)) &&
                unfilter(rows, strip + within * stride, MIN(LANES, left),
                         y > 0 ? row - rows->width : NULL, row);
    }
    g_free(strip);
    g_free(stream);
    return sound;
}
