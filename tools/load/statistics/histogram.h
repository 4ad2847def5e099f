/* Any number of times, in constant memory, to within 1%. Starts zeroed. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_BUCKETS = 2600 /* reach past a day */
};

struct histogram {
    uint64_t count;
    int64_t most;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, int64_t microseconds);

/* The milliseconds that `fraction` of the times do not exceed, rounded up. NAN if it is empty. */
double histogram_quantile(const struct histogram *histogram, double fraction);
