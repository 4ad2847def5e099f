/*
 * The bounds of runs of a long path's verbs, and of runs of those. With them a tile flattens and
 * strokes only the part of the path that it shows, at any scale.
 */
#pragma once

#include "codec/base/array.h"
#include "codec/paint/model/path.h"
#include "raster/geometry/flatten.h"

/* A counted object. */
struct pwr_path_index;

/* With a `tolerance` over 0 it is measured, for dashes, as flattening would measure it. */
struct pwr_path_index *pwr_path_index_create(const struct pwr_outline *outline, double tolerance);
size_t pwr_path_index_size(const struct pwr_outline *outline, bool measured);

/* Scratch memory. Zeroed is ready for use. */
struct pwr_culled_path {
    PWR_ARRAY(uint8_t) verbs;
    PWR_ARRAY(struct pwr_point) points;
    PWR_ARRAY(float) weights;
    PWR_ARRAY(struct pwr_shortcut) shortcuts; /* from a measured index, in the outline's units */
};

void pwr_culled_path_finish(struct pwr_culled_path *culled);

/*
 * An outline whose fill and undashed stroke are those of `outline` within `visible`, which is in
 * the units that `matrix` maps to, and allows for the stroke's reach. It lasts until the next use
 * of `culled`.
 */
struct pwr_outline pwr_path_cull(const struct pwr_outline *outline,
                                 const struct pwr_path_index *index,
                                 const struct pwr_matrix *matrix, struct pwr_box visible,
                                 struct pwr_culled_path *culled);
