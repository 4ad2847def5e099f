/* What a viewer may ask for, at each boundary. */
#include "codec/paint/notes/find.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/server/harness.h"

/* `words` is NULL for a request that must be accepted. */
static void assert_answer(Pwr__ViewRequest request, enum pwr_error_code code, const char *words)
{
    struct harness *harness = harness_create(NULL);
    struct pwr_viewer *viewer =
        pwr_viewer_create(pwr_compositor_viewers(harness->compositor), NULL, NULL);
    struct pwr_error error = {0};
    assert_int_equal(pwr_viewer_handle_request(viewer, &request, &error), words == NULL);
    if (words)
        assert_error(&error, code, words);
    pwr_viewer_destroy(viewer);
    harness_destroy(harness);
}

static void assert_boundary(Pwr__ViewRequest last, Pwr__ViewRequest past, const char *words)
{
    assert_answer(last, PWR_OK, NULL);
    assert_answer(past, PWR_ERROR_LIMIT, words);
}

#define VIEWPORT(...) ((Pwr__ViewRequest){.viewport = &(Pwr__Viewport){__VA_ARGS__}})
#define SETTINGS(...) ((Pwr__ViewRequest){.settings = &(Pwr__ViewerSettings){__VA_ARGS__}})
#define KEY(name)                                                                                  \
    ((Pwr__ViewRequest){.n_events = 1,                                                             \
                        .events = (Pwr__InputEvent *[]){                                           \
                            &(Pwr__InputEvent){.key = (name), .code = "", .text = ""}}})

static void a_viewport_at_each_limit_is_accepted_and_the_next_is_refused(G_GNUC_UNUSED void **state)
{
    assert_boundary(VIEWPORT(.scale = 1e-9), VIEWPORT(.scale = nextafter(1e-9, 0)), "scale");
    assert_boundary(VIEWPORT(.scale = 1e12), VIEWPORT(.scale = nextafter(1e12, 2e12)), "scale");
    assert_boundary(VIEWPORT(.scale = 1, .scale_y = 1e12),
                    VIEWPORT(.scale = 1, .scale_y = nextafter(1e12, 2e12)), "scale in y");
    assert_boundary(VIEWPORT(.scale = 1, .pixel_ratio = 0.125),
                    VIEWPORT(.scale = 1, .pixel_ratio = nextafter(0.125, 0)), "pixel ratio");
    assert_boundary(VIEWPORT(.scale = 1, .pixel_ratio = 64),
                    VIEWPORT(.scale = 1, .pixel_ratio = nextafter(64, 65)), "pixel ratio");
    assert_boundary(VIEWPORT(.scale = 1, .x = 0x1p38), VIEWPORT(.scale = 1, .x = 0x1p38 + 1),
                    "from the origin");
    assert_boundary(VIEWPORT(.scale = 1, .y = -0x1p38), VIEWPORT(.scale = 1, .y = -0x1p38 - 1),
                    "from the origin");
    assert_boundary(VIEWPORT(.scale = 1, .width = 63 * 256 - 1, .height = 63 * 256 - 1),
                    VIEWPORT(.scale = 1, .width = 63 * 256, .height = 63 * 256 - 1), "4096 tiles");
    assert_boundary(VIEWPORT(.scale = 1, .window = &(Pwr__Window){.x = -(1 << 18)}),
                    VIEWPORT(.scale = 1, .window = &(Pwr__Window){.x = -(1 << 18) - 1}), "window");
}

static void kept_ids_and_the_names_of_keys_are_limited(G_GNUC_UNUSED void **state)
{
    assert_boundary(SETTINGS(.n_kept_tiles = 1 << 17), SETTINGS(.n_kept_tiles = (1 << 17) + 1),
                    "tiles were kept");
    assert_boundary(SETTINGS(.n_kept_masks = 1 << 20), SETTINGS(.n_kept_masks = (1 << 20) + 1),
                    "masks were kept");
    g_autofree char *name = g_strnfill(65, 'k');
    assert_boundary(KEY(name + 1), KEY(name), "64 bytes");

    g_autofree char *layer = g_strnfill(128, 'l');
    char *layers[1025];
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
        layers[i] = layer + 1;
    assert_boundary(SETTINGS(.n_hidden_layers = 1024, .hidden_layers = layers),
                    SETTINGS(.n_hidden_layers = 1025, .hidden_layers = layers), "names of layers");
    assert_answer(SETTINGS(.n_shown_layers = 1, .shown_layers = &layer), PWR_ERROR_LIMIT,
                  "127 bytes");
}

static void bad_requests_are_refused_with_a_reason(G_GNUC_UNUSED void **state)
{
    assert_answer(VIEWPORT(.scale = 0), PWR_ERROR_LIMIT, "scale");
    assert_answer(VIEWPORT(.scale = 1, .x = NAN), PWR_ERROR_LIMIT, "from the origin");
    assert_answer(VIEWPORT(.scale = 1, .width = UINT32_MAX), PWR_ERROR_LIMIT, "4096 tiles");
    assert_answer(VIEWPORT(.scale = 1, .velocity_y = INFINITY), PWR_ERROR_MALFORMED, "velocity");
    assert_answer((Pwr__ViewRequest){.acknowledged = 1}, PWR_ERROR_PROTOCOL, "acknowledged");
    assert_answer(KEY("\xFF"), PWR_ERROR_MALFORMED, "UTF-8");
}

/* Looks at `layers` of 32 by 32 tiles, and at one more of a single tile if `extra`. */
static struct pwr_error look_at_layers(uint32_t count, bool extra, size_t budget_bytes)
{
    const float side = 32 * PWR_TILE_SIZE;
    struct pwr_layer *layers = g_new(struct pwr_layer, count + 1);
    for (uint32_t i = 0; i < count + extra; i++)
        layers[i] = test_layer(i, i < count ? side : 1, i < count ? side : 1, test_record(NULL, 0));
    struct harness *harness =
        harness_create(&(struct harness_params){.viewer_bytes = budget_bytes});
    struct pwr_budget *budget = pwr_retain(harness->context.engine->memory.viewers);
    harness_commit(harness, test_scene(layers, count + extra));
    harness_run_until_idle(harness);
    struct test_viewer *viewer =
        harness_add_viewer(harness, &(Pwr__ViewerSettings){.snapshot = true});
    viewer_show_rect(viewer, 0, 0, (int32_t)side, (int32_t)side);
    struct pwr_error error = {0};
    while (pwr_viewer_check(viewer->server_side, &error) &&
           harness_counters(harness).rasterized == 0)
        assert_true(harness_step(harness));
    harness_destroy(harness);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
    g_free(layers);
    return error;
}

static void a_viewport_may_show_131072_tiles_over_all_layers(G_GNUC_UNUSED void **state)
{
    assert_int_equal(look_at_layers(128, false, SIZE_MAX).code, PWR_OK);
    struct pwr_error error = look_at_layers(128, true, SIZE_MAX);
    assert_error(&error, PWR_ERROR_LIMIT, "131072 tiles");
}

static void a_viewport_draws_on_the_viewers_budget(G_GNUC_UNUSED void **state)
{
    assert_int_equal(look_at_layers(1, false, 512 << 10).code, PWR_OK);
    struct pwr_error error = look_at_layers(2, false, 512 << 10);
    assert_error(&error, PWR_ERROR_BUDGET, "a viewer with 2048 tiles");
}

static void a_search_for_notes_starts_at_the_top_and_gives_up(G_GNUC_UNUSED void **state)
{
    struct pwr_op note = {PWR_OP_CUSTOM_DATA, .note = {.rect = {0, 0, 9, 9}, .id = 1}};
    struct pwr_record *record = make_record(&note, 1);
    for (int level = 0; level < 22; level++) {
        struct pwr_op nested = {PWR_OP_DRAW_RECORD, .record.record = record};
        record = make_record(OPS(nested, nested));
        pwr_release(nested.record.record);
    }
    note.note.id = 2;
    struct pwr_record *top = make_record(OPS({PWR_OP_DRAW_RECORD, .record.record = record}, note));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct pwr_found_note));
    pwr_record_find_notes(top, &(struct pwr_note_search){{1, 1, 1, 1}, found, 1000, 1});
    assert_in_range(found->len, 2, 1000);
    assert_int_equal(g_array_index(found, struct pwr_found_note, 0).note.id, 2);
    pwr_release(top);
    pwr_release(record);
}

/* Changes each of four tiles. */
static void commit_stripe(struct harness *harness, uint32_t number)
{
    struct pwr_op stripe = test_oval((struct pwr_rect){0, 0, 4 * PWR_TILE_SIZE, 4}, BLACK + number);
    harness_commit(harness, SCENE(test_layer(1, 4 * PWR_TILE_SIZE, 8, RECORD(stripe))));
    harness_run_until_idle(harness);
}

static void a_crowd_gets_one_update_a_commit_and_acknowledges_few(G_GNUC_UNUSED void **state)
{
    enum {
        COMMITS = 64
    };
    struct harness *harness = harness_create(NULL);
    struct pwr_viewer *others[30];
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        others[i] = pwr_viewer_create(pwr_compositor_viewers(harness->compositor), NULL, NULL);
    for (int i = 0; i < 2; i++)
        viewer_show_rect(harness_add_viewer(harness, NULL), 0, 0, 4 * PWR_TILE_SIZE, 8);
    commit_stripe(harness, 0);
    struct test_viewer *viewer = harness->viewers->pdata[0];
    struct test_viewer *silent = harness->viewers->pdata[1];
    silent->silent = viewer->check_frames = true;
    viewer->updates = viewer->acknowledgements = silent->updates = 0;
    for (uint32_t number = 1; number <= COMMITS; number++) {
        commit_stripe(harness, number);
        assert_true(viewer_is_complete(viewer));
    }
    assert_int_equal(viewer->updates, COMMITS);
    assert_in_range(viewer->acknowledgements, 1, COMMITS / 4);
    assert_in_range(silent->updates, 1, 32);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        pwr_viewer_destroy(others[i]);
    harness_destroy(harness);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_viewport_at_each_limit_is_accepted_and_the_next_is_refused),
        cmocka_unit_test(kept_ids_and_the_names_of_keys_are_limited),
        cmocka_unit_test(bad_requests_are_refused_with_a_reason),
        cmocka_unit_test(a_viewport_may_show_131072_tiles_over_all_layers),
        cmocka_unit_test(a_viewport_draws_on_the_viewers_budget),
        cmocka_unit_test(a_crowd_gets_one_update_a_commit_and_acknowledges_few),
        cmocka_unit_test(a_search_for_notes_starts_at_the_top_and_gives_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
