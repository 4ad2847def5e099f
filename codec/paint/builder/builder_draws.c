/* Draw ops to draws: their geometry, and the layers and extra draws for filters and shadows. */
#include "codec/paint/builder/builder_state.h"
#include "codec/paint/model/bounds.h"

/* Skia draws no more turns of an arc than this. */
#define MAX_ARC_TURNS 10

/* What the blur, the tint and the move of one shadow take. */
#define SHADOW_FILTER_SIZE                                                                         \
    (3 * (sizeof(struct pwr_image_filter) + 8) + sizeof(struct pwr_color_filter))

/* A shadow takes only the alpha of the paint, so such a shader casts that of a flat colour. */
static bool has_one_alpha(const struct pwr_shader *shader)
{
    struct pwr_matrix inverse;
    return pwr_shader_is_gradient(shader) && pwr_gradient_has_one_alpha(&shader->gradient) &&
           pwr_gradient_fills_plane(shader) && pwr_matrix_invert(&shader->matrix, &inverse);
}

/* True if blurring the draw's coverage gives its shadow. */
static bool shadow_is_mask_blur(const struct pwr_draw *draw)
{
    const struct pwr_paint *paint = draw->paint;
    const struct pwr_matrix *m = draw->matrix;
    bool keeps_circles = (m->a == m->d && m->b == -m->c) || (m->a == -m->d && m->b == m->c);
    bool is_coverage = (draw->kind == PWR_DRAW_SHAPE && !pwr_shape_is_unbounded(&draw->shape)) ||
                       (draw->kind == PWR_DRAW_TEXT && !draw->text.blob->has_images);
    return is_coverage && keeps_circles && (!paint->shader || has_one_alpha(paint->shader)) &&
           !paint->color_filter && paint->mask_blur.sigma == 0 &&
           !pwr_blend_mode_is_unbounded(paint->blend_mode);
}

static void place_blurred_shadow(struct pwr_record_builder *builder, struct pwr_draw draw,
                                 const struct pwr_shadow *shadow)
{
    struct pwr_matrix matrix = *draw.matrix;
    matrix.e += shadow->offset.x;
    matrix.f += shadow->offset.y;
    struct pwr_paint paint = *draw.paint;
    paint.color = shadow->color;
    paint.color.alpha *= draw.paint->color.alpha;
    if (paint.shader)
        paint.color.alpha *= paint.shader->gradient.stops[0].color.alpha;
    paint.shader = NULL;
    paint.mask_blur.style = PWR_BLUR_NORMAL;
    paint.mask_blur.sigma = (float)MIN(shadow->sigma / pwr_matrix_largest_scale(&matrix), PWR_FAR);

    draw.matrix = pwr_builder_store_matrix(builder, &matrix);
    draw.paint = pwr_builder_store_paint(builder, &paint);
    if (!draw.matrix || !draw.paint)
        return;
    pwr_draw_measure(&draw);
    pwr_builder_place(builder, &draw);
}

static void place_filtered_shadow(struct pwr_record_builder *builder, const struct pwr_draw *draw,
                                  const struct pwr_shadow *shadow)
{
    if (!pwr_storage_charge(builder->storage, SHADOW_FILTER_SIZE))
        return;
    struct pwr_image_filter *filter = pwr_image_filter_drop_shadow(
        shadow->offset, (struct pwr_point){shadow->sigma, shadow->sigma}, shadow->color, true,
        NULL);
    const struct pwr_matrix *identity = pwr_builder_store_matrix(builder, &PWR_MATRIX_IDENTITY);
    struct pwr_draw layer = pwr_builder_wrap(builder, draw, filter, identity);
    pwr_builder_place(builder, &layer);
    pwr_release(filter);
}

void pwr_builder_place_shadowed(struct pwr_record_builder *builder, const struct pwr_draw *draw,
                                const struct pwr_shadow *shadow)
{
    /* Canvas draws no shadow that would lie exactly under the shape. */
    bool has_shadow = shadow->color.alpha > 0 &&
                      (shadow->sigma > 0 || shadow->offset.x != 0 || shadow->offset.y != 0);
    if (has_shadow && !pwr_builder_failed(builder)) {
        if (shadow_is_mask_blur(draw))
            place_blurred_shadow(builder, *draw, shadow);
        else
            place_filtered_shadow(builder, draw, shadow);
    }
    pwr_builder_place(builder, draw);
}

static void place_record(struct pwr_record_builder *builder, const struct pwr_record *record)
{
    struct pwr_draw draw = {
        .kind = PWR_DRAW_RECORD, .matrix = pwr_builder_drawing_matrix(builder), .record = record};
    if (!draw.matrix)
        return;
    pwr_builder_store_nested(builder, record, record->list.depth + 1);
    draw.label = pwr_builder_number_labels(builder, record->label_count);
    pwr_builder_add_notes_of_draw(builder, &draw);
    pwr_draw_measure(&draw);
    pwr_builder_place(builder, &draw);
}

static void add_skottie(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    const struct pwr_animation *animation = op->skottie.animation;
    uint32_t frame = (uint32_t)((double)op->skottie.t * animation->frame_count);
    struct pwr_rect cell = {0, 0, animation->size.x, animation->size.y};
    struct pwr_matrix fit = pwr_matrix_between(cell, pwr_rect_sorted(op->skottie.destination));
    double scale = MIN(fit.a, fit.d);
    fit.e += (fit.a - scale) * cell.right / 2;
    fit.f += (fit.d - scale) * cell.bottom / 2;
    fit.a = fit.d = scale;

    const struct pwr_op ops[] = {
        {.type = PWR_OP_CONCAT, .matrix = fit},
        {.type = PWR_OP_CLIP_RECT, .clip = {.rect = cell, .antialias = true}},
        {.type = PWR_OP_DRAW_RECORD,
         .record = animation->frames[MIN(frame, animation->frame_count - 1)]},
    };
    struct pwr_builder_state saved = builder->state;
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        pwr_record_builder_add(builder, &ops[i], &builder->error);
    builder->state = saved;
}

static bool store_shape(struct pwr_record_builder *builder, struct pwr_draw *draw,
                        struct pwr_shape shape)
{
    draw->kind = PWR_DRAW_SHAPE;
    draw->shape = shape;
    return pwr_builder_store_shape(builder, &draw->shape);
}

static bool store_arc(struct pwr_record_builder *builder, struct pwr_draw *draw,
                      const struct pwr_op *op)
{
    struct pwr_rect oval = pwr_rect_sorted(op->arc.oval);
    float sweep = op->arc.sweep;
    if (pwr_rect_is_empty(oval) || sweep == 0)
        return false;
    if (fabsf(sweep) >= 360 && op->paint.style == PWR_STYLE_FILL)
        return store_shape(builder, draw, (struct pwr_shape){PWR_SHAPE_OVAL, .rect = oval});
    if (fabsf(sweep) > MAX_ARC_TURNS * 360)
        sweep = copysignf(MAX_ARC_TURNS * 360, sweep) + fmodf(sweep, 360);

    struct pwr_path_builder outline = {0};
    if (op->arc.use_center)
        pwr_path_move(&outline, (struct pwr_point){oval.left / 2 + oval.right / 2,
                                                   oval.top / 2 + oval.bottom / 2});
    pwr_path_arc(&outline, oval, op->arc.start, sweep);
    if (op->arc.use_center)
        pwr_path_close(&outline);
    struct pwr_path *path = pwr_path_builder_finish(&outline, PWR_FILL_NONZERO);
    bool kept = pwr_storage_charge(builder->storage, pwr_path_size(&path->outline)) &&
                store_shape(builder, draw, (struct pwr_shape){PWR_SHAPE_PATH, .path = path});
    pwr_release(path);
    return kept;
}

static bool store_image(struct pwr_record_builder *builder, struct pwr_draw *draw,
                        const struct pwr_op *op)
{
    struct pwr_image_draw image = op->image;
    if (op->type == PWR_OP_DRAW_IMAGE) {
        image.source = (struct pwr_rect){0, 0, image.image->width, image.image->height};
        image.destination.right = image.destination.left + image.source.right;
        image.destination.bottom = image.destination.top + image.source.bottom;
        image.strict = false;
    }
    if (!pwr_image_draw_fit(&image))
        return false;
    pwr_storage_retain(builder->storage, image.image);
    draw->kind = PWR_DRAW_IMAGE;
    draw->image = pwr_storage_copy(builder->storage, &image, sizeof image);
    return true;
}

static bool store_text(struct pwr_record_builder *builder, struct pwr_draw *draw,
                       const struct pwr_op *op)
{
    if (!op->text.blob || pwr_bounds_are_nothing(op->text.blob->bounds))
        return false;
    pwr_storage_retain(builder->storage, op->text.blob);
    draw->kind = PWR_DRAW_TEXT;
    draw->text.blob = op->text.blob;
    draw->text.origin = op->text.origin;
    return true;
}

/* An array in raw memory stays where it is. */
static const void *store_array(struct pwr_record_builder *builder, const struct pwr_memory *memory,
                               const void *items, size_t size)
{
    pwr_storage_retain(builder->storage, memory);
    return memory ? items : pwr_storage_copy(builder->storage, items, size);
}

static const uint32_t *list_triangles(struct pwr_record_builder *builder, const struct pwr_op *op,
                                      uint32_t triangle_count)
{
    const uint32_t *given = op->vertices.mesh.index_count ? op->vertices.mesh.indices : NULL;
    enum pwr_vertex_mode mode = op->vertices.mode;
    size_t size = 3 * sizeof(uint32_t) * triangle_count;
    if (given && mode == PWR_VERTICES_TRIANGLES)
        return store_array(builder, op->vertices.memory, given, size);

    uint32_t *indices = pwr_storage_allocate(builder->storage, size);
    for (uint32_t triangle = 0; indices && triangle < triangle_count; triangle++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t place = (mode == PWR_VERTICES_TRIANGLES ? 3 * triangle : triangle) + corner;
            if (mode == PWR_VERTICES_FAN && corner == 0)
                place = 0;
            indices[3 * (size_t)triangle + corner] = given ? given[place] : place;
        }
    }
    return indices;
}

static bool store_vertices(struct pwr_record_builder *builder, struct pwr_draw *draw,
                           const struct pwr_op *op)
{
    struct pwr_vertices mesh = op->vertices.mesh;
    const struct pwr_memory *memory = op->vertices.memory;
    uint32_t corners = mesh.indices && mesh.index_count ? mesh.index_count : mesh.vertex_count;
    if (corners < 3)
        return false;
    uint32_t triangle_count =
        op->vertices.mode == PWR_VERTICES_TRIANGLES ? corners / 3 : corners - 2;
    size_t count = mesh.vertex_count;
    mesh.indices = list_triangles(builder, op, triangle_count);
    mesh.index_count = 3 * triangle_count;
    mesh.positions = store_array(builder, memory, mesh.positions, count * sizeof *mesh.positions);
    mesh.texture = store_array(builder, memory, mesh.texture, count * sizeof *mesh.texture);
    mesh.colors = store_array(builder, memory, mesh.colors, count * sizeof *mesh.colors);
    draw->kind = PWR_DRAW_VERTICES;
    draw->vertices = pwr_storage_copy(builder->storage, &mesh, sizeof mesh);
    return true;
}

struct instance_source {
    const struct pwr_instances *set;
    struct pwr_rect shape; /* the bounds of one, at the origin and of size 1 */
};

static struct pwr_rect instance_bounds(const void *items, uint32_t item)
{
    const struct instance_source *source = items;
    struct pwr_point at = source->set->positions[item];
    float size = source->set->sizes ? source->set->sizes[item] : 1;
    struct pwr_rect shape = source->shape;
    struct pwr_rect bounds = {at.x + size * shape.left, at.y + size * shape.top,
                              at.x + size * shape.right, at.y + size * shape.bottom};
    bounds = pwr_rect_outset(bounds, fabsf(at.x) * FLT_EPSILON, fabsf(at.y) * FLT_EPSILON);
    return (struct pwr_rect){
        pwr_clampf(bounds.left, -PWR_FAR, PWR_FAR), pwr_clampf(bounds.top, -PWR_FAR, PWR_FAR),
        pwr_clampf(bounds.right, -PWR_FAR, PWR_FAR), pwr_clampf(bounds.bottom, -PWR_FAR, PWR_FAR)};
}

/* Returns the bounds of the set in the draw's units. */
static struct pwr_rect index_instances(struct pwr_record_builder *builder,
                                       struct pwr_instances *set, struct pwr_rect shape)
{
    struct instance_source source = {set, shape};
    set->index = pwr_storage_index(builder->storage, &source, set->count, instance_bounds);
    if (set->index)
        return pwr_index_bounds(set->index);
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < set->count; i++)
        bounds = pwr_rect_join(bounds, instance_bounds(&source, i));
    return bounds;
}

static float largest_size(const struct pwr_instances *set)
{
    float largest = set->sizes ? 0 : 1;
    for (uint32_t i = 0; set->sizes && i < set->count; i++)
        largest = pwr_maxf(largest, set->sizes[i]);
    return largest;
}

/* Indexes the set too. In screen units, only the positions are indexed. */
static void measure_instances(struct pwr_record_builder *builder, struct pwr_draw *draw,
                              struct pwr_instances *set)
{
    /* A mask blur is round on the device, so it reaches further where the matrix squeezes. */
    double blur = PWR_BLUR_REACH * (double)draw->paint->mask_blur.sigma;
    struct pwr_matrix inverse;
    if (!set->screen_units && pwr_matrix_invert(draw->matrix, &inverse))
        blur *= pwr_matrix_largest_scale(draw->matrix) * pwr_matrix_largest_scale(&inverse);
    struct pwr_rect shape =
        pwr_bounds_outset(pwr_bounds_of_shape(&set->shape, draw->paint), blur, blur);
    double outset = pwr_paint_outset(draw->paint);
    double radius = set->screen_units ? pwr_bounds_radius(shape) * largest_size(set) : 0;
    if (outset + radius > UINT16_MAX)
        shape = PWR_RECT_EVERYTHING;
    else if (set->screen_units)
        shape = (struct pwr_rect){0};
    pwr_draw_set_bounds(draw, pwr_bounds_map(draw->matrix, index_instances(builder, set, shape)),
                        outset + radius);
}

static bool store_instances(struct pwr_record_builder *builder, struct pwr_draw *draw,
                            const struct pwr_op *op)
{
    struct pwr_instances set = op->instances.set;
    const struct pwr_memory *memory = op->instances.memory;
    size_t count = set.count;
    if (!count || !pwr_builder_store_shape(builder, &set.shape))
        return false;
    set.positions = store_array(builder, memory, set.positions, count * sizeof *set.positions);
    set.sizes = store_array(builder, memory, set.sizes, count * sizeof *set.sizes);
    set.colors = store_array(builder, memory, set.colors, count * sizeof *set.colors);
    set.ids = store_array(builder, memory, set.ids, count * sizeof *set.ids);
    set.tooltips.starts =
        store_array(builder, memory, set.tooltips.starts, count * sizeof(uint32_t));
    set.tooltips.text = pwr_storage_copy(builder->storage, set.tooltips.text, set.tooltips.size);
    if (pwr_builder_failed(builder))
        return false;
    draw->kind = PWR_DRAW_INSTANCES;
    measure_instances(builder, draw, &set);
    draw->instances = pwr_storage_copy(builder->storage, &set, sizeof set);
    return true;
}

/* Returns the record's copy of a list of chunks. */
static const void *store_chunks(struct pwr_record_builder *builder, const void *list,
                                uint32_t count)
{
    const void *const *chunks = list;
    for (uint32_t i = 0; i < count; i++)
        pwr_storage_retain(builder->storage, chunks[i]);
    return pwr_storage_copy(builder->storage, list, count * sizeof *chunks);
}

static bool store_density(struct pwr_record_builder *builder, struct pwr_draw *draw,
                          struct pwr_density density)
{
    if (density.chunk_count == 0)
        return false;
    density.chunks = store_chunks(builder, (const void *)density.chunks, density.chunk_count);
    density.colors = pwr_storage_copy(builder->storage, density.colors,
                                      density.color_count * sizeof *density.colors);
    draw->kind = PWR_DRAW_DENSITY;
    draw->density = pwr_storage_copy(builder->storage, &density, sizeof density);
    return true;
}

static bool store_series(struct pwr_record_builder *builder, struct pwr_draw *draw,
                         struct pwr_series series)
{
    if (series.chunk_count == 0)
        return false;
    draw->kind = PWR_DRAW_SERIES;
    draw->series = (struct pwr_series){
        store_chunks(builder, (const void *)series.chunks, series.chunk_count), series.chunk_count};
    return true;
}

static struct pwr_shape op_shape(const struct pwr_op *op)
{
    switch (op->type) {
    case PWR_OP_DRAW_DRRECT:
        return (struct pwr_shape){PWR_SHAPE_RING, .rrect = op->rrects};
    case PWR_OP_DRAW_IRECT:
        return (struct pwr_shape){PWR_SHAPE_RECT, .rect = pwr_irect_to_rect(op->irect)};
    case PWR_OP_DRAW_LINE:
        return (struct pwr_shape){PWR_SHAPE_LINE, .line = {op->line[0], op->line[1]}};
    case PWR_OP_DRAW_OVAL:
        return (struct pwr_shape){PWR_SHAPE_OVAL, .rect = op->rect};
    case PWR_OP_DRAW_PATH:
        return (struct pwr_shape){PWR_SHAPE_PATH, .path = op->path};
    case PWR_OP_DRAW_RECT:
        return (struct pwr_shape){PWR_SHAPE_RECT, .rect = op->rect};
    case PWR_OP_DRAW_RRECT:
        return (struct pwr_shape){PWR_SHAPE_RRECT, .rrect = &op->rrect};
    default:
        return (struct pwr_shape){.kind = PWR_SHAPE_EVERYTHING};
    }
}

/* Returns false if there is nothing to draw. */
static bool store_geometry(struct pwr_record_builder *builder, struct pwr_draw *draw,
                           const struct pwr_op *op)
{
    switch (op->type) {
    case PWR_OP_DRAW_ARC:
        return store_arc(builder, draw, op);
    case PWR_OP_DRAW_IMAGE:
    case PWR_OP_DRAW_IMAGE_RECT:
        return store_image(builder, draw, op);
    case PWR_OP_DRAW_TEXT_BLOB:
        return store_text(builder, draw, op);
    case PWR_OP_DRAW_VERTICES:
        return store_vertices(builder, draw, op);
    case PWR_OP_DRAW_INSTANCES:
        return store_instances(builder, draw, op);
    case PWR_OP_DRAW_DENSITY:
        return store_density(builder, draw, op->density);
    case PWR_OP_DRAW_SERIES:
        return store_series(builder, draw, op->series);
    default:
        return store_shape(builder, draw, op_shape(op));
    }
}

/* The style that the op is drawn in, whatever its paint says. */
static enum pwr_style op_style(const struct pwr_op *op)
{
    switch (op->type) {
    case PWR_OP_DRAW_LINE:
    case PWR_OP_DRAW_SERIES:
        return PWR_STYLE_STROKE;
    case PWR_OP_DRAW_INSTANCES:
        return op->instances.set.shape.kind == PWR_SHAPE_LINE ? PWR_STYLE_STROKE : op->paint.style;
    case PWR_OP_DRAW_COLOR:
    case PWR_OP_DRAW_DENSITY:
    case PWR_OP_DRAW_IMAGE:
    case PWR_OP_DRAW_IMAGE_RECT:
    case PWR_OP_DRAW_VERTICES:
        return PWR_STYLE_FILL;
    default:
        return op->paint.style;
    }
}

/* The paint, less what the op has no use for. */
static struct pwr_paint op_paint(const struct pwr_op *op)
{
    struct pwr_paint paint = op->paint;
    paint.style = op_style(op);
    if (op->type == PWR_OP_DRAW_DENSITY) {
        paint.shader = NULL;
        paint.mask_blur.sigma = 0;
    } else if (op->type == PWR_OP_DRAW_SERIES) {
        paint.stroke.width = MIN(paint.stroke.width, PWR_MAX_SERIES_WIDTH);
        paint.stroke.cap = paint.stroke.cap == PWR_CAP_BUTT ? PWR_CAP_BUTT : PWR_CAP_ROUND;
        paint.stroke.join = PWR_JOIN_ROUND;
        paint.stroke.screen_units = true;
        paint.mask_blur.sigma = 0;
    }
    return paint;
}

/*
 * True for a shape or text in a transparent colour, which is how SVG libraries draw a stroke of
 * "none". Images stay, so that they are still decoded, and instances may have their own colours.
 */
static bool is_invisible(const struct pwr_op *op)
{
    return op->paint.color.alpha == 0 && pwr_paint_is_flat(&op->paint) && !op->filter &&
           op->type != PWR_OP_DRAW_IMAGE && op->type != PWR_OP_DRAW_IMAGE_RECT &&
           op->type != PWR_OP_DRAW_INSTANCES;
}

static void add_painted(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    struct pwr_paint paint = op_paint(op);
    struct pwr_draw draw = {.matrix = pwr_builder_drawing_matrix(builder), .paint = &paint};
    if (!draw.matrix || !store_geometry(builder, &draw, op))
        return;
    draw.paint = pwr_builder_store_paint(builder, &paint);
    if (pwr_builder_failed(builder))
        return;
    if (draw.kind == PWR_DRAW_INSTANCES)
        pwr_builder_add_notes_of_draw(builder, &draw);
    else
        pwr_draw_measure(&draw);
    if (op->filter)
        draw = pwr_builder_wrap(builder, &draw, op->filter, draw.matrix);
    pwr_builder_place_shadowed(builder, &draw, &op->shadow);
}

void pwr_builder_add_draw(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    if (op->type == PWR_OP_DRAW_RECORD)
        place_record(builder, op->record.record);
    else if (op->type == PWR_OP_DRAW_SKOTTIE)
        add_skottie(builder, op);
    else if (!is_invisible(op))
        add_painted(builder, op);
}
