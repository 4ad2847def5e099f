/* What a server holds, and the most that it takes, with the settings of a small machine. */
#include "server/session/settings.h"
#include "tools/bench/programs/huge_scenes.h"
#include "tools/bench/programs/loads.h"

enum {
    SESSIONS = 4,
    FILL_BATCH = 4000,
    VIEWING_SECONDS = 4, /* most of the heavy scenes take far longer to finish */
};

static void report(struct server *server, const char *count, const char *name)
{
    printf("| %s: %s | %.0f |\n", count, name, server_peak_bytes(server) / 0x1p20);
    server_stop(server);
}

/* The first has a viewer all along, so it cannot leave memory to make room for the second. */
static void hold_two(const struct huge_scene *scene)
{
    struct server server = server_start();
    struct bench_viewer viewers[2];
    for (size_t i = 0; i < G_N_ELEMENTS(viewers); i++) {
        const char *name = i ? "second" : "first";
        publish_huge(&server, name, scene, PWR_RECT_EVERYTHING);
        viewers[i] = bench_viewer_connect(&server, name, true, 0);
        bench_viewer_set_view(
            &viewers[i],
            (struct pwr_view){.scale = 1.0 / SCENE_ZOOM, .width = WIDTH, .height = HEIGHT});
        bench_viewer_await(&viewers[i], 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(viewers); i++)
        bench_viewer_close(&viewers[i]);
    report(&server, "Twice", scene->name);
}

/* Those that are drawn to the end lie in one tile, and none may fail for want of memory. */
static void draw_several(const char *name, load_writer *write, uint64_t size, bool to_the_end)
{
    struct server server = server_start();
    struct bench_viewer viewers[SESSIONS];
    for (int i = 0; i < SESSIONS; i++) {
        const char session[] = {(char)('a' + i), '\0'};
        struct publisher publisher = publisher_connect(&server, session);
        uint32_t record = pwr_producer_begin_record(publisher.producer);
        write(publisher.producer, record, (uint32_t)size);
        pwr_producer_end_record(publisher.producer, record);
        load_commit(publisher.producer, record, 1, 1);
        publisher_close(&publisher);
        viewers[i] = bench_viewer_connect(&server, session, false, 0);
    }
    int32_t side = to_the_end ? PWR_TILE_SIZE : LOAD_SIDE;
    for (int i = 0; i < SESSIONS; i++)
        bench_viewer_set_view(
            &viewers[i],
            (struct pwr_view){.scale = (double)side / LOAD_SIDE, .width = side, .height = side});
    for (int i = 0; to_the_end && i < SESSIONS; i++)
        bench_viewer_await(&viewers[i], 1);
    if (!to_the_end)
        g_usleep(VIEWING_SECONDS * G_TIME_SPAN_SECOND);
    for (int i = 0; i < SESSIONS; i++)
        bench_viewer_close(&viewers[i]);
    report(&server, "Four times", name);
}

/* Adds a record at a time, and returns how many the server took before it refused one. */
static uint32_t fill_session(const struct server *server, const char *session, load_writer *write)
{
    struct publisher publisher = publisher_connect(server, session);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(uint32_t));
    struct pwr_error error = {0};
    while (!error.code) {
        uint32_t record = pwr_producer_begin_record(publisher.producer);
        write(publisher.producer, record, FILL_BATCH);
        pwr_producer_end_record(publisher.producer, record);
        g_array_append_val(records, record);
        struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
        layer.records = (uint32_t *)records->data;
        layer.record_count = records->len;
        pwr_producer_commit(publisher.producer, &(struct pwr_commit){1, &layer, .width = 1, 1},
                            &error);
        pwr_producer_wait(publisher.producer, &error);
    }
    bench_require(error.code == PWR_ERROR_BUDGET, error.message);
    paintwire_disconnect(publisher.session);
    pwr_producer_destroy(publisher.producer);
    pwr_link_destroy(publisher.link);
    return records->len - 1;
}

/* Small objects have the most overhead that a budget could overlook. */
static void fill_server(const char *name, load_writer *write)
{
    struct server server = server_start();
    char session[] = "a";
    while (session[0] < 'z' && fill_session(&server, session, write) > 1)
        session[0]++;
    report(&server, "Until refused", name);
}

/* An argument is the machine's memory in MiB. */
int main(int argc, char **argv)
{
    size_t mebibytes = argc > 1 ? strtoul(argv[1], NULL, 10) : 2048;
    struct pwr_settings settings = {.memory_bytes = (mebibytes << 20) / 4 * 3};
    pwr_settings_complete(&settings);
    g_autofree char *memory = g_strdup_printf("%zu", settings.memory_bytes);
    g_setenv("PAINTWIRE_MEMORY", memory, true);
    g_setenv("PAINTWIRE_THREADS", "16", true);
    setvbuf(stdout, NULL, _IOLBF, 0);

    printf("### With 16 workers and the default memory of a machine of %zu MiB\n\n"
           "| Scenes | Server's peak MiB |\n|---|--:|\n",
           mebibytes);
    for (size_t i = 0; i < G_N_ELEMENTS(huge_scenes); i++)
        hold_two(&huge_scenes[i]);
    fill_server("Small paths", load_paths);
    fill_server("Small records", load_open_records);
    const struct pwr_limits *limits = &settings.limits;
    draw_several("A stroked path at `path_verbs`", load_stroked_verbs, limits->path_verbs, true);
    draw_several("100,000 dashed curves", load_dashed_curves, 100000, true);
    draw_several("Paths at `clip_depth`", load_clips, limits->clip_depth, true);
    draw_several("Patterns at `nesting_depth`", load_nested_patterns, limits->nesting_depth, false);
    return 0;
}
