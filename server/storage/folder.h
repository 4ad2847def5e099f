/*
 * The folder of stored scenes, NAME.pwr each, which several servers may share. Names are valid
 * session names. Any thread, but every call may block on the disk.
 */
#pragma once

#include "codec/protocol/recording.h"

struct pwr_folder;

/* Tells one file of a name from the next. Zeroed if there is none. */
struct pwr_file_version {
    uint64_t inode, bytes;
    int64_t modified; /* nanoseconds */
};

bool pwr_file_version_equal(struct pwr_file_version a, struct pwr_file_version b);

/* Makes the folder if need be, and deletes the temporary files of servers that died. */
struct pwr_folder *pwr_folder_open(const char *path, uint64_t max_bytes, struct pwr_error *error);
void pwr_folder_close(struct pwr_folder *folder);

/* Fails with REPLACED if another server has the name. The system unlocks for one that dies. */
bool pwr_folder_lock(struct pwr_folder *folder, const char *name, struct pwr_error *error);
void pwr_folder_unlock(struct pwr_folder *folder, const char *name);

bool pwr_folder_stat(const struct pwr_folder *folder, const char *name,
                     struct pwr_file_version *version, struct pwr_error *error);

/* Charges `budget` until the bytes are freed. Sets `version` to that of the file that it read. */
GBytes *pwr_folder_read(const struct pwr_folder *folder, const char *name,
                        struct pwr_budget *budget, struct pwr_file_version *version,
                        struct pwr_error *error);

/* Adds the struct pwr_recording_trailer of each file that has one. Free both with g_free. */
void pwr_folder_list(const struct pwr_folder *folder, GHashTable *trailers);

/* The rest is for whoever has locked the name. */

/* Succeeds if there is no file. */
bool pwr_folder_remove(struct pwr_folder *folder, const char *name, struct pwr_error *error);

/* A file on its way into the folder. Until it is committed, the old one stays as it is. */
struct pwr_temp_file;

struct pwr_temp_file *pwr_temp_file_begin(struct pwr_folder *folder, const char *name,
                                          struct pwr_error *error);
FILE *pwr_temp_file_file(const struct pwr_temp_file *temp_file);

/* Counts what has been written so far, and fails if the folder is then over its limit. */
bool pwr_temp_file_count(struct pwr_temp_file *temp_file, struct pwr_error *error);

/* Both free the temporary file. Once the first succeeds, the file survives a loss of power. */
bool pwr_temp_file_commit(struct pwr_temp_file *temp_file, struct pwr_file_version *version,
                          struct pwr_error *error);
void pwr_temp_file_discard(struct pwr_temp_file *temp_file);
