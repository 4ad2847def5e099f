/* A glyph with its accents, or one character of longer text, on its way into a line. */
#pragma once

#include "server/text/model/space.h"

/* Lengths are in the units of its space. */
struct pwr_cluster {
    const char *text; /* UTF-8, borrowed from the scene */
    uint32_t size;    /* bytes; at least 1 */
    bool is_space;
    bool mirrored; /* its top is clockwise from its direction */
    uint8_t level; /* as in Unicode's bidirectional algorithm: odd for right to left */
    pwr_vector origin, direction; /* its left end on the baseline, and a unit vector along that */
    double advance, em;
    double along; /* where its line has it */
    struct pwr_text_space space;
};
