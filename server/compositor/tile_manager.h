/*
 * The tile manager: merges what all viewers lack into one queue, and starts, reorders and cancels
 * jobs to match, as far as memory allows. Service thread only.
 */
#pragma once

#include "server/compositor/compositor.h"
#include "server/compositor/decodes.h"
#include "server/viewer/tile_state.h"

/* A counted object, which its jobs keep alive. */
struct pwr_tile_manager {
    struct pwr_object object;
    struct pwr_tile_context context;
    struct pwr_tile_store store;
    struct pwr_image_decodes *decodes;
    struct pwr_compositor_counters counters;

    void (*changed)(void *user, bool decoded);
    void *user;
    GQueue jobs;
    GArray *demands;
    uint64_t round;
};

/* `changed` is called when a job has ended, or an image has been `decoded`. */
struct pwr_tile_manager *pwr_tile_manager_create(const struct pwr_compositor_params *params,
                                                 void (*changed)(void *user, bool decoded),
                                                 void *user);

/* Cancels its work, stops the callback, and releases it. */
void pwr_tile_manager_close(struct pwr_tile_manager *manager);

/*
 * Adds one viewer's missing slots, most urgent first, to this round's demand. Returns false if one
 * of them cannot be drawn.
 */
bool pwr_tile_manager_demand(struct pwr_tile_manager *manager, const GPtrArray *missing,
                             const struct pwr_tree *tree, bool slow_link);

/* Acts on the round's demand. Returns false if a visible tile had to wait for memory. */
bool pwr_tile_manager_schedule(struct pwr_tile_manager *manager);
