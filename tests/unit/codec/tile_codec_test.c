#include "codec/tile/tile.h"

#include <math.h>
#include <string.h>
#include <zstd.h>

#include "tests/support/codec/tile_samples.h"
#include "tests/support/test.h"

enum {
    EXTENT = PWR_TILE_MAX_EXTENT,
    SOLID = 0,
    PALETTE,
    COLOR,
    PLANAR,
    LOSSY,
    GLYPHS,
    DELTA,
};

static struct pwr_tile_encoder *encoder;
static struct pwr_tile_decoder *decoder;
static struct pwr_tile_references references;
static uint32_t decoded[EXTENT * EXTENT];

static bool decode(const uint8_t *data, size_t size, struct pwr_tile_view *view,
                   struct pwr_error *error)
{
    *view = (struct pwr_tile_view){.pixels = decoded, .stride = EXTENT};
    return pwr_tile_decode(decoder, data, size, references, view, error);
}

static uint8_t mode_of(const struct pwr_encoding *encoding)
{
    return *(const uint8_t *)g_bytes_get_data(encoding->data, NULL);
}

/* Gives the decoder the sample's masks, by way of their wire form. */
static void decode_form(const struct tile_sample *sample, const struct pwr_encoding *form)
{
    struct pwr_error error = {0};
    g_autoptr(GBytes) batch = tile_sample_batch(sample);
    g_hash_table_remove_all(references.masks);
    assert_true(pwr_masks_decode(g_bytes_get_data(batch, NULL), g_bytes_get_size(batch),
                                 references.masks, &error));
    struct pwr_tile_view view;
    assert_true(
        decode(g_bytes_get_data(form->data, NULL), g_bytes_get_size(form->data), &view, &error));
    assert_int_equal(view.width, sample->source.background.width);
    assert_int_equal(view.height, sample->source.background.height);
}

static void assert_exact(const struct tile_sample *sample, const struct pwr_encoding *form)
{
    const struct pwr_tile_view *tile = &sample->source.background;
    g_autofree uint32_t *expected = tile_sample_pixels(sample);
    decode_form(sample, form);
    for (int32_t y = 0; y < tile->height; y++)
        assert_memory_equal(decoded + y * EXTENT, expected + y * tile->width, tile->width * 4);
}

/* The first rounds are whole tiles of each kind; the rest are of any size, or tiny. */
static struct tile_sample *sample_of(uint32_t round)
{
    uint32_t most = round % 8 < 4 ? EXTENT : 12;
    bool whole = round < TILE_KIND_COUNT;
    return tile_sample_create(round, round % TILE_KIND_COUNT,
                              whole ? EXTENT : 1 + round * 97 % 251 % most,
                              whole ? EXTENT : 1 + round * 59 % 257 % most);
}

static void every_mode_round_trips_at_any_size(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < 120; round++) {
        struct tile_sample *sample = sample_of(round);
        for (int text = 0; text < 2; text++) {
            struct pwr_encoding *exact = pwr_tile_encode(encoder, &sample->source, 0);
            if (round < TILE_KIND_COUNT)
                assert_int_equal(mode_of(exact), text ? GLYPHS : round);
            assert_exact(sample, exact);
            pwr_release(exact);
            tile_sample_add_glyphs(sample, round == 0 ? PWR_TILE_MAX_GLYPHS : 3 * (int)round);
        }
        tile_sample_destroy(sample);
    }
}

/* Edits the sample, and leaves its old pixels in `base`. NULL if no delta pays. */
static struct pwr_encoding *edit(struct tile_sample *sample, uint32_t round,
                                 struct pwr_tile_view *base)
{
    tile_sample_add_glyphs(sample, 60);
    *base = sample->source.background;
    base->pixels = tile_sample_pixels(sample);
    struct pwr_encoding *before = pwr_tile_encode(encoder, &sample->source, 0);
    sample->source.glyphs.count -= round % 5 == 0;
    tile_sample_add_glyphs(sample, (int)round % 3);
    if (round % 7 < 3)
        tile_sample_scratch(sample);
    struct pwr_encoding *after = pwr_tile_encode(encoder, &sample->source, 0);
    struct pwr_encoding *delta = pwr_tile_encode_delta(encoder, &sample->source, after, before);
    pwr_release(before);
    pwr_release(after);
    return delta;
}

static void a_delta_makes_the_new_tile_from_the_old(void **state)
{
    (void)state;
    int deltas = 0;
    for (uint32_t round = 0; round < 80; round++) {
        struct tile_sample *sample = sample_of(round);
        struct pwr_tile_view base;
        struct pwr_encoding *delta = edit(sample, round, &base);
        references.base = &base;
        if (delta) {
            assert_int_equal(mode_of(delta), DELTA);
            assert_exact(sample, delta);
            deltas++;
        }
        references.base = NULL;
        g_free(base.pixels);
        pwr_release(delta);
        tile_sample_destroy(sample);
    }
    assert_in_range(deltas, 50, 80);
}

static void a_hash_follows_the_pixels_and_not_the_effort(void **state)
{
    (void)state;
    struct tile_sample *sample = sample_of(1);
    struct pwr_encoding *forms[3];
    for (int i = 0; i < 3; i++) {
        sample->source.thorough = i > 0;
        sample->background[77] ^= i == 2;
        forms[i] = pwr_tile_encode(encoder, &sample->source, 5);
    }
    assert_true(g_bytes_get_size(forms[1]->data) < g_bytes_get_size(forms[0]->data));
    assert_true(XXH128_isEqual(forms[0]->hash, forms[1]->hash));
    assert_false(XXH128_isEqual(forms[1]->hash, forms[2]->hash));
    for (int i = 0; i < 3; i++)
        pwr_release(forms[i]);
    tile_sample_destroy(sample);
}

/* Grain, the worst case for JPEG, on a tile that is marked as a photo from column 21 on. */
static struct pwr_encoding *preview_of_grain(struct tile_sample *sample, uint32_t alpha)
{
    struct pwr_lossy_regions lossy_regions = {0};
    const struct pwr_tile_view *tile = &sample->source.background;
    for (int32_t at = 0; at < tile->width * tile->height; at++) {
        int32_t x = at % tile->width;
        if (x < 21)
            continue;
        tile->pixels[at] = alpha << 24 | (0x404040 + (g_rand_int(sample->random) & 0x1F1F1F));
        struct pwr_lossy_block *part = &lossy_regions.blocks[at / tile->width / 16][x / 16];
        *part = (struct pwr_lossy_block){UINT16_MAX, part->columns | 1 << x % 16};
    }
    struct pwr_tile_source source = sample->source;
    source.lossy_regions = &lossy_regions;
    struct pwr_encoding *exact = pwr_tile_encode(encoder, &source, 0);
    struct pwr_encoding *preview = pwr_tile_encode_preview(encoder, &source, exact);
    pwr_release(exact);
    return preview;
}

static void a_preview_keeps_38_db_in_opaque_photos_and_all_else_exact(void **state)
{
    (void)state;
    struct tile_sample *sample = tile_sample_create(1, TILE_FLAT, 203, 150);
    assert_null(preview_of_grain(sample, 254));
    for (int32_t at = 0; at < 203 * 150; at++)
        sample->background[at] = at % 3 ? 0xFFFFFFFF : 0xFF000000;
    struct pwr_encoding *preview = preview_of_grain(sample, 255);
    assert_int_equal(mode_of(preview), LOSSY);
    decode_form(sample, preview);
    double squares = 0;
    for (int32_t y = 0; y < 150; y++) {
        const uint8_t *actual = (const uint8_t *)(decoded + y * EXTENT);
        const uint8_t *expected = (const uint8_t *)(sample->background + y * 203);
        assert_memory_equal(actual, expected, 21 * 4);
        for (int32_t at = 0; at < 203 * 4; at++)
            squares += pow(actual[at] - expected[at], 2);
    }
    assert_true(10 * log10(255.0 * 255 * 3 * 150 * (203 - 21) / squares) >= 38);
    pwr_release(preview);
    tile_sample_destroy(sample);
}

/* Fails unless the preview, if there is one, is within 4 of each channel and a valid colour. */
static bool check_rounding(const struct tile_sample *sample)
{
    const struct pwr_tile_view *tile = &sample->source.background;
    struct pwr_encoding *exact = pwr_tile_encode(encoder, &sample->source, 0);
    struct pwr_encoding *preview = pwr_tile_encode_rounded(encoder, exact);
    g_autofree uint32_t *expected = tile_sample_pixels(sample);
    if (preview) {
        assert_false(XXH128_isEqual(preview->hash, exact->hash));
        assert_int_equal(preview->mask_count, exact->mask_count);
        decode_form(sample, preview);
    }
    for (int32_t at = 0; preview && at < tile->width * tile->height; at++) {
        const uint8_t *actual = (uint8_t *)&decoded[at / tile->width * EXTENT + at % tile->width];
        const uint8_t *wanted = (uint8_t *)&expected[at];
        for (int channel = 0; channel < 4; channel++)
            assert_in_range(abs(actual[channel] - wanted[channel]), 0, 4);
        assert_true(MAX(MAX(actual[0], actual[1]), actual[2]) <= actual[3]);
        assert_true(tile->pixels[at] >> 24 < 255 || actual[3] == 255);
    }
    pwr_release(exact);
    pwr_release(preview);
    return preview != NULL;
}

static void a_rounded_preview_is_within_4_and_keeps_flat_colours_and_glyphs(void **state)
{
    (void)state;
    const uint32_t flat = 0xFFE3EBF2;
    /* The narrow grain fits in a palette, and the wide does not. */
    for (uint32_t grain = 0x0F0F0F; grain <= 0x3F3F3F; grain = grain << 1 | 0x010101) {
        struct tile_sample *sample = tile_sample_create(grain, TILE_FLAT, 251, 200);
        for (int32_t at = 0; at < 251 * 200; at++) {
            uint32_t alpha = grain < 0x3F3F3F ? g_rand_int_range(sample->random, 250, 256) : 255;
            uint32_t color = alpha << 24 | (0x405060 + (g_rand_int(sample->random) & grain));
            sample->background[at] = at % 251 < 40 ? flat : color;
        }
        assert_true(check_rounding(sample));
        assert_int_equal(decoded[100 * EXTENT + 20], flat);
        tile_sample_add_glyphs(sample, 50);
        assert_true(check_rounding(sample));
        tile_sample_destroy(sample);
    }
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
    const uint8_t body[] = {1 << 2, 2, 10, 0, 0, 0, 10, 0, 0, 0, 10, 0, 0, 0, 0, 1, 2, 0, 2, 1};
    const uint32_t expected[4][2] = {{10, 30}, {20, 10}, {20, 10}, {30, 20}};
    struct pwr_error error = {0};
    assert_true(decode_body(PALETTE, 2, 4, body, sizeof body, &error));
    for (int y = 0; y < 4; y++)
        assert_memory_equal(decoded + y * EXTENT, expected[y], sizeof expected[y]);
}

static void planes_are_predicted_from_left_and_above(void **state)
{
    (void)state;
    /* No row repeats. Three pixels have residuals, and the last is what is predicted. */
    const uint8_t body[] = {0, 3, 1, 1, 0, 0, 10, 5, 254, 255, 0, 0, 255, 0, 0};
    /* Green is 10, 15, 8 and the median of 8, 15 and 13. Red is one more, and blue one less. */
    const uint32_t expected[2][2] = {{0xFF090A0B, 0xFF0E0F10}, {0xFF070809, 0xFF0C0D0E}};
    struct pwr_error error = {0};
    assert_true(decode_body(PLANAR, 2, 2, body, sizeof body, &error));
    for (int y = 0; y < 2; y++)
        assert_memory_equal(decoded + y * EXTENT, expected[y], sizeof expected[y]);
}

/* A slope with `levels` of grain in each channel, which repeats after `period` pixels. */
static size_t bytes_of_grain(int32_t levels, uint32_t period)
{
    struct tile_sample *sample = tile_sample_create(1, TILE_FLAT, EXTENT, EXTENT);
    for (uint32_t at = 0; at < EXTENT * EXTENT; at++) {
        if (at % period == 0)
            g_rand_set_seed(sample->random, 1);
        sample->background[at] = 0xFF000000 + at / EXTENT / 2 * 0x010101;
        for (int shift = 0; shift < 24; shift += 8)
            sample->background[at] += g_rand_int_range(sample->random, 0, levels) << shift;
    }
    struct pwr_encoding *exact = pwr_tile_encode(encoder, &sample->source, 0);
    assert_int_equal(mode_of(exact), PLANAR);
    assert_exact(sample, exact);
    size_t bytes = g_bytes_get_size(exact->data);
    pwr_release(exact);
    tile_sample_destroy(sample);
    return bytes;
}

static void residuals_are_entropy_coded_and_their_repeats_are_found(void **state)
{
    (void)state;
    /* Each of three residuals is a sum of a few values of 3 bits, so it needs under 5. */
    size_t without_repeats = bytes_of_grain(8, EXTENT * EXTENT);
    assert_true(without_repeats < EXTENT * EXTENT * 3 * 5 / 8);
    assert_true(bytes_of_grain(8, 97) < without_repeats / 8);
}

static void a_body_of_the_wrong_length_or_mode_is_refused(void **state)
{
    (void)state;
    static const struct {
        uint8_t mode, mask;
        size_t size;
    } cases[] = {{PALETTE, 0, 9}, {PALETTE, 0, 11}, {PALETTE, 1, 8}, {PALETTE, 0, 0},
                 {COLOR, 0, 16},  {COLOR, 0, 18},   {COLOR, 1, 9},   {PLANAR, 0, 2},
                 {PLANAR, 0, 4},  {PLANAR, 0, 7}};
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

static struct pwr_encoding *any_form(struct tile_sample *sample, uint32_t round,
                                     struct pwr_tile_view *base)
{
    struct pwr_encoding *form = edit(sample, round, base);
    if (round % 3 == 0 && form)
        return form;
    pwr_release(form);
    sample->source.glyphs.count *= round % 2;
    form = round % 5 == 0 ? preview_of_grain(sample, 255) : NULL;
    return form ? form : pwr_tile_encode(encoder, &sample->source, 0);
}

static void a_cut_tile_is_an_error_and_a_damaged_one_never_a_crash(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < 60; round++) {
        struct tile_sample *sample = tile_sample_create(round, round / 2 % TILE_KIND_COUNT, 90, 40);
        struct pwr_tile_view base;
        struct pwr_encoding *form = any_form(sample, round, &base);
        references.base = &base;
        decode_form(sample, form);
        int32_t size = (int32_t)g_bytes_get_size(form->data);
        for (int trial = 0; trial < 12; trial++) {
            g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(form->data, NULL), size);
            struct pwr_tile_view view;
            struct pwr_error error = {0};
            assert_false(decode(bytes, g_rand_int_range(sample->random, 0, size), &view, &error));

            error = (struct pwr_error){0};
            bytes[g_rand_int_range(sample->random, 0, trial < 4 ? 5 : size)] ^= 1 << trial % 7;
            bool decodable = decode(bytes, size, &view, &error);
            assert_int_equal(decodable, error.code == PWR_OK);
        }
        references.base = NULL;
        g_free(base.pixels);
        pwr_release(form);
        tile_sample_destroy(sample);
    }
}

static void a_damaged_batch_of_masks_is_never_a_crash(void **state)
{
    (void)state;
    struct tile_sample *sample = sample_of(5);
    g_autoptr(GBytes) batch = tile_sample_batch(sample);
    uint8_t body[4096];
    uint8_t data[sizeof body + 100];
    size_t size =
        ZSTD_decompress(body, sizeof body, g_bytes_get_data(batch, NULL), g_bytes_get_size(batch));
    int refused = 0;
    for (size_t at = 0; at < 8 + 13 * TILE_SAMPLE_MASKS; at++) {
        body[at] ^= 0x81;
        struct pwr_error error = {0};
        refused += !pwr_masks_decode(data, ZSTD_compress(data, sizeof data, body, size, 1),
                                     references.masks, &error);
        body[at] ^= 0x81;
    }
    /* At least the counts, the shifts and the sizes cannot be wrong unnoticed. */
    assert_true(refused >= 8 + 3 * TILE_SAMPLE_MASKS);
    tile_sample_destroy(sample);
}

static void a_tile_is_refused_without_its_masks_or_its_base(void **state)
{
    (void)state;
    struct tile_sample *sample = sample_of(1);
    struct pwr_tile_view base;
    struct pwr_encoding *delta = edit(sample, 1, &base);
    references.base = &base;
    decode_form(sample, delta);
    references.base = NULL;
    for (int masks = 1; masks >= 0; masks--) {
        struct pwr_tile_view view;
        struct pwr_error error = {0};
        assert_false(decode(g_bytes_get_data(delta->data, NULL), g_bytes_get_size(delta->data),
                            &view, &error));
        assert_error(&error, PWR_ERROR_UNKNOWN_ID, masks ? "base" : "mask");
        g_hash_table_remove_all(references.masks);
    }
    g_free(base.pixels);
    pwr_release(delta);
    tile_sample_destroy(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_round_trips_at_any_size),
        cmocka_unit_test(a_delta_makes_the_new_tile_from_the_old),
        cmocka_unit_test(a_hash_follows_the_pixels_and_not_the_effort),
        cmocka_unit_test(a_preview_keeps_38_db_in_opaque_photos_and_all_else_exact),
        cmocka_unit_test(a_rounded_preview_is_within_4_and_keeps_flat_colours_and_glyphs),
        cmocka_unit_test(bands_are_stored_column_by_column),
        cmocka_unit_test(planes_are_predicted_from_left_and_above),
        cmocka_unit_test(residuals_are_entropy_coded_and_their_repeats_are_found),
        cmocka_unit_test(a_body_of_the_wrong_length_or_mode_is_refused),
        cmocka_unit_test(a_cut_tile_is_an_error_and_a_damaged_one_never_a_crash),
        cmocka_unit_test(a_damaged_batch_of_masks_is_never_a_crash),
        cmocka_unit_test(a_tile_is_refused_without_its_masks_or_its_base),
    };
    encoder = pwr_tile_encoder_create();
    decoder = pwr_tile_decoder_create();
    references.masks = pwr_mask_table_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_hash_table_unref(references.masks);
    pwr_tile_decoder_destroy(decoder);
    pwr_tile_encoder_destroy(encoder);
    return failures;
}
