#include "tests/support/codec/random_ops.h"

#include "tests/support/codec/random_plots.h"
#include "tests/support/test.h"

#define NESTED_RECORD_COUNT 2
#define NESTED_OP_COUNT 6
#define MAX_OPEN_SAVES 5

struct pwr_record *try_record(const struct pwr_op *ops, size_t count,
                              const struct pwr_limits *limits, struct pwr_budget *budget,
                              struct pwr_error *error)
{
    struct pwr_record_builder *builder = pwr_record_builder_create(limits, budget);
    for (size_t i = 0; i < count; i++)
        pwr_record_builder_add(builder, &ops[i], error);
    return pwr_record_builder_finish(builder, error);
}

struct pwr_record *make_record(const struct pwr_op *ops, size_t count)
{
    struct pwr_error error = {0};
    struct pwr_record *record = try_record(ops, count, NULL, NULL, &error);
    assert_string_equal(error.message, "");
    return record;
}

static const struct pwr_path *any_path(struct random_source *source)
{
    enum pwr_fill_rule rule = random_below(source, random_one_in(source, 5) ? 4 : 2);
    return random_path(source, random_rect(source), rule);
}

static void fill_clip(struct random_source *source, struct pwr_op *op)
{
    op->clip.difference = random_one_in(source, 3);
    op->clip.antialias = !random_one_in(source, 3) || !random_allows(source, RANDOM_HARD_EDGES);
    float grow = op->clip.difference ? 0 : source->extent / 5;
    struct pwr_rect rect = pwr_rect_outset(random_rect(source), grow, grow);
    if (op->type == PWR_OP_CLIP_PATH)
        op->clip.path = any_path(source);
    else if (op->type == PWR_OP_CLIP_RECT)
        op->clip.rect = rect;
    else
        op->clip.rrect = random_rrect(source, rect);
}

static void fill_layer(struct random_source *source, struct pwr_op *op)
{
    op->layer.bounded = random_one_in(source, 3);
    if (op->layer.bounded)
        op->layer.bounds = random_rect(source);
    if (op->type == PWR_OP_SAVE_LAYER_ALPHA) {
        op->layer.alpha = random_between(source, 0.2F, 1);
        return;
    }
    if (random_one_in(source, 2) && random_allows(source, RANDOM_FILTERS))
        op->filter = random_filter(source, 3);
    if (random_one_in(source, 5) && random_allows(source, RANDOM_BACKDROPS))
        op->layer.backdrop = random_filter(source, 2);
}

static void fill_image(struct random_source *source, struct pwr_op *op)
{
    struct pwr_image_draw *draw = &op->image;
    draw->image = random_image(source);
    draw->sampling = random_sampling(source);
    draw->destination = random_rect(source);
    if (op->type == PWR_OP_DRAW_IMAGE) {
        draw->destination.right = draw->destination.bottom = 0;
        return;
    }
    struct pwr_rect whole = {0, 0, (float)draw->image->width, (float)draw->image->height};
    float grow = random_one_in(source, 2) ? 0 : random_between(source, -2, 2);
    draw->source = pwr_rect_outset(whole, grow, grow);
    draw->strict = random_one_in(source, 2);
}

static void fill_skottie(struct random_source *source, struct pwr_op *op)
{
    struct pwr_record_link frames[3];
    for (int i = 0; i < 3; i++)
        frames[i] = random_record(source);
    struct pwr_point size = {source->extent, source->extent};
    op->skottie.animation = random_keep(source, pwr_animation_create(size, frames, 3));
    op->skottie.destination = random_rect(source);
    op->skottie.t = random_between(source, 0, 1);
}

/* Arrays of `count` items each, in one piece of memory. */
struct random_arrays {
    const struct pwr_memory *memory; /* NULL if the op should carry them itself */
    struct pwr_point *points[2];
    uint32_t *colors, *indices;
    float *sizes;
};

static struct random_arrays random_arrays(struct random_source *source, uint32_t count)
{
    struct pwr_memory *memory = random_memory(source, 7 * sizeof(float) * count);
    struct random_arrays arrays = {.memory = random_one_in(source, 3) ? memory : NULL};
    arrays.points[0] = (void *)memory->bytes;
    arrays.points[1] = arrays.points[0] + count;
    arrays.colors = (void *)(arrays.points[1] + count);
    arrays.indices = arrays.colors + count;
    arrays.sizes = (void *)(arrays.indices + count);
    for (uint32_t i = 0; i < count; i++) {
        arrays.points[0][i] = random_point(source);
        arrays.points[1][i] = random_point(source);
        arrays.colors[i] = g_rand_int(source->numbers);
        arrays.indices[i] = random_below(source, count);
        arrays.sizes[i] = random_between(source, 0, 2);
    }
    return arrays;
}

static void fill_vertices(struct random_source *source, struct pwr_op *op)
{
    struct pwr_vertices *mesh = &op->vertices.mesh;
    mesh->vertex_count = 3 + random_below(source, 7);
    struct random_arrays arrays = random_arrays(source, mesh->vertex_count);
    op->vertices.mode = random_below(source, PWR_VERTICES_FAN + 1);
    op->vertices.memory = arrays.memory;
    mesh->blend_mode = random_blend_mode(source);
    mesh->positions = arrays.points[0];
    mesh->texture = random_one_in(source, 2) ? arrays.points[1] : NULL;
    mesh->colors = random_one_in(source, 2) ? arrays.colors : NULL;
    mesh->indices = random_one_in(source, 2) ? arrays.indices : NULL;
    mesh->index_count = mesh->indices ? mesh->vertex_count : 0;
}

static struct pwr_shape marker_shape(struct random_source *source)
{
    struct pwr_shape shape = {.kind = PWR_SHAPE_RECT + random_below(source, PWR_SHAPE_PATH)};
    float half = random_between(source, 2, 9);
    struct pwr_rect rect = {-half, -half, half, half};
    if (shape.kind == PWR_SHAPE_PATH) {
        shape.path = random_path(source, rect, PWR_FILL_NONZERO);
    } else if (shape.kind == PWR_SHAPE_RRECT || shape.kind == PWR_SHAPE_RING) {
        struct pwr_rrect *rrects = (void *)random_memory(source, 2 * sizeof *rrects)->bytes;
        rrects[0] = random_rrect(source, rect);
        rrects[1] = random_rrect(source, pwr_rect_outset(rect, -half / 2, -half / 2));
        shape.rrect = rrects;
    } else {
        shape.rect = rect; /* which is also the two ends of a line */
    }
    return shape;
}

static void fill_instances(struct random_source *source, struct pwr_op *op)
{
    struct pwr_instances *set = &op->instances.set;
    set->shape = marker_shape(source);
    set->count = 1 + random_below(source, random_one_in(source, 4) ? 120 : 12);
    struct random_arrays arrays = random_arrays(source, set->count);
    op->instances.memory = arrays.memory;
    set->positions = arrays.points[0];
    set->screen_units = random_one_in(source, 3) && random_allows(source, RANDOM_SCREEN_UNITS);
    set->sizes = random_one_in(source, 2) ? arrays.sizes : NULL;
    set->colors = random_one_in(source, 2) ? arrays.colors : NULL;
    set->ids = set->colors && set->sizes ? arrays.colors : NULL;
    static const uint32_t starts[120] = {0, 4, 5, 4};
    if (!arrays.memory && set->count % 2)
        set->tooltips = (struct pwr_tooltips){starts, "one\0\0Ünï", 11};
}

static void fill_paint(struct random_source *source, struct pwr_op *op)
{
    op->paint = random_paint(source);
    op->paint.stroke.screen_units =
        random_one_in(source, 4) && random_allows(source, RANDOM_SCREEN_UNITS);
    if (op->type == PWR_OP_DRAW_COLOR)
        op->paint.color.alpha /= 4;
    if (random_one_in(source, 12) && random_allows(source, RANDOM_FILTERS))
        op->filter = random_filter(source, 2);
    if (random_one_in(source, 12) && random_allows(source, RANDOM_BLURS)) {
        op->shadow.color = random_color(source);
        op->shadow.color.alpha = 0.5F;
        op->shadow.offset.x = random_between(source, -12, 12);
        op->shadow.offset.y = random_between(source, -12, 12);
        op->shadow.sigma = random_one_in(source, 3) ? 0 : random_between(source, 0.5F, 6);
    }
}

static void fill_geometry(struct random_source *source, struct pwr_op *op)
{
    struct pwr_rect rect = random_rect(source);
    switch (op->type) {
    case PWR_OP_DRAW_DRRECT:
        op->rrects[0] = random_rrect(source, pwr_rect_outset(rect, 15, 15));
        op->rrects[1] = random_rrect(source, rect);
        break;
    case PWR_OP_DRAW_IMAGE:
    case PWR_OP_DRAW_IMAGE_RECT:
        fill_image(source, op);
        break;
    case PWR_OP_DRAW_IRECT:
        op->irect = pwr_rect_round_out(rect);
        break;
    case PWR_OP_DRAW_LINE:
        op->line[0] = random_point(source);
        op->line[1] = random_point(source);
        break;
    case PWR_OP_DRAW_OVAL:
    case PWR_OP_DRAW_RECT:
        op->rect = rect;
        break;
    case PWR_OP_DRAW_PATH:
        op->path = any_path(source);
        break;
    case PWR_OP_DRAW_RRECT:
        op->rrect = random_rrect(source, rect);
        break;
    case PWR_OP_DRAW_TEXT_BLOB:
        op->text.blob = random_blob(source);
        op->text.origin = random_point(source);
        break;
    case PWR_OP_DRAW_ARC:
        op->arc.oval = rect;
        op->arc.start = random_between(source, -400, 400);
        op->arc.sweep = random_between(source, -400, 400);
        op->arc.use_center = random_one_in(source, 2);
        break;
    case PWR_OP_DRAW_VERTICES:
        fill_vertices(source, op);
        break;
    case PWR_OP_DRAW_INSTANCES:
        fill_instances(source, op);
        break;
    case PWR_OP_DRAW_DENSITY:
        op->density = random_density(source);
        break;
    case PWR_OP_DRAW_SERIES:
        op->series = random_series(source);
        break;
    case PWR_OP_SAVE_LAYER:
        fill_layer(source, op);
        break;
    default:
        break;
    }
}

static void fill_without_paint(struct random_source *source, struct pwr_op *op)
{
    switch (op->type) {
    case PWR_OP_ANNOTATE:
        op->note.kind = random_below(source, PWR_NOTE_WHEEL + 1);
        op->note.rect = random_rect(source);
        op->note.text = &"a note, in Ünïcödé"[random_below(source, 8)];
        break;
    case PWR_OP_ANNOTATE_PATH:
        op->region.path = any_path(source);
        op->region.id = random_below(source, 3);
        op->region.link = &"#top=1"[6 * random_below(source, 2)];
        op->region.tooltip = &"a region"[random_below(source, 9)];
        break;
    case PWR_OP_CUSTOM_DATA:
        op->note.rect = random_rect(source);
        op->note.id = g_rand_int(source->numbers);
        break;
    case PWR_OP_CLIP_PATH:
    case PWR_OP_CLIP_RECT:
    case PWR_OP_CLIP_RRECT:
        fill_clip(source, op);
        break;
    case PWR_OP_CONCAT:
    case PWR_OP_SET_MATRIX:
        op->matrix = random_matrix(source);
        break;
    case PWR_OP_ROTATE:
        op->degrees = random_between(source, -15, 15);
        break;
    case PWR_OP_SCALE:
        op->vector.x = random_between(source, 0.7F, 1.3F);
        op->vector.y = random_one_in(source, 2) ? op->vector.x : 1;
        break;
    case PWR_OP_TRANSLATE:
        op->vector.x = random_between(source, -30, 30);
        op->vector.y = roundf(random_between(source, -30, 30));
        break;
    case PWR_OP_DRAW_RECORD:
        op->record = random_record(source);
        break;
    case PWR_OP_DRAW_SKOTTIE:
        fill_skottie(source, op);
        break;
    case PWR_OP_SAVE_LAYER_ALPHA:
        fill_layer(source, op);
        break;
    case PWR_OP_SET_ZOOM_RANGE:
        op->zooms.min = random_one_in(source, 2) ? 0 : random_between(source, 0, 1.5F);
        op->zooms.max = random_one_in(source, 2) ? 0 : random_between(source, 1, 8);
        break;
    case PWR_OP_SAVE_PINNED:
        op->pin.x = random_point(source).x / 2;
        op->pin.y = random_point(source).y / 2;
        op->pin.is_label = random_one_in(source, 2);
        op->pin.priority = (float)random_below(source, 3);
        break;
    default:
        break;
    }
}

static bool is_save(enum pwr_op_type type)
{
    return (type >= PWR_OP_SAVE && type <= PWR_OP_SAVE_LAYER_ALPHA) || type == PWR_OP_SAVE_PINNED;
}

static bool type_fits(const struct random_source *source, enum pwr_op_type type, int open_saves)
{
    if ((type == PWR_OP_SET_ZOOM_RANGE || type == PWR_OP_SAVE_PINNED ||
         type == PWR_OP_DRAW_DENSITY || type == PWR_OP_DRAW_SERIES) &&
        !random_allows(source, RANDOM_SCREEN_UNITS))
        return false;
    if (is_save(type))
        return open_saves < MAX_OPEN_SAVES;
    if (type == PWR_OP_DRAW_RECORD || type == PWR_OP_DRAW_SKOTTIE)
        return source->records->len > 0;
    if (type == PWR_OP_DRAW_VERTICES)
        return random_allows(source, RANDOM_HARD_EDGES);

    /* A clip that is never restored would hide most of the scene. */
    bool is_clip = type >= PWR_OP_CLIP_PATH && type <= PWR_OP_CLIP_RRECT;
    return open_saves > 0 || (type != PWR_OP_RESTORE && !is_clip);
}

static GArray *random_list(struct random_source *source, uint32_t count)
{
    GArray *ops = g_array_new(false, false, sizeof(struct pwr_op));
    int open_saves = 0;
    while (ops->len < count || open_saves > 0) {
        struct pwr_op op = {.type = random_below(source, PWR_OP_TYPE_COUNT)};
        if (ops->len >= count || random_one_in(source, 10))
            op.type = PWR_OP_RESTORE;
        if (!type_fits(source, op.type, open_saves))
            continue;
        open_saves += is_save(op.type) - (op.type == PWR_OP_RESTORE);
        if (op_has_paint(op.type)) {
            fill_paint(source, &op);
            fill_geometry(source, &op);
        } else {
            fill_without_paint(source, &op);
        }
        g_array_append_val(ops, op);
    }
    return ops;
}

struct random_ops *random_ops_create(const struct random_ops_params *params)
{
    struct random_ops *ops = g_new(struct random_ops, 1);
    struct random_source *source = &ops->source;
    *source = (struct random_source){
        .numbers = g_rand_new_with_seed(params->seed),
        .extent = params->extent,
        .without = params->without,
        .objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release),
        .records = g_ptr_array_new()};
    for (int i = 0; i < NESTED_RECORD_COUNT && random_allows(source, RANDOM_RECORDS); i++) {
        g_autoptr(GArray) nested = random_list(source, NESTED_OP_COUNT);
        g_ptr_array_add(source->records,
                        random_keep(source, make_record((void *)nested->data, nested->len)));
    }
    GArray *list = random_list(source, params->count);
    ops->count = list->len;
    ops->ops = (void *)g_array_free(list, false);
    return ops;
}

void random_ops_destroy(struct random_ops *ops)
{
    g_rand_free(ops->source.numbers);
    g_ptr_array_unref(ops->source.objects);
    g_ptr_array_unref(ops->source.records);
    g_free(ops->ops);
    g_free(ops);
}
