#include <string.h>
#include <zstd.h>

#include "codec/tile/format.h"

struct pwr_tile_decoder {
    ZSTD_DCtx *zstd;
    uint8_t body[PWR_TILE_MOST_BODY_BYTES];
};

struct pwr_tile_decoder *pwr_tile_decoder_create(void)
{
    struct pwr_tile_decoder *decoder = g_new(struct pwr_tile_decoder, 1);
    decoder->zstd = ZSTD_createDCtx();
    return decoder;
}

void pwr_tile_decoder_destroy(struct pwr_tile_decoder *decoder)
{
    if (!decoder)
        return;
    ZSTD_freeDCtx(decoder->zstd);
    g_free(decoder);
}

/* Each reader returns false if the body does not have the length that its contents imply. */

static bool read_solid(const uint8_t *body, size_t size, const struct pwr_tile_view *tile)
{
    uint32_t color;
    if (size != sizeof color)
        return false;
    memcpy(&color, body, sizeof color);
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++)
            tile->pixels[y * tile->stride + x] = color;
    }
    return true;
}

static size_t stored_pixels(const uint8_t *mask, const struct pwr_tile_view *tile)
{
    size_t rows = 0;
    for (int32_t y = 0; y < tile->height; y++)
        rows += !pwr_row_repeats(mask, y);
    return rows * tile->width;
}

/* `data` holds indices into `palette` if there is one, and otherwise colours. */
static void read_bands(const uint8_t *mask, const uint8_t *data, const uint32_t *palette,
                       const struct pwr_tile_view *tile)
{
    size_t width = tile->width;
    size_t pixel_bytes = palette ? 1 : sizeof *tile->pixels;
    for (int32_t top = 0, rows; top < tile->height; top += rows + 1) {
        rows = pwr_band_height(mask, top, tile->height);
        uint32_t *row = tile->pixels + top * tile->stride;
        for (int32_t y = 0; y < rows; y++, row += tile->stride) {
            for (size_t x = 0; palette && x < width; x++)
                row[x] = palette[data[x * rows + y]];
            for (size_t x = 0; !palette && x < width; x++)
                memcpy(&row[x], data + (x * rows + y) * sizeof *row, sizeof *row);
        }
        data += width * rows * pixel_bytes;
        if (top + rows < tile->height)
            memcpy(row, row - tile->stride, width * sizeof *row);
    }
}

static bool read_palette(const uint8_t *body, size_t size, const struct pwr_tile_view *tile)
{
    uint32_t palette[PWR_TILE_MOST_COLORS] = {0};
    size_t mask_bytes = pwr_row_mask_bytes(tile->height);
    if (size <= mask_bytes || pwr_row_repeats(body, 0))
        return false;
    const uint8_t *colors = body + mask_bytes + 1;
    size_t color_bytes = (body[mask_bytes] + 1) * sizeof *palette;
    if (size != mask_bytes + 1 + color_bytes + stored_pixels(body, tile))
        return false;
    memcpy(palette, colors, color_bytes);
    read_bands(body, colors + color_bytes, palette, tile);
    return true;
}

static bool read_colors(const uint8_t *body, size_t size, const struct pwr_tile_view *tile)
{
    size_t mask_bytes = pwr_row_mask_bytes(tile->height);
    if (size <= mask_bytes || pwr_row_repeats(body, 0) ||
        size != mask_bytes + stored_pixels(body, tile) * sizeof *tile->pixels)
        return false;
    read_bands(body, body + mask_bytes, NULL, tile);
    return true;
}

static bool read_planes(const uint8_t *body, size_t size, const struct pwr_tile_view *tile)
{
    typedef uint8_t channels __attribute__((vector_size(4), may_alias));
    static const channels nothing[PWR_TILE_MOST_EXTENT];
    size_t plane = (size_t)tile->width * tile->height;
    if (size != 4 * plane)
        return false;
    for (int32_t y = 0; y < tile->height; y++) {
        channels *row = (channels *)(tile->pixels + y * tile->stride);
        const channels *above = y > 0 ? row - tile->stride : nothing;
        channels rise = {0};
        for (int32_t x = 0; x < tile->width; x++, body++) {
            uint8_t green = body[plane];
            rise += (channels){body[0] + green, green, body[2 * plane] + green, body[3 * plane]};
            row[x] = rise + above[x];
        }
    }
    return true;
}

bool pwr_tile_decode(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                     struct pwr_tile_view *tile, struct pwr_error *error)
{
    static bool (*const readers[])(const uint8_t *, size_t, const struct pwr_tile_view *) = {
        [PWR_CODING_SOLID] = read_solid,
        [PWR_CODING_PALETTE] = read_palette,
        [PWR_CODING_COLOR] = read_colors,
        [PWR_CODING_PLANAR] = read_planes,
    };
    if (size < PWR_TILE_HEADER_BYTES)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile ends within its header");
    uint8_t coding = data[0];
    if (coding >= G_N_ELEMENTS(readers))
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "a tile has the unknown mode %u", coding);
    tile->width = data[1] + 1;
    tile->height = data[2] + 1;

    const uint8_t *body = data + PWR_TILE_HEADER_BYTES;
    size -= PWR_TILE_HEADER_BYTES;
    if (coding != PWR_CODING_SOLID) {
        size = ZSTD_decompressDCtx(decoder->zstd, decoder->body, sizeof decoder->body, body, size);
        if (ZSTD_isError(size))
            return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile is damaged: %s",
                            ZSTD_getErrorName(size));
        body = decoder->body;
    }
    if (!readers[coding](body, size, tile))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's contents do not fit its size");
    return true;
}
