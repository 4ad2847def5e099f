/* The public path: an outline that has no fill rule until it is drawn. */
#pragma once

#include "client/canvas/canvas.h"

/* Counted. */
struct paintwire_path {
    struct pwr_object object;
    const struct pwr_path *nonzero;
    const struct pwr_path *even_odd; /* made when first needed */
    float radius;                    /* positive if it is a circle about the origin */
};

/* Takes the builder's outline, and leaves it zeroed. */
paintwire_path *pwr_path_wrap(struct pwr_path_builder *builder);

/* As the canvas would fill it now. It borrows from `path`. */
struct pwr_shape pwr_path_shape(const paintwire_path *path, const paintwire_canvas *canvas);
