#include "raster/prepare/walk.h"

#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/draw.h"
#include "raster/prepare/layer.h"
#include "raster/prepare/shapes/shape.h"

#define PREFETCH_TURNS 5

struct pwr_matches pwr_matches_find(struct pwr_rasterizer *rasterizer,
                                    const struct pwr_index *index, uint32_t item_count,
                                    struct pwr_rect area)
{
    if (area.left > area.right)
        return (struct pwr_matches){0};
    if (!index)
        return (struct pwr_matches){.count = item_count};
    uint32_t first = rasterizer->found.count;
    pwr_index_query(index, area, &rasterizer->found);
    return (struct pwr_matches){&rasterizer->found, first, rasterizer->found.count - first};
}

struct pwr_irect pwr_reached_pixels(const struct pwr_canvas *canvas,
                                    const struct pwr_matrix *matrix, struct pwr_box bounds)
{
    struct pwr_box box =
        pwr_box_outset(pwr_box_map(matrix, bounds), PWR_DRAW_REACH, PWR_DRAW_REACH);
    return pwr_irect_intersect(pwr_box_round_out(box), pwr_canvas_bounds(canvas));
}

/* The scope on the way to `scope->until` that walks the same list as `scope` does. */
static const struct pwr_scope *find_original(const struct pwr_scope *scope)
{
    const struct pwr_scope *original = scope->until;
    while (original->identity != scope->identity)
        original = original->parent;
    return original;
}

static void walk_nested(const struct pwr_scope *scope, const struct pwr_matrix *matrix,
                        const struct pwr_scope *until)
{
    struct pwr_scope nested = {scope,
                               scope->canvas,
                               &pwr_scope_draw(scope)->record->list,
                               *matrix,
                               pwr_scope_draw_identity(scope),
                               .nested = true,
                               .until = until};
    pwr_walk_scope(&nested);
}

/* The usual draw, a shape in one colour, is quicker without its bounds or a draw context. */
static inline void draw_flat_shape(struct pwr_canvas *canvas, const struct pwr_draw *draw,
                                   const struct pwr_matrix *matrix)
{
    if (!pwr_canvas_slice(canvas))
        return;
    struct pwr_brush brush;
    pwr_brush_init_color(&brush, draw->paint->color);
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, pwr_canvas_bounds(canvas));
    blitter.brush = &brush;
    struct pwr_shape_style style = pwr_shape_style_of(draw->paint, canvas);
    if (!pwr_irect_is_empty(blitter.scissor))
        pwr_cover_shape(&blitter, &draw->shape, matrix, &style);
}

static inline void visit(const struct pwr_scope *scope, uint32_t clip_base,
                         const struct pwr_scope *until)
{
    struct pwr_canvas *canvas = scope->canvas;
    const struct pwr_draw *draw = pwr_scope_draw(scope);
    if (draw->clip || canvas->clips.entries.count > clip_base)
        pwr_clip_stack_enter(&canvas->clips, clip_base, draw->clip, &scope->matrix);
    struct pwr_matrix matrix = pwr_matrix_multiply(&scope->matrix, draw->matrix);
    if (draw->kind == PWR_DRAW_RECORD) {
        walk_nested(scope, &matrix, until);
        return;
    }
    if (draw->kind == PWR_DRAW_SHAPE && pwr_paint_is_flat(draw->paint) &&
        draw->paint->mask_blur.sigma == 0) {
        draw_flat_shape(canvas, draw, &matrix);
        return;
    }
    struct pwr_irect bounds = pwr_reached_pixels(canvas, &scope->matrix, pwr_box_of(draw->bounds));
    if (draw->kind == PWR_DRAW_LAYER)
        pwr_draw_layer(scope, bounds);
    else
        pwr_draw_leaf(canvas, draw, &matrix, bounds);
}

/*
 * A tile's draws lie all over a large record, so waiting for memory would cost more than drawing.
 * A draw is fetched a few turns before what it points to. A path's points follow it in memory.
 */
G_ALWAYS_INLINE static inline void prefetch(const struct pwr_draw *draws,
                                            const struct pwr_matches *matches, uint32_t i)
{
    if (i + 2 * PREFETCH_TURNS >= matches->count)
        return;
    const struct pwr_draw *draw = &draws[pwr_matches_get(matches, i + 2 * PREFETCH_TURNS)];
    __builtin_prefetch(draw);
    __builtin_prefetch((const char *)(draw + 1) - 1);
    draw = &draws[pwr_matches_get(matches, i + PREFETCH_TURNS)];
    __builtin_prefetch(draw->matrix);
    __builtin_prefetch(draw->paint);
    if (draw->kind != PWR_DRAW_SHAPE)
        return;
    __builtin_prefetch(&draw->paint->color_filter);
    if (draw->shape.kind == PWR_SHAPE_PATH)
        for (size_t offset = 0; offset < 256; offset += 64)
            __builtin_prefetch((const char *)&draw->shape.path->outline + offset);
}

void pwr_walk_scope(struct pwr_scope *scope)
{
    struct pwr_canvas *canvas = scope->canvas;
    const struct pwr_draw_list *list = scope->list;
    const struct pwr_scope *original = scope->until ? find_original(scope) : NULL;
    uint32_t end = original ? original->index : list->count;
    uint32_t clip_base = canvas->clips.entries.count;

    struct pwr_rect visible = pwr_visible_rect(canvas, &scope->matrix);
    struct pwr_matches matches =
        pwr_matches_find(canvas->rasterizer, list->index, list->count, visible);
    for (uint32_t i = 0; i < matches.count && !pwr_rasterizer_is_stopped(canvas->rasterizer); i++) {
        prefetch(list->draws, &matches, i);
        scope->index = pwr_matches_get(&matches, i);
        if (scope->index >= end)
            break;
        if (pwr_rect_touches(pwr_scope_draw(scope)->bounds, visible))
            visit(scope, clip_base, NULL);
    }
    pwr_matches_finish(&matches);

    if (original != scope->until) {
        scope->index = end;
        visit(scope, clip_base, scope->until);
    }
    pwr_clip_stack_truncate(&canvas->clips, clip_base);
}

void pwr_walk_list(struct pwr_canvas *canvas, const struct pwr_draw_list *list,
                   const struct pwr_matrix *matrix, uint64_t identity)
{
    pwr_walk_scope(&(struct pwr_scope){.canvas = canvas, list, *matrix, identity << 32});
}
