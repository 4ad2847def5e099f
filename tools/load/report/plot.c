#include "tools/load/report/plot.h"

#include <math.h>
#include <stdbool.h>

enum {
    WIDTH = 520,
    HEIGHT = 260,
    LEFT = 56,
    RIGHT = WIDTH - 28,
    TOP = 12,
    BOTTOM = HEIGHT - 44,
    MAX_TICKS = 6,
    MAX_DOTS = 120,
};

struct axis {
    double step;
    int ticks; /* after the one at 0 */
};

/* Steps are 1, 2 or 5 times a power of ten. */
static struct axis axis_to(double most)
{
    if (!(most > 0))
        return (struct axis){1, 1};
    static const int multiples[] = {1, 2, 5, 10};
    double power = pow(10, floor(log10(most / MAX_TICKS)));
    const int *multiple = multiples;
    while (*multiple < 10 && *multiple * power * MAX_TICKS < most)
        multiple++;
    return (struct axis){*multiple * power, (int)ceil(most / (*multiple * power))};
}

static double across(struct axis axis, double value)
{
    return LEFT + (RIGHT - LEFT) * value / (axis.step * axis.ticks);
}

static double down(struct axis axis, double value)
{
    return BOTTOM - (BOTTOM - TOP) * value / (axis.step * axis.ticks);
}

static void append_rule(GString *page, const char *style, double y)
{
    g_string_append_printf(page, "<path class='%s' d='M%d %.1fH%d'/>", style, LEFT, y, RIGHT);
}

static void append_axes(GString *page, const struct plot *plot, struct axis x, struct axis y)
{
    for (int tick = 0; tick <= y.ticks; tick++) {
        double at = down(y, tick * y.step);
        append_rule(page, "grid", at);
        g_string_append_printf(page, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>", LEFT - 8,
                               at + 4, tick * y.step);
    }
    for (int tick = 0; tick <= x.ticks; tick++) {
        g_autofree char *number = g_strdup_printf("%g", tick * x.step);
        g_string_append_printf(page, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                               across(x, tick * x.step), BOTTOM + 18,
                               plot->x_names ? plot->x_names[tick] : number);
    }
    g_string_append_printf(page, "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
                           (LEFT + RIGHT) / 2, HEIGHT - 6, plot->x_label);
}

static void append_line(GString *page, const GArray *points, int line, struct axis x, struct axis y)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_string_append_printf(page, "<g class='line%d'>", line);
    bool joined = false;
    for (guint i = 0; i < points->len; i++) {
        const struct plot_point *point = &g_array_index(points, struct plot_point, i);
        double left = across(x, point->x);
        double top = down(y, point->y[line]);
        if (!isnan(top))
            g_string_append_printf(path, "%c%.1f %.1f", joined ? 'L' : 'M', left, top);
        if (!isnan(top) && (points->len <= MAX_DOTS || !joined))
            g_string_append_printf(page,
                                   "<circle cx='%.1f' cy='%.1f' r='3'><title>%.4g</title>"
                                   "</circle>",
                                   left, top, point->y[line]);
        joined = !isnan(top);
    }
    g_string_append_printf(page, "<path d='%s'/></g>", path->str);
}

void plot_append(GString *page, const struct plot *plot, GArray *points)
{
    int lines = plot->names[1] ? 2 : 1;
    double widest = 0;
    double highest = plot->target;
    for (guint i = 0; i < points->len; i++) {
        const struct plot_point *point = &g_array_index(points, struct plot_point, i);
        widest = fmax(widest, point->x);
        for (int line = 0; line < lines; line++)
            highest = fmax(highest, point->y[line]);
    }
    struct axis x = plot->x_names ? (struct axis){1, (int)ceil(widest)} : axis_to(widest);
    struct axis y = axis_to(highest);

    g_string_append_printf(page, "<figure><figcaption>%s", plot->title);
    for (int line = 0; line < lines && plot->names[line]; line++)
        g_string_append_printf(page, " <span class='line%d'>%s</span>", line, plot->names[line]);
    if (plot->target > 0)
        g_string_append(page, " <span class='target'>target</span>");
    g_string_append_printf(page,
                           "</figcaption><svg viewBox='0 0 %d %d' role='img' aria-label='%s'>",
                           WIDTH, HEIGHT, plot->title);
    append_axes(page, plot, x, y);
    if (plot->target > 0)
        append_rule(page, "target", down(y, plot->target));
    for (int line = 0; line < lines; line++)
        append_line(page, points, line, x, y);
    g_string_append(page, "</svg></figure>\n");
    g_array_unref(points);
}
