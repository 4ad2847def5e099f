#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

#include "codec/image/png_rows.h"
#include "tests/support/codec/image_files.h"
#include "tests/support/test.h"

enum {
    PAETH = 4,
    ANY_FILTER = -1
};

static void add_word(GByteArray *file, uint32_t word)
{
    g_byte_array_append(file, (uint8_t *)&(uint32_t){GUINT32_TO_BE(word)}, 4);
}

static void add_chunk(GByteArray *file, const char *type, const uint8_t *data, uint32_t size)
{
    add_word(file, size);
    g_byte_array_append(file, (const uint8_t *)type, 4);
    g_byte_array_append(file, data, size);
    add_word(file, crc32_gzip_refl(0, file->data + file->len - size - 4, size + 4));
}

/* Random filtered bytes below `range`, where a small range makes ties, in chunks of any size. */
static GBytes *random_png(GRand *random, const struct pwr_png_rows *shape, int filter, int range)
{
    uint32_t stride = 1 + shape->width * shape->channels, size = stride * shape->height;
    g_autofree uint8_t *rows = g_malloc(size);
    for (uint32_t i = 0; i < size; i++)
        rows[i] = (uint8_t)g_rand_int_range(random, 0, range);
    for (uint32_t i = 0; i < size; i += stride)
        rows[i] = (uint8_t)(filter == ANY_FILTER ? g_rand_int_range(random, 0, 5) : filter);

    g_autofree uint8_t *packed = g_malloc(2 * size + 1024);
    g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
    isal_deflate_stateless_init(stream);
    stream->next_in = rows;
    stream->avail_in = size;
    stream->next_out = packed;
    stream->avail_out = 2 * size + 1024;
    stream->gzip_flag = IGZIP_ZLIB;
    assert_int_equal(isal_deflate_stateless(stream), COMP_OK);

    GByteArray *file = g_byte_array_append(g_byte_array_new(), (uint8_t *)"\x89PNG\r\n\x1A\n", 8);
    uint8_t header[13] = {[8] = 8, [9] = shape->channels == 4 ? 6 : 2};
    memcpy(header, (uint32_t[]){GUINT32_TO_BE(shape->width), GUINT32_TO_BE(shape->height)}, 8);
    add_chunk(file, "IHDR", header, sizeof header);
    add_chunk(file, "gAMA", (uint8_t[]){0, 0, 0xB1, 0x8F}, 4);
    for (uint32_t at = 0, length; at < stream->total_out; at += length) {
        length = g_rand_int_range(random, 1, at < 16 ? 4 : 9000);
        add_chunk(file, "IDAT", packed + at, MIN(length, stream->total_out - at));
    }
    add_chunk(file, "IEND", header, 0);
    return g_byte_array_free_to_bytes(file);
}

static void assert_same_as_libspng(GRand *random, struct pwr_png_rows rows, int filter, int range)
{
    g_autoptr(GBytes) file = random_png(random, &rows, filter, range);
    rows.file = g_bytes_get_data(file, &rows.size);
    g_autofree uint32_t *expected = read_png_pixels(file, &rows.width, &rows.height);
    g_autofree uint32_t *actual = g_new(uint32_t, rows.width * rows.height);
    assert_true(pwr_png_rows_decode(&rows, actual));
    assert_memory_equal(actual, expected, sizeof *actual * rows.width * rows.height);
}

static void any_mix_of_filters_decodes_as_in_libspng(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < 400; i++) {
        struct pwr_png_rows rows = {
            .width = 1 + i % 10, .height = 1 + i / 10 % 10, .channels = 3 + i / 100 % 2};
        assert_same_as_libspng(random, rows, ANY_FILTER, i < 200 ? 256 : 3);
    }
}

static void an_image_of_many_strips_decodes_as_in_libspng(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct pwr_png_rows square = {.width = 501, .height = 403, .channels = 4};
    struct pwr_png_rows wide = {.width = PWR_PNG_ROWS_MAX_WIDTH, .height = 9, .channels = 3};
    assert_same_as_libspng(random, square, PAETH, 256);
    assert_same_as_libspng(random, square, PAETH, 4);
    assert_same_as_libspng(random, wide, ANY_FILTER, 256);
}

static void a_damaged_file_is_not_decoded(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint32_t pixels[20 * 21];
    struct pwr_png_rows rows = {.width = 20, .height = 20, .channels = 4};
    g_autoptr(GBytes) unknown_filter = random_png(random, &rows, PAETH + 1, 256);
    rows.file = g_bytes_get_data(unknown_filter, &rows.size);
    assert_false(pwr_png_rows_decode(&rows, pixels));

    g_autofree uint8_t *file = g_bytes_unref_to_data(random_png(random, &rows, 0, 256), &rows.size);
    rows.file = file;
    assert_true(pwr_png_rows_decode(&rows, pixels));
    struct pwr_png_rows taller = rows, cut = rows;
    taller.height++;
    cut.size /= 2;
    assert_false(pwr_png_rows_decode(&taller, pixels));
    assert_false(pwr_png_rows_decode(&cut, pixels));
    file[rows.size / 2] ^= 1;
    assert_false(pwr_png_rows_decode(&rows, pixels));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mix_of_filters_decodes_as_in_libspng),
        cmocka_unit_test(an_image_of_many_strips_decodes_as_in_libspng),
        cmocka_unit_test(a_damaged_file_is_not_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
