/* Rects, circles and lines: the draws that need no path. */
#include "client/canvas/canvas.h"

/* True if nothing drawn before this op can show after it, so that the canvas need not keep it. */
static bool hides_all(const paintwire_canvas *canvas, const struct pwr_op *op)
{
    const struct pwr_drawing_state *state = &canvas->state;
    const struct pwr_paint *paint = &op->paint;
    bool replaces = paint->blend_mode == PWR_BLEND_CLEAR ||
                    (pwr_paint_is_flat(paint) && paint->color.alpha == 1);
    if (!replaces || state->clip || canvas->open_groups || paint->mask_blur.sigma > 0 ||
        !pwr_zoom_range_is_all(state->zooms) || !pwr_matrix_is_upright(&state->matrix))
        return false;
    struct pwr_point from =
        pwr_matrix_map_point(&state->matrix, (struct pwr_point){op->rect.left, op->rect.top});
    struct pwr_point to =
        pwr_matrix_map_point(&state->matrix, (struct pwr_point){op->rect.right, op->rect.bottom});
    return pwr_rect_contains(pwr_rect_sorted((struct pwr_rect){from.x, from.y, to.x, to.y}),
                             (struct pwr_rect){0, 0, canvas->layer.width, canvas->layer.height});
}

paintwire_status paintwire_fill_rect(paintwire_canvas *canvas, double x, double y, double width,
                                     double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_op op;
    if (!pwr_rect_from_size(x, y, width, height, &op.rect))
        return PAINTWIRE_OK;
    op.type = PWR_OP_DRAW_RECT;
    pwr_drawing_paint(canvas, PWR_STYLE_FILL, &op);
    if (hides_all(canvas, &op))
        paintwire_clear(canvas);
    pwr_drawing_add(canvas, &op, NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_clear_rect(paintwire_canvas *canvas, double x, double y, double width,
                                      double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_op op = {.type = PWR_OP_DRAW_RECT, .paint = PWR_PAINT_DEFAULT};
    op.paint.blend_mode = PWR_BLEND_CLEAR;
    if (!pwr_rect_from_size(x, y, width, height, &op.rect))
        return PAINTWIRE_OK;
    if (hides_all(canvas, &op))
        return paintwire_clear(canvas);
    pwr_drawing_add(canvas, &op, NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_stroke_rect(paintwire_canvas *canvas, double x, double y, double width,
                                       double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_op op;
    op.type = PWR_OP_DRAW_RECT;
    if (pwr_rect_from_size(x, y, width, height, &op.rect))
        pwr_drawing_draw(canvas, PWR_STYLE_STROKE, &op, NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_clip_rect(paintwire_canvas *canvas, double x, double y, double width,
                                     double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_rect rect;
    PWR_DRAWING_REQUIRE(canvas, pwr_rect_from_size(x, y, width, height, &rect),
                        "the rect is not finite");
    return pwr_drawing_clip(canvas, __func__, NULL, rect);
}

paintwire_status paintwire_fill_round_rect(paintwire_canvas *canvas, double x, double y,
                                           double width, double height, double radius)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !(radius < 0), "the radius is negative");
    struct pwr_rect rect;
    if (!pwr_fits_float(radius) || !pwr_rect_from_size(x, y, width, height, &rect))
        return PAINTWIRE_OK;
    struct pwr_point corner = {(float)radius, (float)radius};
    struct pwr_op op;
    op.type = PWR_OP_DRAW_RRECT;
    op.rrect = pwr_rrect_make(rect, (struct pwr_point[]){corner, corner, corner, corner});
    pwr_drawing_draw(canvas, PWR_STYLE_FILL, &op, NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_fill_circle(paintwire_canvas *canvas, double x, double y, double radius)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE(canvas, !(radius < 0), "the radius is negative");
    struct pwr_op op;
    op.type = PWR_OP_DRAW_OVAL;
    if (pwr_rect_from_size(x - radius, y - radius, 2 * radius, 2 * radius, &op.rect))
        pwr_drawing_draw(canvas, PWR_STYLE_FILL, &op, NULL);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_stroke_line(paintwire_canvas *canvas, double from_x, double from_y,
                                       double to_x, double to_y)
{
    PWR_REQUIRE_HANDLE(canvas);
    struct pwr_op op;
    op.type = PWR_OP_DRAW_LINE;
    op.line[0] = (struct pwr_point){(float)from_x, (float)from_y};
    op.line[1] = (struct pwr_point){(float)to_x, (float)to_y};
    if (pwr_fits_float(from_x) && pwr_fits_float(from_y) && pwr_fits_float(to_x) &&
        pwr_fits_float(to_y))
        pwr_drawing_draw(canvas, PWR_STYLE_STROKE, &op, NULL);
    return PAINTWIRE_OK;
}
