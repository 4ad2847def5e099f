/* Instances and meshes: the caller's arrays, converted once into those that the ops point to. */
#include "client/canvas/arrays.h"
#include "client/canvas/path.h"
#include "client/canvas/regions.h"

/* Counted. It owns the arrays of one op, each of which may be NULL. */
struct op_arrays {
    struct pwr_object object;
    struct pwr_point *positions;
    float *sizes;
    uint32_t *colors, *indices, *ids, *tooltip_starts;
    GString *tooltips;
    const struct pwr_path *shape;
};

static void finish_arrays(void *object)
{
    struct op_arrays *arrays = object;
    g_free(arrays->positions);
    g_free(arrays->sizes);
    g_free(arrays->colors);
    g_free(arrays->indices);
    g_free(arrays->ids);
    g_free(arrays->tooltip_starts);
    if (arrays->tooltips)
        g_string_free(arrays->tooltips, true);
    pwr_release(arrays->shape);
}

/* The caller chooses the size, so a lack of memory is an error and no reason to abort. */
static void *allocate(size_t count, size_t size, struct pwr_error *error)
{
    void *items = g_try_malloc_n(MAX(count, 1), size);
    if (!items)
        pwr_fail(error, PWR_ERROR_SYSTEM, "there is no memory for %zu elements", count);
    return items;
}

static bool check_points(const paintwire_array *x, const paintwire_array *y, uint64_t limit,
                         struct pwr_error *error)
{
    if (x->count > limit)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "%zu points are over the limit of %" G_GUINT64_FORMAT, x->count, limit);
    return pwr_array_check(x, "x", PWR_ARRAY_NUMBERS, x->count, error) &&
           pwr_array_check(y, "y", PWR_ARRAY_NUMBERS, x->count, error);
}

/* An op that is sent whole must fit in one list of commands. */
static uint64_t most_points_in_one_op(const paintwire_canvas *canvas)
{
    return canvas->host->limits.payload_bytes / (2 * sizeof(struct pwr_point)) - PWR_ARRAY_BLOCK;
}

static bool check_instances(const paintwire_canvas *canvas, const paintwire_instances *given,
                            struct pwr_error *error)
{
    bool has_regions = given->tooltips || pwr_array_is_given(&given->ids);
    bool is_whole = canvas->state.shadow.color.alpha > 0 || given->tooltips;
    /* Ids and the tooltips' offsets make an instance half as large again, and text takes the rest.
     */
    uint64_t limit = is_whole ? most_points_in_one_op(canvas) / (has_regions ? 3 : 1)
                              : canvas->host->limits.record_work;
    size_t count = given->x.count;
    if ((unsigned)given->units > PAINTWIRE_UNITS_SCREEN)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the units are %d, which is not valid",
                        (int)given->units);
    if (given->palette && given->palette_count == 0)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the palette is empty");
    return check_points(&given->x, &given->y, limit, error) &&
           pwr_regions_check(canvas, &given->ids, given->tooltips, count, error) &&
           pwr_array_check_optional(&given->sizes, "sizes", PWR_ARRAY_NUMBERS, count, error) &&
           pwr_array_check_optional(&given->colors, "colors",
                                    given->palette ? PWR_ARRAY_NUMBERS : PWR_ARRAY_COLORS, count,
                                    error);
}

struct instance_block {
    double x[PWR_ARRAY_BLOCK], y[PWR_ARRAY_BLOCK], sizes[PWR_ARRAY_BLOCK], ids[PWR_ARRAY_BLOCK];
    uint32_t colors[PWR_ARRAY_BLOCK];
};

/* A NaN makes the instance's x NaN too, which leaves it out. */
static void look_up_colors(const paintwire_instances *given, size_t first, size_t count,
                           struct instance_block *block)
{
    double values[PWR_ARRAY_BLOCK];
    double last = (double)(given->palette_count - 1);
    pwr_array_read_numbers(&given->colors, first, count, values);
    for (size_t i = 0; i < count; i++) {
        size_t index = values[i] > 0 ? (size_t)MIN(values[i], last) : 0;
        block->colors[i] = GUINT32_SWAP_LE_BE(given->palette[index]);
        if (isnan(values[i]))
            block->x[i] = NAN;
    }
}

static void read_block(const paintwire_instances *given, size_t first, size_t count,
                       struct instance_block *block)
{
    pwr_array_read_numbers(&given->x, first, count, block->x);
    pwr_array_read_numbers(&given->y, first, count, block->y);
    if (pwr_array_is_given(&given->sizes))
        pwr_array_read_numbers(&given->sizes, first, count, block->sizes);
    if (pwr_array_is_given(&given->ids))
        pwr_array_read_numbers(&given->ids, first, count, block->ids);
    if (pwr_array_is_given(&given->colors) && given->palette)
        look_up_colors(given, first, count, block);
    else if (pwr_array_is_given(&given->colors))
        pwr_array_read_colors(&given->colors, first, count, block->colors);
}

/* Returns its offset. The text starts with an empty tooltip, which stands for none. */
static uint32_t add_tooltip(GString *text, const char *tooltip)
{
    if (!tooltip || !*tooltip)
        return 0;
    uint32_t start = text->len;
    g_string_append_len(text, tooltip, (gssize)strlen(tooltip) + 1);
    return start;
}

/* Returns how many are left. */
static uint32_t gather_instances(const paintwire_instances *given, struct op_arrays *arrays)
{
    struct instance_block block = {0};
    uint32_t kept = 0;
    for (size_t first = 0; first < given->x.count; first += PWR_ARRAY_BLOCK) {
        size_t count = MIN(given->x.count - first, PWR_ARRAY_BLOCK);
        read_block(given, first, count, &block);
        for (size_t i = 0; i < count; i++) {
            arrays->positions[kept] = (struct pwr_point){(float)block.x[i], (float)block.y[i]};
            if (arrays->sizes)
                arrays->sizes[kept] = (float)block.sizes[i];
            if (arrays->colors)
                arrays->colors[kept] = block.colors[i];
            if (arrays->ids)
                arrays->ids[kept] = isnan(block.ids[i]) ? 0 : (uint32_t)block.ids[i];
            if (arrays->tooltips)
                arrays->tooltip_starts[kept] =
                    add_tooltip(arrays->tooltips, given->tooltips[first + i]);
            kept += pwr_fits_float(block.x[i]) && pwr_fits_float(block.y[i]) &&
                    pwr_is_length(block.sizes[i]);
        }
    }
    return kept;
}

static void fade(uint32_t *colors, size_t count, float alpha)
{
    for (size_t i = 0; colors && alpha < 1 && i < count; i++)
        colors[i] = (colors[i] & 0xFFFFFF) | (uint32_t)((float)(colors[i] >> 24) * alpha + 0.5F)
                                                 << 24;
}

static void add_instances(paintwire_canvas *canvas, enum pwr_style style, struct pwr_shape shape,
                          const paintwire_instances *given, struct op_arrays *arrays)
{
    uint32_t count = gather_instances(given, arrays);
    if (count == 0)
        return;
    fade(arrays->colors, count, canvas->state.alpha);
    if (shape.kind == PWR_SHAPE_PATH)
        arrays->shape = pwr_retain(shape.path);
    struct pwr_op op = {.type = PWR_OP_DRAW_INSTANCES,
                        .instances.set = {.shape = shape,
                                          .count = count,
                                          .screen_units = given->units == PAINTWIRE_UNITS_SCREEN,
                                          .positions = arrays->positions,
                                          .sizes = arrays->sizes,
                                          .colors = arrays->colors,
                                          .ids = arrays->ids}};
    if (arrays->tooltips)
        op.instances.set.tooltips = (struct pwr_tooltips){
            arrays->tooltip_starts, arrays->tooltips->str, arrays->tooltips->len};
    pwr_drawing_draw(canvas, style, &op, arrays);
}

static paintwire_status draw_instances(paintwire_canvas *canvas, const char *call,
                                       enum pwr_style style, const paintwire_path *shape,
                                       const paintwire_instances *given)
{
    paintwire_status status = pwr_drawing_check_length(canvas, call, shape->nonzero);
    if (status != PAINTWIRE_OK)
        return status;
    struct pwr_error error = {0};
    if (!check_instances(canvas, given, &error))
        return pwr_drawing_report(canvas, call, &error);
    struct op_arrays *arrays = pwr_object_create(sizeof *arrays, finish_arrays);
    arrays->positions = allocate(given->x.count, sizeof *arrays->positions, &error);
    if (pwr_array_is_given(&given->sizes))
        arrays->sizes = allocate(given->x.count, sizeof *arrays->sizes, &error);
    if (pwr_array_is_given(&given->colors))
        arrays->colors = allocate(given->x.count, sizeof *arrays->colors, &error);
    if (pwr_array_is_given(&given->ids))
        arrays->ids = allocate(given->x.count, sizeof *arrays->ids, &error);
    if (given->tooltips) {
        arrays->tooltip_starts = allocate(given->x.count, sizeof *arrays->tooltip_starts, &error);
        arrays->tooltips = g_string_new_len("", 1);
    }
    if (arrays->positions && !error.code)
        add_instances(canvas, style, pwr_path_shape(shape, canvas), given, arrays);
    pwr_release(arrays);
    return pwr_drawing_report(canvas, call, &error);
}

paintwire_status paintwire_fill_instances(paintwire_canvas *canvas, const paintwire_path *shape,
                                          const paintwire_instances *instances)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, shape);
    PWR_DRAWING_REQUIRE(canvas, instances, "the instances are NULL");
    return draw_instances(canvas, __func__, PWR_STYLE_FILL, shape, instances);
}

paintwire_status paintwire_stroke_instances(paintwire_canvas *canvas, const paintwire_path *shape,
                                            const paintwire_instances *instances)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, shape);
    PWR_DRAWING_REQUIRE(canvas, instances, "the instances are NULL");
    return draw_instances(canvas, __func__, PWR_STYLE_STROKE, shape, instances);
}

static size_t corner_count(const paintwire_mesh *given)
{
    return pwr_array_is_given(&given->indices) ? given->indices.count : given->x.count;
}

static bool check_mesh(const paintwire_canvas *canvas, const paintwire_mesh *given,
                       struct pwr_error *error)
{
    uint64_t limit = most_points_in_one_op(canvas) / 2;
    size_t corners = corner_count(given);
    if (corners % 3 != 0)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%zu corners do not make whole triangles",
                        corners);
    if (corners > 4 * limit)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu indices are too many", corners);
    return check_points(&given->x, &given->y, limit, error) &&
           pwr_array_check_optional(&given->colors, "colors", PWR_ARRAY_COLORS, given->x.count,
                                    error) &&
           pwr_array_check_optional(&given->indices, "indices", PWR_ARRAY_NUMBERS, corners, error);
}

/* A vertex that is not finite gets an x of NaN. */
static void gather_vertices(const paintwire_mesh *given, struct pwr_point *positions)
{
    for (size_t first = 0; first < given->x.count; first += PWR_ARRAY_BLOCK) {
        size_t count = MIN(given->x.count - first, PWR_ARRAY_BLOCK);
        double x[PWR_ARRAY_BLOCK];
        double y[PWR_ARRAY_BLOCK];
        pwr_array_read_numbers(&given->x, first, count, x);
        pwr_array_read_numbers(&given->y, first, count, y);
        for (size_t i = 0; i < count; i++)
            positions[first + i] = pwr_fits_float(x[i]) && pwr_fits_float(y[i])
                                       ? (struct pwr_point){(float)x[i], (float)y[i]}
                                       : (struct pwr_point){NAN, 0};
    }
}

/* Returns how many indices the triangles with finite corners have. */
static uint32_t gather_triangles(const paintwire_mesh *given, struct op_arrays *arrays,
                                 struct pwr_error *error)
{
    uint32_t kept = 0;
    for (size_t first = 0; first < corner_count(given); first += 3) {
        double corners[] = {(double)first, (double)first + 1, (double)first + 2};
        if (pwr_array_is_given(&given->indices))
            pwr_array_read_numbers(&given->indices, first, 3, corners);
        bool is_finite = true;
        for (size_t i = 0; i < 3; i++) {
            if (!(corners[i] >= 0 && corners[i] < (double)given->x.count)) {
                pwr_fail(error, PWR_ERROR_ARGUMENT, "index %zu is %g, but there are %zu vertices",
                         first + i, corners[i], given->x.count);
                return 0;
            }
            arrays->indices[kept + i] = (uint32_t)corners[i];
            is_finite &= !isnan(arrays->positions[(uint32_t)corners[i]].x);
        }
        kept += is_finite ? 3 : 0;
    }
    return kept;
}

static void add_mesh(paintwire_canvas *canvas, const paintwire_mesh *given,
                     struct op_arrays *arrays, struct pwr_error *error)
{
    gather_vertices(given, arrays->positions);
    uint32_t index_count = gather_triangles(given, arrays, error);
    if (index_count == 0)
        return;
    for (size_t i = 0; i < given->x.count; i++) /* the server takes no NaN, even unused */
        if (isnan(arrays->positions[i].x))
            arrays->positions[i] = arrays->positions[arrays->indices[0]];
    struct pwr_op op = {.type = PWR_OP_DRAW_VERTICES,
                        .vertices.mesh = {.vertex_count = given->x.count,
                                          .index_count = index_count,
                                          .positions = arrays->positions,
                                          .colors = arrays->colors,
                                          .indices = arrays->indices,
                                          .blend_mode = PWR_BLEND_DESTINATION}};
    pwr_drawing_paint(canvas, PWR_STYLE_FILL, &op);
    if (arrays->colors) {
        pwr_array_read_colors(&given->colors, 0, given->x.count, arrays->colors);
        op.paint.shader = NULL;
        op.paint.color.alpha = canvas->state.alpha;
    }
    pwr_drawing_add(canvas, &op, arrays);
}

paintwire_status paintwire_fill_mesh(paintwire_canvas *canvas, const paintwire_mesh *mesh)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, mesh, "the mesh is NULL");
    struct pwr_error error = {0};
    if (!check_mesh(canvas, mesh, &error))
        return pwr_drawing_report(canvas, __func__, &error);
    struct op_arrays *arrays = pwr_object_create(sizeof *arrays, finish_arrays);
    arrays->positions = allocate(mesh->x.count, sizeof *arrays->positions, &error);
    arrays->indices = allocate(corner_count(mesh), sizeof *arrays->indices, &error);
    if (pwr_array_is_given(&mesh->colors))
        arrays->colors = allocate(mesh->x.count, sizeof *arrays->colors, &error);
    if (arrays->positions && arrays->indices && !error.code)
        add_mesh(canvas, mesh, arrays, &error);
    pwr_release(arrays);
    return pwr_drawing_report(canvas, __func__, &error);
}
