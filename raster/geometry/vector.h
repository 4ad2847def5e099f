/* Points and boxes in double, which stay exact far from the origin and at extreme zoom. */
#pragma once

#include <glib.h>

#include "codec/base/geometry.h"

struct pwr_vector {
    double x, y;
};

struct pwr_box {
    double left, top, right, bottom;
};

#define PWR_BOX_EVERYTHING ((struct pwr_box){-INFINITY, -INFINITY, INFINITY, INFINITY})

static inline struct pwr_vector pwr_vector_of(struct pwr_point point)
{
    return (struct pwr_vector){point.x, point.y};
}

static inline struct pwr_vector pwr_vector_subtract(struct pwr_vector a, struct pwr_vector b)
{
    return (struct pwr_vector){a.x - b.x, a.y - b.y};
}

static inline struct pwr_vector pwr_vector_scale(struct pwr_vector vector, double factor)
{
    return (struct pwr_vector){vector.x * factor, vector.y * factor};
}

/* from + distance * direction */
static inline struct pwr_vector pwr_vector_step(struct pwr_vector from, struct pwr_vector direction,
                                                double distance)
{
    return (struct pwr_vector){from.x + direction.x * distance, from.y + direction.y * distance};
}

static inline struct pwr_vector pwr_vector_mix(struct pwr_vector from, struct pwr_vector to,
                                               double share)
{
    return pwr_vector_step(from, pwr_vector_subtract(to, from), share);
}

static inline double pwr_vector_dot(struct pwr_vector a, struct pwr_vector b)
{
    return a.x * b.x + a.y * b.y;
}

/* Positive if `b` turns clockwise from `a` on the screen. */
static inline double pwr_vector_cross(struct pwr_vector a, struct pwr_vector b)
{
    return a.x * b.y - a.y * b.x;
}

static inline double pwr_vector_length(struct pwr_vector vector)
{
    return sqrt(pwr_vector_dot(vector, vector));
}

static inline double pwr_vector_distance(struct pwr_vector a, struct pwr_vector b)
{
    return pwr_vector_length(pwr_vector_subtract(a, b));
}

/* Zero stays zero. */
static inline struct pwr_vector pwr_vector_normalize(struct pwr_vector vector)
{
    double length = pwr_vector_length(vector);
    return length > 0 ? pwr_vector_scale(vector, 1 / length) : vector;
}

static inline struct pwr_vector pwr_vector_map(const struct pwr_matrix *matrix,
                                               struct pwr_vector point)
{
    return (struct pwr_vector){matrix->a * point.x + matrix->c * point.y + matrix->e,
                               matrix->b * point.x + matrix->d * point.y + matrix->f};
}

static inline struct pwr_box pwr_box_of(struct pwr_rect rect)
{
    return (struct pwr_box){rect.left, rect.top, rect.right, rect.bottom};
}

static inline struct pwr_box pwr_box_of_pixels(struct pwr_irect rect)
{
    return (struct pwr_box){rect.left, rect.top, rect.right, rect.bottom};
}

static inline struct pwr_box pwr_box_at(struct pwr_vector point)
{
    return (struct pwr_box){point.x, point.y, point.x, point.y};
}

static inline struct pwr_box pwr_box_include(struct pwr_box box, struct pwr_vector point)
{
    return (struct pwr_box){MIN(box.left, point.x), MIN(box.top, point.y), MAX(box.right, point.x),
                            MAX(box.bottom, point.y)};
}

static inline struct pwr_box pwr_box_outset(struct pwr_box box, double x, double y)
{
    return (struct pwr_box){box.left - x, box.top - y, box.right + x, box.bottom + y};
}

static inline bool pwr_box_touches(struct pwr_box a, struct pwr_box b)
{
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

static inline bool pwr_box_contains(struct pwr_box outer, struct pwr_box inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

/* The bounds of the mapped box. */
static inline struct pwr_box pwr_box_map(const struct pwr_matrix *matrix, struct pwr_box box)
{
    double ax[] = {matrix->a * box.left, matrix->a * box.right};
    double bx[] = {matrix->b * box.left, matrix->b * box.right};
    double cy[] = {matrix->c * box.top, matrix->c * box.bottom};
    double dy[] = {matrix->d * box.top, matrix->d * box.bottom};
    return (struct pwr_box){MIN(ax[0], ax[1]) + MIN(cy[0], cy[1]) + matrix->e,
                            MIN(bx[0], bx[1]) + MIN(dy[0], dy[1]) + matrix->f,
                            MAX(ax[0], ax[1]) + MAX(cy[0], cy[1]) + matrix->e,
                            MAX(bx[0], bx[1]) + MAX(dy[0], dy[1]) + matrix->f};
}

/* NaN becomes `low`. */
static inline double pwr_clamp(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/*
 * Rounds down, saturating. Each tile reaches the same position by slightly different arithmetic,
 * so a value a hair under a whole number counts as that number.
 */
static inline int32_t pwr_floor(double value)
{
    const double most = 1 << 29;
    return (int32_t)(pwr_clamp(value, -most, most) + (most + 1e-6)) - (int32_t)most;
}

static inline int32_t pwr_ceil(double value)
{
    return -pwr_floor(-value);
}

static inline int32_t pwr_round(double value)
{
    return pwr_floor(value + 0.5);
}

static inline struct pwr_vector pwr_box_nearest(struct pwr_box box, struct pwr_vector point)
{
    return (struct pwr_vector){pwr_clamp(point.x, box.left, box.right),
                               pwr_clamp(point.y, box.top, box.bottom)};
}

static inline struct pwr_irect pwr_box_round_out(struct pwr_box box)
{
    return (struct pwr_irect){pwr_floor(box.left), pwr_floor(box.top), pwr_ceil(box.right),
                              pwr_ceil(box.bottom)};
}

static inline struct pwr_irect pwr_box_round(struct pwr_box box)
{
    return (struct pwr_irect){pwr_round(box.left), pwr_round(box.top), pwr_round(box.right),
                              pwr_round(box.bottom)};
}

/* Narrows `*enter` and `*leave`, as shares of the way from `from` to `to`, to what is in `box`. */
static inline bool pwr_box_clip_line(struct pwr_box box, struct pwr_vector from,
                                     struct pwr_vector to, double *enter, double *leave)
{
    if (!pwr_box_touches(box, pwr_box_include(pwr_box_at(from), to)))
        return false;
    struct pwr_vector way = pwr_vector_subtract(to, from);
    if (way.x != 0) {
        *enter = MAX(*enter, ((way.x > 0 ? box.left : box.right) - from.x) / way.x);
        *leave = MIN(*leave, ((way.x > 0 ? box.right : box.left) - from.x) / way.x);
    }
    if (way.y != 0) {
        *enter = MAX(*enter, ((way.y > 0 ? box.top : box.bottom) - from.y) / way.y);
        *leave = MIN(*leave, ((way.y > 0 ? box.bottom : box.top) - from.y) / way.y);
    }
    return *enter < *leave;
}

/* `matrix`, followed by a translation. */
static inline struct pwr_matrix pwr_matrix_shifted(struct pwr_matrix matrix, double x, double y)
{
    matrix.e += x;
    matrix.f += y;
    return matrix;
}

/* `matrix`, followed by a scale. */
static inline struct pwr_matrix pwr_matrix_scaled(struct pwr_matrix matrix, double x, double y)
{
    return (struct pwr_matrix){matrix.a * x, matrix.b * y, matrix.c * x,
                               matrix.d * y, matrix.e * x, matrix.f * y};
}

/* How much the matrix stretches each of its own axes. */
static inline struct pwr_vector pwr_matrix_axis_scales(const struct pwr_matrix *matrix)
{
    return (struct pwr_vector){sqrt(matrix->a * matrix->a + matrix->b * matrix->b),
                               sqrt(matrix->c * matrix->c + matrix->d * matrix->d)};
}

/* True if rects stay rects: it is upright, or turns by a quarter, give or take rounding. */
static inline bool pwr_matrix_keeps_rects(const struct pwr_matrix *matrix)
{
    return pwr_matrix_is_upright(matrix) ||
           fabs(matrix->a) + fabs(matrix->d) < 1e-12 * fabs(matrix->b);
}

/* True if it only moves by whole pixels, give or take rounding. */
static inline bool pwr_matrix_is_whole_shift(const struct pwr_matrix *matrix)
{
    return fabs(matrix->a - 1) + fabs(matrix->b) + fabs(matrix->c) + fabs(matrix->d - 1) < 4e-7 &&
           fabs(matrix->e - rint(matrix->e)) < 5e-4 && fabs(matrix->f - rint(matrix->f)) < 5e-4;
}
