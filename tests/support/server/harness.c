#include "tests/support/server/harness.h"

#include "codec/scene/labels.h"
#include <string.h>

#include "server/export/export.h"

static void note_event(void *user, const Pwr__InputEvent *event)
{
    struct harness *harness = user;
    harness->event = *event;
    harness->event.key = harness->event.code = NULL;
}

static void start_server(struct harness *harness)
{
    struct pwr_error error = {0};
    harness->backend =
        harness->params.backend
            ? harness->params.backend
            : pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &error);
    assert_non_null(harness->backend);
    harness->graph =
        pwr_task_graph_create(&(struct pwr_task_graph_params){.threads = harness->params.threads});
    harness->context.engine = pwr_tile_engine_create(
        &(struct pwr_tile_engine_params){.graph = harness->graph,
                                         .backend = harness->backend,
                                         .limits = harness->params.server_limits,
                                         .viewer_bytes = harness->params.viewer_bytes});
}

struct harness *harness_create(const struct harness_params *params)
{
    struct harness *harness = g_new0(struct harness, 1);
    if (params)
        harness->params = *params;
    if (harness->params.beside) {
        harness->graph = harness->params.beside->graph;
        harness->context.engine = harness->params.beside->context.engine;
    } else {
        start_server(harness);
    }
    harness->context.budget = harness->params.budget;
    harness->context.tasks = pwr_task_namespace_create(harness->graph, NULL);
    harness->context.cache = pwr_raster_cache_create(&(struct pwr_raster_cache_params){
        .strike_bytes = harness->params.tiny_strikes ? 1 : 1 << 24, .geometry_bytes = 1 << 24});
    harness->compositor = pwr_compositor_create(
        &(struct pwr_compositor_params){.context = harness->context,
                                        .limits = harness->params.limits,
                                        .stall_timeout = harness->params.stall_timeout,
                                        .input = note_event,
                                        .user = harness});
    harness->viewers = g_ptr_array_new();
    harness->scenes = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    return harness;
}

void harness_destroy(struct harness *harness)
{
    for (guint i = harness->viewers->len; i-- > 0;)
        viewer_disconnect(harness->viewers->pdata[i]);
    pwr_compositor_destroy(harness->compositor);
    pwr_release(harness->context.tasks);
    pwr_release(harness->context.cache);
    if (!harness->params.beside) {
        pwr_task_graph_destroy(harness->graph);
        pwr_tile_engine_destroy(harness->context.engine);
        pwr_backend_destroy(harness->backend);
    }
    g_ptr_array_unref(harness->viewers);
    g_ptr_array_unref(harness->scenes);
    g_free(harness);
}

/* What the interpreter would have done. */
static void finish_layer(struct pwr_layer *layer)
{
    for (size_t i = 0; i < layer->record_count; i++)
        layer->follows_zoom |= layer->records[i]->list.follows_zoom;
    struct pwr_declutter_params params = {.limits = &pwr_default_limits};
    assert_true(layer->labels || pwr_layer_declutter(layer, &params, &(struct pwr_error){0}));
}

const struct pwr_scene *harness_commit(struct harness *harness, struct pwr_scene *scene)
{
    for (size_t i = 0; i < scene->layer_count; i++)
        finish_layer(&scene->layers[i]);
    g_ptr_array_add(harness->scenes, scene);
    pwr_compositor_set_scene(harness->compositor, scene, harness->scenes->len);
    return scene;
}

struct pwr_scene *harness_edit(const struct harness *harness)
{
    return test_copy(harness->scenes->pdata[harness->scenes->len - 1]);
}

static void note_update(struct test_viewer *viewer, const Pwr__ViewUpdate *update)
{
    const Pwr__Frame *frame = update->frame;
    viewer->epoch = update->epoch ? update->epoch : viewer->epoch;
    viewer->tiles += update->n_tiles;
    viewer->frames += frame != NULL;
    for (size_t i = 0; i < update->n_tiles; i++) {
        g_array_append_val(viewer->tile_ids, update->tiles[i]->id);
        viewer->deltas += update->tiles[i]->base_id != 0;
    }
    viewer->mask_bytes += update->masks.len;
    for (size_t i = 0; frame && i < frame->n_tilings; i++) {
        const Pwr__TilingChange *tiling = frame->tilings[i];
        for (size_t j = 0; j < tiling->n_quads; j++) {
            struct arrival arrival = {tiling->layer_id, tiling->scale, *tiling->quads[j]};
            g_array_append_val(viewer->arrivals, arrival);
        }
    }
    if (update->hit) {
        g_free(viewer->hit);
        viewer->hit = g_strdup_printf("%s|%s|%u|%d", update->hit->tooltip, update->hit->link,
                                      update->hit->custom_data, update->hit->clicked);
    }
}

/* Takes one update through its wire form. */
static bool receive(struct test_viewer *viewer)
{
    const Pwr__ViewUpdate *sent = pwr_viewer_next_update(viewer->server_side);
    if (!sent)
        return false;
    size_t size = pwr__view_update__get_packed_size(sent);
    uint8_t *bytes = g_malloc(size);
    pwr__view_update__pack(sent, bytes);
    Pwr__ViewUpdate *update = pwr__view_update__unpack(NULL, size, bytes);
    g_free(bytes);

    struct pwr_error error = {0};
    pwr_display_apply(viewer->display, update, &error);
    assert_string_equal(error.message, "");
    viewer->bytes += size;
    viewer->updates++;
    note_update(viewer, update);
    if (viewer->check_frames && update->frame)
        viewer_assert_picture(viewer);
    if (!viewer->silent && !update->acknowledgement_optional)
        viewer_acknowledge(viewer);
    pwr__view_update__free_unpacked(update, NULL);
    return true;
}

static bool deliver(struct harness *harness)
{
    bool any = false;
    for (guint i = 0; i < harness->viewers->len; i++) {
        struct test_viewer *viewer = harness->viewers->pdata[i];
        if (!viewer->woken)
            continue;
        viewer->woken = false;
        any = true;
        while (receive(viewer))
            continue;
    }
    return any;
}

bool harness_step(struct harness *harness)
{
    bool ran = pwr_task_graph_step(harness->graph);
    return deliver(harness) || ran;
}

static bool step_or_wait(struct harness *harness)
{
    return harness_step(harness) || pwr_task_graph_wait(harness->graph);
}

void harness_run_until_idle(struct harness *harness)
{
    while (step_or_wait(harness))
        continue;
}

struct pwr_tile_counters harness_counters(const struct harness *harness)
{
    return pwr_compositor_counters(harness->compositor);
}

struct picture {
    uint32_t *pixels;
    size_t width;
};

static bool keep_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    (void)error;
    struct picture *picture = user;
    memcpy(picture->pixels + y * picture->width, pixels, picture->width * sizeof *pixels);
    return true;
}

uint32_t *export_pixels(struct pwr_tile_context context, const struct pwr_scene *scene,
                        struct pwr_view view)
{
    struct picture picture = {g_new(uint32_t, (size_t)view.width * view.height), view.width};
    struct pwr_error error = {0};
    pwr_export_run(&(struct pwr_export_params){.context = context,
                                               .scene = scene,
                                               .view = view,
                                               .write_row = keep_row,
                                               .user = &picture},
                   &error);
    assert_string_equal(error.message, "");
    return picture.pixels;
}

uint32_t *harness_render(struct harness *harness, const struct pwr_scene *scene,
                         struct pwr_view view)
{
    /* On a server of its own, so that the harness's tasks do not run meanwhile. */
    struct harness *other =
        harness_create(&(struct harness_params){.threads = harness->params.threads});
    uint32_t *pixels = export_pixels(other->context, scene, view);
    harness_destroy(other);
    return pixels;
}

static void wake(void *user)
{
    struct test_viewer *viewer = user;
    viewer->woken = true;
}

static void connect_viewer(struct test_viewer *viewer, const Pwr__ViewerSettings *settings)
{
    viewer->woken = false;
    viewer->server_side =
        pwr_viewer_create(pwr_compositor_viewers(viewer->harness->compositor), wake, viewer);
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.settings = (Pwr__ViewerSettings *)settings;
    viewer_send(viewer, &request);
}

struct test_viewer *harness_add_viewer(struct harness *harness, const Pwr__ViewerSettings *settings)
{
    struct test_viewer *viewer = g_new(struct test_viewer, 1);
    *viewer = (struct test_viewer){.harness = harness,
                                   .display = pwr_display_create(),
                                   .arrivals = g_array_new(false, false, sizeof(struct arrival)),
                                   .tile_ids = g_array_new(false, false, sizeof(uint32_t))};
    g_ptr_array_add(harness->viewers, viewer);
    connect_viewer(viewer, settings);
    return viewer;
}

void viewer_disconnect(struct test_viewer *viewer)
{
    g_ptr_array_remove(viewer->harness->viewers, viewer);
    pwr_viewer_destroy(viewer->server_side);
    pwr_display_destroy(viewer->display);
    g_array_unref(viewer->arrivals);
    g_array_unref(viewer->tile_ids);
    g_free(viewer->hit);
    g_free(viewer);
}

void viewer_reconnect(struct test_viewer *viewer, const Pwr__ViewerSettings *settings)
{
    pwr_viewer_destroy(viewer->server_side);
    connect_viewer(viewer, settings);
    viewer_send_viewport(viewer, viewer_set_view(viewer, viewer->view));
}

void viewer_send(struct test_viewer *viewer, const Pwr__ViewRequest *request)
{
    struct pwr_error error = {0};
    pwr_viewer_handle_request(viewer->server_side, request, &error);
    assert_string_equal(error.message, "");
}

Pwr__Viewport viewer_set_view(struct test_viewer *viewer, struct pwr_view view)
{
    viewer->view = view;
    viewer->view.interactive = true;
    return pwr_viewport_of_view(&view, ++viewer->sequence);
}

void viewer_send_viewport(struct test_viewer *viewer, Pwr__Viewport viewport)
{
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.viewport = &viewport;
    viewer_send(viewer, &request);
}

void viewer_show_rect(struct test_viewer *viewer, int64_t left, int64_t top, int32_t width,
                      int32_t height)
{
    viewer_send_viewport(viewer, viewer_set_view(viewer, (struct pwr_view){.scale = 1,
                                                                           .left = left,
                                                                           .top = top,
                                                                           .width = width,
                                                                           .height = height,
                                                                           .interactive = true}));
}

void viewer_acknowledge(struct test_viewer *viewer)
{
    viewer->acknowledgements++;
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.acknowledged = pwr_display_status(viewer->display).sequence;
    viewer_send(viewer, &request);
}

bool viewer_is_complete(const struct test_viewer *viewer)
{
    struct pwr_display_status status = pwr_display_status(viewer->display);
    return status.complete && status.viewport == viewer->sequence &&
           status.commit == viewer->harness->scenes->len;
}

void viewer_await(struct test_viewer *viewer)
{
    while (!viewer_is_complete(viewer))
        assert_true(step_or_wait(viewer->harness));
}

void viewer_assert_picture(struct test_viewer *viewer)
{
    struct pwr_view view = viewer->view;
    uint32_t commit = pwr_display_status(viewer->display).commit;
    assert_in_range(commit, 1, viewer->harness->scenes->len);
    uint32_t *expected =
        harness_render(viewer->harness, viewer->harness->scenes->pdata[commit - 1], view);
    uint32_t *actual = g_new(uint32_t, (size_t)view.width * view.height);
    pwr_display_draw(viewer->display, &view, actual);
    assert_same_pixels(actual, expected, view);
    g_free(actual);
    g_free(expected);
}

void assert_same_pixels(const uint32_t *actual, const uint32_t *expected, struct pwr_view view)
{
    size_t count = (size_t)view.width * view.height;
    if (memcmp(actual, expected, count * sizeof *actual) == 0)
        return;
    size_t i = 0;
    while (actual[i] == expected[i])
        i++;
    fail_msg("pixel %zu, %zu is %08x, not %08x", i % view.width, i / view.width, actual[i],
             expected[i]);
}
