#include "codec/base/geometry.h"

#include <glib.h>

bool pwr_matrix_invert(const struct pwr_matrix *matrix, struct pwr_matrix *inverse)
{
    double scale = 1 / (matrix->a * matrix->d - matrix->b * matrix->c);
    *inverse = (struct pwr_matrix){matrix->d * scale,
                                   -matrix->b * scale,
                                   -matrix->c * scale,
                                   matrix->a * scale,
                                   (matrix->c * matrix->f - matrix->d * matrix->e) * scale,
                                   (matrix->b * matrix->e - matrix->a * matrix->f) * scale};
    return scale != 0 &&
           isfinite(inverse->a + inverse->b + inverse->c + inverse->d + inverse->e + inverse->f);
}

double pwr_matrix_largest_scale(const struct pwr_matrix *matrix)
{
    /* The usual matrix is a zoom, and every path asks this once for each tile. */
    if (pwr_matrix_is_upright(matrix) && matrix->a == matrix->d)
        return fabs(matrix->a);
    double x = matrix->a * matrix->a + matrix->b * matrix->b;
    double y = matrix->c * matrix->c + matrix->d * matrix->d;
    double skew = matrix->a * matrix->c + matrix->b * matrix->d;
    return sqrt((x + y + sqrt((x - y) * (x - y) + 4 * skew * skew)) / 2);
}

/* The largest float that is not above `value`, give or take one step. */
static float narrow_down(double value)
{
    float narrow = (float)CLAMP(value, -PWR_FAR, PWR_FAR);
    return pwr_maxf(narrow > value ? narrow - fabsf(narrow) * FLT_EPSILON : narrow, -PWR_FAR);
}

struct pwr_rect pwr_matrix_map_bounds(const struct pwr_matrix *matrix, struct pwr_rect rect)
{
    if (rect.left > rect.right || rect.top > rect.bottom)
        return PWR_RECT_NOTHING;
    double ax[] = {matrix->a * rect.left, matrix->a * rect.right};
    double bx[] = {matrix->b * rect.left, matrix->b * rect.right};
    double cy[] = {matrix->c * rect.top, matrix->c * rect.bottom};
    double dy[] = {matrix->d * rect.top, matrix->d * rect.bottom};
    return (struct pwr_rect){narrow_down(MIN(ax[0], ax[1]) + MIN(cy[0], cy[1]) + matrix->e),
                             narrow_down(MIN(bx[0], bx[1]) + MIN(dy[0], dy[1]) + matrix->f),
                             -narrow_down(-(MAX(ax[0], ax[1]) + MAX(cy[0], cy[1]) + matrix->e)),
                             -narrow_down(-(MAX(bx[0], bx[1]) + MAX(dy[0], dy[1]) + matrix->f))};
}
