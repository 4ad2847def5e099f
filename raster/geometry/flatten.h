/* Curves to straight segments. */
#pragma once

#include "codec/paint/model/path.h"
#include "raster/geometry/polyline.h"

/* A line that stands for a longer run of hidden segments. Dashes advance by the run's length. */
struct pwr_shortcut {
    uint32_t end; /* the index of the line's point in its outline */
    double length;
};

struct pwr_shortcuts {
    const struct pwr_shortcut *items; /* in the outline's order */
    uint32_t count;
};

/* Lengths are in the units that `matrix` maps to. */
struct pwr_curve_params {
    struct pwr_matrix matrix;
    double tolerance;
    struct pwr_box visible; /* a curve outside it becomes one segment */
    bool headings;          /* for dashing or stroking */
    bool measured;     /* for dashing: a curve's segments add up to one length, culled or not */
    double half_width; /* of the stroke, whose edges must also stay within the tolerance */
    struct pwr_shortcuts shortcuts;
};

/* Appends to `polyline`. A contour that is only a move is left out. */
void pwr_flatten_curves(const struct pwr_outline *outline, const struct pwr_curve_params *params,
                        struct pwr_polyline *polyline);
