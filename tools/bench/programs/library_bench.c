/* What libpaintwire's calls cost the thread that makes them, and millions of points to a viewer. */
#include "tools/bench/programs/huge_scenes.h"

enum {
    RUNS = 7,
    TARGET_NANOSECONDS = 100,
    POINTS = 5000000,
};

static void fill_rect(paintwire_canvas *canvas, double x, double y)
{
    paintwire_fill_rect(canvas, x, y, 6, 4);
}

static void fill_colored_rect(paintwire_canvas *canvas, double x, double y)
{
    paintwire_set_fill_color(canvas, opaque_color((uint32_t)(x * y)));
    paintwire_fill_rect(canvas, x, y, 6, 4);
}

static void fill_circle(paintwire_canvas *canvas, double x, double y)
{
    paintwire_fill_circle(canvas, x, y, 3);
}

static void fill_round_rect(paintwire_canvas *canvas, double x, double y)
{
    paintwire_fill_round_rect(canvas, x, y, 12, 8, 2);
}

static void stroke_line(paintwire_canvas *canvas, double x, double y)
{
    paintwire_stroke_line(canvas, x, y, x + 9, y + 5);
}

static void fill_triangle(paintwire_canvas *canvas, double x, double y)
{
    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, x, y);
    paintwire_line_to(canvas, x + 8, y);
    paintwire_line_to(canvas, x + 4, y + 7);
    paintwire_fill(canvas);
}

static void fill_moved_rect(paintwire_canvas *canvas, double x, double y)
{
    paintwire_save(canvas);
    paintwire_translate(canvas, x, y);
    paintwire_fill_rect(canvas, 0, 0, 6, 4);
    paintwire_restore(canvas);
}

static void fill_label(paintwire_canvas *canvas, double x, double y)
{
    paintwire_fill_text(canvas, "Main Street 12", x, y);
}

static const struct row {
    const char *name;
    void (*draw)(paintwire_canvas *canvas, double x, double y);
    int calls, draws;
} rows[] = {
    {"A rect", fill_rect, 1, 200000},
    {"A rect in a colour of its own", fill_colored_rect, 2, 200000},
    {"A circle", fill_circle, 1, 200000},
    {"A rounded rect", fill_round_rect, 1, 200000},
    {"A line", stroke_line, 1, 200000},
    {"A triangle, as a path", fill_triangle, 5, 200000},
    {"A rect under its own transform", fill_moved_rect, 4, 200000},
    {"A label of 14 letters, shaped", fill_label, 1, 20000},
};

static void require_ok(paintwire_status status)
{
    bench_require(status == PAINTWIRE_OK, paintwire_error_message());
}

static paintwire_session *connect_to(const struct server *server, const char *name)
{
    g_autofree char *address = g_strdup_printf("ws://127.0.0.1:%d/s/%s", server->port, name);
    paintwire_session *session =
        paintwire_connect(address, &(paintwire_options){.never_store = true});
    bench_require(session, paintwire_error_message());
    return session;
}

static double nanoseconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Prints the row, and returns the processor time of one draw. */
static double bench_row(const struct server *server, const struct row *row)
{
    paintwire_session *session = connect_to(server, "calls");
    paintwire_canvas *canvas = paintwire_canvas_create(session, WIDTH, HEIGHT);
    double drawing[RUNS];
    double sending[RUNS];
    for (int run = 0; run < RUNS; run++) {
        paintwire_clear(canvas);
        double start = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
        for (int i = 0; i < row->draws; i++)
            row->draw(canvas, i * 7 % WIDTH, i * 13 % HEIGHT + 0.25);
        double drawn = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
        require_ok(paintwire_commit(session));
        drawing[run] = (drawn - start) / row->draws;
        sending[run] = (nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID) - drawn) / row->draws;
    }
    paintwire_disconnect(session);
    double cost = bench_quantile(drawing, RUNS, 0.5);
    printf("| %s | %d | %.0f | %.0f |\n", row->name, row->calls, cost,
           bench_quantile(sending, RUNS, 0.5));
    return cost;
}

static void draw_instances(paintwire_canvas *canvas, paintwire_array x, paintwire_array y)
{
    paintwire_path *dot = paintwire_path_create_circle(0.5);
    paintwire_fill_instances(canvas, dot, &(paintwire_instances){.x = x, .y = y});
    paintwire_path_release(dot);
}

static void draw_density(paintwire_canvas *canvas, paintwire_array x, paintwire_array y)
{
    paintwire_points *points = paintwire_points_create();
    require_ok(paintwire_points_append(points, &(paintwire_point_arrays){.x = x, .y = y}));
    paintwire_fill_density(canvas, points, NULL);
    paintwire_points_destroy(points);
}

static void draw_series(paintwire_canvas *canvas, paintwire_array x, paintwire_array y)
{
    paintwire_series *series = paintwire_series_create();
    require_ok(paintwire_series_append(series, &x, &y));
    paintwire_stroke_series(canvas, series);
    paintwire_series_destroy(series);
}

static const struct plot {
    const char *name;
    void (*draw)(paintwire_canvas *canvas, paintwire_array x, paintwire_array y);
    bool is_sorted;
} plots[] = {
    {"Instances", draw_instances, false},
    {"A density", draw_density, false},
    {"A series", draw_series, true},
};

static void bench_plot(const struct plot *plot)
{
    struct server server = server_start();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *x = g_new(double, POINTS);
    g_autofree double *y = g_new(double, POINTS);
    for (size_t i = 0; i < POINTS; i++) {
        x[i] = WIDTH * (plot->is_sorted ? (double)i / POINTS : g_rand_double(random));
        y[i] = HEIGHT * g_rand_double(random);
    }
    double start = bench_now();
    paintwire_session *session = connect_to(&server, "points");
    plot->draw(paintwire_canvas_create(session, WIDTH, HEIGHT),
               (paintwire_array){.data = x, .count = POINTS},
               (paintwire_array){.data = y, .count = POINTS});
    double drawn = bench_now();
    require_ok(paintwire_commit(session));
    double committed = bench_now();
    struct bench_viewer viewer = bench_viewer_connect(&server, "points", true, 0);
    bench_viewer_set_view(&viewer, (struct pwr_view){.scale = 1, .width = WIDTH, .height = HEIGHT});
    bench_viewer_await(&viewer, 1);
    printf("| %s | %.0f | %.0f | %.0f |\n", plot->name, drawn - start, committed - start,
           bench_now() - start);
    bench_viewer_close(&viewer);
    paintwire_disconnect(session);
    server_stop(&server);
}

int main(void)
{
    struct server server = server_start();
    puts("### C calls: nanoseconds a draw\n\n| Draw | Calls | Drawing | Sending "
         "|\n|---|--:|--:|--:|");
    double rect = bench_row(&server, &rows[0]);
    for (size_t i = 1; i < G_N_ELEMENTS(rows); i++)
        bench_row(&server, &rows[i]);
    server_stop(&server);
    puts("\n### 5 million points from C, ms from the start\n\n"
         "| Draw | The calls have returned | The server has accepted them | A viewer has all "
         "pixels |\n"
         "|---|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        bench_plot(&plots[i]);
    printf("\n### Targets\n\n| Measure | Target | Measured |  |\n|---|--:|--:|--:|\n"
           "| A rect through the C library | %d ns | %.0f ns | %s |\n",
           TARGET_NANOSECONDS, rect, rect < TARGET_NANOSECONDS ? "met" : "**missed**");
    return 0;
}
