/*
 * Keeps one session's scene and its stored file in step, one I/O task at a time. On a hub without
 * an scene store it has nothing to wait for. Service thread only.
 */
#pragma once

#include "server/storage/io_task.h"

struct pwr_session;

/* A counted object. */
struct pwr_session_storage;

/* `error` is NULL on success. Never called before the call that took it has returned. */
typedef void pwr_storage_callback(void *user, const struct pwr_error *error);

struct pwr_session_storage *pwr_session_storage_create(struct pwr_session *session);

/* The session is going. Nobody waits any more. */
void pwr_session_storage_close(struct pwr_session_storage *storage);

/*
 * For the session's producer: first LOCK, and then SAVE or REMOVE, one at a time. Returns false if
 * it is done already, and then does not call `done`.
 */
bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user);

/*
 * The LOCK just requested is for a producer that has reconnected. The server that it left may still
 * hold the name, if that one is draining or has hung, so the request goes on trying for much
 * longer.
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

/* The scene is the file's, so that nothing is lost with it. */
bool pwr_session_storage_is_stored(const struct pwr_session_storage *storage);

/* The present scene stays, whatever the folder holds, until a producer replaces or removes it. */
void pwr_session_storage_pin(struct pwr_session_storage *storage);

/* Call now and then. Notices other servers' changes, and ends the time of an unfinished scene. */
void pwr_session_storage_poll(struct pwr_session_storage *storage);
