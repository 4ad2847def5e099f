/* A light session's latency, while another sends and views the most expensive input allowed. */
#include "codec/image/png_writer.h"
#include "codec/paint/image_filter.h"
#include "codec/paint/op.h"
#include "codec/protocol/limits.h"
#include "tests/bench/support/rig.h"

enum {
    SIDE = 1024,
    VIEWING_MILLISECONDS = 3000, /* most of these scenes take far longer to finish */
    LEAVING_MILLISECONDS = 1000,
    EDIT_PAUSE = 5000, /* microseconds */
};

static const struct pwr_limits *const limits = &pwr_default_limits;
static const struct pwr_view whole = {.scale = 1, .width = SIDE, .height = SIDE};

struct load {
    const char *name;
    void (*draw)(struct pwr_producer *producer, uint32_t record);
};

static struct pwr_op op_of(enum pwr_op_type type)
{
    struct pwr_op op = {.type = type, .paint = PWR_PAINT_DEFAULT};
    op.paint.color.alpha = 0.5F;
    return op;
}

static struct pwr_point scattered(uint32_t index, float extent)
{
    uint32_t hash = index * 2654435761U;
    return (struct pwr_point){extent * (float)(hash >> 16) / 65536,
                              extent * (float)(hash & 65535) / 65536};
}

static void draw_nothing(struct pwr_producer *producer, uint32_t record)
{
    (void)producer, (void)record;
}

static void draw_longest_path(struct pwr_producer *producer, uint32_t record)
{
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 1; i < limits->path_verbs; i++) {
        struct pwr_point jitter = scattered(i, 4);
        pwr_path_line(&builder, (struct pwr_point){jitter.x + (float)(i >> 14),
                                                   jitter.y + (float)(i >> 4 & 1023)});
    }
    struct pwr_op op = op_of(PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&builder, PWR_FILL_EVEN_ODD);
    pwr_producer_write(producer, record, &op);
    pwr_release(op.path);
}

static void draw_dashed_curves(struct pwr_producer *producer, uint32_t record)
{
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 0; i < 100000; i++)
        pwr_path_quad(&builder, scattered(2 * i, SIDE), scattered(2 * i + 1, SIDE));
    struct pwr_op op = op_of(PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke = (struct pwr_stroke){40, 4, PWR_CAP_ROUND, PWR_JOIN_ROUND,
                                          pwr_dash_create((float[]){0.1F, 0.2F}, 2, 0)};
    pwr_producer_write(producer, record, &op);
    pwr_release(op.paint.stroke.dash);
    pwr_release(op.path);
}

static bool append_bytes(void *file, const void *bytes, size_t size, struct pwr_error *error)
{
    (void)error;
    return g_byte_array_append(file, bytes, size);
}

static void draw_largest_image(struct pwr_producer *producer, uint32_t record)
{
    int32_t width = 1 << 14;
    int32_t height = (int32_t)(limits->image_pixels / width);
    g_autofree uint32_t *row = g_new(uint32_t, width);
    for (int32_t x = 0; x < width; x++)
        row[x] = 0x80000000 | (x & 127);
    GByteArray *file = g_byte_array_new();
    struct pwr_error error = {0};
    struct pwr_png_writer *writer =
        pwr_png_writer_create(&(struct pwr_png_writer_params){width, height, append_bytes, file});
    pwr_png_writer_add_rows(writer, row, 0, height, &error);
    pwr_png_writer_destroy(writer);

    g_autoptr(GBytes) data = g_byte_array_free_to_bytes(file);
    struct pwr_op op = op_of(PWR_OP_DRAW_IMAGE);
    op.image.image = pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ENCODED, .data = data, limits->image_pixels}, NULL,
        &error);
    rig_check(&error);
    pwr_producer_write(producer, record, &op);
    pwr_release(op.image.image);
}

/* Each level draws the one below twice, up to about the limit on work. */
static void draw_most_work(struct pwr_producer *producer, uint32_t record)
{
    struct pwr_op op = op_of(PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){0, 0, SIDE, SIDE};
    for (uint64_t work = 1; 2 * (work + 1) < limits->record_work; work = 2 * (work + 1)) {
        uint32_t level = pwr_producer_begin_record(producer);
        for (int i = 0; i < (work > 1 ? 2 : 1); i++)
            pwr_producer_write(producer, level, &op);
        pwr_producer_end_record(producer, level);
        op = (struct pwr_op){PWR_OP_DRAW_RECORD, .record.id = level};
    }
    pwr_producer_write(producer, record, &op);
}

static void draw_deepest_filter(struct pwr_producer *producer, uint32_t record)
{
    struct pwr_op op = op_of(PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){0, 0, SIDE, SIDE};
    for (uint64_t step = 2; step < limits->filter_steps; step++) {
        const struct pwr_image_filter *input = op.filter;
        op.filter = pwr_image_filter_blur((struct pwr_point){3, 3}, input);
        pwr_release(input);
    }
    pwr_producer_write(producer, record, &op);
    pwr_release(op.filter);
}

static void draw_many_paths(struct pwr_producer *producer, uint32_t record)
{
    for (uint32_t i = 0; i < 2000000; i++) {
        struct pwr_point at = scattered(i, SIDE);
        struct pwr_path_builder builder = {0};
        pwr_path_move(&builder, at);
        pwr_path_quad(&builder, (struct pwr_point){at.x + 9, at.y},
                      (struct pwr_point){at.x, at.y + 9});
        struct pwr_op op = op_of(PWR_OP_DRAW_PATH);
        op.path = pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
        pwr_producer_write(producer, record, &op);
        pwr_release(op.path);
    }
}

struct neighbor {
    const struct server *server;
    const struct load *load;
    atomic_bool done;
};

static void publish(struct publisher *publisher, void (*draw)(struct pwr_producer *, uint32_t))
{
    uint32_t record = pwr_producer_begin_record(publisher->producer);
    draw(publisher->producer, record);
    pwr_producer_end_record(publisher->producer, record);
    publisher_commit(publisher, SIDE, SIDE, &record, 1);
    pwr_producer_delete_record(publisher->producer, record);
}

/* Sends the scene, has it drawn, and then replaces it so that it is freed. */
static void *be_heavy(void *argument)
{
    struct neighbor *neighbor = argument;
    struct watcher watcher = watcher_connect(neighbor->server, "heavy", false, 0);
    watcher_look(&watcher, whole);
    struct publisher publisher = publisher_connect(neighbor->server, "heavy");
    publish(&publisher, neighbor->load->draw);
    struct pwr_error error = {0};
    pwr_producer_wait(publisher.producer, &error);
    rig_check(&error);
    g_usleep(VIEWING_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    watcher_close(&watcher);
    publish(&publisher, draw_nothing);
    publisher_close(&publisher);
    g_usleep(LEAVING_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    neighbor->done = true;
    return NULL;
}

static void draw_moving_dot(struct pwr_producer *producer, uint32_t record)
{
    struct pwr_point at = scattered(record, 200);
    struct pwr_op op = op_of(PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){at.x, at.y, at.x + 20, at.y + 20};
    pwr_producer_write(producer, record, &op);
}

static void bench_load(const struct load *load)
{
    struct server server = server_start();
    struct publisher publisher = publisher_connect(&server, "light");
    struct watcher watcher = watcher_connect(&server, "light", true, 0);
    watcher_look(&watcher, whole);

    struct neighbor neighbor = {&server, load, false};
    GThread *thread = g_thread_new("heavy", be_heavy, &neighbor);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    double memory = 0;
    while (!neighbor.done) {
        double start = rig_now();
        publish(&publisher, draw_moving_dot);
        watcher_await(&watcher, times->len + 1);
        g_array_append_vals(times, &(double){rig_now() - start}, 1);
        memory = fmax(memory, server_resident_bytes(&server));
        g_usleep(EDIT_PAUSE);
    }
    g_thread_join(thread);
    double *values = (double *)times->data;
    printf("| %s | %.1f | %.1f | %.1f | %.0f |\n", load->name,
           rig_quantile(values, times->len, 0.5), rig_quantile(values, times->len, 0.99),
           rig_quantile(values, times->len, 1), memory / 0x1p20);
    watcher_close(&watcher);
    publisher_close(&publisher);
    server_stop(&server);
}

/* An argument picks the loads that have it in their names. */
int main(int argc, char **argv)
{
    static const struct load loads[] = {
        {"Nothing", draw_nothing},
        {"One path at `path_verbs`", draw_longest_path},
        {"One path of 100,000 long curves, widely stroked and finely dashed", draw_dashed_curves},
        {"A PNG at `image_pixels`", draw_largest_image},
        {"Nested records near `record_work`", draw_most_work},
        {"Blurs near `filter_steps`", draw_deepest_filter},
        {"2,000,000 paths", draw_many_paths},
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
