/* What is in screen units, against the same drawing moved into CSS pixels beforehand. */
#include "tests/support/codec/op_samples.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

#define SIDE 300

static uint32_t *draw(const struct pwr_op *ops, size_t count, struct pwr_scale scale)
{
    return record_pixels(&(struct record_pixels_params){
        kept(make_record(ops, count)), scale, {0, 0, SIDE, SIDE}, NULL, 1 << 20});
}

/* Frees both. Returns how many pixels are not blank. */
static int assert_alike(uint32_t *actual, uint32_t *expected, int tolerance, int allowed_pixels)
{
    int drawn = 0;
    int off = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        drawn += expected[i] != 0;
        off += abs((int)(actual[i] >> 24) - (int)(expected[i] >> 24)) > tolerance;
    }
    g_free(actual);
    g_free(expected);
    assert_in_range(off, 0, allowed_pixels);
    return drawn;
}

/* Even for odd seeds. */
static struct pwr_scale any_scale(GRand *random, uint32_t seed)
{
    double ratio = 1 + seed / 2 % 3 * 0.5;
    double x = exp2(g_rand_double_range(random, -4, 10));
    double y = seed % 2 ? x : exp2(g_rand_double_range(random, -4, 10));
    return (struct pwr_scale){x * ratio, y * ratio, ratio, MAX(x, y)};
}

static const struct pwr_path *polyline(const struct pwr_point *points, int count, double x,
                                       double y)
{
    struct pwr_path_builder path = {0};
    for (int i = 0; i < count; i++)
        (i ? pwr_path_line : pwr_path_move)(
            &path, (struct pwr_point){(float)(points[i].x * x), (float)(points[i].y * y)});
    return kept(pwr_path_builder_finish(&path, PWR_FILL_NONZERO));
}

/* The long lines are culled to each tile, and most of their dashes lie outside the picture. */
static void a_stroke_keeps_its_width_and_dashes_at_any_scale(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seed_count(24); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct pwr_scale scale = any_scale(random, seed);
        int count = seed % 3 ? 8 : 3000;
        g_autofree struct pwr_point *points = g_new(struct pwr_point, count);
        for (int i = 0; i < count; i++)
            points[i] = (struct pwr_point){(float)(i + 8 - count) * 20,
                                           (float)g_rand_double_range(random, 10, 140)};
        struct pwr_paint paint = PWR_PAINT_DEFAULT;
        paint.style = PWR_STYLE_STROKE;
        paint.stroke = (struct pwr_stroke){3, 4, seed % 3, PWR_JOIN_ROUND, .dash = NULL};
        if (seed % 4 > 1)
            paint.stroke.dash = kept(pwr_dash_create((float[]){9, 6}, 2, 1));
        uint32_t *expected =
            draw(OPS(OP(DRAW_PATH, .paint = paint, .path = polyline(points, count, 1, 1))),
                 pwr_scale_uniform(scale.pixel_ratio));
        paint.stroke.screen_units = true;
        const struct pwr_path *path = polyline(points, count, scale.pixel_ratio / scale.x / 4,
                                               scale.pixel_ratio / scale.y / 4);
        uint32_t *actual = draw(
            OPS(OP(SCALE, .vector = {4, 4}), OP(DRAW_PATH, .paint = paint, .path = path)), scale);
        assert_true(assert_alike(actual, expected, 24, 4) > 500);
    }
}

/* A backdrop filter that draws the group again at another scale leaves its point unrounded. */
static void a_pinned_group_is_drawn_in_css_pixels(G_GNUC_UNUSED void **state)
{
    int drawn = 0;
    for (uint32_t seed = 0; seed < seed_count(24); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct pwr_scale scale = any_scale(random, seed);
        g_autoptr(random_ops) ops = random_ops_create(&(struct random_ops_params){
            seed, 12, 80, RANDOM_SCREEN_UNITS | RANDOM_HARD_EDGES | RANDOM_BACKDROPS});
        struct pwr_op group =
            OP(DRAW_RECORD, .record.record = kept(make_record(ops->ops, ops->count)));
        /* The point is at pixel 180.3, 210, under a quarter turn. */
        struct pwr_pin pin = {.x = 210 / scale.y, .y = -180.3 / scale.x};
        uint32_t *actual = draw(
            OPS(OP(ROTATE, .degrees = 90), OP(SAVE_PINNED, .pin = pin), group, RESTORE), scale);
        double ratio = scale.pixel_ratio;
        uint32_t *expected = draw(OPS(OP(TRANSLATE, .vector = {180 / ratio, 210 / ratio}), group),
                                  (struct pwr_scale){ratio, ratio, ratio, 1});
        drawn += assert_alike(actual, expected, 2, 2);
    }
    assert_true(drawn > SIDE * SIDE);
}

static void instances_keep_their_size_at_any_scale(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seed_count(12); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct pwr_scale scale = any_scale(random, seed);
        struct pwr_point pixels[100];
        struct pwr_point units[100];
        float sizes[100];
        for (int i = 0; i < 100; i++) {
            pixels[i] = (struct pwr_point){(float)g_rand_double_range(random, -30, 330),
                                           (float)g_rand_double_range(random, -30, 330)};
            units[i] = (struct pwr_point){(float)(pixels[i].x * scale.pixel_ratio / scale.x),
                                          (float)(pixels[i].y * scale.pixel_ratio / scale.y)};
            sizes[i] = (float)g_rand_double_range(random, 0, 3);
        }
        struct pwr_shape shape = {PWR_SHAPE_OVAL, .rect = {-9, -9, 9, 9}};
        if (seed % 4 > 1)
            shape = (struct pwr_shape){PWR_SHAPE_PATH, .path = sample_triangle(PWR_FILL_NONZERO)};
        uint32_t *actual =
            draw(OPS(DRAW(INSTANCES, .instances.set = {shape, 100, true, units, .sizes = sizes})),
                 scale);
        uint32_t *expected =
            draw(OPS(DRAW(INSTANCES, .instances.set = {shape, 100, false, pixels, .sizes = sizes})),
                 pwr_scale_uniform(scale.pixel_ratio));
        assert_true(assert_alike(actual, expected, 4, 0) > 1000);
    }
}

static bool shows_at(double zoom, double ratio)
{
    g_autofree uint32_t *pixels = draw(
        OPS(SAVE, OP(SET_ZOOM_RANGE, .zooms = {2, 8}), BOX(0, 0, 1, 1), RESTORE, BOX(9, 0, 10, 1)),
        (struct pwr_scale){zoom * ratio, zoom * ratio, ratio, zoom});
    assert_int_equal(pixels[(int)(9.5 * zoom * ratio)] >> 24, 255);
    return pixels[0] != 0;
}

static void a_zoom_range_has_its_start_and_not_its_end(G_GNUC_UNUSED void **state)
{
    for (int ratio = 1; ratio <= 3; ratio++) {
        assert_false(shows_at(1.999, ratio));
        assert_true(shows_at(2, ratio));
        assert_true(shows_at(7.999, ratio));
        assert_false(shows_at(8, ratio));
    }
}

/* An op of a few circles has no index, and so has none dropped. */
static void dropping_hidden_circles_changes_no_pixel(G_GNUC_UNUSED void **state)
{
    enum {
        COUNT = 12000,
        FEW = 6
    };
    static struct pwr_point places[COUNT];
    static float sizes[COUNT];
    static uint32_t colors[COUNT];
    static struct pwr_op apart[1 + COUNT / FEW];
    for (uint32_t seed = 0; seed < seed_count(6); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        double largest = (double[]){1.6, 5, 18}[seed % 3];
        for (int i = 0; i < COUNT; i++) {
            places[i] =
                (struct pwr_point){(float)g_rand_double_range(random, 200, 200 + 12 * largest),
                                   (float)g_rand_double_range(random, -5, 12 * largest)};
            sizes[i] = (float)g_rand_double_range(random, 0, largest);
            colors[i] = g_rand_int(random) | (i % 5 ? 0xFF000000 : 0);
        }
        /* Every other clip is soft at its edge, where a circle hides nothing wholly. */
        apart[0] = OP(CLIP_RECT, .clip = {.rect = {203.5F, 0, SIDE, SIDE}, .antialias = seed % 2});
        struct pwr_shape circle = {PWR_SHAPE_OVAL, .rect = {-1, -1, 1, 1}};
        for (int i = 0; i < COUNT; i += FEW)
            apart[1 + i / FEW] =
                DRAW(INSTANCES, .instances.set = {circle, FEW, true, places + i, sizes + i,
                                                  .colors = colors + i});
        struct pwr_op whole = DRAW(
            INSTANCES, .instances.set = {circle, COUNT, true, places, sizes, .colors = colors});
        g_autofree uint32_t *actual = draw(OPS(apart[0], whole), pwr_scale_uniform(1));
        g_autofree uint32_t *expected = draw(apart, G_N_ELEMENTS(apart), pwr_scale_uniform(1));
        assert_int_not_equal(expected[5 * SIDE + 208], 0);
        assert_memory_equal(actual, expected, sizeof *actual * SIDE * SIDE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(a_stroke_keeps_its_width_and_dashes_at_any_scale),
        KEEPING_TEST(a_pinned_group_is_drawn_in_css_pixels),
        KEEPING_TEST(instances_keep_their_size_at_any_scale),
        KEEPING_TEST(a_zoom_range_has_its_start_and_not_its_end),
        KEEPING_TEST(dropping_hidden_circles_changes_no_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
