/* Where an axis has its ticks, and what they say. Lengths are CSS pixels. */
#pragma once

#include "codec/axes/axes.h"
#include "codec/axes/text.h"

#define PWR_AXIS_CHARACTER_WIDTH 7 /* enough for a digit of the axes' font */

struct pwr_tick_params {
    const struct pwr_axis *axis; /* the part of it that shows */
    double length;
    bool is_vertical;

    /* Called in the order of their values. A minor tick has no label. */
    void (*add)(void *user, double value, const struct pwr_axis_text *label);
    void *user;
};

/* Adds to `note` what the labels leave out, such as the date of times, if there is anything. */
void pwr_ticks_find(const struct pwr_tick_params *params, struct pwr_axis_text *note);

/* The value at `fraction` of the way along, with the digits that a pixel can tell apart. */
void pwr_ticks_read_out(const struct pwr_axis *axis, double length, double fraction,
                        struct pwr_axis_text *label);
