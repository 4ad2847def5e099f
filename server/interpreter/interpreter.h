/*
 * Carries out one producer's commands, in order. It touches nothing outside itself, so it runs on
 * any worker, one thread at a time, and leaves what it has to say in its outcome.
 *
 * A lock that has crossed a purge holds its command and all that follow. The interpreter still
 * takes payloads then, and picks the resent entries out of them.
 */
#pragma once

#include "codec/scene/view.h"
#include "server/interpreter/resource_table.h"

#define PWR_MAILBOX_FRAMES 8       /* that a mailbox keeps, and so that one run may commit */
#define PWR_MAILBOX_NAME_LENGTH 32 /* hexadecimal digits */

struct pwr_frame {
    const struct pwr_scene *scene;
    uint64_t sync_point;
    bool mailbox_only;
    size_t bytes;        /* about what the scene is charged, or more */
    guint images_before; /* how many of the outcome's images came before its commit */
};

enum pwr_interpreter_state {
    PWR_INTERPRETER_READY,
    PWR_INTERPRETER_HELD,        /* until the missing entries arrive */
    PWR_INTERPRETER_PAUSED,      /* until its outcome has been taken, since the replies are large */
    PWR_INTERPRETER_NEEDS_IMAGE, /* until pwr_interpreter_supply */
    PWR_INTERPRETER_SAVE,        /* until the next run, before which the owner stores the scene */
    PWR_INTERPRETER_REMOVE,      /* likewise, but the owner deletes it */
    PWR_INTERPRETER_FAILED,
};

/* An image that the server has to draw before the commands can go on. */
struct pwr_image_render_request {
    struct pwr_view view;
    const struct pwr_scene *scene;      /* of a rendered image, or else NULL */
    const Pwr__ImportedImage *imported; /* or else NULL */
    uint32_t entry_id;                  /* of an imported image */
};

/* The owner reads this between runs, and empties the containers. */
struct pwr_outcome {
    enum pwr_interpreter_state state;
    uint64_t commands;                         /* carried out so far */
    struct pwr_cache_counters paint, transfer; /* so far */
    uint64_t resends;                          /* of purged entries that were asked for, so far */
    GArray *frames;                            /* of struct pwr_frame, each with a reference */
    GArray *images; /* of struct pwr_new_image, which are yet to be decoded */
    char mailbox[PWR_MAILBOX_NAME_LENGTH + 1]; /* the name that the producer knows it by */
    GQueue replies;                            /* of GBytes: encoded ServerEnvelopes */
    struct pwr_image_render_request render;    /* for NEEDS_IMAGE */
    struct pwr_error error;                    /* for FAILED */
};

struct pwr_interpreter_params {
    const struct pwr_limits *limits; /* copied */
    struct pwr_budget *budget;       /* retained */
    const char *mailbox;             /* copied: the session's */
    size_t max_scene_bytes;          /* 0 for whatever the budget pays for */

    /* After a refusal, it carries on from what the producer's earlier commands had done. */
    bool has_committed;
    uint64_t sync_point;
};

/* What a session's budget needs for a scene of up to `scene_bytes` to arrive and be parsed. */
static inline size_t pwr_room_for_scene(size_t scene_bytes)
{
    return scene_bytes + scene_bytes / 4;
}

/* A counted object. */
struct pwr_interpreter;

struct pwr_interpreter *pwr_interpreter_create(const struct pwr_interpreter_params *params);

struct pwr_outcome *pwr_interpreter_outcome(struct pwr_interpreter *interpreter);

/*
 * Goes on as far as it can, and takes from `envelopes` (of struct pwr_unpacked, each with
 * commands) as it needs. Between commands it calls `keep_going`, and stops if that is false.
 */
void pwr_interpreter_run(struct pwr_interpreter *interpreter, GQueue *envelopes,
                         bool (*keep_going)(void *user), void *user);

/* Takes over the image that answers the render request. */
void pwr_interpreter_supply(struct pwr_interpreter *interpreter, const struct pwr_image *image);
