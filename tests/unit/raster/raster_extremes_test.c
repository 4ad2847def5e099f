/* Scenes that a naive raster would get wrong or never finish, on both back ends. */
#include "tests/support/raster/grid.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

#define SIDE (2 * PWR_TILE_SIZE)

static struct pwr_backend *backend;
static struct grid grid;
static struct pwr_record_builder *builder;

static int use_backend(struct pwr_backend *chosen)
{
    backend = chosen;
    grid_init(&grid, backend, 2, 1);
    return 0;
}

static int use_native(void **state)
{
    (void)state;
    return use_backend(pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU},
                                          &(struct pwr_error){0}));
}

static int use_vulkan(void **state)
{
    (void)state;
    return use_backend(vulkan_create((struct pwr_vulkan_params){0}));
}

static int tear_down(void **state)
{
    grid_finish(&grid);
    pwr_backend_destroy(backend);
    return expect_no_warnings(state);
}

static void add(struct pwr_op op)
{
    if (!builder)
        builder = pwr_record_builder_create(NULL, NULL);
    struct pwr_error error = {0};
    if (!pwr_record_builder_add(builder, &op, &error))
        fail_msg("%s", error.message);
}

static void draw_added(double scale)
{
    struct pwr_record *record = pwr_record_builder_finish(builder, &(struct pwr_error){0});
    builder = NULL;
    assert_non_null(record);
    grid_draw(&grid, record, scale);
    pwr_release(record);
}

static void add_translation(double x, double y)
{
    add((struct pwr_op){PWR_OP_TRANSLATE, .vector = {x, y}});
}

static void add_restores(int count)
{
    while (count-- > 0)
        add((struct pwr_op){.type = PWR_OP_RESTORE});
}

static struct pwr_op stroked(struct pwr_op op, float width)
{
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke.width = width;
    return op;
}

static void assert_alpha(int x, int y, double expected, int tolerance)
{
    int alpha = (int)(grid_pixel(&grid, x, y) >> 24);
    if (fabs(alpha - expected * 255) > tolerance + 0.5)
        fail_msg("alpha at %d, %d is %d, not %.1f", x, y, alpha, expected * 255);
}

static void an_edge_between_far_off_points_is_exact(void **state)
{
    (void)state;
    struct pwr_path_builder triangle = {0};
    pwr_path_move(&triangle, (struct pwr_point){-1e9F, -1e9F});
    pwr_path_line(&triangle, (struct pwr_point){1e9F, 1e9F});
    pwr_path_line(&triangle, (struct pwr_point){-1e9F, 1e9F});
    struct pwr_path *path = pwr_path_builder_finish(&triangle, PWR_FILL_NONZERO);
    add((struct pwr_op){PWR_OP_DRAW_PATH, PWR_PAINT_DEFAULT, .path = path});
    pwr_release(path);
    draw_added(1);
    for (int y = 0; y < SIDE; y += 5)
        for (int x = 0; x < SIDE; x++)
            assert_alpha(x, y, x < y ? 1 : x == y ? 0.5 : 0, 1);
}

static void a_far_translation_and_its_inverse_lose_nothing(void **state)
{
    (void)state;
    add_translation(-0x1p32 + 100.25, 0);
    add(test_rect((struct pwr_rect){0x1p32F, 0, 0x1p33F, 10}, BLACK));
    draw_added(1);
    assert_alpha(99, 5, 0, 0);
    assert_alpha(100, 5, 0.75, 1);
    assert_alpha(SIDE - 1, 5, 1, 0);
}

/* A circle a million pixels in radius, with its point at 45 degrees on the tiles' corner. */
static void curves_stay_round_at_extreme_zoom(void **state)
{
    (void)state;
    const double scale = 1e6;
    const double center = PWR_TILE_SIZE - scale * M_SQRT1_2;
    for (int width = 0; width <= 40; width += 40) {
        add_translation(center / scale, center / scale);
        struct pwr_op circle = test_oval((struct pwr_rect){-1, -1, 1, 1}, BLACK);
        add(width ? stroked(circle, (float)(width / scale)) : circle);
        draw_added(scale);
        for (int y = 0; y < SIDE; y += 7) {
            for (int x = 0; x < SIDE; x++) {
                double outside = hypot(x + 0.5 - center, y + 0.5 - center) - scale;
                outside = width ? fabs(outside) - width / 2.0 : outside;
                assert_alpha(x, y, CLAMP(0.5 - outside, 0, 1), fabs(outside) < 1 ? 32 : 0);
            }
        }
    }
}

static void a_dashed_line_of_a_billion_pixels_keeps_its_phase(void **state)
{
    (void)state;
    struct pwr_op line = stroked(
        (struct pwr_op){PWR_OP_DRAW_LINE, PWR_PAINT_DEFAULT, .line = {{-1e9F, 256}, {1e9F, 256}}},
        4);
    line.paint.stroke.dash = pwr_dash_create((const float[]){3, 5}, 2, 0);
    add(line);
    pwr_release(line.paint.stroke.dash);
    draw_added(1);
    for (int x = 0; x < SIDE; x++)
        for (int y = 252; y < 260; y++)
            assert_alpha(x, y, x % 8 < 3 && y >= 254 && y < 258, 1);
}

static void dashes_finer_than_a_pixel_become_a_tint(void **state)
{
    (void)state;
    struct pwr_op line = stroked(
        (struct pwr_op){PWR_OP_DRAW_LINE, PWR_PAINT_DEFAULT, .line = {{0, 50}, {1e6F, 50}}}, 8);
    line.paint.stroke.dash = pwr_dash_create((const float[]){1e-6F, 3e-6F}, 2, 0);
    add(line);
    pwr_release(line.paint.stroke.dash);
    draw_added(1);
    assert_alpha(300, 50, 0.25, 1);
}

/* Each draw has a pixel and a colour of its own, so that one lost or out of order shows. */
static void every_one_of_200000_draws_in_one_block_counts(void **state)
{
    (void)state;
    const uint32_t count = 200000;
    const uint32_t pixels = 255;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pixel = MIN(i / (count / pixels), pixels);
        struct pwr_point at = {(float)(pixel % 16), floorf((float)pixel / 16)};
        add(test_rect((struct pwr_rect){at.x, at.y, at.x + 1, at.y + 1}, BLACK | i));
    }
    draw_added(1);
    for (uint32_t pixel = 0; pixel < pixels; pixel++)
        assert_int_equal(grid_pixel(&grid, pixel % 16, pixel / 16),
                         BLACK | ((pixel + 1) * (count / pixels) - 1));
}

static void one_path_with_100000_contours_on_one_spot_is_filled_once(void **state)
{
    (void)state;
    struct pwr_path_builder squares = {0};
    for (int i = 0; i < 100000; i++) {
        pwr_path_move(&squares, (struct pwr_point){2.5F, 2});
        pwr_path_line(&squares, (struct pwr_point){12, 2});
        pwr_path_line(&squares, (struct pwr_point){12, 12});
        pwr_path_line(&squares, (struct pwr_point){2.5F, 12});
    }
    struct pwr_path *path = pwr_path_builder_finish(&squares, PWR_FILL_NONZERO);
    add((struct pwr_op){PWR_OP_DRAW_PATH, PWR_PAINT_DEFAULT, .path = path});
    pwr_release(path);
    draw_added(1);
    for (int x = 0; x < 16; x++)
        assert_alpha(x, 7, x == 2 ? 0.5 : x > 2 && x < 12, 1);
}

/* Each clip takes one pixel of a block row. Restoring gives them back, and a draw shows it. */
static void each_of_500_nested_clips_applies_until_its_restore(void **state)
{
    (void)state;
    const int depth = 500;
    for (int i = 0; i < depth; i++) {
        add((struct pwr_op){.type = PWR_OP_SAVE});
        struct pwr_point at = {floorf((float)i / 16), (float)(i % 16)};
        add((struct pwr_op){PWR_OP_CLIP_RECT, .clip = {.rect = {at.x, at.y, at.x + 1, at.y + 1},
                                                       .difference = true,
                                                       .antialias = true}});
    }
    for (int i = depth; i >= 0; i--) {
        struct pwr_op under = test_rect((struct pwr_rect){0, 0, 32, 16}, BLACK | (uint32_t)i);
        under.paint.blend_mode = PWR_BLEND_DESTINATION_OVER;
        add(under);
        add_restores(i > 0);
    }
    draw_added(1);
    for (int i = 0; i < 32 * 16; i++)
        assert_int_equal(grid_pixel(&grid, i / 16, i % 16), BLACK | (uint32_t)MIN(i, depth));
}

static void each_of_500_nested_layers_reaches_the_picture(void **state)
{
    (void)state;
    const int depth = 500;
    for (int i = 0; i < depth; i++) {
        add((struct pwr_op){PWR_OP_SAVE_LAYER_ALPHA, .layer.alpha = i == 100 ? 0.5F : 1});
        add(test_rect((struct pwr_rect){(float)i, 250, (float)i + 1, 260}, BLACK));
    }
    add_restores(depth);
    draw_added(1);
    for (int x = 0; x < SIDE; x++)
        assert_alpha(x, 256, x < 100 ? 1 : x < depth ? 0.5 : 0, 1);
}

/* A drop shadow uses its source twice, so drawing each afresh would take 2^20 walks. */
static void nested_shadows_do_not_cost_double_at_each_level(void **state)
{
    (void)state;
    const int depth = 20;
    struct pwr_image_filter *shadow = pwr_image_filter_drop_shadow(
        (struct pwr_point){2, 0}, (struct pwr_point){0, 0}, test_color(BLUE), false, NULL);
    for (int i = 0; i < depth; i++)
        add((struct pwr_op){PWR_OP_SAVE_LAYER, PWR_PAINT_DEFAULT, .filter = shadow});
    add(test_rect((struct pwr_rect){240, 10, 241, 20}, RED));
    add_restores(depth);
    pwr_release(shadow);
    draw_added(1);
    for (int x = 230; x < 300; x++) {
        bool cast = x > 240 && x <= 240 + 2 * depth && x % 2 == 0;
        assert_int_equal(grid_pixel(&grid, x, 15), x == 240 ? RED : cast ? BLUE : 0);
    }
}

/* Each backdrop moves what is behind it right by a pixel, and leaves the old place as it was. */
static void stacked_backdrops_each_see_all_those_before(void **state)
{
    (void)state;
    const int count = 20;
    add(test_rect((struct pwr_rect){250, 10, 251, 20}, RED));
    struct pwr_image_filter *shift = pwr_image_filter_offset((struct pwr_point){1, 0}, NULL);
    add((struct pwr_op){PWR_OP_CLIP_RECT, .clip.rect = {240, 8, 290, 24}});
    for (int i = 0; i < count; i++) {
        add((struct pwr_op){PWR_OP_SAVE_LAYER, PWR_PAINT_DEFAULT, .layer.backdrop = shift});
        add_restores(1);
    }
    pwr_release(shift);
    draw_added(1);
    for (int x = 240; x < 290; x++)
        assert_int_equal(grid_pixel(&grid, x, 15), x >= 250 && x <= 250 + count ? RED : 0);
}

static void a_blur_of_thousands_of_pixels_follows_the_gaussian(void **state)
{
    (void)state;
    const double scale = 100;
    const float sigma = 20;
    struct pwr_op half_plane = test_rect((struct pwr_rect){-500, -500, 10, 500}, BLACK);
    half_plane.filter = pwr_image_filter_blur((struct pwr_point){sigma, sigma}, NULL);
    add(half_plane);
    pwr_release(half_plane.filter);
    draw_added(scale);
    for (int x = 0; x < SIDE; x++)
        assert_alpha(x, 300, erfc(((x + 0.5) / scale - 10) / (sigma * M_SQRT2)) / 2, 3);
}

static void instances_equal_separate_draws(void **state)
{
    (void)state;
    enum {
        COUNT = 3000
    };
    static struct pwr_point positions[COUNT];
    static float sizes[COUNT];
    static uint32_t colors[COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < COUNT; i++) {
        positions[i].x = (float)g_rand_double_range(random, -20, SIDE + 20);
        positions[i].y = (float)g_rand_double_range(random, -20, SIDE + 20);
        sizes[i] = (float)g_rand_double_range(random, 0, i % 100 ? 6 : 40);
        colors[i] = g_rand_int(random);
    }
    struct grid separate;
    grid_init(&separate, backend, 2, 1);
    for (int trial = 0; trial < 4; trial++) {
        struct pwr_op one = (trial % 2 ? test_rect : test_oval)((struct pwr_rect){-1, -1, 1, 1}, 0);
        one.paint.blend_mode = trial < 2 ? PWR_BLEND_SOURCE_OVER : PWR_BLEND_SCREEN;
        for (int i = 0; i < COUNT; i++) {
            add((struct pwr_op){PWR_OP_SET_MATRIX, .matrix = {sizes[i], 0, 0, sizes[i],
                                                              positions[i].x, positions[i].y}});
            one.paint.color = test_color(colors[i]);
            add(one);
        }
        draw_added(1);
        struct grid drawn = grid;
        grid = separate;
        separate = drawn;

        struct pwr_shape shape = {trial % 2 ? PWR_SHAPE_RECT : PWR_SHAPE_OVAL, .rect = one.rect};
        add((struct pwr_op){
            PWR_OP_DRAW_INSTANCES, one.paint,
            .instances.set = {shape, COUNT, .positions = positions, sizes, colors}});
        draw_added(1);
        assert_int_equal(grid_count_differing(&grid, &separate, 1), 0);
    }
    grid_finish(&separate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edge_between_far_off_points_is_exact),
        cmocka_unit_test(a_far_translation_and_its_inverse_lose_nothing),
        cmocka_unit_test(curves_stay_round_at_extreme_zoom),
        cmocka_unit_test(a_dashed_line_of_a_billion_pixels_keeps_its_phase),
        cmocka_unit_test(dashes_finer_than_a_pixel_become_a_tint),
        cmocka_unit_test(every_one_of_200000_draws_in_one_block_counts),
        cmocka_unit_test(one_path_with_100000_contours_on_one_spot_is_filled_once),
        cmocka_unit_test(each_of_500_nested_clips_applies_until_its_restore),
        cmocka_unit_test(each_of_500_nested_layers_reaches_the_picture),
        cmocka_unit_test(nested_shadows_do_not_cost_double_at_each_level),
        cmocka_unit_test(stacked_backdrops_each_see_all_those_before),
        cmocka_unit_test(a_blur_of_thousands_of_pixels_follows_the_gaussian),
        cmocka_unit_test(instances_equal_separate_draws),
    };
    keep_warnings();
    int failures = cmocka_run_group_tests_name("native", tests, use_native, tear_down);
    skip_when_sanitized("every_one_of_200000_draws_in_one_block_counts");
    return failures + cmocka_run_group_tests_name("vulkan", tests, use_vulkan, tear_down);
}
