/* A density's legend, made of the canvas's other calls. */
#include "client/plot/density.h"

#define LINE_SPACING 1.25
#define SWATCH_SHARE 0.7 /* of a line's height */

enum {
    MAX_TICKS = 3,
    MAX_DIGITS = 9 /* that a float has */
};

struct legend_draw {
    paintwire_canvas *canvas;
    const paintwire_points *points;
    const paintwire_legend *legend;
    struct pwr_density_style style;
    double line_height, swatch_size;
    double top; /* of the next line */
};

/* Draws in the next line, with the point `along` the text's width at `x`. */
static void draw_text(const struct legend_draw *draw, const char *text, double x, double along,
                      double max_width)
{
    paintwire_text_metrics metrics = {0};
    paintwire_measure_text(draw->canvas, text, &metrics);
    paintwire_save(draw->canvas);
    paintwire_translate(draw->canvas, x, draw->top + draw->line_height / 2);
    if (metrics.width > max_width)
        paintwire_scale(draw->canvas, MAX(max_width, 0) / metrics.width, 1);
    paintwire_fill_text(draw->canvas, text, -along * metrics.width, 0);
    paintwire_restore(draw->canvas);
}

/* In the next line, with a colour or else a pattern. */
static void draw_swatch(const struct legend_draw *draw, double width, uint32_t color,
                        const paintwire_pattern *pattern)
{
    paintwire_save(draw->canvas);
    if (pattern)
        paintwire_set_fill_pattern(draw->canvas, pattern);
    else
        paintwire_set_fill_color(draw->canvas, color);
    paintwire_fill_rect(draw->canvas, draw->legend->x,
                        draw->top + floor((draw->line_height - draw->swatch_size) / 2), width,
                        draw->swatch_size);
    paintwire_restore(draw->canvas);
}

static void draw_categories(struct legend_draw *draw)
{
    const paintwire_legend *legend = draw->legend;
    size_t used = (size_t)MAX(draw->points->high + 1, 0);
    size_t count = MIN(MAX(used, legend->label_count), draw->style.density.color_count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *number = g_strdup_printf("%zu", i);
        draw_swatch(draw, draw->swatch_size, draw->style.colors[i], NULL);
        draw_text(draw, i < legend->label_count ? legend->labels[i] : number,
                  legend->x + draw->line_height, 0, legend->width - draw->line_height);
        draw->top += draw->line_height;
    }
}

/* Writes the labels of the bar's ends, and of its middle where that has one. Returns their count.
 */
static size_t describe_ticks(const struct legend_draw *draw,
                             char ticks[MAX_TICKS][G_ASCII_DTOSTR_BUF_SIZE])
{
    const struct pwr_density *density = &draw->style.density;
    bool has_domain = pwr_density_has_domain(density);
    double low = has_domain ? density->low : draw->points->low;
    double high = has_domain ? density->high : draw->points->high;
    if (low > high) { /* counts, whose scale follows the zoom */
        g_strlcpy(ticks[0], "fewer", sizeof *ticks);
        g_strlcpy(ticks[1], "more", sizeof *ticks);
        return 2;
    }
    double middle =
        density->scale == PWR_COLOR_SCALE_LOG ? sqrt(low) * sqrt(high) : low + (high - low) / 2;
    size_t count = density->scale == PWR_COLOR_SCALE_EQUALIZED || low == high ? 2 : 3;
    const double values[] = {low, count == 3 ? middle : high, high};
    /* Enough digits to tell the ends apart. */
    double extra = low < high ? log10(MAX(fabs(low), fabs(high)) / (high - low)) : 0;
    char rounding[sizeof "%.99e"];
    g_snprintf(rounding, sizeof rounding, "%%.%de", (int)CLAMP(2 + extra, 2, MAX_DIGITS - 1));
    for (size_t i = 0; i < count; i++) {
        double rounded =
            g_ascii_strtod(g_ascii_formatd(ticks[i], sizeof *ticks, rounding, values[i]), NULL);
        g_ascii_formatd(ticks[i], sizeof *ticks, "%.9g", rounded);
    }
    return count;
}

static void draw_bar(struct legend_draw *draw)
{
    const paintwire_legend *legend = draw->legend;
    uint32_t stop_count = draw->style.density.color_count;
    paintwire_color_stop stops[PWR_MAX_DENSITY_COLORS];
    for (uint32_t i = 0; i < stop_count; i++)
        stops[i] = (paintwire_color_stop){i / MAX(stop_count - 1.0, 1), draw->style.colors[i]};
    paintwire_pattern *gradient = paintwire_linear_gradient(
        legend->x, 0, legend->x + legend->width, 0, stops, stop_count, PAINTWIRE_EXTEND_PAD);
    draw_swatch(draw, legend->width, draw->style.colors[0], gradient);
    paintwire_pattern_release(gradient);
    draw->top += draw->line_height;

    char ticks[MAX_TICKS][G_ASCII_DTOSTR_BUF_SIZE];
    size_t count = legend->labels ? legend->label_count : describe_ticks(draw, ticks);
    for (size_t i = 0; i < count; i++) {
        double along = count > 1 ? (double)i / (double)(count - 1) : 0.5;
        draw_text(draw, legend->labels ? legend->labels[i] : ticks[i],
                  legend->x + along * legend->width, along, legend->width / (double)count);
    }
    draw->top += draw->line_height;
}

static bool check_legend(const paintwire_canvas *canvas, const paintwire_legend *legend,
                         struct pwr_error *error)
{
    if (!pwr_drawing_host_allows_size(canvas->host, fabs(legend->x), fabs(legend->y)) ||
        !pwr_drawing_host_allows_size(canvas->host, legend->width, 0))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "a width of %g at %g, %g is no part of a scene",
                        legend->width, legend->x, legend->y);
    if (legend->title && !g_utf8_validate(legend->title, -1, NULL))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the title is not UTF-8");
    for (size_t i = 0; i < legend->label_count; i++)
        if (!legend->labels || !legend->labels[i] || !g_utf8_validate(legend->labels[i], -1, NULL))
            return pwr_fail(error, PWR_ERROR_ARGUMENT, "label %zu is NULL, or not UTF-8", i);
    return true;
}

paintwire_status paintwire_draw_legend(paintwire_canvas *canvas, const paintwire_points *points,
                                       const paintwire_density *density,
                                       const paintwire_legend *legend, double *height)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, points && legend, "the points or the legend are NULL");
    struct pwr_error error = {0};
    struct legend_draw draw = {canvas, points, legend, .top = legend->y};
    if (!check_legend(canvas, legend, &error) ||
        !pwr_density_style_init(&draw.style, points, density, &error))
        return pwr_drawing_report(canvas, __func__, &error);
    paintwire_text_metrics font;
    paintwire_status status = paintwire_measure_text(canvas, "", &font);
    if (status != PAINTWIRE_OK)
        return status;
    draw.line_height = ceil(LINE_SPACING * (font.ascent + font.descent));
    draw.swatch_size = round(SWATCH_SHARE * draw.line_height);

    paintwire_save(canvas);
    paintwire_set_text_align(canvas, PAINTWIRE_ALIGN_LEFT);
    paintwire_set_text_baseline(canvas, PAINTWIRE_BASELINE_MIDDLE);
    if (legend->title) {
        draw_text(&draw, legend->title, legend->x, 0, legend->width);
        draw.top += draw.line_height;
    }
    if (points->aggregate == PWR_AGGREGATE_CATEGORIES)
        draw_categories(&draw);
    else
        draw_bar(&draw);
    paintwire_restore(canvas);
    if (height)
        *height = draw.top - legend->y;
    return PAINTWIRE_OK;
}
