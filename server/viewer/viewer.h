/*
 * The server's side of one viewer: requests in, updates out. It knows neither sockets nor the
 * compositor, which drives it through its group. Service thread only.
 *
 * As in cc, a viewer has one target tree. That is pending until its required tiles have been sent,
 * and is then activated by one frame. Only after that does the viewer move on to the newest tree.
 *
 *   From       Event                                                             To
 *   WAITING    it has a viewport, and the group has a tree                       PENDING
 *   PENDING    its required tiles have been sent, and then the frame             ACTIVE
 *   ACTIVE     there is a newer tree, its link has room, and it is no snapshot   PENDING
 *   any        its page is hidden, or it reads nothing for the stall timeout     SUSPENDED
 *   SUSPENDED  it is visible, and reads again                                    PENDING or ACTIVE
 *   any        a producer needs the memory of its target, which is old           WAITING
 *   any        memory is short for it, or a visible tile cannot be drawn         FAILED, for good
 */
#pragma once

#include "codec/protocol/viewing.pb-c.h"
#include "server/picking/picker.h"
#include "server/text/service.h"
#include "server/tiles/image_decodes.h"

enum pwr_viewer_state {
    PWR_VIEWER_WAITING,
    PWR_VIEWER_PENDING,
    PWR_VIEWER_ACTIVE,
    PWR_VIEWER_SUSPENDED, /* it pins no tiles, and no tree unless it takes a snapshot */
    PWR_VIEWER_FAILED,
};

struct pwr_slot;

/* What viewers ask of the compositor. */
struct pwr_viewer_client {
    /* Something has changed, so the group should be refreshed soon, but not from this call. */
    void (*needs_prepare_tiles)(void *user);
    /* One viewer lacks these slots, most urgent first. Returns false if one cannot be drawn. */
    bool (*demand_tiles)(void *user, const GPtrArray *missing, const struct pwr_tree *tree,
                         bool slow_link);
    /* The slot's tile is ready, and waits for a rounded preview. It may be under way already. */
    void (*demand_preview)(void *user, const struct pwr_slot *slot);
    void (*did_receive_input)(void *user, const Pwr__InputEvent *event);
};

/* The viewers of one session. Its owner fills in the first fields, which it borrows. */
struct pwr_viewer_group {
    const struct pwr_viewer_client *client;
    void *user;
    const struct pwr_tile_context *context;
    struct pwr_tile_store *store;
    struct pwr_image_decodes *decodes;
    struct pwr_text_service *text;
    struct pwr_picker *picker; /* which calls pwr_viewer_group_did_pick */
    int64_t stall_timeout;     /* microseconds */
    uint64_t last_serial; /* of the last scene set; a viewer that joins is shown nothing older */
    uint64_t min_serial;  /* nor is any viewer shown a tree older than this */
    const struct pwr_tree *newest; /* the last tree whose damage is known; may be NULL */

    GQueue viewers;
    GQueue dirty; /* only these are refreshed, so that idle viewers cost nothing */
    uint32_t last_id;
    bool reports_views;
};

/* The owner's events: it has replaced `newest`, or an image has been decoded. */
void pwr_viewer_group_did_commit(struct pwr_viewer_group *group);
void pwr_viewer_group_did_decode_image(struct pwr_viewer_group *group);
void pwr_viewer_group_did_pick(void *user, struct pwr_pick *pick); /* `user` is the group */

/* Whether views that come to rest become input events. Each call with true repeats them all. */
void pwr_viewer_group_report_views(struct pwr_viewer_group *group, bool reports);

/*
 * Makes the viewers that hold the oldest tree let go of it, unless that is the newest, and returns
 * whether there were any. They keep their picture, and move on. A snapshot cannot, and fails.
 */
bool pwr_viewer_group_release_old_tree(struct pwr_viewer_group *group, bool snapshots_too);

bool pwr_viewer_group_has_target(const struct pwr_viewer_group *group, const struct pwr_tree *tree);

/* Updates each dirty viewer's state and demands its tiles. Returns when to do so again. */
int64_t pwr_viewer_group_refresh(struct pwr_viewer_group *group, int64_t now);

/* Once those tiles are scheduled: wakes the viewers that have an update, and lets others idle. */
void pwr_viewer_group_notify(struct pwr_viewer_group *group, int64_t now);

/* Before pwr_viewer_create: fails if the viewers that the server has need the rest of their budget.
 */
bool pwr_viewer_check_room(const struct pwr_tile_engine *engine, struct pwr_error *error);

/*
 * `wake` says that pwr_viewer_next_update has something. It should only note that, as by asking
 * to be told when the socket is writable, and not call back in.
 */
struct pwr_viewer *pwr_viewer_create(struct pwr_viewer_group *group, void (*wake)(void *user),
                                     void *user);
void pwr_viewer_destroy(struct pwr_viewer *viewer);

/* Its events still find tooltips and links, but are not passed on. */
void pwr_viewer_withhold_input(struct pwr_viewer *viewer);

/* For its later searches and requests for text. */
void pwr_viewer_limit_text(struct pwr_viewer *viewer, struct pwr_text_access access);

/* Returns false if the request breaks a rule or a limit; the viewer should then be destroyed. */
bool pwr_viewer_handle_request(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                               struct pwr_error *error);

/* After a wake: returns false if the viewer has failed. It should then be destroyed. */
bool pwr_viewer_check(const struct pwr_viewer *viewer, struct pwr_error *error);

/*
 * Call when the socket can take a message, and again until it returns NULL: there is then nothing
 * to send, or too much is unacknowledged. The update counts as sent. Pack it at once, since it
 * lasts only until the next call into any compositor. Its tiles are compressed already.
 */
const Pwr__ViewUpdate *pwr_viewer_next_update(struct pwr_viewer *viewer);
