#include "server/picking/hit_test.h"

#include "codec/paint/notes/pick.h"
#include "codec/scene/labels.h"

/* CSS pixels by which a finger may miss an instance. */
#define TOUCH_REACH 16

/* The pointer, on one layer. */
struct place {
    const struct pwr_layer *layer;
    double x, y;
    struct pwr_scale scale;
};

static bool contains(struct pwr_rect rect, struct place place)
{
    return rect.left <= place.x && place.x < rect.right && rect.top <= place.y &&
           place.y < rect.bottom;
}

/* The labels of one layer, at one zoom. */
struct label_filter {
    const struct pwr_labels *labels;
    float zoom;
};

static bool shows_label(const void *user, uint32_t label)
{
    const struct label_filter *filter = user;
    return pwr_label_shows(&filter->labels->items[label], filter->zoom);
}

/* Fills in what `pick` still lacks, from one layer. */
static void search_layer(struct pwr_note_pick *pick, struct place place,
                         const struct pwr_view *view, const struct pwr_scene *scene)
{
    const struct pwr_layer *layer = place.layer;
    struct pwr_scale scale = pwr_view_scale(view);
    scale.x = place.scale.x;
    scale.y = place.scale.y;
    struct label_filter filter = {layer->labels,
                                  layer->labels ? pwr_labels_zoom(layer->labels, scale) : 0};
    struct pwr_note_pick own = {.x = place.x,
                                .y = place.y,
                                .zoom_x = scale.x / scale.pixel_ratio,
                                .zoom_y = scale.y / scale.pixel_ratio,
                                .zoom = pwr_view_zoom(view, scene),
                                .reach = pick->reach,
                                .shows_label = layer->labels ? shows_label : NULL,
                                .user = &filter,
                                .steps = pick->steps,
                                .picked = pick->picked};
    uint32_t first_label = layer->labels ? layer->labels->count : 0;
    for (size_t i = layer->record_count; i-- > 0 && own.steps > 0;) {
        first_label -= layer->labels ? layer->records[i]->label_count : 0;
        pwr_record_pick(layer->records[i], first_label, &own);
    }
    pwr_note_pick_finish(&own);
    pick->steps = own.steps;
    pick->picked = own.picked;
}

static struct place place_on(const struct pwr_view *view, const struct pwr_scene *scene,
                             const struct pwr_layer *layer, const Pwr__InputEvent *event)
{
    struct pwr_placement placement = pwr_view_place(view, scene, layer);
    if (!layer->fixed && !layer->options.anchor)
        return (struct place){layer, (event->x - layer->translation_x) / layer->scale,
                              (event->y - layer->translation_y) / layer->scale, placement.scale};
    struct pwr_scale scale = pwr_view_scale(view);
    double x = event->x * scale.x - (double)(view->left + placement.origin_x);
    double y = event->y * scale.y - (double)(view->top + placement.origin_y);
    return (struct place){layer, x / placement.scale.x, y / placement.scale.y, placement.scale};
}

static const char *text_of(const struct pwr_picked *picked, enum pwr_note_kind kind)
{
    return picked->texts[kind] ? picked->texts[kind] : "";
}

struct pwr_hit pwr_hit_test(const struct pwr_tree *tree, const struct pwr_view *view,
                            const Pwr__InputEvent *event, int64_t steps)
{
    struct pwr_hit hit = {0};
    struct pwr_note_pick pick = {.reach = event->touch ? TOUCH_REACH : 0, .steps = steps};
    for (size_t i = tree->scene->layer_count; i-- > 0;) {
        const struct pwr_layer *layer = &tree->scene->layers[i];
        struct place place = place_on(view, tree->scene, layer, event);
        if (!contains(layer->clip, place) || !pwr_layer_is_shown(layer, view->choices))
            continue;
        if (layer->opacity > 0)
            search_layer(&pick, place, view, tree->scene);
        if (!hit.layer || (pick.picked.id && !hit.custom_data))
            hit = (struct pwr_hit){
                .custom_data = pick.picked.id, .layer = layer, .x = place.x, .y = place.y};
        /* A legend or a panel is not seen through, as in a web page, even if it is translucent. */
        bool is_panel = layer->options.anchor && layer->opacity > 0;
        if (is_panel || (layer->opacity == 1 && contains(tree->layers[i].opaque, place)))
            break;
    }
    hit.tooltip = text_of(&pick.picked, PWR_NOTE_TOOLTIP);
    hit.link = text_of(&pick.picked, PWR_NOTE_LINK);
    hit.cursor = text_of(&pick.picked, PWR_NOTE_CURSOR);
    hit.wheel = text_of(&pick.picked, PWR_NOTE_WHEEL);
    return hit;
}
