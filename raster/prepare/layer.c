#include "raster/prepare/layer.h"

#include "raster/prepare/canvas/blitter.h"
#include "raster/prepare/filters/filter.h"
#include "raster/prepare/paint/sampler.h"

/* A pass cannot be sliced while a layer is open in its blocks, so such a layer must be small. */
#define MAX_WORK_IN_BLOCKS 512

/* What a scope's current layer holds, or what lies behind it. */
struct scope_source {
    struct pwr_filter_source base;
    const struct pwr_scope *scope;
    struct pwr_matrix from_scope; /* from the scope's canvas to the one that is being filtered */
};

static void draw_content(struct pwr_scope *content);

/* Draws again what was drawn before the scope's current draw, since the enclosing layer began. */
static void draw_behind(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                        const struct pwr_matrix *to_canvas)
{
    const struct scope_source *source = (const struct scope_source *)base;
    const struct pwr_scope *start = source->scope;
    while (start->nested)
        start = start->parent;
    struct pwr_matrix move = pwr_matrix_multiply(to_canvas, &source->from_scope);
    struct pwr_scope again = *start;
    canvas->screen = pwr_screen_moved(&start->canvas->screen, &move);
    again.canvas = canvas;
    again.matrix = pwr_matrix_multiply(&move, &start->matrix);
    again.from_parent = pwr_matrix_multiply(&move, &start->from_parent);
    again.until = source->scope;
    if (again.parent)
        draw_content(&again);
    else
        pwr_walk_scope(&again);
}

static void paint_bitmap(struct pwr_canvas *canvas, struct pwr_bitmap bitmap,
                         struct pwr_irect region, const struct pwr_paint *paint)
{
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, region);
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, region.left, region.top);
    struct pwr_brush brush;
    pwr_brush_init(&brush, canvas, &source, paint);
    blitter.brush = &brush;
    if (brush.stage_count > 0 || brush.color != 0)
        pwr_blit_all(&blitter);
    pwr_release(bitmap.buffer);
}

/* True if a layer with this paint changes even what its content does not reach. */
static bool is_unbounded(const struct pwr_paint *paint)
{
    return pwr_blend_mode_is_unbounded(paint->blend_mode) ||
           pwr_color_filter_is_unbounded(paint->color_filter);
}

static struct pwr_irect cut_to_layer(const struct pwr_layer_draw *layer,
                                     const struct pwr_matrix *matrix, struct pwr_irect pixels)
{
    if (!layer->bounded)
        return pixels;
    return pwr_irect_intersect(pixels,
                               pwr_box_round_out(pwr_box_map(matrix, pwr_box_of(layer->bounds))));
}

/* `content` is the scope of the list in its parent's current layer. */
static void draw_content(struct pwr_scope *content)
{
    struct pwr_canvas *canvas = content->canvas;
    const struct pwr_draw *draw = pwr_scope_draw(content->parent);
    struct pwr_matrix matrix = pwr_matrix_multiply(&content->matrix, draw->matrix);
    struct pwr_irect cut = cut_to_layer(draw->layer, &matrix, pwr_canvas_bounds(canvas));
    if (pwr_irect_is_empty(cut))
        return;

    uint32_t clip_count = canvas->clips.entries.count;
    pwr_clip_stack_isolate(&canvas->clips, cut);
    if (draw->layer->backdrop) {
        struct scope_source behind = {
            {draw_behind, .identity = ~content->identity}, content->parent, content->from_parent};
        paint_bitmap(canvas,
                     pwr_filter_apply(canvas, draw->layer->backdrop, &matrix, &behind.base, cut),
                     cut, &PWR_PAINT_DEFAULT);
    }
    pwr_walk_scope(content);
    pwr_clip_stack_truncate(&canvas->clips, clip_count);
}

static void draw_inside(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                        const struct pwr_matrix *to_canvas)
{
    const struct pwr_scope *scope = ((const struct scope_source *)base)->scope;
    canvas->screen = pwr_screen_moved(&scope->canvas->screen, to_canvas);
    draw_content(&(struct pwr_scope){scope, canvas, &pwr_scope_draw(scope)->layer->list,
                                     pwr_matrix_multiply(to_canvas, &scope->matrix), base->identity,
                                     .from_parent = *to_canvas, .labels = scope->labels});
}

/* Blends each block's layer down. A block that never began it has nothing to blend. */
static void end_in_blocks(struct pwr_canvas *canvas, const struct pwr_paint *paint,
                          struct pwr_irect bounds)
{
    uint8_t depth = --canvas->open_layers;
    struct pwr_command end = pwr_command_make(OP_END_LAYER, pwr_layer_slot(depth), 0);
    struct pwr_shading source = pwr_shading_single(end);
    struct pwr_brush brush;
    pwr_brush_init(&brush, canvas, &source, paint);
    struct pwr_brush empty;
    pwr_brush_init(&empty, canvas, &(struct pwr_shading){0}, paint);
    bool unbounded = is_unbounded(paint);
    brush.replaces = false;

    struct pwr_blitter blitter = pwr_blitter_begin(canvas, bounds);
    blitter.brush = &brush;
    struct pwr_irect blocks =
        pwr_blitter_set_bounds(&blitter, pwr_box_round_out(PWR_BOX_EVERYTHING));
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            struct pwr_block *block = pwr_canvas_block(canvas, column, row);
            bool began = block->open_layers > depth;
            block->open_layers -= began;
            blitter.brush = began ? &brush : &empty;
            if (began && blitter.masks &&
                blitter.masks[row * canvas->columns + column] == &pwr_clip_hidden)
                pwr_canvas_append(canvas, block, end);
            else if (began || unbounded)
                pwr_blit_whole_blocks(&blitter, column, column + 1, row);
        }
    }
}

void pwr_draw_layer(const struct pwr_scope *scope, struct pwr_irect bounds)
{
    struct pwr_canvas *canvas = scope->canvas;
    const struct pwr_draw *draw = pwr_scope_draw(scope);
    const struct pwr_layer_draw *layer = draw->layer;
    struct pwr_matrix matrix = pwr_matrix_multiply(&scope->matrix, draw->matrix);
    if (!layer->filter && !is_unbounded(draw->paint))
        bounds = cut_to_layer(layer, &matrix, bounds);
    if (!pwr_canvas_slice(canvas) || pwr_irect_is_empty(pwr_blitter_begin(canvas, bounds).scissor))
        return;
    struct scope_source inside = {{draw_inside, .identity = pwr_scope_draw_identity(scope)},
                                  .scope = scope};
    inside.base.is_read_once = !layer->filter || layer->filter->source_uses == 1;
    if (layer->filter || layer->backdrop || layer->list.work > MAX_WORK_IN_BLOCKS ||
        canvas->open_layers == PWR_MAX_OPEN_LAYERS) {
        paint_bitmap(canvas, pwr_filter_apply(canvas, layer->filter, &matrix, &inside.base, bounds),
                     bounds, draw->paint);
        return;
    }

    uint32_t clip_count = canvas->clips.entries.count;
    pwr_clip_stack_isolate(&canvas->clips, bounds);
    canvas->open_layers++;
    draw_inside(&inside.base, canvas, &PWR_MATRIX_IDENTITY);
    pwr_clip_stack_truncate(&canvas->clips, clip_count);
    end_in_blocks(canvas, draw->paint, bounds);
}
