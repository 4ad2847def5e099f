/*
 * Image filters: a graph over the pixels of a layer or of its backdrop. Lengths and rects are in
 * the units of the op that opened the layer.
 */
#pragma once

#include "codec/paint/paint.h"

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
    PWR_FILTER_SHADER, /* no inputs */
    PWR_FILTER_RECORD, /* no inputs */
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
    };
};

/*
 * Bounds of the filter's result, given bounds of its source. A NULL filter is the source. Costs
 * one step for each path through the graph, and the reader limits those.
 */
struct pwr_rect pwr_image_filter_bounds(const struct pwr_image_filter *filter,
                                        struct pwr_rect source);
