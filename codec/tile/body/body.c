/* Puts a GPU's sections together: as a zstd frame (RFC 8878) if they are coded, or else plain. */
#include "codec/tile/body/body.h"

#include <zstd.h>

#include "codec/tile/body/huffman_table.h"
#include "codec/tile/body/layout.h"

enum {
    FRAME_HEADER_BYTES = 9,
    ONE_SEGMENT_WITH_32_BIT_SIZE = 0xa0,
    BLOCK_HEADER_BYTES = 3,
    LITERALS_HEADER_BYTES = 5,
    HUFFMAN_LITERALS_WITH_18_BIT_SIZES = 2 | 3 << 2,
};

enum block_type {
    RAW_BLOCK,
    RLE_BLOCK,
    COMPRESSED_BLOCK,
};

struct assembly {
    const uint32_t *data; /* the next section or stream */
    uint8_t *out;
    uint8_t *last_block;
};

static uint8_t *put_number(uint8_t *out, uint64_t value, size_t bytes)
{
    return mempcpy(out, &value, bytes);
}

static void copy_data(struct assembly *assembly, size_t bytes)
{
    assembly->out = mempcpy(assembly->out, assembly->data, bytes);
    assembly->data += (bytes + 3) / 4;
}

static void begin_block(struct assembly *assembly, enum block_type type, size_t size)
{
    assembly->last_block = assembly->out;
    assembly->out = put_number(assembly->out, size << 3 | type << 1, BLOCK_HEADER_BYTES);
}

/* The first byte is apart because an opaque tile's alpha has one residual, at its first pixel. */
static void put_run(struct assembly *assembly, const uint32_t *code, size_t size)
{
    begin_block(assembly, RAW_BLOCK, 1);
    *assembly->out++ = (uint8_t)code[CODE_RUN];
    begin_block(assembly, RLE_BLOCK, size - 1);
    *assembly->out++ = (uint8_t)(code[CODE_RUN] >> 8);
}

/* A block of literals alone, without sequences. */
static void put_huffman(struct assembly *assembly, const uint32_t *code, size_t size)
{
    uint8_t lengths[256];
    const uint8_t *nibbles = (const uint8_t *)(code + CODE_LENGTHS);
    for (size_t i = 0; i < sizeof lengths / 2; i++) {
        lengths[2 * i] = nibbles[i] & 15;
        lengths[2 * i + 1] = nibbles[i] >> 4;
    }
    uint8_t *block = assembly->out;
    uint8_t *table = block + BLOCK_HEADER_BYTES + LITERALS_HEADER_BYTES;
    assembly->out = pwr_huffman_table_write(lengths, table);
    for (int i = 0; i < HUFFMAN_STREAMS - 1; i++)
        assembly->out = put_number(assembly->out, code[CODE_STREAM_BYTES + i], 2);
    for (int i = 0; i < HUFFMAN_STREAMS; i++)
        copy_data(assembly, code[CODE_STREAM_BYTES + i]);

    uint64_t coded = assembly->out - table;
    assembly->out = block;
    begin_block(assembly, COMPRESSED_BLOCK, LITERALS_HEADER_BYTES + coded + 1);
    put_number(assembly->out, HUFFMAN_LITERALS_WITH_18_BIT_SIZES | size << 4 | coded << 22,
               LITERALS_HEADER_BYTES);
    assembly->out = put_number(table + coded, 0, 1);
}

static void put_tile(struct assembly *assembly, const struct pwr_tile_body *body,
                     const uint32_t *words, size_t body_size)
{
    assembly->out = pwr_tile_header_write(assembly->out, body->mode, body->width, body->height);
    assembly->out = put_number(assembly->out, ZSTD_MAGICNUMBER, 4);
    assembly->out = put_number(assembly->out, ONE_SEGMENT_WITH_32_BIT_SIZE | body_size << 8, 5);
    for (int i = 0; i < SECTIONS; i++) {
        const uint32_t *code = words + BODY_CODES + i * CODE_WORDS;
        size_t size = words[BODY_SIZES + i];
        if (code[CODE_KIND] == KIND_RUN) {
            put_run(assembly, code, size);
        } else if (code[CODE_KIND] == KIND_HUFFMAN) {
            put_huffman(assembly, code, size);
        } else {
            begin_block(assembly, RAW_BLOCK, size);
            copy_data(assembly, size);
        }
    }
    *assembly->last_block |= 1;
}

static size_t max_coded_bytes(const uint32_t *words)
{
    size_t bytes = PWR_TILE_HEADER_BYTES + FRAME_HEADER_BYTES + SECTIONS * 2 * HUFFMAN_MAX_OVERHEAD;
    for (int i = 0; i < SECTIONS; i++) {
        const uint32_t *code = words + BODY_CODES + i * CODE_WORDS;
        bytes += code[CODE_KIND] == KIND_PLAIN ? words[BODY_SIZES + i] : 0;
        for (int stream = 0; stream < HUFFMAN_STREAMS; stream++)
            bytes += code[CODE_STREAM_BYTES + stream];
    }
    return bytes;
}

static bool is_sound_code(const uint32_t *code, uint32_t size)
{
    uint64_t bytes = 0;
    for (int stream = 0; stream < HUFFMAN_STREAMS; stream++)
        bytes += code[CODE_STREAM_BYTES + stream];
    uint32_t too_long = 0; /* 12 or more, in any four bits */
    for (int i = CODE_LENGTHS; i < CODE_WORDS; i++)
        too_long |= code[i] & code[i] >> 1 & 0x44444444;
    return code[CODE_KIND] <= KIND_HUFFMAN && bytes < size && !too_long;
}

bool pwr_tile_body_is_sound(const uint32_t *words)
{
    uint64_t size = 0;
    for (int i = 0; i < SECTIONS; i++) {
        size += words[BODY_SIZES + i];
        if (words[BODY_IS_CODED] &&
            !is_sound_code(words + BODY_CODES + i * CODE_WORDS, words[BODY_SIZES + i]))
            return false;
    }
    return words[BODY_MODE] <= MODE_PLANAR && size / 4 + SECTIONS <= BODY_MAX_WORDS - BODY_DATA;
}

size_t pwr_tile_body_read(struct pwr_tile_body *body, const uint32_t *words)
{
    body->mode = (uint8_t)words[BODY_MODE];
    body->color = words[BODY_COLOR];
    body->compressed = words[BODY_IS_CODED];
    if (body->mode == MODE_SOLID)
        return BODY_CODES;
    body->plane_bytes = body->mode == MODE_PLANAR ? words[BODY_SIZES + 1] : 0;
    size_t size = 0;
    for (int i = 0; i < SECTIONS; i++)
        size += words[BODY_SIZES + i];

    uint8_t *bytes = g_malloc(body->compressed ? max_coded_bytes(words) : size);
    struct assembly assembly = {words + BODY_DATA, .out = bytes};
    if (body->compressed)
        put_tile(&assembly, body, words, size);
    for (int i = 0; i < SECTIONS && !body->compressed; i++)
        copy_data(&assembly, words[BODY_SIZES + i]);
    size = assembly.out - bytes;
    body->bytes = g_bytes_new_take(g_realloc(bytes, size), size);
    return assembly.data - words;
}

void pwr_tile_body_finish(struct pwr_tile_body *body)
{
    g_clear_pointer(&body->bytes, g_bytes_unref);
}
