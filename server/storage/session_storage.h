/*
 * Keeps one session's scene and its stored file in step, one I/O task at a time. It knows the
 * session only through pwr_storage_client. Until it is attached to a scene store, it has nothing to
 * wait for. Service thread only.
 *
 * A finish saves the scene. A checkpoint stores a commit that was not finished: now and then while
 * its producer is there, and once more when that leaves.
 */
#pragma once

#include "server/storage/scene_store.h"

struct pwr_session_status {
    const struct pwr_scene *scene; /* the one that it shows; may be NULL */
    uint32_t commits;
    bool has_producer, has_viewers;
    bool has_unchecked_images; /* so the scene may yet be taken back */
};

/* What the storage needs from its session. */
struct pwr_storage_client {
    struct pwr_session_status (*get_status)(void *user);
    /* Shows a scene that was loaded, or none for NULL. `stored_at` is microseconds since 1970. */
    void (*show_scene)(void *user, const struct pwr_scene *scene, int64_t stored_at);
    /* A scene is about to be loaded, so this is the time to make room. */
    void (*will_load)(void *user);
    /* The session must stay open between these two, as it must during each I/O task. */
    void (*join)(void *user);
    void (*leave)(void *user);
};

/* A counted object. */
struct pwr_session_storage;

/* `error` is NULL on success. Never called before the call that took it has returned. */
typedef void pwr_storage_callback(void *user, const struct pwr_error *error);

/* Copies `name`, and borrows `tasks` and `client` until it is closed. */
struct pwr_session_storage *pwr_session_storage_create(const char *name,
                                                       struct pwr_task_namespace *tasks,
                                                       const struct pwr_storage_client *client,
                                                       void *user);

/* Pins any scene that is showing: it stays, whatever the folder holds, until it is replaced. */
void pwr_session_storage_attach(struct pwr_session_storage *storage, struct pwr_scene_store *store);

/* Cancels its I/O task, and stops every callback. The caller still releases it. */
void pwr_session_storage_close(struct pwr_session_storage *storage);

/* What a producer says of itself. */
struct pwr_producer_hello {
    const void *key;
    size_t key_size;
    bool reconnects, never_stores;
};

/*
 * Before a producer takes the place of any other. Refuses one that reconnects after a newer one, as
 * far as that is known without the disk; its LOCK fails otherwise.
 */
bool pwr_session_storage_admit(struct pwr_session_storage *storage,
                               const struct pwr_producer_hello *hello, struct pwr_error *error);

/*
 * For the session's producer: first LOCK, and then SAVE or REMOVE, one at a time. Returns false if
 * it is done already, and then does not call `done`.
 */
bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user);

/* Stops a checkpoint that keeps a replaced scene alive. Returns true until that has ended. */
bool pwr_session_storage_release_old_scene(struct pwr_session_storage *storage);

/*
 * True if the scene is in a file, so that the session may drop it to make room for its producer's.
 * Loads then wait until they are allowed again, or the producer leaves.
 */
bool pwr_session_storage_defer_loads(struct pwr_session_storage *storage);
void pwr_session_storage_allow_loads(struct pwr_session_storage *storage);

/* Forgets the producer's request, stores its last commit, and then unlocks. */
void pwr_session_storage_did_lose_producer(struct pwr_session_storage *storage);

struct pwr_load_wait;

/*
 * For a member who is about to look at the scene: calls `done` once that is no older than the file
 * is now, or with the reason why it cannot be loaded. Returns NULL if there is nothing to wait for.
 */
struct pwr_load_wait *pwr_session_storage_await(struct pwr_session_storage *storage,
                                                pwr_storage_callback *done, void *user);

/* Only before `done`. Accepts NULL. */
void pwr_load_wait_cancel(struct pwr_load_wait *wait);

/* True if the scene is in a file, or was never meant to be, so that unloading it loses nothing. */
bool pwr_session_storage_can_unload(const struct pwr_session_storage *storage);

/* True if the scene should be in a file, and is not. */
bool pwr_session_storage_is_unsaved(const struct pwr_session_storage *storage);

/* True if viewers get the scene in memory, and not the file that has this version. */
bool pwr_session_storage_hides(const struct pwr_session_storage *storage,
                               struct pwr_file_version version);

/* True if the scene in memory is a commit that no finish has stored. */
bool pwr_session_storage_is_unfinished(const struct pwr_session_storage *storage);

/* Tries at once to store an unsaved scene whose producer has left. */
void pwr_session_storage_retry(struct pwr_session_storage *storage);

/* Call now and then. Starts checkpoints, notices other servers' changes, and drops what expires. */
void pwr_session_storage_poll(struct pwr_session_storage *storage);
