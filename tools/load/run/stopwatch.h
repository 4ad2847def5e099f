/*
 * What one viewer is still waiting to see, and since when. Every commit and every stop of the
 * viewport gets a time, even one that the server skips or never shows.
 */
#pragma once

#include "tools/load/run/run.h"

struct stopwatch {
    const struct stream *stream;
    enum metric commit_metric;
    uint32_t timed; /* the last commit that has its time */
    GArray *waits;  /* for a sharp viewport */
};

void stopwatch_init(struct stopwatch *stopwatch, const struct stream *stream,
                    enum metric commit_metric);

/* Times all that is still awaited, as if it came now. */
void stopwatch_finish(struct stopwatch *stopwatch);

void stopwatch_await_sharpness(struct stopwatch *stopwatch, enum metric metric, int64_t since);

/* The viewer shows `commit`, which stands for those before it too. */
void stopwatch_note_commit(struct stopwatch *stopwatch, uint32_t commit, int64_t now);

/* Its viewport is at rest, and sharp at `commit`. */
void stopwatch_note_sharpness(struct stopwatch *stopwatch, uint32_t commit, int64_t now);
