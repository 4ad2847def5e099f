#include "raster/cpu/locate_points.h"

#include <glib.h>

#include "raster/kernel/dialect.h"

/* NaN gives `first`. */
static inline double clamp_to(double value, double first, double last)
{
    value = value > first ? value : first;
    return value < last ? value : last;
}

/* In doubles until the end, since turning those into integers is the slowest step. */
static inline uint32_t cell_at(const struct pwr_point_window *window, double column, double row)
{
    double stride = window->stride;
    return (uint32_t)(int32_t)(row * stride + column - (window->top * stride + window->left));
}

static inline uint32_t nearest_cell(const struct pwr_point_window *window, double column,
                                    double row)
{
    return cell_at(window, clamp_to(column, window->left, window->left + window->stride - 1),
                   clamp_to(row, window->top, window->top + window->rows - 1));
}

void PWR_SIMD(pwr_locate_points)(const struct pwr_point_window *given, const float *x,
                                 const float *y, uint32_t count, bool are_inside, uint32_t *cells)
{
    const struct pwr_point_window window = *given; /* which no store to `cells` can change */
    const struct pwr_matrix *m = &window.matrix;
    if (!pwr_matrix_is_upright(m)) {
        for (uint32_t i = 0; i < count; i++)
            cells[i] = nearest_cell(&window, pwr_pixel_coordinate(m->a, x[i], m->c, y[i], m->e),
                                    pwr_pixel_coordinate(m->b, x[i], m->d, y[i], m->f));
    } else if (are_inside) {
        for (uint32_t i = 0; i < count; i++)
            cells[i] = cell_at(&window, floor(m->a * x[i] + m->e), floor(m->d * y[i] + m->f));
    } else {
        for (uint32_t i = 0; i < count; i++)
            cells[i] = nearest_cell(&window, floor(m->a * x[i] + m->e), floor(m->d * y[i] + m->f));
    }
}

struct pwr_point_split PWR_SIMD(pwr_split_points)(const struct pwr_matrix *m, const float *x,
                                                  const float *y, uint32_t count, double column,
                                                  double row)
{
    /* As wide as the doubles, so that the vectors need no packing. */
    int64_t right = 0;
    int64_t below = 0;
    int64_t both = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t is_right = m->a * x[i] + m->e >= column ? 1 : 0;
        int64_t is_below = m->d * y[i] + m->f >= row ? 1 : 0;
        right += is_right;
        below += is_below;
        both += is_right & is_below;
    }
    return (struct pwr_point_split){right, below, both};
}
