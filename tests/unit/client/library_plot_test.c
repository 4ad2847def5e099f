/* libpaintwire's point clouds and series. Colours are 0xRRGGBBAA. */
#include "tests/support/client/library.h"

static const uint32_t red = 0xFF0000FF, blue = 0x0000FFFF, black = 0x000000FF;
static const uint32_t red_to_blue[] = {0xFF0000FF, 0x0000FFFF};

#define assert_pixel(local, x, y, color)                                                           \
    assert_int_equal(local_session_pixel(local, 1, x, y), color)

static paintwire_points *points_of(paintwire_point_arrays arrays)
{
    paintwire_points *points = paintwire_points_create();
    assert_ok(paintwire_points_append(points, &arrays));
    return points;
}

static void a_pixel_shows_its_count_its_mean_or_its_category(void **state)
{
    const struct local_session *local = *state;
    const paintwire_array x = NUMBERS(10.5, 40.5, 40.5, 40.5, NAN);
    const paintwire_array y = NUMBERS(20.5, 20.5, 20.5, 20.5, 20.5);
    const struct {
        paintwire_point_arrays arrays;
        double low, high;
    } rows[] = {
        {{.x = x, .y = y}, 1, 3},
        {{x, y, .values = NUMBERS(-5, 0, 10, 20, 99)}, -5, 10},
        {{x, y, .categories = NUMBERS(0, 1, -1, 1, 0)}, 0, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        paintwire_points *points = points_of(rows[i].arrays);
        paintwire_density density = {.low = rows[i].low,
                                     .high = rows[i].high,
                                     .point_size = 1,
                                     .colors = red_to_blue,
                                     .color_count = 2};
        paintwire_clear(local->canvas);
        assert_ok(paintwire_fill_density(local->canvas, points, &density));
        paintwire_points_destroy(points);
        assert_pixel(local, 10, 20, red);
        assert_pixel(local, 40, 20, blue);
        assert_pixel(local, 25, 20, 0);
    }
}

static void times_keep_their_milliseconds(void **state)
{
    const struct local_session *local = *state;
    const int64_t start = 1700000000000;
    const int64_t times[] = {start + 10, start + 20, start + 21, start + 22, start + 60};
    const paintwire_array x = {times, 5, .type = PAINTWIRE_I64};
    paintwire_series *series = paintwire_series_create();
    assert_ok(paintwire_series_append(series, &x, &NUMBERS(50, 50, 5, 50, 50)));
    paintwire_points *points =
        points_of((paintwire_point_arrays){.x = x, .y = NUMBERS(60, 60, 60, 60, 60)});
    paintwire_translate(local->canvas, (double)-start, 0);
    paintwire_set_line_width(local->canvas, 4);
    paintwire_stroke_series(local->canvas, series);
    paintwire_fill_density(local->canvas, points,
                           &(paintwire_density){.colors = &red, .color_count = 1});
    paintwire_series_destroy(series);
    paintwire_points_destroy(points);
    assert_pixel(local, 21, 6, black);
    assert_pixel(local, 26, 20, 0);
    assert_pixel(local, 10, 60, red);
    assert_pixel(local, 15, 60, 0);
}

static void appending_draws_the_same_and_sends_little_again(void **state)
{
    enum {
        FIRST = 20000,
        STEP = 10,
        TOTAL = FIRST + 200 * STEP
    };
    const struct local_session *local = *state;
    static double x[TOTAL], y[TOTAL];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < TOTAL; i++) {
        x[i] = floor(i * 64.0 / TOTAL * 256) / 256;
        y[i] = g_rand_int_range(random, 0, 32 * 256) / 256.0;
    }
    GBytes *pictures[2];
    for (int in_steps = 0; in_steps <= 1; in_steps++) {
        paintwire_points *points = paintwire_points_create();
        paintwire_series *series = paintwire_series_create();
        for (int done = 0, count = in_steps ? FIRST : TOTAL; done < TOTAL;
             done += count, count = STEP) {
            paintwire_point_arrays part = {.x = {.data = x + done, .count = count},
                                           .y = {.data = y + done, .count = count}};
            assert_ok(paintwire_points_append(points, &part));
            part.y.origin = -32;
            assert_ok(paintwire_series_append(series, &part.x, &part.y));
            paintwire_clear(local->canvas);
            paintwire_fill_density(local->canvas, points,
                                   &(paintwire_density){.low = 1, .high = 30});
            paintwire_stroke_series(local->canvas, series);
            assert_ok(paintwire_commit(local->session));
            if (done == 0)
                client_take_sent(local->client);
        }
        paintwire_points_destroy(points);
        paintwire_series_destroy(series);
        pictures[in_steps] = local_session_picture(local);
    }
    /* A point and a sample take 24 bytes. All 200 commits take less than sending everything once.
     */
    assert_in_range(client_take_sent(local->client), 1, TOTAL * 24);
    assert_true(g_bytes_equal(pictures[0], pictures[1]));
    assert_true(local_session_pixel(local, 1, 63, 16) && local_session_pixel(local, 1, 63, 48));
    g_bytes_unref(pictures[0]);
    g_bytes_unref(pictures[1]);
}

static void a_legend_has_the_colours_of_its_density(void **state)
{
    const struct local_session *local = *state;
    paintwire_points *points = points_of(
        (paintwire_point_arrays){NUMBERS(0, 0), NUMBERS(0, 0), .categories = NUMBERS(0, 1)});
    paintwire_density density = {.colors = red_to_blue, .color_count = 2};
    double height;
    assert_ok(paintwire_draw_legend(local->canvas, points, &density,
                                    &(paintwire_legend){.width = 64, .title = "Kinds"}, &height));
    assert_pixel(local, 4, (int)(height / 2), red);
    assert_pixel(local, 4, (int)(height * 5 / 6), blue);
    paintwire_points_destroy(points);

    points = paintwire_points_create();
    paintwire_clear(local->canvas);
    assert_ok(paintwire_draw_legend(local->canvas, points, NULL,
                                    &(paintwire_legend){.x = -32, .width = 6400}, &height));
    assert_int_equal(local_session_pixel(local, 1, 0, (int)(height / 4)) >> 24, 0x44); /* viridis */
    paintwire_points_destroy(points);
}

static void bad_data_is_named_and_adds_nothing(void **state)
{
    const struct local_session *local = *state;
    paintwire_series *series = paintwire_series_create();
    assert_ok(paintwire_series_append(series, &NUMBERS(1, NAN, 5), &NUMBERS(0, 0, 0)));
    assert_status(paintwire_series_append(series, &NUMBERS(9, 8), &NUMBERS(0, 0)),
                  PAINTWIRE_ERROR_ARGUMENT, "x is not sorted: element 1");
    assert_status(paintwire_series_append(series, &NUMBERS(4), &NUMBERS(0)),
                  PAINTWIRE_ERROR_ARGUMENT, "x is not sorted: element 0");
    assert_status(paintwire_series_append(series, &NUMBERS(6, 7), &NUMBERS(0)),
                  PAINTWIRE_ERROR_ARGUMENT, "y has 1 elements, but needs 2");
    assert_ok(paintwire_series_append(series, &NUMBERS(5), &NUMBERS(0)));
    paintwire_series_destroy(series);

    paintwire_point_arrays arrays = {NUMBERS(0), NUMBERS(0), .categories = NUMBERS(10)};
    paintwire_points *points = points_of(arrays);
    assert_status(paintwire_fill_density(local->canvas, points, NULL), PAINTWIRE_ERROR_ARGUMENT,
                  "10 colors, but the categories go up to 10");
    assert_status(
        paintwire_fill_density(local->canvas, points, &(paintwire_density){.low = 2, .high = 2}),
        PAINTWIRE_ERROR_ARGUMENT, "the domain from 2 to 2");
    arrays.categories = NUMBERS(256);
    assert_status(paintwire_points_append(points, &arrays), PAINTWIRE_ERROR_ARGUMENT,
                  "element 0 of categories");
    arrays.categories = (paintwire_array){0};
    assert_status(paintwire_points_append(points, &arrays), PAINTWIRE_ERROR_ARGUMENT, "all points");
    paintwire_points_destroy(points);
    assert_int_equal(paintwire_color_map("mauve", NULL, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOCAL_TEST(a_pixel_shows_its_count_its_mean_or_its_category),
        LOCAL_TEST(times_keep_their_milliseconds),
        LOCAL_TEST(appending_draws_the_same_and_sends_little_again),
        LOCAL_TEST(a_legend_has_the_colours_of_its_density),
        LOCAL_TEST(bad_data_is_named_and_adds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
