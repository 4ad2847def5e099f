/*
 * One session's child compositor: scenes and viewers' requests in, frames and tiles out. It knows
 * no sockets. Service thread only; its work runs on the task graph, which must be drained.
 */
#pragma once

#include "codec/protocol/viewing.pb-c.h"
#include "codec/scene/scene.h"
#include "server/tiles/engine.h"

struct pwr_compositor;
struct pwr_viewer;

struct pwr_compositor_params {
    struct pwr_tile_context context;
    struct pwr_tile_limits limits; /* for this session */

    /* A viewer that reads nothing for this long stops pinning tiles and scenes. 0 for 5 seconds. */
    int64_t stall_timeout_microseconds;

    /* An event for the producer, with the server's fields filled in. May be NULL. */
    void (*input)(void *user, const Pwr__InputEvent *event);
    void *user;
};

struct pwr_compositor_counters {
    uint64_t plans;      /* times that a viewer's priorities were worked out */
    uint64_t rasterized; /* tiles, whole or in part */
    uint64_t partial;    /* of those, only where they were damaged */
    uint64_t appended;   /* of those, only the draws that were added */
    uint64_t encoded;
    uint64_t encode_nanoseconds; /* of processor time, on tiles and masks */
    uint64_t cancelled;
    uint64_t evicted;
    uint64_t hits, misses; /* a viewer wanted a tile that was there or coming, or else a new one */
    uint64_t tiles_sent, bytes_sent, frames_sent;
    size_t tiles, bytes; /* held now */
    size_t viewers;
};

struct pwr_compositor *pwr_compositor_create(const struct pwr_compositor_params *params);

/* Remove its viewers first. Its tasks are cancelled, and need not be waited for. */
void pwr_compositor_destroy(struct pwr_compositor *compositor);

/* Retains `scene`, whose layers have distinct ids. `commit` is passed on in frames. */
void pwr_compositor_set_scene(struct pwr_compositor *compositor, const struct pwr_scene *scene,
                              uint32_t commit);

struct pwr_compositor_counters pwr_compositor_counters(const struct pwr_compositor *compositor);

/*
 * `wake` says that pwr_viewer_next_update has something. It should only note that, as by asking
 * to be told when the socket is writable, and not call back in.
 */
struct pwr_viewer *pwr_compositor_add_viewer(struct pwr_compositor *compositor,
                                             void (*wake)(void *user), void *user);
void pwr_viewer_remove(struct pwr_viewer *viewer);

/* Its events still find tooltips and links, but are not passed to `input`. */
void pwr_viewer_withhold_input(struct pwr_viewer *viewer);

/* Returns false if the request breaks a rule or a limit; the viewer should then be removed. */
bool pwr_viewer_handle_request(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                               struct pwr_error *error);

/* After a wake: returns false if what the viewer wants cannot be drawn. It should then go. */
bool pwr_viewer_check(const struct pwr_viewer *viewer, struct pwr_error *error);

/*
 * Call when the socket can take a message, and again until it returns NULL: there is then nothing
 * to send, or too much is unacknowledged. The update counts as sent. Pack it at once, since it
 * lasts only until the next call into any compositor. Its tiles are compressed already.
 */
const Pwr__ViewUpdate *pwr_viewer_next_update(struct pwr_viewer *viewer);
