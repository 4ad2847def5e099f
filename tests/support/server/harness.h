/*
 * A compositor with its viewers, and no sockets. Unless it is given threads, tasks run one at a
 * time on the test's own, so that their order is fixed.
 */
#pragma once

#include "client/viewer/display.h"
#include "server/compositor/compositor.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

struct harness_params {
    int threads;
    struct pwr_tile_limits limits, server_limits;
    size_t viewer_bytes;
    int64_t stall_timeout;
    bool tiny_strikes;
    struct pwr_backend *backend; /* which it takes over; NULL for the native one */
    struct pwr_budget *budget;   /* borrowed; may be NULL */
    struct harness *beside;      /* another session of the same server; destroy it last */
};

struct harness {
    struct harness_params params;
    struct pwr_backend *backend;
    struct pwr_task_graph *graph;
    struct pwr_tile_context context;
    struct pwr_compositor *compositor;
    GPtrArray *viewers;
    GPtrArray *scenes;     /* by commit, from 1 */
    Pwr__InputEvent event; /* the last one for the producer, without its texts */
};

/* One quad, as it arrived. */
struct arrival {
    uint32_t layer_id;
    double scale;
    Pwr__Quad quad;
};

struct test_viewer {
    struct harness *harness;
    struct pwr_viewer *server_side;
    struct pwr_display *display;
    struct pwr_view view;
    uint32_t sequence; /* of its last viewport */
    uint32_t epoch;
    bool woken;
    bool silent;       /* it reads, but acknowledges nothing */
    bool check_frames; /* fail unless each frame gives exactly the picture of its commit */

    size_t updates, acknowledgements, tiles, deltas, frames, bytes, mask_bytes;
    GArray *arrivals; /* of struct arrival */
    GArray *tile_ids; /* of uint32_t */
    char *hit;        /* "tooltip|link|custom data|clicked" */
};

struct harness *harness_create(const struct harness_params *params);
void harness_destroy(struct harness *harness);

/* Takes over the reference. Returns the scene. */
const struct pwr_scene *harness_commit(struct harness *harness, struct pwr_scene *scene);

/* A copy of the last scene committed, to edit. */
struct pwr_scene *harness_edit(const struct harness *harness);

/* Runs one task and passes the updates on. False if there was nothing to do. */
bool harness_step(struct harness *harness);

/* Steps until there is nothing more to do, timers included. */
void harness_run_until_idle(struct harness *harness);

struct pwr_tile_counters harness_counters(const struct harness *harness);

/* The pixels of an export. The caller frees them. */
uint32_t *export_pixels(struct pwr_tile_context context, const struct pwr_scene *scene,
                        struct pwr_view view);
uint32_t *harness_render(struct harness *harness, const struct pwr_scene *scene,
                         struct pwr_view view);

/* `settings` may be NULL. */
struct test_viewer *harness_add_viewer(struct harness *harness,
                                       const Pwr__ViewerSettings *settings);
void viewer_disconnect(struct test_viewer *viewer);

/* A new connection for the same display. */
void viewer_reconnect(struct test_viewer *viewer, const Pwr__ViewerSettings *settings);

/* Fails the test if the request is refused. */
void viewer_send(struct test_viewer *viewer, const Pwr__ViewRequest *request);

/* Sets the viewer's view, and returns a viewport to adjust and send with viewer_send_viewport. */
Pwr__Viewport viewer_set_view(struct test_viewer *viewer, struct pwr_view view);
void viewer_send_viewport(struct test_viewer *viewer, Pwr__Viewport viewport);

/* Asks for a view at scale 1. */
void viewer_show_rect(struct test_viewer *viewer, int64_t left, int64_t top, int32_t width,
                      int32_t height);

void viewer_acknowledge(struct test_viewer *viewer);
bool viewer_is_complete(const struct test_viewer *viewer);

/* Steps until the viewer's viewport is complete at the last commit. */
void viewer_await(struct test_viewer *viewer);

/* Fails unless the viewer shows exactly what an export of the commit that it names gives. */
void viewer_assert_picture(struct test_viewer *viewer);

void assert_same_pixels(const uint32_t *actual, const uint32_t *expected, struct pwr_view view);
