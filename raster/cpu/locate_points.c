#include "raster/cpu/locate_points.h"

#include <glib.h>

#include "raster/kernel/dialect.h"

/* NaN gives 0. */
static inline int32_t clamp_to(double value, double last)
{
    value = value > 0 ? value : 0;
    return (int32_t)(value < last ? value : last);
}

void PWR_SIMD(pwr_locate_points)(const struct pwr_point_window *window, const float *x,
                                 const float *y, uint32_t count, uint32_t *cells)
{
    const struct pwr_point_window w = *window;
    const struct pwr_matrix *m = &w.matrix;
    for (uint32_t i = 0; i < count; i++) {
        double column = pwr_pixel_coordinate(m->a, x[i], m->c, y[i], m->e) - w.left;
        double row = pwr_pixel_coordinate(m->b, x[i], m->d, y[i], m->f) - w.top;
        cells[i] =
            (uint32_t)(clamp_to(row, w.rows - 1) * w.stride + clamp_to(column, w.stride - 1));
    }
}
