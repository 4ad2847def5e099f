/*
 * Draws a plot's axes in margins to its left and below it. The viewer and exported pictures both
 * do this, each with a painter of its own. Lengths are device pixels.
 */
#pragma once

#include <stdint.h>

#include "codec/axes/axes.h"

#define PWR_AXES_FONT_SIZE 12      /* CSS pixels */
#define PWR_AXES_PAPER 0xFFFFFFFFU /* what lies under a plot's background */

enum pwr_text_align {
    PWR_ALIGN_CENTER,
    PWR_ALIGN_RIGHT,
    PWR_ALIGN_UPWARD, /* centred, and turned to read from the bottom up */
};

/* Colours are opaque pixels. */
struct pwr_axes_painter {
    void (*fill)(void *user, double x, double y, double width, double height, uint32_t color);
    /* The point is on the baseline. Text that is wider than `max_width` is squeezed. */
    void (*write)(void *user, const char *text, double x, double y, enum pwr_text_align align,
                  double max_width, uint32_t color);
    void *user;
};

struct pwr_axes_frame {
    struct pwr_axes axes;  /* the part of them that shows */
    int32_t width, height; /* with the margins */
    double pixel_ratio;
    uint32_t background; /* the scene's, as a premultiplied pixel */
};

struct pwr_axes_margins {
    int32_t left, bottom;
};

/* They do not depend on the part that shows, so that a plot never shifts as it is zoomed. */
struct pwr_axes_margins pwr_axes_margins(const struct pwr_axes *axes, double pixel_ratio);

void pwr_axes_frame_draw(const struct pwr_axes_frame *frame,
                         const struct pwr_axes_painter *painter);
