/*
 * A canvas: its drawing state, and the display lists that its draws have made. A list ends at each
 * commit or copy. Transforms and clips are written only when a draw needs them, so a list can end
 * and the next begin under any state.
 */
#pragma once

#include "client/canvas/display_list.h"
#include "client/canvas/status.h"
#include "client/producer/producer.h"

/* What the canvases of one session share. */
struct pwr_drawing_host {
    struct pwr_limits limits;
    struct pwr_error error; /* the first since the last commit */
};

static inline bool pwr_drawing_host_allows_size(const struct pwr_drawing_host *host, double width,
                                                double height)
{
    double limit = (double)host->limits.scene_extent;
    return width >= 0 && height >= 0 && width <= limit && height <= limit;
}

/* Takes the width, the height and the limit. */
#define PWR_BAD_SIZE "the size is %g by %g, but a side must be from 0 to %" G_GUINT64_FORMAT

/* Counted. */
struct paintwire_pattern {
    struct pwr_object object;
    const struct pwr_shader *shaders[PAINTWIRE_SMOOTHING_CUBIC + 1];
    const struct pwr_display_list *cell; /* that a record shader repeats; or NULL */
};

/* One clip, inside its parent. Counted. */
struct pwr_drawing_clip {
    struct pwr_object object;
    const struct pwr_drawing_clip *parent;
    uint32_t depth;
    struct pwr_matrix matrix;
    const struct pwr_path *path; /* NULL for `rect` */
    struct pwr_rect rect;
    bool antialias;
};

struct pwr_drawing_style {
    struct pwr_color color;
    const struct paintwire_pattern *pattern; /* NULL for `color` */
};

/* It holds a reference to each object in it. */
struct pwr_drawing_state {
    struct pwr_matrix matrix;
    const struct pwr_drawing_clip *clip;
    struct pwr_drawing_style styles[PWR_STYLE_STROKE + 1];
    struct pwr_stroke stroke;
    struct pwr_shadow shadow;
    struct pwr_zoom_range zooms;
    float alpha, blur;
    enum pwr_blend_mode blend_mode;
    enum pwr_fill_rule fill_rule;
    bool antialias;
    paintwire_smoothing smoothing;
    const struct paintwire_font *font; /* NULL for the default */
    float font_size;
    paintwire_text_align text_align;
    paintwire_text_baseline text_baseline;
    bool begins_group; /* in the stack: the start of a group saved it */
};

struct paintwire_canvas {
    struct pwr_drawing_host *host;
    struct pwr_commit_layer layer; /* its size and place, without records */
    int32_t z_index;
    bool is_offscreen;

    struct pwr_drawing_state state;
    PWR_ARRAY(struct pwr_drawing_state) stack;
    uint32_t open_groups;

    /* In the units of `path_matrix`, and brought up to date when it is next used. */
    struct pwr_path_builder path;
    struct pwr_matrix path_matrix;

    GPtrArray *lists;              /* sealed, back to front */
    struct pwr_display_list *open; /* may be NULL */

    /* What the ops of the open list have set. Each clip is under a Save of its own. */
    struct pwr_matrix written_matrix;
    const struct pwr_drawing_clip *written_clip;
    struct pwr_zoom_range written_zooms;
    bool has_written_zooms; /* so a Restore may change them */
    bool is_synced;         /* those are known to be the state's */
};

/* These return from a public function on a canvas, whose session keeps the error. */
#define PWR_DRAWING_REQUIRE(canvas, condition, ...)                                                \
    if (!(condition))                                                                              \
    return pwr_report_misuse(&(canvas)->host->error, __func__, __VA_ARGS__)
#define PWR_DRAWING_REQUIRE_HANDLE(canvas, handle)                                                 \
    if (!(handle))                                                                                 \
    return pwr_report_null(&(canvas)->host->error, __func__, #handle)

/* Reports `error`, if it is set, as a failure of the public function `call`. */
paintwire_status pwr_drawing_report(paintwire_canvas *canvas, const char *call,
                                    struct pwr_error *error);

paintwire_canvas *pwr_drawing_create(struct pwr_drawing_host *host, float width, float height);
void pwr_drawing_destroy(paintwire_canvas *canvas);

/* Ends the open list, so that `lists` has all of the drawing. No group may be open. */
void pwr_drawing_seal(paintwire_canvas *canvas);

/* One list that draws all of that, for the caller to release. */
struct pwr_display_list *pwr_drawing_snapshot(paintwire_canvas *canvas);

bool pwr_drawing_can_nest(const paintwire_canvas *canvas, const struct pwr_display_list *list);

/* Returns the open list, in which the state's transform, clip and zoom range then hold. */
struct pwr_display_list *pwr_drawing_sync(paintwire_canvas *canvas);

/* Fills in all of the op but its type and its own fields, so it need not be zeroed first. */
void pwr_drawing_paint(const paintwire_canvas *canvas, enum pwr_style style, struct pwr_op *op);

/* Adds a painted op. `object` is the counted object that it points to, or NULL if it has none. */
void pwr_drawing_add(paintwire_canvas *canvas, const struct pwr_op *op, const void *object);

/* Both of those. */
void pwr_drawing_draw(paintwire_canvas *canvas, enum pwr_style style, struct pwr_op *op,
                      const void *object);

/* Reports a failure of the public function `call` if the server would refuse so long a path. */
paintwire_status pwr_drawing_check_length(paintwire_canvas *canvas, const char *call,
                                          const struct pwr_path *path);

/* Narrows the clip to `path`, or without one to `rect`. */
paintwire_status pwr_drawing_clip(paintwire_canvas *canvas, const char *call,
                                  const struct pwr_path *path, struct pwr_rect rect);

/* The current path, in the current units, borrowed until it changes. */
struct pwr_outline pwr_drawing_current_outline(paintwire_canvas *canvas);

/* True if it is finite as a float. */
static inline bool pwr_fits_float(double value)
{
    return fabs(value) <= FLT_MAX;
}

static inline bool pwr_is_length(double value)
{
    return value >= 0 && value <= FLT_MAX;
}

/* Returns false if a corner is not finite. */
static inline bool pwr_rect_from_size(double x, double y, double width, double height,
                                      struct pwr_rect *rect)
{
    *rect = (struct pwr_rect){(float)x, (float)y, (float)(x + width), (float)(y + height)};
    return pwr_fits_float(x) && pwr_fits_float(y) && pwr_fits_float(x + width) &&
           pwr_fits_float(y + height);
}

static inline struct pwr_color pwr_color_from_hex(uint32_t color)
{
    return pwr_color_from_bytes(GUINT32_SWAP_LE_BE(color));
}

/* NULL is the identity. Returns false if a number is not finite. */
bool pwr_matrix_import(const paintwire_matrix *given, struct pwr_matrix *matrix);
