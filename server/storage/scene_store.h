/*
 * A hub's stored scenes. It lists them, lets idle ones leave memory, and has each session's storage
 * look at the folder now and then. Service thread only.
 */
#pragma once

#include "server/session/hub.h"

/* What is 0 takes its default. */
struct pwr_scene_store_params {
    const char *state_directory; /* borrowed for the call; scenes go in a folder under it */
    uint64_t disk_bytes;         /* for all stored scenes */
    int64_t unload_microseconds; /* from when a stored scene's last member leaves */
    int64_t
        unfinished_microseconds; /* from when a producer leaves a scene that it did not finish */
};

struct pwr_scene_store {
    struct pwr_hub *hub;
    struct pwr_scene_store_params params;
    struct pwr_disk disk;
    struct pwr_task_namespace *tasks;
    struct pwr_task timer;
};

/* Gives the hub its scene store. The scenes that it has by now are not stored, and stay in memory.
 */
bool pwr_scene_store_open(struct pwr_hub *hub, const struct pwr_scene_store_params *params,
                          struct pwr_error *error);

/* For the hub, after its tasks have ended. This and the next two accept NULL. */
void pwr_scene_store_destroy(struct pwr_scene_store *store);

/* Destroys every session that has no member, and whose scene is stored. */
void pwr_scene_store_unload_idle(struct pwr_scene_store *store);

/* The same, if the server has used half of its memory. */
void pwr_scene_store_unload_if_low_on_memory(struct pwr_scene_store *store);

struct pwr_listed_scene {
    const char *name;
    double width, height;
    const struct pwr_session *session; /* NULL unless it is in memory */
};

/* `scenes` (of struct pwr_listed_scene) are sorted by name, and last until this returns. */
typedef void pwr_listing_callback(void *user, const GArray *scenes);

struct pwr_listing;

/* Lists the scenes in memory and in the folder. Returns NULL if it has called `done` already. */
struct pwr_listing *pwr_listing_start(struct pwr_hub *hub, pwr_listing_callback *done, void *user);

/* Only before `done`. */
void pwr_listing_cancel(struct pwr_listing *listing);
