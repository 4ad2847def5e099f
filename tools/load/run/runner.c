#include "tools/load/run/runner.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/load/run/checker.h"
#include "tools/load/run/content.h"
#include "tools/load/run/publisher.h"
#include "tools/load/run/viewer_pool.h"

enum {
    POLL_TIME = 20 * 1000,  /* between looks at what the other threads have done */
    LEAD_TIME = 250 * 1000, /* for them all to learn of the start */
    DESCRIPTORS_PER_LOOP = 4,
    SPARE_DESCRIPTORS = 64,
};

atomic_bool interrupted;

/* On a terminal, each line takes the place of the last. */
__attribute__((format(printf, 1, 2))) static void show_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%s\033[K", line);
    else if (*line)
        fprintf(stderr, "%s\n", line);
}

static void show_interval(const struct run *run, const struct interval *interval)
{
    const struct run_stats *stats = run->stats;
    g_autofree char *p99 =
        isnan(interval->p99) ? g_strdup("-") : g_strdup_printf("%.1f", interval->p99);
    show_progress("%3g/%g s  %d online  p99 %s ms  %.1f MB/s  %" G_GUINT64_FORMAT
                  " errors  %" G_GUINT64_FORMAT " wrong tiles",
                  round(interval->end * 10) / 10, (double)run->settings->duration / G_USEC_PER_SEC,
                  interval->online, p99, interval->rates[COUNTER_BYTES] / 1e6,
                  stats->counters[COUNTER_ERRORS], stats->counters[COUNTER_WRONG_TILES]);
}

/* A viewer that leaves and joins has two sockets for a moment. */
static bool reserve_descriptors(const struct run *run)
{
    const struct settings *settings = run->settings;
    rlim_t needed = run->stats->viewers * (1 + settings->scenario->churns) + SPARE_DESCRIPTORS +
                    DESCRIPTORS_PER_LOOP * (run->stats->sessions + settings->threads);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MAX(limit.rlim_cur, needed);
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return true;
    run_stats_add_problem(run->stats, COUNTER_ERRORS, 1,
                          "%d viewers need %ju open files, and `ulimit -Hn` allows %ju",
                          run->stats->viewers, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    return false;
}

static struct stream *create_streams(struct run *run)
{
    const struct settings *settings = run->settings;
    int count = run->stats->sessions;
    g_autofree char *name = settings->address.name ? g_strdup(settings->address.name)
                                                   : g_strdup_printf("load-%08x", g_random_int());
    struct stream *streams = g_new0(struct stream, count);
    for (int i = 0; i < count; i++) {
        streams[i] = (struct stream){.run = run,
                                     .address = settings->address,
                                     .seed = i,
                                     .nonce = g_random_int() | 1,
                                     .phase = run->content->lap_time * i / count};
        streams[i].address.name = settings->scenario->has_session_each
                                      ? g_strdup_printf("%s-%d", name, i + 1)
                                      : g_strdup(name);
    }
    return streams;
}

/* Before the start, an error or a signal makes waiting pointless. */
static bool await_count(struct run *run, const atomic_int *count, int wanted)
{
    int64_t deadline = g_get_monotonic_time() + run->settings->timeout;
    if (run->start == NEVER)
        deadline += wanted * JOIN_SPACING;
    while (*count < wanted && !run->timed_out) {
        if (run->start == NEVER && (interrupted || run->stats->counters[COUNTER_ERRORS] > 0))
            return false;
        g_usleep(POLL_TIME);
        run->timed_out = *count < wanted && g_get_monotonic_time() >= deadline;
    }
    return !run->timed_out;
}

static void set_clock(struct run *run, struct viewer_pool *pool, int64_t start, int64_t end)
{
    run->end = end;
    run->start = start;
    run_wake_sleepers(run);
    viewer_pool_wake(pool);
}

static void sleep_until(int64_t time)
{
    for (int64_t rest; !interrupted && (rest = time - g_get_monotonic_time()) > 0;)
        g_usleep(MIN(rest, POLL_TIME));
}

static void measure(struct run *run, struct viewer_pool *pool)
{
    while (checker_backlog(run->checker) > 0)
        g_usleep(POLL_TIME);
    int64_t start = g_get_monotonic_time() + LEAD_TIME;
    run_stats_begin_intervals(run->stats);
    set_clock(run, pool, start, start + run->settings->duration);
    for (int64_t time = start; time < run->end;) {
        time = MIN(time + G_TIME_SPAN_SECOND, run->end);
        sleep_until(time);
        if (interrupted) {
            time = CLAMP(g_get_monotonic_time() + POLL_TIME, start + 1, time);
            set_clock(run, pool, start, time);
        }
        show_interval(run,
                      run_stats_end_interval(run->stats, (double)(time - start) / G_USEC_PER_SEC));
    }
}

static void watch(struct run *run, const struct stream *streams)
{
    struct run_stats *stats = run->stats;
    show_progress("Connecting %d viewers to %s%s", stats->viewers, streams->address.name,
                  stats->sessions > 1 ? " and the rest" : "");
    run->checker = checker_start(run);
    struct viewer_pool *pool = viewer_pool_start(run, streams);
    if (await_count(run, &run->ready, stats->viewers)) {
        measure(run, pool);
        show_progress("Waiting for the last frames");
        await_count(run, &run->settled, stats->viewers);
    }
    viewer_pool_destroy(pool);
    checker_destroy(run->checker);
}

static void publish_and_watch(struct run *run)
{
    int count = run->stats->sessions;
    struct stream *streams = create_streams(run);
    struct publisher **publishers = g_new(struct publisher *, count);
    show_progress("Publishing");
    for (int i = 0; i < count; i++)
        publishers[i] = publisher_start(&streams[i]);
    if (await_count(run, &run->opened, count))
        watch(run, streams);
    else if (run->timed_out)
        run_stats_add_problem(run->stats, COUNTER_ERRORS, count - run->opened,
                              "the server did not take a producer's first scene within %g s",
                              (double)run->settings->timeout / G_USEC_PER_SEC);

    /* A session that the user named may have a stored scene, which is to come back. */
    run->removes_sessions = !run->settings->address.name && !run->timed_out;
    run->stopped = true;
    for (int i = 0; i < count; i++)
        publisher_interrupt(publishers[i]);
    run_wake_sleepers(run);
    for (int i = 0; i < count; i++) {
        publisher_destroy(publishers[i]);
        g_free(streams[i].address.name);
    }
    g_free(publishers);
    g_free(streams);
    show_progress("%s", "");
}

static enum metric headline_of(const struct settings *settings, const struct content *content)
{
    if (content->times->len > 0)
        return METRIC_COMMIT;
    return settings->scenario->zooms ? METRIC_MOVE : METRIC_JOIN;
}

struct run_stats *run_load(const struct settings *settings, struct content *content, int viewers)
{
    struct run run = {
        .settings = settings,
        .content = content,
        .stats = run_stats_create(viewers, settings->scenario->has_session_each ? viewers : 1,
                                  headline_of(settings, content)),
        .start = NEVER,
        .end = NEVER,
    };
    g_mutex_init(&run.mutex);
    g_cond_init(&run.changed);
    if (reserve_descriptors(&run))
        publish_and_watch(&run);
    g_mutex_clear(&run.mutex);
    g_cond_clear(&run.changed);
    return run.stats;
}
