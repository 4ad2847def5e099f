#include "server/picking/hit_test.h"

/* The pointer, on one layer. */
struct place {
    const struct pwr_layer *layer;
    double x, y;
};

static bool contains(struct pwr_rect rect, struct place place)
{
    return rect.left <= place.x && place.x < rect.right && rect.top <= place.y &&
           place.y < rect.bottom;
}

static void set_target(struct pwr_hit *hit, struct place place)
{
    hit->layer = place.layer;
    hit->x = place.x;
    hit->y = place.y;
}

static void take_note(struct pwr_hit *hit, const struct pwr_note *note, struct place place)
{
    if (note->kind == PWR_NOTE_TOOLTIP && !*hit->tooltip) {
        hit->tooltip = note->text;
    } else if (note->kind == PWR_NOTE_LINK && !*hit->link) {
        hit->link = note->text;
    } else if (note->kind == PWR_NOTE_CURSOR && !*hit->cursor) {
        hit->cursor = note->text;
    } else if (note->kind == PWR_NOTE_WHEEL && !*hit->wheel) {
        hit->wheel = note->text;
    } else if (note->kind == PWR_NOTE_CUSTOM_DATA && !hit->custom_data && note->id) {
        hit->custom_data = note->id;
        set_target(hit, place);
    }
}

static void search_layer(struct pwr_hit *hit, struct place place, int64_t *steps)
{
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct pwr_note));
    struct pwr_note_search search = {
        {(float)place.x, (float)place.y, (float)place.x, (float)place.y}, notes, *steps};
    for (size_t i = place.layer->record_count; i-- > 0 && search.steps > 0;)
        pwr_record_find_notes(place.layer->records[i], &search);
    *steps = search.steps;
    for (guint i = 0; i < notes->len; i++) {
        const struct pwr_note *note = &g_array_index(notes, struct pwr_note, i);
        if (contains(note->bounds, place))
            take_note(hit, note, place);
    }
}

static struct place place_on(const struct pwr_view *view, const struct pwr_scene *scene,
                             const struct pwr_layer *layer, double x, double y)
{
    if (!layer->fixed && !layer->options.anchor)
        return (struct place){layer, (x - layer->translation_x) / layer->scale,
                              (y - layer->translation_y) / layer->scale};
    struct pwr_placement placement = pwr_view_place(view, scene, layer);
    return (struct place){
        layer, (x * view->scale - (double)(view->left + placement.origin_x)) / placement.scale.x,
        (y * pwr_view_scale(view).y - (double)(view->top + placement.origin_y)) /
            placement.scale.y};
}

struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view, double x,
                            double y, int64_t steps)
{
    struct pwr_hit hit = PWR_HIT_NONE;
    for (size_t i = tree->scene->layer_count; i-- > 0;) {
        const struct pwr_layer *layer = &tree->scene->layers[i];
        struct place place = place_on(view, tree->scene, layer, x, y);
        if (!contains(layer->clip, place) || !pwr_layer_is_shown(layer, view->choices))
            continue;
        if (!hit.layer)
            set_target(&hit, place);
        if (layer->opacity > 0)
            search_layer(&hit, place, &steps);
        /* A legend or a panel is not seen through, as in a web page, even if it is translucent. */
        bool is_panel = layer->options.anchor && layer->opacity > 0;
        if (is_panel || (layer->opacity == 1 && contains(tree->layers[i].opaque, place)))
            break;
    }
    return hit;
}
