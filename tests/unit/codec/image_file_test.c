#include <math.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>

#include "codec/paint/model/image.h"
#include "tests/support/codec/color_profiles.h"
#include "tests/support/codec/image_files.h"
#include "tests/support/test.h"

#define PIXEL(red, green, blue, alpha)                                                             \
    ((uint32_t)(red) | (uint32_t)(green) << 8 | (uint32_t)(blue) << 16 | (uint32_t)(alpha) << 24)
#define GREY(level) PIXEL(level, level, level, 255)

/* These take the reference to `file`. */
static struct pwr_image *try_decode(GBytes *file, struct pwr_budget *budget,
                                    struct pwr_error *error)
{
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){.data = file, .max_pixels = 1 << 24}, budget, error);
    g_bytes_unref(file);
    if (image && pwr_image_decode(image, error))
        return image;
    pwr_release(image);
    return NULL;
}

static void assert_refused(GBytes *file, enum pwr_error_code code, const char *words)
{
    struct pwr_error error = {0};
    assert_null(try_decode(file, NULL, &error));
    assert_error(&error, code, words);
}

static struct pwr_image *decode(GBytes *file)
{
    struct pwr_error error = {0};
    struct pwr_image *image = try_decode(file, NULL, &error);
    assert_string_equal(error.message, "");
    return image;
}

/* Compares the first `count` pixels. */
static void assert_pixels(GBytes *file, const uint32_t *expected, size_t count, int tolerance)
{
    struct pwr_image *image = decode(file);
    const uint32_t *actual = pwr_image_level(image, 0)->words;
    for (size_t i = 0; i < 4 * count; i++) {
        if (abs(((const uint8_t *)actual)[i] - ((const uint8_t *)expected)[i]) > tolerance)
            fail_msg("pixel %zu is %08x, not %08x", i / 4, actual[i / 4], expected[i / 4]);
    }
    pwr_release(image);
}

static GBytes *one_pixel_png(uint8_t color_type, uint8_t bit_depth, const void *samples,
                             GBytes *profile)
{
    return make_png(
        &(struct png_file){1, 1, color_type, bit_depth, samples, .metadata = {.profile = profile}});
}

static GBytes *flat_jpeg(enum jpeg_kind kind, uint32_t sample, int scan_count, GBytes *profile)
{
    uint32_t samples[16 * 16];
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        samples[i] = sample;
    return make_jpeg(
        &(struct jpeg_file){16, 16, kind, (uint8_t *)samples, scan_count, {.profile = profile}});
}

static void every_kind_of_png_sample_decodes(void **state)
{
    (void)state;
    const struct {
        uint32_t color_type, bit_depth;
        const void *samples;
        uint32_t expected;
    } cases[] = {
        {SPNG_COLOR_TYPE_GRAYSCALE, 1, (uint8_t[]){0x80}, GREY(255)},
        {SPNG_COLOR_TYPE_GRAYSCALE, 2, (uint8_t[]){0x80}, GREY(170)},
        {SPNG_COLOR_TYPE_GRAYSCALE, 8, (uint8_t[]){77}, GREY(77)},
        {SPNG_COLOR_TYPE_GRAYSCALE, 16, (uint16_t[]){77 * 257 + 100}, GREY(77)},
        {SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, 8, (uint8_t[]){200, 51}, PIXEL(40, 40, 40, 51)},
        {SPNG_COLOR_TYPE_TRUECOLOR, 8, (uint8_t[]){1, 2, 3}, PIXEL(1, 2, 3, 255)},
        {SPNG_COLOR_TYPE_TRUECOLOR, 16, (uint16_t[]){300, 2570, 65535}, PIXEL(1, 10, 255, 255)},
        {SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 8, (uint8_t[]){5, 10, 255, 51}, PIXEL(1, 2, 51, 51)},
        {SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 16, (uint16_t[]){65535, 0, 2570, 51 * 257},
         PIXEL(51, 0, 2, 51)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_pixels(
            one_pixel_png(cases[i].color_type, cases[i].bit_depth, cases[i].samples, NULL),
            &cases[i].expected, 1, 0);
}

static void a_palette_keeps_its_transparency(void **state)
{
    (void)state;
    const uint32_t palette[] = {PIXEL(9, 8, 7, 255), PIXEL(255, 0, 100, 51)};
    assert_pixels(make_png(&(struct png_file){2, 1, SPNG_COLOR_TYPE_INDEXED, 4, (uint8_t[]){0x10},
                                              .palette = palette, .palette_size = 2}),
                  (uint32_t[]){PIXEL(51, 0, 20, 51), palette[0]}, 2, 0);
}

enum {
    NOISE_SIDE = 45,
    NOISE_COUNT = NOISE_SIDE * NOISE_SIDE
};

static const uint32_t *noise(void)
{
    static uint32_t pixels[NOISE_COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < NOISE_COUNT; i++)
        pixels[i] = g_rand_int(random) | PIXEL(0, 0, 0, 255);
    return pixels;
}

static GBytes *noise_png(bool interlaced)
{
    return make_png(&(struct png_file){NOISE_SIDE, NOISE_SIDE, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 8,
                                       noise(), .interlaced = interlaced});
}

static GBytes *noise_jpeg(int scan_count)
{
    return make_jpeg(&(struct jpeg_file){NOISE_SIDE, NOISE_SIDE, JPEG_FILE_RGB,
                                         (const uint8_t *)noise(), .scan_count = scan_count});
}

static GBytes *noise_webp(void)
{
    return make_webp(noise(), NOISE_SIDE, NOISE_SIDE, (struct image_metadata){0});
}

static void lossless_files_give_back_their_pixels(void **state)
{
    (void)state;
    assert_pixels(noise_png(false), noise(), NOISE_COUNT, 0);
    assert_pixels(noise_png(true), noise(), NOISE_COUNT, 0);
    assert_pixels(noise_webp(), noise(), NOISE_COUNT, 0);
    assert_pixels(make_webp((uint32_t[]){PIXEL(255, 0, 100, 51)}, 1, 1, (struct image_metadata){0}),
                  (uint32_t[]){PIXEL(51, 0, 20, 51)}, 1, 0);
}

static void every_kind_of_jpeg_decodes(void **state)
{
    (void)state;
    const uint32_t color = PIXEL(200, 100, 50, 255);
    const uint32_t inverted_ink = PIXEL(250, 125, 62, 204);
    for (int scans = 0; scans < 2; scans++) {
        assert_pixels(flat_jpeg(JPEG_FILE_RGB, color, scans, NULL), &color, 1, 1);
        assert_pixels(flat_jpeg(JPEG_FILE_GREY, 0x4D4D4D4D, scans, NULL), &(uint32_t){GREY(77)}, 1,
                      1);
        assert_pixels(flat_jpeg(JPEG_FILE_CMYK, inverted_ink, scans, NULL), &color, 1, 1);
        assert_pixels(flat_jpeg(JPEG_FILE_YCCK, inverted_ink, scans, NULL), &color, 1, 1);
    }
}

static void each_orientation_turns_the_picture_as_exif_says(void **state)
{
    (void)state;
    /* The stored rows are 1 2 3 and 4 5 6. */
    static const char *const shown[] = {"123456", "321654", "654321", "456123",
                                        "142536", "415263", "635241", "362514"};
    uint8_t greys[6];
    uint32_t stored[6];
    for (int i = 0; i < 6; i++) {
        greys[i] = (uint8_t)(40 * (i + 1));
        stored[i] = GREY(greys[i]);
    }
    for (int orientation = 1; orientation <= 8; orientation++) {
        uint32_t expected[6];
        for (int i = 0; i < 6; i++)
            expected[i] = stored[shown[orientation - 1][i] - '1'];
        struct image_metadata exif = {.orientation = orientation,
                                      .big_endian_exif = orientation % 3};
        GBytes *files[] = {make_jpeg(&(struct jpeg_file){3, 2, JPEG_FILE_GREY, greys, 0, exif}),
                           make_png(&(struct png_file){3, 2, SPNG_COLOR_TYPE_GRAYSCALE, 8, greys,
                                                       .metadata = exif})};
        /* Chromium ignores it in WebP. */
        assert_pixels(make_webp(stored, 3, 2, exif), stored, 6, 2);
        for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
            struct pwr_image *image = decode(g_bytes_ref(files[i]));
            assert_int_equal(image->width, orientation < 5 ? 3 : 2);
            pwr_release(image);
            assert_pixels(files[i], expected, 6, 2);
        }
    }
}

static long to_srgb(double linear)
{
    return lround(255 *
                  (linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

static void profiles_convert_to_srgb_in_every_format(void **state)
{
    (void)state;
    g_autoptr(GBytes) profile = make_linear_profile(false);
    const uint32_t stored = PIXEL(204, 102, 51, 255);
    const uint32_t expected = PIXEL(to_srgb(0.2), to_srgb(0.4), to_srgb(0.8), 255);
    assert_pixels(one_pixel_png(SPNG_COLOR_TYPE_TRUECOLOR, 8, &stored, profile), &expected, 1, 1);
    assert_pixels(flat_jpeg(JPEG_FILE_RGB, stored, 0, profile), &expected, 1, 2);
    assert_pixels(make_webp(&stored, 1, 1, (struct image_metadata){.profile = profile}), &expected,
                  1, 1);
    assert_pixels(
        one_pixel_png(SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 8, (uint8_t[]){255, 0, 0, 51}, profile),
        &(uint32_t){PIXEL(0, 0, 51, 51)}, 1, 1);
}

static void grey_profiles_and_gamma_convert_too(void **state)
{
    (void)state;
    g_autoptr(GBytes) profile = make_linear_profile(true);
    const uint32_t expected = GREY(to_srgb(0.2));
    const uint8_t fifth = 51;
    assert_pixels(flat_jpeg(JPEG_FILE_GREY, fifth * 0x01010101U, 0, profile), &expected, 1, 1);
    assert_pixels(
        one_pixel_png(SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, 8, (uint8_t[]){fifth, 51}, profile),
        &(uint32_t){PIXEL(25, 25, 25, 51)}, 1, 1);
    assert_pixels(
        make_png(&(struct png_file){1, 1, SPNG_COLOR_TYPE_GRAYSCALE, 8, &fifth, .gamma = 1}),
        &expected, 1, 1);
}

static void a_linear_16_bit_file_keeps_its_darks(void **state)
{
    (void)state;
    g_autoptr(GBytes) profile = make_linear_profile(false);
    for (uint16_t level = 20; level < 4000; level *= 3)
        assert_pixels(one_pixel_png(SPNG_COLOR_TYPE_TRUECOLOR, 16,
                                    (uint16_t[]){level, level, level}, profile),
                      &(uint32_t){GREY(to_srgb(level / 65535.0))}, 1, 1);
}

static void a_cmyk_profile_decides_what_ink_looks_like(void **state)
{
    (void)state;
    g_autoptr(GBytes) profile = make_press_profile();

    const uint32_t full_cyan = PIXEL(0, 255, 255, 255);
    assert_pixels(flat_jpeg(JPEG_FILE_CMYK, full_cyan, 0, profile),
                  &(uint32_t){GREY(to_srgb(pow((75 + 16) / 116.0, 3)))}, 1, 2);
}

static void srgb_and_damaged_profiles_change_nothing(void **state)
{
    (void)state;
    GBytes *profiles[] = {make_srgb_profile(), g_bytes_new(noise(), 500)};
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        assert_pixels(make_webp(noise(), NOISE_SIDE, NOISE_SIDE,
                                (struct image_metadata){.profile = profiles[i]}),
                      noise(), NOISE_COUNT, 0);
        g_bytes_unref(profiles[i]);
    }
}

static void a_file_that_lacks_any_of_its_pixels_is_refused(void **state)
{
    (void)state;
    GBytes *files[] = {noise_png(false), noise_png(true), noise_jpeg(0), noise_jpeg(1),
                       noise_webp()};
    const size_t signature = 12;
    const size_t trailer = 24; /* checksums and end markers */
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        for (size_t size = signature; size < g_bytes_get_size(files[i]) - trailer; size += 13)
            assert_refused(g_bytes_new(g_bytes_get_data(files[i], NULL), size), PWR_ERROR_MALFORMED,
                           "truncated");
        g_bytes_unref(files[i]);
    }
}

static void a_png_with_a_wrong_sum_after_its_pixels_is_refused(void **state)
{
    (void)state;
    const size_t end_chunk = 12;
    for (int interlaced = 0; interlaced <= 1; interlaced++) {
        GByteArray *file = g_bytes_unref_to_array(noise_png(interlaced));
        file->data[file->len - end_chunk - 1] ^= 1;
        assert_refused(g_byte_array_free_to_bytes(file), PWR_ERROR_MALFORMED, "checksum");
    }
}

static void other_files_are_refused_by_what_they_are_not(void **state)
{
    (void)state;
    assert_refused(g_bytes_new("GIF89a\1\0\1\0\0\0\0", 13), PWR_ERROR_UNSUPPORTED,
                   "PNG, JPEG or WebP");
    assert_refused(g_bytes_new(NULL, 0), PWR_ERROR_UNSUPPORTED, "PNG, JPEG or WebP");
}

static void small_files_that_would_cost_much_are_refused(void **state)
{
    (void)state;
    pwr_release(decode(flat_jpeg(JPEG_FILE_GREY, 0, 100, NULL)));
    assert_refused(flat_jpeg(JPEG_FILE_GREY, 0, 101, NULL), PWR_ERROR_LIMIT, "100 scans");

    struct png_file png = {1, 1, SPNG_COLOR_TYPE_GRAYSCALE, 8, "", .text_size = 8 << 20};
    pwr_release(decode(make_png(&png)));
    png.text_size++;
    assert_refused(make_png(&png), PWR_ERROR_LIMIT, "metadata");
}

static void working_memory_is_charged_only_while_decoding(void **state)
{
    (void)state;
    struct pwr_budget *budget = pwr_budget_create("test", SIZE_MAX, NULL);
    struct pwr_error error = {0};
    struct pwr_image *image = try_decode(noise_jpeg(1), budget, &error);
    budget->limit = budget->used;
    pwr_release(image);
    assert_int_equal(budget->used, 0);

    assert_null(try_decode(noise_jpeg(1), budget, &error));
    assert_error(&error, PWR_ERROR_BUDGET, "test budget");
    pwr_release(budget);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_sample_decodes),
        cmocka_unit_test(a_palette_keeps_its_transparency),
        cmocka_unit_test(lossless_files_give_back_their_pixels),
        cmocka_unit_test(every_kind_of_jpeg_decodes),
        cmocka_unit_test(each_orientation_turns_the_picture_as_exif_says),
        cmocka_unit_test(profiles_convert_to_srgb_in_every_format),
        cmocka_unit_test(grey_profiles_and_gamma_convert_too),
        cmocka_unit_test(a_linear_16_bit_file_keeps_its_darks),
        cmocka_unit_test(a_cmyk_profile_decides_what_ink_looks_like),
        cmocka_unit_test(srgb_and_damaged_profiles_change_nothing),
        cmocka_unit_test(a_file_that_lacks_any_of_its_pixels_is_refused),
        cmocka_unit_test(a_png_with_a_wrong_sum_after_its_pixels_is_refused),
        cmocka_unit_test(other_files_are_refused_by_what_they_are_not),
        cmocka_unit_test(small_files_that_would_cost_much_are_refused),
        cmocka_unit_test(working_memory_is_charged_only_while_decoding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
