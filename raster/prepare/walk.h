/* Walks a record's draws in order, down through nested records and layers. */
#pragma once

#include "codec/scene/labels.h"
#include "raster/prepare/canvas/canvas.h"

/* One list being walked. Scopes link up the stack, so that a backdrop can be drawn again. */
struct pwr_scope {
    const struct pwr_scope *parent; /* the scope whose current draw holds this list */
    struct pwr_canvas *canvas;
    const struct pwr_draw_list *list;
    struct pwr_matrix matrix; /* from the record's units to the canvas */
    uint64_t identity;        /* a hash of the way down to here */
    uint32_t index;           /* of the current draw */

    bool nested;                   /* the parent's draw is a record or pinned, on this canvas */
    struct pwr_matrix from_parent; /* otherwise: from the parent's canvas to this one */
    struct pwr_box frame;          /* in the record's units; see bleed.h */

    /* The tile's labels, from the record's first on. NULL if they all show. */
    const struct pwr_label *labels;

    /* Set when drawing a backdrop: stop where this scope, or an ancestor of it, has got to. */
    const struct pwr_scope *until;
};

/* Draws a pattern's or a filter's list: at a zoom of 1, with its own units for CSS pixels. */
void pwr_walk_list(struct pwr_canvas *canvas, const struct pwr_draw_list *list,
                   const struct pwr_matrix *matrix, uint64_t identity);

void pwr_walk_scope(struct pwr_scope *scope);

static inline const struct pwr_draw *pwr_scope_draw(const struct pwr_scope *scope)
{
    return &scope->list->draws[scope->index];
}

/* Tells the scope's current draw apart from every other that the tile meets. */
static inline uint64_t pwr_scope_draw_identity(const struct pwr_scope *scope)
{
    uint64_t mixed = (scope->identity + scope->index + 1) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

/* The pixels of the canvas that something with these bounds and outset may change. */
struct pwr_irect pwr_reached_pixels(const struct pwr_canvas *canvas,
                                    const struct pwr_matrix *matrix, struct pwr_box bounds,
                                    double outset);

/* The items of an index that touch an area, or all of them if there is no index. */
struct pwr_matches {
    pwr_item_list *stack; /* NULL for all */
    uint32_t first, count;
};

struct pwr_matches pwr_matches_find(struct pwr_rasterizer *rasterizer,
                                    const struct pwr_index *index, uint32_t item_count,
                                    struct pwr_rect area);

static inline uint32_t pwr_matches_get(const struct pwr_matches *matches, uint32_t i)
{
    return matches->stack ? matches->stack->items[matches->first + i] : i;
}

static inline void pwr_matches_finish(const struct pwr_matches *matches)
{
    if (matches->stack)
        matches->stack->count = matches->first;
}
