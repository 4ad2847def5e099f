#include "tools/load/report/report.h"

#include <math.h>

enum {
    MAX_COLUMNS = 10,
    COLUMN_GAP = 2,
};

const struct metric_name metric_names[METRIC_COUNT] = {
    [METRIC_COMMIT] = {"commit_to_frame", "Commit to frame"},
    [METRIC_SLOW_COMMIT] = {"commit_to_slow_frame", "Commit to frame, slow viewers"},
    [METRIC_MOVE] = {"move_to_sharp", "Sharp after a move"},
    [METRIC_JOIN] = {"join_to_sharp", "Sharp after joining"},
    [METRIC_RECOVERY] = {"loss_to_sharp", "Sharp after a lost connection"},
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *report_title(const struct outcome *outcome)
{
    const struct run_stats *stats = outcome->shown;
    g_autofree char *server = pwr_address_authority(&outcome->settings->address);
    return g_strdup_printf("%s on %s: %d viewer%s of %d session%s for %g s",
                           outcome->settings->scenario->name, server, stats->viewers,
                           plural(stats->viewers), stats->sessions, plural(stats->sessions),
                           round(stats->seconds * 10) / 10);
}

char *report_verdict(const struct outcome *outcome)
{
    uint64_t errors = outcome_total(outcome, COUNTER_ERRORS);
    uint64_t wrong = outcome_total(outcome, COUNTER_WRONG_TILES);
    double target = (double)outcome->settings->target / G_TIME_SPAN_MILLISECOND;
    double p99 = run_stats_latency(outcome->shown, 0.99);
    if (errors + wrong > 0)
        return g_strdup_printf("Failed: %" G_GUINT64_FORMAT " error%s and %" G_GUINT64_FORMAT
                               " wrong tile%s.",
                               errors, plural(errors), wrong, plural(wrong));
    if (outcome->shown->seconds == 0)
        return g_strdup("Failed: stopped before the start.");
    if (outcome->capacity == 0)
        return g_strdup_printf("Failed: p99 is %.1f ms, over the target of %g ms.", p99, target);
    if (!outcome->settings->ramps)
        return g_strdup_printf("Passed: p99 is %.1f ms, with no errors and no wrong tiles.", p99);
    if (outcome->breaking_point == 0)
        return g_strdup_printf("Passed: p99 is within %g ms at %d viewers, the most tried.", target,
                               outcome->capacity);
    return g_strdup_printf("Passed: p99 is within %g ms at %d viewers, and breaks it at %d.",
                           target, outcome->capacity, outcome->breaking_point);
}

static void add_taken(GStrvBuilder *builder, char *text)
{
    g_strv_builder_add(builder, text);
    g_free(text);
}

GStrv report_problems(const struct outcome *outcome)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (guint run = 0; run < outcome->all_stats->len; run++) {
        const GArray *problems =
            ((const struct run_stats *)outcome->all_stats->pdata[run])->problems;
        for (guint i = 0; i < problems->len; i++) {
            const struct problem *problem = &g_array_index(problems, struct problem, i);
            add_taken(lines, problem->count == 1
                                 ? g_strdup(problem->message)
                                 : g_strdup_printf("%s (%" G_GUINT64_FORMAT ")", problem->message,
                                                   problem->count));
        }
    }
    return g_strv_builder_end(lines);
}

static char *latency_table(const struct run_stats *stats)
{
    GString *table = g_string_new("Milliseconds\tCount\tp50\tp90\tp99\tMost");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct histogram *times = &stats->latencies[metric];
        if (times->count > 0)
            g_string_append_printf(table, "\n%s\t%" G_GUINT64_FORMAT "\t%.1f\t%.1f\t%.1f\t%.1f",
                                   metric_names[metric].label, times->count,
                                   histogram_quantile(times, 0.5), histogram_quantile(times, 0.9),
                                   histogram_quantile(times, 0.99), histogram_quantile(times, 1));
    }
    return g_string_free(table, false);
}

static char *load_table(const struct outcome *outcome)
{
    GString *table = g_string_new("Viewers\tp99, ms\tCommits/s\tTiles/s\tMB/s\tHarness cores\t"
                                  "Reconnects\tErrors\tWrong tiles");
    for (guint i = 0; i < outcome->all_stats->len; i++) {
        const struct run_stats *stats = outcome->all_stats->pdata[i];
        g_string_append_printf(
            table,
            "\n%d\t%.1f\t%.1f\t%.0f\t%.2f\t%.2f\t%" G_GUINT64_FORMAT "\t%" G_GUINT64_FORMAT
            "\t%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT,
            stats->viewers, run_stats_latency(stats, 0.99), run_stats_rate(stats, COUNTER_COMMITS),
            run_stats_rate(stats, COUNTER_TILES), run_stats_rate(stats, COUNTER_BYTES) / 1e6,
            run_stats_rate(stats, COUNTER_PROCESSOR) / G_USEC_PER_SEC,
            stats->counters[COUNTER_RECONNECTS], stats->counters[COUNTER_ERRORS],
            stats->counters[COUNTER_WRONG_TILES], stats->counters[COUNTER_CHECKED_TILES]);
    }
    return g_string_free(table, false);
}

GStrv report_tables(const struct outcome *outcome)
{
    g_autoptr(GStrvBuilder) tables = g_strv_builder_new();
    if (outcome->shown->seconds > 0) {
        add_taken(tables, latency_table(outcome->shown));
        add_taken(tables, load_table(outcome));
    }
    return g_strv_builder_end(tables);
}

static void append_aligned(GString *text, const char *table)
{
    g_auto(GStrv) rows = g_strsplit(table, "\n", 0);
    int widths[MAX_COLUMNS] = {0};
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", MAX_COLUMNS);
        for (int i = 0; cells[i]; i++)
            widths[i] = MAX(widths[i], (int)strlen(cells[i]));
    }
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", MAX_COLUMNS);
        for (int i = 0; cells[i]; i++)
            g_string_append_printf(text, "%*s", i == 0 ? -widths[i] : widths[i] + COLUMN_GAP,
                                   cells[i]);
        g_string_append_c(text, '\n');
    }
    g_string_append_c(text, '\n');
}

char *report_text(const struct outcome *outcome)
{
    g_autofree char *title = report_title(outcome);
    g_autofree char *verdict = report_verdict(outcome);
    g_auto(GStrv) tables = report_tables(outcome);
    GString *text = g_string_new(NULL);
    if (*tables)
        g_string_append_printf(text, "%s\n\n", title);
    for (char **table = tables; *table; table++)
        append_aligned(text, *table);
    g_string_append_printf(text, "%s\n", verdict);
    return g_string_free(text, false);
}
