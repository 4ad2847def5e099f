#include "server/session/image_render.h"

#include "server/export/export.h"
#include "server/session/hub_private.h"

#define SEARCH_MICROSECONDS (50 * 1000) /* between looks for a mailbox that is not back yet */

/* It waits on `timer` until it has a scene, and then on `export`. */
struct pwr_image_render {
    struct pwr_image_render_params params; /* `done` is NULL once cancelled */
    struct pwr_view view;
    struct pwr_budget *budget;
    struct pwr_error error;
    const struct pwr_scene *scene;

    struct pwr_mailbox *mailbox;
    uint64_t sync_point;
    bool resumed, is_lost;
    uint64_t timeout; /* milliseconds */
    int64_t deadline; /* monotonic microseconds */
    GHook *hook;
    struct pwr_task timer;

    struct pwr_export *export;
    struct pwr_buffer *pixels;
};

static size_t pixel_bytes(const struct pwr_image_render *render)
{
    return (size_t)render->view.width * render->view.height * sizeof(uint32_t);
}

static void destroy(struct pwr_image_render *render)
{
    pwr_release(render->pixels);
    pwr_release(render->mailbox);
    pwr_release(render->scene);
    pwr_release(render->budget);
    g_free(render);
}

static void complete(struct pwr_image_render *render, const struct pwr_image *image)
{
    if (image && render->is_lost)
        pwr_fail(&render->error, PWR_ERROR_NOT_FOUND,
                 "its mailbox no longer has sync point %" G_GUINT64_FORMAT, render->sync_point);
    if (render->params.done)
        render->params.done(render->params.user, image, &render->error);
    else
        pwr_release(image);
    destroy(render);
}

static bool copy_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct pwr_image_render *render = user;
    size_t width = render->view.width;
    (void)error;
    memcpy(render->pixels->words + y * width, pixels, width * sizeof *pixels);
    return true;
}

static void finish_export(void *user, const struct pwr_error *error)
{
    struct pwr_image_render *render = user;
    pwr_budget_refund(render->budget, pixel_bytes(render));
    if (error)
        render->error = *error;
    complete(render, error ? NULL
                           : pwr_image_create_rendered(render->pixels, render->view.width,
                                                       render->view.height, render->budget,
                                                       &render->error));
}

static bool start_export(struct pwr_image_render *render, struct pwr_error *error)
{
    if (!pwr_budget_charge(render->budget, pixel_bytes(render), error))
        return false;
    render->pixels = pwr_buffer_create(pixel_bytes(render));
    const struct pwr_session *session = render->params.session;
    render->export = pwr_export_start(&(struct pwr_export_params){
        .context = pwr_session_context(session, session->producer_lane),
        .scene = render->scene,
        .view = render->view,
        .write_row = copy_row,
        .done = finish_export,
        .user = render,
    });
    return true;
}

static void stop_waiting(struct pwr_image_render *render)
{
    if (render->hook)
        g_hook_destroy_link(&render->mailbox->waiters, g_steal_pointer(&render->hook));
}

/* Returns true once there is nothing more to wait for. */
static bool look_for_frame(struct pwr_image_render *render)
{
    const struct pwr_scene *scene =
        pwr_mailbox_frame(render->mailbox, render->sync_point, &render->error);
    if (render->resumed && render->error.code) {
        render->error = (struct pwr_error){0};
        render->is_lost = true;
    }
    render->scene = render->is_lost ? pwr_scene_create(0) : pwr_retain(scene);
    return render->scene || render->error.code;
}

static void notice_frame(void *user)
{
    struct pwr_image_render *render = user;
    if (look_for_frame(render)) {
        stop_waiting(render);
        pwr_task_cancel(&render->timer);
    }
}

static void end_wait(struct pwr_task *timer)
{
    struct pwr_image_render *render = timer->user;
    stop_waiting(render);
    if (!render->scene)
        pwr_fail(&render->error, PWR_ERROR_TIMEOUT,
                 "the mailbox did not reach sync point %" G_GUINT64_FORMAT
                 " within %" G_GUINT64_FORMAT " ms",
                 render->sync_point, render->timeout);
    if (!render->params.done || !render->scene || !start_export(render, &render->error))
        complete(render, NULL);
}

static bool find_mailbox(struct pwr_image_render *render);

static void search_again(struct pwr_task *timer)
{
    struct pwr_image_render *render = timer->user;
    if (pwr_task_is_cancelled(timer) || !find_mailbox(render))
        complete(render, NULL);
}

static void set_timer(struct pwr_image_render *render, void (*finish)(struct pwr_task *timer),
                      int64_t microseconds)
{
    render->timer = (struct pwr_task){.finish = finish, .user = render};
    pwr_task_submit_after(render->params.session->context.tasks, &render->timer, microseconds);
}

/* Starts the next step. Returns false if there is none. */
static bool find_mailbox(struct pwr_image_render *render)
{
    struct pwr_session *session = render->params.session;
    const char *name = render->params.request->imported->mailbox;
    struct pwr_mailbox *mailbox = g_hash_table_lookup(session->hub->mailboxes, name);
    bool found = mailbox && g_str_equal(mailbox->family, session->mailbox->family);
    int64_t time_left = render->deadline - g_get_monotonic_time();
    if (!found && render->resumed && time_left > 0) {
        set_timer(render, search_again, SEARCH_MICROSECONDS);
        return true;
    }
    if (!found)
        return pwr_fail(&render->error, PWR_ERROR_NOT_FOUND,
                        "there is no such mailbox in session %s or %s.*", session->mailbox->family,
                        session->mailbox->family);
    if (!pwr_grant_allows(render->params.grant, PWR_ROLE_VIEW, mailbox->owner))
        return pwr_fail(&render->error, PWR_ERROR_FORBIDDEN,
                        "an import needs a token that may view the mailbox's session");
    if (!pwr_mailbox_link(session->mailbox, mailbox, &render->error))
        return false;
    render->mailbox = pwr_retain(mailbox);
    if (look_for_frame(render))
        return render->scene && start_export(render, &render->error);

    render->hook = g_hook_alloc(&mailbox->waiters);
    render->hook->func = (void *)notice_frame;
    render->hook->data = render;
    g_hook_append(&mailbox->waiters, render->hook);
    set_timer(render, end_wait, time_left);
    return true;
}

static bool start_import(struct pwr_image_render *render, const Pwr__ImportedImage *imported)
{
    uint64_t longest = render->params.session->hub->settings.limits.import_ms;
    render->sync_point = imported->sync_point;
    render->resumed = imported->resumed;
    render->timeout = imported->timeout_ms ? MIN(imported->timeout_ms, longest) : longest;
    render->deadline = g_get_monotonic_time() + (int64_t)render->timeout * G_TIME_SPAN_MILLISECOND;
    return find_mailbox(render);
}

struct pwr_image_render *pwr_image_render_start(const struct pwr_image_render_params *params,
                                                struct pwr_error *error)
{
    const struct pwr_image_render_request *request = params->request;
    struct pwr_image_render *render = g_new(struct pwr_image_render, 1);
    *render = (struct pwr_image_render){
        .params = *params,
        .view = request->view,
        .budget = pwr_retain(params->session->budget),
        .scene = pwr_retain(request->scene),
    };
    if (request->imported ? start_import(render, request->imported)
                          : start_export(render, &render->error))
        return render;
    *error = render->error;
    destroy(render);
    return NULL;
}

void pwr_image_render_cancel(struct pwr_image_render *render)
{
    render->params.done = NULL;
    if (render->export) {
        pwr_export_cancel(render->export);
    } else {
        stop_waiting(render);
        pwr_task_cancel(&render->timer);
    }
}
