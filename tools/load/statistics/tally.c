#include "tools/load/statistics/tally.h"

#include <time.h>

enum {
    MAX_PROBLEMS = 12
};

static void finish_problem(void *problem)
{
    g_free(((struct problem *)problem)->message);
}

struct tally *tally_create(int viewers, int sessions, enum metric headline)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->viewers = viewers;
    tally->sessions = sessions;
    tally->headline = headline;
    tally->intervals = g_array_new(false, false, sizeof(struct interval));
    tally->problems = g_array_new(false, false, sizeof(struct problem));
    g_array_set_clear_func(tally->problems, finish_problem);
    g_mutex_init(&tally->mutex);
    return tally;
}

void tally_destroy(struct tally *tally)
{
    g_array_unref(tally->intervals);
    g_array_unref(tally->problems);
    g_mutex_clear(&tally->mutex);
    g_free(tally);
}

void tally_add_latency(struct tally *tally, enum metric metric, int64_t microseconds)
{
    g_mutex_lock(&tally->mutex);
    histogram_add(&tally->latencies[metric], microseconds);
    if (metric == tally->headline)
        histogram_add(&tally->recent, microseconds);
    g_mutex_unlock(&tally->mutex);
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

void tally_add_problem(struct tally *tally, enum counter counter, uint64_t count,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_utf8_make_valid(text, -1);

    g_mutex_lock(&tally->mutex);
    struct problem *problem = find_problem(tally->problems, message);
    if (problem)
        problem->count += count;
    tally->counters[counter] += count;
    g_mutex_unlock(&tally->mutex);
}

static struct interval take_interval(struct tally *tally, double seconds)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    tally->counters[COUNTER_PROCESSOR] = used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;

    g_mutex_lock(&tally->mutex);
    struct interval interval = {.end = seconds,
                                .p50 = histogram_quantile(&tally->recent, 0.5),
                                .p99 = histogram_quantile(&tally->recent, 0.99),
                                .online = tally->online};
    memset(&tally->recent, 0, sizeof tally->recent);
    g_mutex_unlock(&tally->mutex);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint64_t total = tally->counters[counter];
        if (seconds > tally->seconds)
            interval.rates[counter] =
                (double)(total - tally->counted[counter]) / (seconds - tally->seconds);
        tally->counted[counter] = total;
    }
    tally->seconds = seconds;
    return interval;
}

void tally_begin_intervals(struct tally *tally)
{
    take_interval(tally, 0);
}

const struct interval *tally_end_interval(struct tally *tally, double seconds)
{
    struct interval interval = take_interval(tally, seconds);
    g_array_append_val(tally->intervals, interval);
    return &g_array_index(tally->intervals, struct interval, tally->intervals->len - 1);
}

double tally_rate(const struct tally *tally, enum counter counter)
{
    double total = 0;
    double start = 0;
    for (guint i = 0; i < tally->intervals->len; i++) {
        const struct interval *interval = &g_array_index(tally->intervals, struct interval, i);
        total += interval->rates[counter] * (interval->end - start);
        start = interval->end;
    }
    return start > 0 ? total / start : 0;
}

double tally_latency(const struct tally *tally, double fraction)
{
    return histogram_quantile(&tally->latencies[tally->headline], fraction);
}

bool tally_is_clean(const struct tally *tally)
{
    return tally->counters[COUNTER_ERRORS] == 0 && tally->counters[COUNTER_WRONG_TILES] == 0;
}
