/*
 * Keeps one session's scene and its stored file in step, one errand at a time. On a hub without an
 * archive it has nothing to wait for. Service thread only.
 */
#pragma once

#include "server/storage/io_task.h"

struct pwr_session;

/* A counted object. */
struct pwr_keeper;

/* `error` is NULL on success. Never called before the call that took it has returned. */
typedef void pwr_keeper_callback(void *user, const struct pwr_error *error);

struct pwr_keeper *pwr_keeper_create(struct pwr_session *session);

/* The session is going. Nobody waits any more. */
void pwr_keeper_close(struct pwr_keeper *keeper);

/*
 * For the session's producer: first LOCK, and then SAVE or REMOVE, one at a time. Returns false if
 * it is done already, and then does not call `done`.
 */
bool pwr_keeper_request(struct pwr_keeper *keeper, enum pwr_errand_kind kind,
                        pwr_keeper_callback *done, void *user);

/*
 * The LOCK just requested is for a producer that has reconnected. The server that it left may still
 * hold the name, if that one is draining or has hung, so the request goes on trying for much
 * longer.
 */
void pwr_keeper_outwait_lock(struct pwr_keeper *keeper);

/* Forgets the producer's request, though an errand that has started goes on, and then unlocks. */
void pwr_keeper_lose_producer(struct pwr_keeper *keeper);

struct pwr_wait;

/*
 * For a member who is about to look at the scene: calls `done` once that is no older than the file
 * is now, or with the reason why it cannot be loaded. Returns NULL if there is nothing to wait for.
 */
struct pwr_wait *pwr_keeper_await(struct pwr_keeper *keeper, pwr_keeper_callback *done, void *user);

/* Only before `done`. Accepts NULL. */
void pwr_wait_cancel(struct pwr_wait *wait);

/* The scene is the file's, so that nothing is lost with it. */
bool pwr_keeper_is_stored(const struct pwr_keeper *keeper);

/* The present scene stays, whatever the folder holds, until a producer replaces or removes it. */
void pwr_keeper_pin(struct pwr_keeper *keeper);

/* Call now and then. Notices other servers' changes, and ends the time of an unfinished scene. */
void pwr_keeper_poll(struct pwr_keeper *keeper);
