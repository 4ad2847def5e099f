/* Which form of a tile each viewer gets, and that every form gives the picture of an export. */
#include <string.h>

#include "codec/tile/glyphs.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/server/harness.h"

#define SIDE 400

static struct pwr_op text_op(const struct pwr_text_blob *blob, float x, float y, uint32_t color)
{
    struct pwr_op op = DRAW(TEXT_BLOB, .text = {blob, {x, y}});
    op.paint.color = test_color(color);
    return op;
}

/* `count` triangles in a row, at every phase. */
static struct pwr_op line_of_text(uint32_t count, float size, float y)
{
    uint16_t glyphs[64];
    struct pwr_point positions[G_N_ELEMENTS(glyphs)];
    for (uint32_t i = 0; i < count; i++) {
        glyphs[i] = 1;
        positions[i] = (struct pwr_point){(float)i * 9.3F, 0};
    }
    struct pwr_glyph_run run = {{sample_typeface(), size / 10, .scale_x = 1, .subpixel = true},
                                count,
                                glyphs,
                                .positions = positions};
    return text_op(kept(pwr_text_blob_create(&run, 1, NULL, &(struct pwr_error){0})), 3, y, BLACK);
}

/* Twenty lines, of which the last has `typed` glyphs. */
static struct pwr_scene *text_page(uint32_t typed)
{
    struct pwr_op ops[21] = {test_rect((struct pwr_rect){0, 0, SIDE, SIDE}, WHITE)};
    for (int line = 1; line <= 20; line++)
        ops[line] = line_of_text(line < 20 ? 40 : typed, 9 + (float)line / 4, 18 * (float)line);
    return SCENE(test_layer(1, SIDE, SIDE, test_record(ops, G_N_ELEMENTS(ops))));
}

static struct test_viewer *watch(struct harness *harness, const Pwr__ViewerSettings *settings)
{
    struct test_viewer *viewer = harness_add_viewer(harness, settings);
    viewer_show_rect(viewer, 0, 0, SIDE, SIDE);
    return viewer;
}

static void catch_up(struct test_viewer *viewer)
{
    viewer_await(viewer);
    viewer_assert_picture(viewer);
}

/* Text among clips, layers and shapes that cover it in part or in full. */
static struct pwr_record *random_text(struct random_source *source, int count, float extent)
{
    g_autoptr(GArray) ops = g_array_new(false, false, sizeof(struct pwr_op));
    for (int i = 0; i < count; i++) {
        struct pwr_point at = random_point(source);
        struct pwr_rect rect = {at.x - 20, at.y - 20, at.x + extent, at.y + extent};
        struct pwr_op around[] = {
            OP(NOOP, .filter = NULL), OP(CLIP_RECT, .clip.rect = rect),
            OP(CLIP_RRECT, .clip = {.rrect = random_rrect(source, rect), .antialias = true})};
        uint32_t color = g_rand_int(source->numbers) | (random_one_in(source, 2) ? BLACK : 0);
        struct pwr_op group[] = {
            random_one_in(source, 8) ? OP(SAVE_LAYER_ALPHA, .layer.alpha = 0.5F) : SAVE,
            around[random_one_in(source, 3) ? 1 + random_below(source, 2) : 0],
            random_one_in(source, 4) ? test_rect(rect, color)
                                     : text_op(random_blob(source), at.x, at.y, color),
            RESTORE};
        g_array_append_vals(ops, group, G_N_ELEMENTS(group));
    }
    return test_record((struct pwr_op *)ops->data, ops->len);
}

/* Enough commands that an edit draws only what changed. */
static struct pwr_record *heavy_ground(void)
{
    struct pwr_op ops[12];
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
        ops[i] = test_rect((struct pwr_rect){0, 0, SIDE, SIDE}, 0x10204080U + i);
        ops[i].paint.blend_mode = PWR_BLEND_SCREEN;
    }
    return test_record(ops, G_N_ELEMENTS(ops));
}

static void edit_at_random(struct harness *harness, struct random_source *source)
{
    struct pwr_scene *scene = harness_edit(harness);
    struct pwr_layer *layer = scene->layers;
    test_append(layer, random_text(source, 2, 30));
    const struct pwr_record **records = (const struct pwr_record **)layer->records;
    if (layer->record_count > 3 && random_one_in(source, 2)) {
        pwr_release(records[layer->record_count - 2]);
        records[layer->record_count - 2] = records[layer->record_count - 1];
        layer->record_count--;
    }
    harness_commit(harness, scene);
}

static void text_is_exact_through_edits_appends_and_purged_strikes(void **state)
{
    (void)state;
    size_t deltas = 0;
    size_t mask_bytes = 0;
    struct pwr_tile_counters total = {0};
    for (uint32_t seed = 0; seed < 8; seed++) {
        g_autoptr(random_ops) owner =
            random_ops_create(&(struct random_ops_params){seed, 10, SIDE, RANDOM_BACKDROPS});
        struct harness *harness = harness_create(
            &(struct harness_params){.threads = (int)seed % 3, .tiny_strikes = seed % 4 < 2});
        struct pwr_layer layer =
            test_layer(1, SIDE - 21, SIDE - 37,
                       seed % 2 ? heavy_ground() : make_record(owner->ops, owner->count));
        test_append(&layer, random_text(&owner->source, 40, 70));
        harness_commit(harness, SCENE(layer));
        struct test_viewer *viewer = watch(harness, NULL);
        for (int step = 0; step < 6; step++) {
            catch_up(viewer);
            edit_at_random(harness, &owner->source);
        }
        catch_up(watch(harness, NULL));
        deltas += viewer->deltas;
        mask_bytes += viewer->mask_bytes;
        total.partial += harness_counters(harness).partial;
        total.appended += harness_counters(harness).appended;
        harness_destroy(harness);
    }
    assert_true(deltas > 0 && mask_bytes > 0 && total.partial > 0 && total.appended > 0);
}

static void a_typed_glyph_costs_under_200_bytes_and_is_encoded_once_for_all(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    struct test_viewer *viewers[] = {watch(harness, NULL), watch(harness, NULL)};
    harness_commit(harness, text_page(10));
    harness_run_until_idle(harness);
    for (uint32_t typed = 11; typed < 20; typed++) {
        struct test_viewer before = *viewers[1];
        uint64_t encoded = harness_counters(harness).encoded;
        harness_commit(harness, text_page(typed));
        catch_up(viewers[0]);
        catch_up(viewers[1]);
        assert_in_range(viewers[1]->bytes - before.bytes, 1, 199);
        assert_int_equal(viewers[1]->deltas, before.deltas + 1);
        assert_int_equal(viewers[1]->mask_bytes, before.mask_bytes);
        assert_int_equal(harness_counters(harness).encoded, encoded + 1);
    }
    harness_destroy(harness);
}

static void a_viewer_that_skips_commits_still_gets_a_delta(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    Pwr__ViewerSettings narrow = PWR__VIEWER_SETTINGS__INIT;
    narrow.window_bytes = 1;
    struct test_viewer *quick = watch(harness, NULL);
    struct test_viewer *slow = watch(harness, &narrow);
    harness_commit(harness, text_page(5));
    harness_run_until_idle(harness);
    slow->silent = true;
    for (uint32_t typed = 6; typed < 14; typed++) {
        harness_commit(harness, text_page(typed));
        viewer_await(quick);
    }
    struct test_viewer before = *slow;
    slow->silent = false;
    viewer_acknowledge(slow);
    catch_up(slow);
    assert_in_range(slow->tiles - before.tiles, 1, 2);
    assert_int_equal(slow->deltas - before.deltas, slow->tiles - before.tiles);
    harness_destroy(harness);
}

static size_t held_mask_bytes(const struct test_viewer *viewer)
{
    size_t bytes = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pwr_display_status(viewer->display).masks);
    for (void *mask; g_hash_table_iter_next(&iterator, NULL, &mask);)
        bytes += pwr_mask_bytes(mask);
    return bytes;
}

static void a_viewer_holds_no_more_masks_than_it_allows(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.mask_bytes = 1000;
    struct test_viewer *roomy = watch(harness, NULL);
    struct test_viewer *tight = watch(harness, &settings);
    for (uint32_t typed = 1; typed < 4; typed++) {
        harness_commit(harness, text_page(typed));
        catch_up(tight);
        assert_in_range(held_mask_bytes(tight), 1, 1000);
    }
    assert_true(held_mask_bytes(roomy) > 10000);
    harness_destroy(harness);
}

static void masks_that_were_kept_over_a_reconnect_are_not_sent_again(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, text_page(9));
    struct test_viewer *viewer = watch(harness, NULL);
    catch_up(viewer);
    struct test_viewer before = *viewer;

    uint32_t ids[100];
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.epoch = viewer->epoch;
    settings.kept_masks = ids;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pwr_display_status(viewer->display).masks);
    for (void *id; g_hash_table_iter_next(&iterator, &id, NULL);)
        ids[settings.n_kept_masks++] = GPOINTER_TO_UINT(id);
    viewer_reconnect(viewer, &settings);
    catch_up(viewer);
    assert_true(viewer->tiles > before.tiles);
    assert_int_equal(viewer->mask_bytes, before.mask_bytes);
    harness_destroy(harness);
}

static void masks_are_swept_away_while_zooming_and_come_back(void **state)
{
    (void)state;
    struct harness *harness =
        harness_create(&(struct harness_params){.threads = 2, .limits.count = 4});
    harness_commit(harness, text_page(9));
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.tile_limit = settings.mask_bytes = 1;
    struct test_viewer *viewer = harness_add_viewer(harness, &settings);
    for (int step = 0; step <= 24; step++) {
        viewer_send_viewport(
            viewer, viewer_set_view(viewer, (struct pwr_view){.scale = 7 + step % 24 / 50.0,
                                                              .width = 500,
                                                              .height = 1000,
                                                              .interactive = true}));
        viewer_await(viewer);
    }
    viewer_assert_picture(viewer);
    harness_destroy(harness);
}

/* A grainy photo with a black bar across it, whose edges are line art. */
static struct pwr_scene *photo_page(void)
{
    struct pwr_buffer *pixels = pwr_buffer_create(sizeof(uint32_t[300][300]));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < pixels->size / sizeof *pixels->words; i++)
        pixels->words[i] = 0xFF506070U + (g_rand_int(random) & 0x0F0F0F);
    const struct pwr_image *photo =
        kept(pwr_image_create_rendered(pixels, 300, 300, NULL, &(struct pwr_error){0}));
    pwr_release(pixels);
    return SCENE(
        test_layer(1, SIDE, SIDE,
                   RECORD(test_rect((struct pwr_rect){0, 0, SIDE, SIDE}, WHITE), test_image(photo),
                          test_rect((struct pwr_rect){0, 100, SIDE, 103}, BLACK))));
}

static void a_photo_comes_as_a_preview_and_is_exact_once_idle(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    const struct pwr_scene *scene = harness_commit(harness, photo_page());
    int64_t start = g_get_monotonic_time();
    struct test_viewer *viewer = watch(harness, NULL);
    while (viewer->tiles < 4)
        assert_true(harness_step(harness));
    assert_false(viewer_is_complete(viewer));

    g_autofree uint32_t *exact = harness_render(harness, scene, viewer->view);
    g_autofree uint32_t *shown = g_new(uint32_t, SIDE * SIDE);
    pwr_display_draw(viewer->display, &viewer->view, shown);
    int lossy = 0;
    for (int at = 0; at < SIDE * SIDE; at++) {
        lossy += shown[at] != exact[at];
        if (exact[at] == WHITE || exact[at] == BLACK)
            assert_int_equal(shown[at], exact[at]);
    }
    assert_true(lossy > 300 * 300 / 2);
    catch_up(viewer);
    assert_true(g_get_monotonic_time() - start >= 200000);
    harness_destroy(harness);
}

static void a_commit_does_not_wait_for_refinement(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, photo_page());
    Pwr__ViewerSettings narrow = PWR__VIEWER_SETTINGS__INIT;
    narrow.window_bytes = 1;
    struct test_viewer *viewer = watch(harness, &narrow);
    viewer->silent = true;
    for (harness_run_until_idle(harness); viewer->tiles < 4; harness_run_until_idle(harness))
        viewer_acknowledge(viewer);

    struct pwr_scene *scene = harness_edit(harness);
    test_append(scene->layers, RECORD(test_rect((struct pwr_rect){350, 350, 360, 360}, RED)));
    harness_commit(harness, scene);
    harness_run_until_idle(harness);
    viewer_acknowledge(viewer);
    harness_run_until_idle(harness);
    assert_int_equal(pwr_display_status(viewer->display).commit, 2);
    assert_false(viewer_is_complete(viewer));
    viewer->silent = false;
    viewer_acknowledge(viewer);
    catch_up(viewer);
    harness_destroy(harness);
}

static void a_heap_of_large_glyphs_brings_a_bounded_weight_of_masks(void **state)
{
    (void)state;
    struct pwr_op ops[300];
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        ops[i] = line_of_text(1, 100 + (float)i / 16, 20);
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, SCENE(test_layer(1, SIDE, SIDE, test_record(ops, G_N_ELEMENTS(ops)))));
    struct test_viewer *viewer = watch(harness, NULL);
    catch_up(viewer);
    assert_true(held_mask_bytes(viewer) < 600000);
    harness_destroy(harness);
}

static void a_lossless_viewer_gets_no_preview(void **state)
{
    (void)state;
    struct harness *harness = harness_create(NULL);
    harness_commit(harness, photo_page());
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.lossless = true;
    struct test_viewer *viewer = watch(harness, &settings);
    catch_up(viewer);
    assert_int_equal(viewer->tiles, 4);
    harness_destroy(harness);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(text_is_exact_through_edits_appends_and_purged_strikes),
        KEEPING_TEST(a_typed_glyph_costs_under_200_bytes_and_is_encoded_once_for_all),
        KEEPING_TEST(a_viewer_that_skips_commits_still_gets_a_delta),
        KEEPING_TEST(a_viewer_holds_no_more_masks_than_it_allows),
        KEEPING_TEST(masks_that_were_kept_over_a_reconnect_are_not_sent_again),
        KEEPING_TEST(masks_are_swept_away_while_zooming_and_come_back),
        KEEPING_TEST(a_photo_comes_as_a_preview_and_is_exact_once_idle),
        KEEPING_TEST(a_commit_does_not_wait_for_refinement),
        KEEPING_TEST(a_heap_of_large_glyphs_brings_a_bounded_weight_of_masks),
        KEEPING_TEST(a_lossless_viewer_gets_no_preview),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
