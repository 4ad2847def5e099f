/*
 * What the threads of one run share: its clock, and the schedule of its commits. The schedule
 * follows from the start alone, so nothing that the server does can move it. Times are monotonic.
 */
#pragma once

#include "tools/load/run/settings.h"
#include "tools/load/statistics/run_stats.h"

#define NEVER INT64_MAX

struct run {
    const struct settings *settings;
    struct content *content;
    struct run_stats *stats;
    struct checker *checker;

    _Atomic int64_t start, end; /* NEVER until every viewer has its first picture */
    atomic_bool stopped;
    bool timed_out;               /* for the main thread */
    atomic_bool removes_sessions; /* remove the sessions after the stop */
    atomic_int opened;            /* sessions whose first scene the server has */
    atomic_int ready;             /* viewers that show it */
    atomic_int settled;           /* after the start: viewers that show all that is scheduled */

    GMutex mutex;
    GCond changed;
};

/* When something is due that comes `offset` after the start. NEVER if it is not within the run. */
int64_t run_due(const struct run *run, int64_t offset);

/* Returns early if the clock is set or the run stops. Returns false once it has stopped. */
bool run_sleep(struct run *run, int64_t until);

/* After a change to `start`, `end` or `stopped`. */
void run_wake_sleepers(struct run *run);

/* Counts a connection that ended against its client's will, and an error unless that is allowed. */
void run_note_loss(struct run *run, const char *client, const struct pwr_error *error);

/* How long a client waits before it connects again. */
int64_t retry_delay(int failed_attempts);

/* One session's commits. Commit 0 comes before the start, and the rest follow the schedule. */
struct stream {
    struct run *run;
    struct pwr_address address; /* owns only its name */
    uint32_t seed;              /* of what it draws */
    uint32_t nonce;             /* tells its commits from any other scene of that name */
    int64_t phase;              /* so that sessions do not all commit at once */
};

/* NEVER for a commit that is not within the run. */
int64_t stream_due(const struct stream *stream, uint32_t commit);

/* The newest commit that is due by now, given one that is. */
uint32_t stream_catch_up(const struct stream *stream, uint32_t commit);

static inline uint64_t stream_tag(const struct stream *stream, uint32_t commit)
{
    return (uint64_t)stream->nonce << 32 | commit;
}
