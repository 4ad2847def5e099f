/*
 * A compositor with its viewers, and no sockets. Unless it is given threads, tasks run one at a
 * time on the test's own, so that their order is fixed.
 */
#pragma once

#include "client/viewer/display.h"
#include "server/compositor/compositor.h"
#include "tests/support/sketch.h"
#include "tests/support/test.h"

struct stage_params {
    int threads;
    struct pwr_tile_limits limits, server_limits;
    int64_t patience_microseconds;
    bool tiny_strikes;
    struct pwr_backend *backend; /* which it takes over; NULL for the native one */
    struct pwr_budget *budget;   /* borrowed; may be NULL */
    struct stage *beside;        /* another session of the same server; destroy it last */
};

struct stage {
    struct stage_params params;
    struct pwr_backend *backend;
    struct pwr_task_graph *graph;
    struct pwr_tile_context context;
    struct pwr_compositor *compositor;
    GPtrArray *guests;
    GPtrArray *scenes;     /* by commit, from 1 */
    Pwr__InputEvent event; /* the last one for the producer, without its texts */
};

/* One quad, as it arrived. */
struct arrival {
    uint32_t layer_id;
    double scale;
    Pwr__Quad quad;
};

struct guest {
    struct stage *stage;
    struct pwr_viewer *viewer;
    struct pwr_display *display;
    struct pwr_view view;
    uint32_t sequence; /* of its last viewport */
    uint32_t epoch;
    bool woken;
    bool silent;       /* it reads, but acknowledges nothing */
    bool check_frames; /* fail unless each frame gives exactly the picture of its commit */

    size_t tiles, deltas, frames, bytes, mask_bytes;
    GArray *arrivals; /* of struct arrival */
    GArray *tile_ids; /* of uint32_t */
    char *hit;        /* "tooltip|link|custom data|clicked" */
};

struct stage *stage_create(const struct stage_params *params);
void stage_destroy(struct stage *stage);

/* Takes over the reference. Returns the scene. */
const struct pwr_scene *stage_commit(struct stage *stage, struct pwr_scene *scene);

/* A copy of the last scene committed, to edit. */
struct pwr_scene *stage_edit(const struct stage *stage);

/* Runs one task and passes the updates on. False if there was nothing to do. */
bool stage_step(struct stage *stage);

/* Steps until there is nothing more to do, timers included. */
void stage_settle(struct stage *stage);

struct pwr_compositor_counters stage_counters(const struct stage *stage);

/* The pixels of an export. The caller frees them. */
uint32_t *stage_render(struct stage *stage, const struct pwr_scene *scene, struct pwr_view view);

/* `settings` may be NULL. */
struct guest *stage_join(struct stage *stage, const Pwr__ViewerSettings *settings);
void guest_leave(struct guest *guest);

/* A new connection for the same display. */
void guest_reconnect(struct guest *guest, const Pwr__ViewerSettings *settings);

/* Fails the test if the request is refused. */
void guest_send(struct guest *guest, const Pwr__ViewRequest *request);

/* Sets the guest's view, and returns a viewport to adjust and send with guest_ask. */
Pwr__Viewport guest_aim(struct guest *guest, struct pwr_view view);
void guest_ask(struct guest *guest, Pwr__Viewport viewport);

/* Asks for a view at scale 1. */
void guest_look(struct guest *guest, int64_t left, int64_t top, int32_t width, int32_t height);

void guest_acknowledge(struct guest *guest);
bool guest_is_complete(const struct guest *guest);

/* Steps until the guest's viewport is complete at the last commit. */
void guest_await(struct guest *guest);

/* Fails unless the guest shows exactly what an export of the commit that it names gives. */
void guest_assert_picture(struct guest *guest);

void assert_same_pixels(const uint32_t *actual, const uint32_t *expected, struct pwr_view view);
