/*
 * The tiles of tests/vectors/tiles.json, which the WebAssembly build is held to as well. Their
 * digests are of the pixels that were encoded. With `--write`, this prints the file afresh.
 */
#include <jansson.h>

#include "tests/support/codec/tile_samples.h"
#include "tests/support/test.h"

static json_t *base64_of(GBytes *bytes)
{
    g_autofree char *text = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return json_string(text);
}

static char *digest_of(const struct pwr_tile_view *tile)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (int32_t y = 0; y < tile->height; y++)
        g_checksum_update(checksum, (const uint8_t *)(tile->pixels + y * tile->stride),
                          (gssize)4 * tile->width);
    return g_strdup(g_checksum_get_string(checksum));
}

static json_t *describe_tile(const struct tile_sample *sample, const struct pwr_encoding *form)
{
    struct pwr_tile_view tile = sample->source.background;
    tile.pixels = tile_sample_pixels(sample);
    g_autofree char *digest = digest_of(&tile);
    g_free(tile.pixels);
    return json_pack("{so ss}", "data", base64_of(form->data), "sha256", digest);
}

/* Plain pixels, then with text, then two deltas, each from the tile before. */
static json_t *describe_series(enum tile_kind kind)
{
    struct pwr_tile_encoder *encoder = pwr_tile_encoder_create();
    struct tile_sample *sample = tile_sample_create(kind, kind, 29, 21);
    json_t *tiles = json_array();
    struct pwr_encoding *before = NULL;
    for (int step = 0; step < 4; step++) {
        tile_sample_add_glyphs(sample, (int[]){0, 150, 1, 0}[step]);
        if (step == 3)
            tile_sample_scratch(sample);
        struct pwr_encoding *exact = pwr_tile_encode(encoder, &sample->source, 0);
        struct pwr_encoding *form =
            step < 2 ? pwr_retain(exact)
                     : pwr_tile_encode_delta(encoder, &sample->source, exact, before);
        json_array_append_new(tiles, describe_tile(sample, form));
        pwr_release(form);
        pwr_release(before);
        before = exact;
    }
    g_autoptr(GBytes) batch = tile_sample_batch(sample);
    pwr_release(before);
    tile_sample_destroy(sample);
    pwr_tile_encoder_destroy(encoder);
    return json_pack("{so so}", "masks", base64_of(batch), "tiles", tiles);
}

static uint8_t *bytes_of(const json_t *object, const char *key, size_t *size)
{
    return g_base64_decode(json_string_value(json_object_get(object, key)), size);
}

static void check_series(const json_t *series)
{
    static uint32_t pixels[2][PWR_TILE_MAX_EXTENT * PWR_TILE_MAX_EXTENT];
    struct pwr_tile_decoder *decoder = pwr_tile_decoder_create();
    struct pwr_tile_view base = {0};
    struct pwr_error error = {0};
    g_autoptr(GHashTable) masks = pwr_mask_table_create();
    size_t size;
    g_autofree uint8_t *batch = bytes_of(series, "masks", &size);
    assert_true(pwr_masks_decode(batch, size, masks, &error));

    const json_t *tiles = json_object_get(series, "tiles");
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        const json_t *vector = json_array_get(tiles, i);
        g_autofree uint8_t *data = bytes_of(vector, "data", &size);
        struct pwr_tile_view tile = {pixels[i % 2], .stride = PWR_TILE_MAX_EXTENT};
        assert_true(pwr_tile_decode(decoder, data, size, (struct pwr_tile_references){masks, &base},
                                    &tile, &error));
        g_autofree char *digest = digest_of(&tile);
        assert_string_equal(digest, json_string_value(json_object_get(vector, "sha256")));
        base = tile;
    }
    pwr_tile_decoder_destroy(decoder);
}

static void the_shared_vectors_decode_to_their_pixels(void **state)
{
    (void)state;
    json_t *vectors = json_load_file(PAINTWIRE_VECTORS "/tiles.json", 0, NULL);
    assert_int_equal(json_array_size(vectors), TILE_KIND_COUNT);
    for (size_t i = 0; i < json_array_size(vectors); i++)
        check_series(json_array_get(vectors, i));
    json_decref(vectors);
}

int main(int count, char **arguments)
{
    if (count == 2 && g_str_equal(arguments[1], "--write")) {
        json_t *vectors = json_array();
        for (enum tile_kind kind = 0; kind < TILE_KIND_COUNT; kind++)
            json_array_append_new(vectors, describe_series(kind));
        json_dumpf(vectors, stdout, JSON_INDENT(2));
        json_decref(vectors);
        return puts("") == EOF;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_shared_vectors_decode_to_their_pixels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
