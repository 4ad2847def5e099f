#include "server/program/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "server/metrics/clock.h"

#define MIB ((size_t)1 << 20)
#define HUGE_PAGE (2 * MIB)

void pwr_heap_use_huge_pages(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    mallopt(M_TOP_PAD, 64 * MIB);
    /* The heap is too small for this block, so it grows now, by the pad. */
    char *block = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    uintptr_t start = (uintptr_t)block, end = (uintptr_t)sbrk(0);
    if (block && start < end)
        madvise(block, end - start, MADV_HUGEPAGE);
    free(block);
    mallopt(M_TOP_PAD, MIB); /* or each worker's heap would reserve as much */
}

size_t pwr_resident_bytes(void)
{
    g_autofree char *pages = NULL;
    const char *second =
        g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

/*
 * Pages that are returned cost a fault when they are next used. So the trimmer leaves alone what a
 * busy server keeps reusing, unless memory is short. Times are microseconds.
 */
enum {
    MIN_POLL_TIME = 10000,
    MAX_POLL_TIME = 1000000,
    FASTEST_GROWTH = 1000, /* bytes a microsecond */
    WINDOW_TIME = 2000000,
    MAX_IDLE_WORK = WINDOW_TIME / 100,
    MIN_EXCESS = 32 << 20, /* a smaller heap is not worth the faults */
    PRESSURE_DIVISOR = 64,
    TOP_DIVISOR = 256,
};

/* The excess is what the process holds beyond what is charged. */
struct pwr_heap_trimmer {
    struct pwr_budget *budget;
    int64_t high_water;
    GThread *thread;
    GAsyncQueue *stop;

    int64_t base_excess;   /* the least since the last trim */
    int64_t window_excess; /* the least in this window */
    int64_t window_start, work_at_window, work_at_trim;
};

static int64_t work_so_far(void)
{
    return pwr_clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1000;
}

static void trim(struct pwr_heap_trimmer *trimmer)
{
    malloc_trim(0);
    trimmer->base_excess = (int64_t)pwr_resident_bytes() - (int64_t)trimmer->budget->used;
    trimmer->window_excess = trimmer->base_excess;
    trimmer->work_at_trim = work_so_far();
}

/* Trims once the server has gone idle, or has had much to spare for a whole window. */
static void end_window(struct pwr_heap_trimmer *trimmer, int64_t resident)
{
    int64_t work = work_so_far();
    bool went_idle = work - trimmer->work_at_window < MAX_IDLE_WORK &&
                     work - trimmer->work_at_trim >= MAX_IDLE_WORK;
    int64_t spare = trimmer->window_excess - trimmer->base_excess;
    if (trimmer->window_excess > MIN_EXCESS && (went_idle || spare > MAX(MIN_EXCESS, resident / 8)))
        trim(trimmer);
    trimmer->window_start = g_get_monotonic_time();
    trimmer->work_at_window = work_so_far();
    trimmer->window_excess = INT64_MAX;
}

/* Returns how long the process would take to reach the high-water mark. */
static int64_t poll_heap(struct pwr_heap_trimmer *trimmer)
{
    int64_t resident = (int64_t)pwr_resident_bytes();
    int64_t excess = resident - (int64_t)trimmer->budget->used;
    trimmer->base_excess = MIN(trimmer->base_excess, excess);
    trimmer->window_excess = MIN(trimmer->window_excess, excess);
    if (resident > trimmer->high_water &&
        excess - trimmer->base_excess > trimmer->high_water / PRESSURE_DIVISOR)
        trim(trimmer);
    if (g_get_monotonic_time() - trimmer->window_start >= WINDOW_TIME)
        end_window(trimmer, resident);
    return CLAMP((trimmer->high_water - resident) / FASTEST_GROWTH, MIN_POLL_TIME, MAX_POLL_TIME);
}

static void *watch_heap(void *user)
{
    struct pwr_heap_trimmer *trimmer = user;
    while (!g_async_queue_timeout_pop(trimmer->stop, poll_heap(trimmer)))
        continue;
    return NULL;
}

/*
 * malloc_trim leaves the free top of each thread's heap alone. Only free() returns that, past a
 * threshold which by default rises to 64 MiB. Fixing it also fixes the one for mappings.
 */
static void bound_heap_tops(size_t high_water)
{
    mallopt(M_TRIM_THRESHOLD, (int)CLAMP(high_water / TOP_DIVISOR, MIB, 8 * MIB));
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
}

struct pwr_heap_trimmer *pwr_heap_trimmer_start(struct pwr_budget *budget, size_t high_water)
{
    bound_heap_tops(high_water);
    struct pwr_heap_trimmer *trimmer = g_new(struct pwr_heap_trimmer, 1);
    *trimmer = (struct pwr_heap_trimmer){.budget = pwr_retain(budget),
                                         .high_water = (int64_t)MIN(high_water, INT64_MAX),
                                         .stop = g_async_queue_new(),
                                         .base_excess = INT64_MAX,
                                         .window_excess = INT64_MAX};
    trimmer->thread = g_thread_new("pwr-heap", watch_heap, trimmer);
    return trimmer;
}

void pwr_heap_trimmer_stop(struct pwr_heap_trimmer *trimmer)
{
    g_async_queue_push(trimmer->stop, trimmer);
    g_thread_join(trimmer->thread);
    g_async_queue_unref(trimmer->stop);
    pwr_release(trimmer->budget);
    g_free(trimmer);
}
