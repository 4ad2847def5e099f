#include "client/canvas/path.h"

#include "client/canvas/arrays.h"

enum {
    MIN_CACHED_POINTS = 24 /* a shorter path takes less as bytes than as a reference */
};

static void finish_path(void *object)
{
    paintwire_path *path = object;
    pwr_release(path->nonzero);
    pwr_release(path->even_odd);
}

paintwire_path *pwr_path_wrap(struct pwr_path_builder *builder)
{
    paintwire_path *path = pwr_object_create(sizeof *path, finish_path);
    path->nonzero = pwr_path_builder_finish(builder, PWR_FILL_NONZERO);
    return path;
}

void paintwire_path_release(paintwire_path *path)
{
    pwr_release(path);
}

static const struct pwr_path *with_rule(const paintwire_path *path, enum pwr_fill_rule rule)
{
    if (rule == PWR_FILL_NONZERO)
        return path->nonzero;
    const struct pwr_path **even_odd = &((paintwire_path *)path)->even_odd;
    if (g_once_init_enter(even_odd)) {
        struct pwr_outline outline = path->nonzero->outline;
        outline.fill_rule = rule;
        g_once_init_leave(even_odd, pwr_path_create(&outline));
    }
    return *even_odd;
}

struct pwr_shape pwr_path_shape(const paintwire_path *path, const paintwire_canvas *canvas)
{
    float radius = path->radius;
    if (radius > 0)
        return (struct pwr_shape){PWR_SHAPE_OVAL, .rect = {-radius, -radius, radius, radius}};
    return (struct pwr_shape){PWR_SHAPE_PATH, .path = with_rule(path, canvas->state.fill_rule)};
}

paintwire_path *paintwire_path_create_circle(double radius)
{
    PWR_REQUIRE_OR_NULL(pwr_is_length(radius), "the radius is %g", radius);
    struct pwr_path_builder builder = {0};
    pwr_path_arc(&builder, pwr_rect_outset((struct pwr_rect){0}, (float)radius, (float)radius), 0,
                 360);
    pwr_path_close(&builder);
    paintwire_path *path = pwr_path_wrap(&builder);
    path->radius = (float)radius;
    return path;
}

/* Turns points with codes into segments. */
struct path_reader {
    struct pwr_path_builder builder;
    struct pwr_point points[3]; /* of the segment under way */
    int count;
    uint8_t code;
    bool is_finite;   /* all of those are */
    bool has_current; /* there is a point for the segment to start from */
    bool has_gap;     /* in this contour, which therefore cannot be closed */
    struct pwr_point start;
};

static void add_segment(struct path_reader *reader, bool ends_finite)
{
    struct pwr_path_builder *builder = &reader->builder;
    const struct pwr_point *points = reader->points;
    if (reader->code == PAINTWIRE_PATH_MOVE) {
        reader->start = points[0];
        reader->has_gap = false;
    }
    reader->has_gap |= !reader->is_finite;
    if (reader->code == PAINTWIRE_PATH_MOVE || !reader->is_finite || !reader->has_current) {
        if (ends_finite)
            pwr_path_move(builder, points[reader->count - 1]);
    } else if (reader->code == PAINTWIRE_PATH_LINE) {
        pwr_path_line(builder, points[0]);
    } else if (reader->code == PAINTWIRE_PATH_QUAD) {
        pwr_path_quad(builder, points[0], points[1]);
    } else {
        pwr_path_cubic(builder, points[0], points[1], points[2]);
    }
    reader->has_current = ends_finite;
    reader->count = 0;
}

static void close_contour(struct path_reader *reader)
{
    if (!reader->has_gap)
        pwr_path_close(&reader->builder);
    else if (reader->has_current && isfinite(reader->start.x) && isfinite(reader->start.y))
        pwr_path_line(&reader->builder, reader->start);
}

/* Returns false if the code is unknown, or breaks into a curve. */
static bool read_point(struct path_reader *reader, uint8_t code, double x, double y)
{
    if (reader->count > 0 && code != reader->code)
        return false;
    if (code == PAINTWIRE_PATH_CLOSE)
        close_contour(reader);
    if (code == PAINTWIRE_PATH_CLOSE || code == PAINTWIRE_PATH_STOP)
        return true;
    if (code > PAINTWIRE_PATH_CUBIC)
        return false;
    bool is_finite = pwr_fits_float(x) && pwr_fits_float(y);
    reader->is_finite = is_finite && (reader->count == 0 || reader->is_finite);
    reader->code = code;
    reader->points[reader->count++] = (struct pwr_point){(float)x, (float)y};
    if (reader->count >= code - PAINTWIRE_PATH_MOVE)
        add_segment(reader, is_finite);
    return true;
}

static bool read_points(struct path_reader *reader, const paintwire_array *x,
                        const paintwire_array *y, const uint8_t *codes,
                        const struct pwr_matrix *matrix, struct pwr_error *error)
{
    for (size_t first = 0; first < x->count; first += PWR_ARRAY_BLOCK) {
        size_t count = MIN(x->count - first, PWR_ARRAY_BLOCK);
        double xs[PWR_ARRAY_BLOCK];
        double ys[PWR_ARRAY_BLOCK];
        pwr_array_read_numbers(x, first, count, xs);
        pwr_array_read_numbers(y, first, count, ys);
        for (size_t i = 0; i < count; i++) {
            uint8_t code = codes ? codes[first + i] : PAINTWIRE_PATH_LINE;
            if (!read_point(reader, code, matrix->a * xs[i] + matrix->c * ys[i] + matrix->e,
                            matrix->b * xs[i] + matrix->d * ys[i] + matrix->f))
                return pwr_fail(error, PWR_ERROR_ARGUMENT, "point %zu cannot have the code %u",
                                first + i, code);
        }
    }
    return reader->count == 0 ||
           pwr_fail(error, PWR_ERROR_ARGUMENT, "the last curve lacks a point");
}

paintwire_path *paintwire_path_create(const paintwire_array *x, const paintwire_array *y,
                                      const uint8_t *codes, const paintwire_matrix *matrix)
{
    struct pwr_matrix mapping;
    PWR_REQUIRE_OR_NULL(x && y, "x or y is NULL");
    PWR_REQUIRE_OR_NULL(pwr_matrix_import(matrix, &mapping), "the matrix is not finite");
    PWR_REQUIRE_OR_NULL(x->count <= pwr_default_limits.record_work, "%zu points are too many",
                        x->count);
    struct pwr_error error = {0};
    struct path_reader reader = {.start = {NAN, NAN}};
    bool is_valid = pwr_array_check(x, "x", PWR_ARRAY_NUMBERS, x->count, &error) &&
                    pwr_array_check(y, "y", PWR_ARRAY_NUMBERS, x->count, &error) &&
                    read_points(&reader, x, y, codes, &mapping, &error);
    paintwire_path *path = pwr_path_wrap(&reader.builder);
    if (is_valid)
        return path;
    pwr_release(path);
    pwr_error_prefix(&error, "%s", __func__);
    return pwr_report_if_null(NULL, &error);
}

static paintwire_status draw_path(paintwire_canvas *canvas, const char *call,
                                  const paintwire_path *path, enum pwr_style style)
{
    struct pwr_shape shape = pwr_path_shape(path, canvas);
    if (shape.kind == PWR_SHAPE_OVAL) {
        pwr_drawing_draw(canvas, style,
                         &(struct pwr_op){.type = PWR_OP_DRAW_OVAL, .rect = shape.rect}, NULL);
        return PAINTWIRE_OK;
    }
    paintwire_status status = pwr_drawing_check_length(canvas, call, shape.path);
    if (status != PAINTWIRE_OK)
        return status;
    struct pwr_op op = {.type = PWR_OP_DRAW_PATH, .path = shape.path};
    pwr_drawing_paint(canvas, style, &op);
    bool is_kept = op.paint.shader || shape.path->outline.point_count >= MIN_CACHED_POINTS;
    pwr_drawing_add(canvas, &op, is_kept ? shape.path : NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_fill_path(paintwire_canvas *canvas, const paintwire_path *path)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, path);
    return draw_path(canvas, __func__, path, PWR_STYLE_FILL);
}

paintwire_status paintwire_stroke_path(paintwire_canvas *canvas, const paintwire_path *path)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, path);
    return draw_path(canvas, __func__, path, PWR_STYLE_STROKE);
}

paintwire_status paintwire_clip_path(paintwire_canvas *canvas, const paintwire_path *path)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, path);
    return pwr_drawing_clip(canvas, __func__, with_rule(path, canvas->state.fill_rule),
                            (struct pwr_rect){0});
}
