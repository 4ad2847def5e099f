#include "tools/load/statistics/histogram.h"

#include <glib.h>
#include <math.h>

#define GROWTH 1.01 /* from one bucket's upper bound to the next */

void histogram_add(struct histogram *histogram, int64_t microseconds)
{
    int bucket = (int)ceil(log((double)MAX(microseconds, 1)) / log(GROWTH));
    histogram->buckets[MIN(bucket, HISTOGRAM_BUCKETS - 1)]++;
    histogram->count++;
    histogram->most = MAX(histogram->most, microseconds);
}

double histogram_quantile(const struct histogram *histogram, double fraction)
{
    if (histogram->count == 0)
        return NAN;
    uint64_t rank = (uint64_t)fmax(ceil(fraction * (double)histogram->count), 1);
    int bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < rank;)
        seen += histogram->buckets[++bucket];
    return fmin(pow(GROWTH, bucket), (double)histogram->most) / G_TIME_SPAN_MILLISECOND;
}
