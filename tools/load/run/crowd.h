/*
 * A run's viewers, on a few threads. Those that decode have a thread to themselves, so that their
 * work does not count in the latency of the rest.
 */
#pragma once

#include "tools/load/run/run.h"

#define JOIN_SPACING 1000 /* microseconds between the first connections of viewers */

struct crowd;

/* Viewers take the streams in turn. A failure counts as an error of the run. */
struct crowd *crowd_start(struct run *run, const struct stream *streams);

/* After a change to the run's clock. */
void crowd_wake(struct crowd *crowd);

void crowd_destroy(struct crowd *crowd);
