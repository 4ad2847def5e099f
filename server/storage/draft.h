/*
 * A scene's file on its way into the folder, and the folder's limit on disk space. Until a draft is
 * committed, the old files stay as they are. For whoever has locked the name, on any thread.
 */
#pragma once

#include "server/storage/folder.h"

struct pwr_draft;

struct pwr_draft *pwr_draft_begin(struct pwr_folder *folder, const char *name, bool unfinished,
                                  struct pwr_error *error);

/* Its writes never fail, so that a full disk still tells how much room is needed. The commit does.
 */
FILE *pwr_draft_file(const struct pwr_draft *draft);

/* Counts what has been written so far, and fails if the finished scenes leave no room for it. */
bool pwr_draft_count(struct pwr_draft *draft, struct pwr_error *error);

/*
 * Once this succeeds, the file survives a loss of power, and the oldest unfinished scenes have
 * given way if the folder was over its limit.
 */
bool pwr_draft_commit(struct pwr_draft *draft, struct pwr_file_version *version,
                      struct pwr_error *error);

/*
 * After a failure to store: if the file system was full, and deleting the oldest unfinished scenes
 * makes room for the whole file and its owner's record, does that. True if another try may succeed.
 */
bool pwr_draft_make_room(struct pwr_draft *draft, bool is_retry);

/* Deletes its file, unless it was committed. */
void pwr_draft_destroy(struct pwr_draft *draft);
