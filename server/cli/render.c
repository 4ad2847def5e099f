#include "server/cli/commands.h"
#include "server/export/axes_picture.h"
#include "server/export/export.h"
#include "server/program/heap.h"
#include "server/program/input_file.h"
#include "server/program/output_file.h"
#include "server/program/progress.h"

#define MAX_REPEATS 100000

struct render {
    struct pwr_hub_params hub;
    struct pwr_crop crop;
    const char *hide, *show;
    bool with_axes;
    int repeats;
    struct pwr_output_file output;
    struct pwr_progress progress;
    struct pwr_export_params export;
    struct pwr_axes_picture *axes; /* may be NULL */
};

static bool write_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct render *render = user;
    (void)y;
    return pwr_axes_picture_add_row(render->axes, render->output.png, pixels, error);
}

static bool show_progress(void *user, int32_t rows)
{
    struct render *render = user;
    pwr_progress_update(&render->progress, (double)rows / render->export.view.height);
    return true;
}

static double milliseconds(clockid_t clock)
{
    return (double)pwr_clock_nanoseconds(clock) / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Draws without writing, and prints the times. */
static bool time_runs(struct render *render, const struct pwr_hub *hub, double load_time,
                      struct pwr_error *error)
{
    int runs = render->repeats;
    g_autoptr(GArray) samples = g_array_sized_new(false, false, sizeof(double), runs);
    double *times = (double *)g_array_set_size(samples, runs)->data;
    double min_processor_time = INFINITY;
    render->progress = pwr_progress_start("Timing");
    for (int run = 0; run < runs && !error->code; run++) {
        pwr_object_cache_clear(render->export.context.cache->geometry);
        double start = milliseconds(CLOCK_MONOTONIC);
        double processor_start = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
        pwr_export_run(&render->export, error);
        times[run] = milliseconds(CLOCK_MONOTONIC) - start;
        min_processor_time =
            fmin(min_processor_time, milliseconds(CLOCK_PROCESS_CPUTIME_ID) - processor_start);
        pwr_progress_update(&render->progress, (run + 1.0) / runs);
    }
    pwr_progress_finish(&render->progress);
    if (error->code)
        return false;

    qsort(times, runs, sizeof *times, compare_times);
    fprintf(g_str_equal(render->output.path, "-") ? stderr : stdout,
            "%dx%d on %s, threads %d, runs %d: fastest %.3f ms, median %.3f ms, "
            "least CPU %.3f ms, load %.3f ms\n",
            render->export.view.width, render->export.view.height,
            pwr_backend_name(pwr_hub_backend(hub)), pwr_hub_settings(hub)->threads, runs, times[0],
            (times[(runs - 1) / 2] + times[runs / 2]) / 2, min_processor_time, load_time);
    return true;
}

static void write_picture(struct render *render, struct pwr_error *error)
{
    struct pwr_export_params export = render->export;
    export.write_row = write_row;
    export.wrote = show_progress;
    export.user = render;
    if (render->with_axes)
        render->axes = pwr_axes_picture_create(&export.view, export.scene,
                                               pwr_scene_background(export.scene), error);
    if (error->code)
        return;
    struct pwr_picture_size size = pwr_axes_picture_size(render->axes, &export.view);
    render->progress = pwr_progress_start("Drawing");
    pwr_output_file_begin_png(&render->output, size.width, size.height);
    pwr_export_run(&export, error);
    pwr_axes_picture_destroy(render->axes);
    pwr_progress_finish(&render->progress);
}

static void draw(struct render *render, struct pwr_hub *hub, const char *path,
                 struct pwr_error *error)
{
    double start = milliseconds(CLOCK_MONOTONIC);
    const struct pwr_session *session = pwr_input_file_load(path, hub, "render", error);
    double load_time = milliseconds(CLOCK_MONOTONIC) - start;
    if (!session || !pwr_crop_view(&render->crop, session->scene, &render->export.view, error))
        return;
    render->export.view.choices =
        pwr_layer_choices_parse(render->hide, render->show, session->scene, error);
    if (!render->export.view.choices)
        return;
    render->export.context = session->context;
    render->export.scene = session->scene;
    if (render->repeats == 0 || time_runs(render, hub, load_time, error))
        write_picture(render, error);
    pwr_release(render->export.view.choices);
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct render render = {.hide = pwr_option_text(arguments, "hide"),
                            .show = pwr_option_text(arguments, "show")};
    const char *input = arguments->operands[0];
    const char *output = pwr_option_output(arguments, "png", error);
    if (!output || !pwr_input_file_check_output(input, output, error) ||
        !pwr_options_crop(arguments, &render.crop, error) ||
        !pwr_option_count(arguments, "repeat", MAX_REPEATS, &render.repeats, error) ||
        !pwr_options_hub(arguments, &render.hub, error))
        return PWR_EXIT_USAGE;

    render.with_axes = pwr_option_text(arguments, "axes") != NULL;
    render.hub.backend.is_brief = true;
    pwr_heap_use_huge_pages();
    if (pwr_output_file_open(&render.output, output, error)) {
        struct pwr_hub *hub = pwr_hub_create(&render.hub, error);
        if (hub)
            draw(&render, hub, input, error);
        pwr_hub_destroy(hub);
    }
    return pwr_output_file_close(&render.output, error) ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

static const struct pwr_option options[] = {
    {"repeat", "N", .help = "Rasterize N times first, and print the times"},
    {0},
};

const struct pwr_subcommand pwr_render_command = {
    .name = "render",
    .usage = {.operands = "INPUT -o OUT.png",
              .summary = "Draw a scene, with no server",
              .details = PWR_INPUT_HELP,
              .min_operands = 1,
              .max_operands = 1,
              .options = {pwr_picture_options, options, pwr_hub_options}},
    .run = run,
};
