#include "tools/load/run/outcome.h"

#include "tools/load/run/runner.h"

enum {
    BISECTIONS = 3
};

bool outcome_holds(const struct outcome *outcome, const struct run_stats *stats)
{
    double target = (double)outcome->settings->target / G_TIME_SPAN_MILLISECOND;
    return stats->seconds > 0 && run_stats_is_clean(stats) &&
           (target == 0 || run_stats_latency(stats, 0.99) <= target);
}

/* Returns false if a ramp should not go on. */
static bool try_load(struct outcome *outcome, struct content *content, int viewers)
{
    struct run_stats *stats = run_load(outcome->settings, content, viewers);
    if (interrupted && outcome->all_stats->len > 0 && run_stats_is_clean(stats)) {
        run_stats_destroy(stats); /* a part of a step proves nothing */
        return false;
    }
    g_ptr_array_add(outcome->all_stats, stats);
    bool holds = outcome_holds(outcome, stats);
    *(holds ? &outcome->capacity : &outcome->breaking_point) = viewers;
    if (holds || outcome->capacity == 0)
        outcome->shown = stats;
    return !interrupted && (stats->seconds > 0 || outcome->capacity > 0);
}

/* Doubles the load until it breaks, and then halves the gap a few times. */
static void ramp(struct outcome *outcome, struct content *content)
{
    int most = outcome->settings->max_viewers;
    for (int viewers = outcome->settings->viewers; !outcome->breaking_point; viewers *= 2)
        if (!try_load(outcome, content, MIN(viewers, most)) || outcome->capacity == most)
            return;
    for (int i = 0; i < BISECTIONS && outcome->breaking_point - outcome->capacity > 1; i++)
        if (!try_load(outcome, content, (outcome->capacity + outcome->breaking_point) / 2))
            return;
}

static int compare_loads(const void *first, const void *second)
{
    return (*(struct run_stats *const *)first)->viewers -
           (*(struct run_stats *const *)second)->viewers;
}

void outcome_measure(struct outcome *outcome, const struct settings *settings,
                     struct content *content)
{
    *outcome = (struct outcome){
        .settings = settings,
        .all_stats = g_ptr_array_new_with_free_func((GDestroyNotify)run_stats_destroy),
    };
    if (settings->ramps)
        ramp(outcome, content);
    else
        try_load(outcome, content, settings->viewers);
    g_ptr_array_sort(outcome->all_stats, compare_loads);
}

void outcome_finish(struct outcome *outcome)
{
    g_ptr_array_unref(outcome->all_stats);
}

uint64_t outcome_total(const struct outcome *outcome, enum counter counter)
{
    uint64_t total = 0;
    for (guint i = 0; i < outcome->all_stats->len; i++)
        total += ((const struct run_stats *)outcome->all_stats->pdata[i])->counters[counter];
    return total;
}

bool outcome_has_passed(const struct outcome *outcome)
{
    return outcome->capacity > 0 && outcome_total(outcome, COUNTER_ERRORS) == 0 &&
           outcome_total(outcome, COUNTER_WRONG_TILES) == 0;
}
