/* What the server knows of one viewer: the tiles that it holds, and each cell's quad. */
#pragma once

#include "server/tiles/tiling.h"
#include "server/tiles/update.h"
#include "server/viewer/held_masks.h"

/* A resource that the viewer has been sent. */
struct pwr_resource_ref {
    struct pwr_resource *resource;
    uint32_t quads;
    bool returned;
    GList link; /* in `unused` while it has no quads */
};

/* Its tile may have been evicted since; it still says at which commits the quad is right. */
struct pwr_quad {
    struct pwr_tile *tile;        /* NULL for no quad */
    struct pwr_resource_ref *ref; /* NULL if it is all `color` */
    uint32_t color;
    bool lossy; /* it holds the tile's preview */
};

/* A cell that the viewer wants, or has a quad in. */
struct pwr_slot {
    struct pwr_cell *cell;
    struct pwr_quad shown;
    struct pwr_quad staged; /* sent, and waiting for the frame that will show it */

    struct pwr_tile *wanted;
    enum pwr_bin bin;
    bool awaiting; /* counted in wanted->awaited */

    uint64_t plan;  /* the last one that had it */
    uint32_t layer; /* an index into the viewer's target */
    bool low_resolution;
    bool required; /* the target cannot be shown without it */
    bool declined; /* the viewer returned its tile */
    bool refining; /* it shows a preview, and is due for the exact form */
    GList link;    /* in `spare` while it is in no plan; `data` is NULL otherwise */
};

struct pwr_tile_state {
    struct pwr_tile_store *store;
    GHashTable *slots;     /* by cell */
    GHashTable *refs;      /* by resource */
    GQueue spare;          /* slots with a quad that is not wanted now, oldest first */
    GQueue unused;         /* resource references that no quad shows, oldest first */
    GArray *unknown_tiles; /* ids that it kept over a reconnect, to be released */
    bool has_returns;      /* it has returned tiles, or has unknown ones */
    size_t tile_limit;
    bool lossless;
    bool takes_rounded; /* its link is slow enough for rounded previews */
    struct pwr_held_masks masks;
};

void pwr_tile_state_init(struct pwr_tile_state *state, struct pwr_tile_store *store);
void pwr_tile_state_finish(struct pwr_tile_state *state);

/* Finds or makes the slot, for a plan. Takes over the reference to `cell`. */
struct pwr_slot *pwr_tile_state_acquire_slot(struct pwr_tile_state *state, struct pwr_cell *cell);

/* The slot has left the plan. This frees it unless it has a quad. */
void pwr_tile_state_release_slot(struct pwr_tile_state *state, struct pwr_slot *slot);

/* Takes over the reference to `tile`, which may be NULL. */
void pwr_slot_want(struct pwr_slot *slot, struct pwr_tile *tile, enum pwr_bin bin);

/* False for what the viewer can do without: prepaint, and the coarse copy of a layer. */
static inline bool pwr_slot_is_essential(const struct pwr_slot *slot)
{
    return slot->bin == PWR_BIN_NOW && !slot->low_resolution;
}

/* True if it waits for a tile that has not been sent. */
static inline bool pwr_slot_is_missing(const struct pwr_slot *slot)
{
    return slot->wanted && (slot->wanted != slot->shown.tile || slot->refining) &&
           slot->wanted != slot->staged.tile &&
           (!slot->wanted->too_large || pwr_slot_is_essential(slot));
}

/* True if the wanted tile is ready, but is better sent once it has been rounded. */
bool pwr_tile_state_awaits_preview(const struct pwr_tile_state *state, const struct pwr_slot *slot);

/* Sends the smallest form of the wanted tile, which is ready, unless the viewer holds it. */
void pwr_tile_state_stage(struct pwr_tile_state *state, struct pwr_slot *slot,
                          struct pwr_update *update);

/* Shows the staged quad. */
void pwr_tile_state_show(struct pwr_tile_state *state, struct pwr_slot *slot,
                         struct pwr_update *update);

/* Removes the quad that is shown. This frees a spare slot. */
void pwr_tile_state_hide(struct pwr_tile_state *state, struct pwr_slot *slot,
                         struct pwr_update *update);

/* Notes a tile that the viewer kept over a reconnect. An unknown id is to be released. */
void pwr_tile_state_adopt(struct pwr_tile_state *state, uint32_t id);

/* Marks a tile for release as soon as no quad shows it. */
void pwr_tile_state_mark_returned(struct pwr_tile_state *state, uint32_t id);

/* Once the returned tiles' quads are hidden: releases the unknown tiles too. */
void pwr_tile_state_finish_returns(struct pwr_tile_state *state, struct pwr_update *update);

/* Releases what is returned or over the limit. Spare quads go too unless it must `keep_quads`. */
bool pwr_tile_state_needs_trim(const struct pwr_tile_state *state, bool keep_quads);
void pwr_tile_state_trim(struct pwr_tile_state *state, bool keep_quads, struct pwr_update *update);
