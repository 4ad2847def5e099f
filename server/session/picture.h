/*
 * Draws the image that a producer's commands wait for: one of its own records, or a frame from
 * another session's mailbox, which may be still to come. Service thread only.
 */
#pragma once

#include "server/session/interpreter.h"
#include "server/session/session.h"

struct pwr_picture_params {
    struct pwr_session *session;               /* does the work, and pays for the image */
    const struct pwr_picture_request *request; /* borrowed until it ends */

    /* Called once, never before the start has returned. It takes over `image`, unless NULL. */
    void (*done)(void *user, const struct pwr_image *image, const struct pwr_error *error);
    void *user;

    const struct pwr_grant *grant; /* of the importer; borrowed likewise */
};

struct pwr_picture;

struct pwr_picture *pwr_picture_start(const struct pwr_picture_params *params,
                                      struct pwr_error *error);

/* Only before `done`, which is then never called. */
void pwr_picture_cancel(struct pwr_picture *picture);
