/* A real server on loopback, with producers and viewers. Any failure ends the program. */
#pragma once

#include <stdio.h>

#include "client/session/session.h"
#include "client/viewer/display.h"

void bench_check(const struct pwr_error *error);
void bench_require(bool condition, const char *complaint);

/* Milliseconds on the monotonic clock. */
double bench_now(void);

/* Sorts the values. */
double bench_quantile(double *values, size_t count, double fraction);

/* Runs the `paintwire` that lies beside this program, which it will not outlive. */
GPid bench_spawn(const char *const *arguments, int *log);

struct server {
    GPid pid;
    int port;
    char *state_directory; /* temporary */
    FILE *log;
};

struct server server_start(void);
void server_stop(struct server *server);

double server_cpu_milliseconds(const struct server *server);
double server_resident_bytes(const struct server *server);
double server_peak_bytes(const struct server *server);

struct publisher {
    struct pwr_link *link;
    struct pwr_producer *producer;
    paintwire_session *session; /* over the producer, for scenes that need no raw ops */
};

struct publisher publisher_connect(const struct server *server, const char *session);

/* Adds a layer to the session, on white. */
paintwire_canvas *publisher_add_canvas(struct publisher *publisher, double width, double height);

/* Commits the session, and does not wait. */
void publisher_commit(struct publisher *publisher);

/* Waits until the server has the scene. */
void publisher_close(struct publisher *publisher);

struct bench_viewer {
    struct pwr_link *link;
    struct pwr_display *display; /* NULL for one that acknowledges without decoding */
    uint32_t sequence;
    uint32_t commit; /* at which its viewport was last complete */
    size_t bytes;    /* of the updates received */
};

/* A viewer with a `tile_limit` of 1 gets no prepaint; 0 is the default. */
struct bench_viewer bench_viewer_connect(const struct server *server, const char *session,
                                         bool decode, uint32_t tile_limit);
void bench_viewer_close(struct bench_viewer *viewer);

void bench_viewer_set_view(struct bench_viewer *viewer, struct pwr_view view);

/* One request with this many pointer moves. */
void bench_viewer_point(struct bench_viewer *viewer, struct pwr_point at, size_t events);

/* Returns once the viewport is complete, at `commit` or later. */
void bench_viewer_await(struct bench_viewer *viewer, uint32_t commit);
