/* The axes of a plot. The viewer's WebAssembly includes this, so it needs no C library. */
#pragma once

#include <stdbool.h>

#define PWR_AXIS_LABEL_SIZE 256 /* bytes, with the final zero */
#define PWR_AXIS_CATEGORIES_SIZE 4096

enum pwr_axis_type {
    PWR_AXIS_LINEAR,
    PWR_AXIS_LOG,
    PWR_AXIS_TIME, /* milliseconds since 1970 began in UTC */
};

struct pwr_axis {
    bool present;
    enum pwr_axis_type type;
    double start, end; /* at the left and the right edge, or at the bottom and the top */
    char label[PWR_AXIS_LABEL_SIZE];
    char categories[PWR_AXIS_CATEGORIES_SIZE]; /* of 0, 1 and so on, each ended by a newline */
};

enum pwr_axes_zoom {
    PWR_ZOOM_XY,
    PWR_ZOOM_X,
    PWR_ZOOM_Y,
};

/* All zero for a scene that is no plot. */
struct pwr_axes {
    bool present;
    enum pwr_axes_zoom zoom;
    struct pwr_axis x, y;

    /* What the domains span, in a scene that draws axes of its own. Zeroed for the whole scene. */
    struct pwr_axes_box {
        double x, y, width, height;
    } frame;
};

bool pwr_axes_equal(const struct pwr_axes *a, const struct pwr_axes *b);

/* What is wrong with its start and its end, as a clause for a message, or NULL. */
const char *pwr_axis_find_fault(const struct pwr_axis *axis);

/* The logarithm of `to / from`, to base 10. */
double pwr_decades_between(double from, double to);

/* A fraction is 0 at the axis's start and 1 at its end. */
double pwr_axis_value_at(const struct pwr_axis *axis, double fraction);
double pwr_axis_fraction_of(const struct pwr_axis *axis, double value);
