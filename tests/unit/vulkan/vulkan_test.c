/* The Vulkan back end with its default memory, on passes built by hand. */
#include "raster/cpu/cpu.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

#define TILE_BLOCKS 256
#define POINT(x, y) ((uint32_t)((x)*SUBPIXELS) | (uint32_t)((y)*SUBPIXELS) << 16)

static struct pwr_backend *backend;
static struct pwr_stream *vulkan, *native;
static struct pwr_buffer *pixels, *expected; /* they start each test with the same noise */
static struct pwr_vulkan_counters at_start;

#define COUNTED(field) (vulkan_status(backend).counters.field - at_start.field)

static int open_backend(void **state)
{
    (void)state;
    backend = vulkan_create((struct pwr_vulkan_params){0});
    print_message("On %s\n", pwr_backend_name(backend));
    vulkan = backend->create_stream(backend);
    native = pwr_cpu_stream_create();
    return 0;
}

static void closing_leaves_no_vulkan_object_behind(void **state)
{
    native->destroy(native);
    vulkan->destroy(vulkan);
    pwr_backend_destroy(backend);
    expect_no_warnings(state);
}

static int set_up(void **state)
{
    (void)state;
    pixels = noise_create(PWR_TILE_BYTES, 1, false);
    expected = noise_create(PWR_TILE_BYTES, 1, false);
    at_start = vulkan_status(backend).counters;
    return 0;
}

static int tear_down(void **state)
{
    pwr_release(pixels);
    pwr_release(expected);
    expect_no_warnings(state);
    /* Otherwise the native kernel was compared with itself. */
    assert_int_equal(COUNTED(native_passes), 0);
    return 0;
}

static void assert_agrees(struct test_pass pass, int tolerance)
{
    pass.buffers[0] = pixels;
    add_test_pass(vulkan, &pass);
    finish_now(vulkan, pixels);
    pass.buffers[0] = expected;
    add_test_pass(native, &pass);
    assert_int_equal(count_differing(pixels, expected, tolerance), 0);
    memcpy(pixels->words, expected->words, PWR_TILE_BYTES);
}

static void shapes_in_clips_and_layers_match_the_native_kernel(void **state)
{
    (void)state;
    struct {
        float rrect[RRECT_WORDS];
        uint8_t mask[BLOCK_PIXELS];
    } payload = {.rrect = {128, 120, 100.3F, 90.6F, 40, 8, 0, 70}};
    for (int i = 0; i < BLOCK_PIXELS; i++)
        payload.mask[i] = (uint8_t)(37 * i);
    assert_agrees(
        (struct test_pass){
            .background = 0xffeeddcc,
            .slots_per_block = 2,
            .payload = &payload,
            .payload_bytes = sizeof payload,
            TEST_COMMANDS({OP_COVER_RECT, FLAG_DIRECT, 0x80004080, POINT(.3, 9.6), POINT(2.5, 12)},
                          {OP_COVER_RRECT, .a = 0, .b = NO_PAYLOAD},
                          {OP_STORE_CLIP, .a = 0, .b = NO_SLOT}, {OP_BEGIN_LAYER, .a = 1},
                          {OP_COVER_SCAN, FLAG_DIRECT, 0xff2080f0, sizeof payload.rrect, 0},
                          {OP_COVER_CIRCLE, FLAG_DIRECT, 0xc0c00000, 0x09800a40, 255 << 16 | 1100},
                          {OP_END_LAYER, .a = 1}, {OP_CLIP, FLAG_WHOLE, .a = 0, .b = 16 << 8},
                          {OP_BLEND_SOURCE, .a = 200})},
        2);
}

static void every_blend_mode_matches_the_native_kernel(void **state)
{
    (void)state;
    struct pwr_buffer *image = noise_create(PWR_TILE_BYTES, 2, true);
    const int32_t window[WINDOW_WORDS] = {1, 0, PWR_TILE_SIZE};
    for (int32_t mode = 0; mode <= PWR_BLEND_LUMINOSITY; mode++) {
        int32_t x = mode % 8 * 2;
        int32_t y = mode / 8 * 4;
        assert_agrees((struct test_pass){.buffers = {NULL, image},
                                         .area = {x, y, x + 2, y + 4},
                                         .loads_target = true,
                                         .full = true,
                                         .payload = window,
                                         .payload_bytes = sizeof window,
                                         TEST_COMMANDS({.op = OP_SOURCE_COPY},
                                                       {OP_BLEND_MODE, FLAG_WHOLE, 0, 230, mode})},
                      2);
    }
    assert_int_equal(COUNTED(resident_bytes), PWR_TILE_BYTES);
    pwr_release(image);
}

/* `first` is drawn on again after it has been read, and then read once more. */
static void add_chain(struct pwr_stream *stream, struct pwr_buffer *target,
                      struct pwr_buffer *image)
{
    struct pwr_buffer *first = pwr_buffer_create(PWR_TILE_BYTES);
    struct pwr_buffer *second = pwr_buffer_create(PWR_TILE_BYTES);
    add_copy_pass(stream, first, image, 0, false);   /* level 0 */
    add_copy_pass(stream, second, image, 77, false); /* level 0 */
    add_copy_pass(stream, target, first, 0, false);  /* level 1 */
    add_copy_pass(stream, first, second, 0, true);   /* level 2 */
    add_copy_pass(stream, target, first, 0, true);   /* level 3 */
    pwr_release(first);
    pwr_release(second);
}

static void passes_run_by_level_and_only_the_tile_reaches_the_host(void **state)
{
    (void)state;
    struct pwr_buffer *image = noise_create(2 * PWR_TILE_BYTES, 3, true);
    add_chain(vulkan, pixels, image);
    finish_now(vulkan, pixels);
    add_chain(native, expected, image);

    assert_int_equal(count_differing(pixels, expected, 0), 0);
    assert_int_equal(COUNTED(passes), 5);
    assert_int_equal(COUNTED(dispatches), 4);
    assert_int_equal(COUNTED(mixed_blocks), TILE_BLOCKS);
    assert_true(COUNTED(staged_bytes) < PWR_TILE_BYTES);
    pwr_release(image);
}

/* Holds up the back end's thread, so that tiles pile up as they would behind a busy device. */
static void wait_at_gate(void *user, const struct pwr_tile_result *result)
{
    tile_done(user, result);
    await_tiles(user, 2);
}

static void waiting_tiles_of_many_streams_share_batches_and_dispatches(void **state)
{
    (void)state;
    enum {
        TILES = 12
    };
    struct pwr_buffer *image = noise_create(2 * PWR_TILE_BYTES, 4, true);
    struct tile_count gate = {0};
    add_chain(vulkan, pixels, image);
    vulkan->finish(vulkan, pixels, (struct pwr_tile_result){0}, wait_at_gate, &gate);
    await_tiles(&gate, 1);

    struct pwr_buffer *tiles[TILES];
    struct tile_count count = {0};
    for (int i = 0; i < TILES; i++) {
        struct pwr_stream *stream = backend->create_stream(backend);
        tiles[i] = pwr_buffer_create(PWR_TILE_BYTES);
        add_chain(stream, tiles[i], image);
        add_copy_pass(stream, tiles[i], image, i, true);
        stream->finish(stream, tiles[i], (struct pwr_tile_result){0}, tile_done, &count);
        stream->destroy(stream);
    }
    tile_done(&gate, NULL);
    await_tiles(&count, TILES);

    for (int i = 0; i < TILES; i++) {
        add_chain(native, expected, image);
        add_copy_pass(native, expected, image, i, true);
        assert_int_equal(count_differing(tiles[i], expected, 0), 0);
        pwr_release(tiles[i]);
    }
    /* The gate's, one for each of the two free submits, and one for all the rest. */
    assert_in_range(COUNTED(batches), 2, 4);
    assert_int_equal(COUNTED(dispatches), 4 + 5 * (COUNTED(batches) - 1));
    pwr_release(image);
}

static void solid_and_unchanged_blocks_are_not_read_back(void **state)
{
    (void)state;
    assert_agrees((struct test_pass){.area = {0, 0, 4, 3}, .background = 0xff102030}, 0);
    assert_int_equal(COUNTED(solid_blocks), 12);
    assert_int_equal(COUNTED(unchanged_blocks), TILE_BLOCKS - 12);

    /* The last pixel of a block is enough to make it neither. */
    assert_agrees((struct test_pass){.area = {3, 2, 5, 3},
                                     .loads_target = true,
                                     TEST_COMMANDS({OP_COVER_RECT, FLAG_DIRECT, 0xffffffff,
                                                    POINT(15, 16), POINT(15, 16)})},
                  0);
    assert_int_equal(COUNTED(mixed_blocks), 2);
    assert_int_equal(COUNTED(solid_blocks), 12);
}

static void a_growing_page_of_glyphs_uploads_only_its_new_bytes(void **state)
{
    (void)state;
    enum {
        WIDTH = 13,
        MASK_BYTES = WIDTH * BLOCK_SIZE - 1,
        GLYPHS = 5
    };
    struct pwr_buffer *page = noise_create(1 << 16, 5, false);
    for (uint32_t glyph = 0; glyph < GLYPHS; glyph++) {
        page->immutable_size += MASK_BYTES;
        /* The mask starts two pixels into the block, so the first row reads before the page. */
        uint32_t place =
            WIDTH | 2 << MASK_LEFT_SHIFT | 14 << MASK_RIGHT_SHIFT | 1 << MASK_BUFFER_SHIFT;
        assert_agrees((struct test_pass){.buffers = {NULL, page},
                                         .background = 0xffffffff,
                                         TEST_COMMANDS({OP_COVER_MASK, FLAG_DIRECT, 0xff000000,
                                                        glyph * MASK_BYTES - 2, place})},
                      0);
    }
    assert_int_equal(COUNTED(resident_bytes), GLYPHS * MASK_BYTES);
    pwr_release(page);
}

static void every_round_of_a_heavy_block_runs_to_its_end(void **state)
{
    (void)state;
    enum {
        RECT_COST = 8,
        LENGTH = PWR_MAX_DISPATCH_COST / RECT_COST,
        DISPATCHES = 9,
        DRAWS = DISPATCHES * LENGTH
    };
    /* Each dispatch keeps to a pixel of its own, and each draw has a colour of its own. */
    g_autofree struct test_command *commands = g_new(struct test_command, DRAWS);
    for (uint32_t i = 0; i < DRAWS; i++) {
        uint32_t x = i / LENGTH;
        commands[i] = (struct test_command){OP_COVER_RECT, FLAG_DIRECT, 0xff000000 | i,
                                            POINT(x, x + 1), POINT(0, 1)};
    }
    add_test_pass(vulkan, &(struct test_pass){.buffers = {pixels},
                                              .area = {0, 0, 1, 1},
                                              .full = true,
                                              .commands = commands,
                                              .command_count = DRAWS,
                                              .dispatch_length = LENGTH});
    finish_now(vulkan, pixels);
    for (uint32_t dispatch = 0; dispatch < DISPATCHES; dispatch++)
        assert_int_equal(pixels->words[dispatch], 0xff000000 | ((dispatch + 1) * LENGTH - 1));
    assert_int_equal(COUNTED(dispatches), DISPATCHES);
}

static void slots_hold_nothing_of_an_earlier_tile(void **state)
{
    (void)state;
    struct test_pass pass = {.buffers = {pixels},
                             .background = 0xff123456,
                             .slots_per_block = 1,
                             TEST_COMMANDS({.op = OP_BEGIN_LAYER}, {.op = OP_END_LAYER})};
    add_test_pass(vulkan, &pass);
    finish_now(vulkan, pixels);

    /* Ending a layer that never began shows what is in its slot. */
    pass.commands++;
    pass.command_count--;
    add_test_pass(vulkan, &pass);
    finish_now(vulkan, pixels);
    memset(expected->words, 0, PWR_TILE_BYTES);
    assert_int_equal(count_differing(pixels, expected, 0), 0);
}

static void a_cancelled_tile_never_reaches_the_device(void **state)
{
    (void)state;
    add_test_pass(vulkan, &(struct test_pass){.buffers = {pixels}, .background = 0xffffffff});
    finish_now(vulkan, NULL);
    assert_int_equal(count_differing(pixels, expected, 0), 0);
    assert_int_equal(pixels->object.references, 1);
    assert_int_equal(COUNTED(batches), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shapes_in_clips_and_layers_match_the_native_kernel),
        TEST(every_blend_mode_matches_the_native_kernel),
        TEST(passes_run_by_level_and_only_the_tile_reaches_the_host),
        TEST(waiting_tiles_of_many_streams_share_batches_and_dispatches),
        TEST(solid_and_unchanged_blocks_are_not_read_back),
        TEST(a_growing_page_of_glyphs_uploads_only_its_new_bytes),
        TEST(every_round_of_a_heavy_block_runs_to_its_end),
        TEST(slots_hold_nothing_of_an_earlier_tile),
        TEST(a_cancelled_tile_never_reaches_the_device),
        cmocka_unit_test(closing_leaves_no_vulkan_object_behind),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
