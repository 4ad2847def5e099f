/* One font of a file, which fills a typeface as text uses its glyphs. Counted; any thread. */
#pragma once

#include <hb.h>

#include "codec/paint/model/text.h"

struct pwr_face {
    struct pwr_object object;
    hb_font_t *font; /* in the font's own units */
    float ems_per_unit;
    float ascent, descent; /* ems, both positive as a rule */
    uint32_t glyph_count;

    pthread_mutex_t mutex; /* guards additions to the typeface */
    struct pwr_typeface *typeface;
};

/* `index` is fontconfig's: its upper 16 bits choose a named instance of a variable font. */
struct pwr_face *pwr_face_open(const char *path, uint32_t index, struct pwr_error *error);

bool pwr_face_has_character(const struct pwr_face *face, gunichar character);

/* Adds to the typeface those of the glyphs that it lacks. */
void pwr_face_load_glyphs(struct pwr_face *face, const uint16_t *glyphs, size_t count);
