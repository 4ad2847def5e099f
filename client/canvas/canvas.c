#include "client/canvas/canvas.h"

#include "codec/paint/model/equal.h"

enum {
    DEFAULT_MITER_LIMIT = 10,
    DEFAULT_FONT_SIZE = 10,
    MAX_SPLICED_LISTS = 16,
    LISTS_PER_BUNDLE = 64,
};

paintwire_status pwr_drawing_report(paintwire_canvas *canvas, const char *call,
                                    struct pwr_error *error)
{
    if (error->code)
        pwr_error_prefix(error, "%s", call);
    if (!canvas->host->error.code)
        canvas->host->error = *error;
    return pwr_report(error);
}

bool pwr_matrix_import(const paintwire_matrix *given, struct pwr_matrix *matrix)
{
    *matrix = given
                  ? (struct pwr_matrix){given->a, given->b, given->c, given->d, given->e, given->f}
                  : PWR_MATRIX_IDENTITY;
    return isfinite(matrix->a) && isfinite(matrix->b) && isfinite(matrix->c) &&
           isfinite(matrix->d) && isfinite(matrix->e) && isfinite(matrix->f);
}

static void retain_state(const struct pwr_drawing_state *state)
{
    pwr_retain(state->clip);
    pwr_retain(state->styles[PWR_STYLE_FILL].pattern);
    pwr_retain(state->styles[PWR_STYLE_STROKE].pattern);
    pwr_retain(state->stroke.dash);
    pwr_retain(state->font);
}

static void release_state(const struct pwr_drawing_state *state)
{
    pwr_release(state->clip);
    pwr_release(state->styles[PWR_STYLE_FILL].pattern);
    pwr_release(state->styles[PWR_STYLE_STROKE].pattern);
    pwr_release(state->stroke.dash);
    pwr_release(state->font);
}

paintwire_canvas *pwr_drawing_create(struct pwr_drawing_host *host, float width, float height)
{
    const struct pwr_drawing_style black = {.color.alpha = 1};
    paintwire_canvas *canvas = g_new(paintwire_canvas, 1);
    *canvas = (paintwire_canvas){
        .host = host,
        .layer = PWR_COMMIT_LAYER_DEFAULT,
        .state = {.matrix = PWR_MATRIX_IDENTITY,
                  .styles = {black, black},
                  .stroke = {.width = 1, .miter_limit = DEFAULT_MITER_LIMIT},
                  .alpha = 1,
                  .blend_mode = PWR_BLEND_SOURCE_OVER,
                  .antialias = true,
                  .font_size = DEFAULT_FONT_SIZE},
        .path_matrix = PWR_MATRIX_IDENTITY,
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release),
    };
    canvas->layer.width = width;
    canvas->layer.height = height;
    return canvas;
}

static void drop_drawing(paintwire_canvas *canvas)
{
    g_clear_pointer(&canvas->open, pwr_release);
    g_clear_pointer(&canvas->written_clip, pwr_release);
    g_ptr_array_set_size(canvas->lists, 0);
    canvas->is_synced = false;
}

void pwr_drawing_destroy(paintwire_canvas *canvas)
{
    drop_drawing(canvas);
    g_ptr_array_unref(canvas->lists);
    pwr_release(pwr_path_builder_finish(&canvas->path, PWR_FILL_NONZERO));
    release_state(&canvas->state);
    for (uint32_t i = 0; i < canvas->stack.count; i++)
        release_state(&canvas->stack.items[i]);
    g_free(canvas->stack.items);
    g_free(canvas);
}

paintwire_status paintwire_clear(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !canvas->open_groups, "a group is open");
    drop_drawing(canvas);
    return PAINTWIRE_OK;
}

static void write_plain(paintwire_canvas *canvas, enum pwr_op_type type)
{
    pwr_display_list_write(canvas->open, &(struct pwr_op){.type = type});
}

static void write_restore(paintwire_canvas *canvas)
{
    write_plain(canvas, PWR_OP_RESTORE);
    canvas->written_matrix.a = NAN; /* unknown, and so unlike any other */
    if (canvas->has_written_zooms)
        canvas->written_zooms.min = NAN;
}

static void write_matrix(paintwire_canvas *canvas, const struct pwr_matrix *matrix)
{
    if (pwr_matrix_equal(&canvas->written_matrix, matrix))
        return;
    canvas->written_matrix = *matrix;
    pwr_display_list_write(canvas->open,
                           &(struct pwr_op){.type = PWR_OP_SET_MATRIX, .matrix = *matrix});
}

static void write_zooms(paintwire_canvas *canvas, struct pwr_zoom_range zooms)
{
    if (canvas->written_zooms.min == zooms.min && canvas->written_zooms.max == zooms.max)
        return;
    canvas->written_zooms = zooms;
    canvas->has_written_zooms = true;
    pwr_display_list_write(canvas->open,
                           &(struct pwr_op){.type = PWR_OP_SET_ZOOM_RANGE, .zooms = zooms});
}

static uint32_t depth_of(const struct pwr_drawing_clip *clip)
{
    return clip ? clip->depth : 0;
}

static void push_clip(paintwire_canvas *canvas, const struct pwr_drawing_clip *clip)
{
    write_plain(canvas, PWR_OP_SAVE);
    write_matrix(canvas, &clip->matrix);
    struct pwr_op op = {.type = PWR_OP_CLIP_RECT,
                        .clip = {.rect = clip->rect, .antialias = clip->antialias}};
    if (clip->path) {
        op.type = PWR_OP_CLIP_PATH;
        op.clip.path = clip->path;
        pwr_display_list_keep(canvas->open, &op, clip->path, NULL);
    } else {
        pwr_display_list_write(canvas->open, &op);
    }
}

/* Restores up to the clip that both have in common, and then clips down to `to`. */
static void write_clips_between(paintwire_canvas *canvas, const struct pwr_drawing_clip *from,
                                const struct pwr_drawing_clip *to)
{
    if (from == to)
        return;
    if (from && from->depth >= depth_of(to)) {
        write_restore(canvas);
        write_clips_between(canvas, from->parent, to);
    } else if (to) {
        write_clips_between(canvas, from, to->parent);
        push_clip(canvas, to);
    }
}

static void write_clip(paintwire_canvas *canvas, const struct pwr_drawing_clip *clip)
{
    if (canvas->written_clip == clip)
        return;
    write_clips_between(canvas, canvas->written_clip, clip);
    pwr_release(canvas->written_clip);
    canvas->written_clip = pwr_retain(clip);
}

struct pwr_display_list *pwr_drawing_sync(paintwire_canvas *canvas)
{
    if (canvas->is_synced)
        return canvas->open;
    if (!canvas->open) {
        canvas->open = pwr_display_list_create();
        canvas->written_matrix = PWR_MATRIX_IDENTITY;
        canvas->written_zooms = (struct pwr_zoom_range){0};
        canvas->has_written_zooms = false;
    }
    write_clip(canvas, canvas->state.clip);
    write_matrix(canvas, &canvas->state.matrix);
    write_zooms(canvas, canvas->state.zooms);
    canvas->is_synced = true;
    return canvas->open;
}

/* One sealed list that draws those from `first` on. */
static struct pwr_display_list *join_lists(const GPtrArray *lists, guint first)
{
    struct pwr_display_list *whole = pwr_display_list_create();
    for (guint i = first; i < lists->len; i++) {
        const struct pwr_display_list *part = lists->pdata[i];
        pwr_display_list_keep(whole, &(struct pwr_op){.type = PWR_OP_DRAW_RECORD}, NULL, part);
        whole->blends |= part->blends;
    }
    pwr_display_list_seal(whole);
    return whole;
}

/* Returns true if it has replaced the last lists with one, of the level above. */
static bool try_bundle(paintwire_canvas *canvas)
{
    GPtrArray *lists = canvas->lists;
    if (lists->len < LISTS_PER_BUNDLE)
        return false;
    guint first = lists->len - LISTS_PER_BUNDLE;
    uint32_t level = ((const struct pwr_display_list *)lists->pdata[first])->level;
    for (guint i = first; i < lists->len; i++) {
        const struct pwr_display_list *list = lists->pdata[i];
        if (list->level != level || !pwr_drawing_can_nest(canvas, list))
            return false;
    }
    struct pwr_display_list *bundle = join_lists(lists, first);
    bundle->level = level + 1;
    g_ptr_array_set_size(lists, (int)first);
    g_ptr_array_add(lists, bundle);
    return true;
}

void pwr_drawing_seal(paintwire_canvas *canvas)
{
    if (!canvas->open)
        return;
    write_clip(canvas, NULL);
    pwr_display_list_seal(canvas->open);
    g_ptr_array_add(canvas->lists, g_steal_pointer(&canvas->open));
    while (try_bundle(canvas)) /* so that commits stay cheap on a canvas that is never cleared */
        continue;
    canvas->is_synced = false;
}

void pwr_drawing_paint(const paintwire_canvas *canvas, enum pwr_style style, struct pwr_op *op)
{
    const struct pwr_drawing_state *state = &canvas->state;
    const struct paintwire_pattern *pattern = state->styles[style].pattern;
    op->paint = PWR_PAINT_DEFAULT;
    if (pattern)
        op->paint.shader = pattern->shaders[state->smoothing];
    else
        op->paint.color = state->styles[style].color;
    op->paint.color.alpha *= state->alpha;
    op->paint.blend_mode = state->blend_mode;
    op->paint.antialias = state->antialias;
    op->paint.mask_blur.sigma = state->blur;
    op->paint.style = style;
    if (style == PWR_STYLE_STROKE)
        op->paint.stroke = state->stroke;
    op->filter = NULL;
    op->shadow = state->shadow;
}

void pwr_drawing_add(paintwire_canvas *canvas, const struct pwr_op *op, const void *object)
{
    struct pwr_display_list *list = pwr_drawing_sync(canvas);
    list->blends |= op->paint.blend_mode != PWR_BLEND_SOURCE_OVER;
    if (op->paint.shader)
        pwr_display_list_keep(list, op, object,
                              canvas->state.styles[op->paint.style].pattern->cell);
    else if (object)
        pwr_display_list_keep(list, op, object, NULL);
    else
        pwr_display_list_write(list, op);
}

void pwr_drawing_draw(paintwire_canvas *canvas, enum pwr_style style, struct pwr_op *op,
                      const void *object)
{
    pwr_drawing_paint(canvas, style, op);
    pwr_drawing_add(canvas, op, object);
}

static void finish_clip(void *object)
{
    struct pwr_drawing_clip *clip = object;
    pwr_release(clip->parent);
    pwr_release(clip->path);
}

/* Each clip and each group is a save on the server, which has a limit on them. */
static paintwire_status check_depth(paintwire_canvas *canvas, const char *call)
{
    const struct pwr_limits *limits = &canvas->host->limits;
    uint64_t limit = MIN(limits->save_depth, limits->clip_depth);
    if (depth_of(canvas->state.clip) + canvas->open_groups < limit)
        return PAINTWIRE_OK;
    struct pwr_error error = {0};
    pwr_fail(&error, PWR_ERROR_LIMIT,
             "%" G_GUINT64_FORMAT " clips and groups are the most; is a restore missing?", limit);
    return pwr_drawing_report(canvas, call, &error);
}

paintwire_status pwr_drawing_check_length(paintwire_canvas *canvas, const char *call,
                                          const struct pwr_path *path)
{
    uint64_t limit = canvas->host->limits.path_verbs;
    if (path->outline.verb_count <= limit)
        return PAINTWIRE_OK;
    struct pwr_error error = {0};
    pwr_fail(&error, PWR_ERROR_LIMIT,
             "a path of %u segments is over the limit of %" G_GUINT64_FORMAT,
             path->outline.verb_count, limit);
    return pwr_drawing_report(canvas, call, &error);
}

paintwire_status pwr_drawing_clip(paintwire_canvas *canvas, const char *call,
                                  const struct pwr_path *path, struct pwr_rect rect)
{
    paintwire_status status = check_depth(canvas, call);
    if (status == PAINTWIRE_OK && path)
        status = pwr_drawing_check_length(canvas, call, path);
    if (status != PAINTWIRE_OK)
        return status;
    struct pwr_drawing_clip *clip = pwr_object_create(sizeof *clip, finish_clip);
    clip->parent = canvas->state.clip;
    clip->depth = depth_of(clip->parent) + 1;
    clip->matrix = canvas->state.matrix;
    clip->path = pwr_retain(path);
    clip->rect = rect;
    clip->antialias = canvas->state.antialias;
    canvas->state.clip = clip;
    canvas->is_synced = false;
    return PAINTWIRE_OK;
}

static void push_state(paintwire_canvas *canvas, bool begins_group)
{
    retain_state(&canvas->state);
    canvas->state.begins_group = begins_group;
    *pwr_array_push(&canvas->stack) = canvas->state;
}

static void pop_state(paintwire_canvas *canvas)
{
    release_state(&canvas->state);
    canvas->state = canvas->stack.items[--canvas->stack.count];
    canvas->is_synced = false;
}

paintwire_status paintwire_save(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    push_state(canvas, false);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_restore(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, canvas->stack.count > 0, "there is no save to restore");
    PWR_DRAWING_REQUIRE(canvas, !pwr_array_last(&canvas->stack)->begins_group,
                        "a group has begun since the last save");
    pop_state(canvas);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_begin_group(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    paintwire_status status = check_depth(canvas, __func__);
    if (status != PAINTWIRE_OK)
        return status;
    struct pwr_drawing_state *state = &canvas->state;
    struct pwr_op op = {
        .type = PWR_OP_SAVE_LAYER, .paint = PWR_PAINT_DEFAULT, .shadow = state->shadow};
    op.paint.color.alpha = state->alpha;
    op.paint.blend_mode = state->blend_mode;
    pwr_drawing_add(canvas, &op, NULL);
    push_state(canvas, true);
    canvas->open_groups++;
    state->alpha = 1;
    state->blend_mode = PWR_BLEND_SOURCE_OVER;
    state->shadow = (struct pwr_shadow){0};
    return PAINTWIRE_OK;
}

static paintwire_status begin_pinned(paintwire_canvas *canvas, const char *call, struct pwr_pin pin)
{
    paintwire_status status = check_depth(canvas, call);
    if (status != PAINTWIRE_OK)
        return status;
    /* As with a shape, a group at a place that is not finite is left out, by an empty clip. */
    bool is_placed = pwr_fits_float(pin.x) && pwr_fits_float(pin.y);
    pwr_display_list_write(
        pwr_drawing_sync(canvas),
        &(struct pwr_op){.type = PWR_OP_SAVE_PINNED, .pin = is_placed ? pin : (struct pwr_pin){0}});
    if (!is_placed)
        pwr_display_list_write(canvas->open, &(struct pwr_op){.type = PWR_OP_CLIP_RECT});
    push_state(canvas, true);
    canvas->open_groups++;
    canvas->state.matrix = canvas->written_matrix = PWR_MATRIX_IDENTITY;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_begin_pinned(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    return begin_pinned(canvas, __func__, (struct pwr_pin){.x = x, .y = y});
}

paintwire_status paintwire_begin_label(paintwire_canvas *canvas, double x, double y,
                                       double priority)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, pwr_fits_float(priority), "the priority is not finite");
    return begin_pinned(canvas, __func__,
                        (struct pwr_pin){x, y, .is_label = true, .priority = (float)priority});
}

paintwire_status paintwire_end_group(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, canvas->open_groups > 0, "no group has begun");
    PWR_DRAWING_REQUIRE(canvas, pwr_array_last(&canvas->stack)->begins_group,
                        "a save inside the group has no restore");
    pop_state(canvas);
    canvas->open_groups--;
    write_clip(canvas, canvas->state.clip);
    write_restore(canvas);
    return PAINTWIRE_OK;
}

struct pwr_display_list *pwr_drawing_snapshot(paintwire_canvas *canvas)
{
    pwr_drawing_seal(canvas);
    return canvas->lists->len == 1 ? pwr_retain(canvas->lists->pdata[0])
                                   : join_lists(canvas->lists, 0);
}

bool pwr_drawing_can_nest(const paintwire_canvas *canvas, const struct pwr_display_list *list)
{
    /* On the server, each copy may take a layer as well as a record. */
    return list->depth + 1 < canvas->host->limits.nesting_depth / 2;
}

static bool composites_plainly(const struct pwr_drawing_state *state)
{
    return state->alpha == 1 && state->blend_mode == PWR_BLEND_SOURCE_OVER &&
           state->shadow.color.alpha == 0;
}

/* A copy that lies exactly over the canvas can share its lists, which the server compares faster.
 */
static bool try_splice(paintwire_canvas *canvas, paintwire_canvas *source)
{
    if (canvas == source || canvas->open_groups || canvas->state.clip ||
        !composites_plainly(&canvas->state) || !pwr_zoom_range_is_all(canvas->state.zooms) ||
        !pwr_matrix_equal(&canvas->state.matrix, &PWR_MATRIX_IDENTITY) ||
        source->layer.width != canvas->layer.width ||
        source->layer.height != canvas->layer.height || source->lists->len > MAX_SPLICED_LISTS)
        return false;
    for (guint i = 0; i < source->lists->len; i++)
        if (((const struct pwr_display_list *)source->lists->pdata[i])->blends)
            return false;
    pwr_drawing_seal(canvas);
    for (guint i = 0; i < source->lists->len; i++)
        g_ptr_array_add(canvas->lists, pwr_retain(source->lists->pdata[i]));
    return true;
}

/* Draws `copy` at the origin, cut to the size of `source`. */
static paintwire_status draw_copy(paintwire_canvas *canvas, const paintwire_canvas *source,
                                  const struct pwr_display_list *copy)
{
    bool is_isolated = copy->blends || !composites_plainly(&canvas->state);
    paintwire_status status = is_isolated ? paintwire_begin_group(canvas) : PAINTWIRE_OK;
    if (status != PAINTWIRE_OK)
        return status;
    status = paintwire_clip_rect(canvas, 0, 0, source->layer.width, source->layer.height);
    if (status == PAINTWIRE_OK)
        pwr_display_list_keep(pwr_drawing_sync(canvas),
                              &(struct pwr_op){.type = PWR_OP_DRAW_RECORD}, NULL, copy);
    if (is_isolated)
        paintwire_end_group(canvas);
    return status;
}

paintwire_status paintwire_draw_canvas(paintwire_canvas *canvas, paintwire_canvas *source, double x,
                                       double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, source);
    PWR_DRAWING_REQUIRE(canvas, !source->open_groups, "the source has a group open");
    pwr_drawing_seal(source);
    if (!pwr_fits_float(x) || !pwr_fits_float(y) ||
        (x == 0 && y == 0 && try_splice(canvas, source)))
        return PAINTWIRE_OK;

    struct pwr_display_list *copy = pwr_drawing_snapshot(source);
    paintwire_status status;
    if (!pwr_drawing_can_nest(canvas, copy)) {
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_LIMIT, "copies of canvases nest %u deep", copy->depth);
        status = pwr_drawing_report(canvas, __func__, &error);
    } else {
        push_state(canvas, false);
        paintwire_translate(canvas, x, y);
        status = draw_copy(canvas, source, copy);
        pop_state(canvas);
    }
    pwr_release(copy);
    return status;
}
