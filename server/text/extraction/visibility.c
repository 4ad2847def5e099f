#include "server/text/extraction/visibility.h"

#include "server/text/extraction/cover.h"

/* Of 16. A careless box lets the tails of letters stick out, so a quarter is not enough. */
#define MIN_SHOWN_POINTS 5

static const struct pwr_draw *draw_at(const struct pwr_draw_place *place)
{
    return &place->list->draws[place->at];
}

/* From the units of the place's list to the batch's. */
static struct pwr_matrix matrix_at(const struct pwr_samples *samples,
                                   const struct pwr_draw_place *place)
{
    return place->is_pinned ? place->matrix
                            : pwr_matrix_multiply(&samples->probe.from_scene, &place->matrix);
}

static struct pwr_matrix matrix_of(const struct pwr_samples *samples,
                                   const struct pwr_placed_record *placed)
{
    return pwr_matrix_multiply(&samples->probe.from_scene, &placed->matrix);
}

static bool is_near(const struct pwr_samples *samples, const struct pwr_placed_record *placed)
{
    return pwr_box_touches(pwr_box_map(&samples->probe.from_scene, placed->bounds),
                           samples->bounds);
}

static void keep_unclipped(struct pwr_samples *samples, const struct pwr_draw_place *place,
                           const struct pwr_neighbourhood *around, struct pwr_sample_masks *shown)
{
    for (; place; place = place->parent) {
        const struct pwr_draw *draw = draw_at(place);
        pwr_text_work_spend(samples->work, 10);
        struct pwr_matrix matrix = matrix_at(samples, place);
        pwr_samples_keep_in_clips(samples, draw->clip, &matrix, shown);
        if (draw->kind == PWR_DRAW_LAYER && draw->layer->bounded) {
            matrix = pwr_matrix_multiply(&matrix, draw->matrix);
            pwr_samples_keep_in_rect(samples, draw->layer->bounds, &matrix, shown);
        }
    }
    const struct pwr_placed_record *own = around->records[around->own];
    struct pwr_rect scene = {0, 0, (float)around->scene->width, (float)around->scene->height};
    struct pwr_matrix matrix = matrix_of(samples, own);
    pwr_samples_keep_in_rect(samples, own->layer->clip, &matrix, shown);
    pwr_samples_keep_in_rect(samples, scene, &samples->probe.from_scene, shown);
}

/* Plays the records from `first` to the end of their layer. Returns the index after them. */
static uint32_t cover_with_records(struct pwr_cover_target *target,
                                   const struct pwr_neighbourhood *around, uint32_t first,
                                   const struct pwr_layer *layer,
                                   const struct pwr_sample_masks *window)
{
    uint32_t i = first;
    for (; i < around->count && around->records[i]->layer == layer; i++) {
        const struct pwr_placed_record *placed = around->records[i];
        struct pwr_matrix matrix = matrix_of(target->samples, placed);
        if (is_near(target->samples, placed))
            pwr_cover_with_list(target, &placed->record->list, 0, &matrix, window);
    }
    return i;
}

static void cover_from_above(struct pwr_cover_target *target, const struct pwr_draw_place *place,
                             const struct pwr_neighbourhood *around,
                             const struct pwr_sample_masks *shown)
{
    for (; place; place = place->parent) {
        struct pwr_matrix matrix = matrix_at(target->samples, place);
        pwr_cover_with_list(target, place->list, place->at + 1, &matrix, shown);
    }
    uint32_t next = cover_with_records(target, around, around->own + 1,
                                       around->records[around->own]->layer, shown);
    while (next < around->count) {
        const struct pwr_placed_record *first = around->records[next];
        struct pwr_cover_target layer = {.samples = target->samples, .isolated = true};
        struct pwr_sample_masks window = *shown;
        struct pwr_matrix matrix = matrix_of(target->samples, first);
        pwr_samples_keep_in_rect(target->samples, first->layer->clip, &matrix, &window);
        next = cover_with_records(&layer, around, next, first->layer, &window);
        for (uint32_t i = 0; i < target->samples->count; i++)
            target->covered.of[i] |= layer.covered.of[i];
    }
}

static bool keeps_colors(const struct pwr_draw *draw)
{
    return draw->kind != PWR_DRAW_LAYER ||
           (pwr_paint_is_flat(draw->paint) && !draw->layer->filter && !draw->layer->backdrop);
}

static void cover_from_beneath(struct pwr_cover_target *target, const struct pwr_draw_place *place,
                               const struct pwr_neighbourhood *around, struct pwr_sample_masks open)
{
    struct pwr_samples *samples = target->samples;
    for (; place; place = place->parent) {
        /* What lies beneath a pinned group changes with the zoom. */
        if (!keeps_colors(draw_at(place)) || draw_at(place)->kind == PWR_DRAW_PINNED)
            return;
        pwr_cover_from_beneath(samples, place->list, place->at, &place->matrix, &open,
                               &target->covered);
    }
    for (uint32_t i = around->own; i-- > 0;) {
        const struct pwr_placed_record *placed = around->records[i];
        const struct pwr_draw_list *list = &placed->record->list;
        if (!is_near(samples, placed))
            continue;
        struct pwr_sample_masks within = open;
        pwr_samples_keep_in_rect(samples, placed->layer->clip, &placed->matrix, &within);
        pwr_cover_from_list_beneath(samples, list, &placed->matrix, &within, &open,
                                    &target->covered);
    }
}

bool pwr_layer_hides_scene(const struct pwr_layer *layer, const struct pwr_scene *scene,
                           struct pwr_text_work *work)
{
    const uint32_t columns = 8;
    const uint32_t rows = PWR_MAX_SAMPLES / columns;
    pwr_vector cell = {scene->width / columns, scene->height / rows};
    g_autofree struct pwr_samples *samples = g_new0(struct pwr_samples, 1);
    g_autoptr(GHashTable) cover_ends = g_hash_table_new(NULL, NULL);
    samples->work = work;
    samples->cover_ends = cover_ends;
    samples->bounds = (struct pwr_box){0, 0, scene->width, scene->height};
    samples->em = cell[X];
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            pwr_vector corner = cell * (pwr_vector){column, row};
            samples->items[samples->count++] =
                (struct pwr_sample){corner,
                                    {cell[X], 0},
                                    {0, cell[Y]},
                                    .bounds = pwr_box_include(pwr_box_at(corner), corner + cell)};
        }
    }
    struct pwr_cover_target target = {.samples = samples, .isolated = true};
    struct pwr_sample_masks window = pwr_sample_masks_filled(PWR_ALL_POINTS);
    struct pwr_matrix matrix = pwr_layer_to_scene(layer);
    pwr_samples_keep_in_rect(samples, layer->clip, &matrix, &window);
    for (size_t i = 0; i < layer->record_count; i++) {
        if (!layer->records[i]->list.follows_zoom)
            pwr_cover_with_list(&target, &layer->records[i]->list, 0, &matrix, &window);
    }
    pwr_samples_finish(samples);
    window = pwr_sample_masks_filled(PWR_ALL_POINTS);
    return memcmp(&target.covered, &window, sizeof window) == 0;
}

void pwr_text_find_visible(struct pwr_samples *samples, const struct pwr_draw_place *place,
                           const struct pwr_neighbourhood *around, bool shows[PWR_MAX_SAMPLES])
{
    struct pwr_sample_masks shown = pwr_sample_masks_filled(PWR_ALL_POINTS);
    struct pwr_cover_target target = {.samples = samples};
    keep_unclipped(samples, place, around, &shown);
    if (pwr_text_work_spend(samples->work, 2 * (uint64_t)around->count) &&
        pwr_sample_masks_any(samples, &shown)) {
        cover_from_beneath(&target, place, around, shown);
        cover_from_above(&target, place, around, &shown);
    }
    for (uint32_t i = 0; i < samples->count; i++)
        shows[i] = __builtin_popcount(shown.of[i] & ~target.covered.of[i]) >= MIN_SHOWN_POINTS;
}
