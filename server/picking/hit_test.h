/* What lies under a point of a view. Any thread. */
#pragma once

#include "codec/scene/view.h"
#include "server/tiles/tree.h"

/* The topmost note of each kind. The tree's records own the texts, which are never NULL. */
struct pwr_hit {
    const char *tooltip, *link, *cursor, *wheel;
    uint32_t custom_data;

    /* That of `custom_data`, or else the frontmost; NULL if there is none. */
    const struct pwr_layer *layer;
    double x, y; /* in its units */
};

#define PWR_HIT_NONE ((struct pwr_hit){.tooltip = "", .link = "", .cursor = "", .wheel = ""})

/* It looks at about `steps` records, notes, instances and segments at most. */
struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view,
                            const Pwr__InputEvent *event, int64_t steps);
