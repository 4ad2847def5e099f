/* Reads any of the system's clocks, such as the processor time of a thread. Any thread. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t pwr_clock_nanoseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}
