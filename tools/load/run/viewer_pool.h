/*
 * A run's viewers, on a few threads. Those that decode have a thread to themselves, so that their
 * work does not count in the latency of the rest.
 */
#pragma once

#include "tools/load/run/run.h"

#define JOIN_SPACING 1000 /* microseconds between the first connections of viewers */

struct viewer_pool;

/* Viewers take the streams in turn. A failure counts as an error of the run. */
struct viewer_pool *viewer_pool_start(struct run *run, const struct stream *streams);

/* After a change to the run's clock. */
void viewer_pool_wake(struct viewer_pool *pool);

void viewer_pool_destroy(struct viewer_pool *pool);
