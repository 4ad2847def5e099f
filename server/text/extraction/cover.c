#include "server/text/extraction/cover.h"

/* In ems. Finer strokes and marks are rules, hatching or dots, and are too many to test. */
#define MIN_COVER_SIZE 0.125
/* In ems. A cover with a softer edge than this may let the text show through. */
#define MAX_COVER_BLUR 0.5
/* The most by which the channels of two colours that look the same differ, and those of black. */
#define COLOR_TOLERANCE 0.03F
#define MAX_BLACK 0.15F
/* Beneath text, a longer path is judged by its bounds: it is a map's, and not a box. */
#define MAX_BOX_VERBS 1024
#define MAX_BORDER_VERBS 32
/* What is in screen units beneath text is judged at the zoom at which an em has so many pixels. */
#define READING_EM_PIXELS 16
#define MAX_SHORT_LIST 8 /* draws */

double pwr_filter_least_blur(const struct pwr_image_filter *filter)
{
    if (!filter)
        return 0;
    if (filter->kind == PWR_FILTER_MATRIX)
        return INFINITY;
    if (filter->kind == PWR_FILTER_COMPOSE)
        return pwr_filter_least_blur(filter->inputs[0]) + pwr_filter_least_blur(filter->inputs[1]);
    double least = INFINITY;
    for (uint32_t i = 0; i < filter->input_count; i++)
        least = fmin(least, pwr_filter_least_blur(filter->inputs[i]));
    return least + (filter->kind == PWR_FILTER_BLUR ? MAX(filter->sigma.x, filter->sigma.y) : 0);
}

static bool can_cover(GHashTable *known, const struct pwr_draw *draw)
{
    const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
    if (draw->kind == PWR_DRAW_TEXT ||
        (draw->kind == PWR_DRAW_PINNED && draw->label != PWR_NO_LABEL))
        return false;
    if (draw->kind == PWR_DRAW_LAYER && (draw->layer->backdrop || !pwr_paint_is_flat(draw->paint)))
        return true;
    return !inner || pwr_cover_end(known, inner) > 0;
}

uint32_t pwr_cover_end(GHashTable *known, const struct pwr_draw_list *list)
{
    bool is_kept = list->count > MAX_SHORT_LIST || list->depth > 0;
    void *found;
    if (is_kept && g_hash_table_lookup_extended(known, list, NULL, &found))
        return GPOINTER_TO_UINT(found);
    uint32_t end = list->count;
    while (end > 0 && !can_cover(known, &list->draws[end - 1]))
        end--;
    if (is_kept)
        g_hash_table_insert(known, (void *)list, GUINT_TO_POINTER(end));
    return end;
}

/* The items that may come within `reach` of the batch, in order. The caller frees the list. */
static pwr_item_list find_near(struct pwr_samples *samples, const struct pwr_index *index,
                               uint32_t count, const struct pwr_matrix *matrix, double reach)
{
    pwr_item_list near = {0};
    struct pwr_matrix inverse;
    if (!index) {
        for (uint32_t i = 0; i < count; i++)
            *pwr_array_push(&near) = i;
    } else if (pwr_matrix_invert(matrix, &inverse)) {
        struct pwr_box box = pwr_box_map(&inverse, pwr_box_outset(samples->bounds, reach, reach));
        struct pwr_rect rect = {(float)box.left, (float)box.top, (float)box.right,
                                (float)box.bottom};
        pwr_index_query(index, rect, &near);
    }
    if (!pwr_text_work_spend(samples->work, 50 + 4 * (uint64_t)near.count))
        near.count = 0;
    return near;
}

/* For a draw that comes or goes at this zoom, and so may change what can be read. */
static void note_change(struct pwr_zoom_probe *probe, float zoom)
{
    probe->steady_from = MAX(probe->steady_from, zoom);
}

/* True if the draw touches the batch, and shows at the probe's zoom. */
static bool touches(struct pwr_samples *samples, const struct pwr_draw *draw,
                    const struct pwr_matrix *matrix, double pixel)
{
    double reach = draw->outset * pixel;
    if (!pwr_box_touches(pwr_box_map(matrix, pwr_box_of(draw->bounds)),
                         pwr_box_outset(samples->bounds, reach, reach)))
        return false;
    struct pwr_zoom_probe *probe = &samples->probe;
    struct pwr_zooms zooms = pwr_zooms_of(pwr_draw_zooms(draw));
    if (probe->zoom >= zooms.max)
        note_change(probe, zooms.max);
    return pwr_zooms_contain(zooms, probe->zoom);
}

static double in_ems(const struct pwr_samples *samples, double length,
                     const struct pwr_matrix *matrix)
{
    return length * pwr_matrix_largest_scale(matrix) / samples->em;
}

static bool is_opaque_shader(const struct pwr_shader *shader)
{
    if (shader->kind == PWR_SHADER_COLOR)
        return shader->color.alpha >= PWR_OPAQUE_ALPHA;
    if (shader->kind == PWR_SHADER_IMAGE)
        return shader->tile_x != PWR_TILE_DECAL && shader->tile_y != PWR_TILE_DECAL &&
               pwr_image_decode(shader->image, &(struct pwr_error){0}) && shader->image->opaque;
    bool opaque = pwr_shader_is_gradient(shader) && pwr_gradient_fills_plane(shader);
    for (uint32_t i = 0; opaque && i < shader->gradient.stop_count; i++)
        opaque = shader->gradient.stops[i].color.alpha >= PWR_OPAQUE_ALPHA;
    return opaque;
}

static bool keeps_opaque(const struct pwr_color_filter *filter)
{
    if (!filter)
        return true;
    bool keeps = filter->kind >= PWR_COLOR_FILTER_SRGB_TO_LINEAR;
    if (filter->kind == PWR_COLOR_FILTER_MATRIX) {
        const float *row = &filter->matrix[15];
        keeps =
            MIN(row[0], 0) + MIN(row[1], 0) + MIN(row[2], 0) + row[3] + row[4] >= PWR_OPAQUE_ALPHA;
    } else if (filter->kind == PWR_COLOR_FILTER_TABLE) {
        keeps = (float)filter->table[3][255] >= 255 * PWR_OPAQUE_ALPHA;
    }
    return keeps && keeps_opaque(filter->inner);
}

static bool is_opaque(const struct pwr_paint *paint)
{
    return paint->color.alpha >= PWR_OPAQUE_ALPHA && keeps_opaque(paint->color_filter) &&
           (!paint->shader || is_opaque_shader(paint->shader));
}

static bool is_black(const struct pwr_paint *paint)
{
    struct pwr_color color = paint->color;
    return !paint->shader && !paint->color_filter &&
           MAX(color.red, MAX(color.green, color.blue)) <= MAX_BLACK;
}

static bool darkens(enum pwr_blend_mode mode)
{
    return mode == PWR_BLEND_MULTIPLY || mode == PWR_BLEND_DARKEN;
}

/* One draw at one character: `area` has the points that it paints, and `solid` the opaque ones. */
static uint16_t blend(uint16_t covered, enum pwr_blend_mode mode, bool isolated, uint16_t area,
                      uint16_t solid)
{
    if (mode == PWR_BLEND_SOURCE_OVER || darkens(mode))
        return covered | solid;
    if (mode == PWR_BLEND_SOURCE)
        return isolated ? (covered & ~area) | solid : covered | area;
    if (mode == PWR_BLEND_DESTINATION_OVER)
        return isolated ? covered | solid : covered;
    if (isolated)
        return pwr_blend_mode_erases(mode) ? covered & ~area : covered;
    if (mode == PWR_BLEND_CLEAR)
        return covered | area;
    return mode == PWR_BLEND_DESTINATION_OUT ? covered | solid : covered;
}

static void apply(struct pwr_cover_target *target, enum pwr_blend_mode mode,
                  const struct pwr_sample_masks *area, const struct pwr_sample_masks *solid)
{
    for (uint32_t i = 0; i < target->samples->count; i++)
        target->covered.of[i] = blend(target->covered.of[i], mode, target->isolated, area->of[i],
                                      solid ? solid->of[i] : 0);
}

static void cover_with_shape(struct pwr_cover_target *target, const struct pwr_shape *shape,
                             const struct pwr_paint *paint, const struct pwr_matrix *matrix,
                             struct pwr_sample_masks area)
{
    struct pwr_samples *samples = target->samples;
    struct pwr_paint scaled;
    if (pwr_paint_strokes_in_screen_units(paint)) {
        if (paint->stroke.dash)
            return;
        scaled = *paint;
        scaled.stroke.width = (float)fmin(
            paint->stroke.width * samples->probe.pixel / pwr_matrix_largest_scale(matrix), PWR_FAR);
        paint = &scaled;
    }
    if ((paint->style == PWR_STYLE_STROKE &&
         in_ems(samples, paint->stroke.width, matrix) < MIN_COVER_SIZE) ||
        in_ems(samples, paint->mask_blur.sigma, matrix) > MAX_COVER_BLUR ||
        (paint->mask_blur.sigma > 0 && paint->mask_blur.style == PWR_BLUR_OUTER))
        return;
    bool must_be_black = target->multiplied || darkens(paint->blend_mode);
    bool solid = (!must_be_black || is_black(paint)) && is_opaque(paint);
    if (!solid && !pwr_blend_mode_erases(paint->blend_mode))
        return;
    pwr_samples_keep_in_shape(samples, shape, paint, matrix, &area);
    apply(target, paint->blend_mode, &area, solid ? &area : NULL);
}

static void cover_with_instances(struct pwr_cover_target *target, const struct pwr_draw *draw,
                                 const struct pwr_matrix *matrix,
                                 const struct pwr_sample_masks *area)
{
    const struct pwr_instances *set = draw->instances;
    struct pwr_rect shape = pwr_shape_bounds(&set->shape);
    double pixel = target->samples->probe.pixel;
    struct pwr_matrix unit =
        set->screen_units ? (struct pwr_matrix){pixel, 0, 0, pixel, 0, 0} : *matrix;
    double extent =
        in_ems(target->samples, MAX(shape.right - shape.left, shape.bottom - shape.top), &unit);
    if (!set->sizes && extent < 1)
        return;
    pwr_item_list near =
        find_near(target->samples, set->index, set->count, matrix, draw->outset * pixel);
    for (uint32_t i = 0; i < near.count && pwr_text_work_spend(target->samples->work, 20); i++) {
        uint32_t item = near.items[i];
        double size = set->sizes ? set->sizes[item] : 1;
        if (size * extent < 1) /* smaller than a letter, as a plot's points are */
            continue;
        pwr_vector at = pwr_vector_map(matrix, pwr_vector_of(set->positions[item]));
        struct pwr_matrix placed = {unit.a * size, unit.b * size, unit.c * size,
                                    unit.d * size, at[X],         at[Y]};
        struct pwr_paint paint = *draw->paint;
        if (set->colors)
            paint.color = pwr_color_from_bytes(set->colors[item]);
        cover_with_shape(target, &set->shape, &paint, &placed, *area);
    }
    g_free(near.items);
}

static void cover_with_image(struct pwr_cover_target *target, const struct pwr_draw *draw,
                             const struct pwr_matrix *matrix, struct pwr_sample_masks area)
{
    bool is_solid =
        is_opaque(draw->paint) && !target->multiplied && !darkens(draw->paint->blend_mode);
    pwr_samples_keep_in_rect(target->samples, draw->image->destination, matrix, &area);
    struct pwr_sample_masks solid = area;
    if (is_solid)
        pwr_samples_keep_on_image(target->samples, draw->image, matrix, &solid);
    apply(target, draw->paint->blend_mode, &area, is_solid ? &solid : NULL);
}

/* True for no filter, a change of colour, a drop shadow and a slight blur. */
static bool keeps_cover(const struct pwr_samples *samples, const struct pwr_image_filter *filter,
                        const struct pwr_matrix *matrix)
{
    if (!filter)
        return true;
    if (filter->kind == PWR_FILTER_COLOR)
        return keeps_opaque(filter->color) && keeps_cover(samples, filter->inputs[0], matrix);
    if (filter->kind == PWR_FILTER_MERGE)
        return filter->input_count > 0 && !filter->inputs[filter->input_count - 1];
    return filter->kind == PWR_FILTER_BLUR && !filter->inputs[0] &&
           in_ems(samples, pwr_filter_least_blur(filter), matrix) <= MAX_COVER_BLUR;
}

/* `list_matrix` is that of the list that holds the draw, and `matrix` the draw's own. */
static void cover_with_layer(struct pwr_cover_target *target, const struct pwr_draw *draw,
                             const struct pwr_matrix *list_matrix, const struct pwr_matrix *matrix,
                             struct pwr_sample_masks area)
{
    struct pwr_samples *samples = target->samples;
    const struct pwr_layer_draw *layer = draw->layer;
    enum pwr_blend_mode mode = draw->paint->blend_mode;
    if (layer->bounded)
        pwr_samples_keep_in_rect(samples, layer->bounds, matrix, &area);
    if (in_ems(samples, pwr_filter_least_blur(layer->backdrop), matrix) > PWR_MAX_READABLE_BLUR)
        apply(target, PWR_BLEND_SOURCE_OVER, &area, &area);

    struct pwr_cover_target inner = {samples, true, target->multiplied || darkens(mode), {{0}}};
    if (is_opaque(draw->paint) && keeps_cover(samples, layer->filter, matrix))
        pwr_cover_with_list(&inner, &layer->list, 0, list_matrix, &area);
    if (mode != PWR_BLEND_DESTINATION_IN || layer->filter) {
        apply(target, mode, &area, &inner.covered);
        return;
    }
    if (layer->list.outset)
        return;
    /* A mask erases at least what lies outside its content. */
    struct pwr_sample_masks masked = area;
    pwr_samples_keep_in_rect(samples, layer->list.bounds, list_matrix, &masked);
    for (uint32_t i = 0; i < samples->count; i++)
        area.of[i] &= ~(target->isolated ? inner.covered.of[i] : masked.of[i]);
    apply(target, PWR_BLEND_CLEAR, &area, NULL);
}

static void cover_with_draw(struct pwr_cover_target *target, const struct pwr_draw *draw,
                            const struct pwr_matrix *list_matrix, struct pwr_sample_masks area)
{
    struct pwr_matrix matrix = pwr_matrix_multiply(list_matrix, draw->matrix);
    pwr_samples_keep_in_clips(target->samples, draw->clip, list_matrix, &area);
    if (!pwr_text_work_spend(target->samples->work, 100) ||
        !pwr_sample_masks_any(target->samples, &area))
        return;
    if (draw->kind == PWR_DRAW_SHAPE) {
        cover_with_shape(target, &draw->shape, draw->paint, &matrix, area);
    } else if (draw->kind == PWR_DRAW_IMAGE) {
        cover_with_image(target, draw, &matrix, area);
    } else if (draw->kind == PWR_DRAW_INSTANCES) {
        cover_with_instances(target, draw, &matrix, &area);
    } else if (draw->kind == PWR_DRAW_LAYER) {
        cover_with_layer(target, draw, list_matrix, &matrix, area);
    } else if (pwr_draw_inner_list(draw)) {
        matrix = pwr_inner_list_matrix(draw, list_matrix, target->samples->probe.pixel);
        pwr_cover_with_list(target, pwr_draw_inner_list(draw), 0, &matrix, &area);
    }
}

void pwr_cover_with_list(struct pwr_cover_target *target, const struct pwr_draw_list *list,
                         uint32_t first, const struct pwr_matrix *matrix,
                         const struct pwr_sample_masks *window)
{
    struct pwr_samples *samples = target->samples;
    if (first >= pwr_cover_end(samples->cover_ends, list))
        return;
    double pixel = samples->probe.pixel;
    samples->probe.varies |= list->outset > 0;
    pwr_item_list near = find_near(samples, list->index, list->count, matrix, list->outset * pixel);
    for (uint32_t i = 0; i < near.count; i++) {
        const struct pwr_draw *draw = &list->draws[near.items[i]];
        if (near.items[i] < first || !can_cover(samples->cover_ends, draw) ||
            !touches(samples, draw, matrix, pixel))
            continue;
        struct pwr_sample_masks before = target->covered;
        cover_with_draw(target, draw, matrix, *window);
        if (memcmp(&before, &target->covered, sizeof before) != 0)
            note_change(&samples->probe, pwr_draw_zooms(draw).min);
    }
    g_free(near.items);
}

static bool look_alike(const struct pwr_color *a, const struct pwr_color *b)
{
    return a && fabsf(a->red - b->red) <= COLOR_TOLERANCE &&
           fabsf(a->green - b->green) <= COLOR_TOLERANCE &&
           fabsf(a->blue - b->blue) <= COLOR_TOLERANCE;
}

/* All points of the characters whose colour the draw has, and none of the others. */
static struct pwr_sample_masks match_colors(const struct pwr_samples *samples,
                                            const struct pwr_draw *draw)
{
    struct pwr_sample_masks alike = {{0}};
    const struct pwr_paint *paint = draw->paint;
    if (draw->kind != PWR_DRAW_SHAPE || paint->shader || paint->color_filter || !is_opaque(paint) ||
        paint->mask_blur.sigma > 0 ||
        (paint->blend_mode != PWR_BLEND_SOURCE_OVER && paint->blend_mode != PWR_BLEND_SOURCE))
        return alike;
    for (uint32_t i = 0; i < samples->count; i++)
        alike.of[i] = look_alike(samples->items[i].color, &paint->color) ? PWR_ALL_POINTS : 0;
    return alike;
}

static void cover_from_draw(struct pwr_samples *samples, const struct pwr_draw *draw,
                            const struct pwr_matrix *list_matrix, struct pwr_sample_masks *open,
                            struct pwr_sample_masks *covered)
{
    struct pwr_matrix matrix = pwr_matrix_multiply(list_matrix, draw->matrix);
    struct pwr_sample_masks reached = *open;
    pwr_samples_keep_in_clips(samples, draw->clip, list_matrix, &reached);
    if (draw->kind == PWR_DRAW_RECORD) {
        pwr_cover_from_list_beneath(samples, &draw->record->list, &matrix, &reached, open, covered);
        return;
    }
    struct pwr_sample_masks alike = match_colors(samples, draw);
    uint32_t max_verbs = pwr_sample_masks_any(samples, &alike) ? MAX_BOX_VERBS : MAX_BORDER_VERBS;
    bool exact =
        draw->kind == PWR_DRAW_SHAPE && !draw->outset &&
        (draw->shape.kind != PWR_SHAPE_PATH || draw->shape.path->outline.verb_count <= max_verbs);
    if (exact && draw->paint->style == PWR_STYLE_STROKE &&
        in_ems(samples, draw->paint->stroke.width, &matrix) < MIN_COVER_SIZE)
        return;
    if (exact)
        pwr_samples_keep_in_shape(samples, &draw->shape, draw->paint, &matrix, &reached);
    else if (!draw->outset)
        pwr_samples_keep_in_rect(samples, draw->bounds, list_matrix, &reached);
    for (uint32_t i = 0; i < samples->count; i++) {
        covered->of[i] |= exact ? reached.of[i] & alike.of[i] : 0;
        open->of[i] &= ~reached.of[i];
    }
}

void pwr_cover_from_beneath(struct pwr_samples *samples, const struct pwr_draw_list *list,
                            uint32_t end, const struct pwr_matrix *matrix,
                            struct pwr_sample_masks *open, struct pwr_sample_masks *covered)
{
    if (end == 0 || !pwr_sample_masks_any(samples, open))
        return;
    double pixel = samples->em / READING_EM_PIXELS;
    pwr_item_list near = find_near(samples, list->index, list->count, matrix, list->outset * pixel);
    for (uint32_t i = near.count; i-- > 0;) {
        const struct pwr_draw *draw = &list->draws[near.items[i]];
        /* Other text is no background, but a soft shadow sets text off from any. */
        if (near.items[i] >= end ||
            (draw->kind == PWR_DRAW_TEXT && draw->paint->mask_blur.sigma == 0) ||
            !touches(samples, draw, matrix, pixel))
            continue;
        note_change(&samples->probe, pwr_draw_zooms(draw).min);
        cover_from_draw(samples, draw, matrix, open, covered);
        if (!pwr_text_work_spend(samples->work, 100) || !pwr_sample_masks_any(samples, open))
            break;
    }
    g_free(near.items);
}

void pwr_cover_from_list_beneath(struct pwr_samples *samples, const struct pwr_draw_list *list,
                                 const struct pwr_matrix *matrix,
                                 const struct pwr_sample_masks *window,
                                 struct pwr_sample_masks *open, struct pwr_sample_masks *covered)
{
    struct pwr_sample_masks passed = *window;
    pwr_cover_from_beneath(samples, list, list->count, matrix, &passed, covered);
    for (uint32_t i = 0; i < samples->count; i++)
        open->of[i] &= passed.of[i] | ~window->of[i];
}
