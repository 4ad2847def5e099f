/*
 * A layer's labels: its pinned groups that have a priority, each with the least zoom from which it
 * clears all those above it. That is worked out once for a commit, so that it does not depend on
 * the tile, and a label that has appeared stays as one zooms in. Any thread.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/scene/scale.h"
#include "codec/scene/scene.h"

/* CSS pixels on each side of a label. It also covers the snapping of its point and its glyphs. */
#define PWR_LABEL_PADDING 2

/* Its zooms are CSS pixels per layer unit. */
struct pwr_label {
    double x, y;         /* layer units */
    struct pwr_rect box; /* CSS pixels about that point, with room around it */
    float priority;
    float min_zoom; /* infinite if it never shows */
    float max_zoom; /* from its zoom range; may be infinite */
    uint16_t outset;
};

/* A counted object. */
struct pwr_labels {
    struct pwr_object object;
    enum pwr_axes_zoom axes; /* where one alone is zoomed, labels must part along that one */
    uint32_t count;
    struct pwr_label *items; /* as the layer's records number them, one record after another */

    /* What they were made from. */
    double layer_scale;
    uint32_t source_count;
    uint64_t *sources; /* the serials of the records that have labels, or may cover some */
    uint64_t digest;   /* of the labels before they were decluttered */
};

/* The zoom that a label's `min_zoom` is compared with. */
static inline float pwr_labels_zoom(const struct pwr_labels *labels, struct pwr_scale scale)
{
    double counted = labels->axes == PWR_ZOOM_X   ? scale.x
                     : labels->axes == PWR_ZOOM_Y ? scale.y
                                                  : fmin(scale.x, scale.y);
    return (float)(counted / scale.pixel_ratio);
}

/* The draw's own zoom range has its say too. */
static inline bool pwr_label_shows(const struct pwr_label *label, float zoom)
{
    return zoom >= label->min_zoom;
}

struct pwr_declutter_params {
    const struct pwr_labels *earlier; /* used again if the labels are the same; may be NULL */
    enum pwr_axes_zoom axes;
    const struct pwr_limits *limits;
    struct pwr_budget *budget; /* may be NULL */
};

/* Sets the `labels` of a layer that has its records and its scale. */
bool pwr_layer_declutter(struct pwr_layer *layer, const struct pwr_declutter_params *params,
                         struct pwr_error *error);

/*
 * Reports the labels that a layer kept but that now show at other zooms, and perhaps some that came
 * or went. Either set may be NULL.
 */
void pwr_labels_compare(const struct pwr_labels *before, const struct pwr_labels *after,
                        void (*changed)(void *user, const struct pwr_label *label), void *user);
