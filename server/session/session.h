/*
 * A named scene, with at most one producer and any number of viewers. It lasts while somebody has
 * joined it, or it has a scene that the hub has not unloaded. Service thread only.
 */
#pragma once

#include "server/compositor/compositor.h"
#include "server/session/ingest.h"
#include "server/session/mailbox.h"
#include "server/storage/session_storage.h"

struct pwr_hub;

struct pwr_session {
    struct pwr_hub *hub;
    char *name;
    size_t members;
    int64_t left_at; /* when the last member left, in microseconds */
    struct pwr_budget *budget;
    struct pwr_tile_context context;          /* its tasks are the lane for viewers' tiles */
    struct pwr_task_namespace *producer_lane; /* for commands, their images, and storage */
    struct pwr_task_namespace *picture_lane;  /* for pictures over HTTP */
    struct pwr_compositor *compositor;
    struct pwr_mailbox *mailbox;
    struct pwr_session_storage *storage;

    struct pwr_ingest *producer; /* may be NULL */
    int64_t producer_left_at;    /* in microseconds; 0 if none has */

    const struct pwr_scene *scene; /* NULL before the first commit */
    uint32_t commits;
    int64_t updated_at; /* when it was committed or stored, in microseconds since 1970 */
    bool is_removed;    /* it had a scene, and has none now */
    uint64_t epoch;     /* random, so that it and `commits` name one scene for good */
};

/* Finds or makes the session of a valid name, and joins it. */
struct pwr_session *pwr_session_open(struct pwr_hub *hub, const char *name);

/* `user` is a struct pwr_session, so that these can be callbacks. */
void pwr_session_join(void *user);
void pwr_session_leave(void *user);

/* The session's context, with its tasks in another of its lanes. It borrows everything. */
struct pwr_tile_context pwr_session_context(const struct pwr_session *session,
                                            struct pwr_task_namespace *lane);

/* For the hub, once nobody is connected. */
void pwr_session_destroy(struct pwr_session *session);

/* Posts the frame to the mailbox, and shows it. */
void pwr_session_commit(struct pwr_session *session, struct pwr_frame frame);

/*
 * Drops the scene from memory, if it is stored, to make room for the one that is to replace it.
 * Viewers keep their pictures. Should no commit follow, it is loaded again.
 */
bool pwr_session_unload_scene(struct pwr_session *session);

/* So that importers find the mailbox under the name that it had on another server. */
bool pwr_session_name_mailbox(struct pwr_session *session, const char *name,
                              struct pwr_error *error);

/* Goes back to an earlier scene, or to none for NULL. */
void pwr_session_revert(struct pwr_session *session, const struct pwr_scene *scene);
