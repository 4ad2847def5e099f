#include "raster/cpu/filter_color.h"

#include "raster/kernel/dialect.h"

#include "raster/kernel/color_filter.h"

void pwr_filter_color(uint32_t *steps, uint32_t step_count, struct pwr_color *color)
{
    Color lanes = make_color(floats(color->red), floats(color->green), floats(color->blue),
                             floats(color->alpha));
    lanes = run_filter_steps(steps, step_count, lanes);
    float alpha = lanes.alpha[0];
    *color = (struct pwr_color){pwr_minf(lanes.red[0], alpha), pwr_minf(lanes.green[0], alpha),
                                pwr_minf(lanes.blue[0], alpha), alpha};
}
