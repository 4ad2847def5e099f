/*
 * Image filters: a graph over the pixels of a layer or of its backdrop. Lengths and rects are in
 * the units of the op that opened the layer.
 */
#pragma once

#include "codec/paint/model/paint.h"

enum pwr_image_filter_kind {
    PWR_FILTER_BLUR,
    PWR_FILTER_COLOR,
    PWR_FILTER_COMPOSE, /* inputs[0], with the result of inputs[1] as its source */
    PWR_FILTER_MERGE,   /* each input over the one before */
    PWR_FILTER_MATRIX,
    PWR_FILTER_DILATE,
    PWR_FILTER_ERODE,
    PWR_FILTER_BLEND,      /* inputs[1] onto inputs[0] */
    PWR_FILTER_ARITHMETIC, /* k0 s d + k1 s + k2 d + k3, with d = inputs[0] and s = inputs[1] */
    PWR_FILTER_CONVOLUTION,
    PWR_FILTER_DISPLACEMENT, /* inputs[1], moved by the colours of inputs[0] */
    PWR_FILTER_CROP,
    PWR_FILTER_SHADER,     /* no inputs */
    PWR_FILTER_RECORD,     /* no inputs */
    PWR_FILTER_TURBULENCE, /* no inputs */
    PWR_FILTER_LIGHTING,
};

#define PWR_MAX_OCTAVES 12
#define PWR_MAX_LIGHT_EXPONENT 256

/* SVG's feTurbulence. */
struct pwr_turbulence {
    struct pwr_point frequency;
    struct pwr_point tile; /* the size over which it is stitched, or zeros */
    uint32_t octaves;
    int32_t seed;
    bool fractal;
};

enum pwr_light_kind {
    PWR_LIGHT_DISTANT,
    PWR_LIGHT_POINT,
    PWR_LIGHT_SPOT,
};

/* SVG's feDiffuseLighting and feSpecularLighting, of a relief that is the input's alpha. */
struct pwr_light {
    enum pwr_light_kind kind;
    bool specular;
    float color[3]; /* times the surface's constant of reflection */
    float position[3];
    float direction[3]; /* toward a distant light, or along a spot */
    float depth;        /* the relief's height where the input is opaque */
    float cone_cosine;
    float focus, shininess; /* the exponents of a spot, and of a specular surface */
};

/* Its taps are one device pixel apart, as in Skia. */
struct pwr_convolution {
    int32_t width, height;      /* taps */
    int32_t center_x, center_y; /* the tap that lies on the output pixel */
    float gain, bias;           /* the bias is in 0..1 units */
    bool convolve_alpha;
    float *weights; /* row by row; the first weighs the top left pixel */
};

struct pwr_image_filter {
    struct pwr_object object;
    enum pwr_image_filter_kind kind;
    uint32_t input_count;
    const struct pwr_image_filter **inputs; /* a NULL entry is the source */
    union {
        struct pwr_point sigma;  /* BLUR */
        struct pwr_point radius; /* DILATE and ERODE */
        const struct pwr_color_filter *color;
        struct {
            struct pwr_matrix matrix;
            struct pwr_sampling sampling;
        } transform;
        enum pwr_blend_mode blend_mode;
        struct {
            float k[4];
            bool clamp_to_alpha;
        } arithmetic;
        struct pwr_convolution convolution;
        struct {
            uint8_t x_channel, y_channel; /* 0 to 3: R, G, B, A */
            float scale;
        } displacement;
        struct {
            struct pwr_rect rect;
            enum pwr_tile_mode mode; /* what lies outside the rect */
        } crop;
        const struct pwr_shader *shader;
        struct pwr_record_link record;
        struct pwr_turbulence turbulence;
        struct pwr_light light;
    };

    /* Worked out on creation. The counts saturate. */
    uint32_t depth;       /* filters and the nesting of their records, along the longest path */
    uint32_t steps;       /* filters run, if nothing that two paths share is remembered */
    uint32_t source_uses; /* paths that end at the source */
    uint32_t work;        /* of the records that those steps draw */
};

/*
 * Takes the kind, the inputs and the kind's own fields from `model`. It copies arrays and retains
 * objects, so the caller still releases its own. The same goes for the functions below.
 */
struct pwr_image_filter *pwr_image_filter_create(const struct pwr_image_filter *model);

/* The same, for a kind with one input. */
struct pwr_image_filter *pwr_image_filter_chain(const struct pwr_image_filter *model,
                                                const struct pwr_image_filter *input);

struct pwr_image_filter *pwr_image_filter_blur(struct pwr_point sigma,
                                               const struct pwr_image_filter *input);
struct pwr_image_filter *pwr_image_filter_crop(struct pwr_rect rect, enum pwr_tile_mode mode,
                                               const struct pwr_image_filter *input);

/* These are made of the kinds above, as in Skia. */
struct pwr_image_filter *pwr_image_filter_offset(struct pwr_point offset,
                                                 const struct pwr_image_filter *input);
struct pwr_image_filter *pwr_image_filter_drop_shadow(struct pwr_point offset,
                                                      struct pwr_point sigma,
                                                      struct pwr_color color, bool shadow_only,
                                                      const struct pwr_image_filter *input);

/*
 * Bounds of the filter's result, given bounds of its source. A NULL filter is the source. Costs
 * one step for each path through the graph, and the reader limits those.
 */
struct pwr_rect pwr_image_filter_bounds(const struct pwr_image_filter *filter,
                                        struct pwr_rect source);
