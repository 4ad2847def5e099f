#include "codec/paint/model/bounds.h"

struct pwr_rect pwr_bounds_intersect(struct pwr_rect a, struct pwr_rect b)
{
    struct pwr_rect both = pwr_rect_intersect(a, b);
    return pwr_bounds_are_nothing(both) ? PWR_RECT_NOTHING : both;
}

struct pwr_rect pwr_bounds_outset(struct pwr_rect bounds, double x, double y)
{
    if (x == 0 && y == 0)
        return bounds;
    return pwr_rect_join(pwr_matrix_map_bounds(&(struct pwr_matrix){1, 0, 0, 1, -x, -y}, bounds),
                         pwr_matrix_map_bounds(&(struct pwr_matrix){1, 0, 0, 1, x, y}, bounds));
}

struct pwr_rect pwr_bounds_map(const struct pwr_matrix *matrix, struct pwr_rect bounds)
{
    if (pwr_rect_contains(bounds, PWR_RECT_EVERYTHING))
        return PWR_RECT_EVERYTHING;
    return pwr_matrix_map_bounds(matrix, bounds);
}

struct pwr_rect pwr_bounds_clamp(struct pwr_rect bounds, struct pwr_rect clip)
{
    if (pwr_bounds_are_nothing(bounds) || pwr_bounds_are_nothing(clip))
        return PWR_RECT_NOTHING;
    return (struct pwr_rect){pwr_clampf(bounds.left, clip.left, clip.right),
                             pwr_clampf(bounds.top, clip.top, clip.bottom),
                             pwr_clampf(bounds.right, clip.left, clip.right),
                             pwr_clampf(bounds.bottom, clip.top, clip.bottom)};
}

double pwr_bounds_radius(struct pwr_rect bounds)
{
    return pwr_maxf(pwr_maxf(-bounds.left, bounds.right), pwr_maxf(-bounds.top, bounds.bottom));
}

struct pwr_rect pwr_bounds_of_shape(const struct pwr_shape *shape, const struct pwr_paint *paint)
{
    if (pwr_shape_is_unbounded(shape))
        return PWR_RECT_EVERYTHING;
    if (paint->style == PWR_STYLE_FILL || paint->stroke.screen_units)
        return pwr_shape_bounds(shape);

    /* Only a path has corners whose miters reach further along an axis than its sides do. */
    struct pwr_stroke stroke = paint->stroke;
    if (shape->kind != PWR_SHAPE_PATH)
        stroke.join = PWR_JOIN_BEVEL;
    float reach = pwr_stroke_reach(&stroke);
    return pwr_bounds_outset(pwr_shape_bounds(shape), reach, reach);
}

static struct pwr_rect text_bounds(const struct pwr_draw *draw)
{
    struct pwr_matrix to_origin = {1, 0, 0, 1, draw->text.origin.x, draw->text.origin.y};
    const struct pwr_stroke *stroke = &draw->paint->stroke;
    float reach =
        draw->paint->style == PWR_STYLE_FILL || stroke->screen_units ? 0 : pwr_stroke_reach(stroke);
    return pwr_bounds_map(&to_origin, pwr_bounds_outset(draw->text.blob->bounds, reach, reach));
}

static struct pwr_rect layer_bounds(const struct pwr_draw *draw)
{
    const struct pwr_layer_draw *layer = draw->layer;
    if (layer->backdrop || pwr_blend_mode_is_unbounded(draw->paint->blend_mode) ||
        pwr_color_filter_is_unbounded(draw->paint->color_filter))
        return PWR_RECT_EVERYTHING;

    struct pwr_rect content = layer->list.bounds;
    if (layer->bounded) {
        struct pwr_rect cut = pwr_bounds_map(draw->matrix, layer->bounds);
        content = layer->list.outset ? pwr_bounds_clamp(content, cut)
                                     : pwr_bounds_intersect(content, cut);
    }
    if (!layer->filter)
        return content;
    /* A filter can enlarge the outset, or crop away the bounds and leave what lies beside them. */
    if (layer->list.outset)
        content =
            layer->bounded ? pwr_bounds_map(draw->matrix, layer->bounds) : PWR_RECT_EVERYTHING;
    struct pwr_matrix inverse;
    pwr_matrix_invert(draw->matrix, &inverse);
    return pwr_bounds_map(
        draw->matrix, pwr_image_filter_bounds(layer->filter, pwr_bounds_map(&inverse, content)));
}

static struct pwr_rect leaf_bounds(const struct pwr_draw *draw)
{
    struct pwr_rect bounds;
    switch (draw->kind) {
    case PWR_DRAW_IMAGE:
        bounds = draw->image->destination;
        break;
    case PWR_DRAW_TEXT:
        bounds = text_bounds(draw);
        break;
    case PWR_DRAW_VERTICES:
        bounds = pwr_points_bounds(draw->vertices->positions, draw->vertices->vertex_count);
        break;
    default:
        bounds = pwr_bounds_of_shape(&draw->shape, draw->paint);
    }
    bounds = pwr_bounds_map(draw->matrix, bounds);

    /* A mask blur is round on the device, however the matrix stretches. */
    double sigma = draw->paint->mask_blur.sigma;
    double reach = sigma > 0 ? PWR_BLUR_REACH * sigma * pwr_matrix_largest_scale(draw->matrix) : 0;
    return pwr_bounds_outset(bounds, reach, reach);
}

void pwr_draw_set_bounds(struct pwr_draw *draw, struct pwr_rect bounds, double outset)
{
    bool fits = outset <= UINT16_MAX;
    draw->bounds = fits || pwr_bounds_are_nothing(bounds) ? bounds : PWR_RECT_EVERYTHING;
    draw->outset = outset > 0 ? (uint16_t)ceil(fmin(outset, UINT16_MAX)) : 0;
}

static void measure_pinned(struct pwr_draw *draw)
{
    const struct pwr_draw_list *list = &draw->pinned->list;
    const struct pwr_pin *pin = &draw->pinned->pin;
    struct pwr_matrix to_point =
        pwr_matrix_multiply(draw->matrix, &(struct pwr_matrix){1, 0, 0, 1, pin->x, pin->y});
    /* The point is moved to the nearest pixel. */
    pwr_draw_set_bounds(draw,
                        list->count ? pwr_matrix_map_bounds(&to_point, (struct pwr_rect){0})
                                    : PWR_RECT_NOTHING,
                        pwr_bounds_radius(list->bounds) + list->outset + 1);
}

void pwr_draw_measure(struct pwr_draw *draw)
{
    if (draw->kind == PWR_DRAW_PINNED)
        measure_pinned(draw);
    else if (draw->kind == PWR_DRAW_LAYER)
        pwr_draw_set_bounds(draw, layer_bounds(draw), draw->layer->list.outset);
    else if (draw->kind == PWR_DRAW_RECORD)
        pwr_draw_set_bounds(draw, pwr_bounds_map(draw->matrix, draw->record->list.bounds),
                            draw->record->list.outset);
    else if (draw->kind == PWR_DRAW_DENSITY)
        pwr_draw_set_bounds(draw, pwr_density_bounds(draw->density, draw->matrix),
                            draw->density->point_size / 2.0);
    else if (draw->kind == PWR_DRAW_SERIES)
        pwr_draw_set_bounds(draw, pwr_series_bounds(&draw->series, 0, draw->matrix),
                            pwr_paint_outset(draw->paint));
    else
        pwr_draw_set_bounds(draw, leaf_bounds(draw), pwr_paint_outset(draw->paint));
}
