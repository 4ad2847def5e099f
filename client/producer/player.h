/* Plays a recording as a producer would: it sends the envelopes, and answers cache misses. */
#pragma once

#include "client/producer/identity.h"
#include "codec/protocol/recording.h"

struct pwr_play_params {
    const struct pwr_recording *recording;
    struct pwr_link *link;
    const char *token; /* may be NULL */
    bool paced;        /* keep the recorded times, rather than go as fast as the server does */
    int64_t start;     /* if paced: the monotonic microsecond of its time 0, or 0 for now */

    /*
     * May be NULL. Sees each command when its time has come, and may change it. Returning false
     * ends the recording before that command. The finish that ends every play comes here too.
     */
    bool (*edit)(void *context, Pwr__Command *command, uint64_t microseconds);

    /* May be NULL. Called now and then, with a fraction that grows to 1. */
    void (*progress)(void *context, double fraction);
    void *context;

    /* As in struct pwr_producer_params. */
    bool never_store;
    struct pwr_producer_identity *identity;
};

/* Shakes hands, and returns once the server has the whole scene. Fails if there is none. */
bool pwr_play(const struct pwr_play_params *params, struct pwr_error *error);
