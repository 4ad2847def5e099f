/* The parts under the metrics, the log, the trace and --require-gpu. */
#include <glib/gstdio.h>
#include <jansson.h>
#include <unistd.h>

#include "codec/base/object.h"
#include "raster/vulkan/device/devices.h"
#include "raster/vulkan/device/diagnosis.h"
#include "server/log/log.h"
#include "server/metrics/exposition.h"
#include "server/tasks/graph.h"
#include "tests/support/test.h"

enum {
    NOBODY = 65534
};

static char *folder;

static int set_up(G_GNUC_UNUSED void **state)
{
    folder = g_dir_make_tmp("paintwire-operations-XXXXXX", NULL);
    static const char *const variables[] = {
        "VK_DRIVER_FILES", "VK_ICD_FILENAMES",           "VK_ADD_DRIVER_FILES",
        "LD_LIBRARY_PATH", "NVIDIA_DRIVER_CAPABILITIES", "NVIDIA_VISIBLE_DEVICES"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_unsetenv(variables[i]);
    return g_chmod(folder, 0755);
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    int result = remove_tree(folder);
    g_free(folder);
    return result;
}

static void assert_has(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

static void a_bucket_counts_all_that_is_at_most_its_bound(G_GNUC_UNUSED void **state)
{
    struct pwr_histogram histogram = {0};
    pwr_histogram_add(&histogram, 1000);
    pwr_histogram_add(&histogram, 1001);
    pwr_histogram_add(&histogram, 60000000);
    g_autoptr(GString) text = g_string_new(NULL);
    pwr_expose_histograms(&(struct pwr_exposition){.text = text}, "t", "k", "Help",
                          (const char *[]){"v"}, &histogram, 1);
    assert_has(text->str, "t_bucket{le=\"0.0005\",k=\"v\"} 0\nt_bucket{le=\"0.001\",k=\"v\"} 1\n"
                          "t_bucket{le=\"0.0025\",k=\"v\"} 2\n");
    assert_has(text->str, "t_bucket{le=\"10\",k=\"v\"} 2\nt_bucket{le=\"+Inf\",k=\"v\"} 3\n"
                          "t_sum{k=\"v\"} 60.002001\nt_count{k=\"v\"} 3\n");
}

static void a_label_is_escaped(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pwr_expose_info(&(struct pwr_exposition){.text = text}, "i", "Help",
                    (const char *[]){"k", "a\\\"\nb", NULL});
    assert_has(text->str, "\ni{k=\"a\\\\\\\"\\nb\"} 1\n");
}

static void do_nothing(G_GNUC_UNUSED struct pwr_task *task)
{
}

static void a_task_counts_as_queued_until_it_runs_or_is_cancelled(G_GNUC_UNUSED void **state)
{
    enum {
        WAIT = 2000
    };
    struct pwr_task_graph *graph = pwr_task_graph_create(&(struct pwr_task_graph_params){0});
    struct pwr_task_namespace *space = pwr_task_namespace_create(graph, NULL);
    struct pwr_task tasks[3];
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        tasks[i] = (struct pwr_task){
            .run = do_nothing, .finish = do_nothing, .category = PWR_TASK_BACKGROUND};
        pwr_task_submit(space, &tasks[i]);
    }
    pwr_task_cancel(&tasks[0]);
    pwr_task_reprioritize(&tasks[1], PWR_TASK_FOREGROUND, 0);
    struct pwr_task_counters waiting = pwr_task_graph_counters(graph);
    g_usleep(WAIT);
    while (pwr_task_graph_step(graph))
        continue;
    struct pwr_task_counters done = pwr_task_graph_counters(graph);
    for (int category = 0; category < PWR_TASK_CATEGORY_COUNT; category++) {
        assert_int_equal(waiting.queued[category], 1);
        assert_int_equal(done.queued[category], 0);
        assert_true(done.delays[category].sum >= WAIT);
    }
    pwr_release(space);
    pwr_task_graph_destroy(graph);
}

static void a_full_trace_keeps_the_newest_spans(G_GNUC_UNUSED void **state)
{
    enum {
        ROOM = 4,
        ADDED = 11,
        NAMES = 2 /* of the process and of the thread */
    };
    struct pwr_error error = {0};
    g_autofree char *path = g_build_filename(folder, "trace.json", NULL);
    g_autoptr(GRefString) session = g_ref_string_new("s");
    struct pwr_trace *trace = pwr_trace_create(path, ROOM, &error);
    for (int i = 0; i < ADDED; i++)
        pwr_trace_add(trace, (struct pwr_span){"n", "c", session, .start = i});
    assert_true(pwr_trace_finish(trace, &error));

    json_t *file = json_load_file(path, 0, NULL);
    json_t *events = json_object_get(file, "traceEvents");
    assert_int_equal(json_array_size(events), NAMES + ROOM);
    for (int i = 0; i < ROOM; i++)
        assert_int_equal(
            json_integer_value(json_object_get(json_array_get(events, NAMES + i), "ts")),
            ADDED - ROOM + i);
    json_decref(file);
}

static void a_flood_of_one_event_is_cut_short_and_hides_no_other(G_GNUC_UNUSED void **state)
{
    enum {
        FLOOD = 100000
    };
    g_autofree char *path = g_build_filename(folder, "log", NULL);
    int terminal = dup(STDERR_FILENO);
    int file = g_creat(path, 0600);
    dup2(file, STDERR_FILENO);
    int64_t began = g_get_monotonic_time();
    for (int i = 0; i < FLOOD; i++)
        pwr_log(&(struct pwr_log_event){PWR_LOG_INFO, .name = "flood"}, "again");
    int64_t seconds = (g_get_monotonic_time() - began) / G_USEC_PER_SEC + 1;
    pwr_log(&(struct pwr_log_event){PWR_LOG_INFO, .name = "other"}, "news");
    dup2(terminal, STDERR_FILENO);
    close(terminal);
    close(file);

    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) parts = g_strsplit(text, "again", 0);
    assert_in_range(g_strv_length(parts) - 1, PWR_LOG_BURST, PWR_LOG_BURST * seconds);
    assert_has(text, "news\n");
}

static void install(const char *path, int mode)
{
    g_autofree char *whole = g_strconcat(folder, path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    assert_int_equal(g_mkdir_with_parents(parent, 0755), 0);
    assert_true(g_file_set_contents(whole, "", 0, NULL));
    assert_int_equal(g_chmod(whole, mode), 0);
}

/* Root may open anything, so it asks as another user. */
static void assert_diagnosis(const char *words)
{
    uid_t user = geteuid();
    assert_int_equal(seteuid(user == 0 ? NOBODY : user), 0);
    g_autofree char *cause = pwr_diagnose_missing_gpu(folder);
    assert_int_equal(seteuid(user), 0);
    assert_has(cause, words);
    assert_true(strlen("a GPU is required, and Vulkan has none; ") + strlen(cause) <
                sizeof((struct pwr_error *)0)->message);
}

static void each_cure_for_nvidia_leads_to_the_next(G_GNUC_UNUSED void **state)
{
    assert_diagnosis("the machine has no GPU");
    install("/proc/driver/nvidia/version", 0444);
    assert_diagnosis("--runtime=nvidia --gpus all");
    install("/dev/nvidiactl", 0666);
    g_setenv("NVIDIA_DRIVER_CAPABILITIES", "compute,utility", true);
    assert_diagnosis("add graphics to NVIDIA_DRIVER_CAPABILITIES");
    g_setenv("NVIDIA_DRIVER_CAPABILITIES", "graphics,utility", true);
    assert_diagnosis("on the host");
    install("/usr/lib/x86_64-linux-gnu/libGLX_nvidia.so.535.216.01", 0444);
    assert_diagnosis("use NVIDIA's runtime");
    install("/etc/vulkan/icd.d/nvidia_icd.json", 0444);
    install("/usr/lib/x86_64-linux-gnu/libEGL.so.1", 0444);
    assert_diagnosis("libxext6");
    install("/usr/lib/x86_64-linux-gnu/libXext.so.6", 0444);
    assert_diagnosis("the kernel's module");
    g_setenv("NVIDIA_VISIBLE_DEVICES", "MIG-1234", true);
    assert_diagnosis("is a MIG slice");
}

static void a_newer_nvidia_driver_needs_its_compiler(G_GNUC_UNUSED void **state)
{
    install("/dev/nvidiactl", 0666);
    install("/etc/vulkan/icd.d/nvidia_icd.x86_64.json", 0444);
    install("/usr/lib64/libGLX_nvidia.so.550.54.14", 0444);
    g_setenv("NVIDIA_DRIVER_CAPABILITIES", "graphics,utility", true);
    assert_diagnosis("add compute to NVIDIA_DRIVER_CAPABILITIES");
    g_setenv("NVIDIA_DRIVER_CAPABILITIES", "all", true);
    assert_diagnosis("update the container toolkit");
    install("/usr/lib64/libnvidia-gpucomp.so.550.54.14", 0444);
    assert_diagnosis("libegl1");
}

static void each_cure_on_gke_leads_to_the_next(G_GNUC_UNUSED void **state)
{
    const char *icd = "/usr/local/nvidia/vulkan/icd.d/nvidia_icd.json";
    install("/dev/nvidiactl", 0666);
    install("/usr/local/nvidia/lib64/libGLX_nvidia.so.550.54.14", 0444);
    install(icd, 0444);
    assert_diagnosis("name that file in VK_ADD_DRIVER_FILES");
    g_setenv("VK_ADD_DRIVER_FILES", icd, true);
    assert_diagnosis("add that to LD_LIBRARY_PATH");
    g_setenv("LD_LIBRARY_PATH", "/usr/local/nvidia/lib64", true);
    assert_diagnosis("libegl1");
}

static void each_cure_for_mesa_leads_to_the_next(G_GNUC_UNUSED void **state)
{
    install("/sys/class/drm/renderD128", 0444);
    assert_diagnosis("--device /dev/dri");
    install("/dev/dri/renderD128", 0);
    assert_diagnosis("may not open /dev/dri/renderD128: add it to group");
    install("/dev/dri/renderD128", 0666);
    assert_diagnosis("mesa-vulkan-drivers");
    install("/usr/share/vulkan/icd.d/radeon_icd.x86_64.json", 0444);
    assert_diagnosis("newer than Mesa");
    g_setenv("VK_ICD_FILENAMES", "lvp_icd.json", true);
    assert_diagnosis("VK_ICD_FILENAMES");
}

static void equal_cards_are_told_apart_by_uuid(G_GNUC_UNUSED void **state)
{
    static const struct pwr_device_list list = {
        {{"Card", .uuid = "11111111-2222-3333-4444-55555555555a", .hardware = true},
         {"Card", .uuid = "11111111-2222-3333-4444-55555555555b", .hardware = true}},
        2};
    struct pwr_error error = {0};
    assert_int_equal(
        pwr_device_list_choose(&list, "GPU-11111111-2222-3333-4444-55555555555b", true, &error), 1);
    assert_int_equal(
        pwr_device_list_choose(&list, "11111111-2222-3333-4444-55555555555A", true, &error), 0);
    assert_int_equal(pwr_device_list_choose(&list, "GPU-1", true, &error), -1);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    umask(022);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_counts_all_that_is_at_most_its_bound),
        cmocka_unit_test(a_label_is_escaped),
        cmocka_unit_test(a_task_counts_as_queued_until_it_runs_or_is_cancelled),
        IN_FOLDER(a_full_trace_keeps_the_newest_spans),
        IN_FOLDER(a_flood_of_one_event_is_cut_short_and_hides_no_other),
        IN_FOLDER(each_cure_for_nvidia_leads_to_the_next),
        IN_FOLDER(a_newer_nvidia_driver_needs_its_compiler),
        IN_FOLDER(each_cure_on_gke_leads_to_the_next),
        IN_FOLDER(each_cure_for_mesa_leads_to_the_next),
        cmocka_unit_test(equal_cards_are_told_apart_by_uuid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
