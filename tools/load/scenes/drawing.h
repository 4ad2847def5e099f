/* The scenes that the harness draws itself. Each part is a record, and commits redraw one each. */
#pragma once

#include "client/drawing/graphics.h"

enum {
    MAX_PARTS = 12
};

struct drawing {
    struct pwr_point size;
    uint32_t background;
    int part_count;

    /* Depends on its arguments alone, so that any commit can be drawn again to check it. */
    void (*draw)(struct pwr_graphics *graphics, uint32_t seed, int part, uint32_t version);
};

extern const struct drawing dashboard_drawing, city_drawing;
