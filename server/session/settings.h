/* How a server divides its threads and its memory. */
#pragma once

#include "codec/protocol/limits.h"
#include "server/tiles/engine.h"

/* For `threads`: tasks run only on the thread that waits for them, and so in a fixed order. */
#define PWR_NO_WORKERS (-1)

struct pwr_settings {
    int threads;
    size_t backend_bytes;      /* that the back end holds, which the defaults leave to it */
    size_t memory_bytes;       /* for tiles, and the budget that all sessions share */
    size_t scratch_bytes;      /* besides that, for the workers as they draw */
    size_t tile_bytes;         /* for all sessions' tiles */
    size_t viewer_bytes;       /* for all viewers' state, which takes the place of tiles */
    size_t session_tile_bytes; /* for one session's */
    size_t strike_bytes;       /* for each session, within its budget */
    size_t geometry_bytes;     /* likewise */
    struct pwr_limits limits;
};

/* Fills in each field that is 0, and each limit, from the others and from the machine. */
void pwr_settings_complete(struct pwr_settings *settings);

struct pwr_tile_limits pwr_tile_limits_of(size_t bytes);

/*
 * The least memory limit of a process's control groups and of their ancestors, or UINT64_MAX.
 * `membership` is the text of /proc/self/cgroup, and `root` is where the groups are mounted.
 */
uint64_t pwr_cgroup_memory_limit(const char *membership, const char *root);

/* Likewise for their quotas of processor time, rounded up to whole processors. */
uint64_t pwr_cgroup_processor_limit(const char *membership, const char *root);
