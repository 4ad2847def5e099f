/* libpaintwire's drawing that follows the zoom. Places are pixels at the zoom that is named. */
#include "tests/support/client/library.h"

static const uint32_t red = 0xFF0000FF, green = 0x00FF00FF, black = 0x000000FF;

#define assert_pixel(local, zoom, x, y, color)                                                     \
    assert_int_equal(local_session_pixel(local, zoom, x, y), color)

static void screen_units_keep_their_size(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_scale(canvas, 2, 2);
    paintwire_path *dot = paintwire_path_create_circle(1);
    paintwire_set_line_width(canvas, 4);
    paintwire_draw_markers(
        canvas, dot,
        &(paintwire_markers){NUMBERS(20), NUMBERS(20), .sizes = NUMBERS(10),
                             .styles = {.fill_colors = {&red, 1, .type = PAINTWIRE_U32},
                                        .stroke_colors = {&green, 1, .type = PAINTWIRE_U32}},
                             .units = PAINTWIRE_UNITS_SCREEN});
    paintwire_path_release(dot);
    paintwire_set_line_units(canvas, PAINTWIRE_UNITS_SCREEN);
    paintwire_stroke_line(canvas, 0, 5, 32, 5);
    for (int zoom = 1; zoom <= 100; zoom *= 10) {
        assert_pixel(local, zoom, 20, 10 * zoom + 1, black);
        assert_pixel(local, zoom, 20, 10 * zoom + 2, 0);
        assert_pixel(local, zoom, 40 * zoom + 6, 40 * zoom, red);
        assert_pixel(local, zoom, 40 * zoom + 10, 40 * zoom, green);
        assert_pixel(local, zoom, 40 * zoom + 13, 40 * zoom, 0);
    }
}

static void a_zoom_range_is_state_like_any_other(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_fill_rect(canvas, 0, 0, 64, 64);
    paintwire_save(canvas);
    paintwire_set_zoom_range(canvas, 2, 4);
    paintwire_set_fill_color(canvas, red);
    paintwire_save(canvas);
    paintwire_clip_rect(canvas, 0, 0, 1, 1);
    paintwire_fill_rect(canvas, 0, 0, 1, 1);
    paintwire_restore(canvas);
    paintwire_fill_rect(canvas, 0, 0, 64, 64); /* it must not replace the black */
    assert_ok(paintwire_commit(local->session));
    paintwire_fill_rect(canvas, 0, 0, 8, 8);
    paintwire_restore(canvas);
    paintwire_set_fill_color(canvas, green);
    paintwire_fill_rect(canvas, 32, 0, 8, 8);

    assert_pixel(local, 1.9, 5, 5, black);
    assert_pixel(local, 2, 50, 50, red);
    assert_pixel(local, 4, 5, 5, black);
    assert_pixel(local, 1, 33, 1, green);
    assert_status(paintwire_set_zoom_range(canvas, 4, 4), PAINTWIRE_ERROR_ARGUMENT, "is empty");
}

static void draw_label(paintwire_canvas *canvas, double x, double priority, uint32_t color)
{
    paintwire_begin_label(canvas, x, 10, priority);
    paintwire_set_fill_color(canvas, color);
    paintwire_fill_rect(canvas, 0, 0, 20, 10);
    paintwire_end_group(canvas);
}

static void a_label_appears_once_it_clears_those_of_higher_priority(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_scale(canvas, 2, 2);
    draw_label(canvas, NAN, 3, black);
    draw_label(canvas, 5, 2, red);
    draw_label(canvas, 10, 1, green);
    paintwire_fill_rect(canvas, 0, 30, 1, 1);

    assert_pixel(local, 1, 29, 29, red);
    assert_pixel(local, 1, 35, 25, 0);
    assert_pixel(local, 4, 80 + 19, 80 + 9, green);
    assert_pixel(local, 4, 80 + 20, 80, 0);
    assert_pixel(local, 1, 1, 1, 0);
    assert_pixel(local, 1, 1, 61, black);
}

static void a_label_takes_the_place_of_one_that_was_cleared(void **state)
{
    const struct local_session *local = *state;
    draw_label(local->canvas, 5, 1, red);
    assert_pixel(local, 1, 10, 15, red);
    paintwire_clear_rect(local->canvas, 2, 8, 26, 14);
    draw_label(local->canvas, 5, 1, green);
    assert_pixel(local, 1, 10, 15, green);
    assert_pixel(local, 4, 30, 45, green);
}

static void an_anchored_layer_keeps_its_corner_unless_it_is_hidden(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *legend = paintwire_canvas_create(local->session, 8, 8);
    paintwire_fill_rect(legend, 0, 0, 8, 8);
    paintwire_layer_set_anchor(legend, PAINTWIRE_ANCHOR_TOP_RIGHT);
    paintwire_layer_set_position(legend, 2, 0);
    paintwire_layer_set_name(legend, "Légende");
    for (int hidden = 0; hidden <= 1; hidden++) {
        paintwire_layer_set_hidden(legend, hidden);
        g_autoptr(GBytes) picture = local_session_picture(local);
        const uint32_t *top_row = g_bytes_get_data(picture, NULL);
        assert_int_equal(top_row[CLIENT_EXTENT - 3], hidden ? 0 : BLACK);
        assert_int_equal(top_row[CLIENT_EXTENT - 2], 0);
    }
    assert_string_equal(local_session_scene(local)->layers[1].options.name, "Légende");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOCAL_TEST(screen_units_keep_their_size),
        LOCAL_TEST(a_zoom_range_is_state_like_any_other),
        LOCAL_TEST(a_label_appears_once_it_clears_those_of_higher_priority),
        LOCAL_TEST(a_label_takes_the_place_of_one_that_was_cleared),
        LOCAL_TEST(an_anchored_layer_keeps_its_corner_unless_it_is_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
