/* Lists a hub's stored scenes, and unloads those that are idle. Service thread only. */
#pragma once

#include "server/session/hub.h"

/* Starts to store scenes. Those that the hub already has are not stored, and stay in memory. */
bool pwr_hub_open_store(struct pwr_hub *hub, const struct pwr_scene_store_params *params,
                        struct pwr_error *error);

/* Destroys every session that has no member, and whose scene is stored. */
void pwr_hub_unload_idle(struct pwr_hub *hub);

/* The same, if the server has used half of its memory. */
void pwr_hub_unload_if_low_on_memory(struct pwr_hub *hub);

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

/* Only before `done`. `user` is a struct pwr_listing, so that this can be a callback. */
void pwr_listing_cancel(void *user);
