#include "codec/axes/axes.h"

#include <math.h>
#include <string.h>

/* Ticks are worked out with powers of ten, which must stay finite. */
#define MAX_VALUE 1e200
#define MIN_SPAN 1e-200
#define MAX_TIME 8.64e15 /* that of a JavaScript Date */

static bool same_axis(const struct pwr_axis *a, const struct pwr_axis *b)
{
    return a->present == b->present && a->type == b->type && a->start == b->start &&
           a->end == b->end && strcmp(a->label, b->label) == 0 &&
           strcmp(a->categories, b->categories) == 0;
}

static bool same_box(struct pwr_axes_box a, struct pwr_axes_box b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

bool pwr_axes_equal(const struct pwr_axes *a, const struct pwr_axes *b)
{
    return a->present == b->present && a->zoom == b->zoom && same_axis(&a->x, &b->x) &&
           same_axis(&a->y, &b->y) && same_box(a->frame, b->frame);
}

const char *pwr_axis_find_fault(const struct pwr_axis *axis)
{
    if (!(fabs(axis->start) <= MAX_VALUE && fabs(axis->end) <= MAX_VALUE))
        return "its ends must be finite, and within 1e200";
    if (fabs(axis->end - axis->start) < MIN_SPAN)
        return "it must not be empty";
    if (axis->type == PWR_AXIS_LOG && (axis->start < MIN_SPAN || axis->end < MIN_SPAN))
        return "a log axis needs positive values, of at least 1e-200";
    if (axis->type == PWR_AXIS_TIME && (fabs(axis->start) > MAX_TIME || fabs(axis->end) > MAX_TIME))
        return "times are milliseconds since 1970, within 8.64e15";
    return NULL;
}

double pwr_decades_between(double from, double to)
{
    /* The ratio keeps the digits of values that are close, but may overflow for others. */
    double decades = log10(to) - log10(from);
    return fabs(decades) < 1 ? log10(to / from) : decades;
}

double pwr_axis_value_at(const struct pwr_axis *axis, double fraction)
{
    if (fraction == 0 || fraction == 1)
        return fraction == 0 ? axis->start : axis->end;
    if (axis->type != PWR_AXIS_LOG)
        return axis->start + fraction * (axis->end - axis->start);
    /* In two halves, since the whole factor may overflow. */
    double half = pow(10, fraction * pwr_decades_between(axis->start, axis->end) / 2);
    return axis->start * half * half;
}

double pwr_axis_fraction_of(const struct pwr_axis *axis, double value)
{
    if (axis->type != PWR_AXIS_LOG)
        return (value - axis->start) / (axis->end - axis->start);
    return pwr_decades_between(axis->start, value) / pwr_decades_between(axis->start, axis->end);
}
