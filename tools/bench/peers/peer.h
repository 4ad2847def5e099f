/*
 * A peer is a program that draws a scene of scenes/marks.js with another library, and times that.
 * main.c reads the scene and keeps the clock; each library implements the functions below.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GRADIENT_STOPS 3
#define MITER_LIMIT 10

enum shape {
    SHAPE_RECT,
    SHAPE_ROUNDED_RECT,
    SHAPE_CIRCLE,
    SHAPE_PATH,
    SHAPE_TEXT,
    SHAPE_IMAGE,
};

struct color {
    uint8_t red, green, blue, alpha; /* straight */
};

struct gradient {
    const char *kind; /* NULL for none */
    double x, y, radius;
    struct color colors[GRADIENT_STOPS];
};

/* Strings and numbers that a mark lacks are NULL and 0. */
struct mark {
    enum shape shape;
    double x, y, width, height; /* a circle's centre and a text's origin are `x` and `y` */
    double radius, font_size;
    const char *path, *text, *clip, *blend;
    struct color color;
    struct gradient gradient;
    bool pattern, round, transformed;
    double stroke_width, dash[2], matrix[6];
};

struct scene {
    int width, height;
    bool is_opaque; /* its first mark covers it */
    bool only_avx2; /* and no newer instructions */
    const char *font_file, *texture_file;
    struct mark *marks;
    size_t mark_count;
};

struct segment {
    char verb; /* M, L, C or Z */
    double numbers[6];
};

/* Reads one segment of an SVG path and moves `text` past it. Returns false at the end. */
bool segment_read(const char **text, struct segment *segment);

/*
 * Not timed: makes every path, gradient, image and glyph mask. `pixels` is the target, in rows of
 * premultiplied ARGB words. Nothing is freed, as a process draws one scene.
 */
void peer_prepare(const struct scene *scene, uint32_t *pixels);

/* Draws the scene, on a target that it first clears unless the scene is opaque. */
void peer_draw(const struct scene *scene);

const char *peer_version(void);
