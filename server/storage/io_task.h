/*
 * One piece of work on the folder of stored scenes, as a task. Encoding and parsing take their turn
 * on the workers, after the session's tiles. Apart from writes into the page cache, what touches
 * the disk runs on threads of its own, so that no worker waits for a sync.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/scene/scene.h"
#include "server/storage/folder.h"
#include "server/tasks/graph.h"

enum pwr_io_task_kind {
    PWR_IO_NONE,
    PWR_IO_LOCK, /* gives the `version` */
    PWR_IO_UNLOCK,
    PWR_IO_LOAD,   /* takes the `version` not to load; gives the `version`, and any `scene` */
    PWR_IO_SAVE,   /* takes the `scene`; gives the `version` */
    PWR_IO_REMOVE, /* gives the `version` that was there */
    PWR_IO_LIST,   /* fills `seals` */
};

/* What all I/O tasks share. It outlives them. */
struct pwr_disk {
    struct pwr_folder *folder;
    const struct pwr_limits *limits;
    struct pwr_budget *budget; /* the server's */
    GThreadPool *threads;
};

/* Takes over `folder`, and borrows the rest. */
void pwr_disk_init(struct pwr_disk *disk, struct pwr_folder *folder,
                   const struct pwr_limits *limits, struct pwr_budget *budget);
void pwr_disk_finish(struct pwr_disk *disk);

/* The owner fills in the task's `finish` and `user`, and owns `scene` and `seals` throughout. */
struct pwr_io_task {
    struct pwr_task task;
    enum pwr_io_task_kind kind;
    const struct pwr_disk *disk;
    const char *name;

    struct pwr_file_version version;
    const struct pwr_scene *scene;
    GHashTable *seals;
    struct pwr_error error;

    /* The rest is its own. */
    atomic_int steps_begun; /* atomic, since ThreadSanitizer cannot see the thread pool's lock */
    struct pwr_temp_file *temp_file;
    GBytes *file;
};

void pwr_io_task_start(struct pwr_io_task *io, struct pwr_task_namespace *tasks,
                       int64_t delay_microseconds);
