#include "codec/axes/axes.h"

#include <string.h>

static bool same_axis(const struct pwr_axis *a, const struct pwr_axis *b)
{
    return a->present == b->present && a->type == b->type && a->start == b->start &&
           a->end == b->end && strcmp(a->label, b->label) == 0;
}

bool pwr_axes_equal(const struct pwr_axes *a, const struct pwr_axes *b)
{
    return a->present == b->present && a->zoom == b->zoom && same_axis(&a->x, &b->x) &&
           same_axis(&a->y, &b->y);
}
