/*
 * Reduces a series to at most four points in each narrow column: its first, lowest, highest and
 * last sample there. No spike is lost, and the cost follows the columns and not the samples.
 */
#pragma once

#include "codec/paint/data/plot.h"
#include "raster/prepare/plots/envelope.h"

/*
 * Adds all that can touch the envelope, whose top left is at `corner`. `matrix` maps the samples to
 * the pixels that `corner` is in. It is upright, and does not mirror x.
 */
void pwr_decimate_series(const struct pwr_series *series, const struct pwr_matrix *matrix,
                         pwr_vector corner, struct pwr_envelope *envelope);
