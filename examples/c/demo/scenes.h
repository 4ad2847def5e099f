/* The demo's scenes. Each leaves any failure in `graphics`. */
#pragma once

#include "client/drawing/graphics.h"

bool draw_plot(struct pwr_graphics *graphics);
bool draw_gasket(struct pwr_graphics *graphics);

/* Where the last viewer to move had its pointer, in scene units. */
struct pointer {
    struct pwr_point position;
    uint32_t viewer_id;   /* whose it is */
    int64_t paused_until; /* monotonic microseconds */
};

/* The producer's `input` callback. */
void follow_pointer(void *pointer, const Pwr__InputEvent *event);

/* Commits frames until that fails. */
void run_dashboard(struct pwr_graphics *graphics, const struct pointer *pointer);
