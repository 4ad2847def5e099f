/* layers.json: a captured page's size, and where its pictures go (docs/reference/capture.md). */
#pragma once

#include "codec/paint/model/image_filter.h"
#include "codec/paint/model/path.h"

/* A picture, or a group of layers. Lengths are in its own units. */
struct pwr_skp_layer {
    char *file;     /* a picture's, relative to the folder */
    GArray *layers; /* a group's struct pwr_skp_layer, back to front */
    struct pwr_point size;
    struct pwr_matrix transform; /* to the scene, also inside a group */
    struct pwr_rrect clip;
    float opacity;
    bool fixed;

    bool isolated;
    enum pwr_blend_mode blend_mode;
    struct pwr_image_filter *filter, *backdrop; /* may be NULL */
};

struct pwr_skp_manifest {
    double width, height;
    struct pwr_color background;
    GArray *layers;
    unsigned picture_count;
};

/* Finish the manifest whether or not this succeeds. */
bool pwr_skp_manifest_parse(struct pwr_skp_manifest *manifest, GBytes *text,
                            struct pwr_error *error);
void pwr_skp_manifest_finish(struct pwr_skp_manifest *manifest);
