#include "codec/tile/format.h"
#include "codec/tile/lossy.h"
#include "codec/tile/pixels.h"

struct pwr_tile_decoder {
    struct pwr_pixel_reader reader;
    pwr_glyph_placements glyphs;
    uint32_t scratch[PWR_TILE_MAX_PIXELS]; /* for a photo, or a delta's changes */
};

struct pwr_tile_decoder *pwr_tile_decoder_create(void)
{
    struct pwr_tile_decoder *decoder = g_new(struct pwr_tile_decoder, 1);
    decoder->reader.zstd = ZSTD_createDCtx();
    decoder->glyphs = (pwr_glyph_placements){0};
    return decoder;
}

void pwr_tile_decoder_destroy(struct pwr_tile_decoder *decoder)
{
    if (!decoder)
        return;
    ZSTD_freeDCtx(decoder->reader.zstd);
    g_free(decoder->glyphs.items);
    g_free(decoder);
}

const pwr_glyph_placements *pwr_tile_decoder_glyphs(const struct pwr_tile_decoder *decoder)
{
    return &decoder->glyphs;
}

static bool fill_holes(const struct pwr_tile_view *photo, const uint16_t *blocks,
                       const struct pwr_tile_view *tile, struct pwr_error *error)
{
    struct pwr_irect bounds = pwr_lossy_bounds(tile, blocks);
    if (photo->width != bounds.right - bounds.left || photo->height != bounds.bottom - bounds.top)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's JPEG does not fit its blocks");
    for (int32_t y = bounds.top; y < bounds.bottom; y++) {
        const uint32_t *from = pwr_tile_row(photo, y - bounds.top);
        uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t x = bounds.left; x < bounds.right; x++)
            if (pwr_lossy_is_marked(blocks, x, y) && row[x] == 0)
                row[x] = from[x - bounds.left];
    }
    return true;
}

static bool read_background(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                            struct pwr_tile_view *tile, struct pwr_error *error)
{
    if (size == 0 || data[0] != PWR_CODING_LOSSY)
        return pwr_pixels_read(&decoder->reader, data, size, tile, error);
    struct pwr_lossy_header header = {0};
    size_t start = 1 + sizeof header;
    memcpy(&header, data + 1, MIN(size - 1, sizeof header));
    if (size < start || header.jpeg_bytes > size - start)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile ends within its lossy region");
    size_t end = start + header.jpeg_bytes;
    struct pwr_tile_view photo = {.pixels = decoder->scratch};
    return pwr_lossy_decode(data + start, header.jpeg_bytes, &photo, error) &&
           pwr_pixels_read(&decoder->reader, data + end, size - end, tile, error) &&
           fill_holes(&photo, header.blocks, tile, error);
}

static bool read_changes(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                         const struct pwr_tile_view *tile, struct pwr_error *error)
{
    struct pwr_tile_view changes = {decoder->scratch, .stride = PWR_TILE_MAX_EXTENT};
    if (size == 1 && data[0] == 0)
        return true;
    if (size < 3 || data[0] != 1)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's changes are damaged");
    int32_t left = data[1];
    int32_t top = data[2];
    if (!pwr_pixels_read(&decoder->reader, data + 3, size - 3, &changes, error))
        return false;
    if (left + changes.width > tile->width || top + changes.height > tile->height)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a tile's changes reach outside it");
    for (int32_t y = 0; y < changes.height; y++)
        for (int32_t x = 0; x < changes.width; x++)
            pwr_tile_row(tile, top + y)[left + x] ^= pwr_tile_row(&changes, y)[x];
    return true;
}

bool pwr_tile_decode(struct pwr_tile_decoder *decoder, const uint8_t *data, size_t size,
                     struct pwr_tile_references references, struct pwr_tile_view *tile,
                     struct pwr_error *error)
{
    decoder->glyphs.count = 0;
    if (size == 0 || (data[0] != PWR_CODING_GLYPHS && data[0] != PWR_CODING_DELTA))
        return read_background(decoder, data, size, tile, error);
    size_t rest =
        1 + pwr_glyphs_read(data + 1, size - 1, references.masks, &decoder->glyphs, error);
    if (rest == 1)
        return false;

    bool delta = data[0] == PWR_CODING_DELTA;
    if (delta && !references.base)
        return pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "a tile's base is not held");
    if (delta && references.base != tile)
        pwr_tile_copy(references.base, tile);
    if (!delta && !read_background(decoder, data + rest, size - rest, tile, error))
        return false;
    pwr_glyphs_blend(&decoder->glyphs, tile);
    return !delta || read_changes(decoder, data + rest, size - rest, tile, error);
}
