/* Viewers' input, as the public event. */
#include "client/session/session.h"

G_STATIC_ASSERT((int)PAINTWIRE_EVENT_VIEW_END == PWR__INPUT_EVENT__KIND__VIEW_END);

static void find_canvas(paintwire_session *session, const Pwr__LayerPoint *target,
                        paintwire_event *event)
{
    pthread_mutex_lock(&session->mutex);
    event->canvas = g_hash_table_lookup(session->canvases, GUINT_TO_POINTER(target->layer_id));
    pthread_mutex_unlock(&session->mutex);
    event->canvas_x = event->canvas ? target->x : 0;
    event->canvas_y = event->canvas ? target->y : 0;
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
        .view = {input->pan_x, input->pan_y, input->window_width, input->window_height},
        .zoom_x = input->zoom_x,
        .zoom_y = input->zoom_y,
        .pixel_ratio = input->pixel_ratio,
    };
    if (input->target)
        find_canvas(session, input->target, &session->event);
    *event = &session->event;
    return PAINTWIRE_OK;
}

int paintwire_event_fd(paintwire_session *session)
{
    return session && session->thread ? pwr_producer_thread_event_fd(session->thread) : -1;
}
