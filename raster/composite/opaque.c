#include "raster/composite/opaque.h"

#include "codec/paint/model/inner_rect.h"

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

static void consider_fill(struct search *search, const struct pwr_draw *draw,
                          const struct pwr_matrix *matrix, struct pwr_rect clip)
{
    /* Each test is dearer than the one before. Most fills fail the first. */
    double largest = area_of(search->opaque);
    if (area_of(draw->bounds) * fabs(matrix->a * matrix->d) <= largest)
        return;
    struct pwr_rect rect =
        pwr_rect_intersect(clip, pwr_shape_inner_rect(&draw->shape, matrix, draw->matrix));
    if (area_of(rect) > largest)
        rect = pwr_clip_inner_rect(rect, draw->clip, matrix);
    if (area_of(rect) > largest)
        search->opaque = rect;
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
                        pwr_clip_inner_rect(clip, draw->clip, matrix));
        } else if (inner && draw->kind != PWR_DRAW_LAYER) {
            search->opaque = inner->erases ? PWR_RECT_NOTHING : search->opaque;
        } else if (is_always_there && pwr_draw_is_opaque_fill(draw)) {
            consider_fill(search, draw, matrix, clip);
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
