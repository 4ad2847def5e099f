/* An encoded tile. Whatever decodes must also survive another trip through the codec. */
#include "codec/tile/tile.h"
#include "tests/fuzz/fuzz.h"

#define MOST_PIXELS (PWR_TILE_MOST_EXTENT * PWR_TILE_MOST_EXTENT)

static GBytes *encode(const struct pwr_tile_view *tile)
{
    static struct pwr_tile_encoder *encoder;
    if (!encoder)
        encoder = pwr_tile_encoder_create();
    return pwr_tile_encode(encoder, tile);
}

static bool decode(const uint8_t *data, size_t size, struct pwr_tile_view *tile)
{
    static struct pwr_tile_decoder *decoder;
    if (!decoder)
        decoder = pwr_tile_decoder_create();
    return pwr_tile_decode(decoder, data, size, tile, &(struct pwr_error){0});
}

void fuzz_make_seeds(void)
{
    uint32_t pixels[24 * 24];
    for (uint32_t colors = 1; colors <= 1024; colors *= 2) {
        for (uint32_t i = 0; i < G_N_ELEMENTS(pixels); i++)
            pixels[i] = 0xff000000U | i % colors * 0x010307;
        g_autoptr(GBytes) bytes = encode(&(struct pwr_tile_view){pixels, 24, 24, 24});
        fuzz_add_seed(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t first_pixels[MOST_PIXELS];
    static uint32_t second_pixels[MOST_PIXELS];
    struct pwr_tile_view first = {.pixels = first_pixels, .stride = PWR_TILE_MOST_EXTENT};
    struct pwr_tile_view second = {.pixels = second_pixels, .stride = PWR_TILE_MOST_EXTENT};
    if (!decode(data, size, &first))
        return 0;
    g_autoptr(GBytes) bytes = encode(&first);
    bool decoded = decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &second);
    g_assert(decoded && first.width == second.width && first.height == second.height);
    for (size_t start = 0; start < first.height * first.stride; start += first.stride)
        g_assert(memcmp(first_pixels + start, second_pixels + start,
                        first.width * sizeof(uint32_t)) == 0);
    return 0;
}
