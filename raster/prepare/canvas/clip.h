/*
 * The clips in force on a canvas, outermost first. Each is resolved once, when a draw first needs
 * it, to a scissor and to what it does to each block: nothing, hide it, or mask it.
 */
#pragma once

#include "codec/base/array.h"
#include "codec/paint/model/record.h"
#include "raster/pass/command.h"

struct pwr_canvas;

/* One clip's edge through one block. The kernel works it out when a draw first meets it there. */
struct pwr_clip_mask {
    const struct pwr_clip_mask *parent; /* the next clip outward with an edge in this block */
    struct pwr_command cover;
    uint32_t serial, depth;
    bool inverse;
};

/* The mask of a block that a clip hides entirely. */
extern const struct pwr_clip_mask pwr_clip_hidden;

struct pwr_clip_entry {
    const struct pwr_clip *clip; /* NULL at the start of a layer, whose draws ignore outer masks */
    struct pwr_matrix matrix;    /* from the clip's record to the canvas */
    struct pwr_irect layer_bounds;

    struct pwr_irect scissor;
    const struct pwr_clip_mask *const *masks; /* NULL, or one for each block within the scissor */

    PWR_ARRAY(const struct pwr_clip_mask *) own_masks;
    PWR_ARRAY(struct pwr_clip_mask) edges;
};

struct pwr_clip_stack {
    PWR_ARRAY(struct pwr_clip_entry) entries; /* the first is the canvas's area */
    uint32_t resolved;                        /* how many of them are resolved */
    uint32_t last_serial;
};

void pwr_clip_stack_reset(struct pwr_clip_stack *stack, struct pwr_irect area);
void pwr_clip_stack_finish(struct pwr_clip_stack *stack);

/* Keeps the first `base` entries, and puts the chain that ends in `clip` on top of them. */
void pwr_clip_stack_enter(struct pwr_clip_stack *stack, uint32_t base, const struct pwr_clip *clip,
                          const struct pwr_matrix *matrix);

/* Starts a layer that is cut to `bounds`. */
void pwr_clip_stack_isolate(struct pwr_clip_stack *stack, struct pwr_irect bounds);

void pwr_clip_stack_truncate(struct pwr_clip_stack *stack, uint32_t count);

/* The top entry, resolved. It moves when the stack grows, but its masks do not. */
const struct pwr_clip_entry *pwr_clip_stack_resolve(struct pwr_canvas *canvas);
