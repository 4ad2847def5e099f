/* A target being prepared: a grid of blocks, each with the commands that it has been given. */
#pragma once

#include "codec/base/array.h"
#include "raster/geometry/vector.h"
#include "raster/pass/command.h"
#include "raster/pass/pass.h"
#include "raster/prepare/canvas/clip.h"

/* Clip masks share this many slots by their depth. Layers have a slot each, up to this depth. */
#define PWR_CLIP_SLOTS 32
#define PWR_MAX_OPEN_LAYERS 32

struct pwr_block {
    PWR_ARRAY(struct pwr_command) commands;
    uint32_t background; /* what the commands start from, unless they load the target */
    bool loads_target;
    uint8_t open_layers; /* a layer begins in a block only when something is drawn there */
    uint8_t slot_count;
    uint32_t *slot_clips; /* the serial of the clip in each slot; stale while `slot_count` is 0 */
};

/* Pixels that passes have drawn, or that are all one colour. Holds a reference to its buffer. */
struct pwr_bitmap {
    struct pwr_buffer *buffer; /* NULL if solid */
    uint32_t color;
    int32_t offset, stride; /* pixels */
    int32_t width, height;
};

struct pwr_canvas_params {
    int32_t width, height;
    pwr_vector origin; /* on the pixel grid that anchors dither and downsampling */
    double reduction;  /* device pixels to one of its own: over 1 beneath a wide blur */
};

/* What screen units and zoom ranges mean on a canvas. */
struct pwr_screen {
    struct pwr_matrix to_canvas; /* from CSS pixels, with no translation */
    double zoom;
};

/* The screen on a canvas that `move` maps to from one that has `screen`. */
static inline struct pwr_screen pwr_screen_moved(const struct pwr_screen *screen,
                                                 const struct pwr_matrix *move)
{
    struct pwr_screen moved = {pwr_matrix_multiply(move, &screen->to_canvas), screen->zoom};
    moved.to_canvas.e = moved.to_canvas.f = 0;
    return moved;
}

/* The canvas's pixels, along x and y, that an outset of one CSS pixel spans. */
static inline pwr_vector pwr_screen_reach(const struct pwr_screen *screen)
{
    const struct pwr_matrix *m = &screen->to_canvas;
    return (pwr_vector){fabs(m->a) + fabs(m->c), fabs(m->b) + fabs(m->d)};
}

/* From upright CSS pixels about a point of the canvas. */
static inline struct pwr_matrix pwr_screen_matrix_at(const struct pwr_screen *screen,
                                                     pwr_vector point)
{
    return pwr_matrix_shifted(screen->to_canvas, point[X], point[Y]);
}

struct pwr_canvas {
    struct pwr_rasterizer *rasterizer;
    struct pwr_stream *stream;
    struct pwr_canvas_params params;
    struct pwr_screen screen;  /* set by whoever begins a walk on it */
    pwr_vector later_variance; /* in pixels: of the blurs that all of it has yet to pass */
    struct pwr_irect area;     /* whole blocks; only these are drawn */
    int32_t columns;
    PWR_ARRAY(struct pwr_block) blocks;
    struct pwr_clip_stack clips;
    uint8_t open_layers;
    struct pwr_buffer *target; /* NULL until it is needed */
    struct pwr_flat_run *run;  /* if set, it takes all draws in place of the blocks */

    /* The pass so far. */
    uint32_t pass_number; /* never 0 */
    pwr_word_array code;
    PWR_ARRAY(struct pwr_buffer *) buffers;
    uint16_t recent_buffers[64]; /* indices, by serial */
    size_t command_count;
    size_t hidden_count;     /* commands since hidden by opaque draws, which still count as work */
    size_t first_draw_words; /* with its clips, if those are many */
    size_t bitmap_bytes;     /* of earlier passes' targets, which this one keeps alive */
    bool needs_full_kernel;
};

/* Starts transparent. Ends with pwr_canvas_finish. */
struct pwr_canvas *pwr_canvas_create(struct pwr_rasterizer *rasterizer,
                                     const struct pwr_canvas_params *params);

/* A canvas whose pixels line up with `region` of another. */
struct pwr_canvas *pwr_canvas_create_over(const struct pwr_canvas *under, struct pwr_irect region);

/* Has a new canvas draw only `area`, into `target`, and over its contents if `loads_target`. */
void pwr_canvas_set_target(struct pwr_canvas *canvas, struct pwr_buffer *target,
                           struct pwr_irect area, bool loads_target);

struct pwr_bitmap pwr_canvas_finish(struct pwr_canvas *canvas);

/* As pwr_canvas_finish, but the bitmap has a buffer even if it is all one colour. */
struct pwr_bitmap pwr_canvas_finish_pixels(struct pwr_canvas *canvas);

/* Frees a canvas that its rasterizer kept for reuse. */
void pwr_canvas_destroy(void *spare);

/*
 * Call between draws. If the pass has grown large, sends it off, which voids every payload, buffer
 * index and resolved clip. Returns false once the tile is cancelled.
 */
bool pwr_canvas_slice(struct pwr_canvas *canvas);

/* Sends the pass off now, with the same effects. A canvas of one colour has nothing to send. */
void pwr_canvas_end_pass(struct pwr_canvas *canvas);

/* If the canvas is one colour that no pass has drawn yet, leaves that for the caller to draw. */
bool pwr_canvas_take_background(struct pwr_canvas *canvas, uint32_t *color);

struct pwr_buffer *pwr_canvas_target(struct pwr_canvas *canvas);

/*
 * Brings the target up to date, and returns the canvas's reference to it. The canvas takes over
 * `target` and goes on from its pixels; or, given NULL, starts afresh under the same clips.
 */
struct pwr_buffer *pwr_canvas_swap_target(struct pwr_canvas *canvas, struct pwr_buffer *target);

uint16_t pwr_canvas_add_buffer(struct pwr_canvas *canvas, const struct pwr_buffer *buffer);

/* The index by which this pass's commands name `buffer`. */
static inline uint32_t pwr_canvas_use_buffer(struct pwr_canvas *canvas,
                                             const struct pwr_buffer *buffer)
{
    uint16_t *index =
        &canvas->recent_buffers[buffer->object.serial % G_N_ELEMENTS(canvas->recent_buffers)];
    if (G_UNLIKELY(*index >= canvas->buffers.count || canvas->buffers.items[*index] != buffer))
        *index = pwr_canvas_add_buffer(canvas, buffer);
    return *index;
}

/* Returns `count` new words, valid until the next call, and their index in `*payload`. */
static inline union pwr_word *pwr_canvas_payload(struct pwr_canvas *canvas, uint32_t count,
                                                 uint32_t *payload)
{
    *payload = canvas->code.count;
    return pwr_array_extend(&canvas->code, count);
}

static inline struct pwr_irect pwr_canvas_bounds(const struct pwr_canvas *canvas)
{
    return (struct pwr_irect){0, 0, canvas->params.width, canvas->params.height};
}

static inline struct pwr_block *pwr_canvas_block(const struct pwr_canvas *canvas, int32_t column,
                                                 int32_t row)
{
    return &canvas->blocks.items[row * canvas->columns + column];
}

static inline void pwr_canvas_append(struct pwr_canvas *canvas, struct pwr_block *block,
                                     struct pwr_command command)
{
    uint32_t words[COMMAND_WORDS] = {pwr_command_header(command), command.color, command.a,
                                     command.b};
    memcpy(pwr_array_push(&block->commands), words, sizeof words);
    canvas->command_count++;
}
