/* Plays a recording as a producer would: it sends the envelopes, and answers the server's misses.
 */
#pragma once

#include "codec/protocol/recording.h"

struct pwr_play_params {
    const struct pwr_recording *recording;
    struct pwr_link *link;
    const char *token; /* may be NULL */
    bool paced;        /* keep the recorded times, rather than go as fast as the server does */

    /* May be NULL. Called now and then, with a fraction that grows to 1. */
    void (*progress)(void *context, double fraction);
    void *context;
};

/* Shakes hands, and returns once the server has the whole scene. */
bool pwr_play(const struct pwr_play_params *params, struct pwr_error *error);
