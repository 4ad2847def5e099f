/*
 * A flight recorder: it keeps the newest spans of work in memory, and a thread of its own writes
 * them out in Chromium's JSON trace format, which Perfetto opens. Any thread.
 */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

#define PWR_TRACE_SPANS (1 << 18)

struct pwr_trace;

/* Times are monotonic microseconds. */
struct pwr_span {
    const char *name;     /* static */
    const char *category; /* static */
    GRefString *session;  /* a valid name, or NULL */
    int64_t start, duration;
    int64_t queued; /* how long it waited for its thread */
};

/* Fails if the file cannot be written, but leaves what it holds until the first write. */
struct pwr_trace *pwr_trace_create(const char *path, size_t max_spans, struct pwr_error *error);

/* Writes the file a last time. Returns false if that failed. Accepts NULL. */
bool pwr_trace_finish(struct pwr_trace *trace, struct pwr_error *error);

/* For work that this thread has done. It takes the place of the oldest, once there is no room. */
void pwr_trace_add(struct pwr_trace *trace, struct pwr_span span);

/* Has the file written soon. A signal handler may call it. */
void pwr_trace_request_write(struct pwr_trace *trace);
