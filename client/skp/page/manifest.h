/* layers.json: a captured page's size, and where its pictures go (docs/reference/capture.md). */
#pragma once

#include "codec/paint/model/op.h"

#define PWR_SKP_MAX_LAYER_ID (1 << 30)

enum pwr_skp_layer_kind {
    PWR_SKP_LAYER_PICTURE,
    PWR_SKP_LAYER_GROUP,
    PWR_SKP_LAYER_COLOR,
    PWR_SKP_LAYER_PIXELS, /* the screenshot's */
    PWR_SKP_LAYER_NOTES,
};

/* Lengths are in the layer's own units. */
struct pwr_skp_layer {
    enum pwr_skp_layer_kind kind;
    uint32_t id;    /* or 0 */
    char *file;     /* a picture's, relative to the folder */
    GArray *layers; /* a group's struct pwr_skp_layer, back to front */
    struct pwr_color color;
    GArray *notes; /* struct pwr_op, which own their text */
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
    char *screenshot; /* a file; may be NULL */
    GArray *layers;
    unsigned picture_count;
};

/* Finish the manifest whether or not this succeeds. */
bool pwr_skp_manifest_parse(struct pwr_skp_manifest *manifest, GBytes *text,
                            struct pwr_error *error);
void pwr_skp_manifest_finish(struct pwr_skp_manifest *manifest);
