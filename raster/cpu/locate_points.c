#include "raster/cpu/locate_points.h"

#include <glib.h>

#include "raster/kernel/dialect.h"

/* NaN gives 0. */
static inline int32_t clamp_to(double value, double last)
{
    value = value > 0 ? value : 0;
    return (int32_t)(value < last ? value : last);
}

static inline uint32_t cell_at(const struct pwr_point_window *window, double column, double row)
{
    return (uint32_t)(clamp_to(row - window->top, window->rows - 1) * window->stride +
                      clamp_to(column - window->left, window->stride - 1));
}

void PWR_SIMD(pwr_locate_points)(const struct pwr_point_window *given, const float *x,
                                 const float *y, uint32_t count, uint32_t *cells)
{
    const struct pwr_point_window window = *given; /* which no store to `cells` can change */
    const struct pwr_matrix *m = &window.matrix;
    if (pwr_matrix_is_upright(m)) {
        for (uint32_t i = 0; i < count; i++)
            cells[i] = cell_at(&window, floor(m->a * x[i] + m->e), floor(m->d * y[i] + m->f));
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        cells[i] = cell_at(&window, pwr_pixel_coordinate(m->a, x[i], m->c, y[i], m->e),
                           pwr_pixel_coordinate(m->b, x[i], m->d, y[i], m->f));
}
