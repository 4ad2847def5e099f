#include "client/plot/density.h"

#include "codec/paint/data/color_maps.h"

size_t paintwire_color_map(const char *name, uint32_t *colors, size_t capacity)
{
    uint32_t stops[PWR_COLOR_MAP_STOPS];
    size_t count = name ? pwr_color_map_find(name, stops) : 0;
    if (count == 0)
        pwr_report_misuse(NULL, __func__, "no colour map is called \"%s\"", name ? name : "");
    for (size_t i = 0; colors && i < MIN(count, capacity); i++)
        colors[i] = GUINT32_SWAP_LE_BE(stops[i]);
    return count;
}

static bool choose_scale(struct pwr_density *density, const paintwire_points *points,
                         const paintwire_density *given, struct pwr_error *error)
{
    bool has_domain = given->low != 0 || given->high != 0;
    bool has_values = points->aggregate == PWR_AGGREGATE_MEAN;
    const enum pwr_color_scale scales[] = {
        [PAINTWIRE_SCALE_AUTO] =
            has_domain || has_values ? PWR_COLOR_SCALE_LINEAR : PWR_COLOR_SCALE_EQUALIZED,
        [PAINTWIRE_SCALE_LINEAR] = PWR_COLOR_SCALE_LINEAR,
        [PAINTWIRE_SCALE_LOG] = PWR_COLOR_SCALE_LOG,
        [PAINTWIRE_SCALE_EQUALIZED] = PWR_COLOR_SCALE_EQUALIZED,
    };
    if ((unsigned)given->scale >= G_N_ELEMENTS(scales))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%d is not a valid scale", (int)given->scale);
    if (has_domain && !(given->low < given->high && isfinite(given->high - given->low)))
        return pwr_fail(error, PWR_ERROR_ARGUMENT,
                        "the domain from %g to %g is empty or not finite", given->low, given->high);
    if (has_domain && given->scale == PAINTWIRE_SCALE_EQUALIZED)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "an equalized scale takes no domain");
    if (given->scale == PAINTWIRE_SCALE_LOG &&
        (has_domain ? given->low <= 0 : has_values && points->low <= 0))
        return pwr_fail(error, PWR_ERROR_ARGUMENT,
                        "a log scale needs a domain, or else values, above zero");
    density->scale = scales[given->scale];
    density->low = given->low;
    density->high = given->high;
    return true;
}

static bool choose_colors(struct pwr_density_style *style, const paintwire_points *points,
                          const paintwire_density *given, struct pwr_error *error)
{
    bool has_categories = points->aggregate == PWR_AGGREGATE_CATEGORIES;
    size_t count = given->color_count;
    if (!given->colors)
        count = paintwire_color_map(has_categories ? PWR_DEFAULT_CATEGORY_COLORS
                                                   : PWR_DEFAULT_COLOR_MAP,
                                    style->colors, PWR_MAX_DENSITY_COLORS);
    else if (count >= 1 && count <= PWR_MAX_DENSITY_COLORS)
        memcpy(style->colors, given->colors, count * sizeof *style->colors);
    else
        return pwr_fail(error, PWR_ERROR_ARGUMENT,
                        "there are %zu colors, but there must be from 1 to %d", count,
                        PWR_MAX_DENSITY_COLORS);
    if (has_categories && points->high >= (float)count)
        return pwr_fail(error, PWR_ERROR_ARGUMENT,
                        "there are %zu colors, but the categories go up to %g", count,
                        points->high);
    style->density.color_count = count;
    return true;
}

bool pwr_density_style_init(struct pwr_density_style *style, const paintwire_points *points,
                            const paintwire_density *given, struct pwr_error *error)
{
    static const paintwire_density defaults;
    given = given ? given : &defaults;
    if (!(given->point_size >= 0 && given->point_size <= PWR_MAX_POINT_SIZE))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the point_size is %g, but must be from 0 to %d",
                        given->point_size, PWR_MAX_POINT_SIZE);
    style->density = (struct pwr_density){
        .aggregate = points->aggregate,
        .point_size = given->point_size > 0 ? (float)given->point_size : PWR_DEFAULT_POINT_SIZE};
    return choose_scale(&style->density, points, given, error) &&
           choose_colors(style, points, given, error);
}

static void add_density(paintwire_canvas *canvas, const struct pwr_density_style *style,
                        struct pwr_plot_draw *draw)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_DENSITY, .density = style->density};
    for (uint32_t i = 0; i < op.density.color_count; i++)
        draw->colors[i] = GUINT32_SWAP_LE_BE(style->colors[i]);
    op.density.colors = draw->colors;
    op.density.chunks = (const struct pwr_points *const *)draw->chunks->pdata;
    op.density.chunk_count = draw->chunks->len;
    pwr_drawing_paint(canvas, PWR_STYLE_FILL, &op);
    op.paint.shader = NULL;
    op.paint.color = (struct pwr_color){.alpha = canvas->state.alpha};
    pwr_drawing_add(canvas, &op, draw);
}

paintwire_status paintwire_fill_density(paintwire_canvas *canvas, const paintwire_points *points,
                                        const paintwire_density *density)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, points, "the points are NULL");
    struct pwr_error error = {0};
    struct pwr_density_style style = {0};
    if (pwr_density_style_init(&style, points, density, &error) && points->chunks->len > 0) {
        struct pwr_plot_draw *draw =
            pwr_plot_draw_create(canvas, points->chunks, style.density.color_count, &error);
        if (draw)
            add_density(canvas, &style, draw);
        pwr_release(draw);
    }
    return pwr_drawing_report(canvas, __func__, &error);
}
