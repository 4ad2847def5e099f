/* Cairo's image back end, with its default antialiasing and tolerance. */
#include <cairo-ft.h>
#include <glib.h>

#include "tools/bench/peers/peer.h"

struct prepared {
    cairo_pattern_t *source;
    cairo_operator_t blend;
    cairo_path_t *path, *clip;
    cairo_scaled_font_t *font;
    cairo_glyph_t *glyphs;
    int glyph_count;
};

static cairo_t *cairo;
static cairo_surface_t *texture;
static struct prepared *prepared;

static void add_svg(const char *text)
{
    for (struct segment segment; segment_read(&text, &segment);) {
        const double *at = segment.numbers;
        if (segment.verb == 'M')
            cairo_move_to(cairo, at[0], at[1]);
        else if (segment.verb == 'L')
            cairo_line_to(cairo, at[0], at[1]);
        else if (segment.verb == 'C')
            cairo_curve_to(cairo, at[0], at[1], at[2], at[3], at[4], at[5]);
        else
            cairo_close_path(cairo);
    }
}

static void add_rounded_rect(const struct mark *mark)
{
    double radius = mark->radius;
    double left = mark->x + radius, right = mark->x + mark->width - radius;
    double top = mark->y + radius, bottom = mark->y + mark->height - radius;
    cairo_arc(cairo, right, top, radius, -G_PI_2, 0);
    cairo_arc(cairo, right, bottom, radius, 0, G_PI_2);
    cairo_arc(cairo, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(cairo, left, top, radius, G_PI, 3 * G_PI_2);
    cairo_close_path(cairo);
}

static cairo_path_t *take_path(void)
{
    cairo_path_t *path = cairo_copy_path(cairo);
    cairo_new_path(cairo);
    return path;
}

static cairo_path_t *make_path(const struct mark *mark)
{
    if (mark->shape == SHAPE_PATH)
        add_svg(mark->path);
    else if (mark->shape == SHAPE_ROUNDED_RECT)
        add_rounded_rect(mark);
    else if (mark->shape == SHAPE_CIRCLE)
        cairo_arc(cairo, mark->x, mark->y, mark->radius, 0, 2 * G_PI);
    else
        cairo_rectangle(cairo, mark->x, mark->y, mark->width, mark->height);
    return take_path();
}

static cairo_pattern_t *make_gradient(const struct gradient *gradient)
{
    double x = gradient->x, y = gradient->y, radius = gradient->radius;
    cairo_pattern_t *pattern =
        g_str_equal(gradient->kind, "linear")
            ? cairo_pattern_create_linear(x - radius, y, x + radius, y + radius)
            : cairo_pattern_create_radial(x, y, 0, x, y, radius);
    for (int i = 0; i < GRADIENT_STOPS; i++) {
        struct color color = gradient->colors[i];
        cairo_pattern_add_color_stop_rgba(pattern, i / (GRADIENT_STOPS - 1.0), color.red / 255.0,
                                          color.green / 255.0, color.blue / 255.0,
                                          color.alpha / 255.0);
    }
    return pattern;
}

static cairo_pattern_t *make_texture(const struct mark *mark)
{
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(texture);
    cairo_pattern_set_filter(pattern, CAIRO_FILTER_BILINEAR);
    cairo_pattern_set_extend(pattern, mark->pattern ? CAIRO_EXTEND_REPEAT : CAIRO_EXTEND_PAD);
    if (mark->shape == SHAPE_IMAGE) {
        cairo_matrix_t matrix;
        cairo_matrix_init_scale(&matrix, cairo_image_surface_get_width(texture) / mark->width,
                                cairo_image_surface_get_height(texture) / mark->height);
        cairo_matrix_translate(&matrix, -mark->x, -mark->y);
        cairo_pattern_set_matrix(pattern, &matrix);
    }
    return pattern;
}

static cairo_pattern_t *make_source(const struct mark *mark)
{
    if (mark->gradient.kind)
        return make_gradient(&mark->gradient);
    if (mark->pattern || mark->shape == SHAPE_IMAGE)
        return make_texture(mark);
    struct color color = mark->color;
    return cairo_pattern_create_rgba(color.red / 255.0, color.green / 255.0, color.blue / 255.0,
                                     color.alpha / 255.0);
}

static cairo_operator_t find_blend(const char *name)
{
    if (!name)
        return CAIRO_OPERATOR_OVER;
    if (g_str_equal(name, "Hue"))
        return CAIRO_OPERATOR_HSL_HUE;
    return g_str_equal(name, "Multiply") ? CAIRO_OPERATOR_MULTIPLY : CAIRO_OPERATOR_OVERLAY;
}

static void load_font(const char *file)
{
    FT_Library library;
    FT_Face face;
    if (FT_Init_FreeType(&library) || FT_New_Face(library, file, 0, &face))
        g_error("FreeType cannot read %s", file);
    cairo_set_font_face(cairo, cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING));
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(cairo, options);
}

static void prepare_mark(const struct mark *mark, struct prepared *result)
{
    result->source = make_source(mark);
    result->blend = find_blend(mark->blend);
    if (mark->clip) {
        add_svg(mark->clip);
        result->clip = take_path();
    }
    if (mark->shape != SHAPE_TEXT) {
        result->path = make_path(mark);
        return;
    }
    cairo_set_font_size(cairo, mark->font_size);
    result->font = cairo_scaled_font_reference(cairo_get_scaled_font(cairo));
    cairo_scaled_font_text_to_glyphs(result->font, mark->x, mark->y, mark->text, -1,
                                     &result->glyphs, &result->glyph_count, NULL, NULL, NULL);
}

void peer_prepare(const struct scene *scene, uint32_t *pixels)
{
    cairo = cairo_create(cairo_image_surface_create_for_data(
        (uint8_t *)pixels, CAIRO_FORMAT_ARGB32, scene->width, scene->height, 4 * scene->width));
    cairo_set_miter_limit(cairo, MITER_LIMIT);
    texture = cairo_image_surface_create_from_png(scene->texture_file);
    load_font(scene->font_file);
    prepared = g_new0(struct prepared, scene->mark_count);
    for (size_t i = 0; i < scene->mark_count; i++)
        prepare_mark(&scene->marks[i], &prepared[i]);
}

static void draw_shape(const struct mark *mark, const struct prepared *parts)
{
    if (parts->font) {
        cairo_set_scaled_font(cairo, parts->font);
        cairo_show_glyphs(cairo, parts->glyphs, parts->glyph_count);
        return;
    }
    cairo_append_path(cairo, parts->path);
    if (mark->stroke_width == 0) {
        cairo_fill(cairo);
        return;
    }
    cairo_set_line_width(cairo, mark->stroke_width);
    cairo_set_line_join(cairo, mark->round ? CAIRO_LINE_JOIN_ROUND : CAIRO_LINE_JOIN_MITER);
    cairo_set_line_cap(cairo, mark->round ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT);
    cairo_set_dash(cairo, mark->dash, mark->dash[0] > 0 ? 2 : 0, 0);
    cairo_stroke(cairo);
}

static void draw_mark(const struct mark *mark, const struct prepared *parts)
{
    bool saves = mark->clip || mark->transformed;
    if (saves)
        cairo_save(cairo);
    if (mark->clip) {
        cairo_append_path(cairo, parts->clip);
        cairo_clip(cairo);
    }
    if (mark->transformed) {
        const double *m = mark->matrix;
        cairo_transform(cairo, &(cairo_matrix_t){m[0], m[1], m[2], m[3], m[4], m[5]});
    }
    cairo_set_operator(cairo, parts->blend);
    cairo_set_source(cairo, parts->source);
    draw_shape(mark, parts);
    if (saves)
        cairo_restore(cairo);
}

void peer_draw(const struct scene *scene)
{
    cairo_set_operator(cairo, CAIRO_OPERATOR_CLEAR);
    cairo_paint(cairo);
    for (size_t i = 0; i < scene->mark_count; i++)
        draw_mark(&scene->marks[i], &prepared[i]);
    cairo_surface_flush(cairo_get_target(cairo));
}

const char *peer_version(void)
{
    return cairo_version_string();
}
