/* Outlines: paths, rounded rectangles, and the shapes that draws and clips are made of. */
#pragma once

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

/* Sorted, with radii that fit the sides. A corner's radii are both positive or both 0. */
struct pwr_rrect {
    struct pwr_rect rect;
    struct pwr_point radii[4]; /* clockwise from the top left */
};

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
