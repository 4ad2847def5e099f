/*
 * The inside of a compositor and its viewers.
 *
 * Each viewer has a target tree, which is pending until its required tiles have been sent, and is
 * then activated by one frame. Only after that does the viewer move on to the newest tree.
 */
#pragma once

#include "server/compositor/tile_manager.h"
#include "server/viewer/flow_control.h"
#include "server/viewer/plan.h"

/* A counted object, which its tasks keep alive. */
struct pwr_compositor {
    struct pwr_object object;
    struct pwr_compositor_params params;
    struct pwr_tile_manager *manager; /* NULL once it is destroyed */
    GQueue viewers;
    GQueue busy; /* those that a pump looks at, so that idle ones cost nothing */
    uint32_t last_viewer_id;

    uint64_t serial; /* of the last scene set */
    struct pwr_tree *newest;
    struct pwr_tree *comparing; /* with `newest`, on a worker */
    struct pwr_tree *waiting;   /* for that to end; a later scene replaces it */
    bool find_damage;

    struct pwr_task compare, pump, timer;
    int64_t timer_due;
};

/* Times are monotonic microseconds. */
struct pwr_viewer {
    struct pwr_compositor *compositor;
    GList link;
    GList busy_link; /* `data` is NULL while it rests */
    int64_t refresh_at;
    void (*wake)(void *user);
    void *user;
    bool withholds_input;

    /* What it has asked for. */
    struct pwr_plan_params asked;
    uint32_t id;
    uint32_t asked_sequence;
    int64_t moved_at;
    bool asked_anew;
    bool greeted, snapshot, stats, hidden;
    bool resumed; /* it still shows the picture of an earlier connection */

    /* What is being done about it. */
    const struct pwr_tree *target;
    uint64_t min_serial; /* nothing older than the last commit before it joined */
    int64_t present_at;  /* since when it has had a target */
    struct pwr_plan_params planned;
    uint64_t plan, signature; /* the signature is 0 if it has no plan */
    int64_t planned_at;
    int64_t bind_at;                /* when the choice of tiles needs another look */
    GPtrArray *slots;               /* of the plan, most urgent first */
    GPtrArray *missing;             /* those of them that are yet to be sent */
    struct pwr_object *plan_charge; /* for the slots of its largest plan; may be NULL */
    struct pwr_error *failure;      /* NULL unless what it wants cannot be shown */
    uint32_t planned_sequence;
    bool has_checker_imaged; /* a visible tile will come again with its images */
    bool has_previews;       /* a visible one will be refined, once things have come to rest */

    /* What it has been told. */
    struct pwr_tile_state tiles;
    struct pwr_flow_control window;
    uint64_t shown_serial, shown_layout, shown_tag;
    uint32_t shown_commit;
    float commit_millis;
    int64_t progress_at;   /* when it last read or acknowledged something */
    GArray *unknown_tiles; /* that it kept over a reconnect, to be released */
    Pwr__Hit hit;          /* owns its texts */
    bool hit_changed, has_returns, told_complete;
    bool woken;   /* and it has not asked for its update yet */
    bool stalled; /* it has been too long about that, or about an acknowledgement */
};

/* Has the viewers and the manager brought up to date, once, in a later drain. */
void pwr_compositor_request_pump(struct pwr_compositor *compositor);

/* Has pumps look at the viewer, or pass it by. */
void pwr_viewer_stir(struct pwr_viewer *viewer);
void pwr_viewer_rest(struct pwr_viewer *viewer);

static inline bool pwr_viewer_is_pending(const struct pwr_viewer *viewer)
{
    return viewer->target && viewer->target->serial != viewer->shown_serial;
}

/* True if a tile may follow `extra` more bytes. A snapshot has no next viewport to make way for. */
static inline bool pwr_viewer_may_send(const struct pwr_viewer *viewer, size_t extra, bool urgent)
{
    return pwr_flow_control_has_room(&viewer->window, extra) &&
           (viewer->snapshot || pwr_flow_control_has_short_queue(&viewer->window, extra, urgent));
}

/* Brings its target, its plan and its choice of tiles up to date. Returns when to do so again. */
int64_t pwr_viewer_refresh(struct pwr_viewer *viewer, int64_t now);

/* Gives up on it. Returns the error to fill in, which keeps its first cause. */
struct pwr_error *pwr_viewer_fail(struct pwr_viewer *viewer);

/* Lets go of every tile that it wants. */
void pwr_viewer_drop_plan(struct pwr_viewer *viewer);

/* It has read or acknowledged something. */
void pwr_viewer_note_progress(struct pwr_viewer *viewer);

bool pwr_viewer_has_update(const struct pwr_viewer *viewer);
