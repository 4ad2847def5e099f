#include <string.h>
#include <zstd.h>

#include "codec/tile/format.h"
#include "codec/tile/lanes.h"

enum {
    ZSTD_LEVEL = 1,
    PALETTE_SLOT_BITS = 10,
    PALETTE_SLOTS = 1 << PALETTE_SLOT_BITS,
    SAMPLE_STEP = 8, /* rows between those that decide whether a tile is smooth */
};

struct palette {
    uint32_t count;
    uint32_t colors[PWR_TILE_MOST_COLORS];
    uint16_t slots[PALETTE_SLOTS]; /* an open hash table of indices plus 1 */
};

struct pwr_tile_encoder {
    ZSTD_CCtx *zstd;
    struct palette palette;
    uint8_t indices[PWR_TILE_MOST_PIXELS]; /* of the stored rows, PWR_TILE_MOST_EXTENT apart */
    uint8_t body[PWR_TILE_MOST_BODY_BYTES];
    uint8_t output[PWR_TILE_HEADER_BYTES + ZSTD_COMPRESSBOUND(PWR_TILE_MOST_BODY_BYTES)];
};

struct pwr_tile_encoder *pwr_tile_encoder_create(void)
{
    struct pwr_tile_encoder *encoder = g_new(struct pwr_tile_encoder, 1);
    encoder->zstd = ZSTD_createCCtx();
    return encoder;
}

void pwr_tile_encoder_destroy(struct pwr_tile_encoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    g_free(encoder);
}

static const uint32_t *row_of(const struct pwr_tile_view *tile, int32_t y)
{
    return tile->pixels + y * tile->stride;
}

static bool row_repeats(const struct pwr_tile_view *tile, int32_t y)
{
    return memcmp(row_of(tile, y), row_of(tile, y - 1), tile->width * sizeof *tile->pixels) == 0;
}

bool pwr_tile_is_solid(const struct pwr_tile_view *tile)
{
    if (memcmp(tile->pixels, tile->pixels + 1, (tile->width - 1) * sizeof *tile->pixels) != 0)
        return false;
    for (int32_t y = 1; y < tile->height; y++) {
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
    if (palette->count == PWR_TILE_MOST_COLORS)
        return -1;
    palette->colors[palette->count++] = color;
    palette->slots[slot] = palette->count;
    return (int)palette->count - 1;
}

PWR_WIDE static bool index_row(struct palette *palette, const uint32_t *row, int32_t width,
                               uint8_t *indices)
{
    uint32_t color = row[0];
    int index = palette_index(palette, color);
    for (int32_t x = 0; x < width && index >= 0;) {
        int32_t end = MIN(x + PWR_LANES, width);
        if (end - x == PWR_LANES) {
            pwr_pixels difference = *(const pwr_pixels *)(row + x) ^ color;
            if (!pwr_pixels_any(&difference)) {
                memset(indices + x, index, PWR_LANES);
                x = end;
            }
        }
        for (; x < end && index >= 0; x++) {
            color = row[x];
            index = palette_index(palette, color);
            indices[x] = (uint8_t)index;
        }
    }
    return index >= 0;
}

/* Each of these writes a body after the row mask, and returns its end. */

static uint8_t *write_palette(struct pwr_tile_encoder *encoder, const struct pwr_tile_view *tile)
{
    const uint8_t *mask = encoder->body;
    struct palette *palette = &encoder->palette;
    palette->count = 0;
    memset(palette->slots, 0, sizeof palette->slots);
    for (int32_t y = 0; y < tile->height; y++) {
        if (!pwr_row_repeats(mask, y) && !index_row(palette, row_of(tile, y), tile->width,
                                                    encoder->indices + y * PWR_TILE_MOST_EXTENT))
            return NULL;
    }

    uint8_t *out = encoder->body + pwr_row_mask_bytes(tile->height);
    *out++ = (uint8_t)(palette->count - 1);
    out = mempcpy(out, palette->colors, palette->count * sizeof *palette->colors);
    for (int32_t top = 0, rows; top < tile->height; top += rows + 1) {
        rows = pwr_band_height(mask, top, tile->height);
        const uint8_t *band = encoder->indices + top * PWR_TILE_MOST_EXTENT;
        for (int32_t x = 0; rows > 0 && x < tile->width; x++) {
            for (int32_t y = 0; y < rows; y++)
                *out++ = band[y * PWR_TILE_MOST_EXTENT + x];
        }
    }
    return out;
}

static uint8_t *write_colors(struct pwr_tile_encoder *encoder, const struct pwr_tile_view *tile)
{
    const uint8_t *mask = encoder->body;
    uint8_t *out = encoder->body + pwr_row_mask_bytes(tile->height);
    for (int32_t top = 0, rows; top < tile->height; top += rows + 1) {
        rows = pwr_band_height(mask, top, tile->height);
        const uint32_t *band = row_of(tile, top);
        size_t stride = tile->stride;
        for (int32_t x = 0; rows > 0 && x < tile->width; x++) {
            for (int32_t y = 0; y < rows; y++, out += sizeof *band)
                memcpy(out, band + y * stride + x, sizeof *band);
        }
    }
    return out;
}

/* Subtraction commutes with prediction, so green comes off the residuals. */
PWR_WIDE static void write_residuals(const uint32_t *row, const uint32_t *above, int32_t width,
                                     uint8_t *out, size_t plane_bytes)
{
    uint32_t rise[1 + PWR_TILE_MOST_EXTENT] = {0};
    uint32_t tail[2][PWR_LANES] = {{0}};
    uint8_t planes[4][PWR_TILE_MOST_EXTENT];
    int32_t whole = width / PWR_LANES * PWR_LANES;
    memcpy(tail[0], row + whole, (width - whole) * sizeof *row);
    memcpy(tail[1], above + whole, (width - whole) * sizeof *row);
    for (int32_t x = 0; x < width; x += PWR_LANES)
        *(pwr_channels *)(rise + 1 + x) = *(const pwr_channels *)(x < whole ? row + x : tail[0]) -
                                          *(const pwr_channels *)(x < whole ? above + x : tail[1]);

    const uint8_t *bytes = (const uint8_t *)rise;
    for (int32_t x = 0; x < PWR_TILE_MOST_EXTENT; x++) {
        uint8_t green = bytes[4 * x + 5] - bytes[4 * x + 1];
        planes[0][x] = bytes[4 * x + 4] - bytes[4 * x] - green;
        planes[1][x] = green;
        planes[2][x] = bytes[4 * x + 6] - bytes[4 * x + 2] - green;
        planes[3][x] = bytes[4 * x + 7] - bytes[4 * x + 3];
    }
    for (int plane = 0; plane < 4; plane++)
        memcpy(out + plane * plane_bytes, planes[plane], width);
}

static uint8_t *write_planes(struct pwr_tile_encoder *encoder, const struct pwr_tile_view *tile)
{
    static const uint32_t nothing[PWR_TILE_MOST_EXTENT];
    size_t plane_bytes = (size_t)tile->width * tile->height;
    for (int32_t y = 0; y < tile->height; y++)
        write_residuals(row_of(tile, y), y > 0 ? row_of(tile, y - 1) : nothing, tile->width,
                        encoder->body + y * tile->width, plane_bytes);
    return encoder->body + 4 * plane_bytes;
}

/* In photos, gradients and shadows nearly all changes between neighbours are small. */
static bool is_smooth(const struct pwr_tile_view *tile)
{
    int small = 0;
    int large = 0;
    for (int32_t y = 0; y < tile->height; y += SAMPLE_STEP) {
        const uint32_t *row = row_of(tile, y);
        for (int32_t x = 1; x < tile->width; x++) {
            if (row[x] == row[x - 1])
                continue;
            int step = abs((int)(row[x] >> 8 & 0xFF) - (int)(row[x - 1] >> 8 & 0xFF));
            *(step < 16 ? &small : &large) += 1;
        }
    }
    return small > 4 * large;
}

static enum pwr_tile_coding write_body(struct pwr_tile_encoder *encoder,
                                       const struct pwr_tile_view *tile, uint8_t **end)
{
    write_row_mask(tile, encoder->body);
    *end = write_palette(encoder, tile);
    if (*end)
        return PWR_CODING_PALETTE;
    if (is_smooth(tile)) {
        *end = write_planes(encoder, tile);
        return PWR_CODING_PLANAR;
    }
    *end = write_colors(encoder, tile);
    return PWR_CODING_COLOR;
}

GBytes *pwr_tile_encode(struct pwr_tile_encoder *encoder, const struct pwr_tile_view *tile)
{
    uint8_t *output = encoder->output;
    uint8_t *payload = output + PWR_TILE_HEADER_BYTES;
    size_t size = sizeof *tile->pixels;
    if (pwr_tile_is_solid(tile)) {
        output[0] = PWR_CODING_SOLID;
        memcpy(payload, tile->pixels, size);
    } else {
        uint8_t *end;
        output[0] = write_body(encoder, tile, &end);
        size = ZSTD_compressCCtx(encoder->zstd, payload,
                                 sizeof encoder->output - PWR_TILE_HEADER_BYTES, encoder->body,
                                 end - encoder->body, ZSTD_LEVEL);
        if (ZSTD_isError(size))
            g_error("cannot compress a tile: %s", ZSTD_getErrorName(size));
    }
    output[1] = (uint8_t)(tile->width - 1);
    output[2] = (uint8_t)(tile->height - 1);
    return g_bytes_new(output, PWR_TILE_HEADER_BYTES + size);
}
