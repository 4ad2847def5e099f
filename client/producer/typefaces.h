/* The producer's side of the strike store: which glyphs of which typefaces the server has. */
#pragma once

#include "client/producer/channel.h"
#include "codec/paint/model/text.h"

struct pwr_typefaces {
    struct pwr_channel *channel;
    GHashTable *sent; /* by typeface, which it retains */
    uint32_t last_id;
};

void pwr_typefaces_init(struct pwr_typefaces *typefaces, struct pwr_channel *channel);
void pwr_typefaces_finish(struct pwr_typefaces *typefaces);

/* Sends those of the run's glyphs that the server lacks, and returns the typeface's id. */
uint32_t pwr_typefaces_use(struct pwr_typefaces *typefaces, const struct pwr_glyph_run *run);

/* Deletes those that nobody else holds. Call when every op so far is in the channel. */
void pwr_typefaces_collect(struct pwr_typefaces *typefaces);
