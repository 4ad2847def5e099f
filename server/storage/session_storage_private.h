/* The fields of a session's storage, and what its three source files share. */
#pragma once

#include "server/storage/session_storage.h"

struct pwr_load_wait {
    GList link;
    struct pwr_session_storage *storage;
    uint64_t load; /* the number of the first load that starts after it */
    pwr_storage_callback *done;
    void *user;
};

struct pwr_storage_request {
    enum pwr_io_task_kind kind;
    pwr_storage_callback *done;
    void *user;
    bool started;
    int tries, max_tries;
};

struct pwr_storage_producer {
    struct pwr_claim claim;
    bool never_stores;
};

struct pwr_session_storage {
    struct pwr_object object;
    const struct pwr_storage_client *client; /* NULL once closed */
    void *user;
    struct pwr_scene_store *store; /* NULL until it is attached */
    struct pwr_task_namespace *tasks;
    char *name;
    struct pwr_io_task io;
    int64_t io_began;
    struct pwr_storage_request request;
    bool locked;

    struct pwr_storage_producer admitted; /* the newest, which may not have the lock yet */
    struct pwr_storage_producer owner;    /* the last that had it */
    bool is_drawing;                      /* the owner is still there */
    uint64_t shown_at_lock;               /* the serial of the scene that it found */
    int64_t abandoned_at;                 /* when the producer of an unfinished scene went */

    bool wants_checkpoint;
    int64_t checkpoint_at; /* the earliest time of the next, unless the producer leaves */

    /*
     * Scenes by their serials. A pinned one stays whatever the folder holds, and a transient one is
     * not to be stored. One that is none of the three is unsaved.
     */
    uint64_t stored, pinned, transient;
    struct pwr_file_version stored_version;
    struct pwr_file_version hidden_version; /* the file that an unsaved or transient scene hides */

    /* So that a damaged file is not read and logged again at every poll. */
    struct pwr_file_version damaged_version;
    struct pwr_error damage;

    GQueue waits;
    bool wants_load;
    bool defers_loads;
    uint64_t loads;                          /* started so far */
    uint32_t commits_before;                 /* the session's, when the last one started */
    struct pwr_file_version skipped_version; /* what that one was told not to load */
};

/* scene_state.c: where the session's scene is kept. */

struct pwr_session_status pwr_storage_status(const struct pwr_session_storage *storage);

/* The serial of the scene that the session shows, or 0 if it shows none. */
uint64_t pwr_storage_shown_serial(const struct pwr_session_storage *storage);

bool pwr_storage_is_showing(const struct pwr_session_storage *storage, uint64_t serial);
bool pwr_storage_is_stored(const struct pwr_session_storage *storage);

/* True for an unsaved or a transient scene. */
bool pwr_storage_is_only_in_memory(const struct pwr_session_storage *storage);

/* True if the scene is in an unfinished file, and no newer file has been seen. */
bool pwr_storage_shows_checkpoint(const struct pwr_session_storage *storage);

/* Only for a scene in memory: the folder sees to the expiry of one that is in it. */
bool pwr_storage_has_expired(const struct pwr_session_storage *storage);

/* True if a newer file in the folder should replace the scene. */
bool pwr_storage_follows_file(const struct pwr_session_storage *storage);

/* session_io.c: starts the most urgent I/O task that is wanted, unless one is running. */
void pwr_storage_advance(struct pwr_session_storage *storage);

/* How often a request may try a lock that is busy. */
int pwr_storage_lock_tries(bool reconnects);
