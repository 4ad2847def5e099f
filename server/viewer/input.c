/* A viewer's pointer and keys: what lies under the pointer, and the events for the producer. */
#include "server/viewer/viewer_private.h"

enum {
    MAX_KEY_BYTES = 64,
    MAX_TEXT_BYTES = 4096,
    MAX_HIT_STEPS = 1 << 18, /* for one request, since every session waits for this thread */
};

/* The topmost note of each kind. The tree's records own the texts, which are never NULL. */
struct hit {
    const char *tooltip, *link, *cursor, *wheel;
    uint32_t custom_data, layer_id;
};

static const struct hit no_hit = {.tooltip = "", .link = "", .cursor = "", .wheel = ""};

static bool contains(struct pwr_rect rect, struct pwr_point point)
{
    return rect.left <= point.x && point.x < rect.right && rect.top <= point.y &&
           point.y < rect.bottom;
}

static void take_note(struct hit *hit, const struct pwr_note *note, uint32_t layer_id)
{
    if (note->kind == PWR_NOTE_TOOLTIP && !*hit->tooltip) {
        hit->tooltip = note->text;
    } else if (note->kind == PWR_NOTE_LINK && !*hit->link) {
        hit->link = note->text;
    } else if (note->kind == PWR_NOTE_CURSOR && !*hit->cursor) {
        hit->cursor = note->text;
    } else if (note->kind == PWR_NOTE_WHEEL && !*hit->wheel) {
        hit->wheel = note->text;
    } else if (note->kind == PWR_NOTE_CUSTOM_DATA && !hit->custom_data) {
        hit->custom_data = note->id;
        hit->layer_id = layer_id;
    }
}

static void search_layer(struct hit *hit, const struct pwr_layer *layer, struct pwr_point point,
                         int64_t *steps)
{
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct pwr_note));
    struct pwr_note_search search = {{point.x, point.y, point.x, point.y}, notes, *steps - 1};
    for (size_t i = layer->record_count; i-- > 0 && search.steps > 0;)
        pwr_record_find_notes(layer->records[i], &search);
    *steps = search.steps;
    for (guint i = 0; i < notes->len; i++) {
        const struct pwr_note *note = &g_array_index(notes, struct pwr_note, i);
        if (contains(note->bounds, point))
            take_note(hit, note, layer->id);
    }
}

static struct pwr_point point_in_layer(const struct pwr_view *view, const struct pwr_scene *scene,
                                       const struct pwr_layer *layer, const Pwr__InputEvent *event)
{
    double x = layer->translation_x;
    double y = layer->translation_y;
    if (layer->fixed && view->scale > 0) {
        struct pwr_placement placement = pwr_view_place(view, scene, layer);
        x = (double)(placement.origin_x + view->left) / view->scale;
        y = (double)(placement.origin_y + view->top) / pwr_view_scale(view).y;
    }
    return (struct pwr_point){(float)((event->x - x) / layer->scale),
                              (float)((event->y - y) / layer->scale)};
}

/* It looks at no more than `steps` layers, records and notes. */
static struct hit hit_test(const struct pwr_tree *tree, const struct pwr_view *view,
                           const Pwr__InputEvent *event, int64_t steps)
{
    struct hit hit = no_hit;
    for (size_t i = tree->scene->layer_count; i-- > 0 && steps > 0;) {
        const struct pwr_layer *layer = &tree->scene->layers[i];
        struct pwr_point point = point_in_layer(view, tree->scene, layer, event);
        if (layer->opacity == 0 || !contains(layer->clip, point))
            continue;
        search_layer(&hit, layer, point, &steps);
        if (layer->opacity == 1 && contains(tree->layers[i].opaque, point))
            break;
    }
    return hit;
}

static void report_hit(struct pwr_viewer *viewer, const struct hit *hit, bool clicked)
{
    Pwr__Hit *reported = &viewer->input.hit;
    bool same =
        hit->custom_data == reported->custom_data && strcmp(hit->tooltip, reported->tooltip) == 0 &&
        strcmp(hit->link, reported->link) == 0 && strcmp(hit->cursor, reported->cursor) == 0 &&
        strcmp(hit->wheel, reported->wheel) == 0;
    /* The answer to a click is not overtaken by the moves after it. */
    if (!clicked && (same || reported->clicked))
        return;
    g_free(reported->tooltip);
    g_free(reported->link);
    g_free(reported->cursor);
    g_free(reported->wheel);
    reported->tooltip = g_strdup(hit->tooltip);
    reported->link = g_strdup(hit->link);
    reported->cursor = g_strdup(hit->cursor);
    reported->wheel = g_strdup(hit->wheel);
    reported->custom_data = hit->custom_data;
    reported->clicked = clicked;
    viewer->input.hit_changed = true;
}

static bool check_event(const Pwr__InputEvent *event, struct pwr_error *error)
{
    if (!isfinite(event->x) || !isfinite(event->y) || !isfinite(event->delta_x) ||
        !isfinite(event->delta_y))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "an input event has a number that is not finite");
    if (strlen(event->key) > MAX_KEY_BYTES || strlen(event->code) > MAX_KEY_BYTES)
        return pwr_fail(error, PWR_ERROR_LIMIT, "a key's name is over the limit of %d bytes",
                        MAX_KEY_BYTES);
    if (!g_utf8_validate(event->key, -1, NULL) || !g_utf8_validate(event->code, -1, NULL))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a key's name is not UTF-8");
    if (strlen(event->text) > MAX_TEXT_BYTES)
        return pwr_fail(error, PWR_ERROR_LIMIT, "an event's text is over the limit of %d bytes",
                        MAX_TEXT_BYTES);
    if (!g_utf8_validate(event->text, -1, NULL))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "an event's text is not UTF-8");
    return true;
}

/* Notes where the pointer is, and fills in what lies under it. */
static void follow_pointer(struct pwr_viewer *viewer, Pwr__InputEvent *event, int64_t steps)
{
    struct pwr_viewer_input *input = &viewer->input;
    input->has_pointer = event->kind != PWR__INPUT_EVENT__KIND__POINTER_LEAVE;
    input->pointer_id = event->pointer_id;
    input->x = event->x;
    input->y = event->y;

    struct hit hit = no_hit;
    if (viewer->target && input->has_pointer)
        hit = hit_test(viewer->target, &viewer->request.params.view, event, steps);
    if (input->withheld) /* its wheel could scroll nothing else */
        hit.wheel = "";
    report_hit(viewer, &hit,
               event->kind == PWR__INPUT_EVENT__KIND__CLICK ||
                   event->kind == PWR__INPUT_EVENT__KIND__AUX_CLICK);
    event->layer_id = hit.layer_id;
    event->custom_data = hit.custom_data;
}

static void handle_event(struct pwr_viewer *viewer, Pwr__InputEvent event, int64_t steps)
{
    const struct pwr_view *view = &viewer->request.params.view;
    bool pans = view->interactive && view->scale > 0;
    /* Fields that we do not know have no limit on their size, so they stop here. */
    event.base.n_unknown_fields = 0;
    event.viewer_id = viewer->id;
    event.layer_id = event.custom_data = 0;
    event.pan_x = pans ? (double)view->left / view->scale : 0;
    event.pan_y = pans ? (double)view->top / pwr_view_scale(view).y : 0;
    event.window_width = pans ? view->width / view->scale : 0;
    event.window_height = pans ? view->height / pwr_view_scale(view).y : 0;
    event.scene_width = viewer->target ? viewer->target->scene->width : 0;
    event.scene_height = viewer->target ? viewer->target->scene->height : 0;
    if (event.kind != PWR__INPUT_EVENT__KIND__KEY_DOWN &&
        event.kind != PWR__INPUT_EVENT__KIND__KEY_UP && event.kind != PWR__INPUT_EVENT__KIND__TEXT)
        follow_pointer(viewer, &event, steps);
    if (!viewer->input.withheld)
        viewer->group->client->did_receive_input(viewer->group->user, &event);
}

void pwr_viewer_release_pointer(struct pwr_viewer *viewer)
{
    Pwr__InputEvent leave = PWR__INPUT_EVENT__INIT;
    leave.kind = PWR__INPUT_EVENT__KIND__POINTER_LEAVE;
    leave.pointer_id = viewer->input.pointer_id;
    leave.x = viewer->input.x;
    leave.y = viewer->input.y;
    if (viewer->input.has_pointer)
        handle_event(viewer, leave, 0);
}

void pwr_viewer_withhold_input(struct pwr_viewer *viewer)
{
    viewer->input.withheld = true;
}

bool pwr_viewer_handle_events(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                              struct pwr_error *error)
{
    for (size_t i = 0; i < request->n_events; i++) {
        if (!check_event(request->events[i], error))
            return false;
        handle_event(viewer, *request->events[i], MAX_HIT_STEPS / (int64_t)request->n_events);
    }
    return true;
}

void pwr_viewer_send_hit(struct pwr_viewer *viewer, struct pwr_update *update)
{
    if (viewer->input.hit_changed)
        pwr_update_set_hit(update, &viewer->input.hit);
    viewer->input.hit_changed = false;
    viewer->input.hit.clicked = false;
}
