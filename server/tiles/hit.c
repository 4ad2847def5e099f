#include "server/tiles/hit.h"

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

static void search_layer(struct pwr_hit *hit, const struct pwr_layer *layer, struct pwr_point point)
{
    GArray *notes = g_array_new(false, false, sizeof(struct pwr_note));
    struct pwr_rect area = {point.x, point.y, point.x, point.y};
    for (size_t i = 0; i < layer->record_count; i++)
        pwr_record_find_notes(layer->records[i], area, notes);
    for (guint i = notes->len; i-- > 0;) {
        const struct pwr_note *note = &g_array_index(notes, struct pwr_note, i);
        if (holds(note->bounds, point))
            take_note(hit, note, layer->id);
    }
    g_array_unref(notes);
}

struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view, double x,
                            double y)
{
    struct pwr_hit hit = {.tooltip = "", .link = ""};
    for (size_t i = tree->scene->layer_count; i-- > 0;) {
        const struct pwr_layer *layer = &tree->scene->layers[i];
        double pan = layer->fixed && view->interactive ? 1 / view->scale : 0;
        struct pwr_point point = {
            (float)((x - pan * (double)view->left - layer->translation_x) / layer->scale),
            (float)((y - pan * (double)view->top - layer->translation_y) / layer->scale)};
        if (layer->opacity == 0 || !holds(layer->clip, point))
            continue;
        search_layer(&hit, layer, point);
        if (layer->opacity == 1 && holds(tree->layers[i].opaque, point))
            break;
    }
    return hit;
}
