#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_c_literalCompressionMode */
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "codec/base/lanes.h"
#include "codec/tile/format.h"
#include "codec/tile/pixels.h"
#include "codec/tile/planar/channels.h"

enum {
    QUICK_LEVEL = 1,
    THOROUGH_LEVEL = 9,
    SHORT_BODY_LEVEL = 5, /* a short body takes little time at any level */
    SHORT_BODY_BYTES = 16 << 10,
    RESIDUAL_MATCH = 7,
    RESIDUAL_HASH_BITS = 10,
    SPARSE_SEARCH_STEP = 128, /* finds only long runs, such as an opaque tile's alpha */
    SAMPLES = 4,
    SAMPLE_BYTES = 512,
    MAX_SAMPLE_MATCHES = SAMPLES * SAMPLE_BYTES / 16,
    PALETTE_SLOT_BITS = 10,
    PALETTE_SLOTS = 1 << PALETTE_SLOT_BITS,
    MIN_BLOCK_BYTES = 512, /* for a plane to be worth a Huffman table of its own */
};

struct palette {
    uint32_t count;
    uint32_t colors[PWR_TILE_MAX_COLORS];
    uint16_t slots[PALETTE_SLOTS]; /* an open hash table of indices plus 1 */
};

struct pwr_pixel_writer {
    ZSTD_CCtx *zstd;
    struct palette palette;
    uint8_t indices[PWR_TILE_MAX_PIXELS]; /* of the stored rows, PWR_TILE_MAX_EXTENT apart */
    uint32_t residuals[PWR_TILE_MAX_PIXELS + PWR_PLANAR_MARGIN];
    uint8_t body[PWR_TILE_MAX_BODY_BYTES];
    uint8_t output[ZSTD_COMPRESSBOUND(PWR_TILE_MAX_BODY_BYTES)];
};

struct pwr_pixel_writer *pwr_pixel_writer_create(void)
{
    struct pwr_pixel_writer *writer = g_new(struct pwr_pixel_writer, 1);
    writer->zstd = ZSTD_createCCtx();
    return writer;
}

void pwr_pixel_writer_destroy(struct pwr_pixel_writer *writer)
{
    ZSTD_freeCCtx(writer->zstd);
    g_free(writer);
}

static bool row_repeats(const struct pwr_tile_view *tile, int32_t y)
{
    return memcmp(pwr_tile_row(tile, y), pwr_tile_row(tile, y - 1),
                  tile->width * sizeof *tile->pixels) == 0;
}

bool pwr_tile_is_solid(const struct pwr_tile_view *tile)
{
    if (memcmp(tile->pixels, tile->pixels + 1, (tile->width - 1) * sizeof *tile->pixels) != 0)
        return false;
    for (int32_t y = 1; y < tile->height && tile->stride > 0; y++) {
        if (!row_repeats(tile, y))
            return false;
    }
    return true;
}

static void write_row_mask(const struct pwr_tile_view *tile, uint8_t *mask)
{
    memset(mask, 0, pwr_row_mask_bytes(tile->height));
    for (int32_t y = 1; y < tile->height; y++)
        mask[y >> 3] |= row_repeats(tile, y) << (y & 7);
}

/* Returns the colour's index, or -1 if the palette has no room for it. */
static inline int palette_index(struct palette *palette, uint32_t color)
{
    uint32_t slot = color * 0x9E3779B1U >> (32 - PALETTE_SLOT_BITS);
    for (; palette->slots[slot]; slot = (slot + 1) % PALETTE_SLOTS) {
        if (palette->colors[palette->slots[slot] - 1] == color)
            return palette->slots[slot] - 1;
    }
    if (palette->count == PWR_TILE_MAX_COLORS)
        return -1;
    palette->colors[palette->count++] = color;
    palette->slots[slot] = palette->count;
    return (int)palette->count - 1;
}

static inline bool same_lanes(const uint32_t *pixels, const pwr_pixels *others)
{
    pwr_pixels difference = *(const pwr_pixels *)pixels ^ *others;
    return !pwr_pixels_any(&difference);
}

/* `above`, if any, is the last row that was indexed, and `above_indices` are its indices. */
PWR_WIDE static bool index_row(struct palette *palette, const uint32_t *row, const uint32_t *above,
                               int32_t width, uint8_t *indices, const uint8_t *above_indices)
{
    uint32_t color = row[0];
    int index = palette_index(palette, color);
    for (int32_t x = 0; x < width && index >= 0;) {
        int32_t end = MIN(x + PWR_LANES, width);
        pwr_pixels flat = (pwr_pixels){0} + color;
        if (end - x == PWR_LANES && same_lanes(row + x, &flat)) {
            memset(indices + x, index, PWR_LANES);
            x = end;
        } else if (end - x == PWR_LANES && above &&
                   same_lanes(row + x, (const pwr_pixels *)(above + x))) {
            memcpy(indices + x, above_indices + x, PWR_LANES);
            x = end;
        }
        for (; x < end && index >= 0; x++) {
            color = row[x];
            index = palette_index(palette, color);
            indices[x] = (uint8_t)index;
        }
    }
    return index >= 0;
}

static int compare_keys(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Sorted, the shades along an edge differ by little. Sets the new index of each colour. */
static uint8_t *write_sorted_colors(const struct palette *palette, uint8_t *ranks, uint8_t *out)
{
    uint64_t keys[PWR_TILE_MAX_COLORS];
    size_t count = palette->count;
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)palette->colors[i] << 8 | i;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) {
        ranks[keys[i] & 255] = (uint8_t)i;
        uint64_t before = i > 0 ? keys[i - 1] : 0;
        for (int shift = 8; shift <= 32; shift += 8)
            *out++ = (uint8_t)((keys[i] >> shift) - (before >> shift));
    }
    return out;
}

/* Each of these writes a body after the row mask, and returns its end. */

static uint8_t *write_palette(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile)
{
    const uint8_t *mask = writer->body;
    struct palette *palette = &writer->palette;
    palette->count = 0;
    memset(palette->slots, 0, sizeof palette->slots);
    for (int32_t y = 0, last = 0; y < tile->height; y++) {
        if (pwr_row_repeats(mask, y))
            continue;
        if (!index_row(palette, pwr_tile_row(tile, y), y > 0 ? pwr_tile_row(tile, last) : NULL,
                       tile->width, writer->indices + y * PWR_TILE_MAX_EXTENT,
                       writer->indices + last * PWR_TILE_MAX_EXTENT))
            return NULL;
        last = y;
    }

    uint8_t *out = writer->body + pwr_row_mask_bytes(tile->height);
    *out++ = (uint8_t)(palette->count - 1);
    uint8_t ranks[PWR_TILE_MAX_COLORS];
    out = write_sorted_colors(palette, ranks, out);
    for (int32_t top = 0, rows; top < tile->height; top += rows + 1) {
        rows = pwr_band_height(mask, top, tile->height);
        const uint8_t *band = writer->indices + top * PWR_TILE_MAX_EXTENT;
        for (int32_t x = 0; rows > 0 && x < tile->width; x++) {
            for (int32_t y = 0; y < rows; y++)
                *out++ = ranks[band[y * PWR_TILE_MAX_EXTENT + x]];
        }
    }
    return out;
}

static uint8_t *write_colors(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile)
{
    const uint8_t *mask = writer->body;
    uint8_t *out = writer->body + pwr_row_mask_bytes(tile->height);
    for (int32_t top = 0, rows; top < tile->height; top += rows + 1) {
        rows = pwr_band_height(mask, top, tile->height);
        const uint32_t *band = pwr_tile_row(tile, top);
        size_t stride = tile->stride;
        for (int32_t x = 0; rows > 0 && x < tile->width; x++) {
            for (int32_t y = 0; y < rows; y++, out += sizeof *band)
                memcpy(out, band + y * stride + x, sizeof *band);
        }
    }
    return out;
}

static uint8_t *write_planes(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile,
                             size_t *plane_bytes)
{
    struct pwr_planar_row rows[2] = {0};
    uint8_t *out = writer->body + pwr_row_mask_bytes(tile->height);
    uint32_t *end = writer->residuals;
    for (int32_t y = 0, turn = 0; y < tile->height; y++) {
        if (pwr_row_repeats(writer->body, y))
            continue;
        turn = !turn;
        memcpy(PWR_PLANAR_PIXELS(rows[turn]), pwr_tile_row(tile, y),
               tile->width * sizeof *tile->pixels);
        end = pwr_planar_predict(&rows[turn], &rows[!turn], tile->width, out, end);
        out += pwr_row_mask_bytes(tile->width);
    }
    *plane_bytes = end - writer->residuals;
    pwr_planar_split(writer->residuals, *plane_bytes, out);
    return out + 4 * *plane_bytes;
}

static int measure_smoothness(const struct pwr_tile_view *tile)
{
    int smoothness = 0;
    for (int32_t y = 0; y < tile->height; y += SMOOTHNESS_ROW_STEP) {
        const uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t x = 1; x < tile->width; x++)
            smoothness += smoothness_of(row[x], row[x - 1]);
    }
    return smoothness;
}

/* Sets the mode of `body`, and returns the end of its bytes, which are the writer's. */
static uint8_t *transform(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile,
                          struct pwr_tile_body *body)
{
    body->mode = PWR_CODING_PALETTE;
    write_row_mask(tile, writer->body);
    uint8_t *end = write_palette(writer, tile);
    if (end)
        return end;
    bool has_repeated_row = pwr_band_height(writer->body, 0, tile->height) < tile->height;
    bool planar = PREFERS_PLANAR(has_repeated_row, measure_smoothness(tile));
    body->mode = planar ? PWR_CODING_PLANAR : PWR_CODING_COLOR;
    return planar ? write_planes(writer, tile, &body->plane_bytes) : write_colors(writer, tile);
}

/* Counts the places in a sample whose next eight bytes have come before in it. */
static int count_matches(const uint8_t *sample)
{
    uint64_t seen[256] = {0};
    int matches = 0;
    for (size_t at = 0; at + sizeof *seen <= SAMPLE_BYTES; at++) {
        uint64_t bytes;
        memcpy(&bytes, sample + at, sizeof bytes);
        uint64_t *slot = &seen[bytes * 0x9E3779B97F4A7C15U >> 56];
        matches += *slot == bytes;
        *slot = bytes;
    }
    return matches;
}

/* Gradients and shadows repeat their residuals. Curved edges and photos do not. */
static bool has_few_matches(const uint8_t *plane, size_t size)
{
    if (size < 4 * SAMPLES * SAMPLE_BYTES)
        return false;
    int matches = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        matches += count_matches(plane + (2 * i + 1) * size / (2 * SAMPLES));
    return matches <= MAX_SAMPLE_MATCHES;
}

static void choose_effort(ZSTD_CCtx *zstd, const struct pwr_tile_body *body, const uint8_t *bytes,
                          size_t size)
{
    size_t plane = body->plane_bytes;
    int level = size <= SHORT_BODY_BYTES && plane == 0 ? SHORT_BODY_LEVEL : QUICK_LEVEL;
    ZSTD_CCtx_reset(zstd, ZSTD_reset_parameters);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, body->thorough ? THOROUGH_LEVEL : level);
    if (plane == 0 || body->thorough)
        return;
    /* Short or distant matches among residuals are chance, and cost more than their literals. */
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, RESIDUAL_MATCH);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, RESIDUAL_HASH_BITS);
    const uint8_t *green = bytes + size - 3 * plane;
    if (has_few_matches(green, plane)) {
        /* At this level the target length is the search's step, and turns Huffman coding off. */
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, SPARSE_SEARCH_STEP);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    }
}

/* Each plane gets a zstd block, since their statistics differ. */
static size_t compress(struct pwr_pixel_writer *writer, const struct pwr_tile_body *body,
                       const uint8_t *bytes, size_t size)
{
    choose_effort(writer->zstd, body, bytes, size);
    ZSTD_CCtx_setPledgedSrcSize(writer->zstd, size);
    ZSTD_outBuffer output = {writer->output, sizeof writer->output, 0};
    ZSTD_inBuffer input = {bytes, 0, 0};
    for (int planes = body->plane_bytes < MIN_BLOCK_BYTES ? 0 : 4; planes >= 0; planes--) {
        input.size = size - planes * body->plane_bytes;
        size_t left = ZSTD_compressStream2(writer->zstd, &output, &input,
                                           planes > 0 ? ZSTD_e_flush : ZSTD_e_end);
        if (left != 0)
            g_error("cannot compress a tile: %s", ZSTD_getErrorName(left));
    }
    return output.pos;
}

static void write_tile(struct pwr_pixel_writer *writer, const struct pwr_tile_body *body,
                       const void *bytes, size_t size, XXH3_state_t *digest, GByteArray *output)
{
    uint8_t header[PWR_TILE_HEADER_BYTES];
    pwr_tile_header_write(header, body->mode, body->width, body->height);
    if (digest) {
        XXH3_128bits_update(digest, header, sizeof header);
        XXH3_128bits_update(digest, bytes, size);
    }
    g_byte_array_append(output, header, sizeof header);
    if (body->mode == PWR_CODING_SOLID)
        g_byte_array_append(output, bytes, size);
    else
        g_byte_array_append(output, writer->output, compress(writer, body, bytes, size));
}

void pwr_pixels_write(struct pwr_pixel_writer *writer, const struct pwr_tile_view *tile,
                      bool thorough, XXH3_state_t *digest, GByteArray *output)
{
    struct pwr_tile_body body = {tile->width, tile->height, thorough, .mode = PWR_CODING_SOLID};
    uint8_t *end = pwr_tile_is_solid(tile)
                       ? mempcpy(writer->body, tile->pixels, sizeof *tile->pixels)
                       : transform(writer, tile, &body);
    write_tile(writer, &body, writer->body, end - writer->body, digest, output);
}

void pwr_pixels_write_body(struct pwr_pixel_writer *writer, const struct pwr_tile_body *body,
                           XXH3_state_t *digest, GByteArray *output)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(body->bytes, &size);
    if (!body->compressed) {
        write_tile(writer, body, bytes, size, digest, output);
        return;
    }
    XXH3_128bits_update(digest, bytes, size);
    g_byte_array_append(output, bytes, size);
}
