#include "tools/load/run/run.h"

#include "tools/load/run/content.h"

enum {
    FIRST_RETRY = 100 * 1000,
    MAX_RETRY_DOUBLINGS = 3,
};

int64_t run_due(const struct run *run, int64_t offset)
{
    int64_t start = run->start;
    return start != NEVER && offset < run->end - start ? start + offset : NEVER;
}

bool run_sleep(struct run *run, int64_t until)
{
    g_mutex_lock(&run->mutex);
    if (!run->stopped)
        g_cond_wait_until(&run->changed, &run->mutex, until);
    g_mutex_unlock(&run->mutex);
    return !run->stopped;
}

void run_wake_sleepers(struct run *run)
{
    g_mutex_lock(&run->mutex);
    g_cond_broadcast(&run->changed);
    g_mutex_unlock(&run->mutex);
}

void run_note_loss(struct run *run, const char *client, const struct pwr_error *error)
{
    run->stats->counters[COUNTER_RECONNECTS]++;
    bool lost = error->code == PWR_ERROR_SYSTEM || error->code == PWR_ERROR_TIMEOUT;
    if (error->code != PWR_ERROR_DRAINING && !(lost && run->settings->allows_loss))
        run_stats_add_problem(run->stats, COUNTER_ERRORS, 1, "%s: %s", client, error->message);
}

int64_t retry_delay(int failed_attempts)
{
    int32_t most = FIRST_RETRY << MIN(failed_attempts, MAX_RETRY_DOUBLINGS);
    return g_random_int_range(most / 2, most);
}

int64_t stream_due(const struct stream *stream, uint32_t commit)
{
    const struct content *content = stream->run->content;
    if (commit == 0 || content->times->len == 0)
        return NEVER;
    uint32_t lap = (commit - 1) / content->times->len;
    int64_t time = g_array_index(content->times, int64_t, (commit - 1) % content->times->len);
    if (lap > stream->run->settings->duration / content->lap_time)
        return NEVER;
    return run_due(stream->run, stream->phase + lap * content->lap_time + time);
}

uint32_t stream_catch_up(const struct stream *stream, uint32_t commit)
{
    int64_t now = g_get_monotonic_time();
    while (stream_due(stream, commit + 1) <= now)
        commit++;
    return commit;
}
