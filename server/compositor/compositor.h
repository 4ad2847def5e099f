/*
 * One session's child compositor: it turns scenes into trees, and has the tile manager make
 * the tiles that its viewers lack. Service thread only; its work runs on the task graph.
 */
#pragma once

#include "server/viewer/viewer.h"

struct pwr_compositor;

struct pwr_compositor_params {
    struct pwr_tile_context context;
    struct pwr_tile_limits limits; /* for this session */

    /* A viewer that reads nothing for this many microseconds is suspended. 0 for 5 seconds. */
    int64_t stall_timeout;

    /* An event for the producer, with the server's fields filled in. May be NULL. */
    void (*input)(void *user, const Pwr__InputEvent *event);
    void *user;
};

struct pwr_compositor *pwr_compositor_create(const struct pwr_compositor_params *params);

/* Destroy its viewers first. Its tasks are cancelled, and need not be waited for. */
void pwr_compositor_destroy(struct pwr_compositor *compositor);

/* Retains `scene`, whose layers have distinct ids. `commit` is passed on in frames. */
void pwr_compositor_set_scene(struct pwr_compositor *compositor, const struct pwr_scene *scene,
                              uint32_t commit);

/* Makes its scene an old one, with none to follow. Viewers keep their pictures until the next. */
void pwr_compositor_drop_scene(struct pwr_compositor *compositor);

/*
 * Starts to let go of the oldest scene that it holds besides the newest, whose viewers then skip
 * ahead. Returns false once it holds no such scene, or only for snapshots that are to be spared.
 */
bool pwr_compositor_release_old_tree(struct pwr_compositor *compositor, bool snapshots_too);

struct pwr_tile_counters pwr_compositor_counters(const struct pwr_compositor *compositor);

/* Answers queries about the text of the last scene that was set. */
struct pwr_text_service *pwr_compositor_text(const struct pwr_compositor *compositor);

/* For pwr_viewer_create. */
struct pwr_viewer_group *pwr_compositor_viewers(struct pwr_compositor *compositor);
