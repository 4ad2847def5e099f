#include <string.h>
#include <zstd.h>

#include "codec/tile/format.h"
#include "codec/tile/pixels.h"

/* Each of these returns false if the body does not have the length that its contents imply. */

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
    uint32_t palette[PWR_TILE_MAX_COLORS] = {0};
    size_t mask_bytes = pwr_row_mask_bytes(tile->height);
    if (size <= mask_bytes || pwr_row_repeats(body, 0))
        return false;
    const uint8_t *colors = body + mask_bytes + 1;
    size_t color_bytes = (body[mask_bytes] + 1) * sizeof *palette;
    if (size != mask_bytes + 1 + color_bytes + stored_pixels(body, tile))
        return false;
    uint8_t *bytes = (uint8_t *)palette;
    for (size_t i = 0; i < color_bytes; i++)
        bytes[i] = colors[i] + (i < sizeof *palette ? 0 : bytes[i - sizeof *palette]);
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

/* Decodes the next few stored rows from `y` on, with those that repeat them. Returns the next `y`,
 * or -1. */
static int32_t read_planar_rows(const uint8_t *mask, struct pwr_planar_input *input,
                                struct pwr_planar_row *rows, const struct pwr_tile_view *tile,
                                int32_t y)
{
    int32_t end = y;
    for (int stored = 0; end < tile->height; end++) {
        if (pwr_row_repeats(mask, end))
            continue;
        if (stored == PWR_PLANAR_ROWS)
            break;
        if (!pwr_planar_read_residuals(input, tile->width, &rows[++stored]))
            return -1;
    }
    pwr_planar_restore(rows, tile->width);
    for (int stored = 0; y < end; y++) {
        stored += !pwr_row_repeats(mask, y);
        memcpy(pwr_tile_row(tile, y), PWR_PLANAR_PIXELS(rows[stored]),
               tile->width * sizeof *tile->pixels);
    }
    rows[0] = rows[PWR_PLANAR_ROWS];
    return end;
}

static bool read_planes(const uint8_t *body, size_t size, const struct pwr_tile_view *tile)
{
    size_t mask_bytes = pwr_row_mask_bytes(tile->height);
    if (size <= mask_bytes || pwr_row_repeats(body, 0))
        return false;
    size_t row_bytes = pwr_row_mask_bytes(tile->width);
    size_t start = mask_bytes + stored_pixels(body, tile) / tile->width * row_bytes;
    if (size < start || (size - start) % 4 != 0)
        return false;
    size_t plane = (size - start) / 4;
    struct pwr_planar_input input = {body + mask_bytes, body + start, body + start + plane, plane};
    struct pwr_planar_row rows[1 + PWR_PLANAR_ROWS] = {0};
    int32_t y = 0;
    while (y >= 0 && y < tile->height)
        y = read_planar_rows(body, &input, rows, tile, y);
    return y >= 0 && input.at == input.end;
}

bool pwr_pixels_read(struct pwr_pixel_reader *reader, const uint8_t *data, size_t size,
                     struct pwr_tile_view *tile, struct pwr_error *error)
{
    static bool (*const modes[])(const uint8_t *, size_t, const struct pwr_tile_view *) = {
        [PWR_CODING_SOLID] = read_solid,
        [PWR_CODING_PALETTE] = read_palette,
        [PWR_CODING_COLOR] = read_colors,
        [PWR_CODING_PLANAR] = read_planes,
    };
    if (size < PWR_TILE_HEADER_BYTES)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile ends within its header");
    uint8_t coding = data[0];
    if (coding >= G_N_ELEMENTS(modes))
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "a tile has the unknown mode %u", coding);
    tile->width = data[1] + 1;
    tile->height = data[2] + 1;

    const uint8_t *body = data + PWR_TILE_HEADER_BYTES;
    size -= PWR_TILE_HEADER_BYTES;
    if (coding != PWR_CODING_SOLID) {
        size = ZSTD_decompressDCtx(reader->zstd, reader->body, PWR_TILE_MAX_BODY_BYTES, body, size);
        if (ZSTD_isError(size))
            return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile is damaged: %s",
                            ZSTD_getErrorName(size));
        body = reader->body;
    }
    if (!modes[coding](body, size, tile))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's contents do not fit its size");
    return true;
}
