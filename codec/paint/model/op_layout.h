/* The table of ops and the bit layouts that the writer and the reader share. Private to them. */
#pragma once

#include "codec/paint/model/op.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "arrays are used as they lie on the wire");

enum pwr_field_kind {
    PWR_FIELD_END,
    PWR_FIELD_WORD,
    PWR_FIELD_BOOL,
    PWR_FIELD_FLOAT,
    PWR_FIELD_FRACTION,
    PWR_FIELD_DOUBLE,
    PWR_FIELD_POINT,
    PWR_FIELD_RECT,
    PWR_FIELD_RRECT,
    PWR_FIELD_MATRIX,
    PWR_FIELD_SAMPLING,
    PWR_FIELD_PATH,
    PWR_FIELD_BLOB,
    PWR_FIELD_IMAGE,
    PWR_FIELD_ANIMATION,
    PWR_FIELD_RECORD,
    PWR_FIELD_FILTER,
    PWR_FIELD_TEXT,

    /* These span several members of the op. */
    PWR_FIELD_PAINT,
    PWR_FIELD_CLIP_FLAGS,
    PWR_FIELD_LAYER_BOUNDS,
    PWR_FIELD_ANNOTATION,
    PWR_FIELD_VERTICES,
    PWR_FIELD_INSTANCES,
    PWR_FIELD_DENSITY,
    PWR_FIELD_SERIES,
    PWR_FIELD_PADDING,
};

struct pwr_field {
    uint8_t kind;
    uint16_t offset; /* in struct pwr_op */
};

struct pwr_op_layout {
    const char *name;
    struct pwr_field fields[7]; /* in wire order, up to an END */
};

extern const struct pwr_op_layout pwr_op_layouts[PWR_OP_TYPE_COUNT];

/* An op starts with type | skip << 8. A skip of 0 means that the next word holds the skip. */
#define PWR_SKIP_SHIFT 8
#define PWR_MAX_SKIP 0xfffffcU

/* The first word of a paint. Each HAS bit announces a field, and those follow in this order. */
enum {
    PWR_PAINT_STYLE_SHIFT = 8, /* the blend mode is the low byte; these four have two bits each */
    PWR_PAINT_CAP_SHIFT = 10,
    PWR_PAINT_JOIN_SHIFT = 12,
    PWR_PAINT_BLUR_STYLE_SHIFT = 14,
    PWR_PAINT_ANTIALIAS = 1 << 16,
    PWR_PAINT_DITHER = 1 << 17,
    PWR_PAINT_FLOAT_COLOR = 1 << 18,
    PWR_PAINT_HAS_WIDTH = 1 << 19,
    PWR_PAINT_HAS_MITER_LIMIT = 1 << 20,
    PWR_PAINT_HAS_BLUR = 1 << 21,
    PWR_PAINT_HAS_SHADOW = 1 << 22,
    PWR_PAINT_HAS_DASH = 1 << 23,
    PWR_PAINT_HAS_SHADER = 1 << 24,
    PWR_PAINT_HAS_COLOR_FILTER = 1 << 25,
    PWR_PAINT_HAS_FILTER = 1 << 26,
    PWR_PAINT_SCREEN_STROKE = 1 << 27,
    PWR_PAINT_BITS = 28,
};

enum {
    PWR_CLIP_DIFFERENCE = 1 << 0,
    PWR_CLIP_ANTIALIAS = 1 << 1,
    PWR_CLIP_BITS = 2,
};

enum {
    PWR_RUN_EMBOLDEN = 1 << 0,
    PWR_RUN_SUBPIXEL = 1 << 1,
    PWR_RUN_ALIASED = 1 << 2,
    PWR_RUN_HAS_ROTATIONS = 1 << 3,
    PWR_RUN_ONE_BASELINE = 1 << 4, /* one y, and then only an x for each glyph */
    PWR_RUN_HAS_TEXT = 1 << 5,
    PWR_RUN_BITS = 6,
};

/* Which arrays DrawVertices and DrawInstances have besides their positions. */
enum {
    PWR_ARRAYS_IN_MEMORY = 1 << 0, /* each is an offset into raw memory */
    PWR_ARRAYS_HAVE_COLORS = 1 << 1,
    PWR_ARRAYS_HAVE_SIZES = 1 << 2,   /* of instances */
    PWR_ARRAYS_HAVE_TEXTURE = 1 << 2, /* of vertices */
    PWR_ARRAYS_BITS = 3,

    PWR_INSTANCES_IN_SCREEN_UNITS = 1 << 3,
    PWR_INSTANCES_HAVE_IDS = 1 << 4,
    PWR_INSTANCES_HAVE_TOOLTIPS = 1 << 5,
    PWR_INSTANCES_BITS = 6,
};

enum pwr_rrect_form {
    PWR_RRECT_ONE_CORNER, /* which stands for all four */
    PWR_RRECT_FOUR_CORNERS,
};

enum pwr_matrix_form {
    PWR_MATRIX_FORM_IDENTITY,
    PWR_MATRIX_FORM_AFFINE,
    PWR_MATRIX_FORM_ROWS,
};

enum pwr_glyph_form {
    PWR_GLYPH_BLANK,
    PWR_GLYPH_OUTLINE,
    PWR_GLYPH_IMAGE,
};
