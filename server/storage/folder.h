/*
 * The folder of stored scenes, which several servers may share. A name has up to two files:
 * NAME.pwr is its finished scene, and NAME.unfinished is a later commit, which shows in its place.
 * Names are valid session names. Any thread, but every call may block on the disk.
 */
#pragma once

#include "codec/protocol/recording.h"

struct pwr_folder;

struct pwr_folder_params {
    uint64_t max_bytes;
    int64_t keep_unfinished; /* microseconds from its last write; 0 for no limit */
};

/* Tells one file of a name from the next. Zeroed if there is none. */
struct pwr_file_version {
    uint64_t inode, bytes;
    int64_t modified; /* nanoseconds */
    bool unfinished;
};

/* No file has this version, so whatever is in the folder differs from it. */
#define PWR_UNKNOWN_FILE_VERSION ((struct pwr_file_version){.bytes = UINT64_MAX})

bool pwr_file_version_equal(struct pwr_file_version a, struct pwr_file_version b);

/* Makes the folder if need be. Fails unless this process may write in it. */
struct pwr_folder *pwr_folder_open(const char *path, const struct pwr_folder_params *params,
                                   struct pwr_error *error);
void pwr_folder_close(struct pwr_folder *folder);

/* Deletes the drafts of servers that died, and expired unfinished scenes and owner records. */
void pwr_folder_sweep(struct pwr_folder *folder);

/* Fails with REPLACED if another server has the name. The system unlocks for one that dies. */
bool pwr_folder_lock(struct pwr_folder *folder, const char *name, struct pwr_error *error);
void pwr_folder_unlock(struct pwr_folder *folder, const char *name);

/* True while some server writes a scene of that name. */
bool pwr_folder_has_draft(const struct pwr_folder *folder, const char *name);

/* These three look at the file that shows. */

bool pwr_folder_stat(const struct pwr_folder *folder, const char *name,
                     struct pwr_file_version *version, struct pwr_error *error);

/* Charges `budget` until the bytes are freed. Sets `version` to that of the file that it read. */
GBytes *pwr_folder_read(const struct pwr_folder *folder, const char *name,
                        struct pwr_budget *budget, struct pwr_file_version *version,
                        struct pwr_error *error);

/* Returns false if there is no file, or if it has no trailer. */
bool pwr_folder_read_trailer(const struct pwr_folder *folder, const char *name,
                             struct pwr_file_version *version,
                             struct pwr_recording_trailer *trailer);

/*
 * Notes that this unfinished file cannot be loaded, so that any finished one shows again. The file
 * stays, since a later release may read it. Returns false if that was known. Does not block.
 */
bool pwr_folder_mark_damaged(struct pwr_folder *folder, const char *name,
                             struct pwr_file_version version);

/* Adds the name of each scene's file to `names`, which frees them. A name may come twice. */
bool pwr_folder_list(const struct pwr_folder *folder, GPtrArray *names, struct pwr_error *error);

/* The rest is for whoever has locked the name. */

/* Deletes both files. Succeeds if there is none. */
bool pwr_folder_remove(struct pwr_folder *folder, const char *name, struct pwr_error *error);

/* Dates an unfinished scene's file from now, if it still has that `version`, which it updates. */
bool pwr_folder_touch(struct pwr_folder *folder, const char *name,
                      struct pwr_file_version *version);
