#include "codec/image/png_writer.h"

#include <math.h>

#include "tests/support/codec/image_files.h"
#include "tests/support/test.h"

static bool append(void *file, const void *bytes, size_t size, struct pwr_error *error)
{
    (void)error;
    g_byte_array_append(file, bytes, (guint)size);
    return true;
}

/* Writes the rows `step` at a time, and returns what libspng reads back. */
static uint32_t *round_trip(const uint32_t *pixels, int32_t width, int32_t height, size_t stride,
                            int32_t step)
{
    GByteArray *bytes = g_byte_array_new();
    struct pwr_png_writer *writer =
        pwr_png_writer_create(&(struct pwr_png_writer_params){width, height, append, bytes});
    for (int32_t y = 0; y < height; y += step)
        assert_true(pwr_png_writer_add_rows(writer, pixels + y * stride, stride,
                                            MIN(step, height - y), &(struct pwr_error){0}));
    pwr_png_writer_destroy(writer);

    g_autoptr(GBytes) file = g_byte_array_free_to_bytes(bytes);
    uint32_t size[2];
    uint32_t *result = read_png_pixels(file, &size[0], &size[1]);
    assert_int_equal(size[0], width);
    assert_int_equal(size[1], height);
    return result;
}

static uint32_t *opaque_noise(size_t count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint32_t *pixels = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        pixels[i] = g_rand_int(random) | 0xFF000000;
    return pixels;
}

static void opaque_pixels_come_back_at_any_shape(void **state)
{
    (void)state;
    static const int32_t shapes[][3] = {{1, 1, 1}, {3, 70000, 999}, {70001, 3, 1}, {517, 400, 256}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        size_t width = (size_t)shapes[i][0];
        size_t stride = width + 5;
        g_autofree uint32_t *pixels = opaque_noise(stride * shapes[i][1]);
        g_autofree uint32_t *read =
            round_trip(pixels, shapes[i][0], shapes[i][1], stride, shapes[i][2]);
        for (int32_t y = 0; y < shapes[i][1]; y++)
            assert_memory_equal(read + y * width, pixels + y * stride, 4 * width);
    }
}

static void colors_are_divided_by_alpha_to_the_nearest(void **state)
{
    (void)state;
    g_autofree uint32_t *pixels = g_new(uint32_t, 256 * 256);
    for (uint32_t i = 0; i < 256 * 256; i++)
        pixels[i] = (i / 256) << 24 | MIN(i % 256, i / 256) * 0x010101;
    g_autofree uint32_t *read = round_trip(pixels, 256, 256, 256, 256);
    for (uint32_t i = 0; i < 256 * 256; i++) {
        uint32_t alpha = i / 256;
        long straight = alpha ? lround(255.0 * MIN(i % 256, alpha) / alpha) : 0;
        assert_int_equal(read[i], alpha << 24 | straight * 0x010101);
    }
}

static bool fill_up(void *room, const void *bytes, size_t size, struct pwr_error *error)
{
    (void)bytes;
    *(ptrdiff_t *)room -= (ptrdiff_t)size;
    return *(ptrdiff_t *)room >= 0 || pwr_fail(error, PWR_ERROR_SYSTEM, "the disk is full");
}

static void bytes_flow_before_the_last_row_and_a_failure_stops_them(void **state)
{
    (void)state;
    g_autofree uint32_t *pixels = opaque_noise((size_t)1000 * 500);
    ptrdiff_t room = 100000;
    struct pwr_png_writer *writer =
        pwr_png_writer_create(&(struct pwr_png_writer_params){1000, 100000, fill_up, &room});
    struct pwr_error error = {0};
    assert_false(pwr_png_writer_add_rows(writer, pixels, 1000, 500, &error));
    assert_error(&error, PWR_ERROR_SYSTEM, "disk is full");
    pwr_png_writer_destroy(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opaque_pixels_come_back_at_any_shape),
        cmocka_unit_test(colors_are_divided_by_alpha_to_the_nearest),
        cmocka_unit_test(bytes_flow_before_the_last_row_and_a_failure_stops_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
