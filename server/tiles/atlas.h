/* Copies of the masks that one session's tiles name, which outlive their strikes. Any thread. */
#pragma once

#include "codec/tile/tile.h"

struct pwr_atlas;
struct pwr_glyph_extraction;

struct pwr_atlas *pwr_atlas_create(void);
void pwr_atlas_destroy(struct pwr_atlas *atlas);

/* Appends the extracted glyphs to `placements`. Their masks are lent until pwr_atlas_done. */
void pwr_atlas_place(struct pwr_atlas *atlas, const struct pwr_glyph_extraction *extraction,
                     pwr_glyph_placements *placements);
void pwr_atlas_done(struct pwr_atlas *atlas);

/* NULL if the id means nothing now. The caller releases it. */
const struct pwr_mask *pwr_atlas_find(struct pwr_atlas *atlas, uint32_t id);
