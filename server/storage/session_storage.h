/*
 * Keeps one session's scene and its stored file in step, one I/O task at a time. It knows the
 * session only through pwr_storage_client. Until it is attached to a scene store, it has nothing to
 * wait for. Service thread only.
 */
#pragma once

#include "server/storage/scene_store.h"

struct pwr_session_status {
    const struct pwr_scene *scene; /* the one that it shows; may be NULL */
    uint32_t commits;
    bool has_producer, has_viewers;
};

/* What the storage needs from its session. */
struct pwr_storage_client {
    struct pwr_session_status (*get_status)(void *user);
    /* Shows a scene that was loaded, or no scene for NULL. */
    void (*show_scene)(void *user, const struct pwr_scene *scene);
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

/*
 * For the session's producer: first LOCK, and then SAVE or REMOVE, one at a time. Returns false if
 * it is done already, and then does not call `done`.
 */
bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user);

/*
 * The LOCK just requested is for a producer that has reconnected. The server that it left may still
 * hold the name, if that one is draining or has hung, so the request tries for much longer.
 */
void pwr_session_storage_extend_lock_timeout(struct pwr_session_storage *storage);

/* Forgets the producer's request, though an I/O task that has started goes on, and then unlocks. */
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

/* True if the scene is the one in the file, so that unloading it would lose nothing. */
bool pwr_session_storage_is_stored(const struct pwr_session_storage *storage);

/* Call now and then. Notices other servers' changes, and drops an expired unfinished scene. */
void pwr_session_storage_poll(struct pwr_session_storage *storage);
