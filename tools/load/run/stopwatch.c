#include "tools/load/run/stopwatch.h"

struct wait {
    enum metric metric;
    int64_t since;
};

void stopwatch_init(struct stopwatch *stopwatch, const struct stream *stream,
                    enum metric commit_metric)
{
    *stopwatch = (struct stopwatch){.stream = stream,
                                    .commit_metric = commit_metric,
                                    .waits = g_array_new(false, false, sizeof(struct wait))};
}

void stopwatch_await_sharpness(struct stopwatch *stopwatch, enum metric metric, int64_t since)
{
    g_array_append_vals(stopwatch->waits, &(struct wait){metric, since}, 1);
}

void stopwatch_note_commit(struct stopwatch *stopwatch, uint32_t commit, int64_t now)
{
    for (; stopwatch->timed < commit; stopwatch->timed++) {
        int64_t due = stream_due(stopwatch->stream, stopwatch->timed + 1);
        if (due > now)
            break;
        run_stats_add_latency(stopwatch->stream->run->stats, stopwatch->commit_metric, now - due);
    }
}

/* After a reconnect, a picture that was out of date even before it does not count. */
static void end_waits(struct stopwatch *stopwatch, int64_t outdated_at, int64_t now)
{
    for (guint i = stopwatch->waits->len; i-- > 0;) {
        const struct wait *wait = &g_array_index(stopwatch->waits, struct wait, i);
        if (wait->metric == METRIC_RECOVERY && outdated_at <= wait->since)
            continue;
        run_stats_add_latency(stopwatch->stream->run->stats, wait->metric, now - wait->since);
        g_array_remove_index_fast(stopwatch->waits, i);
    }
}

void stopwatch_note_sharpness(struct stopwatch *stopwatch, uint32_t commit, int64_t now)
{
    end_waits(stopwatch, stream_due(stopwatch->stream, commit + 1), now);
}

void stopwatch_finish(struct stopwatch *stopwatch)
{
    int64_t now = g_get_monotonic_time();
    stopwatch_note_commit(stopwatch, UINT32_MAX, now);
    end_waits(stopwatch, NEVER, now);
    g_array_unref(stopwatch->waits);
}
