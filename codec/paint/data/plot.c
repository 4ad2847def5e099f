#include "codec/paint/data/plot.h"

#include <float.h>
#include <string.h>

uint64_t pwr_density_point_count(const struct pwr_density *density)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < density->chunk_count; i++)
        count += density->chunks[i]->header.count;
    return count;
}

/* Data may lie beyond a float's precision or range, so corners are mapped as doubles. */
static struct pwr_rect include_corner(struct pwr_rect bounds, const struct pwr_matrix *m, double x,
                                      double y)
{
    double mapped_x = m->a * x + m->c * y + m->e;
    double mapped_y = m->b * x + m->d * y + m->f;
    if (isnan(mapped_x) || isnan(mapped_y))
        return PWR_RECT_EVERYTHING;
    float near_x = (float)CLAMP(mapped_x, -PWR_FAR / 2, PWR_FAR / 2);
    float near_y = (float)CLAMP(mapped_y, -PWR_FAR / 2, PWR_FAR / 2);
    return pwr_rect_join(bounds,
                         pwr_rect_outset((struct pwr_rect){near_x, near_y, near_x, near_y},
                                         fabsf(near_x) * FLT_EPSILON, fabsf(near_y) * FLT_EPSILON));
}

static struct pwr_rect include_box(struct pwr_rect bounds, const struct pwr_matrix *matrix,
                                   const double x[2], const double y[2])
{
    for (int corner = 0; corner < 4; corner++)
        bounds = include_corner(bounds, matrix, x[corner % 2], y[corner / 2]);
    return bounds;
}

struct pwr_rect pwr_density_bounds(const struct pwr_density *density,
                                   const struct pwr_matrix *matrix)
{
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < density->chunk_count; i++) {
        const struct pwr_points *chunk = density->chunks[i];
        if (chunk->header.count == 0)
            continue;
        struct pwr_rect box = pwr_points_root_bounds(chunk);
        double x = chunk->header.origin_x;
        double y = chunk->header.origin_y;
        bounds = include_box(bounds, matrix, (double[]){x + box.left, x + box.right},
                             (double[]){y + box.top, y + box.bottom});
    }
    return bounds;
}

struct pwr_rect pwr_series_bounds(const struct pwr_series *series, uint32_t first,
                                  const struct pwr_matrix *matrix)
{
    struct pwr_sample_span all = {.low = INFINITY, .high = -INFINITY};
    bool has_begun = false;
    for (uint32_t i = 0; i < series->chunk_count; i++) {
        const struct pwr_sample_span *span = pwr_series_chunk_span(series->chunks[i]);
        if (!span)
            continue;
        if (!has_begun)
            all = *span;
        pwr_sample_span_extend(&all, span);
        if (i < first)
            all.first = span->last;
        has_begun = true;
    }
    if (all.low > all.high)
        return PWR_RECT_NOTHING;
    return include_box(PWR_RECT_NOTHING, matrix, (double[]){all.first.x, all.last.x},
                       (double[]){all.low, all.high});
}

static bool style_equal(const struct pwr_density *a, const struct pwr_density *b)
{
    return a->aggregate == b->aggregate && a->scale == b->scale && a->low == b->low &&
           a->high == b->high && a->point_size == b->point_size &&
           a->color_count == b->color_count &&
           memcmp(a->colors, b->colors, a->color_count * sizeof *a->colors) == 0;
}

static bool points_equal(const struct pwr_points *a, const struct pwr_points *b)
{
    size_t size = pwr_points_size(a->header.count, a->header.flags);
    return a == b || (size == pwr_points_size(b->header.count, b->header.flags) &&
                      memcmp((const void *)&a->header, (const void *)&b->header, size) == 0);
}

static bool samples_equal(const struct pwr_series_chunk *a, const struct pwr_series_chunk *b)
{
    return a == b || (a->count == b->count && memcmp((const void *)a->items, (const void *)b->items,
                                                     a->count * sizeof *a->items) == 0);
}

bool pwr_density_equal(const struct pwr_density *a, const struct pwr_density *b)
{
    bool equal = a->chunk_count == b->chunk_count && style_equal(a, b);
    for (uint32_t i = 0; equal && i < a->chunk_count; i++)
        equal = points_equal(a->chunks[i], b->chunks[i]);
    return equal;
}

uint32_t pwr_series_shared_chunks(const struct pwr_series *a, const struct pwr_series *b)
{
    uint32_t count = 0;
    while (count < MIN(a->chunk_count, b->chunk_count) &&
           samples_equal(a->chunks[count], b->chunks[count]))
        count++;
    return count;
}
