/* What a commit makes: a counted, immutable stack of layers. */
#pragma once

#include "codec/axes/axes.h"
#include "codec/paint/model/record.h"
#include "codec/scene/layer_options.h"

struct pwr_contents;
struct pwr_labels;

/* A point p of the layer lies at `translation + scale p` in the scene. */
struct pwr_layer {
    uint32_t id;         /* the producer's; the same layer keeps it from commit to commit */
    float width, height; /* layer units, from the layer's origin; nothing shows outside */
    double translation_x, translation_y;
    double scale;
    struct pwr_rect clip; /* layer units, within the size; may be empty */
    float opacity;
    bool fixed;        /* follows an interactive viewer's pan only as far as it must */
    bool follows_zoom; /* a record does, so its pixels depend on the zoom and the pixel ratio */
    struct pwr_layer_options options;
    size_t record_count;
    const struct pwr_record **records; /* back to front; owned, each with a reference */
    const struct pwr_labels *labels;   /* with a reference; NULL if its records have none */
};

struct pwr_scene {
    struct pwr_object object;
    double width, height;
    struct pwr_color background;
    uint64_t tag;                        /* the producer's, for viewers */
    const struct pwr_contents *contents; /* pages and the outline, with a reference; may be NULL */
    struct pwr_axes axes;
    size_t layer_count;
    struct pwr_layer layers[]; /* back to front */
};

/* The layers are zeroed, for the caller to fill in. */
struct pwr_scene *pwr_scene_create(size_t layer_count);
