/* Huge scenes, edits and first viewports through a real server on loopback, and a huge export. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "client/skp/import.h"
#include "codec/paint/model/op.h"
#include "tools/bench/programs/huge_scenes.h"

enum {
    ZOOMED_RUNS = 9,
    EDITS = 300,
    NO_PREPAINT = 1,
};

static const struct pwr_view first_viewport = {.scale = 1, .width = WIDTH, .height = HEIGHT};

/* The viewport in the middle of a huge scene, and the tiles that it touches. */
static const struct pwr_view zoomed_in = {.scale = 1,
                                          .left = WIDTH * SCENE_ZOOM / 2,
                                          .top = HEIGHT * SCENE_ZOOM / 2,
                                          .width = WIDTH,
                                          .height = HEIGHT};
#define NEAR_ZOOMED_IN                                                                             \
    ((struct pwr_rect){WIDTH * SCENE_ZOOM / 2.F - 30, HEIGHT * SCENE_ZOOM / 2.F - 160,             \
                       WIDTH * SCENE_ZOOM / 2.F + 2080, HEIGHT * SCENE_ZOOM / 2.F + 1190})

struct cost {
    double milliseconds, server_milliseconds;
    size_t bytes;
};

/* From connecting to having decoded all that is visible. */
static struct cost view_once(const struct server *server, const char *session, struct pwr_view view,
                             uint32_t tile_limit)
{
    double start = bench_now();
    double server_start_time = server_cpu_milliseconds(server);
    struct bench_viewer viewer = bench_viewer_connect(server, session, true, tile_limit);
    bench_viewer_set_view(&viewer, view);
    bench_viewer_await(&viewer, 1);
    struct cost cost = {bench_now() - start, server_cpu_milliseconds(server) - server_start_time,
                        viewer.bytes};
    bench_viewer_close(&viewer);
    return cost;
}

/* Each run has a scale of its own, a hair from 1, so that it finds no tiles from the last. */
static double zoomed_in_cost(const struct server *server, const char *session)
{
    double costs[ZOOMED_RUNS];
    for (int run = 0; run < ZOOMED_RUNS; run++) {
        struct pwr_view view = zoomed_in;
        view.scale += run * 1e-6;
        costs[run] = view_once(server, session, view, NO_PREPAINT).server_milliseconds;
    }
    return bench_quantile(costs, ZOOMED_RUNS, 0.5);
}

static void bench_huge_scene(const struct huge_scene *scene)
{
    struct server server = server_start();
    publish_huge(&server, "visible", scene, NEAR_ZOOMED_IN);
    double memory = server_resident_bytes(&server);
    double start = bench_now();
    publish_huge(&server, "huge", scene, PWR_RECT_EVERYTHING);
    double publishing = bench_now() - start;
    memory = server_resident_bytes(&server) - memory;

    struct pwr_view whole = first_viewport;
    whole.scale = 1.0 / SCENE_ZOOM;
    struct cost out = view_once(&server, "huge", whole, 0);
    double in = zoomed_in_cost(&server, "huge");
    double alone = zoomed_in_cost(&server, "visible");
    printf("| %s | %.0f | %.1f | %.0f | %.0f | %.1f | %.1f | %.2f |\n", scene->name, publishing,
           memory / scene->count, out.milliseconds, out.server_milliseconds, in, alone, in / alone);
    server_stop(&server);
}

static void bench_huge_scenes(void)
{
    puts("### Huge scenes in a 1920×1080 viewport\n\n"
         "| Scene | Publish, ms | Resident bytes a shape | Zoomed out, ms | Its server CPU, ms | "
         "Zoomed in, server CPU ms | Visible shapes alone | Ratio |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(huge_scenes); i++)
        bench_huge_scene(&huge_scenes[i]);
}

/* A board of 2,000 cards, and a marker on top that each edit moves. */
struct board {
    struct publisher publisher;
    paintwire_canvas *canvas, *cards;
    uint32_t commits;
};

static void edit_board(struct board *board)
{
    board->commits++;
    paintwire_clear(board->canvas);
    paintwire_draw_canvas(board->canvas, board->cards, 0, 0);
    paintwire_set_fill_color(board->canvas, opaque_color(board->commits * 0x9E3779));
    paintwire_fill_circle(board->canvas, 310 + board->commits % 400 * 3, 410, 10);
    publisher_commit(&board->publisher);
}

static struct board publish_board(const struct server *server)
{
    struct board board = {.publisher = publisher_connect(server, "board")};
    board.canvas = publisher_add_canvas(&board.publisher, WIDTH, HEIGHT);
    board.cards = paintwire_canvas_create_offscreen(board.publisher.session, WIDTH, HEIGHT);
    for (uint32_t row = 0; row < 40; row++) {
        for (uint32_t column = 0; column < 50; column++) {
            paintwire_set_fill_color(board.cards, opaque_color((row * 50 + column) * 0x9E3779));
            paintwire_fill_rect(board.cards, column * 38.4 + 2, row * 27 + 2, 34, 23);
        }
    }
    edit_board(&board);
    return board;
}

/* From the start of an edit until a viewer has decoded it. */
static void bench_edits(void)
{
    struct server server = server_start();
    struct board board = publish_board(&server);
    struct bench_viewer viewer = bench_viewer_connect(&server, "board", true, 0);
    bench_viewer_set_view(&viewer, first_viewport);
    bench_viewer_await(&viewer, 1);

    double times[EDITS];
    size_t bytes = viewer.bytes;
    double processor = server_cpu_milliseconds(&server);
    for (size_t edit = 0; edit < EDITS; edit++) {
        double start = bench_now();
        edit_board(&board);
        bench_viewer_await(&viewer, board.commits);
        times[edit] = bench_now() - start;
    }
    puts("\n### A small edit, until a viewer has it\n\n"
         "| Median, ms | 99th percentile | Server CPU, ms | Bytes |\n|--:|--:|--:|--:|");
    printf("| %.2f | %.2f | %.2f | %zu |\n", bench_quantile(times, EDITS, 0.5),
           bench_quantile(times, EDITS, 0.99),
           (server_cpu_milliseconds(&server) - processor) / EDITS, (viewer.bytes - bytes) / EDITS);
    bench_viewer_close(&viewer);
    publisher_close(&board.publisher);
    server_stop(&server);
}

static void bench_page(const struct server *server, const char *pages, const char *name)
{
    g_autofree char *path = g_build_filename(pages, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return;
    struct pwr_error error = {0};
    struct publisher publisher = publisher_connect(server, name);
    pwr_import(&(struct pwr_import_params){.path = path}, publisher.producer, &error);
    bench_check(&error);
    publisher_close(&publisher);
    struct cost cost = view_once(server, name, first_viewport, 0);
    printf("| %s | %.1f | %.1f | %.0f |\n", name, cost.milliseconds, cost.server_milliseconds,
           (double)cost.bytes / 1024);
}

static void bench_export(const char *pages, const char *name)
{
    g_autofree char *path = g_build_filename(pages, name, NULL);
    const char *arguments[] = {"render",        path,      "-o",    "-", "--rect",
                               "0,0,1280,1280", "--scale", "31.25", NULL};
    double start = bench_now();
    int status = 0;
    struct rusage usage = {0};
    wait4(bench_spawn(arguments, NULL), &status, 0, &usage);
    bench_require(status == 0, "the large picture could not be drawn");
    printf("\n### A PNG of 40,000×40,000\n\n| Page | Seconds | Peak resident MB |\n|---|--:|--:|\n"
           "| %s | %.1f | %.0f |\n",
           name, (bench_now() - start) / 1000, (double)usage.ru_maxrss * 1024 / 1e6);
}

static void bench_pages(const char *corpus)
{
    g_autofree char *pages = g_build_filename(corpus, "pages", NULL);
    g_autoptr(GDir) folder = g_dir_open(pages, 0, NULL);
    if (!folder)
        return;
    GList *names = NULL;
    for (const char *name; (name = g_dir_read_name(folder));)
        names = g_list_insert_sorted(names, g_strdup(name), (GCompareFunc)g_strcmp0);
    puts("\n### The first 1920×1080 viewport of a published page, from connecting to decoded\n\n"
         "| Page | ms | Server CPU, ms | KiB |\n|---|--:|--:|--:|");
    struct server server = server_start();
    for (const GList *link = names; link; link = link->next)
        bench_page(&server, pages, link->data);
    server_stop(&server);
    bench_export(pages, "creative-landing");
    g_list_free_full(names, g_free);
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    bench_huge_scenes();
    bench_edits();
    if (g_getenv("PAINTWIRE_CORPUS"))
        bench_pages(g_getenv("PAINTWIRE_CORPUS"));
    return 0;
}
