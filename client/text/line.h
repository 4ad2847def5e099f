/* One line of text as a blob: bidirectional order, a face for each character, and shaping. */
#pragma once

#include "client/include/paintwire.h"
#include "client/text/font.h"

/*
 * Lays out valid UTF-8 to the right of the origin, and gives how far it advances. The caller
 * releases the blob, which carries the text.
 */
struct pwr_text_blob *pwr_line_shape(const struct paintwire_font *font, float size,
                                     const char *text, double *width, struct pwr_error *error);

/* The same for glyphs of the font's primary face that the caller has placed. `text` may be NULL. */
struct pwr_text_blob *pwr_line_place(const struct paintwire_font *font, float size,
                                     const paintwire_glyph *glyphs, uint32_t count,
                                     const char *text, struct pwr_error *error);
