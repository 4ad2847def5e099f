/* Fills in a glyph extraction while a tile is prepared. */
#pragma once

#include "raster/prepare/canvas/blitter.h"
#include "raster/prepare/text/extracted_glyphs.h"

/* What collects the glyphs that `blitter` is about to draw from `strike`, or NULL. */
struct pwr_glyph_extraction *pwr_glyph_extraction_begin_run(const struct pwr_blitter *blitter,
                                                            struct pwr_strike *strike);

/* Notes a glyph that has just been painted, with that many commands. */
void pwr_glyph_extraction_add(struct pwr_glyph_extraction *extraction,
                              const struct pwr_blitter *blitter, struct pwr_extracted_glyph glyph,
                              size_t command_count);

/* After the last draw: takes the commands of the glyphs that can be extracted off the canvas. */
void pwr_glyph_extraction_resolve(struct pwr_glyph_extraction *extraction,
                                  struct pwr_canvas *canvas);
