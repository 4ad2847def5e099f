/* One viewer, over all of its connections. Only on its loop's thread. */
#pragma once

#include "client/transport/dialer.h"
#include "server/loop/loop.h"
#include "tools/load/run/run.h"

struct viewer;

struct viewer_params {
    const struct stream *stream;
    struct pwr_loop *loop;
    struct pwr_dialer *dialer;
    int index;
    int64_t join_at;
    bool decodes; /* and has its pixels checked; the others only acknowledge */
};

struct viewer *viewer_create(const struct viewer_params *params);

/* One that has not shown all that was scheduled counts as an error. */
void viewer_destroy(struct viewer *viewer);

/* Does what is due. Call it when the run's clock has been set. */
void viewer_advance(struct viewer *viewer);
