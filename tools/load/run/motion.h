/*
 * Where one viewer looks. In a scene larger than its viewport, it makes a gesture every two seconds
 * and rests in between, whether or not the picture has kept up.
 */
#pragma once

#include "client/viewer/display.h"
#include "tools/load/run/run.h"

struct pose {
    double x, y; /* of the middle, in scene units */
    double zoom; /* the scale's logarithm to base 2 */
};

struct motion {
    const struct run *run;
    GRand *random; /* borrowed */
    struct pose from, to;
    int step;         /* of the gesture under way; 0 at rest */
    int64_t offset;   /* of the next gesture, or of this one, from the run's start */
    int64_t begun_at; /* of this one */
    struct pwr_view view;
};

void motion_init(struct motion *motion, const struct run *run, GRand *random);

/* When the next step is due, or NEVER. */
int64_t motion_due(const struct motion *motion);
void motion_step(struct motion *motion);

static inline bool motion_is_at_rest(const struct motion *motion)
{
    return motion->step == 0;
}

Pwr__Viewport motion_viewport(const struct motion *motion, uint32_t sequence);
