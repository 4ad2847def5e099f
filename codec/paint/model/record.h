/*
 * A validated record: paint ops resolved into draws that each know their matrix and clip. A layer
 * is a draw that holds a list of its own. Immutable, and shared by all workers.
 *
 * Bounds are in the record's units. They allow for strokes, blurs, filters, unbounded blends and
 * the clip, but not for what depends on the scale: antialiasing, hairlines, glyph snapping. The
 * raster adds device pixels for those, so bounds without area can still draw. What is in screen
 * units is left out of the bounds too, and counted in an outset: CSS pixels on every side.
 */
#pragma once

#include "codec/paint/data/plot.h"
#include "codec/paint/model/image_filter.h"
#include "codec/paint/model/index.h"
#include "codec/paint/model/paint.h"
#include "codec/paint/model/path.h"
#include "codec/paint/model/text.h"

struct pwr_clip {
    const struct pwr_clip *parent; /* NULL at the start of a list: a layer's own clip is outside */
    const struct pwr_matrix *matrix;
    struct pwr_shape shape; /* RECT, OVAL, RRECT or PATH */
    bool difference;
    bool antialias;
    uint32_t depth; /* the length of the chain, with this clip */
};

struct pwr_draw_list {
    const struct pwr_draw *draws;
    uint32_t count;
    const struct pwr_index *index; /* over `draws`; NULL for a list short enough to scan */
    struct pwr_rect bounds;
    uint16_t outset; /* the greatest among its draws */

    /* Draws, glyphs, triangles, instances and each 16 path verbs, with all nesting expanded. */
    uint64_t work;
    uint32_t depth;      /* layers, records and filters inside it, along the longest path */
    uint32_t clip_depth; /* the most clips over one draw, through layers and records */
    bool has_backdrop;   /* a backdrop filter, at any depth */
    bool has_text;       /* some glyphs, at any depth, say what they stand for */
    bool has_labels;     /* some pinned group, at any depth, has a priority */
    bool has_covers;     /* some rect, here or in a record, is cleared or has an opaque fill */
    bool erases;         /* some draw can lower the alpha of what the list is drawn over */
    bool follows_zoom;   /* its pixels depend on the zoom or the pixel ratio, not just the scale */
};

/* A draw shows while min <= zoom < max. A zeroed range is every zoom. */
struct pwr_zoom_range {
    float min;
    float max; /* 0 for no limit */
};

static inline bool pwr_zoom_range_is_all(struct pwr_zoom_range range)
{
    return range.min <= 0 && range.max == 0;
}

static inline bool pwr_zoom_range_contains(struct pwr_zoom_range range, double zoom)
{
    return (float)zoom >= range.min && (range.max == 0 || (float)zoom < range.max);
}

struct pwr_image_draw {
    const struct pwr_image *image;
    struct pwr_rect source;      /* texels; within the image and not empty */
    struct pwr_rect destination; /* not empty */
    struct pwr_sampling sampling;
    bool strict; /* never sample outside `source` */
};

/* Cuts the source to the image, and the destination with it. False if nothing is left. */
bool pwr_image_draw_fit(struct pwr_image_draw *draw);

/* The upright matrix that maps one rect, which is not empty, onto another. */
struct pwr_matrix pwr_matrix_between(struct pwr_rect from, struct pwr_rect to);

/* Triangles without antialiasing. Strips and fans arrive here as lists. */
struct pwr_vertices {
    uint32_t vertex_count, index_count;
    const struct pwr_point *positions;
    const struct pwr_point *texture; /* where each samples the paint's shader; may be NULL */
    const uint32_t *colors;          /* straight R, G, B, A bytes; may be NULL */
    const uint32_t *indices;         /* three for each triangle */
    enum pwr_blend_mode blend_mode;  /* of the shader, if there is one, onto the colours */
};

/* One for each instance, and an empty one is none. Instances may share one. Zeroed has none. */
struct pwr_tooltips {
    const uint32_t *starts; /* in `text`; each is 0 or follows a NUL */
    const char *text;       /* UTF-8 strings, each with its NUL */
    uint32_t size;
};

/* The same as drawing `shape` after translate(position) and scale(size), for each in turn. */
struct pwr_instances {
    struct pwr_shape shape;
    uint32_t count;
    bool screen_units; /* the shape is upright and in CSS pixels, about each position */
    const struct pwr_point *positions;
    const float *sizes;     /* not negative; may be NULL */
    const uint32_t *colors; /* straight R, G, B, A bytes, for the paint's; may be NULL */
    const uint32_t *ids;    /* for picking, where 0 is none; may be NULL */
    struct pwr_tooltips tooltips;
    const struct pwr_index *index; /* in the draw's units; NULL if there are few */
};

/*
 * Drawn in isolation, then through `filter`, then through the draw's paint: its alpha, then its
 * colour filter, then its blend mode. The matrices of its draws still map to the record's units.
 */
struct pwr_layer_draw {
    struct pwr_draw_list list;
    const struct pwr_image_filter *filter;   /* may be NULL */
    const struct pwr_image_filter *backdrop; /* if set, the layer starts as its filtered backdrop */
    bool bounded;
    struct pwr_rect bounds; /* in the draw's units; if `bounded`, it cuts the unfiltered content */
};

/* Where a pinned group lies, and how it ranks if it is a label. */
struct pwr_pin {
    double x, y;   /* in the draw's units */
    bool is_label; /* it gives way to the labels of higher priority in its layer */
    float priority;
};

/*
 * Drawn upright and in CSS pixels about a point, straight onto what is there. The draw's paint is
 * the default one. The bounds, matrices and clips of its own draws are in those pixels.
 */
struct pwr_pinned_draw {
    struct pwr_draw_list list;
    struct pwr_pin pin;
};

/*
 * A record numbers its labels from 0 in drawing order, with those of the records that it nests.
 * Whatever is inside a pinned group has no number, and shows whenever that group does.
 */
#define PWR_NO_LABEL UINT32_MAX

enum __attribute__((packed)) pwr_draw_kind {
    PWR_DRAW_SHAPE,
    PWR_DRAW_IMAGE,
    PWR_DRAW_TEXT,
    PWR_DRAW_VERTICES,
    PWR_DRAW_INSTANCES,
    PWR_DRAW_DENSITY,
    PWR_DRAW_SERIES,
    PWR_DRAW_RECORD, /* straight onto what is there, with no isolation */
    PWR_DRAW_LAYER,
    PWR_DRAW_PINNED,
};

/* Shadows and image filters on single ops have become further draws and layers. */
struct pwr_draw {
    struct pwr_rect bounds;
    enum pwr_draw_kind kind;
    bool has_zooms; /* see pwr_draw_zooms */
    uint16_t outset;
    uint32_t fill_pixel; /* if not 0, all that the paint says: an antialiased fill, source-over */
    const struct pwr_matrix *matrix; /* invertible; from the draw's units to the record's */
    const struct pwr_clip *clip;     /* may be NULL; shared by the draws under it */
    const struct pwr_paint *paint;   /* NULL for RECORD */
    union {
        struct pwr_shape shape;
        const struct pwr_image_draw *image;
        struct {
            const struct pwr_text_blob *blob;
            struct pwr_point origin;
        } text;
        const struct pwr_vertices *vertices;
        const struct pwr_instances *instances;
        const struct pwr_density *density;
        struct pwr_series series;
        const struct pwr_layer_draw *layer;
        struct {
            union {
                const struct pwr_record *record;
                const struct pwr_pinned_draw *pinned;
            };
            uint32_t label; /* the number of a PINNED draw, or of a RECORD's first label */
        };
    };
};

struct pwr_image_use {
    const struct pwr_image *image;
    struct pwr_rect bounds; /* of the draws that sample it */
};

struct pwr_record {
    struct pwr_object object;
    struct pwr_draw_list list;
    const struct pwr_image_use *images; /* each once, wherever and however deeply it is used */
    uint32_t image_count;
    uint32_t label_count;
    struct pwr_record_storage *storage;
    const void *source; /* a counted object, or NULL: what a session made the record from */
};

/* Few draws have a range of zooms, so it is kept behind their matrix, and costs the rest nothing.
 */
struct pwr_ranged_matrix {
    struct pwr_matrix matrix;
    struct pwr_zoom_range zooms;
};

static inline struct pwr_zoom_range pwr_draw_zooms(const struct pwr_draw *draw)
{
    return draw->has_zooms ? ((const struct pwr_ranged_matrix *)draw->matrix)->zooms
                           : (struct pwr_zoom_range){0};
}

/* The list that a RECORD, a LAYER or a PINNED draw holds, or else NULL. */
static inline const struct pwr_draw_list *pwr_draw_inner_list(const struct pwr_draw *draw)
{
    return draw->kind == PWR_DRAW_RECORD   ? &draw->record->list
           : draw->kind == PWR_DRAW_LAYER  ? &draw->layer->list
           : draw->kind == PWR_DRAW_PINNED ? &draw->pinned->list
                                           : NULL;
}

/* True only if the two give the same pixels. They may belong to different records. */
bool pwr_draw_equal(const struct pwr_draw *a, const struct pwr_draw *b);

/* The same, but blind to an inner list, so that a comparison can descend. */
bool pwr_draw_equal_outside(const struct pwr_draw *a, const struct pwr_draw *b);

enum pwr_note_kind {
    PWR_NOTE_LINK,
    PWR_NOTE_TOOLTIP,
    PWR_NOTE_CURSOR,
    PWR_NOTE_WHEEL,
    PWR_NOTE_CUSTOM_DATA,
};

/* What Annotate, AnnotatePath or CustomData says about part of a record. It draws nothing. */
struct pwr_note {
    enum pwr_note_kind kind;
    uint32_t id;      /* CUSTOM_DATA */
    const char *text; /* the others: UTF-8, owned by the record */
};

/*
 * What is charged for the record and for the objects that its draws hold. It skips the objects in
 * the set `counted`, and adds to that those which it could meet again.
 */
size_t pwr_record_bytes(const struct pwr_record *record, GHashTable *counted);

/* How much more than that it was charged at most, while it was being built. */
size_t pwr_record_working_bytes(const struct pwr_record *record);
