/* A face, with the system's fonts behind it for the characters that it lacks. Any thread. */
#pragma once

#include "client/text/face.h"

/* A face, with what is faked to give it the weight and the slant that were asked for. */
struct pwr_styled_face {
    struct pwr_face *face;
    bool embolden, oblique;
};

/* Counted. */
struct paintwire_font {
    struct pwr_object object;
    struct pwr_styled_face primary;
    struct pwr_font_fallback *fallback;
};

/* `families` are separated by commas, and `weight` is CSS's. */
struct paintwire_font *pwr_font_find(const char *families, int weight, bool italic,
                                     struct pwr_error *error);
struct paintwire_font *pwr_font_load(const char *path, uint32_t index, struct pwr_error *error);

/* The face lasts as long as the font. It is the primary one if no font has the character. */
struct pwr_styled_face pwr_font_face_for(const struct paintwire_font *font, gunichar character,
                                         bool as_emoji);
