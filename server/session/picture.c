#include "server/session/picture.h"

#include "server/export/export.h"
#include "server/session/hub.h"

enum {
    SEARCH_MICROSECONDS = 50 * 1000 /* between looks for a mailbox that is not back yet */
};

/* It waits on `timer` until it has a scene, and then on `export`. */
struct pwr_picture {
    struct pwr_picture_params params; /* `done` is NULL once cancelled */
    struct pwr_view view;
    struct pwr_budget *budget;
    struct pwr_error error;
    const struct pwr_scene *scene;

    struct pwr_mailbox *mailbox;
    uint64_t sync_point;
    bool resumed;
    uint64_t timeout; /* milliseconds */
    int64_t deadline; /* monotonic microseconds */
    GHook *hook;
    struct pwr_task timer;

    struct pwr_export *export;
    struct pwr_buffer *pixels;
};

static size_t pixel_bytes(const struct pwr_picture *picture)
{
    return (size_t)picture->view.width * picture->view.height * sizeof(uint32_t);
}

static void destroy(struct pwr_picture *picture)
{
    pwr_release(picture->pixels);
    pwr_release(picture->mailbox);
    pwr_release(picture->scene);
    pwr_release(picture->budget);
    g_free(picture);
}

static void conclude(struct pwr_picture *picture, const struct pwr_image *image)
{
    if (picture->params.done)
        picture->params.done(picture->params.user, image, &picture->error);
    else
        pwr_release(image);
    destroy(picture);
}

static bool copy_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct pwr_picture *picture = user;
    size_t width = picture->view.width;
    (void)error;
    memcpy(picture->pixels->words + y * width, pixels, width * sizeof *pixels);
    return true;
}

static void finish_export(void *user, const struct pwr_error *error)
{
    struct pwr_picture *picture = user;
    pwr_budget_refund(picture->budget, pixel_bytes(picture));
    if (error)
        picture->error = *error;
    conclude(picture, error ? NULL
                            : pwr_image_create_rendered(picture->pixels, picture->view.width,
                                                        picture->view.height, picture->budget,
                                                        &picture->error));
}

static bool start_export(struct pwr_picture *picture, struct pwr_error *error)
{
    if (!pwr_budget_charge(picture->budget, pixel_bytes(picture), error))
        return false;
    picture->pixels = pwr_buffer_create(pixel_bytes(picture));
    picture->export = pwr_export_start(&(struct pwr_export_params){
        .context = picture->params.session->context,
        .scene = picture->scene,
        .view = picture->view,
        .write_row = copy_row,
        .done = finish_export,
        .user = picture,
    });
    return true;
}

static void stop_waiting(struct pwr_picture *picture)
{
    if (picture->hook)
        g_hook_destroy_link(&picture->mailbox->waiters, g_steal_pointer(&picture->hook));
}

/* Returns true once there is nothing more to wait for. */
static bool look_for_frame(struct pwr_picture *picture)
{
    const struct pwr_scene *scene =
        pwr_mailbox_frame(picture->mailbox, picture->sync_point, &picture->error);
    if (picture->resumed && picture->error.code) {
        picture->error = (struct pwr_error){0};
        scene = picture->mailbox->newest;
    }
    picture->scene = pwr_retain(scene);
    return picture->scene || picture->error.code;
}

static void notice_frame(void *user)
{
    struct pwr_picture *picture = user;
    if (look_for_frame(picture)) {
        stop_waiting(picture);
        pwr_task_cancel(&picture->timer);
    }
}

static void end_wait(struct pwr_task *timer)
{
    struct pwr_picture *picture = timer->user;
    stop_waiting(picture);
    if (!picture->scene)
        pwr_fail(&picture->error, PWR_ERROR_TIMEOUT,
                 "the mailbox did not reach sync point %" G_GUINT64_FORMAT
                 " within %" G_GUINT64_FORMAT " ms",
                 picture->sync_point, picture->timeout);
    if (!picture->params.done || !picture->scene || !start_export(picture, &picture->error))
        conclude(picture, NULL);
}

static bool find_mailbox(struct pwr_picture *picture);

static void search_again(struct pwr_task *timer)
{
    struct pwr_picture *picture = timer->user;
    if (pwr_task_is_cancelled(timer) || !find_mailbox(picture))
        conclude(picture, NULL);
}

static void set_timer(struct pwr_picture *picture, void (*finish)(struct pwr_task *timer),
                      int64_t microseconds)
{
    picture->timer = (struct pwr_task){.finish = finish, .user = picture};
    pwr_task_submit_after(picture->params.session->context.tasks, &picture->timer, microseconds);
}

/* Starts the next step. Returns false if there is none. */
static bool find_mailbox(struct pwr_picture *picture)
{
    struct pwr_session *session = picture->params.session;
    const char *name = picture->params.request->imported->mailbox;
    struct pwr_mailbox *mailbox = g_hash_table_lookup(session->hub->mailboxes, name);
    bool found = mailbox && g_str_equal(mailbox->family, session->mailbox->family);
    int64_t time_left = picture->deadline - g_get_monotonic_time();
    if (!found && picture->resumed && time_left > 0) {
        set_timer(picture, search_again, SEARCH_MICROSECONDS);
        return true;
    }
    if (!found)
        return pwr_fail(&picture->error, PWR_ERROR_NOT_FOUND,
                        "there is no such mailbox in session %s or %s.*", session->mailbox->family,
                        session->mailbox->family);
    if (!pwr_grant_allows(picture->params.grant, PWR_ROLE_VIEW, mailbox->owner))
        return pwr_fail(&picture->error, PWR_ERROR_FORBIDDEN,
                        "an import needs a token that may view the mailbox's session");
    if (!pwr_mailbox_link(session->mailbox, mailbox, &picture->error))
        return false;
    picture->mailbox = pwr_retain(mailbox);
    if (look_for_frame(picture))
        return picture->scene && start_export(picture, &picture->error);

    picture->hook = g_hook_alloc(&mailbox->waiters);
    picture->hook->func = (void *)notice_frame;
    picture->hook->data = picture;
    g_hook_append(&mailbox->waiters, picture->hook);
    set_timer(picture, end_wait, time_left);
    return true;
}

static bool start_import(struct pwr_picture *picture, const Pwr__ImportedImage *imported)
{
    uint64_t longest = picture->params.session->hub->settings.limits.import_ms;
    picture->sync_point = imported->sync_point;
    picture->resumed = imported->resumed;
    picture->timeout = imported->timeout_ms ? MIN(imported->timeout_ms, longest) : longest;
    picture->deadline =
        g_get_monotonic_time() + (int64_t)picture->timeout * G_TIME_SPAN_MILLISECOND;
    return find_mailbox(picture);
}

struct pwr_picture *pwr_picture_start(const struct pwr_picture_params *params,
                                      struct pwr_error *error)
{
    const struct pwr_picture_request *request = params->request;
    struct pwr_picture *picture = g_new(struct pwr_picture, 1);
    *picture = (struct pwr_picture){
        .params = *params,
        .view = request->view,
        .budget = pwr_retain(params->session->budget),
        .scene = pwr_retain(request->scene),
    };
    if (request->imported ? start_import(picture, request->imported)
                          : start_export(picture, &picture->error))
        return picture;
    *error = picture->error;
    destroy(picture);
    return NULL;
}

void pwr_picture_cancel(struct pwr_picture *picture)
{
    picture->params.done = NULL;
    if (picture->export) {
        pwr_export_cancel(picture->export);
    } else {
        stop_waiting(picture);
        pwr_task_cancel(&picture->timer);
    }
}
