/* Axes to and from their message, which commits and layouts share. */
#pragma once

#include "codec/axes/axes.h"
#include "codec/base/error.h"
#include "codec/protocol/viewing.pb-c.h"

/* `wire` may be NULL. The error names the field, as in "axes.x.domain". */
bool pwr_axes_read(struct pwr_axes *axes, const Pwr__Axes *wire, struct pwr_error *error);

struct pwr_axes_message {
    struct pwr_axes copy; /* for the labels */
    Pwr__Axis x, y;
    Pwr__Axes__Frame frame;
    Pwr__Axes axes;
};

/* Returns `wire`, or NULL if the frame has no size. */
Pwr__Axes__Frame *pwr_axes_describe_frame(struct pwr_axes_box frame, Pwr__Axes__Frame *wire);

/* The message, which lies wholly in `storage`, or NULL if the axes are not present. */
Pwr__Axes *pwr_axes_describe(const struct pwr_axes *axes, struct pwr_axes_message *storage);
