/*
 * The draws are walked from the last, and their rects are tried in batches that double in size.
 * A place that is cleared and labelled again and again thus costs the same for each of its labels.
 */
#include "codec/scene/covered_labels.h"

#include "codec/paint/model/inner_rect.h"

enum {
    FIRST_BATCH = 64,
    MAX_BATCH = 1 << 15,  /* the search ends after this one */
    MAX_DRAWS = 1 << 22,  /* or after looking at this many */
    MAX_QUERY_STEPS = 256 /* for one label in one batch */
};

struct cover {
    struct pwr_rect rect;   /* layer units */
    uint32_t labels_before; /* in drawing order */
};

struct search {
    struct pwr_labels *labels;
    uint32_t labels_before; /* the draw in hand */
    int32_t draws_left;
    uint32_t batch_size;
    PWR_ARRAY(struct cover) batch;
    pwr_item_list found;
};

/* Where a list lies in the layer. */
struct placement {
    struct pwr_matrix matrix;
    struct pwr_rect clip; /* empty where its rects cover nothing of the layer */
    uint32_t first_label; /* of its record */
};

size_t pwr_covered_labels_scratch_size(void)
{
    return MAX_BATCH * sizeof(struct cover) + pwr_index_size(MAX_BATCH) +
           pwr_index_scratch_size(MAX_BATCH);
}

static struct pwr_rect rect_of(const void *covers, uint32_t item)
{
    return ((const struct cover *)covers)[item].rect;
}

/* All that it draws at a zoom of 1, and its point, to which that shrinks as the zoom grows. */
static struct pwr_rect footprint_of(const struct pwr_label *label, double layer_scale)
{
    struct pwr_rect box = pwr_rect_outset(label->box, -PWR_LABEL_PADDING, -PWR_LABEL_PADDING);
    double unit = 1 / layer_scale;
    return (struct pwr_rect){(float)(label->x + MIN(box.left, 0) * unit),
                             (float)(label->y + MIN(box.top, 0) * unit),
                             (float)(label->x + MAX(box.right, 0) * unit),
                             (float)(label->y + MAX(box.bottom, 0) * unit)};
}

static bool is_covered(struct search *search, const struct pwr_index *index, uint32_t label)
{
    struct pwr_rect footprint =
        footprint_of(&search->labels->items[label], search->labels->layer_scale);
    search->found.count = 0;
    pwr_index_query_limited(index, footprint, &search->found, MAX_QUERY_STEPS);
    for (uint32_t i = 0; i < search->found.count; i++) {
        const struct cover *cover = &search->batch.items[search->found.items[i]];
        if (label < cover->labels_before && pwr_rect_contains(cover->rect, footprint))
            return true;
    }
    return false;
}

static void try_batch(struct search *search)
{
    if (search->batch.count == 0)
        return;
    g_autofree void *memory = g_malloc(pwr_index_size(search->batch.count));
    const struct pwr_index *index =
        pwr_index_build(memory, search->batch.items, search->batch.count, rect_of);
    for (uint32_t i = 0; i < search->batch.items[0].labels_before; i++) {
        struct pwr_label *label = &search->labels->items[i];
        if (label->max_zoom > 0 && is_covered(search, index, i))
            label->max_zoom = 0;
    }
    search->batch.count = 0;
    search->batch_size *= 2;
}

static void add_cover(struct search *search, struct pwr_rect rect)
{
    if (pwr_rect_is_empty(rect))
        return;
    *pwr_array_push(&search->batch) = (struct cover){rect, search->labels_before};
    if (search->batch.count == search->batch_size)
        try_batch(search);
}

static bool goes_on(const struct search *search)
{
    return search->labels_before > 0 && search->draws_left > 0 && search->batch_size <= MAX_BATCH;
}

static void walk(struct search *search, const struct pwr_draw_list *list,
                 const struct placement *at)
{
    if (!list->has_labels && !list->has_covers)
        return;
    for (uint32_t i = list->count; i-- > 0 && goes_on(search); search->draws_left--) {
        const struct pwr_draw *draw = &list->draws[i];
        struct pwr_rect clip = draw->has_zooms ? PWR_RECT_NOTHING : at->clip;
        if (pwr_draw_is_covering_rect(draw)) {
            struct pwr_rect rect = pwr_shape_inner_rect(&draw->shape, &at->matrix, draw->matrix);
            add_cover(search,
                      pwr_clip_inner_rect(pwr_rect_intersect(rect, clip), draw->clip, &at->matrix));
        } else if (draw->kind == PWR_DRAW_LAYER) {
            walk(search, &draw->layer->list,
                 &(struct placement){at->matrix, PWR_RECT_NOTHING, at->first_label});
        } else if (draw->kind == PWR_DRAW_RECORD) {
            walk(search, &draw->record->list,
                 &(struct placement){pwr_matrix_multiply(&at->matrix, draw->matrix),
                                     pwr_clip_inner_rect(clip, draw->clip, &at->matrix),
                                     at->first_label + draw->label});
        } else if (draw->kind == PWR_DRAW_PINNED && draw->label != PWR_NO_LABEL) {
            search->labels_before = at->first_label + draw->label;
        }
    }
}

void pwr_labels_hide_covered(struct pwr_labels *labels, const struct pwr_layer *layer)
{
    struct search search = {labels, labels->count, MAX_DRAWS, .batch_size = FIRST_BATCH};
    struct placement at = {PWR_MATRIX_IDENTITY, PWR_RECT_EVERYTHING, labels->count};
    for (size_t i = layer->record_count; i-- > 0;) {
        at.first_label -= layer->records[i]->label_count;
        walk(&search, &layer->records[i]->list, &at);
    }
    try_batch(&search);
    g_free(search.batch.items);
    g_free(search.found.items);
}
