/* The tile decoder as codec.ts calls it. It holds one tile: the last, which is a delta's base. */
#include "codec/tile/format.h"
#include "codec/tile/planar/channels.h"
#include "web-client/wasm/wasm.h"

typedef float four_floats __attribute__((vector_size(16)));
typedef int32_t four_integers __attribute__((vector_size(16)));

static uint32_t pixels[PWR_TILE_MAX_PIXELS];
static struct pwr_tile_view tile = {pixels, .stride = PWR_TILE_MAX_EXTENT};

/* runtime.c has only one table, so any address stands for it. */
#define MASKS ((GHashTable *)&tile)

EXPORT("tile") struct pwr_tile_view *current_tile(void)
{
    return &tile;
}

EXPORT("decodeMasks") bool decode_masks(const uint8_t *data, size_t size)
{
    return pwr_masks_decode(data, size, MASKS, NULL);
}

EXPORT("decodeTile") bool decode_tile(const uint8_t *data, size_t size, bool has_base)
{
    struct pwr_tile_references references = {MASKS, has_base ? &tile : NULL};
    return pwr_tile_decode(pwr_tile_decoder_create(), data, size, references, &tile, NULL);
}

/* Premultiplying the result gives the same pixels again. */
static four_pixels unpremultiply(four_pixels four)
{
    four_pixels alpha = four >> 24;
    four_floats scale =
        255 / __builtin_convertvector((four_integers)(alpha - (alpha == 0)), four_floats);
    four_pixels straight = alpha << 24;
    for (int shift = 0; shift < 24; shift += 8) {
        four_floats value =
            __builtin_convertvector((four_integers)(four >> shift & 255), four_floats);
        /* Adding 2^23 rounds to a whole number, and leaves that in the low bits. */
        four_pixels rounded = (four_pixels)(value * scale + 0x1p23F) & 0xffff;
        straight |= __builtin_elementwise_min(rounded, (four_pixels){0} + 255) << shift;
    }
    return straight;
}

static bool is_opaque(const four_pixels *row, int32_t count)
{
    four_pixels common = ~(four_pixels){0};
    for (int32_t i = 0; i < count; i++)
        common &= row[i];
    return (common[0] & common[1] & common[2] & common[3]) >> 24 == 255;
}

/* Turns the tile's pixels into an ImageData's: straight, and in rows with no gaps. */
EXPORT("makeImage") void make_image(void)
{
    int32_t count = (tile.width + 3) / 4;
    for (int32_t y = 0; y < tile.height; y++) {
        four_pixels *row = (four_pixels *)pwr_tile_row(&tile, y);
        if (!is_opaque(row, count))
            for (int32_t i = 0; i < count; i++)
                row[i] = unpremultiply(row[i]);
        if (tile.width < PWR_TILE_MAX_EXTENT)
            memmove(pixels + y * tile.width, row, tile.width * sizeof *pixels);
    }
}
