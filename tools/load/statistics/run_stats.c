#include "tools/load/statistics/run_stats.h"

#include <time.h>

enum {
    MAX_PROBLEMS = 12
};

static void finish_problem(void *problem)
{
    g_free(((struct problem *)problem)->message);
}

struct run_stats *run_stats_create(int viewers, int sessions, enum metric headline)
{
    struct run_stats *stats = g_new0(struct run_stats, 1);
    stats->viewers = viewers;
    stats->sessions = sessions;
    stats->headline = headline;
    stats->intervals = g_array_new(false, false, sizeof(struct interval));
    stats->problems = g_array_new(false, false, sizeof(struct problem));
    g_array_set_clear_func(stats->problems, finish_problem);
    g_mutex_init(&stats->mutex);
    return stats;
}

void run_stats_destroy(struct run_stats *stats)
{
    g_array_unref(stats->intervals);
    g_array_unref(stats->problems);
    g_mutex_clear(&stats->mutex);
    g_free(stats);
}

void run_stats_add_latency(struct run_stats *stats, enum metric metric, int64_t microseconds)
{
    g_mutex_lock(&stats->mutex);
    histogram_add(&stats->latencies[metric], microseconds);
    if (metric == stats->headline)
        histogram_add(&stats->recent, microseconds);
    g_mutex_unlock(&stats->mutex);
}

static struct problem *find_problem(GArray *problems, const char *message)
{
    for (guint i = 0; i < problems->len; i++)
        if (g_str_equal(g_array_index(problems, struct problem, i).message, message))
            return &g_array_index(problems, struct problem, i);
    if (problems->len == MAX_PROBLEMS)
        return NULL;
    g_array_append_vals(problems, &(struct problem){.message = g_strdup(message)}, 1);
    return &g_array_index(problems, struct problem, problems->len - 1);
}

void run_stats_add_problem(struct run_stats *stats, enum counter counter, uint64_t count,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_utf8_make_valid(text, -1);

    g_mutex_lock(&stats->mutex);
    struct problem *problem = find_problem(stats->problems, message);
    if (problem)
        problem->count += count;
    stats->counters[counter] += count;
    g_mutex_unlock(&stats->mutex);
}

static struct interval take_interval(struct run_stats *stats, double seconds)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    stats->counters[COUNTER_PROCESSOR] = used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;

    g_mutex_lock(&stats->mutex);
    struct interval interval = {.end = seconds,
                                .p50 = histogram_quantile(&stats->recent, 0.5),
                                .p99 = histogram_quantile(&stats->recent, 0.99),
                                .online = stats->online};
    memset(&stats->recent, 0, sizeof stats->recent);
    g_mutex_unlock(&stats->mutex);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint64_t total = stats->counters[counter];
        if (seconds > stats->seconds)
            interval.rates[counter] =
                (double)(total - stats->counted[counter]) / (seconds - stats->seconds);
        stats->counted[counter] = total;
    }
    stats->seconds = seconds;
    return interval;
}

void run_stats_begin_intervals(struct run_stats *stats)
{
    take_interval(stats, 0);
}

const struct interval *run_stats_end_interval(struct run_stats *stats, double seconds)
{
    struct interval interval = take_interval(stats, seconds);
    g_array_append_val(stats->intervals, interval);
    return &g_array_index(stats->intervals, struct interval, stats->intervals->len - 1);
}

double run_stats_rate(const struct run_stats *stats, enum counter counter)
{
    double total = 0;
    double start = 0;
    for (guint i = 0; i < stats->intervals->len; i++) {
        const struct interval *interval = &g_array_index(stats->intervals, struct interval, i);
        total += interval->rates[counter] * (interval->end - start);
        start = interval->end;
    }
    return start > 0 ? total / start : 0;
}

double run_stats_latency(const struct run_stats *stats, double fraction)
{
    return histogram_quantile(&stats->latencies[stats->headline], fraction);
}

bool run_stats_is_clean(const struct run_stats *stats)
{
    return stats->counters[COUNTER_ERRORS] == 0 && stats->counters[COUNTER_WRONG_TILES] == 0;
}
