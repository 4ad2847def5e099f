#include <math.h>

#include "tools/load/report/plot.h"
#include "tools/load/report/report.h"

enum {
    NINES = 4, /* the distribution ends at 99.99% */
    POINTS_PER_NINE = 8,
};

static const char style[] =
    ":root{color-scheme:light dark;--faint:#71717a;--rule:#8884}"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:1100px;margin:2em auto;padding:0 1em;"
    "overflow-wrap:break-word}"
    "h1{font-size:1.4em}"
    ".passed,.failed{font-weight:600;padding:.6em 1em;border-radius:6px}"
    ".passed{background:#22c55e28}.failed{background:#ef444428}"
    "table{border-collapse:collapse;width:100%;margin:1.5em 0;font-variant-numeric:tabular-nums}"
    ".table{overflow-x:auto}"
    "td,th{text-align:right;padding:.35em .6em;border-bottom:1px solid var(--rule)}"
    "@media(width<600px){table{font-size:12px}td,th{padding:.35em .25em}}"
    "tr>:first-child{text-align:left}th{color:var(--faint)}"
    "main{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));gap:2em}"
    "figure{margin:0}figcaption{font-weight:600}span{margin-left:.6em}"
    "text{font-size:12px;fill:var(--faint)}circle{fill:currentColor}"
    "path{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}"
    ".grid{color:var(--rule);stroke-width:1}.target{color:#ef4444;stroke-dasharray:6 4}"
    ".line0{color:#6366f1}.line1{color:#d97706}";

static void append_element(GString *page, const char *name, const char *text)
{
    g_autofree char *element = g_markup_printf_escaped("<%s>%s</%s>", name, text, name);
    g_string_append(page, element);
}

static void append_table(GString *page, const char *table)
{
    g_auto(GStrv) rows = g_strsplit(table, "\n", 0);
    g_string_append(page, "<div class=table><table>");
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", 0);
        g_string_append(page, "<tr>");
        for (char **cell = cells; *cell; cell++)
            append_element(page, row == rows ? "th" : "td", *cell);
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table></div>");
}

static GArray *create_points(void)
{
    return g_array_new(false, false, sizeof(struct plot_point));
}

static void add_point(GArray *points, double x, double first, double second)
{
    g_array_append_vals(points, &(struct plot_point){x, {first, second}}, 1);
}

static GArray *ramp_points(const struct outcome *outcome)
{
    GArray *points = create_points();
    for (guint i = 0; i < outcome->all_stats->len; i++) {
        const struct run_stats *stats = outcome->all_stats->pdata[i];
        add_point(points, stats->viewers, run_stats_latency(stats, 0.5),
                  run_stats_latency(stats, 0.99));
    }
    return points;
}

/* Each unit across leaves a tenth as many times above the line. */
static GArray *distribution_points(const struct run_stats *stats)
{
    GArray *points = create_points();
    for (int i = 0; i <= NINES * POINTS_PER_NINE; i++) {
        double nines = (double)i / POINTS_PER_NINE;
        add_point(points, nines, run_stats_latency(stats, 1 - pow(10, -nines)), NAN);
    }
    return points;
}

static void append_timelines(GString *page, const struct run_stats *stats, struct plot latency)
{
    GArray *times = create_points();
    GArray *bytes = create_points();
    GArray *tiles = create_points();
    GArray *online = create_points();
    GArray *faults = create_points();
    for (guint i = 0; i < stats->intervals->len; i++) {
        const struct interval *interval = &g_array_index(stats->intervals, struct interval, i);
        const double *rates = interval->rates;
        add_point(times, interval->end, interval->p50, interval->p99);
        add_point(bytes, interval->end, rates[COUNTER_BYTES] / 1e6, NAN);
        add_point(tiles, interval->end, rates[COUNTER_TILES], NAN);
        add_point(online, interval->end, interval->online, NAN);
        add_point(faults, interval->end, rates[COUNTER_ERRORS], rates[COUNTER_WRONG_TILES]);
    }
    const char *seconds = latency.x_label = "Seconds";
    plot_append(page, &latency, times);
    plot_append(page, &(struct plot){"MB a second", .x_label = seconds}, bytes);
    plot_append(page, &(struct plot){"Tiles a second", .x_label = seconds}, tiles);
    plot_append(page, &(struct plot){"Viewers online", .x_label = seconds}, online);
    plot_append(page,
                &(struct plot){"Faults a second", seconds, .names = {"errors", "wrong tiles"}},
                faults);
}

static void append_plots(GString *page, const struct outcome *outcome)
{
    static const char *const percentiles[NINES + 1] = {"0%", "90%", "99%", "99.9%", "99.99%"};
    const struct run_stats *stats = outcome->shown;
    g_autofree char *title = g_strconcat(metric_names[stats->headline].label, ", ms", NULL);
    double target = (double)outcome->settings->target / G_TIME_SPAN_MILLISECOND;
    struct plot latency = {title, "Viewers", {"p50", "p99"}, .target = target};
    g_string_append(page, "<main>");
    if (outcome->settings->ramps)
        plot_append(page, &latency, ramp_points(outcome));
    plot_append(page, &(struct plot){title, "Percentile", .target = target, .x_names = percentiles},
                distribution_points(stats));
    append_timelines(page, stats, latency);
    g_string_append(page, "</main>\n");
}

char *report_html(const struct outcome *outcome)
{
    g_autofree char *title = report_title(outcome);
    g_autofree char *verdict = report_verdict(outcome);
    g_auto(GStrv) problems = report_problems(outcome);
    g_auto(GStrv) tables = report_tables(outcome);

    GString *page = g_string_new("<!doctype html>\n<html lang='en'><meta charset='utf-8'>"
                                 "<meta name='viewport' content='width=device-width'>");
    append_element(page, "title", title);
    g_string_append_printf(page, "<style>%s</style>\n", style);
    append_element(page, "h1", title);
    g_string_append_printf(page, "<p class='%s'>%s</p><ul>",
                           outcome_has_passed(outcome) ? "passed" : "failed", verdict);
    for (char **problem = problems; *problem; problem++)
        append_element(page, "li", *problem);
    g_string_append(page, "</ul>\n");
    for (char **table = tables; *table; table++)
        append_table(page, *table);
    if (*tables)
        append_plots(page, outcome);
    return g_string_free(page, false);
}
