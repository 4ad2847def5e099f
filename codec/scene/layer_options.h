/* What a commit says of a layer for viewers: its place in the window, and its name. */
#pragma once

#include <stdbool.h>

#define PWR_LAYER_MAX_NAME_BYTES 127

/* These numbers travel on the wire. After NONE, they go row by row. */
enum pwr_anchor {
    PWR_ANCHOR_NONE,
    PWR_ANCHOR_TOP_LEFT,
    PWR_ANCHOR_TOP,
    PWR_ANCHOR_TOP_RIGHT,
    PWR_ANCHOR_LEFT,
    PWR_ANCHOR_CENTER,
    PWR_ANCHOR_RIGHT,
    PWR_ANCHOR_BOTTOM_LEFT,
    PWR_ANCHOR_BOTTOM,
    PWR_ANCHOR_BOTTOM_RIGHT,
    PWR_ANCHOR_COUNT,
};

struct pwr_layer_options {
    /* With an anchor, the translation is a margin in CSS pixels, and the scale counts those too. */
    enum pwr_anchor anchor;
    bool hidden;                             /* unless a view chooses to show its name */
    char name[PWR_LAYER_MAX_NAME_BYTES + 1]; /* UTF-8; may be empty */
};
