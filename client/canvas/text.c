/* Fonts, and the calls that draw and measure text. */
#include "client/canvas/canvas.h"
#include "client/text/line.h"
#include "codec/base/lock.h"

enum {
    REGULAR_WEIGHT = 400,
    MAX_WEIGHT = 1000,
};

paintwire_font *paintwire_font_find(const char *families, int32_t weight, bool italic)
{
    PWR_REQUIRE_OR_NULL(families && g_utf8_validate(families, -1, NULL),
                        "the families are NULL, or not UTF-8");
    PWR_REQUIRE_OR_NULL(weight >= 1 && weight <= MAX_WEIGHT,
                        "the weight is %d, but must be from 1 to %d", weight, MAX_WEIGHT);
    struct pwr_error error = {0};
    return pwr_report_if_null(pwr_font_find(families, weight, italic, &error), &error);
}

paintwire_font *paintwire_font_load(const char *path, int32_t index)
{
    PWR_REQUIRE_OR_NULL(path, "the path is NULL");
    PWR_REQUIRE_OR_NULL(index >= 0, "the index is negative");
    struct pwr_error error = {0};
    return pwr_report_if_null(pwr_font_load(path, index, &error), &error);
}

void paintwire_font_release(paintwire_font *font)
{
    pwr_release(font);
}

/* NULL if it is the default, and the system has no font. */
static const paintwire_font *current_font(const paintwire_canvas *canvas, struct pwr_error *error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static const paintwire_font *sans_serif;
    if (canvas->state.font)
        return canvas->state.font;
    PWR_LOCK(&mutex);
    if (!sans_serif)
        sans_serif = pwr_font_find("sans-serif", REGULAR_WEIGHT, false, error);
    return sans_serif;
}

static bool check_text(const paintwire_canvas *canvas, const char *text, struct pwr_error *error)
{
    const char *end;
    if (!text)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the text is NULL");
    if (!g_utf8_validate(text, -1, &end))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the text is not UTF-8 at byte %td", end - text);
    return (uint64_t)(end - text) <= canvas->host->limits.blob_glyphs ||
           pwr_fail(error, PWR_ERROR_LIMIT, "a line of %td bytes is too long", end - text);
}

/* Returns NULL on failure. */
static struct pwr_text_blob *lay_out(const paintwire_canvas *canvas, const char *text,
                                     paintwire_text_metrics *metrics, struct pwr_error *error)
{
    const paintwire_font *font = current_font(canvas, error);
    if (!font || !check_text(canvas, text, error))
        return NULL;
    float size = canvas->state.font_size;
    *metrics = (paintwire_text_metrics){.ascent = size * font->primary.face->ascent,
                                        .descent = size * font->primary.face->descent};
    return pwr_line_shape(font, size, text, &metrics->width, error);
}

static void draw_blob(paintwire_canvas *canvas, enum pwr_style style,
                      const struct pwr_text_blob *blob, double x, double y)
{
    if (blob && blob->glyph_count > 0 && pwr_fits_float(x) && pwr_fits_float(y))
        pwr_drawing_draw(
            canvas, style,
            &(struct pwr_op){.type = PWR_OP_DRAW_TEXT_BLOB, .text = {blob, {(float)x, (float)y}}},
            blob);
}

static paintwire_status draw_text(paintwire_canvas *canvas, const char *call, enum pwr_style style,
                                  const char *text, double x, double y)
{
    struct pwr_error error = {0};
    paintwire_text_metrics metrics = {0};
    struct pwr_text_blob *blob = lay_out(canvas, text, &metrics, &error);
    const double lefts[] = {
        [PAINTWIRE_ALIGN_LEFT] = x,
        [PAINTWIRE_ALIGN_CENTER] = x - metrics.width / 2,
        [PAINTWIRE_ALIGN_RIGHT] = x - metrics.width,
    };
    const double baselines[] = {
        [PAINTWIRE_BASELINE_ALPHABETIC] = y,
        [PAINTWIRE_BASELINE_TOP] = y + metrics.ascent,
        [PAINTWIRE_BASELINE_MIDDLE] = y + (metrics.ascent - metrics.descent) / 2,
        [PAINTWIRE_BASELINE_BOTTOM] = y - metrics.descent,
    };
    draw_blob(canvas, style, blob, lefts[canvas->state.text_align],
              baselines[canvas->state.text_baseline]);
    pwr_release(blob);
    return pwr_drawing_report(canvas, call, &error);
}

paintwire_status paintwire_fill_text(paintwire_canvas *canvas, const char *text, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    return draw_text(canvas, __func__, PWR_STYLE_FILL, text, x, y);
}

paintwire_status paintwire_stroke_text(paintwire_canvas *canvas, const char *text, double x,
                                       double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    return draw_text(canvas, __func__, PWR_STYLE_STROKE, text, x, y);
}

static paintwire_rect ink_of(const struct pwr_text_blob *blob)
{
    struct pwr_rect ink = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < blob->run_count; i++)
        ink = pwr_rect_join(ink, blob->runs[i].bounds);
    if (pwr_rect_is_empty(ink))
        return (paintwire_rect){0};
    return (paintwire_rect){ink.left, ink.top, ink.right - ink.left, ink.bottom - ink.top};
}

paintwire_status paintwire_measure_text(paintwire_canvas *canvas, const char *text,
                                        paintwire_text_metrics *metrics)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, metrics, "the metrics are NULL");
    struct pwr_error error = {0};
    struct pwr_text_blob *blob = lay_out(canvas, text, metrics, &error);
    if (blob)
        metrics->ink = ink_of(blob);
    pwr_release(blob);
    return pwr_drawing_report(canvas, __func__, &error);
}

static bool check_glyphs(const paintwire_font *font, const paintwire_glyph *glyphs, size_t count,
                         struct pwr_error *error)
{
    uint32_t limit = font->primary.face->glyph_count;
    for (size_t i = 0; i < count; i++) {
        if (glyphs[i].id >= limit)
            return pwr_fail(error, PWR_ERROR_ARGUMENT, "there is no glyph %u in a font of %u",
                            glyphs[i].id, limit);
        if (!pwr_fits_float(glyphs[i].x) || !pwr_fits_float(glyphs[i].y))
            return pwr_fail(error, PWR_ERROR_ARGUMENT, "the place of glyph %zu is not finite", i);
    }
    return true;
}

paintwire_status paintwire_fill_glyphs(paintwire_canvas *canvas, const paintwire_glyph *glyphs,
                                       size_t count, const char *text)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, glyphs || !count, "the glyphs are NULL");
    PWR_DRAWING_REQUIRE(canvas, count <= canvas->host->limits.blob_glyphs,
                        "%zu glyphs are too many for one call", count);
    struct pwr_error error = {0};
    const paintwire_font *font = current_font(canvas, &error);
    if (font && check_glyphs(font, glyphs, count, &error) &&
        (!text || check_text(canvas, text, &error))) {
        struct pwr_text_blob *blob =
            pwr_line_place(font, canvas->state.font_size, glyphs, count, text, &error);
        draw_blob(canvas, PWR_STYLE_FILL, blob, 0, 0);
        pwr_release(blob);
    }
    return pwr_drawing_report(canvas, __func__, &error);
}
