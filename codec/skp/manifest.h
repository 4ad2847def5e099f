/* layers.json: the size of a captured page, and where each of its pictures goes. */
#pragma once

#include <glib.h>

#include "codec/paint/paint.h"

struct pwr_skp_layer {
    char *file; /* as written, relative to the folder */
    struct pwr_point size;
    struct pwr_matrix transform;
    struct pwr_rect clip; /* in the layer's own units */
    float opacity;
    bool fixed;
};

struct pwr_skp_manifest {
    double width, height;
    struct pwr_color background;
    GArray *layers; /* struct pwr_skp_layer, back to front */
};

/* Finish the manifest whether or not this succeeds. */
bool pwr_skp_manifest_parse(struct pwr_skp_manifest *manifest, GBytes *text,
                            struct pwr_error *error);
void pwr_skp_manifest_finish(struct pwr_skp_manifest *manifest);
