#include "raster/prepare/bleed.h"

#include "raster/prepare/canvas/tile_params.h"

/* In the record's units. An edge this near the frame lies on it, but for rounding. */
#define TOLERANCE 1e-3

/* The box, in the units that `matrix` maps from. No frame, unless it is still a rect there. */
static struct pwr_box unmap(const struct pwr_matrix *matrix, const struct pwr_matrix *box_matrix,
                            struct pwr_box box)
{
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(matrix, &inverse))
        return (struct pwr_box){0};
    struct pwr_matrix to_units = pwr_matrix_multiply(&inverse, box_matrix);
    double along = fabs(to_units.a) + fabs(to_units.d);
    double across = fabs(to_units.b) + fabs(to_units.c);
    bool keeps_rects = MIN(along, across) <= 1e-6 * MAX(along, across);
    return keeps_rects ? pwr_box_map(&to_units, box) : (struct pwr_box){0};
}

struct pwr_box pwr_frame_of_nested(const struct pwr_scope *scope)
{
    const struct pwr_draw *draw = pwr_scope_draw(scope);
    const struct pwr_clip *clip = draw->clip;
    if (clip && !clip->difference && clip->shape.kind == PWR_SHAPE_RECT)
        return unmap(draw->matrix, clip->matrix, pwr_box_of(clip->shape.rect));
    return pwr_has_frame(scope) ? unmap(draw->matrix, &PWR_MATRIX_IDENTITY, scope->frame)
                                : (struct pwr_box){0};
}

static bool can_bleed(const struct pwr_draw *draw)
{
    bool is_rect = draw->kind == PWR_DRAW_SHAPE && draw->shape.kind == PWR_SHAPE_RECT &&
                   draw->paint->style == PWR_STYLE_FILL;
    bool is_image = draw->kind == PWR_DRAW_IMAGE && !draw->image->strict;
    return (is_rect || is_image) && draw->paint->mask_blur.sigma == 0 &&
           pwr_matrix_keeps_rects(draw->matrix);
}

/* Moves each edge that reaches the frame from inside to `reach` beyond it. */
static struct pwr_box extend(struct pwr_box box, struct pwr_box frame, pwr_vector reach)
{
    struct pwr_box inner = pwr_box_outset(frame, -TOLERANCE, -TOLERANCE);
    struct pwr_box outer = pwr_box_outset(frame, reach[X], reach[Y]);
    if (!pwr_box_touches(box, inner))
        return box;
    return (struct pwr_box){box.left <= inner.left ? MIN(box.left, outer.left) : box.left,
                            box.top <= inner.top ? MIN(box.top, outer.top) : box.top,
                            box.right >= inner.right ? MAX(box.right, outer.right) : box.right,
                            box.bottom >= inner.bottom ? MAX(box.bottom, outer.bottom)
                                                       : box.bottom};
}

static struct pwr_rect rect_of(struct pwr_box box)
{
    return (struct pwr_rect){(float)box.left, (float)box.top, (float)box.right, (float)box.bottom};
}

const struct pwr_draw *pwr_bleed(const struct pwr_scope *scope, struct pwr_bled_draw *storage)
{
    const struct pwr_draw *draw = pwr_scope_draw(scope);
    struct pwr_box inner = pwr_box_outset(scope->frame, -TOLERANCE, -TOLERANCE);
    if (pwr_box_contains(inner, pwr_box_of(draw->bounds)) || !can_bleed(draw))
        return draw;

    bool is_image = draw->kind == PWR_DRAW_IMAGE;
    struct pwr_box own = pwr_box_of(is_image ? draw->image->destination : draw->shape.rect);
    struct pwr_box extended = extend(pwr_box_map(draw->matrix, own), scope->frame,
                                     PWR_DRAW_REACH / pwr_matrix_axis_scales(&scope->matrix));
    struct pwr_rect rect = rect_of(unmap(draw->matrix, &PWR_MATRIX_IDENTITY, extended));
    if (!isfinite(rect.right - rect.left + rect.bottom - rect.top))
        return draw;

    storage->draw = *draw;
    if (is_image) {
        /* The source grows past the image, where sampling repeats the outermost texels. */
        struct pwr_matrix to_texels =
            pwr_matrix_between(draw->image->destination, draw->image->source);
        storage->image = *draw->image;
        storage->image.source = pwr_matrix_map_bounds(&to_texels, rect);
        storage->image.destination = rect;
        storage->draw.image = &storage->image;
    } else {
        storage->draw.shape.rect = rect;
    }
    return &storage->draw;
}
