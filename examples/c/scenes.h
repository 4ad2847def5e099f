/* The demo's scenes. Each draws with the pen's producer, and leaves any failure in the pen. */
#pragma once

#include "client/drawing/pen.h"

bool draw_plot(struct pen *pen);
bool draw_gasket(struct pen *pen);

/* Where the last viewer to move had its pointer, in scene units. */
struct pointer {
    struct pwr_point position;
    bool paused; /* a click turns this on and off */
};

/* The producer's `input` callback. */
void follow_pointer(void *pointer, const Paintwire__InputEvent *event);

/* Commits frames until that fails. */
void run_dashboard(struct pen *pen, const struct pointer *pointer);
