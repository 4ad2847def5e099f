#include "codec/paint/notes/find.h"

#include "codec/paint/model/bounds.h"
#include "codec/paint/model/record_storage.h"
#include "codec/paint/notes/candidates.h"

/* `matrix` maps the list's units to those of the area, and of `clip`, which cuts every note. */
static void find_notes(const struct pwr_note_list *list, const struct pwr_matrix *matrix,
                       struct pwr_rect clip, struct pwr_note_search *search)
{
    struct pwr_matrix inverse;
    search->steps--;
    if (list->count == 0 || !pwr_matrix_invert(matrix, &inverse))
        return;
    struct pwr_candidates candidates = pwr_candidates_find(
        list->index, list->count, pwr_bounds_map(&inverse, search->area), &search->steps);
    for (uint32_t at; pwr_candidates_next(&candidates, &at);) {
        const struct pwr_note_item *item = &list->items[at];
        struct pwr_rect bounds = pwr_bounds_intersect(pwr_bounds_map(matrix, item->bounds), clip);
        if (!pwr_rect_touches(bounds, search->area) ||
            !pwr_zoom_range_contains(item->zooms, search->zoom))
            continue;
        if (item->kind == PWR_NOTE_ITEM_RECORD) {
            struct pwr_matrix inner = pwr_matrix_multiply(matrix, item->matrix);
            find_notes(item->list, &inner, bounds, search);
        } else if (item->kind == PWR_NOTE_ITEM_LAYER) {
            find_notes(item->list, matrix, bounds, search);
        } else if (item->kind == PWR_NOTE_ITEM_SHAPE) {
            struct pwr_found_note found = {item->note, bounds};
            g_array_append_val(search->found, found);
        }
    }
    g_free(candidates.found.items);
}

void pwr_record_find_notes(const struct pwr_record *record, struct pwr_note_search *search)
{
    find_notes(&record->storage->note_list, &PWR_MATRIX_IDENTITY, PWR_RECT_EVERYTHING, search);
}
