#include "tests/support/server/stage.h"

#include <string.h>

#include "server/export/export.h"

static void note_event(void *user, const Pwr__InputEvent *event)
{
    struct stage *stage = user;
    stage->event = *event;
    stage->event.key = stage->event.code = NULL;
}

static void release_scene(void *scene)
{
    pwr_release(scene);
}

static void start_server(struct stage *stage)
{
    struct pwr_error error = {0};
    stage->backend =
        stage->params.backend
            ? stage->params.backend
            : pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &error);
    assert_non_null(stage->backend);
    stage->graph =
        pwr_task_graph_create(&(struct pwr_task_graph_params){.threads = stage->params.threads});
    stage->context.engine = pwr_tile_engine_create(&(struct pwr_tile_engine_params){
        .graph = stage->graph, .backend = stage->backend, .limits = stage->params.server_limits});
}

struct stage *stage_create(const struct stage_params *params)
{
    struct stage *stage = g_new0(struct stage, 1);
    if (params)
        stage->params = *params;
    if (stage->params.beside) {
        stage->graph = stage->params.beside->graph;
        stage->context.engine = stage->params.beside->context.engine;
    } else {
        start_server(stage);
    }
    stage->context.budget = stage->params.budget;
    stage->context.tasks = pwr_task_namespace_create(stage->graph);
    stage->context.cache = pwr_raster_cache_create(&(struct pwr_raster_cache_params){
        .strike_bytes = stage->params.tiny_strikes ? 1 : 1 << 24, .geometry_bytes = 1 << 24});
    stage->compositor = pwr_compositor_create(&(struct pwr_compositor_params){
        .context = stage->context,
        .limits = stage->params.limits,
        .patience_microseconds = stage->params.patience_microseconds,
        .input = note_event,
        .user = stage});
    stage->guests = g_ptr_array_new();
    stage->scenes = g_ptr_array_new_with_free_func(release_scene);
    return stage;
}

void stage_destroy(struct stage *stage)
{
    for (guint i = stage->guests->len; i-- > 0;)
        guest_leave(stage->guests->pdata[i]);
    pwr_compositor_destroy(stage->compositor);
    pwr_release(stage->context.tasks);
    pwr_release(stage->context.cache);
    if (!stage->params.beside) {
        pwr_task_graph_destroy(stage->graph);
        pwr_tile_engine_destroy(stage->context.engine);
        pwr_backend_destroy(stage->backend);
    }
    g_ptr_array_unref(stage->guests);
    g_ptr_array_unref(stage->scenes);
    g_free(stage);
}

const struct pwr_scene *stage_commit(struct stage *stage, struct pwr_scene *scene)
{
    g_ptr_array_add(stage->scenes, scene);
    pwr_compositor_set_scene(stage->compositor, scene, stage->scenes->len);
    return scene;
}

struct pwr_scene *stage_edit(const struct stage *stage)
{
    return sketch_copy(stage->scenes->pdata[stage->scenes->len - 1]);
}

static void note_update(struct guest *guest, const Pwr__ViewUpdate *update)
{
    const Pwr__Frame *frame = update->frame;
    guest->epoch = update->epoch ? update->epoch : guest->epoch;
    guest->tiles += update->n_tiles;
    guest->frames += frame != NULL;
    for (size_t i = 0; i < update->n_tiles; i++) {
        g_array_append_val(guest->tile_ids, update->tiles[i]->id);
        guest->deltas += update->tiles[i]->base_id != 0;
    }
    guest->mask_bytes += update->masks.len;
    for (size_t i = 0; frame && i < frame->n_tilings; i++) {
        const Pwr__TilingChange *tiling = frame->tilings[i];
        for (size_t j = 0; j < tiling->n_quads; j++) {
            struct arrival arrival = {tiling->layer_id, tiling->scale, *tiling->quads[j]};
            g_array_append_val(guest->arrivals, arrival);
        }
    }
    if (update->hit) {
        g_free(guest->hit);
        guest->hit = g_strdup_printf("%s|%s|%u|%d", update->hit->tooltip, update->hit->link,
                                     update->hit->custom_data, update->hit->clicked);
    }
}

/* Takes one update through its wire form. */
static bool receive(struct guest *guest)
{
    const Pwr__ViewUpdate *sent = pwr_viewer_next_update(guest->viewer);
    if (!sent)
        return false;
    size_t size = pwr__view_update__get_packed_size(sent);
    uint8_t *bytes = g_malloc(size);
    pwr__view_update__pack(sent, bytes);
    Pwr__ViewUpdate *update = pwr__view_update__unpack(NULL, size, bytes);
    g_free(bytes);

    struct pwr_error error = {0};
    pwr_display_apply(guest->display, update, &error);
    assert_string_equal(error.message, "");
    guest->bytes += size;
    note_update(guest, update);
    if (guest->check_frames && update->frame)
        guest_assert_picture(guest);
    pwr__view_update__free_unpacked(update, NULL);
    if (!guest->silent)
        guest_acknowledge(guest);
    return true;
}

static bool deliver(struct stage *stage)
{
    bool any = false;
    for (guint i = 0; i < stage->guests->len; i++) {
        struct guest *guest = stage->guests->pdata[i];
        if (!guest->woken)
            continue;
        guest->woken = false;
        any = true;
        while (receive(guest))
            continue;
    }
    return any;
}

bool stage_step(struct stage *stage)
{
    bool ran = pwr_task_graph_step(stage->graph);
    return deliver(stage) || ran;
}

static bool step_or_wait(struct stage *stage)
{
    return stage_step(stage) || pwr_task_graph_wait(stage->graph);
}

void stage_settle(struct stage *stage)
{
    while (step_or_wait(stage))
        continue;
}

struct pwr_compositor_counters stage_counters(const struct stage *stage)
{
    return pwr_compositor_counters(stage->compositor);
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

uint32_t *stage_render(struct stage *stage, const struct pwr_scene *scene, struct pwr_view view)
{
    /* On a server of its own, so that the stage's tasks do not run meanwhile. */
    struct stage *other = stage_create(&(struct stage_params){.threads = stage->params.threads});
    struct picture picture = {g_new(uint32_t, (size_t)view.width * view.height), view.width};
    struct pwr_error error = {0};
    pwr_export_run(&(struct pwr_export_params){.context = other->context,
                                               .scene = scene,
                                               .view = view,
                                               .write_row = keep_row,
                                               .user = &picture},
                   &error);
    assert_string_equal(error.message, "");
    stage_destroy(other);
    return picture.pixels;
}

static void wake(void *user)
{
    struct guest *guest = user;
    guest->woken = true;
}

static void connect_guest(struct guest *guest, const Pwr__ViewerSettings *settings)
{
    guest->woken = false;
    guest->viewer = pwr_compositor_add_viewer(guest->stage->compositor, wake, guest);
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.settings = (Pwr__ViewerSettings *)settings;
    guest_send(guest, &request);
}

struct guest *stage_join(struct stage *stage, const Pwr__ViewerSettings *settings)
{
    struct guest *guest = g_new(struct guest, 1);
    *guest = (struct guest){.stage = stage,
                            .display = pwr_display_create(),
                            .arrivals = g_array_new(false, false, sizeof(struct arrival)),
                            .tile_ids = g_array_new(false, false, sizeof(uint32_t))};
    g_ptr_array_add(stage->guests, guest);
    connect_guest(guest, settings);
    return guest;
}

void guest_leave(struct guest *guest)
{
    g_ptr_array_remove(guest->stage->guests, guest);
    pwr_viewer_remove(guest->viewer);
    pwr_display_destroy(guest->display);
    g_array_unref(guest->arrivals);
    g_array_unref(guest->tile_ids);
    g_free(guest->hit);
    g_free(guest);
}

void guest_reconnect(struct guest *guest, const Pwr__ViewerSettings *settings)
{
    pwr_viewer_remove(guest->viewer);
    connect_guest(guest, settings);
    guest_ask(guest, guest_aim(guest, guest->view));
}

void guest_send(struct guest *guest, const Pwr__ViewRequest *request)
{
    struct pwr_error error = {0};
    pwr_viewer_handle_request(guest->viewer, request, &error);
    assert_string_equal(error.message, "");
}

Pwr__Viewport guest_aim(struct guest *guest, struct pwr_view view)
{
    guest->view = view;
    guest->view.interactive = true;
    return pwr_viewport_of_view(&view, ++guest->sequence);
}

void guest_ask(struct guest *guest, Pwr__Viewport viewport)
{
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.viewport = &viewport;
    guest_send(guest, &request);
}

void guest_look(struct guest *guest, int64_t left, int64_t top, int32_t width, int32_t height)
{
    guest_ask(guest, guest_aim(guest, (struct pwr_view){1, left, top, width, height, true}));
}

void guest_acknowledge(struct guest *guest)
{
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.acknowledged = pwr_display_status(guest->display).sequence;
    guest_send(guest, &request);
}

bool guest_is_complete(const struct guest *guest)
{
    struct pwr_display_status status = pwr_display_status(guest->display);
    return status.complete && status.viewport == guest->sequence &&
           status.commit == guest->stage->scenes->len;
}

void guest_await(struct guest *guest)
{
    while (!guest_is_complete(guest))
        assert_true(step_or_wait(guest->stage));
}

void guest_assert_picture(struct guest *guest)
{
    struct pwr_view view = guest->view;
    uint32_t commit = pwr_display_status(guest->display).commit;
    assert_in_range(commit, 1, guest->stage->scenes->len);
    uint32_t *expected = stage_render(guest->stage, guest->stage->scenes->pdata[commit - 1], view);
    uint32_t *actual = g_new(uint32_t, (size_t)view.width * view.height);
    pwr_display_draw(guest->display, &view, actual);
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
