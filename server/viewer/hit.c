#include "server/viewer/hit.h"

static bool holds(struct pwr_rect rect, struct pwr_point point)
{
    return rect.left <= point.x && point.x < rect.right && rect.top <= point.y &&
           point.y < rect.bottom;
}

static void take_note(struct pwr_hit *hit, const struct pwr_note *note, uint32_t layer_id)
{
    if (note->kind == PWR_NOTE_TOOLTIP && !*hit->tooltip) {
        hit->tooltip = note->text;
    } else if (note->kind == PWR_NOTE_LINK && !*hit->link) {
        hit->link = note->text;
    } else if (note->kind == PWR_NOTE_CUSTOM_DATA && !hit->custom_data) {
        hit->custom_data = note->id;
        hit->layer_id = layer_id;
    }
}

static void search_layer(struct pwr_hit *hit, const struct pwr_layer *layer, struct pwr_point point,
                         int64_t *steps)
{
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct pwr_note));
    struct pwr_note_search search = {{point.x, point.y, point.x, point.y}, notes, *steps - 1};
    for (size_t i = layer->record_count; i-- > 0 && search.steps > 0;)
        pwr_record_find_notes(layer->records[i], &search);
    *steps = search.steps;
    for (guint i = 0; i < notes->len; i++) {
        const struct pwr_note *note = &g_array_index(notes, struct pwr_note, i);
        if (holds(note->bounds, point))
            take_note(hit, note, layer->id);
    }
}

struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view, double x,
                            double y, int64_t steps)
{
    struct pwr_hit hit = {.tooltip = "", .link = ""};
    for (size_t i = tree->scene->layer_count; i-- > 0 && steps > 0;) {
        const struct pwr_layer *layer = &tree->scene->layers[i];
        double pan = layer->fixed && view->interactive ? 1 / view->scale : 0;
        struct pwr_point point = {
            (float)((x - pan * (double)view->left - layer->translation_x) / layer->scale),
            (float)((y - pan * (double)view->top - layer->translation_y) / layer->scale)};
        if (layer->opacity == 0 || !holds(layer->clip, point))
            continue;
        search_layer(&hit, layer, point, &steps);
        if (layer->opacity == 1 && holds(tree->layers[i].opaque, point))
            break;
    }
    return hit;
}
