/*
 * The server's record of the masks that one viewer holds. A viewer needs a mask only while it
 * decodes a tile, so any of them may go after any update.
 */
#pragma once

#include "codec/base/lru.h"
#include "server/tiles/update.h"

struct pwr_held_masks {
    struct pwr_lru by_id;
    /* A bit for each of the first ids, which spares a cold hash table most look-ups. */
    uint8_t first_ids[512];

    GArray *unknown;    /* ids that it kept over a reconnect, to be released */
    GPtrArray *lacking; /* those that the next batch is to hold */
    size_t bytes, limit;
};

void pwr_held_masks_init(struct pwr_held_masks *masks);
void pwr_held_masks_finish(struct pwr_held_masks *masks);

/* Notes the masks that `encoding` names. Those that the viewer lacks count toward the update. */
void pwr_held_masks_provide(struct pwr_held_masks *masks, const struct pwr_encoding *encoding,
                            struct pwr_update *update);

/* Notes a mask that the viewer kept over a reconnect. */
void pwr_held_masks_adopt(struct pwr_held_masks *masks, struct pwr_atlas *atlas, uint32_t id);

/*
 * After the update's last tile: the masks that are lacking, which then count as sent. Returns an
 * array of struct pwr_mask_upload, whose masks are borrowed until the next trim.
 */
GArray *pwr_held_masks_take_lacking(struct pwr_held_masks *masks);

/* After that: releases what is over the limit. */
void pwr_held_masks_trim(struct pwr_held_masks *masks, struct pwr_update *update);
