#include "codec/paint/model/image.h"

#include <math.h>
#include <string.h>

#include "codec/image/runs.h"
#include "tests/support/test.h"

static struct pwr_image *create_raw(enum pwr_image_format format, int32_t width, int32_t height,
                                    const void *bytes, struct pwr_budget *budget,
                                    struct pwr_error *error)
{
    g_autoptr(GBytes) data =
        g_bytes_new(bytes, (size_t)width * height * (format == PWR_IMAGE_ALPHA ? 1 : 4));
    return pwr_image_create(&(struct pwr_image_params){format, width, height, data, 1 << 16},
                            budget, error);
}

static struct pwr_image *decode_raw(enum pwr_image_format format, int32_t width, int32_t height,
                                    const void *bytes)
{
    struct pwr_error error = {0};
    struct pwr_image *image = create_raw(format, width, height, bytes, NULL, &error);
    assert_non_null(image);
    assert_true(pwr_image_decode(image, &error));
    return image;
}

static void straight_colors_are_premultiplied_to_the_nearest(void **state)
{
    (void)state;
    g_autofree uint32_t *straight = g_new(uint32_t, 256 * 256);
    for (uint32_t i = 0; i < 256 * 256; i++)
        straight[i] = (i / 256) << 24 | (i % 256) * 0x010101;
    struct pwr_image *image = decode_raw(PWR_IMAGE_RGBA_STRAIGHT, 256, 256, straight);
    for (uint32_t i = 0; i < 256 * 256; i++) {
        uint32_t alpha = i / 256;
        assert_int_equal(pwr_image_level(image, 0)->words[i],
                         alpha << 24 | lround(alpha * (i % 256) / 255.0) * 0x010101);
    }
    assert_false(image->opaque);
    pwr_release(image);
}

static void premultiplied_colors_never_exceed_their_alpha(void **state)
{
    (void)state;
    struct pwr_image *image =
        decode_raw(PWR_IMAGE_RGBA_PREMULTIPLIED, 1, 1, (uint32_t[]){0x40FF2041});
    assert_int_equal(pwr_image_level(image, 0)->words[0], 0x40402040);
    pwr_release(image);
}

static void alpha_alone_decodes_as_white(void **state)
{
    (void)state;
    struct pwr_image *image = decode_raw(PWR_IMAGE_ALPHA, 2, 1, (uint8_t[]){0x12, 0xFF});
    assert_memory_equal(pwr_image_level(image, 0)->words, ((uint32_t[]){0x12121212, ~0U}), 8);
    pwr_release(image);
}

static void one_translucent_pixel_anywhere_makes_an_image_not_opaque(void **state)
{
    (void)state;
    enum {
        COUNT = 37
    };
    for (int at = 0; at <= COUNT; at++) {
        uint32_t pixels[COUNT];
        for (int i = 0; i < COUNT; i++)
            pixels[i] = i == at ? 0xFE000000 : 0xFF000000;
        struct pwr_image *image = decode_raw(PWR_IMAGE_RGBA_STRAIGHT, COUNT, 1, pixels);
        assert_int_equal(image->opaque, at == COUNT);
        pwr_release(image);
    }
}

/* Skia's weights along a side of `extent` pixels. */
static int weight(int32_t extent, int tap)
{
    return extent == 1 ? tap == 0 : extent % 2 == 0 ? tap < 2 : 1 + tap % 2;
}

static uint8_t halved(const uint8_t *larger, int32_t width, int32_t height, int x, int y,
                      int channel)
{
    int sum = 0;
    int total = 0;
    for (int tap = 0; tap < 9; tap++) {
        int both = weight(width, tap % 3) * weight(height, tap / 3);
        if (both > 0)
            sum += both * larger[4 * ((2 * y + tap / 3) * width + 2 * x + tap % 3) + channel];
        total += both;
    }
    return (uint8_t)(sum / total);
}

static void check_level(const struct pwr_image *image, int level)
{
    const struct pwr_buffer *half = pwr_image_level(image, level);
    const uint8_t *larger = (const uint8_t *)pwr_image_level(image, level - 1)->words;
    int32_t width = pwr_image_level_extent(image->width, level);
    assert_int_equal(half->immutable_size,
                     4 * width * pwr_image_level_extent(image->height, level));
    for (int i = 0; i < (int)half->size; i++)
        assert_int_equal(((const uint8_t *)half->words)[i],
                         halved(larger, pwr_image_level_extent(image->width, level - 1),
                                pwr_image_level_extent(image->height, level - 1), i / 4 % width,
                                i / 4 / width, i % 4));
}

static void mipmaps_use_skias_filters_at_every_size(void **state)
{
    (void)state;
    enum {
        MAX_COUNT = 23
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint32_t pixels[MAX_COUNT * MAX_COUNT];
    for (int i = 0; i < MAX_COUNT * MAX_COUNT; i++)
        pixels[i] = g_rand_int(random);
    for (int i = 0; i < MAX_COUNT * MAX_COUNT; i++) {
        struct pwr_image *image =
            decode_raw(PWR_IMAGE_RGBA_STRAIGHT, 1 + i % MAX_COUNT, 1 + i / MAX_COUNT, pixels);
        int last = pwr_image_level_count(image) - 1;
        assert_int_equal(pwr_image_level(image, last)->size, 4);
        for (int level = last; level > 0; level--)
            check_level(image, level);
        pwr_release(image);
    }
}

static void *decode_and_shrink(void *image)
{
    return pwr_image_decode(image, &(struct pwr_error){0}) ? (void *)pwr_image_level(image, 5)
                                                           : NULL;
}

static void threads_share_one_decoding(void **state)
{
    (void)state;
    g_autofree uint32_t *pixels = g_new0(uint32_t, 256 * 256);
    struct pwr_image *image =
        create_raw(PWR_IMAGE_RGBA_STRAIGHT, 256, 256, pixels, NULL, &(struct pwr_error){0});
    GThread *threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = g_thread_new("decode", decode_and_shrink, image);
    for (int i = 0; i < 4; i++) {
        void *level = g_thread_join(threads[i]);
        assert_non_null(level);
        assert_ptr_equal(level, pwr_image_level(image, 5));
    }
    pwr_release(image);
}

static void the_budget_pays_for_mipmaps_before_decoding(void **state)
{
    (void)state;
    const size_t count = 256 * 256;
    const size_t least = count + 4 * count * 4 / 3;
    static const uint8_t alphas[256 * 256];
    struct pwr_budget *budget = pwr_budget_create("test", least + 8192, NULL);
    struct pwr_error error = {0};
    struct pwr_image *image = create_raw(PWR_IMAGE_ALPHA, 256, 256, alphas, budget, &error);
    assert_true(budget->used >= least);

    assert_null(create_raw(PWR_IMAGE_ALPHA, 256, 256, alphas, budget, &error));
    assert_error(&error, PWR_ERROR_BUDGET, "test budget");
    pwr_release(image);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
}

static void wrong_sizes_are_refused(void **state)
{
    (void)state;
    static const struct {
        int32_t width, height;
        enum pwr_error_code code;
        const char *words;
    } cases[] = {{0, 4, PWR_ERROR_MALFORMED, "empty"},
                 {-2, -2, PWR_ERROR_MALFORMED, "empty"},
                 {3, 1, PWR_ERROR_MALFORMED, "needs 3 bytes, not 4"},
                 {5, 1, PWR_ERROR_LIMIT, "limit of 4 pixels"},
                 {2, 2, PWR_OK, ""}};
    g_autoptr(GBytes) data = g_bytes_new("abcd", 4);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_error error = {0};
        struct pwr_image_params params = {PWR_IMAGE_ALPHA, cases[i].width, cases[i].height, data,
                                          4};
        pwr_release(pwr_image_create(&params, NULL, &error));
        assert_error(&error, cases[i].code, cases[i].words);
    }
}

static void a_rendered_image_shares_its_buffer_and_makes_it_immutable(void **state)
{
    (void)state;
    struct pwr_buffer *pixels = pwr_buffer_create(16);
    memset(pixels->words, 0xFF, 16);
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create_rendered(pixels, 2, 2, NULL, &error);
    assert_true(pwr_image_decode(image, &error));
    assert_ptr_equal(pwr_image_level(image, 0), pixels);
    assert_int_equal(pixels->immutable_size, 16);
    assert_true(image->opaque);
    pwr_release(pixels);
    assert_int_equal(pwr_image_level(image, 1)->words[0], ~0U);
    pwr_release(image);
}

static void runs_give_back_every_pixel_and_leave_out_flat_runs(void **state)
{
    (void)state;
    enum {
        MAX_COUNT = 400
    };
    uint32_t pixels[MAX_COUNT];
    for (size_t i = 0; i < MAX_COUNT; i++)
        pixels[i] = i < 100 ? 0 : i < 137 ? i : i < 390 ? 7 : 8;
    for (size_t count = 1; count <= MAX_COUNT; count++) {
        struct pwr_runs runs = pwr_runs_find(pixels, count);
        const uint32_t *next = (uint32_t *)runs.pixels->data;
        const uint32_t *lengths = (uint32_t *)runs.lengths->data;
        size_t at = 0;
        for (guint pair = 0; pair < runs.lengths->len; pair += 2) {
            for (uint32_t i = 0; i < lengths[pair] + lengths[pair + 1]; i++)
                assert_int_equal(next[MIN(i, lengths[pair] - 1)], pixels[at++]);
            next += lengths[pair];
        }
        assert_int_equal(at, count);
        assert_in_range(runs.pixels->len, 1, MAX_COUNT / 4);
        pwr_runs_finish(&runs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_colors_are_premultiplied_to_the_nearest),
        cmocka_unit_test(premultiplied_colors_never_exceed_their_alpha),
        cmocka_unit_test(alpha_alone_decodes_as_white),
        cmocka_unit_test(one_translucent_pixel_anywhere_makes_an_image_not_opaque),
        cmocka_unit_test(mipmaps_use_skias_filters_at_every_size),
        cmocka_unit_test(threads_share_one_decoding),
        cmocka_unit_test(the_budget_pays_for_mipmaps_before_decoding),
        cmocka_unit_test(wrong_sizes_are_refused),
        cmocka_unit_test(a_rendered_image_shares_its_buffer_and_makes_it_immutable),
        cmocka_unit_test(runs_give_back_every_pixel_and_leave_out_flat_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
