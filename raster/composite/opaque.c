#include "raster/composite/opaque.h"

#define MAX_DRAWS 4096

struct search {
    struct pwr_rect opaque;
    int draws_left;
};

static double area_of(struct pwr_rect rect)
{
    if (pwr_rect_is_empty(rect))
        return 0;
    return ((double)rect.right - rect.left) * ((double)rect.bottom - rect.top);
}

static float round_up(double value)
{
    float rounded = (float)fmin(fmax(value, -PWR_FAR), PWR_FAR);
    return rounded < value ? nextafterf(rounded, INFINITY) : rounded;
}

/* What a shape surely covers, or an empty rect. */
static struct pwr_rect inside(const struct pwr_shape *shape, const struct pwr_matrix *outer,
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

static struct pwr_rect cut_by_clips(struct pwr_rect rect, const struct pwr_clip *clip,
                                    const struct pwr_matrix *matrix)
{
    for (; clip && !pwr_rect_is_empty(rect); clip = clip->parent) {
        if (clip->difference)
            return PWR_RECT_NOTHING;
        rect = pwr_rect_intersect(rect, inside(&clip->shape, matrix, clip->matrix));
    }
    return rect;
}

static bool is_opaque_fill(const struct pwr_draw *draw)
{
    const struct pwr_paint *paint = draw->paint;
    return draw->kind == PWR_DRAW_SHAPE && paint->color.alpha == 1 &&
           paint->style == PWR_STYLE_FILL && !paint->shader && !paint->color_filter &&
           paint->mask_blur.sigma == 0 &&
           (paint->blend_mode == PWR_BLEND_SOURCE_OVER || paint->blend_mode == PWR_BLEND_SOURCE);
}

static void search_list(struct search *search, const struct pwr_draw_list *list,
                        const struct pwr_matrix *matrix, struct pwr_rect clip)
{
    uint32_t i = 0;
    for (; i < list->count && search->draws_left > 0; i++) {
        search->draws_left--;
        const struct pwr_draw *draw = &list->draws[i];
        const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
        bool is_always_there = !draw->has_zooms;
        if (draw->kind == PWR_DRAW_RECORD && is_always_there) {
            struct pwr_matrix nested = pwr_matrix_multiply(matrix, draw->matrix);
            search_list(search, &draw->record->list, &nested,
                        cut_by_clips(clip, draw->clip, matrix));
        } else if (inner && draw->kind != PWR_DRAW_LAYER) {
            search->opaque = inner->erases ? PWR_RECT_NOTHING : search->opaque;
        } else if (is_always_there && is_opaque_fill(draw)) {
            struct pwr_rect rect =
                pwr_rect_intersect(clip, inside(&draw->shape, matrix, draw->matrix));
            if (area_of(rect) > area_of(search->opaque))
                rect = cut_by_clips(rect, draw->clip, matrix);
            if (area_of(rect) > area_of(search->opaque))
                search->opaque = rect;
        } else if (draw->paint->blend_mode != PWR_BLEND_SOURCE_OVER &&
                   pwr_blend_mode_erases(draw->paint->blend_mode)) {
            search->opaque = PWR_RECT_NOTHING;
        }
    }
    if (i < list->count && list->erases)
        search->opaque = PWR_RECT_NOTHING;
}

struct pwr_rect pwr_layer_opaque_rect(const struct pwr_layer *layer)
{
    struct search search = {PWR_RECT_NOTHING, MAX_DRAWS};
    for (size_t i = 0; i < layer->record_count; i++)
        search_list(&search, &layer->records[i]->list, &PWR_MATRIX_IDENTITY, PWR_RECT_EVERYTHING);
    return search.opaque;
}
