#include "raster/prepare/canvas/clip.h"

#include "codec/base/scratch.h"
#include "raster/geometry/shape_outline.h"
#include "raster/prepare/canvas/blitter.h"
#include "raster/prepare/canvas/rasterizer.h"

const struct pwr_clip_mask pwr_clip_hidden;

void pwr_clip_stack_reset(struct pwr_clip_stack *stack, struct pwr_irect area)
{
    struct pwr_clip_entry *root = pwr_array_reset(&stack->entries, 1);
    root->scissor = area;
    root->masks = NULL;
    stack->resolved = 1;
    stack->last_serial = 0;
}

void pwr_clip_stack_finish(struct pwr_clip_stack *stack)
{
    for (uint32_t i = 0; i < stack->entries.capacity; i++) {
        g_free(stack->entries.items[i].own_masks.items);
        g_free(stack->entries.items[i].edges.items);
    }
    g_free(stack->entries.items);
}

void pwr_clip_stack_truncate(struct pwr_clip_stack *stack, uint32_t count)
{
    stack->entries.count = count;
    stack->resolved = MIN(stack->resolved, count);
}

void pwr_clip_stack_enter(struct pwr_clip_stack *stack, uint32_t base, const struct pwr_clip *clip,
                          const struct pwr_matrix *matrix)
{
    uint32_t known = stack->entries.count;
    if (known > base && stack->entries.items[known - 1].clip == clip)
        return;
    uint32_t count = base;
    for (const struct pwr_clip *link = clip; link; link = link->parent)
        count++;
    if (count > known)
        (void)pwr_array_extend(&stack->entries, count - known);
    pwr_clip_stack_truncate(stack, count);

    for (uint32_t i = count - 1; clip; i--, clip = clip->parent) {
        struct pwr_clip_entry *entry = &stack->entries.items[i];
        if (i < known && entry->clip == clip)
            break;
        entry->clip = clip;
        entry->matrix = *matrix;
        stack->resolved = MIN(stack->resolved, i);
    }
}

void pwr_clip_stack_isolate(struct pwr_clip_stack *stack, struct pwr_irect bounds)
{
    struct pwr_clip_entry *entry = pwr_array_push(&stack->entries);
    entry->clip = NULL;
    entry->layer_bounds = bounds;
}

/* Turns what the shape covers in one block into the block's mask. */
static const struct pwr_clip_mask *combine(struct pwr_clip_mask *edge,
                                           const struct pwr_clip_mask *parent, bool difference,
                                           uint32_t serial)
{
    bool untouched = edge->cover.end_row == 0;
    if (parent == &pwr_clip_hidden || untouched || (edge->cover.op == PWR_OP_COVER_WHOLE))
        return untouched == difference ? parent : &pwr_clip_hidden;
    edge->parent = parent;
    edge->serial = serial;
    edge->depth = parent ? parent->depth + 1 : 0;
    edge->inverse = difference;
    return edge;
}

static void resolve_masks(struct pwr_canvas *canvas, struct pwr_clip_entry *entry,
                          const struct pwr_matrix *matrix, bool antialias)
{
    const struct pwr_clip_mask **masks = pwr_array_reset(&entry->own_masks, canvas->blocks.count);
    struct pwr_clip_mask *edges = pwr_array_reset(&entry->edges, canvas->blocks.count);
    struct pwr_irect blocks = pwr_blocks_of(entry->scissor);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            edges[row * canvas->columns + column].cover.end_row = 0;

    struct pwr_blitter collector = {canvas, pwr_pixels_of(blocks), .collected = edges};
    canvas->rasterizer->cover_clip(&collector, &entry->clip->shape, matrix, antialias);

    uint32_t serial = ++canvas->clips.last_serial;
    bool any = false;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t i = row * canvas->columns + blocks.left;
             i < row * canvas->columns + blocks.right; i++) {
            masks[i] = combine(&edges[i], entry->masks ? entry->masks[i] : NULL,
                               entry->clip->difference, serial);
            any |= masks[i] != NULL;
        }
    }
    entry->masks = any ? masks : NULL;
}

/* `entry` starts as a copy of what encloses it. */
static void resolve_clip(struct pwr_canvas *canvas, struct pwr_clip_entry *entry)
{
    const struct pwr_clip *clip = entry->clip;
    struct pwr_matrix matrix = pwr_matrix_multiply(&entry->matrix, clip->matrix);
    bool antialias = clip->antialias || canvas->params.reduction > 1;
    struct pwr_box box = pwr_shape_box(&clip->shape, &matrix);
    struct pwr_irect outer = pwr_box_round_out(box);
    if (!clip->difference && clip->shape.kind == PWR_SHAPE_RECT &&
        pwr_matrix_keeps_rects(&matrix)) {
        /* An edge this near a pixel's border would change its coverage by less than a level. */
        struct pwr_irect inner = pwr_box_round_out(pwr_box_outset(box, -0.002, -0.002));
        struct pwr_irect nearest = pwr_box_round(box);
        if (!antialias ||
            pwr_box_contains(pwr_box_outset(box, 0.002, 0.002), pwr_box_of_pixels(inner))) {
            entry->scissor = pwr_irect_intersect(entry->scissor, nearest);
            return;
        }
    }

    struct pwr_irect reached = pwr_irect_intersect(entry->scissor, outer);
    if (!clip->difference)
        entry->scissor = reached;
    if (!pwr_irect_is_empty(reached) && !pwr_scratch_exhausted)
        resolve_masks(canvas, entry, &matrix, antialias);
}

const struct pwr_clip_entry *pwr_clip_stack_resolve(struct pwr_canvas *canvas)
{
    struct pwr_clip_stack *stack = &canvas->clips;
    for (; stack->resolved < stack->entries.count; stack->resolved++) {
        struct pwr_clip_entry *entry = &stack->entries.items[stack->resolved];
        const struct pwr_clip_entry *outer = entry - 1;
        entry->scissor = outer->scissor;
        entry->masks = entry->clip ? outer->masks : NULL;
        if (entry->clip)
            resolve_clip(canvas, entry);
        else
            entry->scissor = pwr_irect_intersect(outer->scissor, entry->layer_bounds);
    }
    return pwr_array_last(&stack->entries);
}
