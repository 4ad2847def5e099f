/* A PNG, JPEG or WebP file, decoded down to its last mipmap. */
#include <isa-l/crc.h>
#include <webp/encode.h>

#include "codec/paint/model/image.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/codec/color_profiles.h"
#include "tests/support/codec/image_files.h"

#define SIDE 9

static void add_each_format(const uint32_t *samples, int variant, GBytes *profile)
{
    struct image_metadata metadata = {profile, variant, .big_endian_exif = variant & 1};
    fuzz_take_seed(make_png(&(struct png_file){SIDE, SIDE, variant & 6, variant & 1 ? 16 : 8,
                                               samples, .interlaced = variant & 2,
                                               .gamma = variant / 8.0, .metadata = metadata}));
    fuzz_take_seed(make_jpeg(
        &(struct jpeg_file){SIDE, SIDE, variant / 2, (uint8_t *)samples, variant & 1, metadata}));
    fuzz_take_seed(make_webp(samples, SIDE, SIDE, metadata));
}

void fuzz_make_seeds(void)
{
    uint32_t samples[2 * SIDE * SIDE];
    for (uint32_t i = 0; i < G_N_ELEMENTS(samples); i++)
        samples[i] = i * 0x9e3779b1U;
    uint8_t *lossy;
    size_t size = WebPEncodeRGBA((uint8_t *)samples, SIDE, SIDE, 4 * SIDE, 50, &lossy);
    fuzz_take_seed(g_bytes_new_with_free_func(lossy, size, WebPFree, lossy));
    fuzz_take_seed(make_png(&(struct png_file){SIDE, SIDE, 3, 4, samples, .palette = samples,
                                               .palette_size = 16, .text_size = 100}));

    GBytes *profiles[] = {make_linear_profile(false), make_linear_profile(true),
                          make_press_profile(), make_srgb_profile(), NULL};
    /* In an order in which the first few have every kind of file and of profile. */
    for (size_t i = 0; i < 8 * G_N_ELEMENTS(profiles); i++)
        add_each_format(samples, (int)(i % 8), profiles[i % G_N_ELEMENTS(profiles)]);
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++)
        g_bytes_unref(profiles[i]);
}

/* A PNG decoder reads no chunk whose checksum is wrong. */
static void mend_checksums(uint8_t *png, size_t size)
{
    const size_t framing = 3 * sizeof(uint32_t); /* length, type and checksum */
    uint32_t length;
    for (size_t offset = 8; offset + framing <= size; offset += framing + length) {
        memcpy(&length, png + offset, sizeof length);
        length = GUINT32_FROM_BE(length);
        if (length > size - offset - framing)
            return;
        uint32_t checksum = GUINT32_TO_BE(crc32_gzip_refl(0, png + offset + 4, 4 + length));
        memcpy(png + offset + 8 + length, &checksum, sizeof checksum);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    /* Lengths and offsets tie the parts of a file together, so most changes move nothing. */
    size_t start = size ? seed % size : 0;
    size_t length = MIN(size - start, 8);
    if (length > 0 && seed % 3)
        LLVMFuzzerMutate(data + start, length, length);
    else
        size = LLVMFuzzerMutate(data, size, max_size);
    if (size > 0 && data[0] == 0x89)
        mend_checksums(data, size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    struct pwr_image_params params = {
        .format = PWR_IMAGE_ENCODED, .data = file, .max_pixels = 1 << 20};
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create(&params, NULL, &error);
    if (image && pwr_image_decode(image, &error))
        pwr_image_level(image, pwr_image_level_count(image) - 1);
    pwr_release(image);
    return 0;
}
