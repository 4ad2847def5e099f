/*
 * Glyphs made of coloured layers (OpenType's COLR table, versions 0 and 1), as records. The table
 * is read here because Debian 12 builds FreeType without version 1.
 */
#pragma once

#include "client/skp/font/font.h"

bool pwr_skp_is_color_glyph(struct pwr_skp_importer *importer, const struct pwr_skp_font *font,
                            uint16_t glyph);

/* A record that draws it in ems, with y pointing down. Some layers take the text's `color`. */
uint32_t pwr_skp_color_glyph_record(struct pwr_skp_importer *importer,
                                    const struct pwr_skp_font *font, uint16_t glyph,
                                    struct pwr_color color);
