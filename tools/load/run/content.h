/*
 * What producers send, when they send it, and what it should look like. Any number of producers
 * share one; each kind starts with this struct.
 */
#pragma once

#include "codec/protocol/link.h"
#include "server/session/hub.h"
#include "tools/load/run/run.h"

/* A producer's place in its stream, which lasts over its connections. */
struct cursor {
    const struct stream *stream;
    struct pwr_link *link;
    uint32_t commit; /* the last that it has come to */
    int64_t until;   /* when to leave the connection */
    bool has_opened;
};

struct content {
    GArray *times;    /* of int64_t: the commits of one lap, from its start; may be empty */
    int64_t lap_time; /* laps follow each other to the end of the run */
    double width, height;

    /* Draws references with the native back end. Once it is made, only the checker uses it. */
    struct pwr_hub *hub;

    /* Commits what is due, and goes on. Returns true when it is time for a new connection. */
    bool (*produce)(const struct content *content, struct cursor *cursor, struct pwr_error *error);

    /* A scene of the hub's, borrowed until the next call. NULL if there is none to compare with. */
    const struct pwr_scene *(*reference)(struct content *content, uint32_t seed, uint32_t commit,
                                         struct pwr_error *error);

    void (*finish)(struct content *content);
};

struct content *content_create(const struct settings *settings, struct pwr_error *error);
void content_destroy(struct content *content);

/* A producer's link to the hub's one session, and that session once a producer has joined it. */
struct pwr_link *content_connect(const struct content *content);
const struct pwr_session *content_session(const struct content *content);

/* For `produce`: the server has applied a scene. */
void cursor_note_opening(struct cursor *cursor);

/* The kinds. Each copies `base`, and returns what is to be destroyed even if it sets `error`. */
struct content *drawn_content_create(const struct content *base, const struct settings *settings,
                                     struct pwr_error *error);
struct content *replay_content_create(const struct content *base, const struct settings *settings,
                                      struct pwr_error *error);
