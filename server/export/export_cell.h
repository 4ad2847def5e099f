/* One tile-sized cell of an export, drawn through every layer by one task. */
#pragma once

#include "codec/scene/view.h"
#include "server/tiles/image_decodes.h"

struct pwr_export_layer {
    const struct pwr_layer *layer;
    struct pwr_placement placement;
    struct pwr_irect opaque;
};

/* What all cells of an export share. Immutable while they run. */
struct pwr_export_plan {
    struct pwr_tile_context context;
    struct pwr_irect scene_bounds;
    uint32_t background;
    struct pwr_image_decodes *decodes; /* NULL if it needs none; for the service thread */
    bool discard;                      /* nobody will read the pixels */
    GArray *layers; /* of struct pwr_export_layer: those that show, back to front */
};

struct pwr_export_cell {
    struct pwr_task task; /* has no `finish` */
    const struct pwr_export_plan *plan;
    struct pwr_patch patch;
    struct pwr_error *error; /* owned; set if an image or a tile failed */

    /* How far it has come. */
    bool begun, is_covered; /* the second if `layer` hides the background */
    guint layer;
    int32_t tile; /* among those of the layer that show in this cell */
    struct pwr_patch source;
    struct pwr_raster_call call;
};

/* `bounds` is the whole cell, and `area` its part of the picture. Lower priorities go first. */
void pwr_export_cell_start(struct pwr_export_cell *cell, const struct pwr_export_plan *plan,
                           struct pwr_irect bounds, struct pwr_irect area, uint32_t priority);

/* Once its task is done, or if it was never started and is zeroed. */
void pwr_export_cell_finish(struct pwr_export_cell *cell);
