/* The scenes that the harness draws itself. Each part is a canvas, and commits redraw one each. */
#pragma once

#include <glib.h>

#include "client/include/paintwire.h"
#include "codec/base/geometry.h"

enum {
    MAX_PARTS = 12
};

struct drawing {
    struct pwr_point size;
    uint32_t background;
    int part_count;

    /* Depends on its arguments alone, so that any commit can be drawn again to check it. */
    void (*draw)(paintwire_canvas *canvas, uint32_t seed, int part, uint32_t version);
};

/* Regular and bold. The first call finds them; NULL if the system has no font. Any thread. */
const paintwire_font *drawing_font(bool is_bold);

extern const struct drawing dashboard_drawing, city_drawing;
