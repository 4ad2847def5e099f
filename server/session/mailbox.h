/*
 * A session's output, under a name that cannot be guessed, for other sessions to draw as an image.
 * It keeps the newest frame, and the last few that have sync points. Service thread only.
 */
#pragma once

#include "server/interpreter/interpreter.h"

/* A counted object. */
struct pwr_mailbox {
    struct pwr_object object;
    char *name;
    char *owner;  /* the session's name */
    char *family; /* that, up to its first dot */
    const struct pwr_scene *newest;
    struct pwr_frame frames[PWR_MAILBOX_FRAMES]; /* the newest first */
    GPtrArray *imports; /* the mailboxes that this session's producer has drawn from */
    GHookList waiters;  /* called after each new frame */
};

struct pwr_mailbox *pwr_mailbox_create(const char *session_name);

/* A sync point of 0 is none. */
void pwr_mailbox_post(struct pwr_mailbox *mailbox, struct pwr_frame frame);

/* A new producer counts its sync points afresh. */
void pwr_mailbox_forget_sync_points(struct pwr_mailbox *mailbox);

/* Gives up its oldest frame, unless that has its last sync point. Returns false if it cannot. */
bool pwr_mailbox_drop_oldest_frame(struct pwr_mailbox *mailbox);

/* Notes that `importer` draws from `exporter`, unless that would close a cycle. */
bool pwr_mailbox_link(struct pwr_mailbox *importer, struct pwr_mailbox *exporter,
                      struct pwr_error *error);
void pwr_mailbox_unlink_all(struct pwr_mailbox *importer);

/*
 * The frame of that sync point, or the newest for 0; borrowed. NULL without an error means that it
 * is still to come.
 */
const struct pwr_scene *pwr_mailbox_frame(const struct pwr_mailbox *mailbox, uint64_t sync_point,
                                          struct pwr_error *error);
