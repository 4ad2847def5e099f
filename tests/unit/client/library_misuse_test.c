/*
 * Seeded runs of libpaintwire's calls with any arguments. The library may refuse a call, but it
 * must not crash, and the server must accept whatever the library did.
 */
#include "tests/support/client/library.h"

enum {
    CALLS = 300,
    MAX_ELEMENTS = 6,
};

struct caller {
    GRand *random;
    paintwire_session *session;
    paintwire_canvas *canvases[2];
    paintwire_path *path;
    paintwire_pattern *pattern;
    paintwire_image *image;
    paintwire_points *points;
    paintwire_series *series;
    double elements[4 * MAX_ELEMENTS]; /* enough for any type */
};

static int pick(struct caller *self, int count)
{
    return g_rand_int_range(self->random, 0, count);
}

static double any_number(struct caller *self)
{
    static const double edges[] = {0,    -0.0,  1,      -1,   NAN,   INFINITY, -INFINITY,
                                   1e-9, 1e-46, 1e-300, 3e38, -3e38, 1e39,     1e300};
    return pick(self, 8) ? g_rand_double_range(self->random, -4, CLIENT_EXTENT)
                         : edges[pick(self, G_N_ELEMENTS(edges))];
}

static double any_fraction(struct caller *self)
{
    return any_number(self) / CLIENT_EXTENT;
}

static const char *any_text(struct caller *self)
{
    static const char *const texts[] = {NULL, "", "a\tb", "\xC3", "\u0301\u05D0 (1) \u200D", "Hi"};
    return texts[pick(self, G_N_ELEMENTS(texts))];
}

static paintwire_canvas *any_canvas(struct caller *self)
{
    return pick(self, 30) ? self->canvases[pick(self, 3) / 2] : NULL;
}

static paintwire_array any_array(struct caller *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(self->elements); i++)
        self->elements[i] = any_number(self);
    paintwire_array array = {.data = self->elements, .count = MAX_ELEMENTS};
    if (pick(self, 6) == 0)
        array = (paintwire_array){.data = pick(self, 4) ? self->elements : NULL,
                                  .count = pick(self, 2) ? MAX_ELEMENTS : pick(self, 2),
                                  .type = pick(self, PAINTWIRE_RGBA_F64 + 2),
                                  .origin = any_number(self),
                                  .scale = any_fraction(self)};
    return array;
}

static paintwire_array maybe_array(struct caller *self)
{
    return pick(self, 2) ? any_array(self) : (paintwire_array){0};
}

#define N any_number(self)
#define FRACTION any_fraction(self)
#define COLOR g_rand_int(self->random)
#define ENUM(last) (pick(self, (last) + 3) - 1)
#define RECT (pick(self, 3) ? &(paintwire_rect){N, N, N, N} : NULL)
#define MATRIX                                                                                     \
    (pick(self, 3) ? &(paintwire_matrix){FRACTION, FRACTION, FRACTION, FRACTION, N, N} : NULL)

static paintwire_pattern *any_pattern(struct caller *self)
{
    const paintwire_color_stop stops[] = {{0, COLOR}, {FRACTION, COLOR}, {1, COLOR}, {1, COLOR}};
    size_t count = pick(self, G_N_ELEMENTS(stops) + 1);
    paintwire_extend extend = ENUM(PAINTWIRE_EXTEND_NONE);
    switch (pick(self, 5)) {
    case 0:
        return paintwire_linear_gradient(N, N, N, N, stops, count, extend);
    case 1:
        return paintwire_radial_gradient(N, N, N, N, N, N, stops, count, extend);
    case 2:
        return paintwire_conic_gradient(N, N, N, stops, count);
    case 3:
        return paintwire_image_pattern(self->image, extend, MATRIX);
    default:
        return paintwire_canvas_pattern(any_canvas(self), extend, MATRIX);
    }
}

static paintwire_path *any_path(struct caller *self)
{
    paintwire_array points = any_array(self);
    uint8_t codes[MAX_ELEMENTS];
    for (size_t i = 0; i < MAX_ELEMENTS; i++)
        codes[i] = pick(self, 5) ? pick(self, PAINTWIRE_PATH_CUBIC) : PAINTWIRE_PATH_CLOSE;
    switch (pick(self, 3)) {
    case 0:
        return paintwire_path_create_circle(N);
    case 1:
        return paintwire_copy_path(any_canvas(self));
    default:
        return paintwire_path_create(&points, &points, pick(self, 2) ? codes : NULL, MATRIX);
    }
}

static paintwire_status replace_objects(struct caller *self)
{
    paintwire_path_release(self->path);
    self->path = any_path(self);
    paintwire_pattern_release(self->pattern);
    self->pattern = any_pattern(self);
    paintwire_image_release(self->image);
    self->image = paintwire_image_create(self->elements, pick(self, 5), pick(self, 5), 0,
                                         ENUM(PAINTWIRE_PIXELS_ALPHA));
    return PAINTWIRE_OK;
}

static paintwire_status set_state(struct caller *self, paintwire_canvas *canvas)
{
    switch (pick(self, 24)) {
    case 0:
        return paintwire_save(canvas);
    case 1:
        return paintwire_restore(canvas);
    case 2:
        return paintwire_translate(canvas, N, N);
    case 3:
        return paintwire_scale(canvas, FRACTION, FRACTION);
    case 4:
        return paintwire_rotate(canvas, N);
    case 5:
        return paintwire_set_transform(canvas, MATRIX);
    case 6:
        return paintwire_set_fill_color(canvas, COLOR);
    case 7:
        return paintwire_set_fill_pattern(canvas, self->pattern);
    case 8:
        return paintwire_set_stroke_pattern(canvas, self->pattern);
    case 9:
        return paintwire_set_alpha(canvas, FRACTION);
    case 10:
        return paintwire_set_blend_mode(canvas, ENUM(PAINTWIRE_BLEND_LUMINOSITY));
    case 11:
        return paintwire_set_blur(canvas, FRACTION);
    case 12:
        return paintwire_set_shadow(canvas, COLOR, N, N, FRACTION);
    case 13:
        return paintwire_set_line_width(canvas, N);
    case 14:
        return paintwire_set_line_cap(canvas, ENUM(PAINTWIRE_CAP_SQUARE));
    case 15:
        return paintwire_set_line_join(canvas, ENUM(PAINTWIRE_JOIN_BEVEL));
    case 16:
        return paintwire_set_miter_limit(canvas, N);
    case 17:
        return paintwire_set_line_dash(canvas, (double[]){N, N, N}, pick(self, 4), N);
    case 18:
        return paintwire_set_font(canvas, NULL, N);
    case 19:
        return paintwire_set_fill_rule(canvas, ENUM(PAINTWIRE_EVEN_ODD));
    case 20:
        return paintwire_set_image_smoothing(canvas, ENUM(PAINTWIRE_SMOOTHING_CUBIC));
    case 21:
        return paintwire_set_line_units(canvas, ENUM(PAINTWIRE_UNITS_SCREEN));
    case 22:
        return paintwire_set_zoom_range(canvas, FRACTION, N);
    default:
        return replace_objects(self);
    }
}

static paintwire_status build_path(struct caller *self, paintwire_canvas *canvas)
{
    switch (pick(self, 12)) {
    case 0:
        return paintwire_begin_path(canvas);
    case 1:
        return paintwire_move_to(canvas, N, N);
    case 2:
        return paintwire_line_to(canvas, N, N);
    case 3:
        return paintwire_quad_to(canvas, N, N, N, N);
    case 4:
        return paintwire_cubic_to(canvas, N, N, N, N, N, N);
    case 5:
        return paintwire_close_path(canvas);
    case 6:
        return paintwire_ellipse(canvas, N, N, N, N, N, N, N, pick(self, 2));
    case 7:
        return paintwire_round_rect(canvas, N, N, N, N, N);
    case 8:
        return paintwire_add_path(canvas, self->path);
    case 9:
        return paintwire_fill(canvas);
    case 10:
        return paintwire_stroke(canvas);
    default:
        return paintwire_clip(canvas);
    }
}

static paintwire_status draw(struct caller *self, paintwire_canvas *canvas)
{
    switch (pick(self, 21)) {
    case 0:
        return paintwire_fill_rect(canvas, N, N, N, N);
    case 1:
        return paintwire_stroke_rect(canvas, N, N, N, N);
    case 2:
        return paintwire_clip_rect(canvas, N, N, N, N);
    case 3:
        return paintwire_clear_rect(canvas, N, N, N, N);
    case 4:
        return paintwire_fill_round_rect(canvas, N, N, N, N, N);
    case 5:
        return paintwire_fill_circle(canvas, N, N, N);
    case 6:
        return paintwire_stroke_line(canvas, N, N, N, N);
    case 7:
        return paintwire_fill_path(canvas, self->path);
    case 8:
        return paintwire_stroke_path(canvas, self->path);
    case 9:
        return paintwire_clip_path(canvas, self->path);
    case 10:
        return paintwire_draw_image(canvas, self->image, RECT, N, N, N, N);
    case 11:
        return paintwire_draw_canvas(canvas, any_canvas(self), N, N);
    case 12:
        return paintwire_fill_text(canvas, any_text(self), N, N);
    case 13:
        return paintwire_stroke_text(canvas, any_text(self), N, N);
    case 14:
        return paintwire_fill_glyphs(canvas, &(paintwire_glyph){pick(self, 99), N, N},
                                     pick(self, 2), any_text(self));
    case 15:
        return paintwire_annotate(canvas, N, N, N, N, any_text(self), any_text(self),
                                  pick(self, 2));
    case 16:
        return paintwire_begin_group(canvas);
    case 17:
        return paintwire_begin_label(canvas, N, N, N);
    case 18:
        return paintwire_annotate_path(canvas, self->path, any_text(self), any_text(self),
                                       pick(self, 2));
    default:
        return paintwire_end_group(canvas);
    }
}

static paintwire_status draw_many(struct caller *self, paintwire_canvas *canvas)
{
    paintwire_array x = any_array(self);
    paintwire_array y = any_array(self);
    paintwire_instances instances = {
        .x = x,
        .y = y,
        .sizes = maybe_array(self),
        .colors = maybe_array(self),
        .palette = pick(self, 2) ? (uint32_t[]){COLOR, COLOR} : NULL,
        .palette_count = pick(self, 3),
        .units = ENUM(PAINTWIRE_UNITS_SCREEN),
        .ids = maybe_array(self),
        .tooltips = pick(self, 2) ? (const char *[MAX_ELEMENTS]){"a", any_text(self)} : NULL};
    paintwire_styles styles = {.line_widths = maybe_array(self)};
    styles.fill_colors = styles.stroke_colors = pick(self, 4)
                                                    ? (paintwire_array){.data = self->elements,
                                                                        .count = pick(self, 2),
                                                                        .type = PAINTWIRE_RGBA_F64}
                                                    : any_array(self);
    switch (pick(self, 5)) {
    case 2:
        return paintwire_draw_markers(
            canvas, self->path,
            &(paintwire_markers){x, y, instances.sizes, styles, .units = instances.units,
                                 .ids = instances.ids, .tooltips = instances.tooltips});
    case 3:
        return paintwire_draw_paths(
            canvas, &(paintwire_paths){x, y, NULL, NUMBERS(0, 8 * FRACTION), styles});
    case 0:
        return paintwire_fill_instances(canvas, self->path, &instances);
    case 1:
        return paintwire_stroke_instances(canvas, self->path, &instances);
    default:
        return paintwire_fill_mesh(canvas,
                                   &(paintwire_mesh){x, y, maybe_array(self), maybe_array(self)});
    }
}

static paintwire_status plot(struct caller *self, paintwire_canvas *canvas)
{
    paintwire_array x = any_array(self);
    paintwire_point_arrays arrays = {x, any_array(self), maybe_array(self), maybe_array(self)};
    paintwire_density density = {ENUM(PAINTWIRE_SCALE_EQUALIZED), pick(self, 2) ? N : 0,
                                 pick(self, 2) ? N : 0,           FRACTION,
                                 .colors = (uint32_t[64]){COLOR}, .color_count = pick(self, 65)};
    paintwire_legend legend = {
        N, N, N, any_text(self), (const char *[]){any_text(self)}, pick(self, 2)};
    switch (pick(self, 5)) {
    case 0:
        return paintwire_points_append(self->points, &arrays);
    case 1:
        return paintwire_series_append(self->series, &NUMBERS(N, N), &NUMBERS(N, N));
    case 2:
        return paintwire_fill_density(canvas, self->points, pick(self, 2) ? &density : NULL);
    case 3:
        return paintwire_draw_legend(canvas, self->points, pick(self, 2) ? &density : NULL,
                                     pick(self, 2) ? &legend : &(paintwire_legend){.width = N},
                                     NULL);
    default:
        return paintwire_stroke_series(canvas, self->series);
    }
}

static paintwire_status arrange(struct caller *self, paintwire_canvas *canvas)
{
    switch (pick(self, 12)) {
    case 0:
        return paintwire_canvas_resize(canvas, N, N);
    case 1:
        return paintwire_layer_set_position(canvas, N, N);
    case 2:
        return paintwire_layer_set_scale(canvas, FRACTION);
    case 3:
        return paintwire_layer_set_opacity(canvas, FRACTION);
    case 4:
        return paintwire_layer_set_clip(canvas, RECT);
    case 5:
        return paintwire_layer_set_fixed(canvas, pick(self, 2));
    case 6:
        return paintwire_set_size(self->session, N, N);
    case 7:
        return paintwire_set_pages(self->session, &(paintwire_page){N, N, N, N, any_text(self)},
                                   pick(self, 2));
    case 8:
        return paintwire_layer_set_anchor(canvas, ENUM(PAINTWIRE_ANCHOR_BOTTOM_RIGHT));
    case 9:
        return paintwire_layer_set_name(canvas, any_text(self));
    case 10:
        return paintwire_set_axes(
            self->session,
            &(paintwire_axes){&(paintwire_axis){N, N, ENUM(PAINTWIRE_AXIS_TIME), any_text(self),
                                                (const char *[]){any_text(self)}, pick(self, 2)},
                              .zoom = ENUM(PAINTWIRE_ZOOM_Y), .frame = {N, N, N, N}});
    default:
        return paintwire_set_outline(
            self->session,
            &(paintwire_outline_entry){any_text(self), any_text(self), pick(self, 2)},
            pick(self, 2));
    }
}

static void call_at_random(struct caller *self)
{
    static paintwire_status (*const kinds[])(struct caller *, paintwire_canvas *) = {
        set_state, set_state, build_path, build_path, draw, draw, draw_many, plot, arrange};
    paintwire_status status = kinds[pick(self, G_N_ELEMENTS(kinds))](self, any_canvas(self));
    if (status != PAINTWIRE_OK)
        assert_status(status, status, "paintwire_");
}

/* Undoes every save and group, and forgives the calls that failed. */
static void unwind(paintwire_session *session, paintwire_canvas *canvas)
{
    while (paintwire_restore(canvas) == PAINTWIRE_OK || paintwire_end_group(canvas) == PAINTWIRE_OK)
        continue;
    paintwire_clear_error(session);
}

static void the_server_accepts_whatever_the_library_does(void **state)
{
    const struct local_session *local = *state;
    for (uint32_t seed = 1; seed <= seed_count(100); seed++) {
        struct caller self = {
            g_rand_new_with_seed(seed), local->session,
            .canvases = {paintwire_canvas_create(local->session, CLIENT_EXTENT, CLIENT_EXTENT),
                         paintwire_canvas_create_offscreen(local->session, 16, 16)},
            .points = paintwire_points_create(), .series = paintwire_series_create()};
        replace_objects(&self);
        for (int i = 0; i < CALLS; i++)
            call_at_random(&self);
        unwind(local->session, self.canvases[0]);
        if (paintwire_commit(local->session) != PAINTWIRE_OK)
            fail_msg("seed %u: %s", seed, paintwire_error_message());
        paintwire_canvas_destroy(self.canvases[0]);
        paintwire_canvas_destroy(self.canvases[1]);
        paintwire_path_release(self.path);
        paintwire_pattern_release(self.pattern);
        paintwire_image_release(self.image);
        paintwire_points_destroy(self.points);
        paintwire_series_destroy(self.series);
        g_rand_free(self.random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {LOCAL_TEST(the_server_accepts_whatever_the_library_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
