#include "codec/scene/labels.h"

#include <xxhash.h>

#include "codec/paint/model/bounds.h"
#include "codec/scene/covered_labels.h"
#include "codec/scene/declutter.h"

/* Where a list lies in the layer. */
struct placement {
    struct pwr_matrix matrix;
    float min_zoom, max_zoom; /* the view's */
    struct pwr_label *labels; /* from the first of the list's record */
    double layer_scale;
    struct pwr_rect clip; /* layer units: the bounds of the clips around it */
};

static struct pwr_rect narrow_to_clip(const struct placement *at, const struct pwr_clip *clip)
{
    struct pwr_rect bounds = at->clip;
    for (; clip; clip = clip->parent) {
        if (clip->difference || pwr_shape_is_unbounded(&clip->shape))
            continue;
        struct pwr_matrix matrix = pwr_matrix_multiply(&at->matrix, clip->matrix);
        bounds =
            pwr_rect_intersect(bounds, pwr_bounds_map(&matrix, pwr_shape_bounds(&clip->shape)));
    }
    return bounds;
}

static struct pwr_label label_of(const struct pwr_draw *draw, const struct placement *at)
{
    const struct pwr_pinned_draw *pinned = draw->pinned;
    const struct pwr_matrix *m = &at->matrix;
    float room = (float)(pinned->list.outset + PWR_LABEL_PADDING);
    double x = m->a * pinned->pin.x + m->c * pinned->pin.y + m->e;
    double y = m->b * pinned->pin.x + m->d * pinned->pin.y + m->f;
    /* Little or nothing shows of one whose point is clipped away, so it must not hide others. */
    bool is_inside =
        x >= at->clip.left && x <= at->clip.right && y >= at->clip.top && y <= at->clip.bottom;
    return (struct pwr_label){x,
                              y,
                              pwr_rect_outset(pinned->list.bounds, room, room),
                              is_inside ? pinned->pin.priority : -INFINITY,
                              (float)(at->min_zoom * at->layer_scale),
                              (float)(at->max_zoom * at->layer_scale),
                              draw->outset};
}

static void collect(const struct pwr_draw_list *list, const struct placement *outer)
{
    for (uint32_t i = 0; list->has_labels && i < list->count; i++) {
        const struct pwr_draw *draw = &list->draws[i];
        const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
        if (!inner || (draw->kind != PWR_DRAW_LAYER && draw->label == PWR_NO_LABEL))
            continue;
        struct placement at = *outer;
        at.clip = narrow_to_clip(outer, draw->clip);
        struct pwr_zoom_range zooms = pwr_draw_zooms(draw);
        at.min_zoom = pwr_maxf(at.min_zoom, zooms.min);
        at.max_zoom = zooms.max != 0 ? pwr_minf(at.max_zoom, zooms.max) : at.max_zoom;
        if (draw->kind != PWR_DRAW_LAYER) {
            at.matrix = pwr_matrix_multiply(&at.matrix, draw->matrix);
            at.labels += draw->label;
        }
        if (draw->kind == PWR_DRAW_PINNED)
            *at.labels = label_of(draw, &at);
        else
            collect(inner, &at);
    }
}

static void finish_labels(void *object)
{
    const struct pwr_labels *labels = object;
    g_free(labels->items);
    g_free(labels->sources);
}

static GArray *list_sources(const struct pwr_layer *layer, uint64_t *label_count)
{
    GArray *sources = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < layer->record_count; i++) {
        const struct pwr_record *record = layer->records[i];
        *label_count += record->label_count;
        if (record->label_count > 0 || (*label_count > 0 && record->list.has_covers))
            g_array_append_val(sources, record->object.serial);
    }
    return sources;
}

static bool is_made_from(const struct pwr_labels *labels, const GArray *sources, double scale,
                         enum pwr_axes_zoom axes)
{
    return labels && labels->layer_scale == scale && labels->axes == axes &&
           labels->source_count == sources->len &&
           memcmp(labels->sources, sources->data, sources->len * sizeof(uint64_t)) == 0;
}

static uint64_t digest_of(const struct pwr_labels *labels)
{
    const size_t size = offsetof(struct pwr_label, outset) + sizeof labels->items->outset;
    uint64_t digest = labels->axes;
    for (uint32_t i = 0; i < labels->count; i++)
        digest = XXH3_64bits_withSeed(&labels->items[i], size, digest);
    return digest;
}

static void fill(struct pwr_labels *labels, const struct pwr_layer *layer,
                 const struct pwr_labels *earlier)
{
    /* One that was clipped away keeps these zeroes, and with them an empty range of zooms. */
    labels->items = g_new0(struct pwr_label, labels->count);
    struct placement at = {PWR_MATRIX_IDENTITY, 0, INFINITY, labels->items, layer->scale,
                           PWR_RECT_EVERYTHING};
    for (size_t i = 0; i < layer->record_count; i++) {
        collect(&layer->records[i]->list, &at);
        at.labels += layer->records[i]->label_count;
    }
    pwr_labels_hide_covered(labels, layer);
    labels->digest = digest_of(labels);
    /* Most changes to a layer's records leave its labels as they were. */
    if (earlier && earlier->count == labels->count && earlier->digest == labels->digest)
        memcpy(labels->items, earlier->items, labels->count * sizeof *labels->items);
    else
        pwr_declutter(labels->items, labels->count, labels->axes);
}

bool pwr_layer_declutter(struct pwr_layer *layer, const struct pwr_declutter_params *params,
                         struct pwr_error *error)
{
    uint64_t count = 0;
    g_autoptr(GArray) sources = list_sources(layer, &count);
    if (count == 0)
        return true;
    if (count > params->limits->layer_labels)
        return pwr_fail(error, PWR_ERROR_LIMIT, "more than %" G_GUINT64_FORMAT " labels",
                        params->limits->layer_labels);
    if (is_made_from(params->earlier, sources, layer->scale, params->axes)) {
        layer->labels = pwr_retain(params->earlier);
        return true;
    }

    struct pwr_labels *labels = pwr_object_create(sizeof *labels, finish_labels);
    layer->labels = labels;
    labels->axes = params->axes;
    labels->layer_scale = layer->scale;
    labels->source_count = sources->len;
    labels->sources = g_array_steal(sources, NULL);
    size_t kept = count * sizeof *labels->items + labels->source_count * sizeof *labels->sources;
    size_t borrowed =
        MAX(pwr_declutter_scratch_size((uint32_t)count), pwr_covered_labels_scratch_size());
    if (!pwr_object_charge(labels, params->budget, sizeof *labels + kept, error) ||
        !pwr_budget_charge(params->budget, borrowed, error))
        return false;
    labels->count = (uint32_t)count;
    fill(labels, layer, params->earlier);
    pwr_budget_refund(params->budget, borrowed);
    return true;
}

static bool same_place(const struct pwr_label *a, const struct pwr_label *b)
{
    return a->x == b->x && a->y == b->y && a->priority == b->priority && a->outset == b->outset &&
           pwr_rect_contains(a->box, b->box) && pwr_rect_contains(b->box, a->box);
}

void pwr_labels_compare(const struct pwr_labels *before, const struct pwr_labels *after,
                        void (*changed)(void *user, const struct pwr_label *label), void *user)
{
    if (!before || !after || before == after)
        return;
    /* Those that a commit added or took away split the rest, so both ends are lined up. */
    uint32_t shared = MIN(before->count, after->count);
    uint32_t head = 0;
    while (head < shared && same_place(&before->items[head], &after->items[head]))
        head++;
    uint32_t end = head == before->count ? head : after->count;
    for (uint32_t i = 0; i < end; i++) {
        const struct pwr_label *label = &after->items[i];
        int64_t partner = i < head ? i : (int64_t)i + before->count - after->count;
        const struct pwr_label *was = partner >= 0 ? &before->items[partner] : NULL;
        if (!was || !same_place(was, label) || was->min_zoom != label->min_zoom ||
            before->axes != after->axes)
            changed(user, label);
    }
}
