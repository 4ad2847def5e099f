/* Whole scenes through prepare, on the Vulkan back end and on the native one. */
#include "raster/prepare/canvas/flat_run.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/raster/grid.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

/* lavapipe takes a while over each scene. PAINTWIRE_SEEDS asks for more of them. */
#define DEFAULT_SEEDS 3

#define SIDE 2
#define THREADS 3

static struct pwr_backend *native, *roomy;

static int open_backends(void **state)
{
    (void)state;
    struct pwr_error error = {0};
    native = pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &error);
    roomy = vulkan_create((struct pwr_vulkan_params){0});
    return 0;
}

static int close_backends(void **state)
{
    (void)state;
    pwr_backend_destroy(native);
    pwr_backend_destroy(roomy);
    return 0;
}

static size_t count_disagreements(struct pwr_backend *vulkan, const struct pwr_record *record,
                                  int32_t side, int tolerance)
{
    struct grid expected, actual;
    grid_init(&expected, native, side, 1);
    grid_init(&actual, vulkan, side, THREADS);
    grid_draw(&expected, record, 1);
    grid_draw(&actual, record, 1);
    size_t differing = grid_count_differing(&expected, &actual, tolerance);
    grid_finish(&expected);
    grid_finish(&actual);
    return differing;
}

static void assert_random_scenes_agree(struct pwr_backend *vulkan, uint32_t first_seed,
                                       unsigned without, size_t max_differing)
{
    uint32_t seeds = seed_count(DEFAULT_SEEDS);
    for (uint32_t seed = first_seed; seed < first_seed + seeds; seed++) {
        struct random_ops *ops =
            random_ops_create(&(struct random_ops_params){seed, 24, 320, without});
        struct pwr_record *record = make_record(ops->ops, ops->count);
        size_t differing = count_disagreements(vulkan, record, SIDE, 2);
        pwr_release(record);
        random_ops_destroy(ops);
        if (differing > max_differing)
            fail_msg("seed %u: %zu pixels are off by more than 2", seed, differing);
    }
}

/* A rare scene nests its filters until a pass is too large for any batch. */
static void assert_shaded_by_the_device(void)
{
    struct pwr_vulkan_counters counters = vulkan_status(roomy).counters;
    assert_true(counters.passes > 20 * counters.native_passes);
}

static void smooth_random_scenes_agree_within_2_everywhere(void **state)
{
    (void)state;
    assert_random_scenes_agree(roomy, 1000, RANDOM_HARD_EDGES, 0);
    assert_shaded_by_the_device();
}

static void scenes_with_hard_stops_agree_on_all_but_one_pixel_in_2000(void **state)
{
    (void)state;
    assert_random_scenes_agree(roomy, 2000, 0, SIDE * SIDE * PWR_TILE_SIZE * PWR_TILE_SIZE / 2000);
    assert_shaded_by_the_device();
}

static void random_scenes_agree_in_an_arena_that_forces_slices(void **state)
{
    (void)state;
    struct pwr_backend *cramped = vulkan_create((struct pwr_vulkan_params){
        .resident_bytes = 2 * PWR_TILE_BYTES, .batch_bytes = 2 * PWR_TILE_BYTES});
    assert_random_scenes_agree(cramped, 3000, RANDOM_HARD_EDGES, 0);
    struct pwr_vulkan_counters counters = vulkan_status(cramped).counters;
    pwr_backend_destroy(cramped);
    assert_true(counters.slices > 0 && counters.native_passes > 0);
}

static void none_of_200_000_draws_over_one_spot_is_dropped(void **state)
{
    (void)state;
    enum {
        DRAWS = 200000,
        SPOT = 14
    };
    struct pwr_op *ops = g_new(struct pwr_op, DRAWS);
    /* They work through the pixels in turn, so that the last of them cannot hide a lost stretch. */
    for (int i = 0; i < DRAWS; i++) {
        int pixel = i * SPOT * SPOT / DRAWS;
        int32_t x = pixel % SPOT;
        int32_t y = pixel / SPOT;
        ops[i] = (struct pwr_op){
            .type = PWR_OP_DRAW_IRECT, .paint = PWR_PAINT_DEFAULT, .irect = {x, y, x + 1, y + 1}};
        ops[i].paint.color = (struct pwr_color){(i % 7) / 7.0F, (i % 1021) / 1021.0F, 1, 0.5F};
    }
    struct pwr_record *record = make_record(ops, DRAWS);
    g_free(ops);
    uint64_t dispatches = vulkan_status(roomy).counters.dispatches;
    assert_int_equal(count_disagreements(roomy, record, 1, 0), 0);
    /* The bound on one dispatch depends on the kind of device. */
    struct pwr_stream *stream = roomy->create_stream(roomy);
    uint64_t needed = (uint64_t)DRAWS * PWR_RUN_ITEM_COST / stream->max_run_cost;
    stream->destroy(stream);
    assert_true(needed > 1 && vulkan_status(roomy).counters.dispatches - dispatches > needed);
    pwr_release(record);
}

#define TEST(name) cmocka_unit_test_teardown(name, expect_no_warnings)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(smooth_random_scenes_agree_within_2_everywhere),
        TEST(scenes_with_hard_stops_agree_on_all_but_one_pixel_in_2000),
        TEST(random_scenes_agree_in_an_arena_that_forces_slices),
        TEST(none_of_200_000_draws_over_one_spot_is_dropped),
    };
    skip_when_sanitized("none_of_200_000_draws_over_one_spot_is_dropped");
    return cmocka_run_group_tests(tests, open_backends, close_backends);
}
