/* What one run measured. Any thread may add to it; read the fields once the run is over. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "tools/load/statistics/histogram.h"

/* Each is timed from when its cause was due, not from when the harness got to it. */
enum metric {
    METRIC_COMMIT,
    METRIC_SLOW_COMMIT, /* at the viewers that are slow on purpose */
    METRIC_MOVE,
    METRIC_JOIN,
    METRIC_RECOVERY,
    METRIC_COUNT,
};

enum counter {
    COUNTER_COMMITS,
    COUNTER_TILES,
    COUNTER_BYTES,
    COUNTER_PROCESSOR, /* the harness's own seconds, in millionths */
    COUNTER_CHECKED_TILES,
    COUNTER_WRONG_TILES,
    COUNTER_RECONNECTS,
    COUNTER_ERRORS,
    COUNTER_COUNT,
};

/* About a second of a run. */
struct interval {
    double end;      /* seconds from the start */
    double p50, p99; /* milliseconds of the headline metric, or NAN */
    double rates[COUNTER_COUNT];
    int online;
};

struct problem {
    char *message;
    uint64_t count;
};

struct run_stats {
    int viewers, sessions;
    enum metric headline;
    double seconds; /* measured; 0 if the run never began */
    struct histogram latencies[METRIC_COUNT];
    atomic_uint_least64_t counters[COUNTER_COUNT];
    atomic_int online; /* viewers */
    GArray *intervals;
    GArray *problems; /* the first few kinds */

    GMutex mutex;
    struct histogram recent;
    uint64_t counted[COUNTER_COUNT]; /* when the last interval ended */
};

struct run_stats *run_stats_create(int viewers, int sessions, enum metric headline);
void run_stats_destroy(struct run_stats *stats);

void run_stats_add_latency(struct run_stats *stats, enum metric metric, int64_t microseconds);

/* Adds to the errors or the wrong tiles, with a sentence that explains them. */
void run_stats_add_problem(struct run_stats *stats, enum counter counter, uint64_t count,
                           const char *format, ...) __attribute__((format(printf, 4, 5)));

/* For one thread. What came before the first interval is in no rate. */
void run_stats_begin_intervals(struct run_stats *stats);
const struct interval *run_stats_end_interval(struct run_stats *stats, double seconds);

/* The mean for each second, over all intervals. */
double run_stats_rate(const struct run_stats *stats, enum counter counter);

/* Of the headline metric, in milliseconds; NAN if it has no times. */
double run_stats_latency(const struct run_stats *stats, double fraction);

/* No errors and no wrong tiles. */
bool run_stats_is_clean(const struct run_stats *stats);
