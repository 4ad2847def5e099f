#include "codec/paint/builder/builder_state.h"
#include "codec/paint/builder/cost.h"
#include "codec/paint/model/bounds.h"
#include "codec/paint/model/equal.h"

/* A layer or a pinned group. */
struct open_layer {
    uint32_t save_count; /* with its own save */
    struct pwr_draw_list outer_list;
    uint32_t outer_first_note;
    struct pwr_layer_draw layer;
    const struct pwr_matrix *matrix; /* NULL if the layer cannot be seen */
    const struct pwr_paint *paint;
    struct pwr_shadow shadow;

    bool is_pinned;
    struct pwr_pin pin;
};

static const struct pwr_draw_list empty_list = {
    .bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY}};

struct pwr_record_builder *pwr_record_builder_create(const struct pwr_limits *limits,
                                                     struct pwr_budget *budget)
{
    struct pwr_record_builder *builder = g_new0(struct pwr_record_builder, 1);
    builder->record = pwr_record_create(budget, &builder->error);
    builder->storage = builder->record->storage;
    builder->limits = limits ? limits : &pwr_default_limits;
    builder->state.matrix = PWR_MATRIX_IDENTITY;
    builder->state.clip_bounds = PWR_RECT_EVERYTHING;
    builder->list = empty_list;
    return builder;
}

void pwr_record_builder_destroy(struct pwr_record_builder *builder)
{
    if (!builder)
        return;
    pwr_storage_resize(builder->storage, &builder->saves, 0);
    pwr_storage_resize(builder->storage, &builder->layers, 0);
    builder->storage->error = NULL;
    pwr_release(builder->record);
    g_free(builder);
}

bool pwr_builder_check_limit(struct pwr_record_builder *builder, uint64_t value, uint64_t limit,
                             const char *what)
{
    return value <= limit || pwr_fail(&builder->error, PWR_ERROR_LIMIT,
                                      "more than %" G_GUINT64_FORMAT " %s", limit, what);
}

static bool check_depth(struct pwr_record_builder *builder, uint32_t depth)
{
    return pwr_builder_check_limit(builder, depth, builder->limits->nesting_depth,
                                   "levels of nested layers, records and filters");
}

void pwr_builder_store_nested(struct pwr_record_builder *builder, const void *object,
                              uint32_t depth)
{
    builder->held_depth = MAX(builder->held_depth, depth);
    if (check_depth(builder, depth))
        pwr_storage_retain(builder->storage, object);
}

static void store_filter(struct pwr_record_builder *builder, const struct pwr_image_filter *filter)
{
    pwr_builder_store_nested(builder, filter, filter ? filter->depth : 0);
}

static bool fits_float(const struct pwr_matrix *m)
{
    return fabs(m->a) + fabs(m->b) + fabs(m->c) + fabs(m->d) + fabs(m->e) + fabs(m->f) <= FLT_MAX;
}

const struct pwr_matrix *pwr_builder_store_matrix(struct pwr_record_builder *builder,
                                                  const struct pwr_matrix *matrix)
{
    if (builder->last_matrix && pwr_matrix_equal(builder->last_matrix, matrix))
        return builder->last_matrix;

    /* One that overflows a float has collapsed, for Skia and Canvas too. */
    struct pwr_matrix inverse;
    if (!fits_float(matrix) || !pwr_matrix_invert(matrix, &inverse) || !fits_float(&inverse))
        return NULL;
    builder->last_matrix = pwr_storage_copy(builder->storage, matrix, sizeof *matrix);
    return builder->last_matrix;
}

const struct pwr_matrix *pwr_builder_drawing_matrix(struct pwr_record_builder *builder)
{
    struct pwr_builder_state *state = &builder->state;
    if (pwr_bounds_are_nothing(state->clip_bounds))
        return NULL;
    if (!state->stored_matrix)
        state->stored_matrix = pwr_builder_store_matrix(builder, &state->matrix);
    return state->stored_matrix;
}

const struct pwr_paint *pwr_builder_store_paint(struct pwr_record_builder *builder,
                                                const struct pwr_paint *paint)
{
    uint32_t words[4];
    memcpy(words, &paint->color, sizeof words);
    uint32_t hash = paint->style;
    for (int i = 0; i < 4; i++)
        hash = (hash ^ words[i] ^ words[i] >> 16) * 0x9e3779b1U;
    const struct pwr_paint **recent = &builder->recent_paints[hash >> (32 - PWR_RECENT_PAINT_BITS)];
    if (*recent && (*recent)->shader == paint->shader && pwr_paint_equal(*recent, paint))
        return *recent;
    pwr_storage_retain(builder->storage, paint->stroke.dash);
    const struct pwr_record *pattern = pwr_shader_record(paint->shader);
    pwr_builder_store_nested(builder, paint->shader, pattern ? pattern->list.depth + 1 : 0);
    pwr_storage_retain(builder->storage, paint->color_filter);
    *recent = pwr_storage_copy(builder->storage, paint, sizeof *paint);
    return *recent;
}

static bool has_square_corners(const struct pwr_rrect *rrect)
{
    return rrect->radii[0].x + rrect->radii[1].x + rrect->radii[2].x + rrect->radii[3].x == 0;
}

bool pwr_builder_store_shape(struct pwr_record_builder *builder, struct pwr_shape *shape)
{
    if (shape->kind == PWR_SHAPE_RING && pwr_rect_is_empty(shape->rrect[1].rect))
        shape->kind = PWR_SHAPE_RRECT;
    if (shape->kind == PWR_SHAPE_RRECT && has_square_corners(shape->rrect))
        *shape = (struct pwr_shape){PWR_SHAPE_RECT, .rect = shape->rrect->rect};

    switch (shape->kind) {
    case PWR_SHAPE_RECT:
    case PWR_SHAPE_OVAL:
        shape->rect = pwr_rect_sorted(shape->rect);
        break;
    case PWR_SHAPE_RRECT:
        shape->rrect = pwr_storage_copy(builder->storage, shape->rrect, sizeof *shape->rrect);
        break;
    case PWR_SHAPE_RING:
        if (!pwr_rect_contains(shape->rrect[0].rect, shape->rrect[1].rect))
            return false;
        shape->rrect = pwr_storage_copy(builder->storage, shape->rrect, 2 * sizeof *shape->rrect);
        break;
    case PWR_SHAPE_PATH:
        if (pwr_path_is_empty(shape->path))
            return false;
        pwr_storage_retain(builder->storage, shape->path);
        break;
    default:
        break;
    }
    return !pwr_builder_failed(builder);
}

static void add_cost(struct pwr_record_builder *builder, struct pwr_draw_list *list,
                     const struct pwr_draw_list *cost)
{
    list->work += cost->work;
    list->depth = MAX(list->depth, cost->depth);
    list->clip_depth = MAX(list->clip_depth, cost->clip_depth);
    list->has_backdrop |= cost->has_backdrop;
    list->has_text |= cost->has_text;
    list->has_labels |= cost->has_labels;
    list->has_covers |= cost->has_covers;
    list->erases |= cost->erases;
    list->follows_zoom |= cost->follows_zoom;

    const struct pwr_limits *limits = builder->limits;
    check_depth(builder, list->depth + builder->layers.count);
    pwr_builder_check_limit(builder, list->clip_depth, limits->clip_depth, "clips over one draw");
    pwr_builder_check_limit(builder, list->work, limits->record_work,
                            "units of work in one record");
}

static void count_draw(struct pwr_record_builder *builder, struct pwr_draw_list *list,
                       const struct pwr_draw *draw)
{
    struct pwr_draw_list cost = pwr_draw_cost(draw);
    cost.clip_depth += draw->clip ? draw->clip->depth : 0;
    cost.follows_zoom |= draw->has_zooms;
    add_cost(builder, list, &cost);
    list->count++;
    list->outset = MAX(list->outset, draw->outset);
    list->bounds = pwr_rect_join(list->bounds, draw->bounds);
}

static struct pwr_rect clip_draw_bounds(const struct pwr_draw *draw, struct pwr_rect clip)
{
    const struct pwr_paint *paint = draw->paint;
    bool is_hairline = paint && paint->style != PWR_STYLE_FILL && paint->stroke.width == 0;
    return is_hairline || draw->outset ? pwr_bounds_clamp(draw->bounds, clip)
                                       : pwr_bounds_intersect(draw->bounds, clip);
}

/* Most draws have a paint of their own, which the raster then need not fetch from memory. */
static uint32_t fill_pixel_of(const struct pwr_draw *draw)
{
    const struct pwr_paint *paint = draw->paint;
    bool is_plain = draw->kind == PWR_DRAW_SHAPE && pwr_paint_is_flat(paint) && paint->antialias &&
                    paint->style == PWR_STYLE_FILL && paint->mask_blur.sigma == 0;
    return is_plain ? pwr_color_to_bytes(pwr_color_premultiply(paint->color)) : 0;
}

static void attach_zooms(struct pwr_record_builder *builder, struct pwr_draw *draw)
{
    struct pwr_ranged_matrix ranged = {*draw->matrix, builder->state.zooms};
    const struct pwr_ranged_matrix *last = builder->last_ranged_matrix;
    if (!last || last->zooms.min != ranged.zooms.min || last->zooms.max != ranged.zooms.max ||
        !pwr_matrix_equal(&last->matrix, draw->matrix))
        last = pwr_storage_copy(builder->storage, &ranged, sizeof ranged);
    builder->last_ranged_matrix = last;
    draw->has_zooms = last != NULL;
    draw->matrix = last ? &last->matrix : draw->matrix;
}

void pwr_builder_place(struct pwr_record_builder *builder, const struct pwr_draw *draw)
{
    if (pwr_builder_failed(builder))
        return;
    struct pwr_rect bounds = clip_draw_bounds(draw, builder->state.clip_bounds);
    if (pwr_bounds_are_nothing(bounds))
        return;
    struct pwr_draw *placed = pwr_storage_push(builder->storage, &builder->storage->draws);
    if (!placed)
        return;
    *placed = *draw;
    placed->bounds = bounds;
    placed->fill_pixel = fill_pixel_of(draw);
    placed->clip = builder->state.clip;
    if (!pwr_zoom_range_is_all(builder->state.zooms))
        attach_zooms(builder, placed);
    count_draw(builder, &builder->list, placed);
}

static struct pwr_draw make_layer_draw(struct pwr_record_builder *builder,
                                       const struct pwr_layer_draw *layer,
                                       const struct pwr_matrix *matrix,
                                       const struct pwr_paint *paint)
{
    struct pwr_draw draw = {.kind = PWR_DRAW_LAYER, .matrix = matrix, .paint = paint};
    draw.layer = pwr_storage_copy(builder->storage, layer, sizeof *layer);
    if (!pwr_builder_failed(builder))
        pwr_draw_measure(&draw);
    return draw;
}

struct pwr_draw pwr_builder_wrap(struct pwr_record_builder *builder, const struct pwr_draw *inner,
                                 const struct pwr_image_filter *filter,
                                 const struct pwr_matrix *matrix)
{
    struct pwr_draw content = *inner;
    struct pwr_paint content_paint = *inner->paint;
    struct pwr_paint layer_paint = PWR_PAINT_DEFAULT;
    layer_paint.blend_mode = content_paint.blend_mode;
    content_paint.blend_mode = PWR_BLEND_SOURCE_OVER;
    content.paint = pwr_builder_store_paint(builder, &content_paint);

    struct pwr_layer_draw layer = {.list = empty_list, .filter = filter};
    store_filter(builder, filter);
    if (!pwr_builder_failed(builder) && !pwr_bounds_are_nothing(content.bounds)) {
        layer.list.draws = pwr_storage_copy(builder->storage, &content, sizeof content);
        count_draw(builder, &layer.list, &content);
    }
    return make_layer_draw(builder, &layer, matrix, pwr_builder_store_paint(builder, &layer_paint));
}

uint32_t pwr_builder_number_labels(struct pwr_record_builder *builder, uint32_t count)
{
    uint32_t first = builder->record->label_count;
    if (builder->state.is_pinned ||
        !pwr_builder_check_limit(builder, (uint64_t)first + count, builder->limits->layer_labels,
                                 "labels"))
        return PWR_NO_LABEL;
    builder->record->label_count += count;
    return first;
}

static void add_clip(struct pwr_record_builder *builder, const struct pwr_op *op,
                     struct pwr_shape shape)
{
    struct pwr_builder_state *state = &builder->state;
    bool inverse = (shape.kind != PWR_SHAPE_PATH || shape.path) && pwr_shape_is_unbounded(&shape);
    bool keeps_inside = op->clip.difference == inverse;
    const struct pwr_matrix *matrix = pwr_builder_drawing_matrix(builder);
    if (!matrix || !pwr_builder_store_shape(builder, &shape) ||
        pwr_rect_is_empty(pwr_shape_bounds(&shape))) {
        if (keeps_inside)
            state->clip_bounds = PWR_RECT_NOTHING;
        return;
    }
    if (keeps_inside) {
        struct pwr_rect bounds = pwr_bounds_map(matrix, pwr_shape_bounds(&shape));
        bounds = pwr_rect_intersect(bounds, state->clip_bounds);
        state->clip_bounds = pwr_rect_is_empty(bounds) ? PWR_RECT_NOTHING : bounds;
    }
    struct pwr_clip clip = {.parent = state->clip,
                            .matrix = matrix,
                            .shape = shape,
                            .difference = op->clip.difference,
                            .antialias = op->clip.antialias,
                            .depth = state->clip ? state->clip->depth + 1 : 1};
    if (pwr_builder_check_limit(builder, clip.depth, builder->limits->clip_depth,
                                "clips over one draw"))
        state->clip = pwr_storage_copy(builder->storage, &clip, sizeof clip);
}

static void set_matrix(struct pwr_record_builder *builder, struct pwr_matrix matrix)
{
    builder->state.matrix = matrix;
    builder->state.stored_matrix = NULL;
}

static void concat(struct pwr_record_builder *builder, struct pwr_matrix matrix)
{
    set_matrix(builder, pwr_matrix_multiply(&builder->state.matrix, &matrix));
}

/* Quarter turns are exact, so that what was upright stays so. */
static struct pwr_matrix rotation(double degrees)
{
    degrees = fmod(degrees, 360);
    double sine = sin(degrees * G_PI / 180);
    double cosine = cos(degrees * G_PI / 180);
    if (fmod(degrees, 90) == 0) {
        sine = round(sine);
        cosine = round(cosine);
    }
    return (struct pwr_matrix){cosine, sine, -sine, cosine, 0, 0};
}

static bool save(struct pwr_record_builder *builder)
{
    if (!pwr_builder_check_limit(builder, builder->saves.count + 1, builder->limits->save_depth,
                                 "open saves"))
        return false;
    struct pwr_builder_state *saved = pwr_storage_push(builder->storage, &builder->saves);
    if (saved)
        *saved = builder->state;
    return saved != NULL;
}

/* Only the alpha, the colour filter and the blend mode of a layer's paint count. */
static struct pwr_paint layer_paint(const struct pwr_op *op)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    if (op->type == PWR_OP_SAVE_LAYER_ALPHA) {
        paint.color.alpha = op->layer.alpha;
    } else {
        paint.color.alpha = op->paint.color.alpha;
        paint.color_filter = op->paint.color_filter;
        paint.blend_mode = op->paint.blend_mode;
    }
    return paint;
}

/* Saves, and begins a list of its own, which a restore ends. */
static bool open_list(struct pwr_record_builder *builder, struct open_layer open)
{
    open.save_count = builder->saves.count + 1;
    open.outer_list = builder->list;
    open.outer_first_note = builder->first_note;
    if (!check_depth(builder, builder->layers.count + 1) || !save(builder))
        return false;
    struct open_layer *pushed = pwr_storage_push(builder->storage, &builder->layers);
    if (!pushed)
        return false;
    *pushed = open;

    struct pwr_builder_state *state = &builder->state;
    builder->list = empty_list;
    builder->first_note = builder->storage->notes.count;
    state->clip = NULL;
    state->clip_bounds = open.matrix ? PWR_RECT_EVERYTHING : PWR_RECT_NOTHING;
    return true;
}

static void open_pinned(struct pwr_record_builder *builder, struct pwr_pin pin)
{
    struct open_layer open = {.matrix = pwr_builder_drawing_matrix(builder),
                              .paint = pwr_builder_store_paint(builder, &PWR_PAINT_DEFAULT),
                              .is_pinned = true,
                              .pin = pin};
    if (!open_list(builder, open))
        return;
    builder->state.is_pinned = true;
    set_matrix(builder, PWR_MATRIX_IDENTITY);
}

static void open_layer(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    struct pwr_paint paint = layer_paint(op);
    struct open_layer open = {.matrix = pwr_builder_drawing_matrix(builder),
                              .paint = pwr_builder_store_paint(builder, &paint)};
    struct pwr_layer_draw *layer = &open.layer;
    if (op->type == PWR_OP_SAVE_LAYER) {
        open.shadow = op->shadow;
        layer->filter = op->filter;
        layer->backdrop = op->layer.backdrop;
        store_filter(builder, layer->filter);
        store_filter(builder, layer->backdrop);
    }

    /* As in Skia, the bounds are dropped when restoring the layer has to fill the clip. */
    bool fills_clip = !layer->filter && (pwr_blend_mode_is_unbounded(paint.blend_mode) ||
                                         pwr_color_filter_is_unbounded(paint.color_filter));
    layer->bounded = op->layer.bounded && !layer->backdrop && !fills_clip;
    if (layer->bounded)
        layer->bounds = pwr_rect_sorted(op->layer.bounds);

    if (open_list(builder, open) && layer->bounded && pwr_rect_is_empty(layer->bounds))
        builder->state.clip_bounds = PWR_RECT_NOTHING;
}

static void place_pinned(struct pwr_record_builder *builder, const struct open_layer *open,
                         uint32_t first_note)
{
    struct pwr_pinned_draw pinned = {open->layer.list, open->pin};
    struct pwr_draw draw = {.kind = PWR_DRAW_PINNED, .matrix = open->matrix, .paint = open->paint};
    draw.pinned = pwr_storage_copy(builder->storage, &pinned, sizeof pinned);
    draw.label = open->pin.is_label ? pwr_builder_number_labels(builder, 1) : PWR_NO_LABEL;
    if (pwr_builder_failed(builder))
        return;
    pwr_draw_measure(&draw);
    pwr_builder_place(builder, &draw);
    pwr_builder_nest_notes(builder, first_note, &draw);
}

static struct pwr_rect draw_bounds(const void *draws, uint32_t item)
{
    return ((const struct pwr_draw *)draws)[item].bounds;
}

static void close_layer(struct pwr_record_builder *builder, struct open_layer *open)
{
    struct pwr_record_storage *storage = builder->storage;
    struct pwr_draw_list *list = &open->layer.list;
    *list = builder->list;
    builder->list = open->outer_list;
    uint32_t first_note = builder->first_note;
    builder->first_note = open->outer_first_note;
    if (list->count) {
        storage->draws.count -= list->count;
        const struct pwr_draw *draws = storage->draws.items + storage->draws.count;
        list->index = pwr_storage_index(storage, draws, list->count, draw_bounds);
        list->draws = pwr_storage_copy(storage, draws, list->count * sizeof *draws);
    }
    if (open->matrix && open->is_pinned) {
        place_pinned(builder, open, first_note);
    } else if (open->matrix) {
        struct pwr_draw draw = make_layer_draw(builder, &open->layer, open->matrix, open->paint);
        pwr_builder_place_shadowed(builder, &draw, &open->shadow);
        pwr_builder_nest_notes(builder, first_note, &draw);
    }
}

static void restore(struct pwr_record_builder *builder)
{
    if (!builder->saves.count) {
        pwr_fail(&builder->error, PWR_ERROR_MALFORMED, "there is no save to restore");
        return;
    }
    struct open_layer *layers = builder->layers.items;
    bool ends_layer = builder->layers.count &&
                      layers[builder->layers.count - 1].save_count == builder->saves.count;
    builder->state = builder->saves.items[--builder->saves.count];
    if (ends_layer)
        close_layer(builder, &layers[--builder->layers.count]);
}

static void add_op(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    switch (op->type) {
    case PWR_OP_NOOP:
        break;
    case PWR_OP_ANNOTATE:
    case PWR_OP_ANNOTATE_PATH:
    case PWR_OP_CUSTOM_DATA:
        pwr_builder_add_note(builder, op);
        break;
    case PWR_OP_CLIP_PATH:
        add_clip(builder, op, (struct pwr_shape){PWR_SHAPE_PATH, .path = op->clip.path});
        break;
    case PWR_OP_CLIP_RECT:
        add_clip(builder, op, (struct pwr_shape){PWR_SHAPE_RECT, .rect = op->clip.rect});
        break;
    case PWR_OP_CLIP_RRECT:
        add_clip(builder, op, (struct pwr_shape){PWR_SHAPE_RRECT, .rrect = &op->clip.rrect});
        break;
    case PWR_OP_CONCAT:
        concat(builder, op->matrix);
        break;
    case PWR_OP_ROTATE:
        concat(builder, rotation(op->degrees));
        break;
    case PWR_OP_SCALE:
        concat(builder, (struct pwr_matrix){op->vector.x, 0, 0, op->vector.y, 0, 0});
        break;
    case PWR_OP_TRANSLATE:
        concat(builder, (struct pwr_matrix){1, 0, 0, 1, op->vector.x, op->vector.y});
        break;
    case PWR_OP_SET_MATRIX:
        set_matrix(builder, op->matrix);
        break;
    case PWR_OP_SAVE:
        save(builder);
        break;
    case PWR_OP_SAVE_LAYER:
    case PWR_OP_SAVE_LAYER_ALPHA:
        open_layer(builder, op);
        break;
    case PWR_OP_SAVE_PINNED:
        open_pinned(builder, op->pin);
        break;
    case PWR_OP_SET_ZOOM_RANGE:
        builder->state.zooms = op->zooms;
        break;
    case PWR_OP_RESTORE:
        restore(builder);
        break;
    default:
        pwr_builder_add_draw(builder, op);
    }
}

static bool report(const struct pwr_record_builder *builder, struct pwr_error *error)
{
    return !pwr_builder_failed(builder) ||
           pwr_fail(error, builder->error.code, "%s", builder->error.message);
}

bool pwr_record_builder_add(struct pwr_record_builder *builder, const struct pwr_op *op,
                            struct pwr_error *error)
{
    if (!pwr_builder_failed(builder))
        add_op(builder, op);
    return report(builder, error);
}

static void finish_lists(struct pwr_record_builder *builder)
{
    struct pwr_record_storage *storage = builder->storage;
    struct pwr_draw_list *list = &builder->record->list;
    *list = builder->list;
    list->depth = MAX(list->depth, builder->held_depth);
    pwr_storage_resize(storage, &storage->draws, list->count);
    pwr_storage_resize(storage, &storage->objects, storage->objects.count);
    list->draws = storage->draws.items;
    list->index = pwr_storage_index(storage, list->draws, list->count, draw_bounds);
    pwr_builder_finish_notes(builder);
    pwr_record_collect_images(builder->record);
}

struct pwr_record *pwr_record_builder_finish(struct pwr_record_builder *builder,
                                             struct pwr_error *error)
{
    if (builder->saves.count)
        pwr_fail(&builder->error, PWR_ERROR_MALFORMED, "the record ends with %u unrestored save%s",
                 builder->saves.count, builder->saves.count == 1 ? "" : "s");
    if (!pwr_builder_failed(builder))
        finish_lists(builder);
    struct pwr_record *record = report(builder, error) ? pwr_retain(builder->record) : NULL;
    pwr_record_builder_destroy(builder);
    return record;
}
