/* A viewer's pointer, keys and view: what lies under the pointer, and the producer's events. */
#include "server/viewer/viewer_private.h"

enum {
    MAX_KEY_BYTES = 64,
    MAX_TEXT_BYTES = 4096,
    MAX_HIT_STEPS = 1 << 24, /* for one request, since the session's other viewers wait for it */
    REST_TIME = 100000,      /* microseconds for which a view must stand still */
};

static void report_hit(struct pwr_viewer *viewer, const struct pwr_hit *hit, bool clicked)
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
    pwr_viewer_did_change(viewer);
}

static bool check_event(const Pwr__InputEvent *event, struct pwr_error *error)
{
    if (event->kind == PWR__INPUT_EVENT__KIND__VIEW ||
        event->kind == PWR__INPUT_EVENT__KIND__VIEW_END)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "only the server makes events about a view");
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

static bool is_of_pointer(const Pwr__InputEvent *event)
{
    return event->kind < PWR__INPUT_EVENT__KIND__KEY_DOWN ||
           event->kind == PWR__INPUT_EVENT__KIND__AUX_CLICK;
}

void pwr_viewer_group_did_pick(void *user, struct pwr_pick *pick)
{
    const struct pwr_viewer_group *group = user;
    Pwr__InputEvent *event = &pick->event;
    struct pwr_hit *hit = &pick->hit;
    if (pick->withheld) /* its wheel could scroll nothing else */
        hit->wheel = "";
    if (pick->source && is_of_pointer(event))
        report_hit((void *)((char *)pick->source - offsetof(struct pwr_viewer, input.picks)), hit,
                   event->kind == PWR__INPUT_EVENT__KIND__CLICK ||
                       event->kind == PWR__INPUT_EVENT__KIND__AUX_CLICK);
    Pwr__LayerPoint target =
        PWR_MESSAGE(layer_point, hit->layer ? hit->layer->id : 0, hit->x, hit->y);
    event->target = hit->layer ? &target : NULL;
    event->custom_data = hit->custom_data;
    event->layer_id = hit->custom_data ? target.layer_id : 0;
    if (!pick->withheld)
        group->client->did_receive_input(group->user, event);
    event->target = NULL;
}

/* Fills in the server's fields, but for what the hit test finds. */
static struct pwr_pick describe_event(const struct pwr_viewer *viewer, Pwr__InputEvent event)
{
    const struct pwr_view *view = &viewer->request.params.view;
    struct pwr_scale scale = pwr_view_scale(view);
    bool pans = view->interactive && view->scale > 0;
    /* Fields that we do not know have no limit on their size, so they stop here. */
    event.base.n_unknown_fields = 0;
    event.viewer_id = viewer->id;
    event.pan_x = pans ? (double)view->left / view->scale : 0;
    event.pan_y = pans ? (double)view->top / scale.y : 0;
    event.window_width = pans ? view->width / view->scale : 0;
    event.window_height = pans ? view->height / scale.y : 0;
    event.pixel_ratio = scale.pixel_ratio;
    event.zoom_x = scale.x / scale.pixel_ratio;
    event.zoom_y = scale.y / scale.pixel_ratio;
    event.scene_width = viewer->target ? viewer->target->scene->width : 0;
    event.scene_height = viewer->target ? viewer->target->scene->height : 0;
    return (struct pwr_pick){.event = event, .withheld = viewer->input.withheld, .view = *view};
}

static void handle_event(struct pwr_viewer *viewer, const Pwr__InputEvent *event, int64_t steps)
{
    struct pwr_viewer_input *input = &viewer->input;
    bool leaves = event->kind == PWR__INPUT_EVENT__KIND__POINTER_LEAVE;
    struct pwr_pick pick = describe_event(viewer, *event);
    pick.source = &input->picks;
    if (!leaves && pick.view.scale > 0)
        pick.tree = viewer->target ? viewer->target : viewer->group->newest;
    if (is_of_pointer(event)) {
        pick.steps = steps;
        input->has_pointer = !leaves;
        input->pointer_id = event->pointer_id;
        input->x = event->x;
        input->y = event->y;
    }
    pwr_picker_add(viewer->group->picker, &pick);
}

/* It needs no test, but keeps its place among the events that do. */
static void tell_producer(const struct pwr_viewer *viewer, Pwr__InputEvent__Kind kind)
{
    Pwr__InputEvent event = PWR_MESSAGE(input_event, .kind = kind);
    struct pwr_pick pick = describe_event(viewer, event);
    pwr_picker_add(viewer->group->picker, &pick);
}

void pwr_viewer_leave(struct pwr_viewer *viewer)
{
    struct pwr_viewer_input *input = &viewer->input;
    Pwr__InputEvent leave =
        PWR_MESSAGE(input_event, .kind = PWR__INPUT_EVENT__KIND__POINTER_LEAVE, .x = input->x,
                    .y = input->y, .pointer_id = input->pointer_id);
    if (input->has_pointer)
        handle_event(viewer, &leave, 0);
    if (input->told_view && viewer->group->reports_views)
        tell_producer(viewer, PWR__INPUT_EVENT__KIND__VIEW_END);
    input->told_view = 0;
}

/* Never 0. */
static uint64_t digest_view(const struct pwr_viewer *viewer)
{
    Pwr__InputEvent event = describe_event(viewer, (Pwr__InputEvent){0}).event;
    double facts[] = {event.pan_x,  event.pan_y,  event.window_width, event.window_height,
                      event.zoom_x, event.zoom_y, event.pixel_ratio};
    return XXH3_64bits(facts, sizeof facts) | 1;
}

int64_t pwr_viewer_report_view(struct pwr_viewer *viewer, int64_t now)
{
    const struct pwr_viewer_request *request = &viewer->request;
    const struct pwr_plan_params *params = &request->params;
    bool is_watching = params->view.interactive && params->view.width > 0 &&
                       params->view.height > 0 && !request->hidden;
    bool is_moving = params->gesture || params->velocity.x != 0 || params->velocity.y != 0;
    if (!viewer->group->reports_views || viewer->input.withheld || !is_watching || is_moving)
        return G_MAXINT64;
    uint64_t digest = digest_view(viewer);
    if (digest == viewer->input.told_view && !viewer->input.repeats_view)
        return G_MAXINT64;
    if (now < request->moved_at + REST_TIME)
        return request->moved_at + REST_TIME;
    viewer->input.told_view = digest;
    viewer->input.repeats_view = false;
    tell_producer(viewer, PWR__INPUT_EVENT__KIND__VIEW);
    return G_MAXINT64;
}

void pwr_viewer_group_report_views(struct pwr_viewer_group *group, bool reports)
{
    group->reports_views = reports;
    for (GList *link = group->viewers.head; link && reports; link = link->next) {
        struct pwr_viewer *viewer = link->data;
        viewer->input.repeats_view = true;
        pwr_viewer_refresh_soon(viewer);
    }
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
        handle_event(viewer, request->events[i], MAX_HIT_STEPS / (int64_t)request->n_events);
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
