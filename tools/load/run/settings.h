/* What the user asked for. Immutable once read. Times are microseconds, as in the whole harness. */
#pragma once

#include "client/transport/address.h"
#include "server/program/arguments.h"

enum {
    VIEWPORT_WIDTH = 1280,
    VIEWPORT_HEIGHT = 800,
};

struct scenario {
    const char *name;
    const struct drawing *drawing; /* NULL for the user's input */
    double rate;                   /* commits a second by default; 0 if it cannot be chosen */
    int viewers;                   /* by default */
    bool zooms;
    bool has_session_each; /* every viewer has a producer of its own */
    bool churns;
    bool has_slow_viewers;
};

struct settings {
    const struct scenario *scenario;
    struct pwr_address address;
    const char *input, *json, *html; /* borrowed; may be NULL */
    int viewers, max_viewers;
    int checkers; /* viewers that decode */
    int threads;  /* for the other viewers */
    double rate;
    int64_t duration;
    int64_t timeout; /* for the start, and for the last frames */
    int64_t target;  /* for the 99th percentile; 0 for none */
    bool ramps, exact, allows_loss;
};

extern const struct pwr_usage load_usage;

/* Borrows from `arguments`. Finish the address even if this fails. */
bool settings_read(struct settings *settings, const struct pwr_arguments *arguments,
                   struct pwr_error *error);
