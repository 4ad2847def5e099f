/*
 * libpaintwire draws into a session of a Paintwire server, or into a .pwr recording.
 *
 *     paintwire_session *session = paintwire_connect("ws://127.0.0.1:7878/s/hello", NULL);
 *     paintwire_canvas *canvas = paintwire_canvas_create(session, 800, 600);
 *     paintwire_set_fill_color(canvas, 0x2563EBFF);
 *     paintwire_fill_rect(canvas, 100, 100, 400, 300);
 *     paintwire_commit(session);
 *     if (paintwire_close(session) != PAINTWIRE_OK)
 *         fprintf(stderr, "%s\n", paintwire_error_message());
 *
 * Drawing follows HTML's Canvas 2D: y points down, angles are radians and clockwise, and there are
 * a current path, a fill style, a stroke style and a stack of saved states. Strings are UTF-8.
 * A colour is 0xRRGGBBAA, in sRGB and not premultiplied.
 *
 * Errors. A call that fails returns a status other than PAINTWIRE_OK, or NULL, and changes nothing.
 * paintwire_error_message() then names the cause. A NULL handle is such a failure, never a crash.
 * There is no need to check each call on a canvas, because the next commit repeats the first error.
 * As in Canvas, a shape or a path segment with a coordinate that is not finite is left out.
 *
 * Ownership. No call keeps a pointer to the caller's memory. Paths, images, patterns and fonts are
 * immutable, belong to no session, and may be released while drawing still uses them.
 *
 * Threads. Use a session and its canvases from one thread at a time; the calls that any thread may
 * make say so. Each connection has a thread of its own, which sends, answers pings and reconnects.
 * A child of fork() cannot use its parent's connections.
 */
#ifndef PAINTWIRE_H
#define PAINTWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct paintwire_session paintwire_session;
typedef struct paintwire_canvas paintwire_canvas;
typedef struct paintwire_path paintwire_path;
typedef struct paintwire_image paintwire_image;
typedef struct paintwire_pattern paintwire_pattern;
typedef struct paintwire_font paintwire_font;

/* ---- Errors ---- */

/* The numbers below 100 are the protocol's. None ever changes. */
typedef enum paintwire_status {
    PAINTWIRE_OK = 0,
    PAINTWIRE_ERROR_MALFORMED = 1,   /* an address, a file or a message breaks its format */
    PAINTWIRE_ERROR_UNSUPPORTED = 2, /* the server, or a recording, lacks the feature */
    PAINTWIRE_ERROR_LIMIT = 3,       /* past one of the server's limits */
    PAINTWIRE_ERROR_BUDGET = 4,      /* the scene does not fit the server's memory */
    PAINTWIRE_ERROR_UNKNOWN_ID = 5,
    PAINTWIRE_ERROR_PROTOCOL = 6,
    PAINTWIRE_ERROR_REPLACED = 7, /* a newer producer took the session */
    PAINTWIRE_ERROR_TIMEOUT = 8,
    PAINTWIRE_ERROR_NOT_FOUND = 9,
    PAINTWIRE_ERROR_SYSTEM = 10,          /* a file or a socket failed */
    PAINTWIRE_ERROR_UNAUTHENTICATED = 11, /* the token is missing, is not genuine or has expired */
    PAINTWIRE_ERROR_FORBIDDEN = 12,       /* the token does not allow it */
    PAINTWIRE_ERROR_DRAINING = 13,        /* the server is shutting down */
    PAINTWIRE_ERROR_ARGUMENT = 100,       /* the call itself was wrong */
    PAINTWIRE_PENDING = 101,              /* no error: a wait ended before there was a result */
} paintwire_status;

/* The last failure on this thread. The sentence lasts until the next failure on this thread. */
paintwire_status paintwire_error_code(void);
const char *paintwire_error_message(void);

/* The library's version, such as "0.1.0". */
const char *paintwire_version(void);

/* ---- Plain values ---- */

/* Maps (x, y) to (a x + c y + e, b x + d y + f). */
typedef struct paintwire_matrix {
    double a, b, c, d, e, f;
} paintwire_matrix;

typedef struct paintwire_rect {
    double x, y, width, height;
} paintwire_rect;

/* The type of an array's elements, in the machine's byte order. They need not be aligned. */
typedef enum paintwire_type {
    PAINTWIRE_F64,
    PAINTWIRE_F32,
    PAINTWIRE_I64, /* INT64_MIN reads as NaN, since it is the missing time of NumPy and pandas */
    PAINTWIRE_I32,
    PAINTWIRE_I16,
    PAINTWIRE_I8,
    PAINTWIRE_U64,
    PAINTWIRE_U32, /* as a colour, 0xRRGGBBAA */
    PAINTWIRE_U16,
    PAINTWIRE_U8,
    PAINTWIRE_RGBA_U8,  /* a colour: red, green, blue and alpha, side by side */
    PAINTWIRE_RGBA_F32, /* the same, each from 0 to 1 */
    PAINTWIRE_RGBA_F64,
} paintwire_type;

/*
 * A view of the caller's memory: a plain array, a field of an array of structs, or a column of a
 * table. Zeroed means absent. A number is read as (element - origin) * scale, in double precision,
 * so data needs no copy to bring it into the canvas's units.
 */
typedef struct paintwire_array {
    const void *data; /* the first element */
    size_t count;
    paintwire_type type;
    ptrdiff_t stride; /* bytes from one element to the next, maybe negative; 0 for no gaps */
    double origin;
    double scale; /* 0 stands for 1 */
} paintwire_array;

/* ---- Sessions ---- */

/* Zero it for the defaults. */
typedef struct paintwire_options {
    /* In place of the address's #token=, or of $PAINTWIRE_TOKEN. */
    const char *token;

    /*
     * Is asked for a fresh token before each connection, on the connection's thread. It writes a
     * string of less than `size` bytes, or returns false if it has none at the moment.
     */
    bool (*get_token)(void *user, char *token, size_t size);
    void *user;

    /* The session fails after this long without a connection. 0 for 60; INFINITY is allowed. */
    double reconnect_seconds;

    /* Keeps the scene off the server's disk. */
    bool never_store;
} paintwire_options;

/*
 * Connects to ws://HOST:PORT/s/NAME or wss://..., and fails if the server cannot be reached.
 * If the connection breaks later, the session connects again and replays its scene.
 * `options` may be NULL.
 */
paintwire_session *paintwire_connect(const char *address, const paintwire_options *options);

/* A session that writes its commits to a .pwr file, which gets its name at paintwire_close. */
paintwire_session *paintwire_record(const char *path);

/*
 * Waits until the last commit is stored, and frees the session and its canvases whatever the
 * result. It does not commit, and fails if a layer has drawing but there has been no commit.
 */
paintwire_status paintwire_close(paintwire_session *session);

/* Frees the session and its canvases at once. A recording is discarded. Accepts NULL. */
void paintwire_disconnect(paintwire_session *session);

/* The scene's size. With 0 by 0, the default, it is as large as its layers. */
paintwire_status paintwire_set_size(paintwire_session *session, double width, double height);

/* What lies behind the layers. Transparent by default. */
paintwire_status paintwire_set_background(paintwire_session *session, uint32_t color);

/*
 * Shows all layers as they are now, at once, and waits until the server has accepted them. Nothing
 * shows before it. After PAINTWIRE_ERROR_BUDGET the session stays open for a smaller scene.
 *
 * If a call on the session or its canvases has failed since the last commit, this commits nothing
 * and returns that error, once.
 */
paintwire_status paintwire_commit(paintwire_session *session);

/* Tells the session that the caller has dealt with a failed call, so the next commit goes ahead. */
void paintwire_clear_error(paintwire_session *session);

/*
 * The same without the wait. If scenes come faster than the server takes them, only the newest is
 * sent. Viewers get `tag`, which is any number, with the frames that show this scene.
 */
paintwire_status paintwire_commit_async(paintwire_session *session, uint64_t tag);

/*
 * Waits until the server has accepted the last commit. Returns PAINTWIRE_PENDING after `seconds`,
 * which is negative for no limit. Any thread.
 */
paintwire_status paintwire_wait(paintwire_session *session, double seconds);

typedef enum paintwire_state {
    PAINTWIRE_STATE_OPEN,
    PAINTWIRE_STATE_RECONNECTING,
    PAINTWIRE_STATE_FAILED, /* for good; paintwire_wait gives the cause */
} paintwire_state;

/* Any thread. */
paintwire_state paintwire_get_state(paintwire_session *session);

/* ---- Pages and the outline, which show at the next commit ---- */

/* A part of the scene, in scene units, that viewers count, go to and print as one sheet. */
typedef struct paintwire_page {
    double x, y, width, height;
    const char *label; /* what is printed on it, such as "iv"; NULL if that is its number */
} paintwire_page;

paintwire_status paintwire_set_pages(paintwire_session *session, const paintwire_page *pages,
                                     size_t count);

/* The table of contents is a tree, listed depth first. */
typedef struct paintwire_outline_entry {
    const char *title;
    const char *link; /* such as "#page=3&top=120", or an address; NULL for a mere heading */
    uint32_t depth;   /* 0 at the top, and at most one more than that of the entry before */
} paintwire_outline_entry;

paintwire_status paintwire_set_outline(paintwire_session *session,
                                       const paintwire_outline_entry *entries, size_t count);

/* ---- Axes ---- */

typedef enum paintwire_axis_type {
    PAINTWIRE_AXIS_LINEAR,
    PAINTWIRE_AXIS_LOG,
    PAINTWIRE_AXIS_TIME, /* milliseconds since 1970 began in UTC */
} paintwire_axis_type;

typedef struct paintwire_axis {
    double start, end; /* the values at the scene's left and right edges, or its bottom and top */
    paintwire_axis_type type;
    const char *label; /* may be NULL */

    /* The names of a linear axis's values 0, 1 and so on, which then stand in for numbers. */
    const char *const *categories;
    size_t category_count;
} paintwire_axis;

typedef enum paintwire_zoom_mode {
    PAINTWIRE_ZOOM_XY,
    PAINTWIRE_ZOOM_X,
    PAINTWIRE_ZOOM_Y,
} paintwire_zoom_mode;

typedef struct paintwire_axes {
    const paintwire_axis *x, *y; /* either may be NULL */
    paintwire_zoom_mode zoom;

    /*
     * For a scene that draws axes of its own, the rect that `x` and `y` span. Viewers then keep the
     * scene's shape, and draw an axis only while its own is out of the window. Zeroed for none.
     */
    paintwire_rect frame;
} paintwire_axes;

/*
 * Makes the scene a plot from the next commit on: viewers stretch it over their window, and draw
 * these axes at its edges. NULL for none.
 */
paintwire_status paintwire_set_axes(paintwire_session *session, const paintwire_axes *axes);

/* ---- Canvases ---- */

/* Adds a layer in front of the scene's others. */
paintwire_canvas *paintwire_canvas_create(paintwire_session *session, double width, double height);

/* A canvas that shows only where it is drawn, or used as a pattern. */
paintwire_canvas *paintwire_canvas_create_offscreen(paintwire_session *session, double width,
                                                    double height);

/* Frees a canvas before its session ends. A layer goes at the next commit. Accepts NULL. */
void paintwire_canvas_destroy(paintwire_canvas *canvas);

/* Keeps the drawing. */
paintwire_status paintwire_canvas_resize(paintwire_canvas *canvas, double width, double height);

/* These place a layer in the scene. They show at the next commit, and send no drawing again. */

/* The top left corner, in scene units, and the size of a canvas unit. At first 0, 0 and 1. */
paintwire_status paintwire_layer_set_position(paintwire_canvas *canvas, double x, double y);
paintwire_status paintwire_layer_set_scale(paintwire_canvas *canvas, double scale);
paintwire_status paintwire_layer_set_opacity(paintwire_canvas *canvas, double opacity);
/* In canvas units; NULL for none. */
paintwire_status paintwire_layer_set_clip(paintwire_canvas *canvas, const paintwire_rect *clip);
/* A fixed layer stays in place while a viewer pans. */
paintwire_status paintwire_layer_set_fixed(paintwire_canvas *canvas, bool fixed);
/* A higher value is in front. Among equal values, the newer layer is. */
paintwire_status paintwire_layer_set_z_index(paintwire_canvas *canvas, int32_t z_index);

typedef enum paintwire_anchor {
    PAINTWIRE_ANCHOR_NONE,
    PAINTWIRE_ANCHOR_TOP_LEFT,
    PAINTWIRE_ANCHOR_TOP,
    PAINTWIRE_ANCHOR_TOP_RIGHT,
    PAINTWIRE_ANCHOR_LEFT,
    PAINTWIRE_ANCHOR_CENTER,
    PAINTWIRE_ANCHOR_RIGHT,
    PAINTWIRE_ANCHOR_BOTTOM_LEFT,
    PAINTWIRE_ANCHOR_BOTTOM,
    PAINTWIRE_ANCHOR_BOTTOM_RIGHT,
} paintwire_anchor;

/*
 * Keeps the layer at that place of each viewer's window, where no zoom changes it. Its position is
 * then a margin from the window's edges, and that and its scale are in CSS pixels.
 */
paintwire_status paintwire_layer_set_anchor(paintwire_canvas *canvas, paintwire_anchor anchor);
/* Viewers can hide and show the layers of one name. At most 127 bytes; NULL for none. */
paintwire_status paintwire_layer_set_name(paintwire_canvas *canvas, const char *name);
/* A hidden layer shows only to viewers that choose its name. */
paintwire_status paintwire_layer_set_hidden(paintwire_canvas *canvas, bool hidden);

/* ---- State ---- */

/* The state is the transform, the clip, and all that a paintwire_set_ call on a canvas sets. */
paintwire_status paintwire_save(paintwire_canvas *canvas);
paintwire_status paintwire_restore(paintwire_canvas *canvas);

paintwire_status paintwire_translate(paintwire_canvas *canvas, double x, double y);
paintwire_status paintwire_scale(paintwire_canvas *canvas, double x, double y);
paintwire_status paintwire_rotate(paintwire_canvas *canvas, double angle);
paintwire_status paintwire_transform(paintwire_canvas *canvas, const paintwire_matrix *matrix);
/* NULL for the identity. */
paintwire_status paintwire_set_transform(paintwire_canvas *canvas, const paintwire_matrix *matrix);
paintwire_status paintwire_get_transform(paintwire_canvas *canvas, paintwire_matrix *matrix);

/* Both styles start as opaque black. A colour replaces a pattern, and a pattern a colour. */
paintwire_status paintwire_set_fill_color(paintwire_canvas *canvas, uint32_t color);
paintwire_status paintwire_set_stroke_color(paintwire_canvas *canvas, uint32_t color);
paintwire_status paintwire_set_fill_pattern(paintwire_canvas *canvas,
                                            const paintwire_pattern *pattern);
paintwire_status paintwire_set_stroke_pattern(paintwire_canvas *canvas,
                                              const paintwire_pattern *pattern);

/* From 0 to 1. It multiplies the alpha of all that is drawn. */
paintwire_status paintwire_set_alpha(paintwire_canvas *canvas, double alpha);

/* Skia's modes, in Skia's order. A mode changes only the pixels that the shape covers. */
typedef enum paintwire_blend_mode {
    PAINTWIRE_BLEND_CLEAR,
    PAINTWIRE_BLEND_SOURCE,
    PAINTWIRE_BLEND_DESTINATION,
    PAINTWIRE_BLEND_SOURCE_OVER, /* the default */
    PAINTWIRE_BLEND_DESTINATION_OVER,
    PAINTWIRE_BLEND_SOURCE_IN,
    PAINTWIRE_BLEND_DESTINATION_IN,
    PAINTWIRE_BLEND_SOURCE_OUT,
    PAINTWIRE_BLEND_DESTINATION_OUT,
    PAINTWIRE_BLEND_SOURCE_ATOP,
    PAINTWIRE_BLEND_DESTINATION_ATOP,
    PAINTWIRE_BLEND_XOR,
    PAINTWIRE_BLEND_PLUS,
    PAINTWIRE_BLEND_MODULATE,
    PAINTWIRE_BLEND_SCREEN,
    PAINTWIRE_BLEND_OVERLAY,
    PAINTWIRE_BLEND_DARKEN,
    PAINTWIRE_BLEND_LIGHTEN,
    PAINTWIRE_BLEND_COLOR_DODGE,
    PAINTWIRE_BLEND_COLOR_BURN,
    PAINTWIRE_BLEND_HARD_LIGHT,
    PAINTWIRE_BLEND_SOFT_LIGHT,
    PAINTWIRE_BLEND_DIFFERENCE,
    PAINTWIRE_BLEND_EXCLUSION,
    PAINTWIRE_BLEND_MULTIPLY,
    PAINTWIRE_BLEND_HUE,
    PAINTWIRE_BLEND_SATURATION,
    PAINTWIRE_BLEND_COLOR,
    PAINTWIRE_BLEND_LUMINOSITY,
} paintwire_blend_mode;

paintwire_status paintwire_set_blend_mode(paintwire_canvas *canvas, paintwire_blend_mode mode);

/* For shapes and clips. On by default. */
paintwire_status paintwire_set_antialias(paintwire_canvas *canvas, bool antialias);

/* Blurs the edges of shapes and text, with this standard deviation in the current units. */
paintwire_status paintwire_set_blur(paintwire_canvas *canvas, double sigma);

/* Canvas's shadow, whose lengths ignore the transform. A transparent colour turns it off. */
paintwire_status paintwire_set_shadow(paintwire_canvas *canvas, uint32_t color, double offset_x,
                                      double offset_y, double blur);

typedef enum paintwire_line_cap {
    PAINTWIRE_CAP_BUTT,
    PAINTWIRE_CAP_ROUND,
    PAINTWIRE_CAP_SQUARE,
} paintwire_line_cap;

typedef enum paintwire_line_join {
    PAINTWIRE_JOIN_MITER,
    PAINTWIRE_JOIN_ROUND,
    PAINTWIRE_JOIN_BEVEL,
} paintwire_line_join;

/* 1 by default. 0 is a hairline: one device pixel at any zoom. */
paintwire_status paintwire_set_line_width(paintwire_canvas *canvas, double width);
paintwire_status paintwire_set_line_cap(paintwire_canvas *canvas, paintwire_line_cap cap);
paintwire_status paintwire_set_line_join(paintwire_canvas *canvas, paintwire_line_join join);
/* 10 by default. */
paintwire_status paintwire_set_miter_limit(paintwire_canvas *canvas, double limit);
/* Lengths that are on and off in turn. An odd count is repeated, and 0 gives a solid line. */
paintwire_status paintwire_set_line_dash(paintwire_canvas *canvas, const double *lengths,
                                         size_t count, double offset);

typedef enum paintwire_smoothing {
    PAINTWIRE_SMOOTHING_LINEAR,  /* the default; with mipmaps, so that there is no moire */
    PAINTWIRE_SMOOTHING_NEAREST, /* pixels stay squares */
    PAINTWIRE_SMOOTHING_CUBIC,
} paintwire_smoothing;

/* How images and image patterns are scaled. */
paintwire_status paintwire_set_image_smoothing(paintwire_canvas *canvas,
                                               paintwire_smoothing smoothing);

/* ---- The current path ---- */

/* A point is transformed as it is added. The path lasts until paintwire_begin_path. */
paintwire_status paintwire_begin_path(paintwire_canvas *canvas);
paintwire_status paintwire_move_to(paintwire_canvas *canvas, double x, double y);
paintwire_status paintwire_line_to(paintwire_canvas *canvas, double x, double y);
paintwire_status paintwire_quad_to(paintwire_canvas *canvas, double control_x, double control_y,
                                   double x, double y);
paintwire_status paintwire_cubic_to(paintwire_canvas *canvas, double first_x, double first_y,
                                    double second_x, double second_y, double x, double y);
paintwire_status paintwire_close_path(paintwire_canvas *canvas);

/* A line joins the current point, if there is one, to the start of an arc. */
paintwire_status paintwire_arc(paintwire_canvas *canvas, double x, double y, double radius,
                               double start_angle, double end_angle, bool counterclockwise);
paintwire_status paintwire_ellipse(paintwire_canvas *canvas, double x, double y, double radius_x,
                                   double radius_y, double rotation, double start_angle,
                                   double end_angle, bool counterclockwise);

/* Each adds a closed contour. */
paintwire_status paintwire_rectangle(paintwire_canvas *canvas, double x, double y, double width,
                                     double height);
paintwire_status paintwire_round_rect(paintwire_canvas *canvas, double x, double y, double width,
                                      double height, double radius);
paintwire_status paintwire_add_path(paintwire_canvas *canvas, const paintwire_path *path);

typedef enum paintwire_fill_rule {
    PAINTWIRE_NONZERO,
    PAINTWIRE_EVEN_ODD,
} paintwire_fill_rule;

/* For fills and clips of paths. Nonzero by default. */
paintwire_status paintwire_set_fill_rule(paintwire_canvas *canvas, paintwire_fill_rule rule);

paintwire_status paintwire_fill(paintwire_canvas *canvas);
paintwire_status paintwire_stroke(paintwire_canvas *canvas);
/* Narrows the clip, until paintwire_restore. */
paintwire_status paintwire_clip(paintwire_canvas *canvas);

/* ---- Paths as objects ---- */

/* What a point of a path is. The numbers are matplotlib's. */
typedef enum paintwire_path_code {
    PAINTWIRE_PATH_STOP = 0, /* the point is ignored */
    PAINTWIRE_PATH_MOVE = 1,
    PAINTWIRE_PATH_LINE = 2,
    PAINTWIRE_PATH_QUAD = 3,   /* on both of its points */
    PAINTWIRE_PATH_CUBIC = 4,  /* on all three */
    PAINTWIRE_PATH_CLOSE = 79, /* the point is ignored */
} paintwire_path_code;

/*
 * A whole path in one call. `codes` has a paintwire_path_code for each point, or is NULL for a
 * polyline. A segment with a point that is not finite leaves a gap. `matrix`, which may be NULL,
 * maps the points in double precision.
 */
paintwire_path *paintwire_path_create(const paintwire_array *x, const paintwire_array *y,
                                      const uint8_t *codes, const paintwire_matrix *matrix);

/* A circle about the origin. Instances of it are drawn faster than those of any other curve. */
paintwire_path *paintwire_path_create_circle(double radius);

/* The current path, in the current units. */
paintwire_path *paintwire_copy_path(paintwire_canvas *canvas);

/* Accepts NULL, as every release does. */
void paintwire_path_release(paintwire_path *path);

/* These leave the current path alone. A long path that is drawn again is not sent again. */
paintwire_status paintwire_fill_path(paintwire_canvas *canvas, const paintwire_path *path);
paintwire_status paintwire_stroke_path(paintwire_canvas *canvas, const paintwire_path *path);
paintwire_status paintwire_clip_path(paintwire_canvas *canvas, const paintwire_path *path);

/* ---- Shapes, which leave the current path alone ---- */

paintwire_status paintwire_fill_rect(paintwire_canvas *canvas, double x, double y, double width,
                                     double height);
paintwire_status paintwire_stroke_rect(paintwire_canvas *canvas, double x, double y, double width,
                                       double height);
paintwire_status paintwire_clip_rect(paintwire_canvas *canvas, double x, double y, double width,
                                     double height);
paintwire_status paintwire_fill_round_rect(paintwire_canvas *canvas, double x, double y,
                                           double width, double height, double radius);
paintwire_status paintwire_fill_circle(paintwire_canvas *canvas, double x, double y, double radius);
paintwire_status paintwire_stroke_line(paintwire_canvas *canvas, double from_x, double from_y,
                                       double to_x, double to_y);

/* Makes the rect transparent. */
paintwire_status paintwire_clear_rect(paintwire_canvas *canvas, double x, double y, double width,
                                      double height);

/*
 * Drops all of the canvas's drawing and regions, and keeps its state. A canvas holds its draws so
 * that they stay sharp, so start each new frame with this, or by covering the canvas with one rect.
 */
paintwire_status paintwire_clear(paintwire_canvas *canvas);

/*
 * What is drawn between these two is composited as one picture, with the alpha, blend mode and
 * shadow that were set at the start. They also save and restore the state. End a group before
 * you commit.
 */
paintwire_status paintwire_begin_group(paintwire_canvas *canvas);
paintwire_status paintwire_end_group(paintwire_canvas *canvas);

/* ---- Drawing that follows the zoom ---- */

typedef enum paintwire_units {
    PAINTWIRE_UNITS_SCENE,  /* the default: the current units, which a zoom magnifies */
    PAINTWIRE_UNITS_SCREEN, /* CSS pixels, at any zoom and under any transform */
} paintwire_units;

/* The units of the line's width and its dashes. */
paintwire_status paintwire_set_line_units(paintwire_canvas *canvas, paintwire_units units);

/* Draws show while min <= zoom < max, in CSS pixels a scene unit. At first 0 and INFINITY. */
paintwire_status paintwire_set_zoom_range(paintwire_canvas *canvas, double min, double max);

/*
 * Begins a group that is drawn upright and in CSS pixels, with its origin at this point. Inside it
 * the transform starts as the identity. paintwire_end_group ends it, and restores the state.
 */
paintwire_status paintwire_begin_pinned(paintwire_canvas *canvas, double x, double y);

/* The same, but it shows only at zooms where it clears the layer's labels of higher priority. */
paintwire_status paintwire_begin_label(paintwire_canvas *canvas, double x, double y,
                                       double priority);

/* ---- Many shapes in one call ---- */

/* Zero what you do not use. `sizes` and `colors` have an element for each point, or one for all. */
typedef struct paintwire_instances {
    paintwire_array x, y;
    paintwire_array sizes;  /* each scales its instance, strokes too */
    paintwire_array colors; /* in place of the style's colour */

    /*
     * With a palette, `colors` holds numbers. Each is rounded down and clamped to give an index,
     * so the array's origin and scale make a colour map. An instance with NaN is left out.
     */
    const uint32_t *palette;
    size_t palette_count;

    paintwire_units units; /* of the shape, which is upright if they are the screen's */

    /* These make each instance a region, as paintwire_annotate does for a rect. */
    paintwire_array ids;         /* 0 or NaN for none */
    const char *const *tooltips; /* one for each point, and any may be NULL */
} paintwire_instances;

/*
 * Draws `shape` at each point. One with a negative size, or a number not finite, is left out.
 * A pattern is in the shape's units, so it moves with each instance.
 */
paintwire_status paintwire_fill_instances(paintwire_canvas *canvas, const paintwire_path *shape,
                                          const paintwire_instances *instances);
paintwire_status paintwire_stroke_instances(paintwire_canvas *canvas, const paintwire_path *shape,
                                            const paintwire_instances *instances);

/* How each of many shapes is drawn. An array has an element for each shape, or one for all. */
typedef struct paintwire_styles {
    paintwire_array fill_colors;   /* absent for no fill */
    paintwire_array stroke_colors; /* absent for no stroke */
    paintwire_array line_widths;   /* absent for the canvas's; with 0 there is no stroke */
} paintwire_styles;

typedef struct paintwire_markers {
    paintwire_array x, y;
    paintwire_array sizes; /* each scales its shape and its dashes, but not its line's width */
    paintwire_styles styles;
    paintwire_units units; /* of the shape and its line */
    paintwire_array ids;   /* these two as for instances */
    const char *const *tooltips;
} paintwire_markers;

/* Instances with outlines: each is filled and then stroked, before the next. */
paintwire_status paintwire_draw_markers(paintwire_canvas *canvas, const paintwire_path *shape,
                                        const paintwire_markers *markers);

typedef struct paintwire_paths {
    paintwire_array x, y;   /* the points of all paths, one path after another */
    const uint8_t *codes;   /* as for paintwire_path_create */
    paintwire_array starts; /* the index of each path's first point */
    paintwire_styles styles;
} paintwire_paths;

/* Many different paths: each is filled and then stroked, before the next. */
paintwire_status paintwire_draw_paths(paintwire_canvas *canvas, const paintwire_paths *paths);

/* Triangles, without antialiasing. One with a corner that is not finite is left out. */
typedef struct paintwire_mesh {
    paintwire_array x, y;
    paintwire_array colors;  /* blended between the vertices; absent for the fill style */
    paintwire_array indices; /* three for each triangle; absent to take the vertices in order */
} paintwire_mesh;

paintwire_status paintwire_fill_mesh(paintwire_canvas *canvas, const paintwire_mesh *mesh);

/* ---- Millions of points and samples ---- */

/*
 * These two only grow, and any session can draw them. A draw shows what they held at that time, and
 * drawing them again sends little more than what has been appended. One thread at a time. They may
 * be destroyed while drawing still uses them.
 */
typedef struct paintwire_points paintwire_points;
typedef struct paintwire_series paintwire_series;

/* Give every append values, or every append categories, or neither. */
typedef struct paintwire_point_arrays {
    paintwire_array x, y;
    paintwire_array values;     /* a pixel then shows their mean, and not its count */
    paintwire_array categories; /* up to 255; a pixel then mixes their colours */
} paintwire_point_arrays;

paintwire_points *paintwire_points_create(void);
/* A point with a number that is not finite, or with a negative category, is left out. */
paintwire_status paintwire_points_append(paintwire_points *points,
                                         const paintwire_point_arrays *arrays);
void paintwire_points_destroy(paintwire_points *points);

typedef enum paintwire_color_scale {
    PAINTWIRE_SCALE_AUTO, /* linear for values or with a domain, and otherwise equalized */
    PAINTWIRE_SCALE_LINEAR,
    PAINTWIRE_SCALE_LOG,
    PAINTWIRE_SCALE_EQUALIZED, /* each colour gets about as many pixels; it takes no domain */
} paintwire_color_scale;

/* Zero it for the defaults. */
typedef struct paintwire_density {
    paintwire_color_scale scale;
    double low, high;  /* the domain: the counts or means at the ends; two zeros follow the data */
    double point_size; /* CSS pixels across a lone point, up to 16; 0 for 5 */

    /* Up to 256 evenly spaced stops, or each category's colour. NULL for viridis, or for tab10. */
    const uint32_t *colors;
    size_t color_count;
} paintwire_density;

/* Counts the points in each pixel of each view, and colours that. `density` may be NULL. */
paintwire_status paintwire_fill_density(paintwire_canvas *canvas, const paintwire_points *points,
                                        const paintwire_density *density);

/*
 * Writes up to `capacity` colours of the map viridis, inferno, magma, plasma, cividis, turbo,
 * coolwarm, gray or tab10. Returns how many it has, which is at most 256, or 0 for another name.
 */
size_t paintwire_color_map(const char *name, uint32_t *colors, size_t capacity);

typedef struct paintwire_legend {
    double x, y, width; /* it grows downward */
    const char *title;  /* may be NULL */

    /* The categories' names, or labels to spread along the bar. NULL for numbers. */
    const char *const *labels;
    size_t label_count;
} paintwire_legend;

/*
 * Draws the colour bar or the list of categories that explains such a density, with text in the
 * current font and fill style. `height`, which may be NULL, gets the room that it took.
 */
paintwire_status paintwire_draw_legend(paintwire_canvas *canvas, const paintwire_points *points,
                                       const paintwire_density *density,
                                       const paintwire_legend *legend, double *height);

paintwire_series *paintwire_series_create(void);
/* x must never decrease. A y that is not finite leaves a gap, and such an x leaves out its sample.
 */
paintwire_status paintwire_series_append(paintwire_series *series, const paintwire_array *x,
                                         const paintwire_array *y);
void paintwire_series_destroy(paintwire_series *series);

/* A line that keeps every spike at any zoom. Its width and its dashes are in CSS pixels. */
paintwire_status paintwire_stroke_series(paintwire_canvas *canvas, const paintwire_series *series);

/* ---- Images ---- */

typedef enum paintwire_pixel_format {
    PAINTWIRE_PIXELS_RGBA, /* four bytes, red first, not premultiplied */
    PAINTWIRE_PIXELS_RGBA_PREMULTIPLIED,
    PAINTWIRE_PIXELS_ALPHA, /* one byte; drawn in the fill colour */
} paintwire_pixel_format;

/* `stride` is the bytes from one row to the next, maybe negative; 0 for no gaps. */
paintwire_image *paintwire_image_create(const void *pixels, int32_t width, int32_t height,
                                        ptrdiff_t stride, paintwire_pixel_format format);

/* A PNG, JPEG or WebP file, from memory or from a path. It travels as it is. */
paintwire_image *paintwire_image_decode(const void *file, size_t size);
paintwire_image *paintwire_image_load(const char *path);

int32_t paintwire_image_width(const paintwire_image *image);
int32_t paintwire_image_height(const paintwire_image *image);
void paintwire_image_release(paintwire_image *image);

/* `source` is a part of the image, in its pixels, or NULL for all of it. */
paintwire_status paintwire_draw_image(paintwire_canvas *canvas, const paintwire_image *image,
                                      const paintwire_rect *source, double x, double y,
                                      double width, double height);

/* Draws what `source` holds now, as draws that stay sharp and are sent only once. */
paintwire_status paintwire_draw_canvas(paintwire_canvas *canvas, paintwire_canvas *source, double x,
                                       double y);

/*
 * Has the server draw the canvas from its top left corner, at `scale` pixels a unit, and waits for
 * width * height pixels of premultiplied RGBA. It needs no commit. A recording cannot do it.
 */
paintwire_status paintwire_read_pixels(paintwire_canvas *canvas, double scale, int32_t width,
                                       int32_t height, void *pixels);

/* ---- Gradients and patterns, in the units that are current when they are drawn ---- */

typedef struct paintwire_color_stop {
    double offset; /* from 0 to 1, and not less than the one before */
    uint32_t color;
} paintwire_color_stop;

/* What lies beyond a gradient's ends, or an image's edges. */
typedef enum paintwire_extend {
    PAINTWIRE_EXTEND_PAD,
    PAINTWIRE_EXTEND_REPEAT,
    PAINTWIRE_EXTEND_REFLECT,
    PAINTWIRE_EXTEND_NONE,
} paintwire_extend;

paintwire_pattern *paintwire_linear_gradient(double from_x, double from_y, double to_x, double to_y,
                                             const paintwire_color_stop *stops, size_t count,
                                             paintwire_extend extend);

/* From one circle to another. */
paintwire_pattern *paintwire_radial_gradient(double from_x, double from_y, double from_radius,
                                             double to_x, double to_y, double to_radius,
                                             const paintwire_color_stop *stops, size_t count,
                                             paintwire_extend extend);

/* Once round a point, from `angle`. */
paintwire_pattern *paintwire_conic_gradient(double x, double y, double angle,
                                            const paintwire_color_stop *stops, size_t count);

/* `matrix` maps the image's pixels, or the canvas's units, to the drawing's. It may be NULL. */
paintwire_pattern *paintwire_image_pattern(const paintwire_image *image, paintwire_extend extend,
                                           const paintwire_matrix *matrix);

/* Repeats what the canvas holds now, and stays sharp under zoom, as a hatch should. */
paintwire_pattern *paintwire_canvas_pattern(paintwire_canvas *canvas, paintwire_extend extend,
                                            const paintwire_matrix *matrix);

void paintwire_pattern_release(paintwire_pattern *pattern);

/* ---- Text ---- */

/*
 * The system's best match for a list of families, such as "Inter, sans-serif". `weight` is CSS's:
 * 400 is regular and 700 is bold. A character that the font lacks comes from another system font.
 */
paintwire_font *paintwire_font_find(const char *families, int32_t weight, bool italic);

/* A TrueType or OpenType file. `index` chooses among the fonts of a collection. */
paintwire_font *paintwire_font_load(const char *path, int32_t index);

void paintwire_font_release(paintwire_font *font);

/* NULL is the system's sans-serif, which is also the default, at a size of 10. */
paintwire_status paintwire_set_font(paintwire_canvas *canvas, const paintwire_font *font,
                                    double size);

typedef enum paintwire_text_align {
    PAINTWIRE_ALIGN_LEFT,
    PAINTWIRE_ALIGN_CENTER,
    PAINTWIRE_ALIGN_RIGHT,
} paintwire_text_align;

typedef enum paintwire_text_baseline {
    PAINTWIRE_BASELINE_ALPHABETIC,
    PAINTWIRE_BASELINE_TOP,
    PAINTWIRE_BASELINE_MIDDLE,
    PAINTWIRE_BASELINE_BOTTOM,
} paintwire_text_baseline;

/* Which point of a line of text lies at its x and y. */
paintwire_status paintwire_set_text_align(paintwire_canvas *canvas, paintwire_text_align align);
paintwire_status paintwire_set_text_baseline(paintwire_canvas *canvas,
                                             paintwire_text_baseline baseline);

/* One line, shaped and in bidirectional order. Its first strong character sets its direction. */
paintwire_status paintwire_fill_text(paintwire_canvas *canvas, const char *text, double x,
                                     double y);
paintwire_status paintwire_stroke_text(paintwire_canvas *canvas, const char *text, double x,
                                       double y);

typedef struct paintwire_text_metrics {
    double width;           /* how far the text advances */
    double ascent, descent; /* the font's, above and below the alphabetic baseline */
    paintwire_rect ink;     /* what the glyphs cover, from the left end of that baseline */
} paintwire_text_metrics;

paintwire_status paintwire_measure_text(paintwire_canvas *canvas, const char *text,
                                        paintwire_text_metrics *metrics);

/* For text that the caller has laid out. */
typedef struct paintwire_glyph {
    uint32_t id; /* in the current font */
    double x, y; /* its origin, on the baseline */
} paintwire_glyph;

/* `text`, which may be NULL, is what they spell from left to right. Viewers search and copy it. */
paintwire_status paintwire_fill_glyphs(paintwire_canvas *canvas, const paintwire_glyph *glyphs,
                                       size_t count, const char *text);

/* ---- Regions and input ---- */

/* Gives a rect a link, a tooltip, and an id for events. Each may be NULL or 0. */
paintwire_status paintwire_annotate(paintwire_canvas *canvas, double x, double y, double width,
                                    double height, const char *link, const char *tooltip,
                                    uint32_t id);

/* The same for what a fill of `path` would cover. NULL is the current path. */
paintwire_status paintwire_annotate_path(paintwire_canvas *canvas, const paintwire_path *path,
                                         const char *link, const char *tooltip, uint32_t id);

typedef enum paintwire_event_type {
    PAINTWIRE_EVENT_POINTER_MOVE = 1,
    PAINTWIRE_EVENT_POINTER_DOWN = 2,
    PAINTWIRE_EVENT_POINTER_UP = 3,
    PAINTWIRE_EVENT_POINTER_LEAVE = 4,
    PAINTWIRE_EVENT_CLICK = 5,
    PAINTWIRE_EVENT_WHEEL = 6,
    PAINTWIRE_EVENT_KEY_DOWN = 7,
    PAINTWIRE_EVENT_KEY_UP = 8,
    PAINTWIRE_EVENT_AUX_CLICK = 9, /* of the middle button */
    PAINTWIRE_EVENT_TEXT = 10,     /* composed or pasted */
    PAINTWIRE_EVENT_VIEW = 11,     /* a viewer's view has come to rest */
    PAINTWIRE_EVENT_VIEW_END = 12, /* that viewer has gone, or its page is hidden */
} paintwire_event_type;

typedef enum paintwire_modifier {
    PAINTWIRE_SHIFT = 1,
    PAINTWIRE_CONTROL = 2,
    PAINTWIRE_ALT = 4,
    PAINTWIRE_META = 8,
} paintwire_modifier;

/* The library owns it, and later versions may add members at its end. */
typedef struct paintwire_event {
    paintwire_event_type type; /* ignore those that you do not know */
    uint32_t viewer_id;        /* tells viewers apart */
    double x, y;               /* in scene units */
    paintwire_canvas *canvas;  /* the region's layer, or the frontmost there, or NULL */
    double canvas_x, canvas_y; /* in its units */
    uint32_t region_id;        /* of the region or the instance there, or 0 */
    uint32_t button, buttons;  /* as in the DOM */
    uint32_t modifiers;        /* a sum of paintwire_modifier */
    uint32_t pointer_id;
    double delta_x, delta_y; /* of the wheel, in CSS pixels */
    const char *key, *code;  /* as in the DOM; never NULL */
    const char *text;        /* never NULL */
    paintwire_rect view;     /* what the viewer's window shows, in scene units */
    double zoom_x, zoom_y;   /* CSS pixels a scene unit */
    double pixel_ratio;      /* device pixels a CSS pixel */
} paintwire_event;

/*
 * Waits for a viewer's next event, which lasts until the next such call. Returns PAINTWIRE_PENDING
 * after `seconds`, which is 0 to poll and negative for no limit. The newest 4096 events are kept.
 * It may run on a thread of its own, but must have returned before the session is freed.
 */
paintwire_status paintwire_next_event(paintwire_session *session, double seconds,
                                      const paintwire_event **event);

/* For poll() and event loops: readable while an event waits, or once the session has failed. */
int paintwire_event_fd(paintwire_session *session);

#ifdef __cplusplus
}
#endif

#endif
