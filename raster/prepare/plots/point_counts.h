/* The counts of a density's points in a window of pixels. */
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

    /* For counts alone, in one pixel: where points are crowded, a close guess will do. */
    bool may_estimate;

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

/* Where points within `bounds` can land. It rounds as pwr_pixel_coordinate does, but for the floor.
 */
static inline struct pwr_box pwr_map_point_bounds(const struct pwr_matrix *m,
                                                  struct pwr_rect bounds)
{
    pwr_vector along_x = {m->a, m->b};
    pwr_vector along_y = {m->c, m->d};
    pwr_vector x[] = {along_x * (double)bounds.left, along_x * (double)bounds.right};
    pwr_vector y[] = {along_y * (double)bounds.top, along_y * (double)bounds.bottom};
    pwr_vector low =
        pwr_vector_min(x[0], x[1]) + pwr_vector_min(y[0], y[1]) + (pwr_vector){m->e, m->f};
    pwr_vector high =
        pwr_vector_max(x[0], x[1]) + pwr_vector_max(y[0], y[1]) + (pwr_vector){m->e, m->f};
    return (struct pwr_box){low[X], low[Y], high[X], high[Y]};
}

/* The baseline has no instruction for it. Beyond 2^50, where no view reaches, it saturates. */
static inline pwr_vector pwr_floor_pixels(pwr_vector point)
{
    typedef int64_t bits __attribute__((vector_size(16)));
    const pwr_vector far = {0x1p50, 0x1p50};
    const double no_fraction = 0x1.8p52;
    point = pwr_vector_min(pwr_vector_max(point, -far), far);
    pwr_vector nearest = point + no_fraction - no_fraction;
    return nearest - (pwr_vector)((nearest > point) & (bits)(pwr_vector){1, 1});
}

/* Both of these have the first and last column and row of some pixels in a box. */
static inline struct pwr_box pwr_pixels_of_points(struct pwr_box mapped)
{
    pwr_vector first = pwr_floor_pixels((pwr_vector){mapped.left, mapped.top});
    pwr_vector last = pwr_floor_pixels((pwr_vector){mapped.right, mapped.bottom});
    return (struct pwr_box){first[X], first[Y], last[X], last[Y]};
}

static inline bool pwr_points_reach_pixels(struct pwr_box mapped, struct pwr_box pixels)
{
    return (mapped.left < pixels.right + 1) & (mapped.right >= pixels.left) &
           (mapped.top < pixels.bottom + 1) & (mapped.bottom >= pixels.top);
}
