#include "server/metrics/histogram.h"

const int64_t pwr_histogram_bounds[] = {
    50,    100,    250,    500,    1000,    2500,    5000,    10000,    25000,
    50000, 100000, 250000, 500000, 1000000, 2500000, 5000000, 10000000,
};

void pwr_histogram_add(struct pwr_histogram *histogram, int64_t microseconds)
{
    int bucket = 0;
    while (bucket < PWR_HISTOGRAM_BOUNDS && microseconds > pwr_histogram_bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += microseconds;
}
