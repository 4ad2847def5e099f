/* A thread that keeps a producer connected to one session, until the run stops. */
#pragma once

#include "tools/load/run/run.h"

struct publisher;

/* Borrows `stream`. */
struct publisher *publisher_start(const struct stream *stream);

/* Once the run has stopped: breaks off whatever it is waiting for. */
void publisher_interrupt(struct publisher *publisher);

/* Waits for its thread. */
void publisher_destroy(struct publisher *publisher);
