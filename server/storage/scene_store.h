/*
 * The folder of stored scenes, and the I/O tasks that work on it. Encoding and parsing run on the
 * workers, after the session's tiles. Whatever may wait for the disk runs on the store's own
 * threads, so that no worker waits for a sync. Service thread only.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/scene/scene.h"
#include "server/storage/draft.h"
#include "server/storage/owner.h"
#include "server/storage/scene_list.h"
#include "server/tasks/graph.h"

#define PWR_DISK_THREADS 4

enum pwr_io_task_kind {
    PWR_IO_NONE,
    PWR_IO_LOCK, /* updates the `claim`; gives the `lock`, and the `version` */
    PWR_IO_UNLOCK,
    PWR_IO_LOAD,       /* takes the `version` not to load; gives the `version`, and any `scene` */
    PWR_IO_SAVE,       /* takes the `scene`; updates the `claim`; gives the `version` */
    PWR_IO_CHECKPOINT, /* likewise, as unfinished; takes any `version` that has it already */
    PWR_IO_REMOVE,     /* gives the `version` that was there */
    PWR_IO_LIST,       /* fills the `list` */
    PWR_IO_SWEEP,
};

enum pwr_lock_result {
    PWR_LOCK_NOT_TAKEN,
    PWR_LOCK_TAKEN,   /* even if the claim then failed */
    PWR_LOCK_BUSY,    /* another server has it */
    PWR_LOCK_WRITING, /* another server has it, and is storing a scene */
};

/* What is 0 takes its default. Times are microseconds. */
struct pwr_scene_store_params {
    const char *state_directory; /* borrowed for the call; scenes go in a folder under it */
    uint64_t disk_bytes;         /* for all stored scenes */
    int64_t unload_after;        /* from when a stored scene's last member leaves */
    int64_t store_every;         /* between the checkpoints of a scene whose producer is there */
    int64_t keep_unfinished;     /* from when its producer leaves; by default without limit */
};

struct pwr_storage_counters {
    uint64_t stored, loaded, failures;
    struct pwr_histogram store_time, load_time;
};

struct pwr_scene_store {
    struct pwr_scene_store_params params; /* with the defaults filled in */
    struct pwr_folder *folder;
    const struct pwr_limits *limits; /* borrowed */
    struct pwr_budget *budget;       /* the server's; borrowed */
    GAsyncQueue *disk_queue;
    GThread *disk_threads[PWR_DISK_THREADS];
    struct pwr_storage_counters counters;
};

struct pwr_scene_store *pwr_scene_store_open(const struct pwr_scene_store_params *params,
                                             const struct pwr_limits *limits,
                                             struct pwr_budget *budget, struct pwr_error *error);

/* Call it after its I/O tasks have ended. Accepts NULL. */
void pwr_scene_store_close(struct pwr_scene_store *store);

/* The owner fills in the task's `finish` and `user`, and owns `scene` and `list` throughout. */
struct pwr_io_task {
    struct pwr_task task;
    enum pwr_io_task_kind kind;
    const struct pwr_scene_store *store;
    const char *name;

    struct pwr_file_version version;
    const struct pwr_scene *scene;
    struct pwr_claim claim;
    enum pwr_lock_result lock;
    struct pwr_scene_list *list;
    struct pwr_error error;

    /* The rest is private. */
    atomic_int steps_begun; /* atomic, since ThreadSanitizer cannot see the thread pool's lock */
    struct pwr_draft *draft;
    bool is_retry; /* the disk was full for an earlier draft */
    GBytes *file;
};

void pwr_io_task_start(struct pwr_io_task *io, struct pwr_task_namespace *tasks,
                       int64_t delay_microseconds);

/* In `finish`: false if it was cancelled in time, in which case it has neither result nor error. */
bool pwr_io_task_has_begun(const struct pwr_io_task *io);
