#include "raster/prepare/shapes/shape.h"

#include "raster/prepare/shapes/analytic.h"
#include "raster/prepare/shapes/outline.h"

static void cover_rect(struct pwr_blitter *blitter, struct pwr_box box, bool antialias)
{
    pwr_cover_box(blitter, antialias ? box : pwr_box_of_pixels(pwr_box_round(box)));
}

static bool fill_ring(struct pwr_blitter *blitter, const struct pwr_rrect ring[2],
                      const struct pwr_matrix *matrix)
{
    struct pwr_round_box rounds[2];
    for (int i = 0; i < 2; i++)
        if (!pwr_round_box_of(&(struct pwr_shape){PWR_SHAPE_RRECT, .rrect = &ring[i]}, matrix,
                              &rounds[i]))
            return false;
    if (!pwr_box_contains(rounds[0].box, rounds[1].box))
        return false;
    pwr_cover_round_box(blitter, &rounds[0], &rounds[1]);
    return true;
}

static bool fill_by_formula(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                            const struct pwr_matrix *matrix, bool antialias)
{
    if (shape->kind == PWR_SHAPE_RECT && pwr_matrix_keeps_rects(matrix)) {
        cover_rect(blitter, pwr_box_map(matrix, pwr_box_of(shape->rect)), antialias);
        return true;
    }
    if (antialias && shape->kind == PWR_SHAPE_RING)
        return fill_ring(blitter, shape->rrect, matrix);
    struct pwr_round_box round;
    if (!antialias || shape->kind == PWR_SHAPE_PATH || !pwr_round_box_of(shape, matrix, &round))
        return false;
    double radius = round.radii[0];
    if (shape->kind == PWR_SHAPE_OVAL && radius <= PWR_MAX_CIRCLE_RADIUS)
        pwr_cover_circle(blitter, (pwr_vector){round.box.left + radius, round.box.top + radius},
                         radius);
    else
        pwr_cover_round_box(blitter, &round, NULL);
    return true;
}

/* A horizontal or vertical line without round caps is a rect. */
static bool stroke_line(struct pwr_blitter *blitter, const struct pwr_point line[2],
                        const struct pwr_matrix *matrix, const struct pwr_shape_style *style)
{
    bool level = line[0].y == line[1].y;
    if (level == (line[0].x == line[1].x) || style->stroke.cap == PWR_CAP_ROUND ||
        !pwr_matrix_keeps_rects(matrix))
        return false;
    double half = style->stroke.width / 2.0;
    double cap = style->stroke.cap == PWR_CAP_SQUARE ? half : 0;
    struct pwr_box box =
        pwr_box_include(pwr_box_at(pwr_vector_of(line[0])), pwr_vector_of(line[1]));
    cover_rect(blitter,
               pwr_box_map(matrix, pwr_box_outset(box, level ? cap : half, level ? half : cap)),
               style->antialias);
    return true;
}

/* The stroke of a round box is a ring, unless a sharp corner is bevelled. */
static bool stroke_round_box(struct pwr_blitter *blitter, const struct pwr_round_box *round,
                             double half, const struct pwr_shape_style *style)
{
    struct pwr_round_box outer = {.box = pwr_box_outset(round->box, half, half)};
    struct pwr_round_box inner = {.box = pwr_box_outset(round->box, -half, -half)};
    bool mitered = style->stroke.join == PWR_JOIN_MITER && style->stroke.miter_limit >= M_SQRT2;
    for (int i = 0; i < 4; i++) {
        bool sharp = round->radii[i] == 0 && style->stroke.join != PWR_JOIN_ROUND;
        if (sharp && !mitered)
            return false;
        outer.radii[i] = sharp ? 0 : round->radii[i] + half;
        inner.radii[i] = MAX(round->radii[i] - half, 0);
    }
    bool hollow = style->style == PWR_STYLE_STROKE && inner.box.left < inner.box.right &&
                  inner.box.top < inner.box.bottom;
    pwr_cover_round_box(blitter, &outer, hollow ? &inner : NULL);
    return true;
}

static bool stroke_by_formula(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                              const struct pwr_matrix *matrix, const struct pwr_shape_style *style)
{
    if (shape->kind == PWR_SHAPE_PATH || style->stroke.dash)
        return false;
    pwr_vector scales = pwr_matrix_axis_scales(matrix);
    double width = style->stroke.width * scales[X];
    if (shape->kind == PWR_SHAPE_LINE)
        return MIN(width, style->stroke.width * scales[Y]) >= 1 &&
               stroke_line(blitter, shape->line, matrix, style);

    bool thin = shape->kind == PWR_SHAPE_RECT ? width == 0 : width <= 1;
    struct pwr_round_box round;
    return style->antialias && !thin && width < 4096 &&
           fabs(style->stroke.width * scales[Y] - width) < 0.01 &&
           pwr_round_box_of(shape, matrix, &round) && round.box.left < round.box.right &&
           round.box.top < round.box.bottom && stroke_round_box(blitter, &round, width / 2, style);
}

/*
 * The shape is stroked after it has been mapped to CSS pixels. If the stroke is solid and that map
 * keeps angles, another width gives the same, and keeps the formulas.
 */
static void stroke_in_screen_units(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                                   const struct pwr_matrix *matrix, struct pwr_shape_style style)
{
    const struct pwr_screen *screen = &blitter->canvas->screen;
    struct pwr_matrix to_screen;
    if (!pwr_matrix_invert(&screen->to_canvas, &to_screen))
        return;
    to_screen = pwr_matrix_multiply(&to_screen, matrix);
    to_screen.e = to_screen.f = 0;
    style.stroke.screen_units = false;
    if (!style.stroke.dash && pwr_matrix_keeps_angles(&to_screen)) {
        style.stroke.width =
            (float)fmin(style.stroke.width / pwr_matrix_largest_scale(&to_screen), PWR_FAR);
        pwr_cover_shape(blitter, shape, matrix, &style);
        return;
    }
    if (style.placement)
        to_screen = pwr_matrix_multiply(&to_screen, style.placement);
    style.placement = &to_screen;
    struct pwr_matrix to_canvas = pwr_screen_matrix_at(screen, (pwr_vector){matrix->e, matrix->f});
    pwr_cover_outline(blitter, shape, &to_canvas, &style);
}

void pwr_cover_shape(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                     const struct pwr_matrix *matrix, const struct pwr_shape_style *style)
{
    struct pwr_shape_style settled;
    bool is_line = shape->kind == PWR_SHAPE_LINE;
    if (is_line || (style->style == PWR_STYLE_STROKE_AND_FILL && style->stroke.width == 0)) {
        settled = *style;
        settled.style = is_line ? PWR_STYLE_STROKE : PWR_STYLE_FILL;
        style = &settled;
    }

    if (shape->kind == PWR_SHAPE_EVERYTHING)
        pwr_blit_all(blitter);
    else if (style->style != PWR_STYLE_FILL && style->stroke.screen_units)
        stroke_in_screen_units(blitter, shape, matrix, *style);
    else if (style->style == PWR_STYLE_FILL
                 ? !fill_by_formula(blitter, shape, matrix, style->antialias)
                 : !stroke_by_formula(blitter, shape, matrix, style))
        pwr_cover_outline(blitter, shape, matrix, style);
}
