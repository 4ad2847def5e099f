/* Line plots in SVG, whose axes start at 0. The page's style sheet gives their colours. */
#pragma once

#include <glib.h>

enum {
    PLOT_MAX_LINES = 2
};

struct plot_point {
    double x;
    double y[PLOT_MAX_LINES]; /* NAN leaves a gap */
};

/* Its texts are markup. */
struct plot {
    const char *title, *x_label;
    const char *names[PLOT_MAX_LINES]; /* the first may be NULL if it is the only line */
    double target;                     /* drawn across it, unless 0 */
    const char *const *x_names;        /* of the whole numbers from 0, in place of numbers */
};

/* Appends a figure. Takes over `points`, which hold struct plot_point in the order of x. */
void plot_append(GString *page, const struct plot *plot, GArray *points);
