/*
 * One paint op as a value: what the writer takes, the reader gives and the record builder consumes.
 * An op borrows everything that it points to. docs/reference/paint-ops.md has the bytes.
 */
#pragma once

#include "codec/paint/model/record.h"

/* These numbers travel on the wire. The first 28 are Chromium's ops, in its order. */
enum pwr_op_type {
    PWR_OP_ANNOTATE,
    PWR_OP_CLIP_PATH,
    PWR_OP_CLIP_RECT,
    PWR_OP_CLIP_RRECT,
    PWR_OP_CONCAT,
    PWR_OP_CUSTOM_DATA,
    PWR_OP_DRAW_COLOR,
    PWR_OP_DRAW_DRRECT,
    PWR_OP_DRAW_IMAGE,
    PWR_OP_DRAW_IMAGE_RECT,
    PWR_OP_DRAW_IRECT,
    PWR_OP_DRAW_LINE,
    PWR_OP_DRAW_OVAL,
    PWR_OP_DRAW_PATH,
    PWR_OP_DRAW_RECORD,
    PWR_OP_DRAW_RECT,
    PWR_OP_DRAW_RRECT,
    PWR_OP_DRAW_SKOTTIE,
    PWR_OP_DRAW_TEXT_BLOB,
    PWR_OP_NOOP,
    PWR_OP_RESTORE,
    PWR_OP_ROTATE,
    PWR_OP_SAVE,
    PWR_OP_SAVE_LAYER,
    PWR_OP_SAVE_LAYER_ALPHA,
    PWR_OP_SCALE,
    PWR_OP_SET_MATRIX,
    PWR_OP_TRANSLATE,
    PWR_OP_DRAW_ARC,
    PWR_OP_DRAW_VERTICES,
    PWR_OP_DRAW_INSTANCES,
    PWR_OP_SET_ZOOM_RANGE,
    PWR_OP_SAVE_PINNED,
    PWR_OP_DRAW_DENSITY,
    PWR_OP_DRAW_SERIES,
    PWR_OP_ANNOTATE_PATH,
    PWR_OP_TYPE_COUNT,
};

/* What an op can name by id. Each kind is a counted object. */
enum pwr_entry_kind {
    PWR_ENTRY_PATH,      /* paint cache: struct pwr_path */
    PWR_ENTRY_BLOB,      /* paint cache: struct pwr_text_blob */
    PWR_ENTRY_IMAGE,     /* transfer cache: struct pwr_image */
    PWR_ENTRY_SHADER,    /* transfer cache: struct pwr_shader, a gradient */
    PWR_ENTRY_ANIMATION, /* transfer cache: struct pwr_animation */
    PWR_ENTRY_MEMORY,    /* transfer cache: struct pwr_memory */
    PWR_ENTRY_POINTS,    /* transfer cache: struct pwr_points */
    PWR_ENTRY_SAMPLES,   /* transfer cache: struct pwr_series_chunk */
    PWR_ENTRY_TYPEFACE,  /* struct pwr_typeface */
    PWR_ENTRY_RECORD,    /* struct pwr_record */
};

/* How a path or a blob stands in an op. These numbers travel on the wire. */
enum pwr_inline_state {
    PWR_INLINE_EMPTY,    /* it has nothing in it, and nothing follows */
    PWR_INLINE_CACHED,   /* its id */
    PWR_INLINE_STORED,   /* its id and its data, which the server then keeps */
    PWR_INLINE_UNCACHED, /* its data, for this op only */
};

/* Raw memory, which can hold the arrays of DrawVertices and DrawInstances. */
struct pwr_memory {
    struct pwr_object object;
    size_t size;
    uint8_t bytes[];
};

/* Copies `bytes`. */
struct pwr_memory *pwr_memory_create(const void *bytes, size_t size);

/* Frames that a producer has recorded, each from the origin to `size`. */
struct pwr_animation {
    struct pwr_object object;
    struct pwr_point size; /* positive */
    uint32_t frame_count;  /* at least 1 */
    struct pwr_record_link frames[];
};

/* Copies `frames`, and counts their records. */
struct pwr_animation *pwr_animation_create(struct pwr_point size,
                                           const struct pwr_record_link *frames, uint32_t count);

enum pwr_vertex_mode {
    PWR_VERTICES_TRIANGLES,
    PWR_VERTICES_STRIP,
    PWR_VERTICES_FAN,
};

/* Rects may have their corners in any order, except an image's. A NULL path or blob is empty. */
struct pwr_op { // NOLINT(clang-analyzer-optin.performance.Padding): ordered for initialisers
    enum pwr_op_type type;

    /*
     * For SaveLayer, and every draw but DrawRecord and DrawSkottie. DrawColor fills the clip with
     * the whole paint, so it is also Skia's drawPaint.
     */
    struct pwr_paint paint;
    const struct pwr_image_filter *filter; /* may be NULL */
    struct pwr_shadow shadow;              /* of what the filter gives */

    union {
        struct pwr_matrix matrix; /* CONCAT; SET_MATRIX, from the start of this record */
        struct {
            double x, y;
        } vector;       /* SCALE, TRANSLATE */
        double degrees; /* ROTATE, clockwise */
        struct pwr_zoom_range
            zooms;          /* SET_ZOOM_RANGE: for the draws that follow, until a restore */
        struct pwr_pin pin; /* SAVE_PINNED, which a restore ends */
        struct {
            union {
                struct pwr_rect rect;
                struct pwr_rrect rrect;
                const struct pwr_path *path;
            };
            bool difference, antialias;
        } clip;
        struct {
            bool bounded;
            struct pwr_rect bounds;
            const struct pwr_image_filter *backdrop; /* SAVE_LAYER; may be NULL */
            float alpha;                             /* SAVE_LAYER_ALPHA, in 0..1 */
        } layer;
        struct {
            enum pwr_note_kind kind; /* ANNOTATE: LINK or TOOLTIP */
            struct pwr_rect rect;
            const char *text; /* ANNOTATE: UTF-8 */
            uint32_t id;      /* CUSTOM_DATA */
        } note;
        struct {
            const struct pwr_path *path;
            uint32_t id;                /* 0 for none */
            const char *link, *tooltip; /* UTF-8; NULL or empty for none */
        } region;                       /* ANNOTATE_PATH */
        struct pwr_rect rect;           /* DRAW_RECT, DRAW_OVAL */
        struct pwr_irect irect;         /* DRAW_IRECT */
        struct pwr_rrect rrect;         /* DRAW_RRECT */
        struct pwr_rrect rrects[2];     /* DRAW_DRRECT: outer, inner */
        struct pwr_point line[2];
        const struct pwr_path *path;
        struct {
            struct pwr_rect oval;
            float start, sweep; /* degrees, clockwise from the x axis */
            bool use_center;
        } arc;
        /* DRAW_IMAGE takes only `image`, `sampling` and the left and top of `destination`. */
        struct pwr_image_draw image;
        struct {
            const struct pwr_text_blob *blob;
            struct pwr_point origin;
        } text;
        struct pwr_record_link record;
        struct {
            const struct pwr_animation *animation;
            struct pwr_rect destination; /* the frame is fitted and centred in it */
            float t;                     /* 0..1 spans the frames */
        } skottie;
        struct {
            enum pwr_vertex_mode mode;
            struct pwr_vertices mesh;        /* with no `indices`, the vertices go in order */
            const struct pwr_memory *memory; /* NULL, or what all of the arrays point into */
        } vertices;
        struct {
            struct pwr_instances set;        /* any shape but EVERYTHING; `index` is ignored */
            const struct pwr_memory *memory; /* NULL, or what all of the arrays point into */
        } instances;
        struct pwr_density density;
        struct pwr_series series;
    };
};

/* Chromium's name for the op, such as "DrawRect". */
const char *pwr_op_name(enum pwr_op_type type);

/* "image", "text blob" and so on, for messages. */
const char *pwr_entry_kind_name(enum pwr_entry_kind kind);

/* Takes a 3 by 3 matrix, row by row. Refuses perspective by name. */
bool pwr_matrix_from_rows(const double rows[9], struct pwr_matrix *matrix, struct pwr_error *error);
