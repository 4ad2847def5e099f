#include "tools/load/run/checker.h"

#include "server/export/export.h"
#include "tools/load/run/content.h"

enum {
    GPU_TOLERANCE = 2, /* levels of 255 by which the back ends may differ */
    COLUMNS = (VIEWPORT_WIDTH + PWR_TILE_SIZE - 1) / PWR_TILE_SIZE,
    ROWS = (VIEWPORT_HEIGHT + PWR_TILE_SIZE - 1) / PWR_TILE_SIZE,
    TILES = COLUMNS * ROWS,
};

struct checker {
    struct run *run;
    GThreadPool *pool;
    atomic_int backlog;
};

struct picture {
    const struct stream *stream;
    uint32_t commit;
    struct pwr_view view;
    int tolerance;
    uint32_t pixels[VIEWPORT_HEIGHT][VIEWPORT_WIDTH];

    bool wrong[ROWS][COLUMNS];
    int wrong_count;
    struct {
        int32_t x, y;
        uint32_t expected;
    } first;
};

static bool is_close(uint32_t first, uint32_t second, int tolerance)
{
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(first >> shift & 255) - (int)(second >> shift & 255)) > tolerance)
            return false;
    return true;
}

static bool compare_row(void *user, int32_t y, const uint32_t *expected, struct pwr_error *error)
{
    struct picture *picture = user;
    (void)error;
    if (memcmp(picture->pixels[y], expected, sizeof picture->pixels[y]) == 0)
        return true;
    for (int32_t x = 0; x < VIEWPORT_WIDTH; x++) {
        bool *wrong = &picture->wrong[y / PWR_TILE_SIZE][x / PWR_TILE_SIZE];
        if (*wrong || is_close(picture->pixels[y][x], expected[x], picture->tolerance))
            continue;
        *wrong = true;
        if (picture->wrong_count++ == 0) {
            picture->first.x = x;
            picture->first.y = y;
            picture->first.expected = expected[x];
        }
    }
    return true;
}

static void report(struct run_stats *stats, const struct picture *picture)
{
    stats->counters[COUNTER_CHECKED_TILES] += TILES;
    if (picture->wrong_count == 0)
        return;
    run_stats_add_problem(stats, COUNTER_WRONG_TILES, picture->wrong_count,
                          "wrong tiles in commit %u of %s at scale %g: pixel %" G_GINT64_FORMAT
                          ",%" G_GINT64_FORMAT " is #%08x, not #%08x",
                          picture->commit, picture->stream->address.name, picture->view.scale,
                          picture->view.left + picture->first.x,
                          picture->view.top + picture->first.y,
                          GUINT32_FROM_BE(picture->pixels[picture->first.y][picture->first.x]),
                          GUINT32_FROM_BE(picture->first.expected));
}

static void check(void *item, void *user)
{
    g_autofree struct picture *picture = item;
    struct checker *checker = user;
    struct content *content = checker->run->content;
    pwr_is_service_thread = true; /* during a run, only this thread uses the content's hub */
    struct pwr_error error = {0};
    struct pwr_export_params params = {
        .scene = content->reference(content, picture->stream->seed, picture->commit, &error),
        .view = picture->view,
        .write_row = compare_row,
        .user = picture,
    };
    if (params.scene) {
        params.context = content_session(content)->context;
        if (pwr_export_run(&params, &error))
            report(checker->run->stats, picture);
    }
    if (error.code)
        run_stats_add_problem(checker->run->stats, COUNTER_ERRORS, 1, "cannot draw a reference: %s",
                              error.message);
    checker->backlog--;
}

struct checker *checker_start(struct run *run)
{
    struct checker *checker = g_new0(struct checker, 1);
    checker->run = run;
    checker->pool = g_thread_pool_new(check, checker, 1, true, NULL);
    return checker;
}

void checker_destroy(struct checker *checker)
{
    g_thread_pool_free(checker->pool, false, true);
    g_free(checker);
}

void checker_add(struct checker *checker, const struct stream *stream, uint32_t commit,
                 const struct pwr_display *display, const struct pwr_view *view)
{
    struct picture *picture = g_new0(struct picture, 1);
    picture->stream = stream;
    picture->commit = commit;
    picture->view = *view;
    picture->tolerance = checker->run->settings->exact ? 0 : GPU_TOLERANCE;
    pwr_display_draw(display, view, (uint32_t *)picture->pixels);
    checker->backlog++;
    g_thread_pool_push(checker->pool, picture, NULL);
}

int checker_backlog(const struct checker *checker)
{
    return checker->backlog;
}
