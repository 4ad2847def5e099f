/*
 * The C producer: turns ops and commits into envelopes, and runs the producer's side of the paint
 * cache, the transfer cache and the typefaces. One thread at a time.
 *
 * An object is recognised by its serial, so reuse the same path, blob, image, shader or typeface to
 * send it once. The producer retains what it may need to send again, and deletes the server's copy
 * after the caller has released its own. Of a typeface it sends only the glyphs that blobs use.
 *
 * The first failure sticks: later calls do nothing, and those that take an `error` repeat it. Only
 * PWR_ERROR_BUDGET can be cleared, with pwr_producer_restart.
 */
#pragma once

#include "client/producer/identity.h"
#include "codec/paint/model/image.h"
#include "codec/paint/model/paint.h"
#include "codec/protocol/limits.h"
#include "codec/protocol/link.h"
#include "codec/scene/layer_options.h"

struct pwr_axes;
struct pwr_contents;
struct pwr_op;
struct pwr_producer;

struct pwr_producer_params {
    struct pwr_link *link; /* borrowed */
    const char *token;     /* may be NULL */
    bool compress;         /* worth it unless the link stays in this process */
    bool skips_noise; /* with `compress`: leaves alone what would hardly shrink, as suits a disk */

    /* A viewer's event, during any call. It must not call the producer. May be NULL. */
    void (*input)(void *user, const Pwr__InputEvent *event);
    void *user;
    bool hears_views; /* `input` also gets VIEW and VIEW_END */

    /* Keeps paths and blobs that have one holder out of the paint cache, as they cannot recur. */
    bool caches_shared_only;

    /*
     * For a reader that gives the records ids of its own: each chunk lists where its ids are, and
     * paths, blobs and gradients are written in their ops.
     */
    bool relocatable;

    /* For a file, which announces none; NULL for the defaults. */
    const struct pwr_limits *limits;

    /* Keeps the scene off the server's disk. It lasts until the server unloads it. */
    bool never_store;

    /* It is for pwr_producer_remove, as any producer that it displaces is told. */
    bool removes;

    /* For a producer that connects again by itself. Borrowed for the call; may be NULL. */
    struct pwr_producer_identity *identity;
};

/* Shakes hands. */
struct pwr_producer *pwr_producer_create(const struct pwr_producer_params *params,
                                         struct pwr_error *error);
void pwr_producer_destroy(struct pwr_producer *producer);

/*
 * After PWR_ERROR_BUDGET, so that the caller can draw something smaller. The session keeps the last
 * scene that it accepted, which pwr_producer_finish would store. All records are gone, open or
 * not, and so are rendered and imported images. Other objects are sent again as they are used.
 * After any other failure, this repeats the error.
 */
bool pwr_producer_restart(struct pwr_producer *producer, struct pwr_error *error);

/* Those that the server announced. */
const struct pwr_limits *pwr_producer_limits(const struct pwr_producer *producer);

/* Returns the new record's id. Any number of records may be open at once. */
uint32_t pwr_producer_begin_record(struct pwr_producer *producer);

/* The same, with an id of the caller's choice, which is greater than any before. */
void pwr_producer_begin_record_as(struct pwr_producer *producer, uint32_t record);

/* Borrows `op` for the call. A record that it names must have ended. False after any failure. */
bool pwr_producer_write(struct pwr_producer *producer, uint32_t record, const struct pwr_op *op);

/* Whole ops in their wire form, which use no ids but those of records. */
bool pwr_producer_write_encoded(struct pwr_producer *producer, uint32_t record, GBytes *ops);

/* The same, but among other ops, and in chunks that they share. */
bool pwr_producer_append(struct pwr_producer *producer, uint32_t record, const void *ops,
                         size_t size);

void pwr_producer_end_record(struct pwr_producer *producer, uint32_t record);

/* Gives up the id. Layers and records that already use the record keep it. */
void pwr_producer_delete_record(struct pwr_producer *producer, uint32_t record);

/* A point p of the layer lies at `translation + scale p` in the scene. */
struct pwr_commit_layer {
    uint32_t id; /* the caller's choice; the same layer keeps it from commit to commit */
    float width, height;
    double translation_x, translation_y;
    double scale;
    struct pwr_rect clip; /* layer units */
    float opacity;
    bool fixed;
    struct pwr_layer_options options;
    size_t record_count;
    const uint32_t *records; /* back to front */
};

#define PWR_COMMIT_LAYER_DEFAULT                                                                   \
    ((struct pwr_commit_layer){.scale = 1, .clip = PWR_RECT_EVERYTHING, .opacity = 1})

struct pwr_commit {
    size_t layer_count;
    const struct pwr_commit_layer *layers; /* back to front */
    double width, height;                  /* both 0 for the union of the layers */
    struct pwr_color background;
    uint64_t sync_point; /* if not 0, importers of the mailbox can name this frame */
    uint64_t tag;        /* comes to viewers in the frames that show it */
    const struct pwr_contents
        *contents;               /* pages and the outline, or NULL: codec/scene/contents.h */
    const struct pwr_axes *axes; /* may be NULL: codec/axes/axes.h */
};

/*
 * Sends everything so far, without waiting for the server's answer. Call pwr_producer_wait before
 * a pause, since the server may need a purged entry again to show this commit.
 */
bool pwr_producer_commit(struct pwr_producer *producer, const struct pwr_commit *commit,
                         struct pwr_error *error);

/* Sends everything so far, and handles what the server has said, without waiting for more. */
bool pwr_producer_poll(struct pwr_producer *producer, struct pwr_error *error);

/* Commits and waits get rising numbers: the last one sent, and the last that has taken effect. */
uint64_t pwr_producer_last_request(const struct pwr_producer *producer);
uint64_t pwr_producer_acknowledged(const struct pwr_producer *producer);

/* Returns once the server has applied everything so far. */
bool pwr_producer_wait(struct pwr_producer *producer, struct pwr_error *error);

/*
 * Says that the last commit is the complete scene, and returns once the server has stored it. Fails
 * if there are records but there has been no commit, since nothing would be stored.
 */
bool pwr_producer_finish(struct pwr_producer *producer, struct pwr_error *error);

/* Returns once the server has deleted the session's scene, and its stored file. */
bool pwr_producer_remove(struct pwr_producer *producer, struct pwr_error *error);

/* For a producer that expects a long pause: frees the server's paint cache. */
void pwr_producer_clear_paint_cache(struct pwr_producer *producer);

/* A window onto records or onto a scene, from their origin. */
struct pwr_image_window {
    int32_t width, height; /* pixels */
    double scale;          /* pixels per unit */
};

/*
 * Has the server draw `records` into an image. The caller releases the result, which has no pixels
 * here and stands for the image in this producer's ops.
 */
struct pwr_image *pwr_producer_render_image(struct pwr_producer *producer, const uint32_t *records,
                                            size_t count, struct pwr_image_window window);

/* The same for another session's frame; 0 means its newest. Later commands wait for that frame. */
struct pwr_image *pwr_producer_import_image(struct pwr_producer *producer, const char *mailbox,
                                            uint64_t sync_point, struct pwr_image_window window);

/* Waits for the premultiplied pixels of any image, as the server has them. */
GBytes *pwr_producer_read_image(struct pwr_producer *producer, const struct pwr_image *image,
                                struct pwr_error *error);

/* Waits for the name under which others can import this session. The caller frees it. */
char *pwr_producer_export_mailbox(struct pwr_producer *producer, struct pwr_error *error);

/* Returns false, and sets `error`, if anything has failed. */
bool pwr_producer_check(const struct pwr_producer *producer, struct pwr_error *error);
