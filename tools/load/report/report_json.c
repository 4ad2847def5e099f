#include <jansson.h>
#include <math.h>

#include "tools/load/report/report.h"

enum {
    DIGITS = 6
};

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *describe_times(const struct histogram *times)
{
    return json_pack("{sI so so so so}", "count", (json_int_t)times->count, "p50",
                     number_or_null(histogram_quantile(times, 0.5)), "p90",
                     number_or_null(histogram_quantile(times, 0.9)), "p99",
                     number_or_null(histogram_quantile(times, 0.99)), "max",
                     number_or_null(histogram_quantile(times, 1)));
}

static json_t *describe_intervals(const GArray *intervals)
{
    json_t *list = json_array();
    for (guint i = 0; i < intervals->len; i++) {
        const struct interval *interval = &g_array_index(intervals, struct interval, i);
        json_array_append_new(list,
                              json_pack("{sf si so so sf sf}", "second", interval->end, "online",
                                        interval->online, "p50", number_or_null(interval->p50),
                                        "p99", number_or_null(interval->p99), "tiles_per_second",
                                        interval->rates[COUNTER_TILES], "bytes_per_second",
                                        interval->rates[COUNTER_BYTES]));
    }
    return list;
}

static void set_integer(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static json_t *describe_run(const struct outcome *outcome, const struct run_stats *stats)
{
    json_t *run = json_pack("{ss sb si si sf}", "scenario", outcome->settings->scenario->name,
                            "passed", outcome_holds(outcome, stats), "viewers", stats->viewers,
                            "sessions", stats->sessions, "seconds", stats->seconds);
    set_integer(run, "errors", stats->counters[COUNTER_ERRORS]);
    set_integer(run, "wrong_tiles", stats->counters[COUNTER_WRONG_TILES]);
    set_integer(run, "checked_tiles", stats->counters[COUNTER_CHECKED_TILES]);
    set_integer(run, "reconnects", stats->counters[COUNTER_RECONNECTS]);
    json_object_set_new(run, "latency_of", json_string(metric_names[stats->headline].key));
    json_object_set_new(run, "latency_ms", describe_times(&stats->latencies[stats->headline]));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        g_autofree char *key = g_strconcat(metric_names[metric].key, "_ms", NULL);
        json_object_set_new(run, key, describe_times(&stats->latencies[metric]));
    }
    set_real(run, "commits_per_second", run_stats_rate(stats, COUNTER_COMMITS));
    set_real(run, "tiles_per_second", run_stats_rate(stats, COUNTER_TILES));
    set_real(run, "bytes_per_second", run_stats_rate(stats, COUNTER_BYTES));
    set_real(run, "harness_cores", run_stats_rate(stats, COUNTER_PROCESSOR) / G_USEC_PER_SEC);
    json_object_set_new(run, "timeline", describe_intervals(stats->intervals));
    return run;
}

static json_t *describe_ramp(const struct outcome *outcome)
{
    json_t *steps = json_array();
    for (guint i = 0; i < outcome->all_stats->len; i++)
        json_array_append_new(steps, describe_run(outcome, outcome->all_stats->pdata[i]));
    return json_pack("{sf si so so}", "target_ms",
                     (double)outcome->settings->target / G_TIME_SPAN_MILLISECOND, "capacity",
                     outcome->capacity, "breaks_at",
                     outcome->breaking_point ? json_integer(outcome->breaking_point) : json_null(),
                     "steps", steps);
}

char *report_json(const struct outcome *outcome)
{
    json_auto_t *report = describe_run(outcome, outcome->shown);
    json_object_set_new(report, "passed", json_boolean(outcome_has_passed(outcome)));
    set_integer(report, "errors", outcome_total(outcome, COUNTER_ERRORS));
    set_integer(report, "wrong_tiles", outcome_total(outcome, COUNTER_WRONG_TILES));

    g_auto(GStrv) lines = report_problems(outcome);
    json_t *problems = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(problems, json_string(*line));
    json_object_set_new(report, "problems", problems);
    if (outcome->settings->ramps)
        json_object_set_new(report, "ramp", describe_ramp(outcome));

    g_autofree char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    return g_strconcat(text, "\n", NULL);
}
