#include "client/viewer/snapshot.h"

#include "client/transport/socket_link.h"
#include "codec/protocol/handshake.h"
#include "server/cli/commands.h"
#include "server/export/axes_picture.h"
#include "server/program/heap.h"
#include "server/program/output_file.h"
#include "server/program/progress.h"

#define DEFAULT_WAIT_SECONDS 5

struct job {
    struct pwr_address address;
    GTimeSpan timeout;
    struct pwr_link *link;
    struct pwr_output_file output;
    struct pwr_progress progress;
    bool with_axes;
    struct pwr_axes_picture *axes;
    int32_t height; /* 0 until the session has shown a scene */
};

static bool begin(void *user, const struct pwr_snapshot_subject *subject, struct pwr_error *error)
{
    struct job *job = user;
    if (job->with_axes)
        job->axes =
            pwr_axes_picture_create(subject->view, subject->scene, subject->background, error);
    if (error->code)
        return false;
    struct pwr_picture_size size = pwr_axes_picture_size(job->axes, subject->view);
    job->height = subject->view->height;
    pwr_socket_link_set_deadline(job->link, 0);
    pwr_output_file_begin_png(&job->output, size.width, size.height);
    return true;
}

static bool write_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct job *job = user;
    pwr_progress_update(&job->progress, (double)y / job->height);
    return pwr_axes_picture_add_row(job->axes, job->output.png, pixels, error);
}

static bool exchange(struct pwr_link *link, struct pwr_snapshot *snapshot, struct pwr_error *error)
{
    Pwr__ClientEnvelope request =
        PWR_MESSAGE(client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW,
                    .view = (Pwr__ViewRequest *)pwr_snapshot_request(snapshot));
    struct pwr_unpacked *unpacked =
        pwr_link_send(link, &request, error) ? pwr_link_receive(link, true, error) : NULL;
    if (!unpacked)
        return false;
    const Pwr__ServerEnvelope *envelope = unpacked->message;
    bool applied = envelope->body_case != PWR__SERVER_ENVELOPE__BODY_VIEW ||
                   pwr_snapshot_apply(snapshot, envelope->view, error);
    pwr_release(unpacked);
    return applied;
}

static void view(struct job *job, const struct pwr_snapshot_params *params, struct pwr_error *error)
{
    Pwr__Hello hello = PWR_MESSAGE(hello, .viewer = true);
    if (job->address.token)
        hello.token = job->address.token;
    struct pwr_limits limits = pwr_default_limits;
    pwr_socket_link_set_deadline(job->link, job->timeout);
    if (!pwr_handshake(job->link, hello, &limits, error))
        return;

    struct pwr_snapshot *snapshot = pwr_snapshot_create(params);
    job->progress = pwr_progress_start("Receiving");
    while (!pwr_snapshot_is_done(snapshot) && exchange(job->link, snapshot, error)) {
    }
    pwr_progress_finish(&job->progress);
    pwr_snapshot_destroy(snapshot);
    if (error->code == PWR_ERROR_TIMEOUT) {
        *error = (struct pwr_error){0};
        pwr_fail(error, PWR_ERROR_NOT_FOUND, "session %s has no scene (waited %g s for one)",
                 job->address.name, (double)job->timeout / G_TIME_SPAN_SECOND);
    }
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    static const char *const qualities[] = {"lossless", "auto", NULL};
    int quality = 0;
    struct pwr_crop crop;
    struct job job = {.timeout = DEFAULT_WAIT_SECONDS * G_TIME_SPAN_SECOND};
    const char *path = pwr_option_output(arguments, "png", error);
    if (!path || !pwr_options_crop(arguments, &crop, error) ||
        !pwr_option_choice(arguments, "quality", qualities, &quality, error) ||
        !pwr_option_duration(arguments, "wait", &job.timeout, error) ||
        !pwr_address_parse(&job.address, arguments->operands[0], error))
        return PWR_EXIT_USAGE;

    job.with_axes = pwr_option_text(arguments, "axes") != NULL;
    pwr_heap_use_huge_pages();
    if (pwr_output_file_open(&job.output, path, error))
        job.link = pwr_socket_link_connect(&job.address, error);
    if (job.link)
        view(&job,
             &(struct pwr_snapshot_params){.scale = crop.scale,
                                           .rect = crop.has_rect ? &crop.rect : NULL,
                                           .hide = pwr_option_text(arguments, "hide"),
                                           .show = pwr_option_text(arguments, "show"),
                                           .lossless = quality == 0,
                                           .begin = begin,
                                           .write_row = write_row,
                                           .user = &job},
             error);
    pwr_axes_picture_destroy(job.axes);
    pwr_link_destroy(job.link);
    pwr_address_finish(&job.address);
    return pwr_output_file_close(&job.output, error) ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

static const struct pwr_option options[] = {
    {"quality", "lossless|auto", .help = "Whether photos may come in a lossy form (lossless)"},
    {"wait", "TIME", .help = "How long to wait if the session has no scene yet (5s)"},
    {0},
};

const struct pwr_subcommand pwr_snapshot_command = {
    .name = "snapshot",
    .usage = {.operands = "URL -o OUT.png",
              .summary = "Save what a viewer of a session sees",
              .details = PWR_URL_HELP,
              .min_operands = 1,
              .max_operands = 1,
              .options = {pwr_picture_options, options}},
    .run = run,
};
