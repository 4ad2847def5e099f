/* Outlines: paths, rounded rectangles, and the shapes that draws and clips are made of. */
#pragma once

#include <glib.h>

#include "codec/base/geometry.h"
#include "codec/base/object.h"

enum pwr_verb {
    PWR_VERB_MOVE,  /* 1 point */
    PWR_VERB_LINE,  /* 1 point */
    PWR_VERB_QUAD,  /* 2 points */
    PWR_VERB_CONIC, /* 2 points and a positive weight */
    PWR_VERB_CUBIC, /* 3 points */
    PWR_VERB_CLOSE,
};

/* Bit 0 is even-odd, bit 1 is inverse. */
enum pwr_fill_rule {
    PWR_FILL_NONZERO,
    PWR_FILL_EVEN_ODD,
    PWR_FILL_INVERSE_NONZERO,
    PWR_FILL_INVERSE_EVEN_ODD,
};

/* Borrowed arrays. Points are finite. Each contour starts with a move, also after a close. */
struct pwr_outline {
    const uint8_t *verbs;
    const struct pwr_point *points;
    const float *weights;
    uint32_t verb_count, point_count, weight_count;
    enum pwr_fill_rule fill_rule;
};

struct pwr_path {
    struct pwr_object object;
    struct pwr_outline outline;
    struct pwr_rect bounds; /* of the points */
};

/* Copies `outline`. */
struct pwr_path *pwr_path_create(const struct pwr_outline *outline);

/* The bytes that such a path takes. */
size_t pwr_path_size(const struct pwr_outline *outline);

/* True if it is NULL, or has no verbs and no inverse fill. */
static inline bool pwr_path_is_empty(const struct pwr_path *path)
{
    return !path ||
           (!path->outline.verb_count && path->outline.fill_rule < PWR_FILL_INVERSE_NONZERO);
}

/* Collects a path verb by verb. Zeroed is empty. */
struct pwr_path_builder {
    GArray *verbs, *points, *weights;
    struct pwr_point start; /* of the last contour */
    bool open;
};

/* A segment with no open contour starts one where the last began, as in Skia. */
void pwr_path_move(struct pwr_path_builder *builder, struct pwr_point to);
void pwr_path_line(struct pwr_path_builder *builder, struct pwr_point to);
void pwr_path_quad(struct pwr_path_builder *builder, struct pwr_point control, struct pwr_point to);
void pwr_path_conic(struct pwr_path_builder *builder, struct pwr_point control, struct pwr_point to,
                    float weight);
void pwr_path_cubic(struct pwr_path_builder *builder, struct pwr_point first,
                    struct pwr_point second, struct pwr_point to);
void pwr_path_close(struct pwr_path_builder *builder);

/*
 * Adds part of an oval, joined by a line to the open contour if there is one. Angles are degrees,
 * clockwise from the x axis, and the path gains a conic for each 90 of the sweep.
 */
void pwr_path_arc(struct pwr_path_builder *builder, struct pwr_rect oval, float start, float sweep);

void pwr_path_add(struct pwr_path_builder *builder, const struct pwr_outline *outline);

/* What it has so far, borrowed until it changes. */
struct pwr_outline pwr_path_builder_outline(const struct pwr_path_builder *builder,
                                            enum pwr_fill_rule rule);

/* Empties it, and keeps its memory. */
void pwr_path_builder_clear(struct pwr_path_builder *builder);

/* Returns the path, and leaves the builder zeroed. */
struct pwr_path *pwr_path_builder_finish(struct pwr_path_builder *builder, enum pwr_fill_rule rule);

/* Sorted, with radii that fit the sides. A corner's radii are both positive or both 0. */
struct pwr_rrect {
    struct pwr_rect rect;
    struct pwr_point radii[4]; /* clockwise from the top left */
};

/* Sorts the rect, and shrinks all radii by one factor until they fit, as Skia and CSS do. */
struct pwr_rrect pwr_rrect_make(struct pwr_rect rect, const struct pwr_point radii[4]);

struct pwr_rect pwr_rect_sorted(struct pwr_rect rect);
struct pwr_rect pwr_points_bounds(const struct pwr_point *points, size_t count);

enum pwr_shape_kind {
    PWR_SHAPE_EVERYTHING,
    PWR_SHAPE_RECT,
    PWR_SHAPE_OVAL,
    PWR_SHAPE_RRECT,
    PWR_SHAPE_RING, /* inside one rounded rect and outside another */
    PWR_SHAPE_LINE, /* always stroked */
    PWR_SHAPE_PATH,
};

/* Small enough to sit in every draw. It borrows what it points to. */
struct pwr_shape {
    enum pwr_shape_kind kind;
    union {
        struct pwr_rect rect;          /* RECT and OVAL; sorted */
        const struct pwr_rrect *rrect; /* RRECT; for RING, the outer and then the inner one */
        struct pwr_point line[2];
        const struct pwr_path *path;
    };
};

/* True for EVERYTHING and for a path with an inverse fill rule. */
bool pwr_shape_is_unbounded(const struct pwr_shape *shape);

/* Of its outline, before any stroke or inversion. */
struct pwr_rect pwr_shape_bounds(const struct pwr_shape *shape);
