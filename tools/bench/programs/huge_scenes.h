/* The largest scenes that the server is built for. */
#pragma once

#include "codec/paint/model/op.h"
#include "tools/bench/programs/rig.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    SCENE_ZOOM = 32, /* a huge scene is this many viewports on a side */
};

struct huge_scene {
    const char *name;
    uint32_t count;
    /* Writes those of its shapes that lie in `area`. */
    void (*draw)(struct pwr_producer *producer, uint32_t record, uint32_t count,
                 struct pwr_rect area);
};

extern const struct huge_scene huge_scenes[2];

/* Returns once the server has stored it. */
void publish_huge(const struct server *server, const char *session, const struct huge_scene *scene,
                  struct pwr_rect area);

/* Opaque. */
struct pwr_op op_in_color(enum pwr_op_type type, uint32_t color);
