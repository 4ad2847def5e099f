/* Lists a hub's stored scenes, and unloads those that are idle. Service thread only. */
#pragma once

#include "server/session/hub.h"

/* Starts to store scenes. Those that the hub already has are not stored, and stay in memory. */
bool pwr_hub_open_store(struct pwr_hub *hub, const struct pwr_scene_store_params *params,
                        struct pwr_error *error);

/* Destroys every session that has no member, unless that would lose its scene. */
void pwr_hub_unload_idle(struct pwr_hub *hub);

/* The same, if the server has used half of its memory. */
void pwr_hub_unload_if_low_on_memory(struct pwr_hub *hub);

/*
 * The last resort: destroys the oldest idle session whose scene could not be stored, and logs the
 * loss. Returns false if there is none, or if together they take under `allowed_bytes`.
 */
bool pwr_hub_drop_unsaved(struct pwr_hub *hub, size_t allowed_bytes);

/* As a drain begins: tries once more to store each scene that the disk has refused. */
void pwr_hub_retry_unsaved(struct pwr_hub *hub);

/* As it ends: logs each scene that is still only in memory, and so is about to be lost. */
void pwr_hub_log_unsaved(const struct pwr_hub *hub);

struct pwr_listed_scene {
    const char *name;
    double width, height;
    bool unfinished, damaged;
    uint64_t version;                  /* changes when the picture does */
    const struct pwr_session *session; /* NULL unless it is in memory */
};

struct pwr_listing_page {
    const GArray *scenes; /* of struct pwr_listed_scene, in the order of struct pwr_scene_list */
    size_t total;
    const char *next; /* NULL on the last page */
};

/* Gets a `page`, which lasts until this returns, or else an `error`. */
typedef void pwr_listing_callback(void *user, const struct pwr_listing_page *page,
                                  const struct pwr_error *error);

struct pwr_listing;

/* Lists the scenes in memory and in the folder. Returns NULL if it has called `done` already. */
struct pwr_listing *pwr_listing_start(struct pwr_hub *hub, const struct pwr_scene_query *query,
                                      pwr_listing_callback *done, void *user);

/* Only before `done`. `user` is a struct pwr_listing, so that this can be a callback. */
void pwr_listing_cancel(void *user);
