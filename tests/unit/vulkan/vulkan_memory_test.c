/* The Vulkan back end in an arena so small that it is always short of room. */
#include "raster/cpu/cpu.h"
#include "raster/vulkan/batch/residency.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

/* A batch reads back three tiles, and there is room for a little over eight tiles of images. */
#define BATCH_BYTES (PWR_TILE_BYTES * 7 / 2)
#define RESIDENT_BYTES (PWR_TILE_BYTES * 17 / 2)
#define TILE_PIXELS (PWR_TILE_SIZE * PWR_TILE_SIZE)

static struct pwr_backend *backend;
static struct pwr_stream *vulkan, *native;
static struct pwr_buffer *pixels, *expected;

#define COUNTED(field) (vulkan_status(backend).counters.field)

static int set_up(void **state)
{
    (void)state;
    backend = vulkan_create(
        (struct pwr_vulkan_params){.resident_bytes = RESIDENT_BYTES, .batch_bytes = BATCH_BYTES});
    vulkan = backend->create_stream(backend);
    native = pwr_cpu_stream_create();
    pixels = noise_create(PWR_TILE_BYTES, 1, false);
    expected = noise_create(PWR_TILE_BYTES, 1, false);
    return 0;
}

static int tear_down(void **state)
{
    pwr_release(pixels);
    pwr_release(expected);
    native->destroy(native);
    vulkan->destroy(vulkan);
    pwr_backend_destroy(backend);
    return expect_no_warnings(state);
}

static struct pwr_buffer *image_of(size_t tiles)
{
    static uint32_t seed = 1;
    return noise_create(tiles * PWR_TILE_BYTES, ++seed, true);
}

/* Draws the last tile's worth of `image` on both back ends. */
static void draw_end_of(struct pwr_buffer *image)
{
    int32_t offset = (int32_t)(image->size / sizeof(uint32_t)) - TILE_PIXELS;
    add_copy_pass(vulkan, pixels, image, offset, true);
    add_copy_pass(native, expected, image, offset, true);
}

static void assert_same_tile(void)
{
    finish_now(vulkan, pixels);
    assert_int_equal(count_differing(pixels, expected, 0), 0);
}

static void the_least_recently_used_image_is_evicted(void **state)
{
    (void)state;
    struct pwr_buffer *images[] = {image_of(3), image_of(3), image_of(3)};
    const size_t order[] = {0, 1, 0, 2, 0, 1};
    const size_t uploads[] = {1, 2, 2, 3, 3, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        draw_end_of(images[order[i]]);
        assert_same_tile();
        assert_int_equal(COUNTED(resident_bytes), uploads[i] * images[0]->size);
    }
    assert_int_equal(COUNTED(evictions), 2);

    /* Past the end of a small newcomer lay an evicted image, which must not show. */
    struct pwr_buffer *small = noise_create(PWR_TILE_BYTES, 9, false);
    struct pwr_buffer *large = image_of(8);
    draw_end_of(large);
    assert_same_tile();
    small->immutable_size = sizeof(uint32_t);
    add_copy_pass(vulkan, pixels, small, -PWR_BUFFER_PADDING / 4, false);
    finish_now(vulkan, pixels);
    memset(expected->words, 0, PWR_TILE_BYTES);
    expected->words[PWR_BUFFER_PADDING / 4] = small->words[0];
    assert_int_equal(count_differing(pixels, expected, 0), 0);

    pwr_release(small);
    pwr_release(large);
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        pwr_release(images[i]);
}

static void a_tile_whose_own_images_fragment_the_arena_still_fits(void **state)
{
    (void)state;
    struct pwr_buffer *images[] = {image_of(3), image_of(2), image_of(6)};
    draw_end_of(images[0]);
    draw_end_of(images[1]);
    assert_same_tile();

    /* The second lies in the middle, and the third takes more than one batch to upload. */
    draw_end_of(images[1]);
    draw_end_of(images[2]);
    assert_same_tile();
    assert_int_equal(COUNTED(slices) + COUNTED(native_passes), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        pwr_release(images[i]);
}

static void an_image_larger_than_the_arena_is_shaded_natively_in_order(void **state)
{
    (void)state;
    struct pwr_buffer *small = image_of(1);
    struct pwr_buffer *huge = image_of(9);
    draw_end_of(small);
    draw_end_of(huge);
    draw_end_of(small);
    assert_same_tile();
    assert_int_equal(COUNTED(native_passes), 1);
    assert_int_equal(COUNTED(passes), 2);
    pwr_release(small);
    pwr_release(huge);
}

/* Each link draws the one before it, and is let go of once it has been read. */
static void add_links(struct pwr_stream *stream, struct pwr_buffer *target,
                      struct pwr_buffer *image, int32_t links)
{
    struct pwr_buffer *previous = pwr_retain(image);
    for (int32_t i = 0; i < links; i++) {
        struct pwr_buffer *link = pwr_buffer_create(PWR_TILE_BYTES + 100);
        add_copy_pass(stream, link, previous, 0, false);
        pwr_release(previous);
        add_copy_pass(stream, link, image, i, true);
        previous = link;
    }
    add_copy_pass(stream, target, previous, 0, true);
    pwr_release(previous);
}

static void a_tile_larger_than_a_batch_goes_in_slices_that_read_back_what_is_held(void **state)
{
    (void)state;
    enum {
        LINK_BLOCKS = 256 + 16
    };
    struct pwr_buffer *image = image_of(2);
    add_links(vulkan, pixels, image, 8);
    add_links(native, expected, image, 8);
    assert_same_tile();
    assert_int_equal(COUNTED(native_passes), 0);
    assert_int_equal(COUNTED(slices), 3);
    assert_int_equal(COUNTED(mixed_blocks) + COUNTED(solid_blocks), 3 * LINK_BLOCKS + 256);
    pwr_release(image);
}

static void a_stream_waits_when_the_device_is_a_few_batches_behind(void **state)
{
    (void)state;
    enum {
        TILES = 60,
        MAX_IN_FLIGHT = 3 * 3 + 2 * 7 / 2 + 1
    };
    struct pwr_buffer *image = image_of(1);
    struct tile_count count = {0};
    for (int i = 1; i <= TILES; i++) {
        struct pwr_buffer *tile = pwr_buffer_create(PWR_TILE_BYTES);
        add_copy_pass(vulkan, tile, image, 0, false);
        vulkan->finish(vulkan, tile, (struct pwr_tile_result){0}, tile_done, &count);
        pwr_release(tile);
        assert_in_range(i - tiles_done(&count), 0, MAX_IN_FLIGHT);
    }
    await_tiles(&count, TILES);
    pwr_release(image);
}

static void pinned_residents_stay_apart_and_inside_their_region(void **state)
{
    (void)state;
    enum {
        START = 1 << 14,
        SIZE = 1 << 20,
        BUFFERS = 64,
        MAX_PINNED = 24
    };
    struct pwr_residency *residency = pwr_residency_create(START, SIZE);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct pwr_buffer *buffers[BUFFERS];
    for (size_t i = 0; i < BUFFERS; i++)
        buffers[i] = pwr_buffer_create(g_rand_int_range(random, 0, SIZE / 12));

    uint64_t evictions = 0;
    for (int batch = 0; batch < 2000; batch++) {
        const struct pwr_resident *pinned[MAX_PINNED];
        size_t most = g_rand_int_range(random, 1, MAX_PINNED);
        for (size_t count = 0; count < most; count++) {
            const struct pwr_buffer *buffer = buffers[g_rand_int_range(random, 0, BUFFERS)];
            const struct pwr_resident *a = pwr_residency_pin(residency, buffer, &evictions);
            assert_true(a || count > 0);
            if (!a)
                break;
            pinned[count] = a;
            assert_true(a->size >= buffer->size + 2 * PWR_BUFFER_PADDING);
            assert_in_range(a->offset, START, START + SIZE - a->size);
            for (size_t i = 0; i < count; i++) {
                const struct pwr_resident *b = pinned[i];
                assert_true(a == b || a->offset + a->size <= b->offset ||
                            b->offset + b->size <= a->offset);
            }
        }
        pwr_residency_unpin_all(residency);
    }
    assert_true(evictions > 0);

    /* All the gaps have joined up again. */
    struct pwr_buffer *whole = pwr_buffer_create(SIZE - 2 * PWR_BUFFER_PADDING);
    assert_non_null(pwr_residency_pin(residency, whole, &evictions));
    pwr_release(whole);
    for (size_t i = 0; i < BUFFERS; i++)
        pwr_release(buffers[i]);
    pwr_residency_destroy(residency);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_least_recently_used_image_is_evicted),
        TEST(a_tile_whose_own_images_fragment_the_arena_still_fits),
        TEST(an_image_larger_than_the_arena_is_shaded_natively_in_order),
        TEST(a_tile_larger_than_a_batch_goes_in_slices_that_read_back_what_is_held),
        TEST(a_stream_waits_when_the_device_is_a_few_batches_behind),
        cmocka_unit_test(pinned_residents_stay_apart_and_inside_their_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
