/*
 * What a font's glyphs say. A picture keeps only glyph ids, so this runs the font's character map
 * and its substitutions (GSUB) backwards, which recovers ligatures, small capitals and joining
 * forms.
 */
#pragma once

#include "client/skp/font/font.h"

/* UTF-8, which the font owns; empty if the font does not tell. */
const char *pwr_skp_font_glyph_text(struct pwr_skp_font *font, uint16_t glyph);
