/* The parts of a viewer. Only the file that a part names writes to it. Times are microseconds. */
#pragma once

#include "codec/scene/contents.h"
#include "server/viewer/flow_control.h"
#include "server/viewer/kept_values.h"
#include "server/viewer/mask_batch.h"
#include "server/viewer/plan.h"
#include "server/viewer/tile_state.h"
#include "server/viewer/viewer.h"

/* What it has asked for: request.c. */
struct pwr_viewer_request {
    struct pwr_plan_params params; /* its scale is 0 until the first viewport */
    struct pwr_axis_basis basis_x, basis_y;
    uint32_t sequence;
    uint64_t version; /* rises with each viewport and each change of settings */
    int64_t moved_at;
    bool greeted, snapshot, stats, outline, hidden;
    bool resumed; /* it still shows the picture of an earlier connection */
};

/* What is under its pointer: input.c. */
struct pwr_viewer_input {
    Pwr__Hit hit; /* owns its texts */
    bool hit_changed, withheld;
    bool has_pointer; /* no leave has followed its last pointer event, which these describe */
    uint32_t pointer_id;
    double x, y;
    struct pwr_pick_source picks;
    uint64_t told_view; /* a digest of the last view that producers heard, or 0 */
    bool repeats_view;  /* the present producer may have missed that */
};

/* Its last query of each kind, until the answer is sent: text.c. */
struct pwr_viewer_text {
    struct pwr_text_access access;
    struct pwr_text_query *queries[PWR_QUERY_KIND_COUNT];
    bool answered[PWR_QUERY_KIND_COUNT];
};

/* The tiles that it wants of its target: tile_queue.c. */
struct pwr_tile_queue {
    struct pwr_plan_params params; /* copied from the request, at most once a frame */
    uint32_t sequence;             /* likewise */
    uint64_t request_version;      /* likewise; 0 if they must be copied again */
    uint64_t generation;           /* counts those copies */
    uint64_t signature;            /* of the plan; 0 if it has none */
    int64_t planned_at;
    int64_t bind_at;         /* when to choose the slots' tiles again */
    GPtrArray *slots;        /* of the plan, most urgent first */
    GPtrArray *missing;      /* those of them that are yet to be sent */
    bool has_checker_imaged; /* a visible tile will come again with its images */
    bool has_previews;       /* a visible tile will be refined, once things stop moving */
};

/* The last frame that it was sent: send.c. */
struct pwr_viewer_frame {
    uint64_t serial, layout, tag; /* of its tree; 0 before the first frame */
    uint32_t commit;
    float commit_millis;
    uint64_t completed_generation; /* the queue's, if the frame said that it was complete */
};

/* The pages and the outline that it was sent: contents.c. */
struct pwr_viewer_contents {
    struct pwr_contents_mark pages, items;
    bool has_outline;
};

/* An update that is built, and waits for a worker to compress its masks: send.c. */
struct pwr_viewer_outbox {
    struct pwr_update *update; /* NULL if there is none */
    struct pwr_mask_request masks;
};

/* When it is refreshed and woken: viewer.c. */
struct pwr_viewer_schedule {
    GList link, dirty_link; /* in the group's lists; the second has no `data` while it idles */
    int64_t refresh_at;
    void (*wake)(void *user);
    void *user;
    int64_t progress_at; /* when it last read or acknowledged something */
    bool woken;          /* and it has not asked for its update yet */
    bool stalled;        /* it has made no progress for the stall timeout */
};

/* The first fields are viewer.c's. */
struct pwr_viewer {
    struct pwr_viewer_group *group;
    uint32_t id;
    enum pwr_viewer_state state;
    struct pwr_error *failure; /* for FAILED */
    const struct pwr_tree *target;
    uint64_t min_serial; /* the group's last one when it joined */
    size_t charge;       /* to the viewers' budget */
    int64_t present_at;  /* since when it has had a target */

    struct pwr_viewer_schedule schedule;
    struct pwr_viewer_request request;
    struct pwr_viewer_input input;
    struct pwr_viewer_text text;
    struct pwr_tile_queue queue;
    struct pwr_viewer_frame frame;
    struct pwr_viewer_contents contents;
    struct pwr_viewer_outbox outbox;
    struct pwr_tile_state tiles;
    struct pwr_flow_control flow;
};

/* The events that viewer.c handles. Progress means reading or acknowledging an update. */
void pwr_viewer_did_change(struct pwr_viewer *viewer);
void pwr_viewer_refresh_soon(struct pwr_viewer *viewer); /* even if its picture is up to date */
void pwr_viewer_did_progress(struct pwr_viewer *viewer);
void pwr_viewer_did_activate(struct pwr_viewer *viewer);
/* Returns the error to fill in, which keeps its first cause. */
struct pwr_error *pwr_viewer_did_fail(struct pwr_viewer *viewer);

/* Brings its charge up to date, for a plan with that many more slots. If that fails, so does it. */
bool pwr_viewer_update_charge(struct pwr_viewer *viewer, size_t new_slots);

/* request.c. A limit of 0 takes its default. */
void pwr_viewer_apply_limits(struct pwr_viewer *viewer, const Pwr__ViewerSettings *settings);

/* input.c */
bool pwr_viewer_handle_events(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                              struct pwr_error *error);
/* For a viewer that is hidden or gone, whose browser sends no leave of its own. */
void pwr_viewer_leave(struct pwr_viewer *viewer);
/* Tells the producer of a view that has come to rest. Returns when to call it again. */
int64_t pwr_viewer_report_view(struct pwr_viewer *viewer, int64_t now);
void pwr_viewer_send_hit(struct pwr_viewer *viewer, struct pwr_update *update);

/* contents.c */
bool pwr_viewer_owes_contents(const struct pwr_viewer *viewer);
void pwr_viewer_send_contents(struct pwr_viewer *viewer, struct pwr_update *update);

/* text.c */
bool pwr_viewer_handle_text_requests(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                                     struct pwr_error *error);
/* The memory of the answers that wait to be sent; 0 if there are none. */
size_t pwr_viewer_answer_bytes(const struct pwr_viewer *viewer);
void pwr_viewer_send_answers(struct pwr_viewer *viewer, struct pwr_update *update);
void pwr_viewer_drop_queries(struct pwr_viewer *viewer);

/* tile_queue.c. The first plans for the target, and returns when to do so again. */
int64_t pwr_tile_queue_refresh(struct pwr_viewer *viewer, bool has_new_target, int64_t now);
void pwr_tile_queue_clear(struct pwr_viewer *viewer);
void pwr_tile_queue_did_send(struct pwr_tile_queue *queue, bool visible_preview);
void pwr_tile_queue_did_decode_image(struct pwr_tile_queue *queue);

/* send.c. Build an update only if there is one. It is NULL if it must wait for its masks. */
bool pwr_viewer_has_update(const struct pwr_viewer *viewer);
const Pwr__ViewUpdate *pwr_viewer_build_update(struct pwr_viewer *viewer);
void pwr_viewer_outbox_finish(struct pwr_viewer_outbox *outbox);

/* True if a tile may follow `extra` more bytes. A snapshot has no next viewport to make way for. */
bool pwr_viewer_may_send(const struct pwr_viewer *viewer, size_t extra, bool urgent);
