/* The calls that set a canvas's drawing state, and its place in the scene. */
#include "client/canvas/canvas.h"
#include "codec/scene/view.h"

G_STATIC_ASSERT((int)PAINTWIRE_BLEND_LUMINOSITY == PWR_BLEND_LUMINOSITY);
G_STATIC_ASSERT((int)PAINTWIRE_CAP_SQUARE == PWR_CAP_SQUARE);
G_STATIC_ASSERT((int)PAINTWIRE_JOIN_BEVEL == PWR_JOIN_BEVEL);
G_STATIC_ASSERT((int)PAINTWIRE_EVEN_ODD == PWR_FILL_EVEN_ODD);
G_STATIC_ASSERT((int)PAINTWIRE_ANCHOR_BOTTOM_RIGHT == PWR_ANCHOR_BOTTOM_RIGHT);

#define REQUIRE_ENUM(canvas, value, last)                                                          \
    PWR_DRAWING_REQUIRE(canvas, (unsigned)(value) <= (last), "%d is not a valid " #value,          \
                        (int)(value))
#define REQUIRE_LENGTH(canvas, value)                                                              \
    PWR_DRAWING_REQUIRE(canvas, pwr_is_length(value),                                              \
                        "the " #value " is %g, but must be finite and not negative", value)
#define REQUIRE_FRACTION(canvas, value)                                                            \
    PWR_DRAWING_REQUIRE(canvas, (value) >= 0 && (value) <= 1,                                      \
                        "the " #value " is %g, but must be from 0 to 1", value)

/* Sets the transform to `given`, applied before `base`. */
static paintwire_status set_matrix(paintwire_canvas *canvas, const char *call,
                                   const struct pwr_matrix *base, const paintwire_matrix *given)
{
    struct pwr_matrix matrix;
    pwr_matrix_import(given, &matrix);
    matrix = pwr_matrix_multiply(base, &matrix);
    if (!isfinite(matrix.a + matrix.b + matrix.c + matrix.d + matrix.e + matrix.f))
        return pwr_report_misuse(&canvas->host->error, call, "the transform would not be finite");
    canvas->state.matrix = matrix;
    canvas->is_synced = false;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_translate(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_matrix(canvas, __func__, &canvas->state.matrix,
                      &(paintwire_matrix){1, 0, 0, 1, x, y});
}

paintwire_status paintwire_scale(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_matrix(canvas, __func__, &canvas->state.matrix,
                      &(paintwire_matrix){x, 0, 0, y, 0, 0});
}

paintwire_status paintwire_rotate(paintwire_canvas *canvas, double angle)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_matrix(canvas, __func__, &canvas->state.matrix,
                      &(paintwire_matrix){cos(angle), sin(angle), -sin(angle), cos(angle), 0, 0});
}

paintwire_status paintwire_transform(paintwire_canvas *canvas, const paintwire_matrix *matrix)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_matrix(canvas, __func__, &canvas->state.matrix, matrix);
}

paintwire_status paintwire_set_transform(paintwire_canvas *canvas, const paintwire_matrix *matrix)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_matrix(canvas, __func__, &PWR_MATRIX_IDENTITY, matrix);
}

paintwire_status paintwire_get_transform(paintwire_canvas *canvas, paintwire_matrix *matrix)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, matrix, "the matrix is NULL");
    const struct pwr_matrix *own = &canvas->state.matrix;
    *matrix = (paintwire_matrix){own->a, own->b, own->c, own->d, own->e, own->f};
    return PAINTWIRE_OK;
}

static paintwire_status set_style(struct pwr_drawing_style *style, uint32_t color,
                                  const paintwire_pattern *pattern)
{
    if (pattern != style->pattern) {
        pwr_release(style->pattern);
        style->pattern = pwr_retain(pattern);
    }
    style->color = pwr_color_from_hex(color);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_fill_color(paintwire_canvas *canvas, uint32_t color)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_style(&canvas->state.styles[PWR_STYLE_FILL], color, NULL);
}

paintwire_status paintwire_set_stroke_color(paintwire_canvas *canvas, uint32_t color)
{
    PWR_REQUIRE_HANDLE(canvas);
    return set_style(&canvas->state.styles[PWR_STYLE_STROKE], color, NULL);
}

paintwire_status paintwire_set_fill_pattern(paintwire_canvas *canvas,
                                            const paintwire_pattern *pattern)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, pattern);
    return set_style(&canvas->state.styles[PWR_STYLE_FILL], 0, pattern);
}

paintwire_status paintwire_set_stroke_pattern(paintwire_canvas *canvas,
                                              const paintwire_pattern *pattern)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, pattern);
    return set_style(&canvas->state.styles[PWR_STYLE_STROKE], 0, pattern);
}

paintwire_status paintwire_set_alpha(paintwire_canvas *canvas, double alpha)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_FRACTION(canvas, alpha);
    canvas->state.alpha = (float)alpha;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_blend_mode(paintwire_canvas *canvas, paintwire_blend_mode mode)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, mode, PAINTWIRE_BLEND_LUMINOSITY);
    canvas->state.blend_mode = (enum pwr_blend_mode)mode;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_antialias(paintwire_canvas *canvas, bool antialias)
{
    PWR_REQUIRE_HANDLE(canvas);
    canvas->state.antialias = antialias;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_blur(paintwire_canvas *canvas, double sigma)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_LENGTH(canvas, sigma);
    canvas->state.blur = (float)sigma;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_shadow(paintwire_canvas *canvas, uint32_t color, double offset_x,
                                      double offset_y, double blur)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_LENGTH(canvas, blur);
    PWR_DRAWING_REQUIRE(canvas, pwr_fits_float(offset_x) && pwr_fits_float(offset_y),
                        "the offset is not finite");
    canvas->state.shadow = (struct pwr_shadow){
        pwr_color_from_hex(color), {(float)offset_x, (float)offset_y}, (float)blur / 2};
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_line_width(paintwire_canvas *canvas, double width)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_LENGTH(canvas, width);
    canvas->state.stroke.width = (float)width;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_line_cap(paintwire_canvas *canvas, paintwire_line_cap cap)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, cap, PAINTWIRE_CAP_SQUARE);
    canvas->state.stroke.cap = (enum pwr_cap)cap;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_line_join(paintwire_canvas *canvas, paintwire_line_join join)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, join, PAINTWIRE_JOIN_BEVEL);
    canvas->state.stroke.join = (enum pwr_join)join;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_miter_limit(paintwire_canvas *canvas, double limit)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_LENGTH(canvas, limit);
    canvas->state.stroke.miter_limit = (float)limit;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_line_dash(paintwire_canvas *canvas, const double *lengths,
                                         size_t count, double offset)
{
    PWR_REQUIRE_HANDLE(canvas);
    uint64_t limit = canvas->host->limits.dash_intervals / (count % 2 + 1);
    PWR_DRAWING_REQUIRE(canvas, lengths || !count, "the lengths are NULL");
    PWR_DRAWING_REQUIRE(canvas, count <= limit, "%zu lengths are too many", count);
    PWR_DRAWING_REQUIRE(canvas, pwr_fits_float(offset), "the offset is not finite");
    size_t total = count % 2 ? 2 * count : count;
    double sum = 0;
    for (size_t i = 0; i < total; i++) {
        double length = lengths[i % count];
        REQUIRE_LENGTH(canvas, length);
        sum += (float)length;
    }
    PWR_DRAWING_REQUIRE(canvas, pwr_fits_float(sum), "the sum of the lengths is not finite");
    float *intervals = g_new(float, total);
    for (size_t i = 0; i < total; i++)
        intervals[i] = (float)lengths[i % count];
    pwr_release(canvas->state.stroke.dash);
    canvas->state.stroke.dash = sum > 0 ? pwr_dash_create(intervals, total, (float)offset) : NULL;
    g_free(intervals);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_line_units(paintwire_canvas *canvas, paintwire_units units)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, units, PAINTWIRE_UNITS_SCREEN);
    canvas->state.stroke.screen_units = units == PAINTWIRE_UNITS_SCREEN;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_zoom_range(paintwire_canvas *canvas, double min, double max)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_LENGTH(canvas, min);
    PWR_DRAWING_REQUIRE(canvas, (float)max > (float)min, "the range from %g to %g is empty", min,
                        max);
    canvas->state.zooms = (struct pwr_zoom_range){(float)min, pwr_fits_float(max) ? (float)max : 0};
    canvas->is_synced = false;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_image_smoothing(paintwire_canvas *canvas,
                                               paintwire_smoothing smoothing)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, smoothing, PAINTWIRE_SMOOTHING_CUBIC);
    canvas->state.smoothing = smoothing;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_fill_rule(paintwire_canvas *canvas, paintwire_fill_rule rule)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, rule, PAINTWIRE_EVEN_ODD);
    canvas->state.fill_rule = (enum pwr_fill_rule)rule;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_font(paintwire_canvas *canvas, const paintwire_font *font,
                                    double size)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, size >= 0 && size <= canvas->host->limits.scene_extent,
                        "the size is %g, which is negative or larger than any scene", size);
    pwr_retain(font);
    pwr_release(canvas->state.font);
    canvas->state.font = font;
    canvas->state.font_size = (float)size;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_text_align(paintwire_canvas *canvas, paintwire_text_align align)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, align, PAINTWIRE_ALIGN_RIGHT);
    canvas->state.text_align = align;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_text_baseline(paintwire_canvas *canvas,
                                             paintwire_text_baseline baseline)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, baseline, PAINTWIRE_BASELINE_BOTTOM);
    canvas->state.text_baseline = baseline;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_canvas_resize(paintwire_canvas *canvas, double width, double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, pwr_drawing_host_allows_size(canvas->host, width, height),
                        PWR_BAD_SIZE, width, height, canvas->host->limits.scene_extent);
    canvas->layer.width = (float)width;
    canvas->layer.height = (float)height;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_position(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, pwr_drawing_host_allows_size(canvas->host, fabs(x), fabs(y)),
                        "%g, %g lies outside any scene", x, y);
    canvas->layer.translation_x = x;
    canvas->layer.translation_y = y;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_scale(paintwire_canvas *canvas, double scale)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, scale >= PWR_VIEW_MIN_SCALE && scale <= PWR_LAYER_MAX_SCALE,
                        "the scale is %g, but must be from %g to %g", scale, PWR_VIEW_MIN_SCALE,
                        PWR_LAYER_MAX_SCALE);
    canvas->layer.scale = scale;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_opacity(paintwire_canvas *canvas, double opacity)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_FRACTION(canvas, opacity);
    canvas->layer.opacity = (float)opacity;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_clip(paintwire_canvas *canvas, const paintwire_rect *clip)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_rect rect = PWR_RECT_EVERYTHING;
    PWR_DRAWING_REQUIRE(
        canvas, !clip || pwr_rect_from_size(clip->x, clip->y, clip->width, clip->height, &rect),
        "the clip is not finite");
    canvas->layer.clip = pwr_rect_sorted(rect);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_fixed(paintwire_canvas *canvas, bool fixed)
{
    PWR_REQUIRE_HANDLE(canvas);
    canvas->layer.fixed = fixed;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_z_index(paintwire_canvas *canvas, int32_t z_index)
{
    PWR_REQUIRE_HANDLE(canvas);
    canvas->z_index = z_index;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_anchor(paintwire_canvas *canvas, paintwire_anchor anchor)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_ENUM(canvas, anchor, PAINTWIRE_ANCHOR_BOTTOM_RIGHT);
    canvas->layer.options.anchor = (enum pwr_anchor)anchor;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_name(paintwire_canvas *canvas, const char *name)
{
    PWR_REQUIRE_HANDLE(canvas);
    name = name ? name : "";
    PWR_DRAWING_REQUIRE(canvas,
                        strlen(name) <= PWR_LAYER_MAX_NAME_BYTES && g_utf8_validate(name, -1, NULL),
                        "the name must be UTF-8 of at most %d bytes", PWR_LAYER_MAX_NAME_BYTES);
    g_strlcpy(canvas->layer.options.name, name, sizeof canvas->layer.options.name);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_layer_set_hidden(paintwire_canvas *canvas, bool hidden)
{
    PWR_REQUIRE_HANDLE(canvas);
    canvas->layer.options.hidden = hidden;
    return PAINTWIRE_OK;
}
