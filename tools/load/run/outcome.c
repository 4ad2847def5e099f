#include "tools/load/run/outcome.h"

#include "tools/load/run/conductor.h"

enum {
    BISECTIONS = 3
};

bool outcome_holds(const struct outcome *outcome, const struct tally *tally)
{
    double target = (double)outcome->settings->target / G_TIME_SPAN_MILLISECOND;
    return tally->seconds > 0 && tally_is_clean(tally) &&
           (target == 0 || tally_latency(tally, 0.99) <= target);
}

/* Returns false if a ramp should not go on. */
static bool try_load(struct outcome *outcome, struct content *content, int viewers)
{
    struct tally *tally = conduct_run(outcome->settings, content, viewers);
    if (interrupted && outcome->tallies->len > 0 && tally_is_clean(tally)) {
        tally_destroy(tally); /* a part of a step proves nothing */
        return false;
    }
    g_ptr_array_add(outcome->tallies, tally);
    bool holds = outcome_holds(outcome, tally);
    *(holds ? &outcome->capacity : &outcome->breaking_point) = viewers;
    if (holds || outcome->capacity == 0)
        outcome->shown = tally;
    return !interrupted && (tally->seconds > 0 || outcome->capacity > 0);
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
    return (*(struct tally *const *)first)->viewers - (*(struct tally *const *)second)->viewers;
}

void outcome_measure(struct outcome *outcome, const struct settings *settings,
                     struct content *content)
{
    *outcome = (struct outcome){
        .settings = settings,
        .tallies = g_ptr_array_new_with_free_func((GDestroyNotify)tally_destroy),
    };
    if (settings->ramps)
        ramp(outcome, content);
    else
        try_load(outcome, content, settings->viewers);
    g_ptr_array_sort(outcome->tallies, compare_loads);
}

void outcome_finish(struct outcome *outcome)
{
    g_ptr_array_unref(outcome->tallies);
}

uint64_t outcome_total(const struct outcome *outcome, enum counter counter)
{
    uint64_t total = 0;
    for (guint i = 0; i < outcome->tallies->len; i++)
        total += ((const struct tally *)outcome->tallies->pdata[i])->counters[counter];
    return total;
}

bool outcome_has_passed(const struct outcome *outcome)
{
    return outcome->capacity > 0 && outcome_total(outcome, COUNTER_ERRORS) == 0 &&
           outcome_total(outcome, COUNTER_WRONG_TILES) == 0;
}
