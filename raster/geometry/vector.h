/* Points and boxes in double, which stay exact far from the origin and at extreme zoom. */
#pragma once

#include <glib.h>

#ifdef __SSE2__
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

#include "codec/base/geometry.h"

/* x and then y, in one register, so that arithmetic works on both. */
typedef double pwr_vector __attribute__((vector_size(16), aligned(8)));
typedef int32_t pwr_ivector __attribute__((vector_size(8), aligned(4)));

enum {
    X,
    Y
};

struct pwr_box {
    double left, top, right, bottom;
};

#define PWR_BOX_EVERYTHING ((struct pwr_box){-INFINITY, -INFINITY, INFINITY, INFINITY})

static inline pwr_vector pwr_vector_of(struct pwr_point point)
{
    typedef float narrow __attribute__((vector_size(8)));
    return __builtin_convertvector(((narrow){point.x, point.y}), pwr_vector);
}

/* Of each coordinate. With a NaN, the result is `b`. */
static inline pwr_vector pwr_vector_min(pwr_vector a, pwr_vector b)
{
#ifdef __SSE2__
    return _mm_min_pd(a, b);
#else
    return vbslq_f64(vcltq_f64(a, b), a, b);
#endif
}

static inline pwr_vector pwr_vector_max(pwr_vector a, pwr_vector b)
{
#ifdef __SSE2__
    return _mm_max_pd(a, b);
#else
    return vbslq_f64(vcgtq_f64(a, b), a, b);
#endif
}

/* A bit for each coordinate in which `a` is not at least `b`. */
static inline unsigned pwr_vector_below(pwr_vector a, pwr_vector b)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_pd(_mm_cmpnge_pd(a, b));
#else
    return (a[X] >= b[X] ? 0 : 1) | (a[Y] >= b[Y] ? 0 : 2);
#endif
}

static inline bool pwr_vector_equals(pwr_vector a, pwr_vector b)
{
    return !(pwr_vector_below(a, b) | pwr_vector_below(b, a));
}

static inline pwr_vector pwr_vector_mix(pwr_vector from, pwr_vector to, double share)
{
    return from + (to - from) * share;
}

static inline double pwr_vector_dot(pwr_vector a, pwr_vector b)
{
    pwr_vector products = a * b;
    return products[X] + products[Y];
}

/* Positive if `b` turns clockwise from `a` on the screen. */
static inline double pwr_vector_cross(pwr_vector a, pwr_vector b)
{
    pwr_vector products = a * (pwr_vector){b[Y], b[X]};
    return products[X] - products[Y];
}

static inline double pwr_vector_length(pwr_vector vector)
{
    return sqrt(pwr_vector_dot(vector, vector));
}

static inline double pwr_vector_distance(pwr_vector a, pwr_vector b)
{
    return pwr_vector_length(a - b);
}

/* Zero stays zero. */
static inline pwr_vector pwr_vector_normalize(pwr_vector vector)
{
    double length = pwr_vector_length(vector);
    return length > 0 ? vector * (1 / length) : vector;
}

static inline pwr_vector pwr_vector_map(const struct pwr_matrix *matrix, pwr_vector point)
{
    return (pwr_vector){matrix->a, matrix->b} * point[X] +
           (pwr_vector){matrix->c, matrix->d} * point[Y] + (pwr_vector){matrix->e, matrix->f};
}

static inline struct pwr_box pwr_box_between(pwr_vector low, pwr_vector high)
{
    return (struct pwr_box){low[X], low[Y], high[X], high[Y]};
}

static inline pwr_vector pwr_box_low(struct pwr_box box)
{
    return (pwr_vector){box.left, box.top};
}

static inline pwr_vector pwr_box_high(struct pwr_box box)
{
    return (pwr_vector){box.right, box.bottom};
}

static inline struct pwr_box pwr_box_of(struct pwr_rect rect)
{
    return (struct pwr_box){rect.left, rect.top, rect.right, rect.bottom};
}

static inline struct pwr_box pwr_box_of_pixels(struct pwr_irect rect)
{
    return (struct pwr_box){rect.left, rect.top, rect.right, rect.bottom};
}

static inline struct pwr_box pwr_box_at(pwr_vector point)
{
    return (struct pwr_box){point[X], point[Y], point[X], point[Y]};
}

static inline struct pwr_box pwr_box_include(struct pwr_box box, pwr_vector point)
{
    return pwr_box_between(pwr_vector_min(pwr_box_low(box), point),
                           pwr_vector_max(pwr_box_high(box), point));
}

static inline struct pwr_box pwr_box_outset(struct pwr_box box, double x, double y)
{
    return pwr_box_between(pwr_box_low(box) - (pwr_vector){x, y},
                           pwr_box_high(box) + (pwr_vector){x, y});
}

static inline bool pwr_box_touches(struct pwr_box a, struct pwr_box b)
{
    return !(pwr_vector_below(pwr_box_high(b), pwr_box_low(a)) |
             pwr_vector_below(pwr_box_high(a), pwr_box_low(b)));
}

static inline bool pwr_box_contains(struct pwr_box outer, struct pwr_box inner)
{
    return !(pwr_vector_below(pwr_box_low(inner), pwr_box_low(outer)) |
             pwr_vector_below(pwr_box_high(outer), pwr_box_high(inner)));
}

/* The bounds of the mapped box. */
static inline struct pwr_box pwr_box_map(const struct pwr_matrix *matrix, struct pwr_box box)
{
    pwr_vector across = {matrix->a, matrix->b};
    pwr_vector down = {matrix->c, matrix->d};
    pwr_vector shift = {matrix->e, matrix->f};
    pwr_vector left = across * box.left;
    pwr_vector right = across * box.right;
    pwr_vector top = down * box.top;
    pwr_vector bottom = down * box.bottom;
    return pwr_box_between(pwr_vector_min(left, right) + pwr_vector_min(top, bottom) + shift,
                           pwr_vector_max(left, right) + pwr_vector_max(top, bottom) + shift);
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
static inline pwr_ivector pwr_vector_floor(pwr_vector value)
{
    const int32_t most = 1 << 29;
    const pwr_vector limit = {most, most};
    value = pwr_vector_min(pwr_vector_max(value, -limit), limit) + (most + 1e-6);
    return __builtin_convertvector(value, pwr_ivector) - most;
}

static inline int32_t pwr_floor(double value)
{
    return pwr_vector_floor((pwr_vector){value, value})[X];
}

static inline int32_t pwr_ceil(double value)
{
    return -pwr_floor(-value);
}

static inline int32_t pwr_round(double value)
{
    return pwr_floor(value + 0.5);
}

static inline pwr_vector pwr_box_nearest(struct pwr_box box, pwr_vector point)
{
    return pwr_vector_min(pwr_vector_max(point, pwr_box_low(box)), pwr_box_high(box));
}

static inline struct pwr_irect pwr_box_round_out(struct pwr_box box)
{
    pwr_ivector low = pwr_vector_floor(pwr_box_low(box));
    pwr_ivector high = -pwr_vector_floor(-pwr_box_high(box));
    return (struct pwr_irect){low[X], low[Y], high[X], high[Y]};
}

static inline struct pwr_irect pwr_box_round(struct pwr_box box)
{
    pwr_ivector low = pwr_vector_floor(pwr_box_low(box) + 0.5);
    pwr_ivector high = pwr_vector_floor(pwr_box_high(box) + 0.5);
    return (struct pwr_irect){low[X], low[Y], high[X], high[Y]};
}

/* Narrows `*enter` and `*leave`, as shares of the way from `from` to `to`, to what is in `box`. */
static inline bool pwr_box_clip_line(struct pwr_box box, pwr_vector from, pwr_vector to,
                                     double *enter, double *leave)
{
    struct pwr_box bounds = pwr_box_include(pwr_box_at(from), to);
    if (pwr_box_contains(box, bounds))
        return *enter < *leave;
    if (!pwr_box_touches(box, bounds))
        return false;
    pwr_vector way = to - from;
    if (way[X] != 0) {
        *enter = MAX(*enter, ((way[X] > 0 ? box.left : box.right) - from[X]) / way[X]);
        *leave = MIN(*leave, ((way[X] > 0 ? box.right : box.left) - from[X]) / way[X]);
    }
    if (way[Y] != 0) {
        *enter = MAX(*enter, ((way[Y] > 0 ? box.top : box.bottom) - from[Y]) / way[Y]);
        *leave = MIN(*leave, ((way[Y] > 0 ? box.bottom : box.top) - from[Y]) / way[Y]);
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
static inline pwr_vector pwr_matrix_axis_scales(const struct pwr_matrix *matrix)
{
    return (pwr_vector){sqrt(matrix->a * matrix->a + matrix->b * matrix->b),
                        sqrt(matrix->c * matrix->c + matrix->d * matrix->d)};
}

/* True if rects stay rects: it is upright, or turns by a quarter, give or take rounding. */
static inline bool pwr_matrix_keeps_rects(const struct pwr_matrix *matrix)
{
    return pwr_matrix_is_upright(matrix) ||
           fabs(matrix->a) + fabs(matrix->d) < 1e-12 * fabs(matrix->b);
}

/* True if it only scales evenly, turns and mirrors, but for rounding. */
static inline bool pwr_matrix_keeps_angles(const struct pwr_matrix *m)
{
    double turned = fabs(m->a - m->d) + fabs(m->b + m->c);
    double mirrored = fabs(m->a + m->d) + fabs(m->b - m->c);
    return fmin(turned, mirrored) <= 1e-9 * fmax(turned, mirrored);
}

/* True if it only moves by whole pixels, give or take rounding. */
static inline bool pwr_matrix_is_whole_shift(const struct pwr_matrix *matrix)
{
    return fabs(matrix->a - 1) + fabs(matrix->b) + fabs(matrix->c) + fabs(matrix->d - 1) < 4e-7 &&
           fabs(matrix->e - rint(matrix->e)) < 5e-4 && fabs(matrix->f - rint(matrix->f)) < 5e-4;
}
