/* The public session: canvases, and the connection or the producer that their commits go to. */
#pragma once

#include "client/canvas/canvas.h"
#include "client/session/producer_thread.h"

struct paintwire_session {
    struct pwr_drawing_host host;
    struct pwr_commit fields; /* of the next commit; it holds what they point to */
    struct pwr_axes axes;
    uint32_t last_canvas_id;
    bool has_committed;
    struct pwr_error failed_commit; /* why the last was not sent, if it was not */

    /* A session has a thread, or else sends on the caller's. */
    struct pwr_producer_thread *thread;
    struct pwr_sender sender;
    struct pwr_recording_file *file; /* may be NULL */

    pthread_mutex_t mutex; /* for changes to `canvases`, which the thread that takes events reads */
    GHashTable *canvases;  /* by their layers' ids */

    paintwire_event event;
    struct pwr_unpacked *event_message; /* that its strings point into */
};

/*
 * For the project's own tools, which manage their links themselves: a session that sends through
 * `producer`, which it borrows. It never reconnects, and has no events.
 */
paintwire_session *pwr_session_over_producer(struct pwr_producer *producer);
