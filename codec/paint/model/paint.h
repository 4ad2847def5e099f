/* How a shape is drawn: Chromium's PaintFlags, with its shaders and colour filters. */
#pragma once

#include "codec/base/geometry.h"
#include "codec/base/object.h"

struct pwr_image;
struct pwr_image_filter;
struct pwr_record;

/* sRGB, not premultiplied, each in 0..1. */
struct pwr_color {
    float red, green, blue, alpha;
};

static inline struct pwr_color pwr_color_from_bytes(uint32_t rgba)
{
    return (struct pwr_color){(float)(rgba & 255) / 255, (float)(rgba >> 8 & 255) / 255,
                              (float)(rgba >> 16 & 255) / 255, (float)(rgba >> 24) / 255};
}

static inline struct pwr_color pwr_color_premultiply(struct pwr_color color)
{
    return (struct pwr_color){color.red * color.alpha, color.green * color.alpha,
                              color.blue * color.alpha, color.alpha};
}

static inline uint32_t pwr_color_to_bytes(struct pwr_color color)
{
    typedef float four_floats __attribute__((vector_size(16)));
    typedef int32_t four_ints __attribute__((vector_size(16)));
    four_ints levels = __builtin_convertvector(
        (four_floats){color.red, color.green, color.blue, color.alpha} * 255 + 0.5F, four_ints);
    return (uint32_t)(levels[0] | levels[1] << 8 | levels[2] << 16) | (uint32_t)levels[3] << 24;
}

/* Skia's modes, in Skia's order. */
enum pwr_blend_mode {
    PWR_BLEND_CLEAR,
    PWR_BLEND_SOURCE,
    PWR_BLEND_DESTINATION,
    PWR_BLEND_SOURCE_OVER,
    PWR_BLEND_DESTINATION_OVER,
    PWR_BLEND_SOURCE_IN,
    PWR_BLEND_DESTINATION_IN,
    PWR_BLEND_SOURCE_OUT,
    PWR_BLEND_DESTINATION_OUT,
    PWR_BLEND_SOURCE_ATOP,
    PWR_BLEND_DESTINATION_ATOP,
    PWR_BLEND_XOR,
    PWR_BLEND_PLUS,
    PWR_BLEND_MODULATE,
    PWR_BLEND_SCREEN,
    PWR_BLEND_OVERLAY,
    PWR_BLEND_DARKEN,
    PWR_BLEND_LIGHTEN,
    PWR_BLEND_COLOR_DODGE,
    PWR_BLEND_COLOR_BURN,
    PWR_BLEND_HARD_LIGHT,
    PWR_BLEND_SOFT_LIGHT,
    PWR_BLEND_DIFFERENCE,
    PWR_BLEND_EXCLUSION,
    PWR_BLEND_MULTIPLY,
    PWR_BLEND_HUE,
    PWR_BLEND_SATURATION,
    PWR_BLEND_COLOR,
    PWR_BLEND_LUMINOSITY,
    PWR_BLEND_MODE_COUNT,
};

enum pwr_tile_mode {
    PWR_TILE_CLAMP,
    PWR_TILE_REPEAT,
    PWR_TILE_MIRROR,
    PWR_TILE_DECAL,
};

enum pwr_texel_filter {
    PWR_TEXEL_NEAREST,
    PWR_TEXEL_LINEAR,
    PWR_TEXEL_CUBIC, /* never with mipmaps */
};

enum pwr_mipmap_mode {
    PWR_MIPMAP_NONE,
    PWR_MIPMAP_NEAREST,
    PWR_MIPMAP_LINEAR,
    PWR_MIPMAP_COVERING, /* the smallest level that is scaled up along neither axis, as in cc */
};

struct pwr_sampling {
    enum pwr_texel_filter filter;
    enum pwr_mipmap_mode mipmap;
    float cubic_b, cubic_c; /* Mitchell and Netravali's B and C, in 0..1 */
};

/* A producer names a record by `id`; the reader binds `record`, which the holder then counts. */
struct pwr_record_link {
    uint32_t id;
    const struct pwr_record *record;
};

enum pwr_shader_kind {
    PWR_SHADER_COLOR,
    PWR_SHADER_LINEAR,
    PWR_SHADER_RADIAL,
    PWR_SHADER_CONICAL,
    PWR_SHADER_SWEEP,
    PWR_SHADER_IMAGE,
    PWR_SHADER_RECORD,
};

struct pwr_gradient_stop {
    float position; /* in 0..1, and not less than the one before */
    struct pwr_color color;
};

struct pwr_gradient {
    struct pwr_point start, end;    /* RADIAL and SWEEP have their centre in `start` */
    float start_radius, end_radius; /* not negative; RADIAL has only `end_radius` */
    float start_angle, end_angle;   /* SWEEP: degrees, clockwise from the x axis */
    bool premultiplied;             /* interpolate premultiplied colours, as CSS does */
    uint32_t stop_count;            /* at least 1 */
    struct pwr_gradient_stop *stops;
};

struct pwr_shader {
    struct pwr_object object;
    enum pwr_shader_kind kind;
    struct pwr_matrix matrix;          /* from the shader's space to the draw's */
    enum pwr_tile_mode tile_x, tile_y; /* gradients have only `tile_x` */
    struct pwr_sampling sampling;      /* IMAGE and RECORD */
    union {
        struct pwr_color color;
        struct pwr_gradient gradient;
        const struct pwr_image *image;
        struct {
            struct pwr_record_link link;
            struct pwr_rect cell; /* the part that repeats. Its top left is the shader's origin. */
        } record;
    };
};

/*
 * Takes every field but `object` from `model`: it copies the stops, and retains the image or the
 * record. Remember the matrix, since a zeroed one paints nothing.
 */
struct pwr_shader *pwr_shader_create(const struct pwr_shader *model);

static inline bool pwr_shader_is_gradient(const struct pwr_shader *shader)
{
    return shader->kind >= PWR_SHADER_LINEAR && shader->kind <= PWR_SHADER_SWEEP;
}

bool pwr_gradient_has_one_alpha(const struct pwr_gradient *gradient);

/* False if the gradient leaves some points unpainted. */
bool pwr_gradient_fills_plane(const struct pwr_shader *gradient);

/* The record that the shader repeats, or NULL. Accepts NULL. */
static inline const struct pwr_record *pwr_shader_record(const struct pwr_shader *shader)
{
    return shader && shader->kind == PWR_SHADER_RECORD ? shader->record.link.record : NULL;
}

enum pwr_color_filter_kind {
    PWR_COLOR_FILTER_MATRIX,
    PWR_COLOR_FILTER_BLEND,
    PWR_COLOR_FILTER_TABLE,
    PWR_COLOR_FILTER_LUMA, /* black, with the premultiplied colour's luminance as alpha */
    PWR_COLOR_FILTER_SRGB_TO_LINEAR,
    PWR_COLOR_FILTER_LINEAR_TO_SRGB,
};

/* One step of a chain. To compose two filters is to link them. */
struct pwr_color_filter {
    struct pwr_object object;
    enum pwr_color_filter_kind kind;
    const struct pwr_color_filter *inner; /* applied first; may be NULL */
    union {
        float matrix[20]; /* rows R, G, B, A over straight (R, G, B, A, 1) */
        struct {
            struct pwr_color color; /* the source; the filtered colour is the destination */
            enum pwr_blend_mode mode;
        } blend;
        uint8_t table[4][256]; /* R, G, B, A, over straight colours */
    };
};

/* Takes every field but `object` from `model`, and retains `inner`. */
struct pwr_color_filter *pwr_color_filter_create(const struct pwr_color_filter *model);

/* A chain that applies `inner` and then `outer`. Either may be NULL; the caller releases it. */
struct pwr_color_filter *pwr_color_filter_compose(const struct pwr_color_filter *outer,
                                                  const struct pwr_color_filter *inner);

struct pwr_dash {
    struct pwr_object object;
    float phase;
    uint32_t count;    /* even, and at least 2 */
    float intervals[]; /* on, off, ...; none negative, with a positive sum */
};

struct pwr_dash *pwr_dash_create(const float *intervals, uint32_t count, float phase);

enum pwr_style {
    PWR_STYLE_FILL,
    PWR_STYLE_STROKE,
    PWR_STYLE_STROKE_AND_FILL,
};

enum pwr_cap {
    PWR_CAP_BUTT,
    PWR_CAP_ROUND,
    PWR_CAP_SQUARE,
};

enum pwr_join {
    PWR_JOIN_MITER,
    PWR_JOIN_ROUND,
    PWR_JOIN_BEVEL,
};

struct pwr_stroke {
    float width; /* 0 is a hairline: one device pixel at any scale */
    float miter_limit;
    enum pwr_cap cap;
    enum pwr_join join;
    bool screen_units; /* the width and the dashes are in CSS pixels, whatever the matrix */
    const struct pwr_dash *dash; /* may be NULL; ignored unless the style is STROKE */
};

enum pwr_blur_style {
    PWR_BLUR_NORMAL,
    PWR_BLUR_SOLID,
    PWR_BLUR_OUTER,
    PWR_BLUR_INNER,
};

struct pwr_mask_blur {
    float sigma; /* in the draw's units; 0 for none */
    enum pwr_blur_style style;
};

/* A Canvas shadow. Its lengths are in the record's units: the current matrix does not apply. */
struct pwr_shadow {
    struct pwr_color color; /* transparent for none */
    struct pwr_point offset;
    float sigma;
};

/* A value that borrows its effects, each of which may be NULL. */
struct pwr_paint {
    struct pwr_color color; /* with a shader or an image, only its alpha counts */
    enum pwr_blend_mode blend_mode;
    enum pwr_style style;
    bool antialias;
    bool dither;
    struct pwr_stroke stroke;
    struct pwr_mask_blur mask_blur;
    const struct pwr_shader *shader;
    const struct pwr_color_filter *color_filter;
};

#define PWR_PAINT_DEFAULT                                                                          \
    ((struct pwr_paint){.color = {0, 0, 0, 1},                                                     \
                        .blend_mode = PWR_BLEND_SOURCE_OVER,                                       \
                        .antialias = true,                                                         \
                        .stroke = {.miter_limit = 4}})

/* True if the paint is only its colour, source-over. */
static inline bool pwr_paint_is_flat(const struct pwr_paint *paint)
{
    return !paint->shader && !paint->color_filter && paint->blend_mode == PWR_BLEND_SOURCE_OVER;
}

static inline bool pwr_paint_strokes_in_screen_units(const struct pwr_paint *paint)
{
    return paint->style != PWR_STYLE_FILL && paint->stroke.screen_units;
}

/* How far a stroke can reach from its path, in the units of its width. */
float pwr_stroke_reach(const struct pwr_stroke *stroke);

/* The reach of a stroke in screen units, or else 0. */
static inline double pwr_paint_outset(const struct pwr_paint *paint)
{
    return pwr_paint_strokes_in_screen_units(paint) ? pwr_stroke_reach(&paint->stroke) : 0;
}

/* True if the mode changes the destination even where the source is transparent. */
bool pwr_blend_mode_is_unbounded(enum pwr_blend_mode mode);

/* True if the mode can lower the destination's alpha. */
bool pwr_blend_mode_erases(enum pwr_blend_mode mode);

/* False only if transparent certainly stays transparent. Accepts NULL. */
bool pwr_color_filter_is_unbounded(const struct pwr_color_filter *filter);
