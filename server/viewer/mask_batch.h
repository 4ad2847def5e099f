/*
 * Has a worker compress the masks that a viewer lacks. Viewers that lack the same ones at the same
 * time, as all do when a commit brings a new glyph, share the work. Service thread only.
 */
#pragma once

#include "server/tiles/store.h"

struct pwr_mask_batch;

/* One viewer's wait for a batch. Zero it and fill in the first fields. */
struct pwr_mask_request {
    void (*done)(void *user); /* `bytes` is set; not called from pwr_mask_request_start */
    void *user;
    GBytes *bytes; /* for the owner to take */

    struct pwr_mask_batch *batch;
    GList link;
};

/* Takes over `uploads`, an array of struct pwr_mask_upload, and retains their masks. */
void pwr_mask_request_start(struct pwr_mask_request *request, struct pwr_tile_store *store,
                            struct pwr_task_namespace *tasks, GArray *uploads, bool thorough);

/* Ends the wait, if there is one, and frees `bytes`. Call it before the store is finished. */
void pwr_mask_request_finish(struct pwr_mask_request *request);
