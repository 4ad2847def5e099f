/* The calls that build a canvas's current path, and those that draw it. */
#include "client/canvas/path.h"
#include "codec/paint/model/equal.h"

#define FULL_TURN (2 * G_PI)

static guint point_count(const struct pwr_path_builder *path)
{
    return path->points ? path->points->len : 0;
}

static struct pwr_point map_finite(const struct pwr_matrix *matrix, struct pwr_point point)
{
    point = pwr_matrix_map_point(matrix, point);
    return (struct pwr_point){pwr_clampf(point.x, -FLT_MAX, FLT_MAX),
                              pwr_clampf(point.y, -FLT_MAX, FLT_MAX)};
}

static void map_points(struct pwr_path_builder *path, guint first, const struct pwr_matrix *matrix)
{
    for (guint i = first; i < point_count(path); i++) {
        struct pwr_point *point = &g_array_index(path->points, struct pwr_point, i);
        *point = map_finite(matrix, *point);
    }
}

/* Brings the path into the current units. Returns false if the transform collapses those. */
static bool update_units(paintwire_canvas *canvas)
{
    const struct pwr_matrix *current = &canvas->state.matrix;
    if (pwr_matrix_equal(&canvas->path_matrix, current))
        return true;
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(current, &inverse))
        return false;
    struct pwr_matrix change = pwr_matrix_multiply(&inverse, &canvas->path_matrix);
    map_points(&canvas->path, 0, &change);
    canvas->path.start = map_finite(&change, canvas->path.start);
    canvas->path_matrix = *current;
    return true;
}

static bool accepts(paintwire_canvas *canvas, double x, double y)
{
    return pwr_fits_float(x) && pwr_fits_float(y) && update_units(canvas);
}

static struct pwr_point point_at(double x, double y)
{
    return (struct pwr_point){(float)x, (float)y};
}

/* As in Canvas, an empty path starts at the first point of its first segment. */
static void ensure_start(paintwire_canvas *canvas, double x, double y)
{
    if (point_count(&canvas->path) == 0)
        pwr_path_move(&canvas->path, point_at(x, y));
}

paintwire_status paintwire_begin_path(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    pwr_path_builder_clear(&canvas->path);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_move_to(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    if (accepts(canvas, x, y))
        pwr_path_move(&canvas->path, point_at(x, y));
    return PAINTWIRE_OK;
}

paintwire_status paintwire_line_to(paintwire_canvas *canvas, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    if (accepts(canvas, x, y))
        (point_count(&canvas->path) ? pwr_path_line : pwr_path_move)(&canvas->path, point_at(x, y));
    return PAINTWIRE_OK;
}

paintwire_status paintwire_quad_to(paintwire_canvas *canvas, double control_x, double control_y,
                                   double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    if (accepts(canvas, control_x, control_y) && accepts(canvas, x, y)) {
        ensure_start(canvas, control_x, control_y);
        pwr_path_quad(&canvas->path, point_at(control_x, control_y), point_at(x, y));
    }
    return PAINTWIRE_OK;
}

paintwire_status paintwire_cubic_to(paintwire_canvas *canvas, double first_x, double first_y,
                                    double second_x, double second_y, double x, double y)
{
    PWR_REQUIRE_HANDLE(canvas);
    if (accepts(canvas, first_x, first_y) && accepts(canvas, second_x, second_y) &&
        accepts(canvas, x, y)) {
        ensure_start(canvas, first_x, first_y);
        pwr_path_cubic(&canvas->path, point_at(first_x, first_y), point_at(second_x, second_y),
                       point_at(x, y));
    }
    return PAINTWIRE_OK;
}

paintwire_status paintwire_close_path(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    pwr_path_close(&canvas->path);
    return PAINTWIRE_OK;
}

/* Canvas's rule: at most a full turn, in the direction that was asked for. */
static double sweep_of(double start, double end, bool counterclockwise)
{
    double sweep = counterclockwise ? start - end : end - start;
    if (sweep < 0)
        sweep = FULL_TURN - fmod(-sweep, FULL_TURN);
    return counterclockwise ? -MIN(sweep, FULL_TURN) : MIN(sweep, FULL_TURN);
}

/* Adds an arc of the unit circle, mapped by `shape`. */
static void add_arc(struct pwr_path_builder *path, const struct pwr_matrix *shape, double start,
                    double sweep)
{
    if (!path->open && point_count(path) > 0)
        pwr_path_move(path, path->start);
    guint first = point_count(path);
    pwr_path_arc(path, (struct pwr_rect){-1, -1, 1, 1},
                 (float)(fmod(start, FULL_TURN) * 180 / G_PI), (float)(sweep * 180 / G_PI));
    map_points(path, first, shape);
    if (first == 0)
        path->start = map_finite(shape, path->start);
}

paintwire_status paintwire_ellipse(paintwire_canvas *canvas, double x, double y, double radius_x,
                                   double radius_y, double rotation, double start_angle,
                                   double end_angle, bool counterclockwise)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !(radius_x < 0 || radius_y < 0), "a radius is negative");
    if (!isfinite(rotation + (end_angle - start_angle)) || !accepts(canvas, x, y) ||
        !accepts(canvas, radius_x, radius_y))
        return PAINTWIRE_OK;
    double cosine = cos(rotation);
    double sine = sin(rotation);
    struct pwr_matrix shape = {
        radius_x * cosine, radius_x * sine, -radius_y * sine, radius_y * cosine, x, y};
    add_arc(&canvas->path, &shape, start_angle, sweep_of(start_angle, end_angle, counterclockwise));
    return PAINTWIRE_OK;
}

paintwire_status paintwire_arc(paintwire_canvas *canvas, double x, double y, double radius,
                               double start_angle, double end_angle, bool counterclockwise)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !(radius < 0), "the radius is negative");
    return paintwire_ellipse(canvas, x, y, radius, radius, 0, start_angle, end_angle,
                             counterclockwise);
}

paintwire_status paintwire_round_rect(paintwire_canvas *canvas, double x, double y, double width,
                                      double height, double radius)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !(radius < 0), "the radius is negative");
    if (isnan(radius) || !accepts(canvas, x, y) || !accepts(canvas, x + width, y + height))
        return PAINTWIRE_OK;
    radius = MIN(radius, MIN(fabs(width), fabs(height)) / 2);
    double across = copysign(radius, width);
    double down = copysign(radius, height);
    double right = x + width;
    double bottom = y + height;
    /* Where each rounded corner begins, the corner itself, and where it ends. */
    const struct pwr_point corners[][3] = {
        {point_at(right - across, y), point_at(right, y), point_at(right, y + down)},
        {point_at(right, bottom - down), point_at(right, bottom), point_at(right - across, bottom)},
        {point_at(x + across, bottom), point_at(x, bottom), point_at(x, bottom - down)},
        {point_at(x, y + down), point_at(x, y), point_at(x + across, y)},
    };
    pwr_path_move(&canvas->path, corners[3][2]);
    for (int i = 0; i < (radius > 0 ? 4 : 3); i++) {
        pwr_path_line(&canvas->path, corners[i][0]);
        if (radius > 0)
            pwr_path_conic(&canvas->path, corners[i][1], corners[i][2], (float)M_SQRT1_2);
    }
    pwr_path_close(&canvas->path);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_rectangle(paintwire_canvas *canvas, double x, double y, double width,
                                     double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    return paintwire_round_rect(canvas, x, y, width, height, 0);
}

paintwire_status paintwire_add_path(paintwire_canvas *canvas, const paintwire_path *path)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, path);
    if (update_units(canvas))
        pwr_path_add(&canvas->path, &path->nonzero->outline);
    return PAINTWIRE_OK;
}

struct pwr_outline pwr_drawing_current_outline(paintwire_canvas *canvas)
{
    return update_units(canvas) ? pwr_path_builder_outline(&canvas->path, canvas->state.fill_rule)
                                : (struct pwr_outline){0};
}

paintwire_path *paintwire_copy_path(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE_OR_NULL(canvas);
    struct pwr_outline outline = pwr_drawing_current_outline(canvas);
    struct pwr_path_builder copy = {0};
    pwr_path_add(&copy, &outline);
    return pwr_path_wrap(&copy);
}

static paintwire_status draw(paintwire_canvas *canvas, const char *call, enum pwr_style style)
{
    struct pwr_path borrowed = {.outline = pwr_drawing_current_outline(canvas)};
    paintwire_status status = pwr_drawing_check_length(canvas, call, &borrowed);
    if (status != PAINTWIRE_OK || borrowed.outline.verb_count == 0)
        return status;
    /* An op with a pattern is kept as a value, which must own its path. */
    struct pwr_path *copy =
        canvas->state.styles[style].pattern ? pwr_path_create(&borrowed.outline) : NULL;
    pwr_drawing_draw(canvas, style,
                     &(struct pwr_op){.type = PWR_OP_DRAW_PATH, .path = copy ? copy : &borrowed},
                     copy);
    pwr_release(copy);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_fill(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    return draw(canvas, __func__, PWR_STYLE_FILL);
}

paintwire_status paintwire_stroke(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    return draw(canvas, __func__, PWR_STYLE_STROKE);
}

paintwire_status paintwire_clip(paintwire_canvas *canvas)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_outline outline = pwr_drawing_current_outline(canvas);
    struct pwr_path *path = pwr_path_create(&outline);
    paintwire_status status = pwr_drawing_clip(canvas, __func__, path, (struct pwr_rect){0});
    pwr_release(path);
    return status;
}
