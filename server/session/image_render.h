/*
 * Draws the image that a producer's commands wait for: one of its own records, or a frame from
 * another session's mailbox, which may be still to come. Service thread only.
 */
#pragma once

#include "server/interpreter/interpreter.h"
#include "server/session/session.h"

struct pwr_image_render_params {
    struct pwr_session *session;                    /* does the work, and pays for the image */
    const struct pwr_image_render_request *request; /* borrowed until it ends */

    /*
     * Called once, never before the start has returned. It takes over `image`, unless NULL. It gets
     * both a transparent image and an error for a resumed import whose frame is gone.
     */
    void (*done)(void *user, const struct pwr_image *image, const struct pwr_error *error);
    void *user;

    const struct pwr_grant *grant; /* of the importer; borrowed likewise */
};

struct pwr_image_render;

struct pwr_image_render *pwr_image_render_start(const struct pwr_image_render_params *params,
                                                struct pwr_error *error);

/* Only before `done`, which is then never called. */
void pwr_image_render_cancel(struct pwr_image_render *render);
