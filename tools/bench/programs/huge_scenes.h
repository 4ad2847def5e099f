/* The largest scenes that the server is built for. */
#pragma once

#include "tools/bench/programs/harness.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    SCENE_ZOOM = 32, /* a huge scene is this many viewports on a side */
};

struct huge_scene {
    const char *name;
    uint32_t count;
    /* Writes those of its shapes that lie in `area`. */
    void (*draw)(paintwire_canvas *canvas, uint32_t count, struct pwr_rect area);
};

extern const struct huge_scene huge_scenes[2];

/* Returns once the server has stored it. */
void publish_huge(const struct server *server, const char *session, const struct huge_scene *scene,
                  struct pwr_rect area);

/* A colour whose red, green and blue are the three lowest bytes of `bits`. */
static inline uint32_t opaque_color(uint32_t bits)
{
    return GUINT32_SWAP_LE_BE(bits) | 0xFF;
}
