#include "codec/tile/tile.h"

#include <string.h>
#include <zstd.h>

#include "tests/support/test.h"

enum {
    EXTENT = PWR_TILE_MOST_EXTENT,
    SOLID = 0,
    PALETTE,
    COLOR,
    PLANAR,
};

static uint32_t original[EXTENT * EXTENT];
static uint32_t decoded[EXTENT * EXTENT];

static bool decode(const uint8_t *data, size_t size, struct pwr_tile_view *view,
                   struct pwr_error *error)
{
    struct pwr_tile_decoder *decoder = pwr_tile_decoder_create();
    *view = (struct pwr_tile_view){.pixels = decoded, .stride = EXTENT};
    bool decodable = pwr_tile_decode(decoder, data, size, view, error);
    pwr_tile_decoder_destroy(decoder);
    return decodable;
}

static uint32_t sample(GRand *random, int kind, int32_t x, int32_t y)
{
    switch (kind) {
    case SOLID:
        return 0x80402010;
    case PALETTE:
        return g_rand_int_range(random, 0, 9) ? 0xFFFFFFFF
                                              : 0x01010101U * g_rand_int_range(random, 0, 255);
    case COLOR:
        return g_rand_int(random);
    default:
        return (uint32_t)(x | y << 8 | (x + y) / 2 << 16) | (uint32_t)(255 - y / 9) << 24;
    }
}

static GBytes *encode_sample(GRand *random, int kind, int32_t width, int32_t height)
{
    for (int32_t y = 0; y < height; y++) {
        bool repeat = y > 0 && g_rand_int_range(random, 0, 4) == 0;
        for (int32_t x = 0; x < width; x++)
            original[y * EXTENT + x] =
                repeat ? original[(y - 1) * EXTENT + x] : sample(random, kind, x, y);
    }
    struct pwr_tile_encoder *encoder = pwr_tile_encoder_create();
    GBytes *data =
        pwr_tile_encode(encoder, &(struct pwr_tile_view){original, width, height, EXTENT});
    pwr_tile_encoder_destroy(encoder);
    return data;
}

static void every_mode_round_trips_at_any_size(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(1);
    for (int round = 0; round < 160; round++) {
        bool whole = round < 4;
        int32_t most = round % 8 < 4 ? EXTENT : 12;
        int32_t width = whole ? EXTENT : g_rand_int_range(random, 1, most + 1);
        int32_t height = whole ? EXTENT : g_rand_int_range(random, 1, most + 1);
        GBytes *data = encode_sample(random, round % 4, width, height);
        size_t size;
        const uint8_t *bytes = g_bytes_get_data(data, &size);
        if (whole)
            assert_int_equal(bytes[0], round);

        struct pwr_tile_view view;
        struct pwr_error error = {0};
        assert_true(decode(bytes, size, &view, &error));
        assert_int_equal(view.width, width);
        assert_int_equal(view.height, height);
        for (int32_t y = 0; y < height; y++)
            assert_memory_equal(decoded + y * EXTENT, original + y * EXTENT, width * 4);
        g_bytes_unref(data);
    }
    g_rand_free(random);
}

static bool decode_body(uint8_t mode, int32_t width, int32_t height, const uint8_t *body,
                        size_t size, struct pwr_error *error)
{
    uint8_t data[512] = {mode, width - 1, height - 1};
    struct pwr_tile_view view;
    return decode(data, 3 + ZSTD_compress(data + 3, sizeof data - 3, body, size, 1), &view, error);
}

static void bands_are_stored_column_by_column(void **state)
{
    (void)state;
    /* Row 2 repeats row 1, so the bands are rows 0 to 1 and row 3. */
    const uint8_t body[] = {1 << 2, 2, 10, 0, 0, 0, 20, 0, 0, 0, 30, 0, 0, 0, 0, 1, 2, 0, 2, 1};
    const uint32_t expected[4][2] = {{10, 30}, {20, 10}, {20, 10}, {30, 20}};
    struct pwr_error error = {0};
    assert_true(decode_body(PALETTE, 2, 4, body, sizeof body, &error));
    for (int y = 0; y < 4; y++)
        assert_memory_equal(decoded + y * EXTENT, expected[y], sizeof expected[y]);
}

static void planes_are_predicted_from_left_and_above(void **state)
{
    (void)state;
    const uint8_t body[] = {1, 0, 0, 0, 10, 1, 2, 3, 255, 0, 0, 0, 255, 0, 0, 2};
    /* Green is 10, 11, 12 and 3 + 12 + 11 - 10. Red is one more, and blue one less. */
    const uint32_t expected[2][2] = {{0xFF090A0B, 0xFF0A0B0C}, {0xFF0B0C0D, 0x010F1011}};
    struct pwr_error error = {0};
    assert_true(decode_body(PLANAR, 2, 2, body, sizeof body, &error));
    for (int y = 0; y < 2; y++)
        assert_memory_equal(decoded + y * EXTENT, expected[y], sizeof expected[y]);
}

static void a_body_of_the_wrong_length_or_mode_is_refused(void **state)
{
    (void)state;
    static const struct {
        uint8_t mode, mask;
        size_t size;
    } cases[] = {{PALETTE, 0, 9}, {PALETTE, 0, 11}, {PALETTE, 1, 8},
                 {PALETTE, 0, 0}, {COLOR, 0, 16},   {COLOR, 0, 18},
                 {COLOR, 1, 9},   {PLANAR, 0, 15},  {PLANAR, 0, 17}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const uint8_t body[32] = {cases[i].mask};
        struct pwr_error error = {0};
        assert_false(decode_body(cases[i].mode, 2, 2, body, cases[i].size, &error));
        assert_error(&error, PWR_ERROR_MALFORMED, "do not fit");
    }
    struct pwr_error error = {0};
    assert_false(decode_body(200, 2, 2, (const uint8_t[1]){0}, 1, &error));
    assert_error(&error, PWR_ERROR_UNSUPPORTED, "mode 200");
}

static void a_cut_tile_is_an_error_and_a_damaged_one_never_a_crash(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(2);
    for (int round = 0; round < 400; round++) {
        size_t size;
        uint8_t *bytes = g_bytes_unref_to_data(encode_sample(random, round % 4, 40, 30), &size);
        struct pwr_tile_view view;
        struct pwr_error error = {0};
        assert_false(decode(bytes, g_rand_int_range(random, 0, (int32_t)size), &view, &error));

        error = (struct pwr_error){0};
        bytes[g_rand_int_range(random, 0, round % 8 < 4 ? 3 : (int32_t)size)] ^= 1 << round % 7;
        bool decodable = decode(bytes, size, &view, &error);
        assert_int_equal(decodable, error.code == PWR_OK);
        g_free(bytes);
    }
    g_rand_free(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_round_trips_at_any_size),
        cmocka_unit_test(bands_are_stored_column_by_column),
        cmocka_unit_test(planes_are_predicted_from_left_and_above),
        cmocka_unit_test(a_body_of_the_wrong_length_or_mode_is_refused),
        cmocka_unit_test(a_cut_tile_is_an_error_and_a_damaged_one_never_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
