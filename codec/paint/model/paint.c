#include "codec/paint/model/paint.h"

#include <glib.h>

#include "codec/paint/model/copy.h"

static void finish_shader(void *object)
{
    const struct pwr_shader *shader = object;
    if (shader->kind == PWR_SHADER_IMAGE)
        pwr_release(shader->image);
    else if (shader->kind == PWR_SHADER_RECORD)
        pwr_release(shader->record.link.record);
}

bool pwr_gradient_has_one_alpha(const struct pwr_gradient *gradient)
{
    for (uint32_t i = 0; i < gradient->stop_count; i++)
        if (gradient->stops[i].color.alpha != gradient->stops[0].color.alpha)
            return false;
    return true;
}

bool pwr_gradient_fills_plane(const struct pwr_shader *gradient)
{
    const struct pwr_gradient *circles = &gradient->gradient;
    /* Unless one circle lies well inside the other, they sweep only a cone. */
    bool nested = hypotf(circles->end.x - circles->start.x, circles->end.y - circles->start.y) <
                  0.99F * fabsf(circles->end_radius - circles->start_radius);
    return gradient->tile_x != PWR_TILE_DECAL && (gradient->kind != PWR_SHADER_CONICAL || nested);
}

struct pwr_shader *pwr_shader_create(const struct pwr_shader *model)
{
    size_t stops_size = pwr_shader_is_gradient(model)
                            ? model->gradient.stop_count * sizeof(struct pwr_gradient_stop)
                            : 0;
    struct pwr_shader *shader = pwr_object_create(sizeof *shader + stops_size, finish_shader);
    pwr_object_copy_fields(shader, model, sizeof *shader);
    if (stops_size)
        shader->gradient.stops = memcpy(shader + 1, model->gradient.stops, stops_size);
    else if (shader->kind == PWR_SHADER_IMAGE)
        pwr_retain(shader->image);
    else if (shader->kind == PWR_SHADER_RECORD)
        pwr_retain(shader->record.link.record);
    return shader;
}

static void finish_color_filter(void *object)
{
    const struct pwr_color_filter *filter = object;
    pwr_release(filter->inner);
}

struct pwr_color_filter *pwr_color_filter_create(const struct pwr_color_filter *model)
{
    struct pwr_color_filter *filter = pwr_object_create(sizeof *filter, finish_color_filter);
    pwr_object_copy_fields(filter, model, sizeof *filter);
    pwr_retain(filter->inner);
    return filter;
}

struct pwr_color_filter *pwr_color_filter_compose(const struct pwr_color_filter *outer,
                                                  const struct pwr_color_filter *inner)
{
    if (!outer || !inner)
        return pwr_retain(outer ? outer : inner);
    struct pwr_color_filter *step = pwr_color_filter_create(outer);
    pwr_release(step->inner);
    step->inner = pwr_color_filter_compose(outer->inner, inner);
    return step;
}

struct pwr_dash *pwr_dash_create(const float *intervals, uint32_t count, float phase)
{
    struct pwr_dash *dash = pwr_object_create(sizeof *dash + count * sizeof *intervals, NULL);
    dash->phase = phase;
    dash->count = count;
    if (count)
        memcpy(dash->intervals, intervals, count * sizeof *intervals);
    return dash;
}

float pwr_stroke_reach(const struct pwr_stroke *stroke)
{
    float join = stroke->join == PWR_JOIN_MITER ? stroke->miter_limit : 1;
    float cap = stroke->cap == PWR_CAP_SQUARE ? (float)G_SQRT2 : 1;
    return pwr_minf(stroke->width / 2 * pwr_maxf(join, cap), PWR_FAR);
}

bool pwr_blend_mode_is_unbounded(enum pwr_blend_mode mode)
{
    return pwr_blend_mode_erases(mode) && mode != PWR_BLEND_DESTINATION_OUT &&
           mode != PWR_BLEND_XOR;
}

bool pwr_blend_mode_erases(enum pwr_blend_mode mode)
{
    switch (mode) {
    case PWR_BLEND_CLEAR:
    case PWR_BLEND_SOURCE:
    case PWR_BLEND_SOURCE_IN:
    case PWR_BLEND_DESTINATION_IN:
    case PWR_BLEND_SOURCE_OUT:
    case PWR_BLEND_DESTINATION_OUT:
    case PWR_BLEND_DESTINATION_ATOP:
    case PWR_BLEND_XOR:
    case PWR_BLEND_MODULATE:
        return true;
    default:
        return false;
    }
}

static bool blend_shows_over_transparent(enum pwr_blend_mode mode)
{
    switch (mode) {
    case PWR_BLEND_CLEAR:
    case PWR_BLEND_DESTINATION:
    case PWR_BLEND_SOURCE_IN:
    case PWR_BLEND_DESTINATION_IN:
    case PWR_BLEND_DESTINATION_OUT:
    case PWR_BLEND_SOURCE_ATOP:
    case PWR_BLEND_MODULATE:
        return false;
    default:
        return true;
    }
}

static bool step_is_unbounded(const struct pwr_color_filter *step)
{
    switch (step->kind) {
    case PWR_COLOR_FILTER_MATRIX:
        return step->matrix[19] > 0;
    case PWR_COLOR_FILTER_BLEND:
        return step->blend.color.alpha > 0 && blend_shows_over_transparent(step->blend.mode);
    case PWR_COLOR_FILTER_TABLE:
        return step->table[3][0] > 0;
    default:
        return false;
    }
}

bool pwr_color_filter_is_unbounded(const struct pwr_color_filter *filter)
{
    while (filter && !step_is_unbounded(filter))
        filter = filter->inner;
    return filter != NULL;
}
