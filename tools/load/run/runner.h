/* Takes a run through its phases, with progress on standard error. For the main thread. */
#pragma once

#include "tools/load/run/run.h"

/* A signal's handler may set it. The run under way then ends early, and still reports. */
extern atomic_bool interrupted;

/* Returns what it measured, which includes any failure. */
struct run_stats *run_load(const struct settings *settings, struct content *content, int viewers);
