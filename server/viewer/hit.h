/* What lies under a viewer's pointer. */
#pragma once

#include "codec/scene/view.h"
#include "server/tiles/tree.h"

/* The topmost note of each kind. The tree's records own the texts, which are never NULL. */
struct pwr_hit {
    const char *tooltip, *link;
    uint32_t custom_data, layer_id;
};

/* `x` and `y` are scene units. `view` places the `fixed` layers. It looks from the top, at no more
 * than `steps` layers, records and notes. */
struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view, double x,
                            double y, int64_t steps);
