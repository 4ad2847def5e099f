/* Counts of durations, in fixed buckets. It has no lock: its owner says which thread may add. */
#pragma once

#include <stdint.h>

#define PWR_HISTOGRAM_BOUNDS 17

/* Microseconds, rising. A bucket takes what is at most its bound, and a last one the rest. */
extern const int64_t pwr_histogram_bounds[PWR_HISTOGRAM_BOUNDS];

/* Zeroed, it is empty. */
struct pwr_histogram {
    uint64_t counts[PWR_HISTOGRAM_BOUNDS + 1];
    int64_t sum; /* microseconds */
};

void pwr_histogram_add(struct pwr_histogram *histogram, int64_t microseconds);
