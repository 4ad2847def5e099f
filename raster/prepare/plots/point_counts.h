/* Exact counts of a density's points in a window of pixels. */
#pragma once

#include "codec/paint/data/plot.h"
#include "raster/cpu/instruction_set.h"
#include "raster/geometry/vector.h"

struct pwr_point_counts {
    const struct pwr_density *density;
    const struct pwr_instruction_set *simd;
    struct pwr_point_window window; /* its border holds nothing of use */

    /* The caller's, and zeroed at first. */
    uint32_t *counts;
    double *sums; /* for each pixel, pwr_point_counts_channels of them */

    bool has_points; /* false only if it has none */
};

/* The sum of the values, or those of the categories' premultiplied R, G, B and A bytes. */
static inline uint32_t pwr_point_counts_channels(const struct pwr_density *density)
{
    return density->aggregate == PWR_AGGREGATE_CATEGORIES
               ? 4
               : density->aggregate == PWR_AGGREGATE_MEAN;
}

/* A pixel's sums are added up in the same order in every window. */
void pwr_point_counts_add(struct pwr_point_counts *histogram, const struct pwr_points *chunk);

/* `matrix`, from the chunk's origin. */
struct pwr_matrix pwr_chunk_matrix(const struct pwr_points *chunk, const struct pwr_matrix *matrix);

static inline pwr_vector pwr_pixel_of_point(const struct pwr_matrix *m, float x, float y)
{
    return (pwr_vector){pwr_pixel_coordinate(m->a, x, m->c, y, m->e),
                        pwr_pixel_coordinate(m->b, x, m->d, y, m->f)};
}

/* The first and last column and row that points within `bounds` can fall in. */
static inline struct pwr_box pwr_pixels_of_points(const struct pwr_matrix *m,
                                                  struct pwr_rect bounds)
{
    const float x[] = {bounds.left, bounds.right};
    const float y[] = {bounds.top, bounds.bottom};
    return (struct pwr_box){pwr_pixel_coordinate(m->a, x[m->a < 0], m->c, y[m->c < 0], m->e),
                            pwr_pixel_coordinate(m->b, x[m->b < 0], m->d, y[m->d < 0], m->f),
                            pwr_pixel_coordinate(m->a, x[m->a >= 0], m->c, y[m->c >= 0], m->e),
                            pwr_pixel_coordinate(m->b, x[m->b >= 0], m->d, y[m->d >= 0], m->f)};
}
