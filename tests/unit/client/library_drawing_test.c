/* What libpaintwire's calls draw, and what they refuse. Colours are 0xRRGGBBAA. */
#include "client/canvas/canvas.h"
#include "codec/scene/contents.h"
#include "tests/support/client/library.h"

#define SANS "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"

static const uint32_t red = 0xFF0000FF, green = 0x00FF00FF, blue = 0x0000FFFF, black = 0x000000FF;

#define assert_pixel(local, x, y, color)                                                           \
    assert_int_equal(local_session_pixel(local, 1, x, y), color)

/* In square units. */
static double covered_area(const struct local_session *local)
{
    g_autoptr(GBytes) picture = local_session_picture(local);
    const uint32_t *pixels = g_bytes_get_data(picture, NULL);
    double area = 0;
    for (int i = 0; i < CLIENT_EXTENT * CLIENT_EXTENT; i++)
        area += (pixels[i] >> 24) / 255.0;
    paintwire_clear(local->canvas);
    paintwire_begin_path(local->canvas);
    return area;
}

static void assert_area(const struct local_session *local, double area)
{
    assert_float_equal(covered_area(local), area, area / 50);
}

static void shapes_cover_the_areas_of_their_formulas(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_fill_rect(canvas, 40.5, 30, -30, 20);
    assert_area(local, 600);
    paintwire_fill_circle(canvas, 32, 32, 20);
    assert_area(local, G_PI * 400);
    paintwire_fill_round_rect(canvas, 2, 2, 60, 40, 15);
    assert_area(local, 2400 - (4 - G_PI) * 225);
    paintwire_round_rect(canvas, 2, 2, 60, 40, 15);
    paintwire_fill(canvas);
    assert_area(local, 2400 - (4 - G_PI) * 225);
    paintwire_ellipse(canvas, 32, 32, 28, 12, 0.7, 0, 2 * G_PI, false);
    paintwire_fill(canvas);
    assert_area(local, G_PI * 28 * 12);
    paintwire_move_to(canvas, 32, 32);
    paintwire_arc(canvas, 32, 32, 30, 0, G_PI / 2, true);
    paintwire_fill(canvas);
    assert_area(local, G_PI * 900 * 3 / 4);
    paintwire_move_to(canvas, 2, 60);
    paintwire_quad_to(canvas, 32, -40, 62, 60);
    paintwire_fill(canvas);
    assert_area(local, 60 * 50 * 2 / 3.0);

    paintwire_rectangle(canvas, 0, 0, 40, 40);
    paintwire_rectangle(canvas, 10, 10, 20, 20);
    paintwire_set_fill_rule(canvas, PAINTWIRE_EVEN_ODD);
    paintwire_fill(canvas);
    assert_area(local, 1200);

    paintwire_set_line_width(canvas, 4);
    paintwire_set_line_dash(canvas, (double[]){5}, 1, 0);
    paintwire_stroke_line(canvas, 0, 10, 60, 10);
    assert_area(local, 120);
}

static void the_state_lasts_through_commits_and_comes_back_at_restore(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_set_fill_color(canvas, red);
    paintwire_save(canvas);
    paintwire_translate(canvas, 32, 0);
    paintwire_clip_rect(canvas, 0, 0, 8, 8);
    paintwire_set_fill_color(canvas, green);
    assert_ok(paintwire_commit(local->session));
    paintwire_fill_rect(canvas, 0, 0, 30, 30);
    paintwire_restore(canvas);
    paintwire_fill_rect(canvas, 0, 20, 8, 8);
    assert_pixel(local, 39, 7, green);
    assert_pixel(local, 40, 7, 0);
    assert_pixel(local, 4, 24, red);
}

static void a_point_is_transformed_as_it_is_added(void **state)
{
    const struct local_session *local = *state;
    paintwire_rectangle(local->canvas, 0, 0, 10, 10);
    paintwire_scale(local->canvas, 2, 2);
    paintwire_rectangle(local->canvas, 10, 10, 10, 10);
    paintwire_fill(local->canvas);
    assert_area(local, 100 + 400);
}

static void a_group_fades_as_one_picture(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_set_alpha(canvas, 0.2);
    paintwire_begin_group(canvas);
    paintwire_fill_rect(canvas, 0, 0, 20, 20);
    paintwire_fill_rect(canvas, 10, 0, 20, 20);
    assert_status(paintwire_commit(local->session), PAINTWIRE_ERROR_ARGUMENT, "has not ended");
    paintwire_end_group(canvas);
    assert_pixel(local, 15, 5, 0x00000033);
}

static void gradients_and_patterns_fill(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    const paintwire_color_stop stops[] = {{0, red}, {0.5, red}, {0.5, blue}, {1, blue}};
    paintwire_canvas *cell = paintwire_canvas_create_offscreen(local->session, 16, 16);
    paintwire_set_fill_color(cell, green);
    paintwire_fill_rect(cell, 0, 0, 8, 16);
    const struct {
        paintwire_pattern *pattern;
        uint32_t at_20, at_28;
    } rows[] = {
        {paintwire_linear_gradient(0, 0, 16, 0, stops, 4, PAINTWIRE_EXTEND_REPEAT), red, blue},
        {paintwire_linear_gradient(0, 0, 16, 0, stops, 4, PAINTWIRE_EXTEND_REFLECT), blue, red},
        {paintwire_radial_gradient(20, 5, 0, 20, 5, 6, stops, 4, PAINTWIRE_EXTEND_NONE), red, 0},
        {paintwire_conic_gradient(24, 5, G_PI / 2, stops, 4), red, blue},
        {paintwire_canvas_pattern(cell, PAINTWIRE_EXTEND_REPEAT, NULL), green, 0},
    };
    paintwire_canvas_destroy(cell);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        paintwire_clear(canvas);
        paintwire_set_fill_pattern(canvas, rows[i].pattern);
        paintwire_pattern_release(rows[i].pattern);
        paintwire_fill_rect(canvas, 0, 0, 64, 64);
        assert_pixel(local, 20, 5, rows[i].at_20);
        assert_pixel(local, 28, 5, rows[i].at_28);
    }
}

static void an_image_takes_its_rows_at_any_stride(void **state)
{
    const struct local_session *local = *state;
    const uint8_t rows[2][12] = {{255, 0, 0, 255, 0, 255, 0, 255}, {0, 0, 255, 255, 255, 0, 0, 51}};
    paintwire_image *flipped = paintwire_image_create(rows[1], 2, 2, -12, PAINTWIRE_PIXELS_RGBA);
    paintwire_set_image_smoothing(local->canvas, PAINTWIRE_SMOOTHING_NEAREST);
    paintwire_draw_image(local->canvas, flipped, NULL, 0, 0, 64, 64);
    paintwire_image_release(flipped);
    assert_pixel(local, 31, 31, blue);
    assert_pixel(local, 32, 31, 0x33000033);
    assert_pixel(local, 32, 32, green);
}

static void a_damaged_image_file_is_refused_before_it_is_sent(void **state)
{
    const struct local_session *local = *state;
    g_autoptr(GBytes) png = test_png_file(1, 300, (uint32_t[]){BLUE});
    size_t size;
    const void *file = g_bytes_get_data(png, &size);
    assert_null(paintwire_image_decode(file, size - 20));
    assert_int_equal(paintwire_error_code(), PAINTWIRE_ERROR_MALFORMED);
    paintwire_image *image = paintwire_image_decode(file, size);
    assert_int_equal(paintwire_image_height(image), 300);
    paintwire_draw_image(local->canvas, image, NULL, 0, 0, 64, 64);
    paintwire_image_release(image);
    assert_pixel(local, 10, 10, blue);
}

static void instances_come_from_fields_of_structs_and_skip_what_is_not_finite(void **state)
{
    const struct local_session *local = *state;
    const struct {
        int64_t time;
        float y;
        uint8_t kind;
    } rows[] = {{1001, 10, 0}, {1002, NAN, 0}, {INT64_MIN, 10, 0}, {1004, 10, 1}, {1005, 10, 9}};
    paintwire_instances dots = {
        .x = {&rows->time, 5, PAINTWIRE_I64, sizeof *rows, .origin = 1000, .scale = 10},
        .y = {&rows->y, 5, PAINTWIRE_F32, .stride = sizeof *rows},
        .sizes = NUMBERS(4),
        .colors = {&rows->kind, 5, PAINTWIRE_U8, .stride = sizeof *rows},
        .palette = (uint32_t[]){red, green, blue},
        .palette_count = 3,
    };
    paintwire_path *dot = paintwire_path_create_circle(1);
    paintwire_fill_instances(local->canvas, dot, &dots);
    assert_pixel(local, 10, 10, red);
    assert_pixel(local, 40, 10, green);
    assert_pixel(local, 50, 10, blue);
    assert_area(local, 3 * G_PI * 16);

    dots.y.count = 4;
    assert_status(paintwire_fill_instances(local->canvas, dot, &dots), PAINTWIRE_ERROR_ARGUMENT,
                  "y has 4 elements, but needs 5");
    paintwire_path_release(dot);
}

static void a_path_and_a_mesh_come_from_arrays(void **state)
{
    const struct local_session *local = *state;
    paintwire_path *line =
        paintwire_path_create(&NUMBERS(0, 10, NAN, 20, 30), &NUMBERS(5, 5, 5, 5, 5), NULL,
                              &(paintwire_matrix){2, 0, 0, 2, 0, 0});
    paintwire_set_line_width(local->canvas, 2);
    paintwire_stroke_path(local->canvas, line);
    paintwire_path_release(line);
    assert_area(local, 2 * 20 * 2);

    paintwire_mesh square = {.x = NUMBERS(0, 40, 40, 0),
                             .y = NUMBERS(0, 0, 40, 40),
                             .indices = NUMBERS(0, 1, 2, 0, 2, 3)};
    paintwire_fill_mesh(local->canvas, &square);
    assert_area(local, 1600);
    square.indices = NUMBERS(0, 1, 4);
    assert_status(paintwire_fill_mesh(local->canvas, &square), PAINTWIRE_ERROR_ARGUMENT,
                  "index 2 is 4");
}

static void layers_move_and_stack_without_sending_their_drawing_again(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *front = paintwire_canvas_create(local->session, 8, 8);
    paintwire_set_fill_color(front, red);
    for (int i = 0; i < 1000; i++)
        paintwire_fill_rect(front, i % 8, 0, 1, 8);
    paintwire_fill_rect(local->canvas, 0, 0, 64, 64);
    assert_pixel(local, 4, 4, red);
    client_take_sent(local->client);

    paintwire_layer_set_position(front, 20, 20);
    paintwire_layer_set_scale(front, 2);
    assert_pixel(local, 35, 35, red);
    assert_in_range(client_take_sent(local->client), 1, 200);
    paintwire_layer_set_z_index(front, -1);
    assert_pixel(local, 35, 35, black);
    paintwire_canvas_destroy(front);
    assert_pixel(local, 4, 4, black);
}

static void a_copy_of_a_canvas_keeps_what_it_held_then(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *stamp = paintwire_canvas_create_offscreen(local->session, 10, 10);
    paintwire_fill_rect(stamp, 0, 0, 50, 5);
    paintwire_draw_canvas(local->canvas, stamp, 20, 20);
    paintwire_fill_rect(stamp, 0, 5, 10, 5);
    paintwire_draw_canvas(local->canvas, local->canvas, 20, 0);
    assert_area(local, 2 * 50);

    uint32_t pixels[2][2];
    assert_ok(paintwire_read_pixels(stamp, 0.2, 2, 2, pixels));
    assert_int_equal(pixels[1][1], BLACK);
}

static void a_canvas_that_is_never_cleared_keeps_its_commits_small(void **state)
{
    const struct local_session *local = *state;
    const int pixels = CLIENT_EXTENT * CLIENT_EXTENT;
    paintwire_set_blend_mode(local->canvas, PAINTWIRE_BLEND_XOR);
    for (int i = 0; i < pixels + 100; i++) {
        int row = i / CLIENT_EXTENT % CLIENT_EXTENT;
        paintwire_fill_rect(local->canvas, i % CLIENT_EXTENT, row, 1, 1);
        assert_ok(paintwire_commit(local->session));
    }
    assert_in_range(local_session_scene(local)->layers[0].record_count, 1, 99);
    assert_float_equal(covered_area(local), pixels - 100, 0.5);
}

static double width_of(paintwire_canvas *canvas, const char *text)
{
    paintwire_text_metrics metrics;
    assert_ok(paintwire_measure_text(canvas, text, &metrics));
    return metrics.width;
}

static void use_font(paintwire_canvas *canvas, paintwire_font *font, double size)
{
    assert_non_null(font);
    paintwire_set_font(canvas, font, size);
    paintwire_font_release(font);
}

static void text_is_kerned_joined_and_ordered(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    use_font(canvas, paintwire_font_load(SANS, 0), 2048); /* the font's units in an em */
    assert_float_equal(width_of(canvas, "A"), 1401, 0.01);
    assert_true(width_of(canvas, "AV") < width_of(canvas, "A") + width_of(canvas, "V"));
    /* Lam and alef join to make the ligature that U+FEFB names. */
    assert_float_equal(width_of(canvas, "\u0644\u0627"), width_of(canvas, "\uFEFB"), 0.01);

    use_font(canvas, paintwire_font_load(SANS, 0), 20);
    paintwire_fill_text(canvas, "\u05D0\u05D1", 4, 30);
    g_autoptr(GBytes) together = local_session_picture(local);
    paintwire_clear(canvas);
    paintwire_fill_text(canvas, "\u05D1", 4, 30);
    paintwire_fill_text(canvas, "\u05D0", 4 + width_of(canvas, "\u05D1"), 30);
    g_autoptr(GBytes) apart = local_session_picture(local);
    assert_true(g_bytes_equal(together, apart));
    assert_true(covered_area(local) > 20);
}

static void a_character_that_the_font_lacks_comes_from_another(void **state)
{
    const struct local_session *local = *state;
    use_font(local->canvas, paintwire_font_find("Liberation Sans", 400, false), 40);
    paintwire_set_text_align(local->canvas, PAINTWIRE_ALIGN_CENTER);
    paintwire_set_text_baseline(local->canvas, PAINTWIRE_BASELINE_MIDDLE);
    paintwire_fill_text(local->canvas, "\U0001F7E5", 32, 32); /* LARGE RED SQUARE */
    uint32_t middle = local_session_pixel(local, 1, 32, 32);
    assert_true(middle >> 24 > 200 && (middle >> 16 & 255) < 100 && (middle & 255) == 255);
}

static void a_failed_call_changes_nothing_and_fails_the_next_commit_once(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    assert_status(paintwire_set_alpha(canvas, 2), PAINTWIRE_ERROR_ARGUMENT, "the alpha is 2");
    assert_status(paintwire_restore(canvas), PAINTWIRE_ERROR_ARGUMENT, "no save");
    assert_status(paintwire_fill_text(canvas, "ab\xFF", 0, 0), PAINTWIRE_ERROR_ARGUMENT,
                  "not UTF-8 at byte 2");
    paintwire_fill_rect(canvas, 0, 0, 8, 8);
    assert_status(paintwire_commit(local->session), PAINTWIRE_ERROR_ARGUMENT,
                  "paintwire_set_alpha");
    assert_pixel(local, 0, 0, black);

    paintwire_font *missing = paintwire_font_load("/no/such/font.ttf", 0);
    assert_null(missing);
    paintwire_image *image = paintwire_image_load("/no/such/image.png");
    assert_status(paintwire_draw_image(canvas, image, NULL, 0, 0, 1, 1), PAINTWIRE_ERROR_ARGUMENT,
                  "/no/such/image.png");
    paintwire_clear_error(local->session);
    assert_ok(paintwire_commit(local->session));
}

static void a_canvas_that_could_not_be_made_fails_the_next_commit(void **state)
{
    const struct local_session *local = *state;
    paintwire_fill_rect(paintwire_canvas_create(local->session, -1, 10), 0, 0, 8, 8);
    assert_status(paintwire_commit(local->session), PAINTWIRE_ERROR_ARGUMENT, "-1 by 10");
}

static void a_layer_that_the_server_would_refuse_leaves_the_session_open(void **state)
{
    const struct local_session *local = *state;
    assert_status(paintwire_layer_set_scale(local->canvas, 2e6), PAINTWIRE_ERROR_ARGUMENT, "scale");
    paintwire_clear_error(local->session);
    paintwire_layer_set_position(local->canvas, 0, (double)pwr_default_limits.scene_extent);
    assert_status(paintwire_commit(local->session), PAINTWIRE_ERROR_LIMIT, "a layer reaches");
    paintwire_set_size(local->session, 10, 10);
    assert_ok(paintwire_commit(local->session));
}

static void no_call_takes_a_path_that_is_too_long(void **state)
{
    const struct local_session *local = *state;
    paintwire_canvas *canvas = local->canvas;
    paintwire_rectangle(canvas, 0, 0, 8, 8);
    paintwire_path *path = paintwire_copy_path(canvas);
    const paintwire_instances one = {.x = NUMBERS(0), .y = NUMBERS(0)};
    canvas->host->limits.path_verbs = 5;
    assert_ok(paintwire_clip_path(canvas, path));
    canvas->host->limits.path_verbs = 4;
    assert_status(paintwire_clip(canvas), PAINTWIRE_ERROR_LIMIT, "5 segments");
    assert_status(paintwire_fill(canvas), PAINTWIRE_ERROR_LIMIT, "5 segments");
    assert_status(paintwire_stroke_path(canvas, path), PAINTWIRE_ERROR_LIMIT, "5 segments");
    assert_status(paintwire_fill_instances(canvas, path, &one), PAINTWIRE_ERROR_LIMIT,
                  "5 segments");
    assert_status(paintwire_annotate_path(canvas, path, NULL, NULL, 1), PAINTWIRE_ERROR_LIMIT,
                  "5 segments");
    paintwire_path_release(path);
}

static void pages_and_the_outline_reach_the_scene(void **state)
{
    const struct local_session *local = *state;
    const paintwire_page pages[] = {{0, 0, 64, 30, "iv"}, {0, 34, 64, 30, NULL}};
    paintwire_outline_entry entries[] = {{"One", NULL, 0}, {"Two", "#page=2", 1}};
    paintwire_set_outline(local->session, entries, 2);
    paintwire_set_pages(local->session, pages, 2);
    assert_ok(paintwire_commit(local->session));
    const struct pwr_contents *contents = local_session_scene(local)->contents;
    assert_true(contents->page_count == 2 && contents->pages[1].y == 34);
    assert_string_equal(contents->pages[0].label, "iv");
    assert_true(contents->item_count == 2 && contents->items[1].depth == 1);
    assert_string_equal(contents->items[1].link, "#page=2");

    entries[1].depth = 2;
    assert_status(paintwire_set_outline(local->session, entries, 2), PAINTWIRE_ERROR_ARGUMENT,
                  "outline item 2: its depth of 2 has no parent");
    assert_status(paintwire_set_pages(local->session, &(paintwire_page){.width = 1}, 1),
                  PAINTWIRE_ERROR_ARGUMENT, "page 1: 1 by 0");
}

static void axes_reach_the_scene_until_they_are_removed(void **state)
{
    const struct local_session *local = *state;
    paintwire_axis x = {1, 1000, PAINTWIRE_AXIS_LOG, .label = "Hz"};
    const paintwire_axes axes = {.x = &x, .zoom = PAINTWIRE_ZOOM_X};
    paintwire_set_axes(local->session, &axes);
    assert_ok(paintwire_commit(local->session));
    const struct pwr_axes *sent = &local_session_scene(local)->axes;
    assert_true(sent->x.end == 1000 && sent->x.type == PWR_AXIS_LOG && sent->zoom == PWR_ZOOM_X);
    assert_string_equal(sent->x.label, "Hz");
    assert_false(sent->y.present);

    paintwire_set_axes(local->session, NULL);
    assert_ok(paintwire_commit(local->session));
    assert_false(local_session_scene(local)->axes.present);
    x.start = 0;
    assert_status(paintwire_set_axes(local->session, &axes), PAINTWIRE_ERROR_ARGUMENT,
                  "axes.x.domain is [0, 1000]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOCAL_TEST(shapes_cover_the_areas_of_their_formulas),
        LOCAL_TEST(the_state_lasts_through_commits_and_comes_back_at_restore),
        LOCAL_TEST(a_point_is_transformed_as_it_is_added),
        LOCAL_TEST(a_group_fades_as_one_picture),
        LOCAL_TEST(gradients_and_patterns_fill),
        LOCAL_TEST(an_image_takes_its_rows_at_any_stride),
        LOCAL_TEST(a_damaged_image_file_is_refused_before_it_is_sent),
        LOCAL_TEST(instances_come_from_fields_of_structs_and_skip_what_is_not_finite),
        LOCAL_TEST(a_path_and_a_mesh_come_from_arrays),
        LOCAL_TEST(layers_move_and_stack_without_sending_their_drawing_again),
        LOCAL_TEST(a_copy_of_a_canvas_keeps_what_it_held_then),
        LOCAL_TEST(a_canvas_that_is_never_cleared_keeps_its_commits_small),
        LOCAL_TEST(text_is_kerned_joined_and_ordered),
        LOCAL_TEST(a_character_that_the_font_lacks_comes_from_another),
        LOCAL_TEST(a_failed_call_changes_nothing_and_fails_the_next_commit_once),
        LOCAL_TEST(a_canvas_that_could_not_be_made_fails_the_next_commit),
        LOCAL_TEST(a_layer_that_the_server_would_refuse_leaves_the_session_open),
        LOCAL_TEST(no_call_takes_a_path_that_is_too_long),
        LOCAL_TEST(pages_and_the_outline_reach_the_scene),
        LOCAL_TEST(axes_reach_the_scene_until_they_are_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
