/* What the ticks of numbers and those of times share. */
#pragma once

#include "codec/axes/ticks.h"

struct pwr_tick_range {
    const struct pwr_tick_params *params;
    double low, high;
};

/* The room that a tick needs, if its label has that many characters. */
static inline double pwr_tick_spacing(const struct pwr_tick_range *range, int characters)
{
    const double min_across = 56;
    const double min_down = 36;
    /* A label at the window's edge is moved inward by half its width. */
    double across = 1.5 * PWR_AXIS_CHARACTER_WIDTH * characters + 4;
    if (range->params->is_vertical)
        return min_down;
    return across > min_across ? across : min_across;
}

void pwr_time_ticks_find(const struct pwr_tick_range *range, struct pwr_axis_text *note);

/* Both numbers are milliseconds. */
void pwr_time_read_out(double time, double resolution, struct pwr_axis_text *label);
