/* What the importer refuses, and what it sends once. The end-to-end tests check its pixels. */
#include <glib/gstdio.h>
#include <spng.h>
#include <string.h>
#include <zstd.h>

#include "client/producer/producer.h"
#include "client/skp/import.h"
#include "tests/support/codec/image_files.h"
#include "tests/support/test.h"

#define FONT "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"

#define WORDS(bytes, ...)                                                                          \
    g_byte_array_append(bytes, (const uint8_t *)(uint32_t[]){__VA_ARGS__},                         \
                        sizeof((uint32_t[]){__VA_ARGS__}))
#define FLOATS(bytes, ...)                                                                         \
    g_byte_array_append(bytes, (const uint8_t *)(float[]){__VA_ARGS__},                            \
                        sizeof((float[]){__VA_ARGS__}))
#define TEXT(bytes, text) g_byte_array_append(bytes, (const uint8_t *)(text), sizeof(text) - 1)
#define OP(code) ((uint32_t)(code) << 24 | 4)

static char *folder;

/* Tags are written backwards. */
static void add_chunk(GByteArray *file, const char tag[4], const GByteArray *body)
{
    g_byte_array_append(file, (const uint8_t *)tag, 4);
    WORDS(file, body->len);
    g_byte_array_append(file, body->data, body->len);
}

static void add_font(GByteArray *file)
{
    g_autofree char *font = NULL;
    size_t size;
    assert_true(g_file_get_contents(FONT, &font, &size, NULL));
    TEXT(file, "cfpt\1\0\0\0"
               "\0\1\4Mono\xFF\xFF\0\0\0\xFF");
    WORDS(file, (uint32_t)size);
    g_byte_array_append(file, (uint8_t *)font, (guint)size);
}

/* A paint with a dash and a gradient, a path, an image of noise, and perhaps a blob. */
static GByteArray *make_tables(bool with_text)
{
    GByteArray *tables = g_byte_array_new();
    TEXT(tables, " tnp\1\0\0\0");
    FLOATS(tables, 2, 4, 0, 0, 0, 1);
    WORDS(tables, 0x02100301, 1, 16, 0, 2);
    FLOATS(tables, 3, 2);
    WORDS(tables, 2, 56, 0x60, 2);
    FLOATS(tables, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 9, 9);
    WORDS(tables, 0, 0, 0, 0);

    TEXT(tables, " htp");
    WORDS(tables, 1, 1, 5, 3, 1, 3);
    FLOATS(tables, 0, 0, 9, 0, 9, 9, 0.7F);
    TEXT(tables, "\0\3\5\0");

    uint8_t noise[24 * 24];
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)g_rand_int(random);
    g_autoptr(GBytes) png = make_png(
        &(struct png_file){24, 24, SPNG_COLOR_TYPE_GRAYSCALE, .bit_depth = 8, .samples = noise});
    TEXT(tables, "gami");
    WORDS(tables, 1, 0, (uint32_t)g_bytes_get_size(png));
    g_byte_array_append(tables, g_bytes_get_data(png, NULL), (guint)g_bytes_get_size(png));
    g_byte_array_append(tables, (uint8_t[3]){0}, -tables->len % 4);

    if (with_text) {
        TEXT(tables, "bolb");
        WORDS(tables, 1, 0, 0, 0, 0, 4, 0, 0, 0, 0x90100004, 1, 8, 0x00230009, 0x004A0035, 0, 0);
    }
    return tables;
}

/* `last_op` may be NULL. */
static GByteArray *make_picture(bool with_text, const GByteArray *last_op)
{
    g_autoptr(GByteArray) ops = g_byte_array_new();
    WORDS(ops, OP(30), OP(1), 1, 0x11, 0, OP(14), 1, 1, OP(28), OP(72), 0, 0, 0, 0, 0, 0, 1, 0);
    if (with_text)
        WORDS(ops, OP(45), 1, 1, 0, 0);
    if (last_op)
        g_byte_array_append(ops, last_op->data, last_op->len);
    g_autoptr(GByteArray) names = g_byte_array_new();
    TEXT(names, "\2\0\0\0\12SkDashImpl\20SkLinearGradient");
    g_autoptr(GByteArray) tables = make_tables(with_text);

    GByteArray *file = g_byte_array_new();
    TEXT(file, "skiapict");
    WORDS(file, 110);
    FLOATS(file, 0, 0, 50, 50);
    TEXT(file, "\1");
    add_chunk(file, "daer", ops);
    add_chunk(file, "tcaf", names);
    if (with_text)
        add_font(file);
    add_chunk(file, "yara", tables);
    return TEXT(file, " foe");
}

struct outcome {
    struct pwr_link link;
    struct pwr_error error;
    size_t bytes_sent;
    double progress;
};

static bool count_bytes(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    (void)error;
    ((struct outcome *)link)->bytes_sent += g_bytes_get_size(envelope);
    return true;
}

static void note_progress(void *context, double fraction)
{
    struct outcome *outcome = context;
    assert_true(fraction >= outcome->progress);
    outcome->progress = fraction;
}

static struct outcome import(const char *name)
{
    struct outcome outcome = {.link = {.send = count_bytes}};
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = &outcome.link}, &outcome.error);
    bool imported = pwr_import(&(struct pwr_import_params){path, note_progress, &outcome}, producer,
                               &outcome.error);
    assert_int_equal(imported, outcome.error.code == PWR_OK);
    pwr_producer_destroy(producer);
    return outcome;
}

static void save(const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_remove(path); /* truncating a file would wait for the disk */
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static struct outcome import_bytes(const void *bytes, size_t size)
{
    save("a.skp", bytes, size);
    return import("a.skp");
}

static struct outcome import_page(const char *json)
{
    save("layers.json", json, strlen(json));
    return import("");
}

static void assert_refused(struct outcome outcome, enum pwr_error_code code, const char *words)
{
    assert_error(&outcome.error, code, words);
}

static void a_picture_cut_anywhere_is_called_truncated(void **state)
{
    (void)state;
    g_autoptr(GByteArray) file = make_picture(false, NULL);
    assert_refused(import_bytes(file->data, file->len), PWR_OK, "");
    for (size_t size = strlen("skiapict"); size < file->len; size += 3)
        assert_refused(import_bytes(file->data, size), PWR_ERROR_MALFORMED,
                       "a.skp: the picture is truncated");
}

static void a_compressed_picture_gives_the_same_unless_it_is_cut(void **state)
{
    (void)state;
    g_autoptr(GByteArray) file = make_picture(false, NULL);
    uint8_t packed[4096];
    size_t size = ZSTD_compress(packed, sizeof packed, file->data, file->len, 1);
    assert_int_equal(import_bytes(packed, size).bytes_sent,
                     import_bytes(file->data, file->len).bytes_sent);
    assert_refused(import_bytes(packed, size - 1), PWR_ERROR_MALFORMED, "truncated");
}

static void damage_to_any_byte_is_survived(void **state)
{
    (void)state;
    g_autoptr(GByteArray) file = make_picture(false, NULL);
    int refusals = 0;
    for (guint i = 0; i < file->len; i++) {
        uint8_t change = (uint8_t[]){0x01, 0x7F, 0xFF}[i % 3];
        file->data[i] ^= change;
        refusals += import_bytes(file->data, file->len).error.code != PWR_OK;
        file->data[i] ^= change;
    }
    assert_in_range(refusals, 100, file->len - 1);
}

static void other_files_and_versions_are_named(void **state)
{
    (void)state;
    assert_refused(import_bytes("", 0), PWR_ERROR_MALFORMED, "empty");
    assert_refused(import_bytes("<!doctype html>", 15), PWR_ERROR_MALFORMED, "not a Skia picture");
    assert_refused(import_bytes("skiapict\x6C\0\0\0", 12), PWR_ERROR_UNSUPPORTED, "version 108");
    assert_refused(import_bytes("skiapict\x6F\0\0\0", 12), PWR_ERROR_UNSUPPORTED, "version 111");
    assert_refused(import("missing.skp"), PWR_ERROR_NOT_FOUND, "missing.skp");
}

static struct outcome import_ending_with(GByteArray *op)
{
    g_autoptr(GByteArray) file = make_picture(false, op);
    g_byte_array_unref(op);
    return import_bytes(file->data, file->len);
}

static void what_cannot_be_drawn_is_named(void **state)
{
    (void)state;
    assert_refused(import_ending_with(WORDS(g_byte_array_new(), OP(58))), PWR_ERROR_UNSUPPORTED,
                   "drawShadow");
    assert_refused(import_ending_with(WORDS(g_byte_array_new(), OP(200))), PWR_ERROR_UNSUPPORTED,
                   "code 200");
    assert_refused(import_ending_with(WORDS(g_byte_array_new(), OP(1), 1, 1, 0, OP(76))),
                   PWR_ERROR_UNSUPPORTED, "resetClip");

    GByteArray *tilt = WORDS(g_byte_array_new(), OP(68));
    FLOATS(tilt, 1, 0, 0, 0.01F, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    assert_refused(import_ending_with(WORDS(tilt, OP(13), 1)), PWR_ERROR_UNSUPPORTED,
                   "perspective");

    g_autoptr(GByteArray) file = make_picture(false, NULL);
    *(char *)memmem(file->data, file->len, "DashImpl", 8) = 'H';
    assert_refused(import_bytes(file->data, file->len), PWR_ERROR_UNSUPPORTED,
                   "the path effect SkHashImpl");
}

static void an_index_past_its_table_is_damage(void **state)
{
    (void)state;
    assert_refused(import_ending_with(WORDS(g_byte_array_new(), OP(14), 1, 2)), PWR_ERROR_MALFORMED,
                   "missing");
    assert_refused(import_ending_with(WORDS(g_byte_array_new(), OP(13), 2)), PWR_ERROR_MALFORMED,
                   "missing");
}

#define PAGE(layers) "{\"width\": 50, \"height\": 50, \"layers\": [" layers "]}"
#define LAYER(file, more) "{\"file\": \"" file "\", \"size\": [50, 50]" more "}"

static void layers_share_their_images_and_glyphs(void **state)
{
    (void)state;
    g_autoptr(GByteArray) file = make_picture(true, NULL);
    save("a.skp", file->data, file->len);
    save("b.skp", file->data, file->len);
    struct outcome one = import_page(PAGE(LAYER("a.skp", "")));
    struct outcome two = import_page(PAGE(LAYER("a.skp", "") "," LAYER("b.skp", "")));
    assert_refused(two, PWR_OK, "");
    assert_float_equal(two.progress, 1, 0);

    /* The gradient and the ops travel again. The image alone is over 24 by 24 bytes. */
    g_autoptr(GByteArray) plain = make_picture(false, NULL);
    save("a.skp", plain->data, plain->len);
    save("b.skp", plain->data, plain->len);
    size_t plain_one = import_page(PAGE(LAYER("a.skp", ""))).bytes_sent;
    size_t plain_two = import_page(PAGE(LAYER("a.skp", "") "," LAYER("b.skp", ""))).bytes_sent;
    size_t text_at_first = one.bytes_sent - plain_one;
    size_t text_again = two.bytes_sent - plain_two - text_at_first;
    assert_true(text_again < text_at_first / 3);
    assert_true(plain_two - plain_one < plain_one - (size_t)24 * 24);
}

static void faults_in_layers_json_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"{\"width\": 5,\n}", "line 2"},
        {"{\"layers\": []}", "\"width\" and \"height\""},
        {"{\"width\": 5, \"height\": 5}", "\"layers\" must be an array"},
        {"{\"width\": 5, \"height\": 5, \"background\": \"white\"}", "#rrggbb"},
        {PAGE("{}"), "layers[0]: Object item not found: file"},
        {PAGE(LAYER("a.skp", ", \"opacity\": \"1\"")), "\"opacity\" must be a number"},
        {PAGE(LAYER("a.skp", ", \"opacity\": 50")), "from 0 to 1"},
        {PAGE(LAYER("a.skp", ", \"transform\": [1, 0, 0, 1]")), "array of 6 numbers"},
        {PAGE(LAYER("a.skp", ", \"clip\": [0, 0, -1, 1]")), "negative"},
        {PAGE("{\"layers\": [" LAYER("a.skp", ", \"blend\": \"x\"") "]}"),
         "[0]: layers[0]: \"blend\""},
        {PAGE(LAYER("a.skp", ", \"filter\": [{\"glow\": 1}]")), "filter[0]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(import_page(cases[i][0]), PWR_ERROR_MALFORMED, cases[i][1]);
    assert_refused(import_page(PAGE(LAYER("lost.skp", ""))), PWR_ERROR_NOT_FOUND, "lost.skp");
    assert_refused(import_page("\xEF\xBB\xBF" PAGE("")), PWR_OK, "");
}

static int create_folder(void **state)
{
    (void)state;
    folder = g_dir_make_tmp("paintwire-import-XXXXXX", NULL);
    return !folder;
}

static int remove_folder(void **state)
{
    (void)state;
    for (const char *const *name = (const char *[]){"a.skp", "b.skp", "layers.json", "", NULL};
         *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_remove(path);
    }
    g_free(folder);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_cut_anywhere_is_called_truncated),
        cmocka_unit_test(a_compressed_picture_gives_the_same_unless_it_is_cut),
        cmocka_unit_test(damage_to_any_byte_is_survived),
        cmocka_unit_test(other_files_and_versions_are_named),
        cmocka_unit_test(what_cannot_be_drawn_is_named),
        cmocka_unit_test(an_index_past_its_table_is_damage),
        cmocka_unit_test(layers_share_their_images_and_glyphs),
        cmocka_unit_test(faults_in_layers_json_are_named),
    };
    return cmocka_run_group_tests(tests, create_folder, remove_folder);
}
