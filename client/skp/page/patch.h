/*
 * Patches are rects of a page's screenshot, which stand in for what paint ops cannot express. A
 * patch already shows the layers that overlap it, so it goes in front of them.
 */
#pragma once

#include "client/producer/producer.h"
#include "client/skp/stream/importer.h"

struct pwr_skp_patch {
    struct pwr_irect rect; /* in the scene */
    guint after;           /* the index of the layer that it follows, and scrolls with */
};

/* Given each patch after its own layer, returns where they have to go. The caller unrefs that. */
GArray *pwr_skp_place_patches(const GArray *patches, const struct pwr_commit_layer *layers,
                              guint layer_count);

/* Returns a record that draws that part of the decoded `screenshot` at its origin. */
uint32_t pwr_skp_send_patch(struct pwr_skp_importer *importer, const struct pwr_image *screenshot,
                            struct pwr_irect rect);
