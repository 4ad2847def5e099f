#include "raster/prepare/walk.h"

#include "raster/prepare/bleed.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/draw.h"
#include "raster/prepare/layer.h"
#include "raster/prepare/shapes/analytic.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/walk_plan.h"

#define PREFETCH_TURNS 5
#define RECT_BATCH 32

/*
 * A flat run costs a pass, so it has to weigh at least this many simple draws. It takes far more
 * after text or an image, since only those of the last pass can go as glyphs or as a preview.
 */
#define MIN_RUN_WEIGHT 24
#define MIN_RUN_WEIGHT_AFTER_TEXT 256

/* A list with less work than this is not worth looking up. */
#define MIN_PLANNED_WORK 3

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
                                    const struct pwr_matrix *matrix, struct pwr_box bounds,
                                    double outset)
{
    pwr_vector reach = PWR_DRAW_REACH + pwr_screen_reach(&canvas->screen) * outset;
    struct pwr_box box = pwr_box_outset(pwr_box_map(matrix, bounds), reach[X], reach[Y]);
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

/* The current draw's label, or its record's first. NULL if it is not decluttered. */
static const struct pwr_label *label_of(const struct pwr_scope *scope)
{
    uint32_t label = pwr_scope_draw(scope)->label;
    return scope->labels && label != PWR_NO_LABEL ? scope->labels + label : NULL;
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
                               .frame = pwr_frame_of_nested(scope),
                               .labels = label_of(scope),
                               .until = until};
    pwr_walk_scope(&nested);
}

static bool is_hidden_label(const struct pwr_scope *scope)
{
    const struct pwr_tile_params *tile = scope->canvas->rasterizer->tile;
    const struct pwr_label *label = label_of(scope);
    return label && !pwr_label_shows(label, pwr_labels_zoom(tile->labels, tile->scale));
}

/* The point goes to the nearest pixel, so that text and icons look alike wherever they are. */
static void walk_pinned(const struct pwr_scope *scope, const struct pwr_matrix *matrix,
                        const struct pwr_scope *until)
{
    const struct pwr_pinned_draw *pinned = pwr_scope_draw(scope)->pinned;
    pwr_vector point = pwr_vector_map(matrix, (pwr_vector){pinned->pin.x, pinned->pin.y});
    const struct pwr_matrix *to_canvas = &scope->canvas->screen.to_canvas;
    double ratio = scope->canvas->rasterizer->tile->scale.pixel_ratio;
    if (to_canvas->a == ratio && to_canvas->d == ratio)
        point = (pwr_vector){floor(point[X] + 0.5 + 1e-4), floor(point[Y] + 0.5 + 1e-4)};
    pwr_walk_scope(&(struct pwr_scope){
        scope, scope->canvas, &pinned->list, pwr_screen_matrix_at(&scope->canvas->screen, point),
        pwr_scope_draw_identity(scope), .nested = true, .until = until});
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

static inline bool is_flat(const struct pwr_draw *draw)
{
    return (draw->kind == PWR_DRAW_SHAPE || draw->kind == PWR_DRAW_INSTANCES) &&
           pwr_paint_is_flat(draw->paint) && draw->paint->mask_blur.sigma == 0;
}

static inline bool is_flat_rect(const struct pwr_draw *draw)
{
    return draw->fill_pixel && draw->shape.kind == PWR_SHAPE_RECT;
}

static inline void enter_clip(const struct pwr_scope *scope, uint32_t clip_base)
{
    const struct pwr_clip *clip = pwr_scope_draw(scope)->clip;
    if (clip || scope->canvas->clips.entries.count > clip_base)
        pwr_clip_stack_enter(&scope->canvas->clips, clip_base, clip, &scope->matrix);
}

static inline const struct pwr_draw *bled_draw(const struct pwr_scope *scope,
                                               struct pwr_bled_draw *storage)
{
    return pwr_has_frame(scope) ? pwr_bleed(scope, storage) : pwr_scope_draw(scope);
}

static void visit(const struct pwr_scope *scope, uint32_t clip_base, const struct pwr_scope *until)
{
    if (pwr_scope_draw(scope)->kind == PWR_DRAW_PINNED && is_hidden_label(scope))
        return;
    struct pwr_canvas *canvas = scope->canvas;
    struct pwr_bled_draw bled;
    const struct pwr_draw *draw = bled_draw(scope, &bled);
    enter_clip(scope, clip_base);
    struct pwr_matrix matrix = pwr_matrix_multiply(&scope->matrix, draw->matrix);
    if (draw->kind == PWR_DRAW_RECORD || draw->kind == PWR_DRAW_PINNED) {
        (draw->kind == PWR_DRAW_RECORD ? walk_nested : walk_pinned)(scope, &matrix, until);
        return;
    }
    if (draw->kind == PWR_DRAW_SHAPE && is_flat(draw)) {
        draw_flat_shape(canvas, draw, &matrix);
        return;
    }
    struct pwr_irect bounds =
        pwr_reached_pixels(canvas, &scope->matrix, pwr_box_of(draw->bounds), draw->outset);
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
    if (is_flat_rect(draw))
        return;
    __builtin_prefetch(draw->paint);
    if (draw->kind != PWR_DRAW_SHAPE)
        return;
    __builtin_prefetch(&draw->paint->color_filter);
    if (draw->shape.kind == PWR_SHAPE_PATH)
        for (size_t offset = 0; offset < 256; offset += 64)
            __builtin_prefetch((const char *)&draw->shape.path->outline + offset);
}

/* The draws of a scope that touch what is visible of it, in order. */
struct cursor {
    struct pwr_scope *scope;
    struct pwr_rect visible;
    struct pwr_matches matches;
    uint32_t next; /* among the matches */
};

static struct cursor find_draws(struct pwr_scope *scope)
{
    struct pwr_rect visible = pwr_visible_rect(scope->canvas, &scope->matrix, scope->list->outset);
    const struct pwr_draw_list *list = scope->list;
    return (struct cursor){
        scope, visible,
        pwr_matches_find(scope->canvas->rasterizer, list->index, list->count, visible), 0};
}

/* One large label widens the query for its whole list, so each draw's own outset is tried too. */
static bool shows_at_zoom(const struct pwr_scope *scope)
{
    const struct pwr_draw *draw = pwr_scope_draw(scope);
    return pwr_zoom_range_contains(pwr_draw_zooms(draw), scope->canvas->screen.zoom) &&
           (draw->outset == scope->list->outset ||
            !pwr_irect_is_empty(pwr_reached_pixels(scope->canvas, &scope->matrix,
                                                   pwr_box_of(draw->bounds), draw->outset)));
}

/* Makes the next draw the scope's current one. NULL at the end, or once the tile is stopped. */
G_ALWAYS_INLINE static inline const struct pwr_draw *next_draw(struct cursor *cursor)
{
    struct pwr_scope *scope = cursor->scope;
    while (cursor->next < cursor->matches.count &&
           !pwr_rasterizer_is_stopped(scope->canvas->rasterizer)) {
        prefetch(scope->list->draws, &cursor->matches, cursor->next);
        scope->index = pwr_matches_get(&cursor->matches, cursor->next++);
        if (pwr_rect_touches(pwr_scope_draw(scope)->bounds, cursor->visible) &&
            (!scope->list->follows_zoom || shows_at_zoom(scope)))
            return pwr_scope_draw(scope);
    }
    return NULL;
}

/*
 * Rects come by the thousand, and each is a long chain of short steps. Mapping a batch before any
 * is painted lets those chains overlap.
 */
static const struct pwr_draw *draw_flat_rects(struct cursor *cursor,
                                              const struct pwr_matrix *matrix, uint32_t end)
{
    struct pwr_scope *scope = cursor->scope;
    const struct pwr_draw *first = pwr_scope_draw(scope);
    const struct pwr_draw *draw = first;
    struct pwr_flat_box boxes[RECT_BATCH];
    size_t count = 0;
    do {
        struct pwr_bled_draw bled;
        struct pwr_rect rect = bled_draw(scope, &bled)->shape.rect;
        boxes[count++] = (struct pwr_flat_box){
            pwr_box_to_subpixels(pwr_box_map(matrix, pwr_box_of(rect))), draw->fill_pixel};
        draw = next_draw(cursor);
    } while (draw && count < RECT_BATCH && scope->index < end && draw->matrix == first->matrix &&
             draw->clip == first->clip && is_flat_rect(draw));
    if (pwr_canvas_slice(scope->canvas))
        pwr_cover_flat_boxes(scope->canvas, boxes, count);
    return draw;
}

/* Visits the current draw, and perhaps more before `end`. Returns the next, which is then current.
 */
G_ALWAYS_INLINE static inline const struct pwr_draw *visit_next(struct cursor *cursor,
                                                                uint32_t clip_base, uint32_t end)
{
    const struct pwr_scope *scope = cursor->scope;
    if (is_flat_rect(pwr_scope_draw(scope))) {
        struct pwr_matrix matrix =
            pwr_matrix_multiply(&scope->matrix, pwr_scope_draw(scope)->matrix);
        if (pwr_matrix_keeps_rects(&matrix)) {
            enter_clip(scope, clip_base);
            return draw_flat_rects(cursor, &matrix, end);
        }
    }
    visit(scope, clip_base, NULL);
    return next_draw(cursor);
}

static void walk_directly(struct pwr_scope *scope, uint32_t clip_base)
{
    const struct pwr_scope *original = scope->until ? find_original(scope) : NULL;
    uint32_t end = original ? original->index : scope->list->count;
    struct cursor cursor = find_draws(scope);
    for (const struct pwr_draw *draw = next_draw(&cursor); draw && scope->index < end;)
        draw = visit_next(&cursor, clip_base, end);
    pwr_matches_finish(&cursor.matches);

    if (original != scope->until) {
        scope->index = end;
        visit(scope, clip_base, scope->until);
    }
}

static float area_of(struct pwr_rect rect)
{
    return (rect.right - rect.left + 1) * (rect.bottom - rect.top + 1);
}

/* About how many simple draws would cost the host as much. */
static float weight_of(const struct pwr_draw *draw, struct pwr_rect visible)
{
    if (draw->kind == PWR_DRAW_INSTANCES)
        return (float)draw->instances->count * area_of(pwr_rect_intersect(draw->bounds, visible)) /
               area_of(draw->bounds);
    return draw->shape.kind == PWR_SHAPE_PATH ? 4 + (float)draw->shape.path->outline.verb_count / 2
                                              : 1;
}

static bool continues_run(const struct pwr_draw *draw, const struct pwr_draw *first)
{
    return draw && draw->clip == first->clip && is_flat(draw);
}

/*
 * Looks ahead from the current draw. Returns 0 if that should begin a run, or else how many draws
 * to visit one by one before looking again.
 */
static uint32_t count_light_draws(struct cursor cursor)
{
    uint32_t index = cursor.scope->index;
    const struct pwr_draw *first = pwr_scope_draw(cursor.scope);
    float needed =
        cursor.scope->canvas->buffers.count > 1 ? MIN_RUN_WEIGHT_AFTER_TEXT : MIN_RUN_WEIGHT;
    uint32_t count = 0;
    for (const struct pwr_draw *draw = first; needed > 0 && continues_run(draw, first);
         draw = next_draw(&cursor), count++)
        needed -= weight_of(draw, cursor.visible);
    cursor.scope->index = index;
    return needed <= 0 ? 0 : MAX(count, 1);
}

struct run_recorder {
    struct pwr_plan_recorder *plan;
    uint32_t first_draw;
};

static void record_part(void *user, const struct pwr_run_part *part)
{
    const struct run_recorder *recorder = user;
    pwr_plan_recorder_add(recorder->plan, (struct pwr_plan_step){recorder->first_draw, part});
}

/* From the current draw on. Returns the first draw after the run, which is then current. */
static const struct pwr_draw *draw_run(struct cursor *cursor, uint32_t clip_base,
                                       struct pwr_plan_recorder *plan)
{
    struct pwr_scope *scope = cursor->scope;
    enter_clip(scope, clip_base);
    struct pwr_flat_run *run = pwr_flat_run_begin(scope->canvas);
    struct run_recorder recorder = {plan, scope->index};
    run->made_part = record_part;
    run->user = &recorder;
    const struct pwr_draw *first = pwr_scope_draw(scope);
    const struct pwr_draw *draw = first;
    while (continues_run(draw, first))
        draw = visit_next(cursor, clip_base, UINT32_MAX);
    pwr_flat_run_end(run);
    return draw;
}

static void walk_and_plan(struct pwr_scope *scope, uint32_t clip_base,
                          const struct pwr_plan_key *key)
{
    struct pwr_plan_recorder plan = pwr_plan_recorder_begin(scope);
    struct cursor cursor = find_draws(scope);
    for (const struct pwr_draw *draw = next_draw(&cursor); draw;) {
        uint32_t light = count_light_draws(cursor);
        if (light == 0)
            draw = draw_run(&cursor, clip_base, &plan);
        for (; light > 0 && draw; light--, draw = next_draw(&cursor)) {
            pwr_plan_recorder_add(&plan, (struct pwr_plan_step){.draw = scope->index});
            visit(scope, clip_base, NULL);
        }
    }
    pwr_matches_finish(&cursor.matches);
    pwr_plan_recorder_end(&plan, key);
}

static void follow_plan(struct pwr_scope *scope, uint32_t clip_base,
                        const struct pwr_walk_plan *plan)
{
    struct pwr_rasterizer *rasterizer = scope->canvas->rasterizer;
    for (uint32_t i = 0; i < plan->step_count && !pwr_rasterizer_is_stopped(rasterizer); i++) {
        scope->index = plan->steps[i].draw;
        if (!plan->steps[i].part) {
            visit(scope, clip_base, NULL);
            continue;
        }
        enter_clip(scope, clip_base);
        struct pwr_flat_run *run = pwr_flat_run_begin(scope->canvas);
        pwr_flat_run_draw(run, plan->steps[i].part);
        pwr_flat_run_end(run);
    }
}

static void walk_with_runs(struct pwr_scope *scope, uint32_t clip_base)
{
    struct pwr_plan_key key;
    pwr_plan_key_init(&key, scope);
    const struct pwr_walk_plan *plan = pwr_walk_plan_find(scope, &key);
    if (plan)
        follow_plan(scope, clip_base, plan);
    else
        walk_and_plan(scope, clip_base, &key);
    pwr_release(plan);
}

void pwr_walk_scope(struct pwr_scope *scope)
{
    uint32_t clip_base = scope->canvas->clips.entries.count;
    if (pwr_flat_run_is_possible(scope->canvas) && !scope->until &&
        scope->list->work >= MIN_PLANNED_WORK)
        walk_with_runs(scope, clip_base);
    else
        walk_directly(scope, clip_base);
    pwr_clip_stack_truncate(&scope->canvas->clips, clip_base);
}

void pwr_walk_list(struct pwr_canvas *canvas, const struct pwr_draw_list *list,
                   const struct pwr_matrix *matrix, uint64_t identity)
{
    canvas->screen = pwr_screen_moved(&(struct pwr_screen){PWR_MATRIX_IDENTITY, 1}, matrix);
    pwr_walk_scope(&(struct pwr_scope){.canvas = canvas, list, *matrix, identity << 32});
}
