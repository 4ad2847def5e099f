/*
 * A canvas that is drawn as an image is a nested record under a rect clip, its frame. A rect or an
 * image that ends on the frame would have that edge antialiased twice, and canvases that abut would
 * show dark seams. So such a draw bleeds past the frame, and only the clip makes the edge.
 */
#pragma once

#include "raster/prepare/walk.h"

/* The frame of the record that the scope's current draw nests, in that record's units. */
struct pwr_box pwr_frame_of_nested(const struct pwr_scope *scope);

/* A copy of a draw, which points into this struct. */
struct pwr_bled_draw {
    struct pwr_draw draw;
    struct pwr_image_draw image;
};

/* The scope's current draw; or, if that bleeds, a larger one in `storage`. */
const struct pwr_draw *pwr_bleed(const struct pwr_scope *scope, struct pwr_bled_draw *storage);

/* A zeroed frame is none. */
static inline bool pwr_has_frame(const struct pwr_scope *scope)
{
    return scope->frame.left < scope->frame.right;
}
