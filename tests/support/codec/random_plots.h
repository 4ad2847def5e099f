/* Seeded random densities and series, and their chunks as the server has them. */
#pragma once

#include "tests/support/codec/random_parts.h"

/* Each takes over a producer's chunk, and returns the server's. */
struct pwr_points *index_points(struct pwr_points *given);
struct pwr_series_chunk *index_samples(struct pwr_series_chunk *given);

/* With values and categories. They lie in clusters, on whole numbers, and on top of one another. */
const struct pwr_points *random_points(struct random_source *source, uint32_t count);

/* From `left` to `right` in uneven steps, with spikes and gaps. */
const struct pwr_series_chunk *random_samples(struct random_source *source, uint32_t count,
                                              double left, double right);

struct pwr_density random_density(struct random_source *source);
struct pwr_series random_series(struct random_source *source);
