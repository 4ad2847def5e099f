/* Flat runs, which the device bins and scans, beside the native back end's own binning. */
#include "raster/vulkan/batch/waiting.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/raster/grid.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

#define DEFAULT_SEEDS 4
#define SIDE 2
#define EXTENT (SIDE * PWR_TILE_SIZE)

static struct pwr_backend *native, *vulkan;

#define COUNTED(backend, field) (vulkan_status(backend).counters.field)

static int open_backends(void **state)
{
    (void)state;
    native = pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU},
                                &(struct pwr_error){0});
    vulkan = vulkan_create((struct pwr_vulkan_params){0});
    return 0;
}

static int close_backends(void **state)
{
    (void)state;
    pwr_backend_destroy(native);
    pwr_backend_destroy(vulkan);
    return 0;
}

static struct pwr_paint flat_paint(struct random_source *source)
{
    struct pwr_paint any = random_paint(source);
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.color = any.color;
    paint.color.alpha = random_between(source, 0.2F, 0.7F);
    paint.style = any.style;
    paint.stroke = any.stroke;
    paint.antialias = any.antialias;
    if (random_one_in(source, 3))
        paint.stroke.width = random_between(source, 0, 1);
    return paint;
}

/* On whole and half pixels, where edges meet the borders of pixels and of blocks, and each other.
 */
static const struct pwr_path *lattice_path(struct random_source *source, enum pwr_fill_rule rule)
{
    struct pwr_path_builder outline = {0};
    float step = random_one_in(source, 2) ? 16 : 0.5F;
    float left = 16 * (float)random_below(source, EXTENT / 16) - 32;
    float top = 16 * (float)random_below(source, EXTENT / 16) - 32;
    for (uint32_t i = 0, count = 3 + random_below(source, 30); i < count; i++) {
        struct pwr_point point = {.x = left + step * (float)random_below(source, 8)};
        point.y = top + step * (float)random_below(source, 8);
        (i == 0 || random_one_in(source, 9) ? pwr_path_move : pwr_path_line)(&outline, point);
    }
    return random_keep(source, pwr_path_builder_finish(&outline, rule));
}

static struct pwr_op flat_draw(struct random_source *source, bool round)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_PATH, .paint = flat_paint(source)};
    enum pwr_fill_rule rule = random_below(source, random_one_in(source, 20) ? 4 : 2);
    uint32_t kind = random_below(source, round ? 8 : 5);
    if (kind < 2) {
        op.path = random_path(source, random_rect(source), rule);
    } else if (kind < 4) {
        op.path = lattice_path(source, rule);
    } else if (kind < 7) {
        op.type = kind == 4 ? PWR_OP_DRAW_RECT : PWR_OP_DRAW_OVAL;
        op.rect = random_rect(source);
        op.paint.style = round ? op.paint.style : PWR_STYLE_FILL;
        float size = random_between(source, 0.3F, 45);
        if (kind == 6)
            op.rect = (struct pwr_rect){op.rect.left, op.rect.top, op.rect.left + size,
                                        op.rect.top + size};
    } else {
        op.type = PWR_OP_DRAW_RRECT;
        op.rrect = random_rrect(source, random_rect(source));
    }
    return op;
}

/* Runs without a clip, under a scissor, and under a path. Only `round` shapes take a square root.
 */
static struct pwr_record *flat_scene(uint32_t seed, bool round)
{
    g_autoptr(random_ops) parts =
        random_ops_create(&(struct random_ops_params){seed, 0, EXTENT, 0});
    struct random_source *source = &parts->source;
    g_autoptr(GArray) ops = g_array_new(false, false, sizeof(struct pwr_op));
    struct pwr_op clips[] = {
        {PWR_OP_CLIP_RECT, .clip.rect = {37, 21, EXTENT - 70, EXTENT - 9}},
        {PWR_OP_CLIP_PATH,
         .clip = {.path = random_path(source, random_rect(source), PWR_FILL_NONZERO),
                  .difference = true,
                  .antialias = true}}};
    for (size_t run = 0; run <= G_N_ELEMENTS(clips); run++) {
        for (int i = 0; i < 60; i++) {
            struct pwr_op op = flat_draw(source, round);
            g_array_append_val(ops, op);
        }
        if (run < G_N_ELEMENTS(clips))
            g_array_append_val(ops, clips[run]);
    }
    return make_record((const struct pwr_op *)ops->data, ops->len);
}

/* Draws twice on `backend`, the second time from the plans that the first has left. */
static void assert_agrees(struct pwr_backend *backend, struct pwr_record *record, int32_t side,
                          int tolerance)
{
    struct grid expected, actual;
    grid_init(&expected, native, side, 1);
    grid_init(&actual, backend, side, 2);
    grid_draw(&expected, record, 1);
    for (int turn = 0; turn < 2; turn++) {
        grid_draw(&actual, record, 1);
        assert_int_equal(grid_count_differing(&expected, &actual, tolerance), 0);
    }
    grid_finish(&expected);
    grid_finish(&actual);
    pwr_release(record);
}

static void paths_and_rects_get_exactly_the_native_pixels(void **state)
{
    (void)state;
    uint64_t runs = COUNTED(vulkan, run_passes);
    uint32_t seeds = seed_count(DEFAULT_SEEDS);
    for (uint32_t seed = 0; seed < seeds; seed++)
        assert_agrees(vulkan, flat_scene(seed, false), SIDE, 0);
    assert_true(COUNTED(vulkan, run_passes) - runs >= 2 * 2 * SIDE * SIDE * seeds);
    assert_int_equal(COUNTED(vulkan, native_passes), 0);
}

static void round_shapes_agree_within_2(void **state)
{
    (void)state;
    for (uint32_t seed = 0, end = seed_count(DEFAULT_SEEDS / 2); seed < end; seed++)
        assert_agrees(vulkan, flat_scene(1000 + seed, true), SIDE, 2);
}

static void runs_that_are_evicted_all_the_time_give_the_same_pixels(void **state)
{
    (void)state;
    struct pwr_backend *cramped =
        vulkan_create((struct pwr_vulkan_params){.resident_bytes = 160 << 10});
    for (uint32_t seed = 0; seed < 3; seed++)
        assert_agrees(cramped, flat_scene(seed, false), SIDE, 0);
    assert_true(COUNTED(cramped, evictions) > 2 * SIDE * SIDE);
    assert_true(COUNTED(cramped, run_passes) > 4 * COUNTED(cramped, native_passes));
    pwr_backend_destroy(cramped);
}

static void runs_that_the_device_cannot_hold_are_drawn_natively(void **state)
{
    (void)state;
    struct pwr_backend *tiny = vulkan_create((struct pwr_vulkan_params){.resident_bytes = 4});
    for (uint32_t seed = 0, end = seed_count(DEFAULT_SEEDS); seed < end; seed++)
        assert_agrees(tiny, flat_scene(seed, seed % 2), SIDE, seed % 2 ? 2 : 0);
    assert_int_equal(COUNTED(tiny, run_passes), 0);
    assert_true(COUNTED(tiny, native_passes) > 0);
    pwr_backend_destroy(tiny);
}

static void a_tile_seen_before_at_that_scale_uploads_no_geometry(void **state)
{
    (void)state;
    struct pwr_record *record = flat_scene(5, false);
    struct grid grid;
    grid_init(&grid, vulkan, 1, 1);
    const double scales[] = {0.5, 0.5, 0.625, 0.5};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        uint64_t before = COUNTED(vulkan, resident_bytes);
        grid_draw(&grid, record, scales[i]);
        assert_int_equal(COUNTED(vulkan, resident_bytes) > before, i % 2 == 0);
    }
    grid_finish(&grid);
    pwr_release(record);
}

static void a_part_of_a_tile_has_the_pixels_of_the_whole(void **state)
{
    (void)state;
    struct pwr_record *record = flat_scene(6, true);
    struct grid whole, part;
    grid_init(&whole, vulkan, 1, 1);
    grid_init(&part, vulkan, 1, 1);
    grid_draw(&whole, record, 1);
    grid_draw(&part, record, 1);
    part.area = (struct pwr_irect){50, 70, 200, 130};
    grid_draw(&part, record, 1);
    assert_int_equal(grid_count_differing(&whole, &part, 0), 0);
    grid_finish(&whole);
    grid_finish(&part);
    pwr_release(record);
}

/* Every edge crosses the one block from side to side, which is the most that an edge can cost. */
static struct pwr_record *scribble(int edges, enum pwr_style style)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pwr_path_builder outline = {0};
    pwr_path_move(&outline, (struct pwr_point){16, 16});
    /* They work down the block, so that the last of them cannot hide a lost stretch. */
    for (int i = 0; i < edges; i++)
        pwr_path_line(&outline, (struct pwr_point){i % 2 ? 16.1F : 31.9F,
                                                   16 + 14.0F * (float)i / (float)edges +
                                                       (float)g_rand_double(random)});
    struct pwr_op op = {.type = PWR_OP_DRAW_PATH, .paint = PWR_PAINT_DEFAULT};
    op.paint.style = style;
    op.paint.stroke.width = 0.004F;
    op.path = pwr_path_builder_finish(&outline, PWR_FILL_EVEN_ODD);
    struct pwr_record *record = make_record(&op, 1);
    pwr_release(op.path);
    return record;
}

static void the_longest_paths_that_lavapipe_is_given_lose_no_edge(void **state)
{
    (void)state;
    uint64_t uploaded = COUNTED(vulkan, resident_bytes);
    assert_agrees(vulkan, scribble(106000, PWR_STYLE_FILL), 1, 0);
    assert_agrees(vulkan, scribble(56000, PWR_STYLE_STROKE), 1, 0);
    assert_true(COUNTED(vulkan, resident_bytes) - uploaded > (106000 + 56000) * sizeof(int32_t[2]));
}

static void a_path_that_is_too_long_for_a_dispatch_is_scanned_on_the_host(void **state)
{
    (void)state;
    uint64_t uploaded = COUNTED(vulkan, resident_bytes);
    assert_agrees(vulkan, scribble(1000000, PWR_STYLE_STROKE), 1, 0);
    assert_in_range(COUNTED(vulkan, resident_bytes) - uploaded, 1, 10000);
}

static void an_owner_with_light_jobs_goes_ahead_of_one_with_heavy_jobs(void **state)
{
    (void)state;
    struct pwr_waiting_jobs waiting = {0};
    struct pwr_job jobs[8];
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        jobs[i] = (struct pwr_job){.owner = i < 3 ? "heavy" : "light", .work = i < 3 ? 100 : 30};
        pwr_waiting_push(&waiting, &jobs[i]);
    }
    const size_t order[] = {0, 3, 4, 5, 6, 1, 7, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        assert_ptr_equal(pwr_waiting_peek(&waiting), &jobs[order[i]]);
        pwr_waiting_remove(&waiting, &jobs[order[i]]);
    }
    assert_null(pwr_waiting_peek(&waiting));
    assert_int_equal(waiting.work, 0);
}

#define TEST(name) cmocka_unit_test_teardown(name, expect_no_warnings)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(paths_and_rects_get_exactly_the_native_pixels),
        TEST(round_shapes_agree_within_2),
        TEST(runs_that_are_evicted_all_the_time_give_the_same_pixels),
        TEST(runs_that_the_device_cannot_hold_are_drawn_natively),
        TEST(a_tile_seen_before_at_that_scale_uploads_no_geometry),
        TEST(a_part_of_a_tile_has_the_pixels_of_the_whole),
        TEST(the_longest_paths_that_lavapipe_is_given_lose_no_edge),
        TEST(a_path_that_is_too_long_for_a_dispatch_is_scanned_on_the_host),
        TEST(an_owner_with_light_jobs_goes_ahead_of_one_with_heavy_jobs),
    };
    return cmocka_run_group_tests(tests, open_backends, close_backends);
}
