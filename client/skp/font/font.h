/* A picture's font file, opened with FreeType. It fills a typeface as blobs use its glyphs. */
#pragma once

#include <ft2build.h>
#include FT_FREETYPE_H

#include "client/skp/stream/reader.h"

struct pwr_skp_font {
    struct pwr_object object;
    struct pwr_typeface *typeface;
    char *family; /* for messages */
    bool synthetic_bold, synthetic_oblique;

    GBytes *file;
    FT_Library library;
    FT_Face face;
    bool varied; /* an axis is off its default */

    GPtrArray *glyph_texts; /* characters.c's; NULL until it is first needed */

    GBytes *color_table; /* COLR; may be NULL */
    GArray *palette;     /* struct pwr_color */
    uint64_t scope;      /* of its colour glyphs' records */
};

/* Returns NULL on failure. */
struct pwr_skp_font *pwr_skp_read_font(struct pwr_skp_reader *reader);

/* Adds the glyph's outline or bitmap to the typeface, unless it is there. */
void pwr_skp_font_load_glyph(struct pwr_skp_importer *importer, struct pwr_skp_font *font,
                             uint16_t glyph);

/* In ems, with y pointing down. NULL if it has none. The caller releases it. */
struct pwr_path *pwr_skp_font_outline(struct pwr_skp_importer *importer,
                                      const struct pwr_skp_font *font, uint16_t glyph);

/* In ems. */
float pwr_skp_font_advance(const struct pwr_skp_font *font, uint16_t glyph);
