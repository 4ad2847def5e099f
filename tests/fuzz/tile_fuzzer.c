/* An encoded tile, or a batch of masks. Whatever decodes must also survive another trip through the
 * codec. */
#include "codec/tile/tile.h"
#include "tests/fuzz/fuzz.h"

#define MAX_PIXELS (PWR_TILE_MAX_EXTENT * PWR_TILE_MAX_EXTENT)

#define SIDE 80

static struct pwr_tile_encoder *encoder;
static struct pwr_tile_decoder *decoder;
static uint32_t base_pixels[SIDE * SIDE];
static struct pwr_tile_references references = {
    .base = &(struct pwr_tile_view){base_pixels, SIDE, SIDE, SIDE}};

static void set_up(void)
{
    if (encoder)
        return;
    encoder = pwr_tile_encoder_create();
    decoder = pwr_tile_decoder_create();
    references.masks = pwr_mask_table_create();
    for (uint32_t id = 0; id < 16; id++) {
        struct pwr_mask *mask = pwr_mask_create(5, 7);
        mask->id = id;
        memset(mask->coverage, (int)id * 17, 5 * 7);
        g_hash_table_insert(references.masks, GUINT_TO_POINTER(id), mask);
    }
}

static GBytes *data_of(struct pwr_encoding *encoding)
{
    GBytes *data = g_bytes_ref(encoding->data);
    pwr_release(encoding);
    return data;
}

static GBytes *encode(const struct pwr_tile_view *tile)
{
    return data_of(pwr_tile_encode(encoder, &(struct pwr_tile_source){.background = *tile}, 0));
}

static bool decode(const uint8_t *data, size_t size, struct pwr_tile_view *tile)
{
    return pwr_tile_decode(decoder, data, size, references, tile, &(struct pwr_error){0});
}

static const struct pwr_mask *mask_of(uint32_t id)
{
    return g_hash_table_lookup(references.masks, GUINT_TO_POINTER(id));
}

void fuzz_make_seeds(void)
{
    set_up();
    uint32_t pixels[SIDE * SIDE];
    struct pwr_lossy_regions lossy_regions;
    memset(&lossy_regions, 0xff, sizeof lossy_regions);
    struct pwr_glyph_placement glyphs[] = {{mask_of(5), 9, 3, 0xff102030},
                                           {mask_of(14), 42, 4, 0x80004000}};
    struct pwr_tile_source source = {
        {pixels, SIDE, SIDE, SIDE}, {glyphs, 1, 2}, .lossy_regions = &lossy_regions};
    for (uint32_t colors = 1; colors <= 4096; colors *= 4) {
        for (uint32_t i = 0; i < G_N_ELEMENTS(pixels); i++)
            pixels[i] =
                0xff000000U | (i % colors * 0x010001 + (i * i * i >> 5) % colors % 7 * 0x020103);
        fuzz_take_seed(encode(&source.background));
    }
    /* Only something like a photo, smooth with a grain, is worth a preview. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < G_N_ELEMENTS(pixels); i++)
        pixels[i] = 0xff000000U + i / SIDE * 0x030201 + (g_rand_int(random) & 0x0f0f0f);
    struct pwr_encoding *before = pwr_tile_encode(encoder, &source, 0);
    source.glyphs.count++;
    pixels[100]++;
    struct pwr_encoding *after = pwr_tile_encode(encoder, &source, 0);
    fuzz_take_seed(data_of(pwr_tile_encode_delta(encoder, &source, after, before)));
    fuzz_take_seed(data_of(pwr_tile_encode_preview(encoder, &source, after)));
    fuzz_take_seed(data_of(after));
    pwr_release(before);
    fuzz_take_seed(pwr_masks_encode(
        (struct pwr_mask_upload[]){{mask_of(6), NULL}, {mask_of(5), mask_of(6)}}, 2, false));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t first_pixels[MAX_PIXELS];
    static uint32_t second_pixels[MAX_PIXELS];
    struct pwr_tile_view first = {.pixels = first_pixels, .stride = PWR_TILE_MAX_EXTENT};
    struct pwr_tile_view second = {.pixels = second_pixels, .stride = PWR_TILE_MAX_EXTENT};
    set_up();
    g_autoptr(GHashTable) masks = pwr_mask_table_create();
    pwr_masks_decode(data, size, masks, &(struct pwr_error){0});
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
