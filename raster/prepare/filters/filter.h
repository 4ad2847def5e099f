/*
 * Image filters, evaluated on demand: each node asks its inputs for just the pixels that it needs,
 * and the source is drawn again for them. So a tile needs nothing from its neighbours.
 */
#pragma once

#include "codec/paint/model/image_filter.h"
#include "raster/prepare/canvas/canvas.h"

struct pwr_filter_source {
    /* Draws onto an empty canvas. `to_canvas` maps from the one that pwr_filter_apply was given. */
    void (*draw)(const struct pwr_filter_source *source, struct pwr_canvas *canvas,
                 const struct pwr_matrix *to_canvas);
    uint64_t identity; /* for the bitmap cache; 0 if it holds no filters of its own */
    bool is_read_once; /* by one path of the filter, whose blurs may then coarsen its own */
};

/*
 * The result over `region` of `canvas`, which is not empty. `matrix` maps the filter's units to
 * that canvas. A NULL filter is the source itself.
 */
struct pwr_bitmap pwr_filter_apply(struct pwr_canvas *canvas, const struct pwr_image_filter *filter,
                                   const struct pwr_matrix *matrix,
                                   const struct pwr_filter_source *source, struct pwr_irect region);
