/* Gradients, and patterns of images and canvases. */
#include "client/canvas/image.h"

G_STATIC_ASSERT((int)PAINTWIRE_EXTEND_NONE == PWR_TILE_DECAL);

static void finish_pattern(void *object)
{
    paintwire_pattern *pattern = object;
    for (size_t i = 0; i < G_N_ELEMENTS(pattern->shaders); i++)
        pwr_release(pattern->shaders[i]);
    pwr_release(pattern->cell);
}

void paintwire_pattern_release(paintwire_pattern *pattern)
{
    pwr_release(pattern);
}

static paintwire_pattern *create(const char *call, struct pwr_shader *model,
                                 paintwire_extend extend)
{
    if ((unsigned)extend > PAINTWIRE_EXTEND_NONE)
        return pwr_report_misuse(NULL, call, "%d is not a valid extend", (int)extend), NULL;
    model->tile_x = model->tile_y = (enum pwr_tile_mode)extend;
    paintwire_pattern *pattern = pwr_object_create(sizeof *pattern, finish_pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(pattern->shaders); i++) {
        bool is_image = model->kind == PWR_SHADER_IMAGE;
        model->sampling =
            is_image ? pwr_sampling_for(i) : (struct pwr_sampling){.filter = PWR_TEXEL_LINEAR};
        pattern->shaders[i] =
            is_image || i == 0 ? pwr_shader_create(model) : pwr_retain(pattern->shaders[0]);
    }
    return pattern;
}

static bool is_finite_gradient(const struct pwr_gradient *gradient)
{
    return isfinite(gradient->start.x) && isfinite(gradient->start.y) &&
           isfinite(gradient->end.x) && isfinite(gradient->end.y) &&
           pwr_is_length(gradient->start_radius) && pwr_is_length(gradient->end_radius);
}

static paintwire_pattern *create_gradient(const char *call, struct pwr_shader *model,
                                          const paintwire_color_stop *stops, size_t count,
                                          paintwire_extend extend)
{
    if (!is_finite_gradient(&model->gradient))
        return pwr_report_misuse(NULL, call, "a number is not finite, or a radius is negative"),
               NULL;
    if (!stops || count == 0 || count > pwr_default_limits.gradient_stops)
        return pwr_report_misuse(NULL, call, "a gradient has from 1 to %" G_GUINT64_FORMAT " stops",
                                 pwr_default_limits.gradient_stops),
               NULL;
    g_autofree struct pwr_gradient_stop *own = g_new(struct pwr_gradient_stop, count);
    for (size_t i = 0; i < count; i++) {
        double least = i > 0 ? stops[i - 1].offset : 0;
        if (!(stops[i].offset >= least && stops[i].offset <= 1))
            return pwr_report_misuse(NULL, call, "stop %zu is at %g, but must be from %g to 1", i,
                                     stops[i].offset, least),
                   NULL;
        own[i] =
            (struct pwr_gradient_stop){(float)stops[i].offset, pwr_color_from_hex(stops[i].color)};
    }
    model->gradient.stops = own;
    model->gradient.stop_count = count;
    return create(call, model, extend);
}

paintwire_pattern *paintwire_linear_gradient(double from_x, double from_y, double to_x, double to_y,
                                             const paintwire_color_stop *stops, size_t count,
                                             paintwire_extend extend)
{
    struct pwr_shader model = {
        .kind = PWR_SHADER_LINEAR,
        .matrix = PWR_MATRIX_IDENTITY,
        .gradient = {.start = {(float)from_x, (float)from_y}, .end = {(float)to_x, (float)to_y}},
    };
    return create_gradient(__func__, &model, stops, count, extend);
}

paintwire_pattern *paintwire_radial_gradient(double from_x, double from_y, double from_radius,
                                             double to_x, double to_y, double to_radius,
                                             const paintwire_color_stop *stops, size_t count,
                                             paintwire_extend extend)
{
    bool is_plain = from_x == to_x && from_y == to_y && from_radius == 0;
    struct pwr_shader model = {
        .kind = is_plain ? PWR_SHADER_RADIAL : PWR_SHADER_CONICAL,
        .matrix = PWR_MATRIX_IDENTITY,
        .gradient = {.start = {(float)from_x, (float)from_y},
                     .end = {(float)to_x, (float)to_y},
                     .start_radius = (float)from_radius,
                     .end_radius = (float)to_radius},
    };
    return create_gradient(__func__, &model, stops, count, extend);
}

paintwire_pattern *paintwire_conic_gradient(double x, double y, double angle,
                                            const paintwire_color_stop *stops, size_t count)
{
    PWR_REQUIRE_OR_NULL(isfinite(x + y + angle), "a number is not finite");
    struct pwr_shader model = {
        .kind = PWR_SHADER_SWEEP,
        .matrix = {cos(angle), sin(angle), -sin(angle), cos(angle), x, y},
        .gradient.end_angle = 360,
    };
    return create_gradient(__func__, &model, stops, count, PAINTWIRE_EXTEND_PAD);
}

paintwire_pattern *paintwire_image_pattern(const paintwire_image *image, paintwire_extend extend,
                                           const paintwire_matrix *matrix)
{
    PWR_REQUIRE_HANDLE_OR_NULL(image);
    struct pwr_shader model = {.kind = PWR_SHADER_IMAGE, .image = pwr_image_unwrap(image)};
    PWR_REQUIRE_OR_NULL(pwr_matrix_import(matrix, &model.matrix), "the matrix is not finite");
    return create(__func__, &model, extend);
}

paintwire_pattern *paintwire_canvas_pattern(paintwire_canvas *canvas, paintwire_extend extend,
                                            const paintwire_matrix *matrix)
{
    PWR_REQUIRE_HANDLE_OR_NULL(canvas);
    struct pwr_shader model = {.kind = PWR_SHADER_RECORD,
                               .record.cell = {0, 0, canvas->layer.width, canvas->layer.height}};
    PWR_REQUIRE_OR_NULL(pwr_matrix_import(matrix, &model.matrix), "the matrix is not finite");
    PWR_REQUIRE_OR_NULL(!pwr_rect_is_empty(model.record.cell), "the canvas has no area");
    PWR_REQUIRE_OR_NULL(!canvas->open_groups, "the canvas has a group open");
    paintwire_pattern *pattern = create(__func__, &model, extend);
    if (!pattern)
        return NULL;
    pattern->cell = pwr_drawing_snapshot(canvas);
    if (pwr_drawing_can_nest(canvas, pattern->cell))
        return pattern;
    pwr_release(pattern);
    return pwr_report_misuse(NULL, __func__, "copies of canvases nest too deeply"), NULL;
}
