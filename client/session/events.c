/* Viewers' input, as the public event. */
#include "client/session/session.h"
#include "codec/scene/view.h"

G_STATIC_ASSERT((int)PAINTWIRE_EVENT_TEXT == PWR__INPUT_EVENT__KIND__TEXT);

/* Finds the pointer in a layer's units, and returns true if the layer shows there. */
static bool locate(const struct pwr_commit_layer *placement, const Pwr__InputEvent *input,
                   double *x, double *y)
{
    struct pwr_layer layer = {
        .translation_x = placement->translation_x,
        .translation_y = placement->translation_y,
        .scale = placement->scale,
        .clip = pwr_rect_intersect(placement->clip,
                                   (struct pwr_rect){0, 0, placement->width, placement->height}),
        .fixed = placement->fixed,
    };
    *x = input->x - layer.translation_x;
    *y = input->y - layer.translation_y;
    if (layer.fixed) {
        /* The viewer's window as a view, fine enough that its rounding does not matter. */
        const double extent = PWR_VIEW_MAX_EXTENT;
        double scale = extent / fmax(fmax(input->window_width, input->window_height), 1 / extent);
        struct pwr_view view = {.scale = scale,
                                .left = pwr_snap(input->pan_x * scale),
                                .top = pwr_snap(input->pan_y * scale),
                                .width = (int32_t)pwr_snap(input->window_width * scale),
                                .height = (int32_t)pwr_snap(input->window_height * scale),
                                .interactive = true};
        struct pwr_scene scene = {.width = input->scene_width, .height = input->scene_height};
        struct pwr_placement placed = pwr_view_place(&view, &scene, &layer);
        *x = input->x - (double)(view.left + placed.origin_x) / scale;
        *y = input->y - (double)(view.top + placed.origin_y) / scale;
    }
    *x /= layer.scale;
    *y /= layer.scale;
    return *x >= layer.clip.left && *x < layer.clip.right && *y >= layer.clip.top &&
           *y < layer.clip.bottom;
}

static void find_canvas(paintwire_session *session, const Pwr__InputEvent *input,
                        paintwire_event *event)
{
    pthread_mutex_lock(&session->mutex);
    const struct pwr_frozen_scene *scene = session->committed;
    for (size_t i = scene ? scene->layer_count : 0; i-- > 0 && !event->canvas;) {
        const struct pwr_commit_layer *layer = &scene->layers[i].placement;
        if (locate(layer, input, &event->canvas_x, &event->canvas_y))
            event->canvas = g_hash_table_lookup(session->canvases, GUINT_TO_POINTER(layer->id));
    }
    pthread_mutex_unlock(&session->mutex);
    if (!event->canvas)
        event->canvas_x = event->canvas_y = 0;
}

paintwire_status paintwire_next_event(paintwire_session *session, double seconds,
                                      const paintwire_event **event)
{
    PWR_REQUIRE_HANDLE(session);
    PWR_REQUIRE(event, "the place for the event is NULL");
    *event = NULL;
    struct pwr_error error = {0};
    g_clear_pointer(&session->event_message, pwr_release);
    if (session->thread)
        session->event_message = pwr_producer_thread_next_event(session->thread, seconds, &error);
    else
        pwr_fail(&error, PWR_ERROR_UNSUPPORTED, "a recording has no viewers");
    if (!session->event_message)
        return error.code ? pwr_report(&error) : PAINTWIRE_PENDING;

    const Pwr__InputEvent *input = session->event_message->message;
    session->event = (paintwire_event){
        .type = (paintwire_event_type)input->kind,
        .viewer_id = input->viewer_id,
        .x = input->x,
        .y = input->y,
        .region_id = input->custom_data,
        .button = input->button,
        .buttons = input->buttons,
        .modifiers = input->modifiers,
        .pointer_id = input->pointer_id,
        .delta_x = input->delta_x,
        .delta_y = input->delta_y,
        .key = input->key,
        .code = input->code,
        .text = input->text,
    };
    if (input->kind != PWR__INPUT_EVENT__KIND__POINTER_LEAVE)
        find_canvas(session, input, &session->event);
    *event = &session->event;
    return PAINTWIRE_OK;
}

int paintwire_event_fd(paintwire_session *session)
{
    return session && session->thread ? pwr_producer_thread_event_fd(session->thread) : -1;
}
