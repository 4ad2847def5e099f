/* Plays a picture's ops into a record. */
#pragma once

#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

/* Returns the record's id. */
uint32_t pwr_skp_play(const struct pwr_skp_contents *contents);

/* The rest is for the functions that each play one op. */
struct pwr_skp_player {
    struct pwr_skp_canvas canvas;
    struct pwr_skp_reader op; /* at its next field */
    const struct pwr_skp_contents *contents;
    const struct pwr_skp_paint *default_paint;
};

/* Without a GPU, Skia antialiases a quad only if all four of its edges ask for it. */
#define PWR_SKP_ALL_EDGES 15

/* Reads an index. Returns NULL on failure. */
const void *pwr_skp_next_entry(struct pwr_skp_player *player, enum pwr_skp_table table);

/* Reads an index. Never NULL: an op without a paint has the default one. */
const struct pwr_skp_paint *pwr_skp_next_paint(struct pwr_skp_player *player);
