/* A light session's latency, while another sends and views the most expensive input allowed. */
#include "server/session/settings.h"
#include "tools/bench/programs/harness.h"
#include "tools/bench/programs/loads.h"

enum {
    VIEWING_MILLISECONDS = 3000, /* most of these scenes take far longer to finish */
    LEAVING_MILLISECONDS = 1000,
    POINTER_MOVES = 30,
    EDIT_PAUSE = 5000, /* microseconds */
};

static const struct pwr_view whole = {.scale = 1, .width = LOAD_SIDE, .height = LOAD_SIDE};

struct load {
    const char *name;
    load_writer *write;
    uint64_t size;
    uint32_t layers, records; /* in each layer; all show the same one */
};

static void load_nothing(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    (void)producer, (void)record, (void)size;
}

struct neighbor {
    const struct server *server;
    const struct load *load;
    atomic_bool done;
};

static void publish(struct publisher *publisher, const struct load *load)
{
    uint32_t record = pwr_producer_begin_record(publisher->producer);
    load->write(publisher->producer, record, (uint32_t)load->size);
    pwr_producer_end_record(publisher->producer, record);
    load_commit(publisher->producer, record, load->layers, load->records);
    pwr_producer_delete_record(publisher->producer, record);
}

/* Sends the scene, has it drawn and pointed at, and then replaces it so that it is freed. */
static void *be_heavy(void *argument)
{
    struct neighbor *neighbor = argument;
    struct bench_viewer viewer = bench_viewer_connect(neighbor->server, "heavy", false, 0);
    bench_viewer_set_view(&viewer, whole);
    struct publisher publisher = publisher_connect(neighbor->server, "heavy");
    publish(&publisher, neighbor->load);
    struct pwr_error error = {0};
    pwr_producer_wait(publisher.producer, &error);
    bench_check(&error);
    for (int i = 0; i < POINTER_MOVES; i++) {
        g_usleep(VIEWING_MILLISECONDS * G_TIME_SPAN_MILLISECOND / POINTER_MOVES);
        bench_viewer_point(&viewer, load_scatter(i, LOAD_SIDE), 1);
    }
    bench_viewer_close(&viewer);
    publish(&publisher, &(struct load){NULL, load_nothing, 0, 1, 1});
    publisher_close(&publisher);
    g_usleep(LEAVING_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    neighbor->done = true;
    return NULL;
}

static void load_moving_dot(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    (void)size;
    struct pwr_point at = load_scatter(record, 200);
    struct pwr_op op = load_op(PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){at.x, at.y, at.x + 20, at.y + 20};
    pwr_producer_write(producer, record, &op);
}

static void bench_load(const struct load *load)
{
    struct server server = server_start();
    struct publisher publisher = publisher_connect(&server, "light");
    struct bench_viewer viewer = bench_viewer_connect(&server, "light", true, 0);
    bench_viewer_set_view(&viewer, whole);

    struct neighbor neighbor = {&server, load, false};
    GThread *thread = g_thread_new("heavy", be_heavy, &neighbor);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    double memory = 0;
    while (!neighbor.done) {
        double start = bench_now();
        publish(&publisher, &(struct load){NULL, load_moving_dot, 0, 1, 1});
        bench_viewer_await(&viewer, times->len + 1);
        g_array_append_vals(times, &(double){bench_now() - start}, 1);
        memory = fmax(memory, server_resident_bytes(&server));
        g_usleep(EDIT_PAUSE);
    }
    g_thread_join(thread);
    double *values = (double *)times->data;
    printf("| %s | %.1f | %.1f | %.1f | %.0f |\n", load->name,
           bench_quantile(values, times->len, 0.5), bench_quantile(values, times->len, 0.99),
           bench_quantile(values, times->len, 1), memory / 0x1p20);
    bench_viewer_close(&viewer);
    publisher_close(&publisher);
    server_stop(&server);
}

/* An argument picks the loads that have it in their names. */
int main(int argc, char **argv)
{
    struct pwr_settings settings = {0};
    pwr_settings_complete(&settings);
    const struct pwr_limits *limits = &settings.limits;
    const struct load loads[] = {
        {"Nothing", load_nothing, 0, 1, 1},
        {"One path at `path_verbs`", load_filled_verbs, limits->path_verbs, 1, 1},
        {"One path of 100,000 long curves, widely stroked and finely dashed", load_dashed_curves,
         100000, 1, 1},
        {"A PNG at `image_pixels`", load_png_pixels, limits->image_pixels, 1, 1},
        {"Nested records near `record_work`", load_work, limits->record_work, 1, 1},
        {"Nested notes near `record_notes`", load_notes, limits->record_notes, 1, 1},
        {"Blurs near `filter_steps`", load_blurs, limits->filter_steps, 1, 1},
        {"Paths at `clip_depth`", load_clips, limits->clip_depth, 1, 1},
        {"Patterns at `nesting_depth`", load_nested_patterns, limits->nesting_depth, 1, 1},
        {"A commit at `layers`", load_paths, 1, limits->layers, 1},
        {"A commit at `commit_records`", load_paths, 1, 1, limits->commit_records},
        {"2,000,000 paths", load_paths, 2000000, 1, 1},
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("### A light session's edit, beside a heavy session\n\n"
         "| The heavy session | Median, ms | 99th percentile | Worst | Server's peak MiB "
         "|\n|---|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
        if (argc < 2 || strstr(loads[i].name, argv[1]))
            bench_load(&loads[i]);
    return 0;
}
