/* Points, rectangles and affine matrices, as values. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct pwr_point {
    float x, y;
};

/* Empty unless left < right and top < bottom. */
struct pwr_rect {
    float left, top, right, bottom;
};

/* Whole pixels; right and bottom are excluded. */
struct pwr_irect {
    int32_t left, top, right, bottom;
};

/* As in Canvas: x' = a x + c y + e, y' = b x + d y + f. */
struct pwr_matrix {
    double a, b, c, d, e, f;
};

#define PWR_MATRIX_IDENTITY ((struct pwr_matrix){1, 0, 0, 1, 0, 0})

/* Bounds of what has none. Finite, so that arithmetic on it stays free of NaN. */
#define PWR_FAR 1e30F
#define PWR_RECT_EVERYTHING ((struct pwr_rect){-PWR_FAR, -PWR_FAR, PWR_FAR, PWR_FAR})

/* Unlike fminf and fmaxf, these are one instruction. They return `b` if either is NaN. */
static inline float pwr_minf(float a, float b)
{
    return a < b ? a : b;
}

static inline float pwr_maxf(float a, float b)
{
    return a > b ? a : b;
}

static inline float pwr_clampf(float value, float low, float high)
{
    return pwr_minf(pwr_maxf(value, low), high);
}

static inline bool pwr_rect_is_empty(struct pwr_rect rect)
{
    return !(rect.left < rect.right && rect.top < rect.bottom);
}

/* True also where they only touch, so that a horizontal line's bounds can overlap something. */
static inline bool pwr_rect_touches(struct pwr_rect a, struct pwr_rect b)
{
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

static inline bool pwr_rect_contains(struct pwr_rect outer, struct pwr_rect inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

static inline struct pwr_rect pwr_rect_intersect(struct pwr_rect a, struct pwr_rect b)
{
    return (struct pwr_rect){pwr_maxf(a.left, b.left), pwr_maxf(a.top, b.top),
                             pwr_minf(a.right, b.right), pwr_minf(a.bottom, b.bottom)};
}

/* The bounds of both, even if one has no area. */
static inline struct pwr_rect pwr_rect_join(struct pwr_rect a, struct pwr_rect b)
{
    return (struct pwr_rect){pwr_minf(a.left, b.left), pwr_minf(a.top, b.top),
                             pwr_maxf(a.right, b.right), pwr_maxf(a.bottom, b.bottom)};
}

/* The start of a series of joins: it touches nothing, and joining it changes nothing. */
#define PWR_RECT_NOTHING ((struct pwr_rect){INFINITY, INFINITY, -INFINITY, -INFINITY})

static inline struct pwr_rect pwr_rect_outset(struct pwr_rect rect, float x, float y)
{
    return (struct pwr_rect){rect.left - x, rect.top - y, rect.right + x, rect.bottom + y};
}

static inline bool pwr_irect_is_empty(struct pwr_irect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline struct pwr_irect pwr_irect_intersect(struct pwr_irect a, struct pwr_irect b)
{
    return (struct pwr_irect){a.left > b.left ? a.left : b.left, a.top > b.top ? a.top : b.top,
                              a.right < b.right ? a.right : b.right,
                              a.bottom < b.bottom ? a.bottom : b.bottom};
}

static inline bool pwr_irect_contains(struct pwr_irect outer, struct pwr_irect inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

static inline struct pwr_rect pwr_irect_to_rect(struct pwr_irect rect)
{
    return (struct pwr_rect){(float)rect.left, (float)rect.top, (float)rect.right,
                             (float)rect.bottom};
}

/* The pixels that `rect` reaches, saturated so that widths and heights cannot overflow. */
static inline struct pwr_irect pwr_rect_round_out(struct pwr_rect rect)
{
    const float most = 1e9F;
    return (struct pwr_irect){(int32_t)floorf(pwr_clampf(rect.left, -most, most)),
                              (int32_t)floorf(pwr_clampf(rect.top, -most, most)),
                              (int32_t)ceilf(pwr_clampf(rect.right, -most, most)),
                              (int32_t)ceilf(pwr_clampf(rect.bottom, -most, most))};
}

/* The matrix that applies `inner` first. */
static inline struct pwr_matrix pwr_matrix_multiply(const struct pwr_matrix *outer,
                                                    const struct pwr_matrix *inner)
{
    return (struct pwr_matrix){outer->a * inner->a + outer->c * inner->b,
                               outer->b * inner->a + outer->d * inner->b,
                               outer->a * inner->c + outer->c * inner->d,
                               outer->b * inner->c + outer->d * inner->d,
                               outer->a * inner->e + outer->c * inner->f + outer->e,
                               outer->b * inner->e + outer->d * inner->f + outer->f};
}

static inline struct pwr_point pwr_matrix_map_point(const struct pwr_matrix *matrix,
                                                    struct pwr_point point)
{
    return (struct pwr_point){(float)(matrix->a * point.x + matrix->c * point.y + matrix->e),
                              (float)(matrix->b * point.x + matrix->d * point.y + matrix->f)};
}

/* True if it only scales, mirrors and translates. */
static inline bool pwr_matrix_is_upright(const struct pwr_matrix *matrix)
{
    return matrix->b == 0 && matrix->c == 0;
}

/* Returns false if the matrix collapses the plane. */
bool pwr_matrix_invert(const struct pwr_matrix *matrix, struct pwr_matrix *inverse);

/* The most that the matrix stretches any direction. */
double pwr_matrix_largest_scale(const struct pwr_matrix *matrix);

/* Bounds of the mapped rect, rounded outward and kept within PWR_RECT_EVERYTHING. */
struct pwr_rect pwr_matrix_map_bounds(const struct pwr_matrix *matrix, struct pwr_rect rect);
