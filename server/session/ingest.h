/*
 * Takes one producer's commands into a session. It queues envelopes, runs the interpreter on a
 * worker, starts the decodes, and hands scenes to the session and replies to the producer. Service
 * thread only.
 *
 * The session owns it, so that what a producer sent before it hung up still takes effect.
 */
#pragma once

#include "codec/protocol/message.h"
#include "server/access/grant.h"

struct pwr_ingest;
struct pwr_session;

/* The producer's connection. None of these may call back in. */
struct pwr_ingest_peer {
    void (*send)(void *user, GBytes *envelope); /* borrowed */
    bool (*is_congested)(void *user);           /* so that no more replies should be made */
    void (*has_room)(void *user);               /* pwr_ingest_is_full has turned false */
    void (*fail)(void *user, const struct pwr_error *error); /* the ingest is then gone */
    void *user;
    const struct pwr_grant *grant; /* copied; says whose mailboxes it may import */
    bool restarts;                 /* BUDGET refuses its commands, but does not end the ingest */
    bool removes;                  /* it has come to remove the scene, and not to draw */
    bool hears_views;
};

/* Becomes the session's producer, in place of any other. */
struct pwr_ingest *pwr_ingest_create(struct pwr_session *session,
                                     const struct pwr_ingest_peer *peer);

/* Takes over a ClientEnvelope with commands. */
void pwr_ingest_add(struct pwr_ingest *ingest, struct pwr_unpacked *envelope);

/* The producer has heard that its commands were refused. False if they were not. */
bool pwr_ingest_restart(struct pwr_ingest *ingest);

/* True while the caller should stop reading from the producer. */
bool pwr_ingest_is_full(const struct pwr_ingest *ingest);

/* True while an image that may be in the scene has yet to be decoded. */
bool pwr_ingest_has_unchecked_images(const struct pwr_ingest *ingest);

/* Call when the peer is no longer congested. */
void pwr_ingest_resume(struct pwr_ingest *ingest);

/* Passes a viewer's event on, unless the producer is too far behind with its reading. */
void pwr_ingest_forward(struct pwr_ingest *ingest, const Pwr__InputEvent *event);

/* The producer has gone. The ingest ends once it has worked off its queue. */
void pwr_ingest_detach(struct pwr_ingest *ingest);

/* Takes no more envelopes. Once it has worked off its queue, it ends and tells the producer why. */
void pwr_ingest_drain(struct pwr_ingest *ingest, const struct pwr_error *reason);

/* Ends it now, and tells the producer why. */
void pwr_ingest_abort(struct pwr_ingest *ingest, const struct pwr_error *error);
