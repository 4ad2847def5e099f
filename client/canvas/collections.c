/* Many shapes that are each filled and then stroked, made of the canvas's other calls. */
#include "client/canvas/arrays.h"
#include "client/canvas/path.h"
#include "client/canvas/regions.h"
#include "codec/paint/model/bounds.h"

enum {
    MAX_RUN = 64 /* each marker is compared with all of the others in its run */
};

static bool check_styles(const paintwire_styles *styles, size_t count, struct pwr_error *error)
{
    return pwr_array_check_optional(&styles->fill_colors, "fill_colors", PWR_ARRAY_COLORS, count,
                                    error) &&
           pwr_array_check_optional(&styles->stroke_colors, "stroke_colors", PWR_ARRAY_COLORS,
                                    count, error) &&
           pwr_array_check_optional(&styles->line_widths, "line_widths", PWR_ARRAY_NUMBERS, count,
                                    error);
}

static double number_at(const paintwire_array *array, size_t index, double absent)
{
    if (array->count)
        pwr_array_read_numbers(array, index, 1, &absent);
    return absent;
}

/* As 0xRRGGBBAA. */
static uint32_t color_at(const paintwire_array *array, size_t index)
{
    uint32_t bytes = 0;
    if (array->count)
        pwr_array_read_colors(array, index, 1, &bytes);
    return GUINT32_SWAP_LE_BE(bytes);
}

/* Sets the line's width. Returns false if there is nothing to stroke. */
static bool set_line_width(paintwire_canvas *canvas, double width)
{
    return width > 0 && pwr_is_length(width) &&
           paintwire_set_line_width(canvas, width) == PAINTWIRE_OK;
}

struct marker_draw {
    paintwire_canvas *canvas;
    const paintwire_path *shape;
    const paintwire_markers *markers;
    double line_width; /* the canvas's */
    double radius;     /* how far the shape reaches from its origin, at size 1 */
    double line_reach; /* how far a line of width 1 reaches beyond that */
};

static void measure_shape(struct marker_draw *draw)
{
    const struct pwr_stroke *stroke = &draw->canvas->state.stroke;
    struct pwr_shape shape = pwr_path_shape(draw->shape, draw->canvas);
    struct pwr_rect box = pwr_shape_bounds(&shape);
    bool is_circle = shape.kind == PWR_SHAPE_OVAL;
    double corner = stroke->join == PWR_JOIN_MITER ? MAX(stroke->miter_limit, G_SQRT2) : G_SQRT2;
    draw->radius =
        is_circle ? box.right : hypotf(MAX(-box.left, box.right), MAX(-box.top, box.bottom));
    draw->line_reach = (is_circle ? 1 : corner) / 2;
}

/* True if the picture is the same when all fills come before all strokes. */
static bool is_one_run(const paintwire_markers *markers)
{
    const paintwire_styles *styles = &markers->styles;
    const paintwire_array *fills = &styles->fill_colors;
    const paintwire_array *strokes = &styles->stroke_colors;
    if (strokes->count == 0)
        return true;
    bool has_one_color =
        fills->count == 1 && strokes->count == 1 && color_at(fills, 0) == color_at(strokes, 0);
    return markers->sizes.count <= 1 && styles->line_widths.count <= 1 &&
           (fills->count == 0 || has_one_color);
}

/* Where a marker lies, in the units of its shape. Screen units are taken at a zoom of 1. */
static struct pwr_point place_of(const struct marker_draw *draw, size_t index)
{
    const paintwire_markers *markers = draw->markers;
    struct pwr_point place = {(float)number_at(&markers->x, index, 0),
                              (float)number_at(&markers->y, index, 0)};
    return markers->units == PAINTWIRE_UNITS_SCREEN
               ? pwr_matrix_map_point(&draw->canvas->state.matrix, place)
               : place;
}

/* How many markers from `first` on have one size and one width, and do not touch each other. */
static size_t measure_run(const struct marker_draw *draw, size_t first)
{
    const paintwire_markers *markers = draw->markers;
    const paintwire_array *widths = &markers->styles.line_widths;
    double size = number_at(&markers->sizes, first, 1);
    double width = number_at(widths, first, draw->line_width);
    double apart = 2 * (draw->radius * size + draw->line_reach * width);
    struct pwr_point places[MAX_RUN];
    size_t count = 0;
    for (; count < MIN(MAX_RUN, markers->x.count - first); count++) {
        places[count] = place_of(draw, first + count);
        bool ends = number_at(&markers->sizes, first + count, 1) != size ||
                    number_at(widths, first + count, draw->line_width) != width;
        for (size_t other = 0; other < count && !ends; other++) {
            double across = places[other].x - places[count].x;
            double down = places[other].y - places[count].y;
            ends = across * across + down * down < apart * apart;
        }
        if (ends)
            break;
    }
    return MAX(count, 1);
}

/* Takes one colour for all as the style, which spares each instance its own. */
static paintwire_array slice_colors(paintwire_canvas *canvas, const paintwire_array *colors,
                                    size_t first, size_t count)
{
    paintwire_set_fill_color(canvas, color_at(colors, first));
    paintwire_set_stroke_color(canvas, color_at(colors, first));
    return colors->count > 1 ? pwr_array_slice(colors, first, count) : (paintwire_array){0};
}

static paintwire_status draw_run(const struct marker_draw *draw, size_t first, size_t count)
{
    paintwire_canvas *canvas = draw->canvas;
    const paintwire_markers *markers = draw->markers;
    const paintwire_styles *styles = &markers->styles;
    paintwire_instances run = {.x = pwr_array_slice(&markers->x, first, count),
                               .y = pwr_array_slice(&markers->y, first, count),
                               .sizes = pwr_array_slice(&markers->sizes, first, count),
                               .units = markers->units,
                               .ids = pwr_array_slice(&markers->ids, first, count),
                               .tooltips = markers->tooltips ? markers->tooltips + first : NULL};
    paintwire_status status = PAINTWIRE_OK;
    if (styles->fill_colors.count) {
        run.colors = slice_colors(canvas, &styles->fill_colors, first, count);
        status = paintwire_fill_instances(canvas, draw->shape, &run);
        run.ids = (paintwire_array){0}; /* the fill is the region */
        run.tooltips = NULL;
    }
    double width = number_at(&styles->line_widths, first, draw->line_width);
    if (!canvas->state.stroke.screen_units) /* an instance's size would scale its line */
        width /= number_at(&markers->sizes, first, 1);
    if (status != PAINTWIRE_OK || !styles->stroke_colors.count || !set_line_width(canvas, width))
        return status;
    run.colors = slice_colors(canvas, &styles->stroke_colors, first, count);
    return paintwire_stroke_instances(canvas, draw->shape, &run);
}

paintwire_status paintwire_draw_markers(paintwire_canvas *canvas, const paintwire_path *shape,
                                        const paintwire_markers *markers)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, shape);
    PWR_DRAWING_REQUIRE(canvas, markers, "the markers are NULL");
    struct pwr_error error = {0};
    size_t total = markers->x.count;
    if (!pwr_array_check(&markers->x, "x", PWR_ARRAY_NUMBERS, total, &error) ||
        !pwr_array_check(&markers->y, "y", PWR_ARRAY_NUMBERS, total, &error) ||
        !pwr_array_check_optional(&markers->sizes, "sizes", PWR_ARRAY_NUMBERS, total, &error) ||
        !check_styles(&markers->styles, total, &error) ||
        !pwr_regions_check(canvas, &markers->ids, markers->tooltips, total, &error))
        return pwr_drawing_report(canvas, __func__, &error);

    struct marker_draw draw = {canvas, shape, markers, .line_width = canvas->state.stroke.width};
    measure_shape(&draw);
    bool is_whole = is_one_run(markers);
    paintwire_status status = paintwire_save(canvas);
    if (status != PAINTWIRE_OK)
        return status;
    for (size_t first = 0, count; first < total && status == PAINTWIRE_OK; first += count) {
        count = is_whole ? total : measure_run(&draw, first);
        status = draw_run(&draw, first, count);
    }
    paintwire_restore(canvas);
    return status;
}

/* Where the path `index` starts, or after the last path, where that one ends. */
static double start_of(const paintwire_paths *paths, size_t index)
{
    return index < paths->starts.count ? number_at(&paths->starts, index, 0)
                                       : (double)paths->x.count;
}

static bool check_paths(const paintwire_paths *paths, struct pwr_error *error)
{
    size_t count = paths->starts.count;
    if (!pwr_array_check(&paths->x, "x", PWR_ARRAY_NUMBERS, paths->x.count, error) ||
        !pwr_array_check(&paths->y, "y", PWR_ARRAY_NUMBERS, paths->x.count, error) ||
        !pwr_array_check(&paths->starts, "starts", PWR_ARRAY_NUMBERS, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(start_of(paths, i) >= 0 && start_of(paths, i) <= start_of(paths, i + 1)))
            return pwr_fail(error, PWR_ERROR_ARGUMENT,
                            "starts must rise from 0 to at most %zu, but element %zu is %g",
                            paths->x.count, i, start_of(paths, i));
    return check_styles(&paths->styles, count, error);
}

static paintwire_path *create_path(const paintwire_paths *paths, size_t index)
{
    size_t first = (size_t)start_of(paths, index);
    size_t count = (size_t)start_of(paths, index + 1) - first;
    paintwire_array x = pwr_array_slice(&paths->x, first, count);
    paintwire_array y = pwr_array_slice(&paths->y, first, count);
    return paintwire_path_create(&x, &y, paths->codes ? paths->codes + first : NULL, NULL);
}

static paintwire_status draw_styled(paintwire_canvas *canvas, const paintwire_path *path,
                                    const paintwire_styles *styles, size_t index)
{
    uint32_t fill = color_at(&styles->fill_colors, index);
    uint32_t stroke = color_at(&styles->stroke_colors, index);
    paintwire_set_fill_color(canvas, fill);
    paintwire_set_stroke_color(canvas, stroke);
    paintwire_status status = fill & 0xFF ? paintwire_fill_path(canvas, path) : PAINTWIRE_OK;
    double width = number_at(&styles->line_widths, index, canvas->state.stroke.width);
    if (status == PAINTWIRE_OK && stroke & 0xFF && set_line_width(canvas, width))
        status = paintwire_stroke_path(canvas, path);
    return status;
}

paintwire_status paintwire_draw_paths(paintwire_canvas *canvas, const paintwire_paths *paths)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, paths, "the paths are NULL");
    struct pwr_error error = {0};
    if (!check_paths(paths, &error))
        return pwr_drawing_report(canvas, __func__, &error);

    /* All are read before any is drawn, since a wrong code must change nothing. */
    g_autoptr(GPtrArray) created =
        g_ptr_array_new_with_free_func((GDestroyNotify)paintwire_path_release);
    for (size_t i = 0; i < paths->starts.count; i++) {
        paintwire_path *path = create_path(paths, i);
        if (!path) {
            pwr_fail(&error, PWR_ERROR_ARGUMENT, "path %zu: %s", i, paintwire_error_message());
            return pwr_drawing_report(canvas, __func__, &error);
        }
        g_ptr_array_add(created, path);
    }
    paintwire_status status = paintwire_save(canvas);
    if (status != PAINTWIRE_OK)
        return status;
    for (size_t i = 0; i < created->len && status == PAINTWIRE_OK; i++)
        status = draw_styled(canvas, created->pdata[i], &paths->styles, i);
    paintwire_restore(canvas);
    return status;
}
