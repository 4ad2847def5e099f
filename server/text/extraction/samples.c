#include "server/text/extraction/samples.h"

#include "raster/geometry/shape_outline.h"

enum {
    GRID = 4,
    POINTS = GRID * GRID,
    PIXELS_PER_EM = 16, /* curves are flattened as if for text of this size */
};

void pwr_samples_finish(struct pwr_samples *samples)
{
    pwr_path_flattener_finish(&samples->flattener);
    g_free(samples->edges.items);
}

struct pwr_sample_masks pwr_sample_masks_filled(uint16_t mask)
{
    struct pwr_sample_masks masks;
    for (size_t i = 0; i < PWR_MAX_SAMPLES; i++)
        masks.of[i] = mask;
    return masks;
}

bool pwr_sample_masks_any(const struct pwr_samples *samples, const struct pwr_sample_masks *masks)
{
    uint16_t any = 0;
    for (uint32_t i = 0; i < samples->count; i++)
        any |= masks->of[i];
    return any != 0;
}

/* Something that points can be tested against, in its own units. */
struct region {
    struct pwr_matrix from_batch;
    struct pwr_box bounds; /* in the batch's units: it holds no point outside these */
    uint64_t cost;         /* steps for each point */
    bool (*holds)(const struct region *region, pwr_vector point);
    const void *user;
};

static void keep_in_region(struct pwr_samples *samples, const struct region *region,
                           struct pwr_sample_masks *masks)
{
    for (uint32_t i = 0; i < samples->count; i++) {
        const struct pwr_sample *sample = &samples->items[i];
        if (!masks->of[i] || !pwr_box_touches(region->bounds, sample->bounds) ||
            !pwr_text_work_spend(samples->work, POINTS * region->cost)) {
            masks->of[i] = 0;
            continue;
        }
        for (int bit = 0; bit < POINTS; bit++) {
            int row = bit / GRID;
            pwr_vector point = sample->corner + sample->across * ((bit % GRID + 0.5) / GRID) +
                               sample->down * ((row + 0.5) / GRID);
            if (!region->holds(region, pwr_vector_map(&region->from_batch, point)))
                masks->of[i] &= ~(1U << bit);
        }
    }
}

static bool rect_holds(const struct region *region, pwr_vector point)
{
    return pwr_box_contains(pwr_box_of(*(const struct pwr_rect *)region->user), pwr_box_at(point));
}

void pwr_samples_keep_in_rect(struct pwr_samples *samples, struct pwr_rect rect,
                              const struct pwr_matrix *matrix, struct pwr_sample_masks *masks)
{
    struct region region = {.bounds = pwr_box_map(matrix, pwr_box_of(rect)),
                            .cost = 1,
                            .holds = rect_holds,
                            .user = &rect};
    if (pwr_rect_is_empty(rect) || !pwr_matrix_invert(matrix, &region.from_batch))
        *masks = pwr_sample_masks_filled(0);
    else if (!pwr_box_contains(pwr_box_of(rect), pwr_box_map(&region.from_batch, samples->bounds)))
        keep_in_region(samples, &region, masks);
}

struct edge_list {
    const pwr_vector *ends;
    uint32_t count; /* of ends */
    enum pwr_fill_rule rule;
};

/* Counts the edges that cross a ray to the right. */
static bool edges_hold(const struct region *region, pwr_vector point)
{
    const struct edge_list *list = region->user;
    int winding = 0;
    for (uint32_t i = 0; i < list->count; i += 2) {
        const pwr_vector *end = &list->ends[i];
        int way = (end[1][Y] > point[Y]) - (end[0][Y] > point[Y]);
        if (way * pwr_vector_cross(end[1] - end[0], point - end[0]) > 0)
            winding += way;
    }
    bool inside = list->rule & PWR_FILL_EVEN_ODD ? winding & 1 : winding != 0;
    return inside != (list->rule >= PWR_FILL_INVERSE_NONZERO);
}

/* Keeps the edges that a ray from `area` can cross. Returns whether any comes near the area. */
static bool collect_edges(struct pwr_samples *samples, const struct pwr_polygon *polygon,
                          struct pwr_box area)
{
    bool any_near = false;
    samples->edges.count = 0;
    for (uint32_t i = 0; i < polygon->contour_count; i++) {
        const pwr_vector *points = polygon->points + polygon->contours[i].first;
        uint32_t count = polygon->contours[i].count;
        for (uint32_t to = 0, from = count - 1; to < count; from = to++) {
            struct pwr_box box = pwr_box_include(pwr_box_at(points[from]), points[to]);
            if (box.bottom < area.top || box.top > area.bottom || box.right < area.left)
                continue;
            any_near |= box.left <= area.right;
            *pwr_array_push(&samples->edges) = points[from];
            *pwr_array_push(&samples->edges) = points[to];
        }
    }
    return any_near;
}

static void keep_in_outline(struct pwr_samples *samples, const struct pwr_outline *outline,
                            const struct pwr_paint *paint, const struct pwr_matrix *matrix,
                            struct pwr_sample_masks *masks)
{
    struct edge_list list = {.rule = outline->fill_rule};
    struct region region = {.bounds = PWR_BOX_EVERYTHING, .holds = edges_hold, .user = &list};
    if (!pwr_matrix_invert(matrix, &region.from_batch) ||
        !pwr_text_work_spend(samples->work, 4 * (uint64_t)outline->verb_count)) {
        *masks = pwr_sample_masks_filled(0);
        return;
    }
    struct pwr_box area = pwr_box_map(&region.from_batch, samples->bounds);
    struct pwr_flatten_params params = {
        .matrix = PWR_MATRIX_IDENTITY,
        .scale = pwr_matrix_largest_scale(matrix) * PIXELS_PER_EM / samples->em,
        .visible = area,
    };
    if (paint && paint->style != PWR_STYLE_FILL && paint->stroke.width > 0) {
        double reach = pwr_stroke_reach(&paint->stroke);
        params.style = paint->style;
        params.stroke = paint->stroke;
        params.visible = pwr_box_outset(area, reach, reach);
        list.rule &= ~PWR_FILL_EVEN_ODD;
    }
    struct pwr_polygon polygon = pwr_flatten_path(&samples->flattener, outline, &params);
    pwr_text_work_spend(samples->work, 4 * (uint64_t)polygon.point_count);
    bool any_near = collect_edges(samples, &polygon, area);
    list.ends = samples->edges.items;
    list.count = samples->edges.count;
    region.cost = 1 + list.count / 2;
    if (any_near)
        keep_in_region(samples, &region, masks);
    else if (!edges_hold(&region, pwr_box_low(area)))
        *masks = pwr_sample_masks_filled(0);
}

void pwr_samples_keep_in_shape(struct pwr_samples *samples, const struct pwr_shape *shape,
                               const struct pwr_paint *paint, const struct pwr_matrix *matrix,
                               struct pwr_sample_masks *masks)
{
    struct pwr_outline_storage storage;
    if (shape->kind == PWR_SHAPE_RECT && (!paint || paint->style == PWR_STYLE_FILL)) {
        pwr_samples_keep_in_rect(samples, shape->rect, matrix, masks);
    } else if (shape->kind != PWR_SHAPE_EVERYTHING) {
        struct pwr_outline outline = pwr_shape_outline(shape, &storage);
        keep_in_outline(samples, &outline, paint, matrix, masks);
    }
}

void pwr_samples_keep_in_clips(struct pwr_samples *samples, const struct pwr_clip *clip,
                               const struct pwr_matrix *matrix, struct pwr_sample_masks *masks)
{
    for (; clip && pwr_text_work_spend(samples->work, 20); clip = clip->parent) {
        struct pwr_matrix to_batch = pwr_matrix_multiply(matrix, clip->matrix);
        struct pwr_sample_masks inside = *masks;
        pwr_samples_keep_in_shape(samples, &clip->shape, NULL, &to_batch, &inside);
        for (uint32_t i = 0; i < samples->count; i++)
            masks->of[i] &= clip->difference ? ~inside.of[i] : inside.of[i];
    }
}

static bool texel_is_opaque(const struct region *region, pwr_vector point)
{
    const struct pwr_image *image = region->user;
    size_t x = (size_t)pwr_clamp(point[X], 0, image->width - 1);
    size_t y = (size_t)pwr_clamp(point[Y], 0, image->height - 1);
    uint32_t alpha = pwr_image_level(image, 0)->words[y * image->width + x] >> 24;
    return (float)alpha >= 255 * PWR_OPAQUE_ALPHA;
}

void pwr_samples_keep_on_image(struct pwr_samples *samples, const struct pwr_image_draw *image,
                               const struct pwr_matrix *matrix, struct pwr_sample_masks *masks)
{
    struct pwr_matrix placement = pwr_matrix_between(image->source, image->destination);
    struct pwr_matrix to_batch = pwr_matrix_multiply(matrix, &placement);
    struct region region = {
        .bounds = PWR_BOX_EVERYTHING, .cost = 2, .holds = texel_is_opaque, .user = image->image};
    if (!pwr_sample_masks_any(samples, masks) || !pwr_matrix_invert(&to_batch, &region.from_batch))
        return;
    /* An image that cannot be decoded counts as opaque, which gives nothing away. */
    if (pwr_image_decode(image->image, &(struct pwr_error){0}) && !image->image->opaque)
        keep_in_region(samples, &region, masks);
}
