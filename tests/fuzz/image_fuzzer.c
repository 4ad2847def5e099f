/* A PNG, JPEG or WebP file, decoded down to its last mipmap. */
#include "codec/paint/image.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/image_files.h"

#define SIDE 9

static void add_file(GBytes *file)
{
    fuzz_add_seed(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_bytes_unref(file);
}

void fuzz_make_seeds(void)
{
    uint32_t samples[2 * SIDE * SIDE];
    for (uint32_t i = 0; i < G_N_ELEMENTS(samples); i++)
        samples[i] = i * 0x9e3779b1U;
    for (int variant = 0; variant < 8; variant++) {
        struct image_metadata metadata = {.orientation = variant, .big_endian_exif = variant & 1};
        add_file(make_png(&(struct png_file){SIDE, SIDE, variant & 6, variant & 1 ? 16 : 8, samples,
                                             .interlaced = variant & 2, .metadata = metadata}));
        add_file(make_jpeg(&(struct jpeg_file){SIDE, SIDE, variant / 2, (uint8_t *)samples,
                                               variant & 1, metadata}));
        add_file(make_webp(samples, SIDE, SIDE, metadata));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    struct pwr_image_params params = {
        .format = PWR_IMAGE_ENCODED, .data = file, .most_pixels = 1 << 20};
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create(&params, NULL, &error);
    if (image && pwr_image_decode(image, &error))
        pwr_image_level(image, pwr_image_level_count(image) - 1);
    pwr_release(image);
    return 0;
}
