#include "codec/paint/model/inner_rect.h"

static float round_up(double value)
{
    float rounded = (float)fmin(fmax(value, -PWR_FAR), PWR_FAR);
    return rounded < value ? nextafterf(rounded, INFINITY) : rounded;
}

struct pwr_rect pwr_shape_inner_rect(const struct pwr_shape *shape, const struct pwr_matrix *outer,
                                     const struct pwr_matrix *inner)
{
    if (shape->kind == PWR_SHAPE_EVERYTHING)
        return PWR_RECT_EVERYTHING;
    if (shape->kind != PWR_SHAPE_RECT)
        return PWR_RECT_NOTHING;
    struct pwr_matrix matrix = pwr_matrix_multiply(outer, inner);
    if (!pwr_matrix_is_upright(&matrix))
        return PWR_RECT_NOTHING;
    double x0 = matrix.a * shape->rect.left + matrix.e;
    double x1 = matrix.a * shape->rect.right + matrix.e;
    double y0 = matrix.d * shape->rect.top + matrix.f;
    double y1 = matrix.d * shape->rect.bottom + matrix.f;
    return (struct pwr_rect){round_up(fmin(x0, x1)), round_up(fmin(y0, y1)),
                             -round_up(-fmax(x0, x1)), -round_up(-fmax(y0, y1))};
}

struct pwr_rect pwr_clip_inner_rect(struct pwr_rect rect, const struct pwr_clip *clip,
                                    const struct pwr_matrix *matrix)
{
    for (; clip && !pwr_rect_is_empty(rect); clip = clip->parent) {
        if (clip->difference)
            return PWR_RECT_NOTHING;
        rect = pwr_rect_intersect(rect, pwr_shape_inner_rect(&clip->shape, matrix, clip->matrix));
    }
    return rect;
}

bool pwr_draw_is_opaque_fill(const struct pwr_draw *draw)
{
    const struct pwr_paint *paint = draw->paint;
    return draw->kind == PWR_DRAW_SHAPE && paint->color.alpha == 1 &&
           paint->style == PWR_STYLE_FILL && !paint->shader && !paint->color_filter &&
           paint->mask_blur.sigma == 0 &&
           (paint->blend_mode == PWR_BLEND_SOURCE_OVER || paint->blend_mode == PWR_BLEND_SOURCE);
}
