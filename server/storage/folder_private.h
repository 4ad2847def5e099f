/* The folder's fields and the layout of its files, for this folder of the source alone. */
#pragma once

#include <sys/stat.h>

#include "server/storage/folder.h"

#define PWR_FINISHED_ENDING ".pwr"
#define PWR_UNFINISHED_ENDING ".unfinished"
#define PWR_DRAFT_ENDING ".draft"

struct pwr_folder {
    char *path, *owners_path;
    struct pwr_folder_params params;

    /* Each name locks one byte of this empty file, so locks need no cleaning up. */
    int locks;

    pthread_mutex_t mutex; /* guards the counts, and keeps a count from crossing a rename */
    int64_t finished_bytes, unfinished_bytes; /* as last counted, with our changes since */
    int64_t growth; /* what this server's drafts of finished scenes would add */
    int64_t counted_at;

    pthread_mutex_t damaged_mutex;
    GHashTable *damaged; /* by name, the version of an unfinished file that failed to load */
};

/* A scene file's last bytes. */
struct pwr_file_tail {
    uint8_t trailer[32];
    uint64_t checksum;
    uint8_t end[8];

    /*
     * In an unfinished scene, the checksum of the finished one that it hides. Any other finished
     * file is newer, so one rename replaces both, and no clock is needed to tell.
     */
    uint64_t hidden_checksum;
};

_Static_assert(sizeof(struct pwr_file_tail) == PWR_RECORDING_TAIL_SIZE, "it has no padding");

/* 0 if the name has no finished scene. */
uint64_t pwr_folder_finished_checksum(const struct pwr_folder *folder, const char *name);

/* Reports errno. Messages go to clients, so they name no path. Returns false. */
bool pwr_folder_fail(struct pwr_error *error, const char *action);

char *pwr_folder_path(const struct pwr_folder *folder, const char *name, const char *ending);

/* The names of the files in `path` that have this ending. */
GPtrArray *pwr_folder_find(const char *path, const char *ending);

bool pwr_folder_sync(const char *path, struct pwr_error *error);

/* Dates the file from now. */
bool pwr_file_stamp(int file);

struct pwr_file_version pwr_file_version_of(const struct stat *status, bool unfinished);
