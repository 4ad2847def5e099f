/*
 * The server's processor time and peak memory for a job that presses on one limit, at a usual size
 * and at ten times that. Each has a new server, and ends when a viewer has the whole picture.
 */
#include <sys/resource.h>

#include "codec/paint/model/image_filter.h"
#include "tests/support/codec/image_files.h"
#include "tests/support/server/client.h"
#include "tools/bench/programs/harness.h"
#include "tools/bench/programs/loads.h"

enum {
    FACTOR = 10,
    RUNS = 2,
    NO_PREPAINT = 1
};

static const struct pwr_view whole = {.scale = 1, .width = LOAD_SIDE, .height = LOAD_SIDE};

/* For a part of a paint, which is too cheap to time once. */
static void write_often(struct pwr_producer *producer, uint32_t record, struct pwr_op op)
{
    for (int i = 0; i < 10; i++)
        pwr_producer_write(producer, record, &op);
}

static void write_file(struct pwr_producer *producer, uint32_t record, GBytes *file)
{
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ENCODED, .data = file, INT32_MAX}, NULL, &error);
    bench_check(&error);
    pwr_producer_write(producer, record, (struct pwr_op[]){test_image(image)});
    pwr_release(image);
    g_bytes_unref(file);
}

static void load_jpeg_scans(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    g_autofree uint8_t *grey = g_malloc0(2048 * 2048);
    write_file(
        producer, record,
        make_jpeg(&(struct jpeg_file){2048, 2048, JPEG_FILE_GREY, grey, .scan_count = (int)size}));
}

static void load_png_text(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_file(producer, record, make_png(&(struct png_file){1, 1, 0, 8, "", .text_size = size}));
}

static void load_raw_bytes(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_image *image = noise_image((int32_t)sqrt(size / 4.0), 1);
    pwr_producer_write(producer, record, (struct pwr_op[]){test_image(image)});
    pwr_release(image);
}

static void load_glyphs(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    g_autofree uint16_t *glyphs = g_new(uint16_t, size);
    g_autofree struct pwr_point *positions = g_new(struct pwr_point, size);
    for (uint32_t i = 0; i < size; i++) {
        glyphs[i] = i % 100;
        positions[i] = load_scatter(i, LOAD_SIDE);
    }
    struct pwr_glyph_run run = {
        {noise_typeface(), .size = 10, .scale_x = 1}, size, glyphs, .positions = positions};
    struct pwr_op op = blob_op(pwr_text_blob_create(&run, 1, NULL, &(struct pwr_error){0}));
    pwr_producer_write(producer, record, &op);
    pwr_release(op.text.blob);
    pwr_release(run.font.typeface);
}

static void load_glyph_pixels(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_typeface *typeface = pwr_typeface_create();
    struct pwr_glyph glyph = {.image = noise_image((int32_t)sqrt(size), 1), {0, 0, 1, 1}};
    pwr_typeface_add_glyph(typeface, 0, &glyph, NULL, &(struct pwr_error){0});
    struct pwr_op op = blob_op(noise_blob(typeface, 100, 0, 1));
    pwr_producer_write(producer, record, &op);
    pwr_release(op.text.blob);
    pwr_release(glyph.image);
    pwr_release(typeface);
}

static void load_stops(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_gradient_stop *stops = g_new(struct pwr_gradient_stop, size);
    for (uint32_t i = 0; i < size; i++)
        stops[i] = (struct pwr_gradient_stop){(float)i / (float)size, test_color(i * 0x9e3779b1U)};
    struct pwr_op op = load_oval();
    op.paint.shader = pwr_shader_create(
        &(struct pwr_shader){.kind = PWR_SHADER_LINEAR,
                             .matrix = PWR_MATRIX_IDENTITY,
                             .gradient = {.end = {LOAD_SIDE, 0}, .stop_count = size, stops}});
    write_often(producer, record, op);
    pwr_release(op.paint.shader);
    g_free(stops);
}

static void load_intervals(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    float *intervals = g_new(float, size);
    for (uint32_t i = 0; i < size; i++)
        intervals[i] = 1 + load_scatter(i, 4).x;
    struct pwr_op op = load_oval();
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke.width = 3;
    op.paint.stroke.dash = pwr_dash_create(intervals, size, 0);
    write_often(producer, record, op);
    pwr_release(op.paint.stroke.dash);
    g_free(intervals);
}

static void load_color_filters(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_op op = load_op(PWR_OP_SAVE_LAYER);
    for (uint32_t i = 0; i < size; i++) {
        const struct pwr_color_filter *inner = op.paint.color_filter;
        op.paint.color_filter = pwr_color_filter_create(
            &(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_SRGB_TO_LINEAR + i % 2, inner});
        pwr_release(inner);
    }
    pwr_producer_write(producer, record, &op);
    write_often(producer, record, load_oval());
    pwr_producer_write(producer, record, &(struct pwr_op){.type = PWR_OP_RESTORE});
    pwr_release(op.paint.color_filter);
}

static void write_tints(struct pwr_producer *producer, uint32_t record, uint32_t size, float sigma)
{
    struct pwr_color_filter *tint = pwr_color_filter_create(&(struct pwr_color_filter){
        .kind = PWR_COLOR_FILTER_BLEND, .blend = {{1, 0, 0, 0.1F}, PWR_BLEND_SOURCE_ATOP}});
    struct pwr_op op = load_oval();
    for (uint32_t i = 0; i < size; i++) {
        const struct pwr_image_filter *input = op.filter;
        op.filter = pwr_image_filter_chain(
            &(struct pwr_image_filter){.kind = PWR_FILTER_COLOR, .color = tint}, input);
        pwr_release(input);
        if (sigma > 0) {
            input = op.filter;
            op.filter = pwr_image_filter_blur((struct pwr_point){sigma, sigma}, input);
            pwr_release(input);
        }
    }
    pwr_producer_write(producer, record, &op);
    pwr_release(op.filter);
    pwr_release(tint);
}

static void load_tints(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_tints(producer, record, size, 0);
}

static void load_tinted_blurs(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_tints(producer, record, size, 3);
}

static void load_taps(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    float *weights = g_new(float, size);
    for (uint32_t i = 0; i < size; i++)
        weights[i] = 1 / (float)size;
    struct pwr_op op = load_oval();
    op.filter = pwr_image_filter_chain(
        &(struct pwr_image_filter){
            .kind = PWR_FILTER_CONVOLUTION,
            .convolution = {(int32_t)size / 10, 10, .gain = 1, .weights = weights}},
        NULL);
    pwr_producer_write(producer, record, &op);
    pwr_release(op.filter);
    g_free(weights);
}

static void load_note_bytes(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    g_autofree char *text = g_strnfill(size, 'x');
    struct pwr_op op = {PWR_OP_ANNOTATE,
                        .note = {PWR_NOTE_TOOLTIP, load_oval().rect, .text = text}};
    for (int i = 0; i < 1000; i++)
        pwr_producer_write(producer, record, &op);
}

struct row {
    const char *limit, *job;
    uint32_t size;
    load_writer *write;
    void (*run)(const struct server *server, const struct row *row, uint32_t size);
};

static struct publisher begin(const struct server *server, const char *session, load_writer *write,
                              uint32_t size, uint32_t *record)
{
    struct publisher publisher = publisher_connect(server, session);
    *record = pwr_producer_begin_record(publisher.producer);
    write(publisher.producer, *record, size);
    pwr_producer_end_record(publisher.producer, *record);
    return publisher;
}

static void store(const struct server *server, const char *session, load_writer *write,
                  uint32_t size, uint32_t layers, uint32_t times)
{
    uint32_t record;
    struct publisher publisher = begin(server, session, write, size, &record);
    load_commit(publisher.producer, record, layers, times);
    publisher_close(&publisher);
}

static struct bench_viewer watch(const struct server *server, const char *session,
                                 struct pwr_view view)
{
    struct bench_viewer viewer = bench_viewer_connect(server, session, false, NO_PREPAINT);
    bench_viewer_set_view(&viewer, view);
    bench_viewer_await(&viewer, 1);
    return viewer;
}

/* The second look is answered only once the pointer has been. */
static void visit(const struct server *server, struct pwr_view view, int requests, size_t events)
{
    struct bench_viewer viewer = watch(server, "a", view);
    for (int i = 0; i < requests; i++)
        bench_viewer_point(&viewer, (struct pwr_point){9, 9}, events);
    view.width--;
    bench_viewer_set_view(&viewer, view);
    bench_viewer_await(&viewer, 1);
    bench_viewer_close(&viewer);
}

static void run_scene(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, size, 1, 1);
    visit(server, whole, 1, 1);
}

static void run_layers(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, 1, size, 1);
    visit(server, (struct pwr_view){.scale = 1, .width = 256, .height = 256}, 1, 1);
}

static void run_records(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, 1, 1, size);
    visit(server, whole, 1, 1);
}

static void run_events(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, 10, 1, 1);
    visit(server, whole, 200, size);
}

static void run_extent(const struct server *server, const struct row *row, uint32_t size)
{
    uint32_t record;
    struct publisher publisher = begin(server, "a", row->write, 10000, &record);
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.width = layer.height = (float)size;
    layer.records = &record;
    layer.record_count = 1;
    pwr_producer_commit(publisher.producer,
                        &(struct pwr_commit){1, &layer, .background = {1, 1, 1, 1}},
                        &(struct pwr_error){0});
    publisher_close(&publisher);
    visit(server, whole, 1, 1);
}

static void run_scale(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, 100, 1, 1);
    int64_t middle = (int64_t)size * LOAD_SIDE / 2;
    visit(
        server,
        (struct pwr_view){
            .scale = size, .left = middle, .top = middle, .width = LOAD_SIDE, .height = LOAD_SIDE},
        1, 1);
}

static void run_viewport(const struct server *server, const struct row *row, uint32_t size)
{
    store(server, "a", row->write, 1000, 1, 1);
    int32_t side = (int32_t)(256 * sqrt(size));
    visit(server,
          (struct pwr_view){.scale = (double)side / LOAD_SIDE, .width = side, .height = side}, 1,
          1);
}

static void run_viewers(const struct server *server, const struct row *row, uint32_t size,
                        bool share)
{
    g_autofree struct bench_viewer *viewers = g_new(struct bench_viewer, size);
    for (uint32_t i = 0; i < size; i++) {
        g_autofree char *session = g_strdup_printf("s%u", share ? 0 : i);
        if (i == 0 || !share)
            store(server, session, row->write, 10, 1, 1);
        viewers[i] =
            watch(server, session, (struct pwr_view){.scale = 1, .width = 256, .height = 256});
    }
    for (uint32_t i = 0; i < size; i++)
        bench_viewer_close(&viewers[i]);
}

static void run_connections(const struct server *server, const struct row *row, uint32_t size)
{
    run_viewers(server, row, size, true);
}

static void run_sessions(const struct server *server, const struct row *row, uint32_t size)
{
    run_viewers(server, row, size, false);
}

static const struct row rows[] = {
    {"`connections`", "Viewers of one scene", 50, load_paths, run_connections},
    {"`sessions`, `--disk`", "Stored scenes, each with a viewer", 30, load_paths, run_sessions},
    {"`request_events`", "Events in each of 200 requests", 25, load_notes, run_events},
    {"`message_bytes`, `payload_bytes`", "Bytes of a raw image", 4000000, load_raw_bytes,
     run_scene},
    {"`session_bytes`, `paint_cache_bytes`", "Paths", 30000, load_paths, run_scene},
    {"`transfer_cache_bytes`", "Small images", 2000, load_images, run_scene},
    {"`open_records`", "Records", 400, load_open_records, run_scene},
    {"`layers`", "Layers", 400, load_paths, run_layers},
    {"`commit_records`", "Records", 10000, load_paths, run_records},
    {"`scene_extent`", "Units on a side", 100000000, load_paths, run_extent},
    {"`image_pixels`", "Pixels of a PNG", 2000000, load_png_pixels, run_scene},
    {"`save_depth`", "Saves, each with a draw", 100, load_saves, run_scene},
    {"`clip_depth`", "Clips, each with a draw", 100, load_clips, run_scene},
    {"`nesting_depth`", "Layers, each with a draw", 40, load_nested_layers, run_scene},
    {"`record_work`", "Nested draws", 200, load_work, run_scene},
    {"`record_notes`", "Nested notes under the pointer", 20000, load_notes, run_scene},
    {"`path_verbs`", "Lines, filled", 100000, load_filled_verbs, run_scene},
    {"`path_verbs`", "Lines, stroked", 50000, load_stroked_verbs, run_scene},
    {"`blob_glyphs`", "Glyphs", 50000, load_glyphs, run_scene},
    {"`gradient_stops`", "Stops", 400, load_stops, run_scene},
    {"`dash_intervals`", "Intervals", 100, load_intervals, run_scene},
    {"`color_filter_steps`", "Filters", 3, load_color_filters, run_scene},
    {"`filter_steps`", "Tints in a chain", 50, load_tints, run_scene},
    {"`filter_steps`", "Blurs in a chain", 10, load_blurs, run_scene},
    {"`filter_steps`", "Blurs in a chain, each after a tint", 10, load_tinted_blurs, run_scene},
    {"`convolution_taps`", "Taps", 100, load_taps, run_scene},
    {"`note_bytes`", "Bytes in each of 1,000 tooltips", 800, load_note_bytes, run_scene},
    {"`glyph_pixels`", "Pixels", 400000, load_glyph_pixels, run_scene},
    {"JPEG scans", "Scans", 10, load_jpeg_scans, run_scene},
    {"PNG chunks", "Bytes of text", 400000, load_png_text, run_scene},
    {"Scale", "Pixels to a unit, on dashed curves", 100, load_dashed_curves, run_scale},
    {"Viewport", "Tiles", 40, load_paths, run_viewport},
};

struct cost {
    double milliseconds, mebibytes;
};

/* The least of a few runs, over what an idle server has taken. */
static struct cost measure(const struct row *row, uint32_t size)
{
    struct cost least = {INFINITY, INFINITY};
    for (int run = 0; run < RUNS; run++) {
        struct server server = server_start();
        struct cost idle = {server_cpu_milliseconds(&server), server_peak_bytes(&server) / 0x1p20};
        row->run(&server, row, size);
        least.milliseconds =
            fmin(least.milliseconds, server_cpu_milliseconds(&server) - idle.milliseconds);
        least.mebibytes =
            fmin(least.mebibytes, server_peak_bytes(&server) / 0x1p20 - idle.mebibytes);
        server_stop(&server);
    }
    return least;
}

/* An argument picks the rows that have it in their limits. */
int main(int argc, char **argv)
{
    struct rlimit files; /* each viewer takes a few descriptors */
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, MAX(files.rlim_cur, 4096));
    setrlimit(RLIMIT_NOFILE, &files);
    setvbuf(stdout, NULL, _IOLBF, 0);

    puts("### A usual job, and one ten times as large\n\n"
         "| Limit | Job | Usual size | CPU, ms | Times as much | Peak MiB | Times as much |\n"
         "|---|---|--:|--:|--:|--:|--:|");
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (argc > 1 && !strstr(row->limit, argv[1]))
            continue;
        struct cost usual = measure(row, row->size);
        struct cost large = measure(row, FACTOR * row->size);
        printf("| %s | %s | %u | %.0f | %.1f | %.1f | %.1f |\n", row->limit, row->job, row->size,
               usual.milliseconds, large.milliseconds / usual.milliseconds, usual.mebibytes,
               large.mebibytes / usual.mebibytes);
    }
    return 0;
}
