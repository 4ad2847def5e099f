/* Tiles that the device encodes, beside the same pixels through the host's encoder. */
#include "codec/tile/format.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

#define DEFAULT_SEEDS 12

static struct pwr_backend *backend;
static struct pwr_stream *stream;
static struct pwr_tile_encoder *encoder;

static int open_backend(void **state)
{
    (void)state;
    backend = vulkan_create((struct pwr_vulkan_params){0});
    stream = backend->create_stream(backend);
    encoder = pwr_tile_encoder_create();
    return 0;
}

static int close_backend(void **state)
{
    (void)state;
    pwr_tile_encoder_destroy(encoder);
    stream->destroy(stream);
    pwr_backend_destroy(backend);
    return 0;
}

typedef uint32_t pixel_maker(GRand *random, int32_t x, int32_t y, uint32_t variety);

static uint32_t opaque(uint32_t red, uint32_t green, uint32_t blue)
{
    return 0xff000000 | (red & 255) | (green & 255) << 8 | (blue & 255) << 16;
}

static uint32_t few_colors(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    (void)random;
    uint32_t index = (uint32_t)(x / 3 + y / 2 * 31) % (2 + variety % 255);
    return index == 0 ? 0 : index == 1 ? UINT32_MAX : opaque(index * 7, index, index * 91);
}

static uint32_t all_256_colors(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    (void)random;
    return opaque(x + y + variety, 255, 255);
}

/* Hard edges between blank rows, which come again and again, as in text. */
static uint32_t lettering(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    (void)random;
    uint32_t index = (uint32_t)(x % 37 * 12 + y % 12) + variety % 5;
    return y % 12 > 8 ? UINT32_MAX : opaque(index * 77, index * 50, index >> 3);
}

/* Residuals with a long tail, so that the best code would be too long for zstd. */
static uint32_t grain(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    uint32_t noise[3];
    for (int i = 0; i < 3; i++)
        noise[i] = (uint32_t)__builtin_ctz(g_rand_int(random) | 1U << 30) * (1 + variety % 7);
    return opaque(x + noise[0], y + noise[1], 90 + noise[2]);
}

static uint32_t translucent_noise(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    (void)x;
    (void)y;
    uint32_t bits = g_rand_int(random) & (variety % 2 ? 0x7f7f7f7f : 0x0f070f03);
    return bits | 0x80000000;
}

static uint32_t ramp(GRand *random, int32_t x, int32_t y, uint32_t variety)
{
    (void)random;
    return opaque(x * (1 + variety % 3), y, (x + y) / 2);
}

static struct pwr_buffer *make_image(pixel_maker *make, GRand *random)
{
    struct pwr_buffer *image = pwr_buffer_create(PWR_TILE_BYTES);
    uint32_t variety = g_rand_int(random);
    for (int32_t i = 0; i < PWR_TILE_MAX_PIXELS; i++)
        image->words[i] = make(random, i % PWR_TILE_SIZE, i / PWR_TILE_SIZE, variety);
    image->immutable_size = image->size;
    return image;
}

static void keep_result(void *user, const struct pwr_tile_result *result)
{
    g_async_queue_push(user, g_memdup2(result, sizeof *result));
}

/* The caller finishes the body. */
static struct pwr_tile_result encode_on_device(struct pwr_buffer *image, struct pwr_tile_body *body)
{
    g_autoptr(GAsyncQueue) results = g_async_queue_new();
    struct pwr_buffer *target = pwr_buffer_create(PWR_TILE_BYTES);
    add_copy_pass(stream, target, image, 0, false);
    stream->encode(stream, body);
    stream->finish(stream, target, (struct pwr_tile_result){0}, keep_result, results);
    struct pwr_tile_result *copy = g_async_queue_pop(results);
    struct pwr_tile_result result = *copy;
    g_free(copy);
    pwr_release(target);
    return result;
}

struct outcome {
    uint8_t mode; /* that the host chose */
    bool compressed;
    double bytes_over_host;
};

static void assert_decodes_to(const struct pwr_encoding *encoding,
                              const struct pwr_tile_view *expected)
{
    struct pwr_buffer *pixels = pwr_buffer_create(PWR_TILE_BYTES);
    struct pwr_tile_view decoded = {pixels->words, .stride = PWR_TILE_SIZE};
    pwr_tile_decode_own(encoder, encoding, &decoded);
    assert_int_equal(decoded.width, expected->width);
    assert_int_equal(decoded.height, expected->height);
    for (int32_t y = 0; y < decoded.height; y++)
        assert_memory_equal(pwr_tile_row(&decoded, y), pwr_tile_row(expected, y),
                            4 * decoded.width);
    pwr_release(pixels);
}

/* A tile that the device does not compress has to come out as the host's, byte for byte. */
static struct outcome compare(struct pwr_buffer *image, struct pwr_tile_body body)
{
    struct pwr_tile_source source = {{image->words, body.width, body.height, PWR_TILE_SIZE},
                                     .thorough = body.thorough};
    struct pwr_tile_result result = encode_on_device(image, &body);
    if (pwr_tile_is_solid(&source.background)) {
        assert_int_equal(result.status, PWR_TILE_SOLID);
        assert_int_equal(result.color, image->words[0]);
        return (struct outcome){PWR_CODING_SOLID, false, 1};
    }
    assert_int_equal(result.status, PWR_TILE_ENCODED);
    struct pwr_encoding *host = pwr_tile_encode(encoder, &source, 7);
    source.body = &body;
    struct pwr_encoding *device = pwr_tile_encode(encoder, &source, 7);
    assert_decodes_to(device, &source.background);
    assert_true(body.compressed || (g_bytes_equal(device->data, host->data) &&
                                    XXH128_isEqual(device->hash, host->hash)));
    struct outcome outcome = {*(const uint8_t *)g_bytes_get_data(host->data, NULL), body.compressed,
                              (double)g_bytes_get_size(device->data) /
                                  (double)g_bytes_get_size(host->data)};
    pwr_release(device);
    pwr_release(host);
    pwr_tile_body_finish(&body);
    return outcome;
}

static struct outcome compare_whole(pixel_maker *make, bool thorough)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct pwr_buffer *image = make_image(make, random);
    struct outcome outcome =
        compare(image, (struct pwr_tile_body){PWR_TILE_SIZE, PWR_TILE_SIZE, .thorough = thorough});
    pwr_release(image);
    return outcome;
}

static void grain_comes_back_compressed_and_about_as_small_as_on_the_host(void **state)
{
    (void)state;
    struct outcome outcome = compare_whole(grain, false);
    assert_true(outcome.compressed);
    assert_true(outcome.bytes_over_host < 1.03);
    assert_true(compare_whole(translucent_noise, false).compressed);
}

static void tiles_that_repeat_themselves_are_left_for_the_host_to_compress(void **state)
{
    (void)state;
    pixel_maker *const makers[] = {few_colors, all_256_colors, lettering, ramp};
    const uint8_t modes[] = {PWR_CODING_PALETTE, PWR_CODING_PALETTE, PWR_CODING_COLOR,
                             PWR_CODING_PLANAR};
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        struct outcome outcome = compare_whole(makers[i], false);
        assert_int_equal(outcome.mode, modes[i]);
        assert_false(outcome.compressed);
    }
}

static void a_slow_link_gets_the_hosts_compression(void **state)
{
    (void)state;
    assert_false(compare_whole(grain, true).compressed);
}

static void a_tile_that_is_solid_within_its_size_comes_back_as_a_colour(void **state)
{
    (void)state;
    struct pwr_buffer *image = noise_create(PWR_TILE_BYTES, 5, true);
    for (int32_t i = 0; i < 70 * PWR_TILE_SIZE; i++)
        image->words[i] = i % PWR_TILE_SIZE < 99 ? 0x80402010 : image->words[i];
    assert_int_equal(compare(image, (struct pwr_tile_body){.width = 99, .height = 70}).mode,
                     PWR_CODING_SOLID);
    assert_int_not_equal(compare(image, (struct pwr_tile_body){.width = 100, .height = 70}).mode,
                         PWR_CODING_SOLID);
    pwr_release(image);
}

static int32_t any_extent(GRand *random)
{
    return g_rand_int_range(random, 1, g_rand_boolean(random) ? PWR_TILE_SIZE + 1 : 40);
}

static void tiles_of_any_size_decode_to_their_pixels(void **state)
{
    (void)state;
    pixel_maker *const makers[] = {few_colors, all_256_colors,    lettering,
                                   grain,      translucent_noise, ramp};
    for (uint32_t seed = 0, end = seed_count(DEFAULT_SEEDS); seed < end; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
            struct pwr_buffer *image = make_image(makers[i], random);
            struct pwr_tile_body body = {.width = any_extent(random)};
            body.height = any_extent(random);
            compare(image, body);
            pwr_release(image);
        }
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, expect_no_warnings)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(grain_comes_back_compressed_and_about_as_small_as_on_the_host),
        TEST(tiles_that_repeat_themselves_are_left_for_the_host_to_compress),
        TEST(a_slow_link_gets_the_hosts_compression),
        TEST(a_tile_that_is_solid_within_its_size_comes_back_as_a_colour),
        TEST(tiles_of_any_size_decode_to_their_pixels),
    };
    return cmocka_run_group_tests(tests, open_backend, close_backend);
}
