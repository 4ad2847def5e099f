#include "server/export/export.h"

#include <string.h>

#include "client/viewer/snapshot.h"
#include "tests/support/server/harness.h"

static int64_t nearest(double value)
{
    return (int64_t)floor(value + 0.5);
}

/* The blend of docs/reference/viewing.md, a channel at a time. */
static uint32_t over(uint32_t source, uint32_t destination, uint32_t alpha)
{
    uint32_t result = 0;
    double rest = 255 - round((source >> 24) * alpha / 255.0);
    for (int shift = 0; shift < 32; shift += 8)
        result |= (uint32_t)round(
                      ((source >> shift & 255) * alpha + (destination >> shift & 255) * rest) / 255)
                  << shift;
    return result;
}

/* The placement of docs/reference/viewing.md, a pixel at a time, from a picture of the layer by
 * itself. */
static void composite_by_the_book(struct harness *harness, const struct pwr_scene *scene,
                                  size_t index, struct pwr_view view, uint32_t *pixels)
{
    const struct pwr_layer *layer = &scene->layers[index];
    double k = view.scale * layer->scale;
    double k_y = view.scale_y * layer->scale;
    struct pwr_scene *alone = SCENE(test_layer(1, 1e4F, 1e4F, pwr_retain(layer->records[0])));
    struct pwr_view whole = {.scale = k,
                             .scale_y = k_y,
                             .width = nearest(k * layer->width),
                             .height = nearest(k_y * layer->height)};
    uint32_t *source = harness_render(harness, alone, whole);
    uint32_t alpha = nearest(layer->opacity * 255);
    int64_t left = nearest(view.scale * layer->translation_x);
    int64_t top = nearest(view.scale_y * layer->translation_y);
    int64_t right = MIN(view.left + view.width, nearest(view.scale * scene->width));
    int64_t bottom = MIN(view.top + view.height, nearest(view.scale_y * scene->height));
    right = MIN(right, left + nearest(k * layer->clip.right));
    bottom = MIN(bottom, top + nearest(k_y * layer->clip.bottom));
    int64_t first_x = MAX(MAX(view.left, 0), left + nearest(k * layer->clip.left));
    for (int64_t y = MAX(MAX(view.top, 0), top + nearest(k_y * layer->clip.top)); y < bottom; y++) {
        for (int64_t x = first_x; x < right; x++) {
            uint32_t *pixel = &pixels[(y - view.top) * view.width + x - view.left];
            *pixel = over(source[(y - top) * whole.width + x - left], *pixel, alpha);
        }
    }
    g_free(source);
    pwr_release(alone);
}

static uint32_t *render_by_the_book(struct harness *harness, const struct pwr_scene *scene,
                                    struct pwr_view view)
{
    uint32_t *pixels = g_new0(uint32_t, (size_t)view.width * view.height);
    int64_t right = MIN(view.left + view.width, nearest(view.scale * scene->width));
    int64_t bottom = MIN(view.top + view.height, nearest(view.scale_y * scene->height));
    uint32_t background = pwr_scene_background(scene);
    for (int64_t y = MAX(view.top, 0); y < bottom; y++) {
        for (int64_t x = MAX(view.left, 0); x < right; x++)
            pixels[(y - view.top) * view.width + x - view.left] = background;
    }
    for (size_t i = 0; i < scene->layer_count; i++)
        composite_by_the_book(harness, scene, i, view, pixels);
    return pixels;
}

static struct pwr_scene_rect random_area(GRand *random)
{
    return (struct pwr_scene_rect){
        g_rand_double_range(random, -50, 200), g_rand_double_range(random, -50, 200),
        g_rand_double_range(random, 1, 500), g_rand_double_range(random, 1, 500)};
}

static struct pwr_view view_of(struct pwr_scene_rect rect, double scale)
{
    struct pwr_view view;
    struct pwr_error error = {0};
    assert_true(pwr_view_of_rect(&view, rect, pwr_scale_uniform(scale), &error));
    return view;
}

static void an_export_follows_the_compositing_rule(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(1);
    struct harness *harness = harness_create(&(struct harness_params){.threads = 2});
    for (int round = 0; round < 16; round++) {
        struct pwr_scene *scene = test_random_scene(random, 500);
        struct pwr_view view = view_of(random_area(random), g_rand_double_range(random, 0.4, 1.8));
        view.scale_y *= round % 2 ? 0.7 : 1;
        uint32_t *actual = harness_render(harness, scene, view);
        uint32_t *expected = render_by_the_book(harness, scene, view);
        assert_same_pixels(actual, expected, view);
        g_free(actual);
        g_free(expected);
        pwr_release(scene);
    }
    harness_destroy(harness);
    g_rand_free(random);
}

struct reader {
    const uint32_t *expected; /* may be NULL */
    int32_t width, rows;
    int32_t fail_at; /* a row, or 0 */
    bool hold, done, woken;
    struct pwr_error error;
};

static bool begin(void *user, const struct pwr_snapshot_subject *subject, struct pwr_error *error)
{
    (void)error;
    assert_int_equal(subject->view->width, ((struct reader *)user)->width);
    return true;
}

static bool read_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct reader *reader = user;
    assert_int_equal(y, reader->rows++);
    if (reader->expected)
        assert_same_pixels(pixels, reader->expected + (size_t)y * reader->width,
                           (struct pwr_view){.width = reader->width, .height = 1});
    return y == 0 || y != reader->fail_at || pwr_fail(error, PWR_ERROR_SYSTEM, "the disk is full");
}

static bool wrote(void *user, int32_t rows)
{
    struct reader *reader = user;
    assert_int_equal(rows, reader->rows);
    return !reader->hold;
}

static void done(void *user, const struct pwr_error *error)
{
    struct reader *reader = user;
    assert_false(reader->done);
    reader->done = true;
    if (error)
        reader->error = *error;
}

static struct pwr_export *start(struct harness *harness, struct pwr_scene *scene,
                                struct reader *reader)
{
    struct pwr_export *export = pwr_export_start(&(struct pwr_export_params){
        .context = harness->context,
        .scene = scene,
        .view = view_of((struct pwr_scene_rect){0, 0, scene->width, scene->height}, 1),
        .write_row = read_row,
        .wrote = wrote,
        .done = done,
        .user = reader});
    pwr_release(scene);
    return export;
}

static void a_held_export_stops_until_it_is_resumed(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct reader reader = {.hold = true};
    struct pwr_export *export = start(harness, test_page(600, 9000), &reader);
    harness_run_until_idle(harness);
    assert_in_range(reader.rows, 1, 2000);
    assert_false(reader.done);

    reader.hold = false;
    pwr_export_resume(export);
    harness_run_until_idle(harness);
    assert_int_equal(reader.rows, 9000);
    assert_true(reader.done);
    assert_int_equal(reader.error.code, PWR_OK);
    harness_destroy(harness);
}

static void a_cancelled_export_ends_once_wherever_it_was(void **state)
{
    (void)state;
    for (int steps = 0; steps < 90; steps += 17) {
        struct harness *harness = harness_create(NULL);
        struct reader reader = {.hold = true};
        struct pwr_export *export = start(harness, test_page(600, 9000), &reader);
        for (int i = 0; i < steps; i++)
            harness_step(harness);
        int32_t rows = reader.rows;
        pwr_export_cancel(export);
        assert_false(reader.done);
        harness_run_until_idle(harness);
        assert_int_equal(reader.rows, rows);
        assert_error(&reader.error, PWR_ERROR_SYSTEM, "cancelled");
        harness_destroy(harness);
    }
}

static void a_row_that_cannot_be_written_ends_the_export(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct reader reader = {.fail_at = 300};
    start(harness, test_page(600, 9000), &reader);
    harness_run_until_idle(harness);
    assert_int_equal(reader.rows, 301);
    assert_error(&reader.error, PWR_ERROR_SYSTEM, "the disk is full");
    harness_destroy(harness);
}

static void an_export_decodes_the_images_that_it_shows_and_no_others(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_image *near = test_png(40, 40, RED, false);
    struct pwr_image *far = test_png(40, 40, BLUE, false);
    struct pwr_op far_op = test_image(far);
    far_op.image.destination.top = 900;
    struct pwr_scene *scene = SCENE(test_layer(1, 100, 1000, RECORD(test_image(near), far_op)));
    uint32_t *pixels =
        harness_render(harness, scene, (struct pwr_view){.scale = 1, .width = 100, .height = 100});
    assert_int_equal(pixels[0], RED);
    assert_null(far->levels[0]);
    g_free(pixels);
    pwr_release(scene);
    pwr_release(near);
    pwr_release(far);
    harness_destroy(harness);
}

static void an_image_that_cannot_be_decoded_fails_the_export(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct pwr_image *image = test_png(400, 400, RED, true);
    struct reader reader = {0};
    start(harness, SCENE(test_layer(1, 400, 400, RECORD(test_image(image)))), &reader);
    harness_run_until_idle(harness);
    assert_error(&reader.error, PWR_ERROR_MALFORMED, "PNG");
    pwr_release(image);
    harness_destroy(harness);
}

static void a_picture_past_the_limits_is_refused(void **state)
{
    (void)state;
    static const struct {
        double width, scale;
        const char *words;
    } cases[] = {{PWR_VIEW_MAX_EXTENT + 1, 1, "on a side"},
                 {0, 1, "nothing to draw"},
                 {1, 0, "the scale"},
                 {1, NAN, "the scale"}};
    struct pwr_view view = view_of((struct pwr_scene_rect){0, 0, PWR_VIEW_MAX_EXTENT, 0.1}, 1);
    assert_int_equal(view.height, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_error error = {0};
        assert_false(pwr_view_of_rect(&view, (struct pwr_scene_rect){0, 0, cases[i].width, 1},
                                      pwr_scale_uniform(cases[i].scale), &error));
        assert_non_null(strstr(error.message, cases[i].words));
    }
}

static void wake(void *user)
{
    ((struct reader *)user)->woken = true;
}

/* Checks a snapshot of the harness's scene against an export. `interfere` may commit meanwhile. */
static void check_snapshot(struct harness *harness, const struct pwr_scene *scene,
                           struct pwr_scene_rect rect, double scale, bool interfere)
{
    struct pwr_view view = view_of(rect, scale);
    uint32_t *expected = harness_render(harness, scene, view);
    struct reader reader = {.expected = expected, .width = view.width};
    struct pwr_snapshot *snapshot =
        pwr_snapshot_create(&(struct pwr_snapshot_params){.scale = pwr_scale_uniform(scale),
                                                          .rect = &rect,
                                                          .begin = begin,
                                                          .write_row = read_row,
                                                          .user = &reader});
    struct pwr_viewer *viewer =
        pwr_viewer_create(pwr_compositor_viewers(harness->compositor), wake, &reader);
    struct pwr_error error = {0};
    while (!pwr_snapshot_is_done(snapshot)) {
        assert_true(pwr_viewer_handle_request(viewer, pwr_snapshot_request(snapshot), &error));
        const Pwr__ViewUpdate *update;
        while (!(update = pwr_viewer_next_update(viewer)))
            assert_true(pwr_task_graph_wait(harness->graph));
        assert_true(pwr_snapshot_apply(snapshot, update, &error));
        if (interfere && update->sequence % 20 == 1)
            harness_commit(harness, test_page(100, 100));
    }
    assert_int_equal(reader.rows, view.height);
    pwr_viewer_destroy(viewer);
    pwr_snapshot_destroy(snapshot);
    g_free(expected);
}

static void a_snapshot_equals_an_export_at_any_scale_and_rect(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(2);
    struct harness *harness = harness_create(&(struct harness_params){.threads = 2});
    for (int round = 0; round < 24; round++) {
        struct pwr_scene *scene = test_random_scene(random, 500);
        scene->layers[0].fixed = true;
        harness_commit(harness, scene);
        check_snapshot(harness, scene, random_area(random), g_rand_double_range(random, 0.2, 2),
                       false);
    }
    harness_destroy(harness);
    g_rand_free(random);
}

static void a_snapshot_of_several_bands_stays_on_one_commit(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    const struct pwr_scene *scene = harness_commit(harness, test_page(40, 70000));
    check_snapshot(harness, scene, (struct pwr_scene_rect){0, 0, 40, 70000}, 1, true);
    harness_destroy(harness);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_follows_the_compositing_rule),
        cmocka_unit_test(a_held_export_stops_until_it_is_resumed),
        cmocka_unit_test(a_cancelled_export_ends_once_wherever_it_was),
        cmocka_unit_test(a_row_that_cannot_be_written_ends_the_export),
        cmocka_unit_test(an_export_decodes_the_images_that_it_shows_and_no_others),
        cmocka_unit_test(an_image_that_cannot_be_decoded_fails_the_export),
        cmocka_unit_test(a_picture_past_the_limits_is_refused),
        cmocka_unit_test(a_snapshot_equals_an_export_at_any_scale_and_rect),
        cmocka_unit_test(a_snapshot_of_several_bands_stays_on_one_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
