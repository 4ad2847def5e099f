/* The names of an axis's whole values, and their ticks. Lengths are CSS pixels. */
#pragma once

#include "codec/axes/tick_range.h"

static inline bool pwr_axis_has_categories(const struct pwr_axis *axis)
{
    return axis->categories[0] != 0;
}

/* The room that its longest label needs. A long name is shortened. */
double pwr_categories_width(const struct pwr_axis *axis);

void pwr_category_ticks_find(const struct pwr_tick_range *range);

/* The whole name of the nearest category, or nothing beyond the first and the last. */
void pwr_category_read_out(const struct pwr_axis *axis, double value, struct pwr_axis_text *label);
