/*
 * The tile manager: merges what all viewers lack into one queue, and starts, reorders and cancels
 * jobs to match, as far as memory allows. Service thread only.
 */
#pragma once

#include "server/tiles/image_decodes.h"
#include "server/viewer/tile_state.h"

struct pwr_tile_manager_client {
    void (*did_finish_job)(void *user); /* whether it made its tile or was cancelled */
    void (*did_decode_image)(void *user);
};

/* A counted object, which its jobs keep alive. */
struct pwr_tile_manager {
    struct pwr_object object;
    struct pwr_tile_context context;
    struct pwr_tile_store store;
    struct pwr_image_decodes *decodes;

    const struct pwr_tile_manager_client *client; /* NULL once closed */
    void *user;
    GQueue jobs;
    GArray *demands;
    uint64_t round; /* counts the calls of pwr_tile_manager_schedule */
};

struct pwr_tile_manager *pwr_tile_manager_create(const struct pwr_tile_context *context,
                                                 const struct pwr_tile_limits *limits,
                                                 const struct pwr_tile_manager_client *client,
                                                 void *user);

/* Cancels its work, stops the callbacks, and releases it. */
void pwr_tile_manager_close(struct pwr_tile_manager *manager);

/*
 * Adds one viewer's missing slots, most urgent first, to this round's demand. Returns false if one
 * that it cannot do without is too large to draw.
 */
bool pwr_tile_manager_demand(struct pwr_tile_manager *manager, const GPtrArray *missing,
                             const struct pwr_tree *tree, bool slow_link);

/* Starts on a rounded preview of the slot's tile, which is ready, unless that has been done. */
void pwr_tile_manager_start_preview(struct pwr_tile_manager *manager, const struct pwr_slot *slot);

/* Acts on the round's demand. Returns false if a visible tile had to wait for memory. */
bool pwr_tile_manager_schedule(struct pwr_tile_manager *manager);
