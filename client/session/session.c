#include "client/session/session.h"

#include "client/session/recording_file.h"
#include "codec/scene/view.h"

static paintwire_session *create_session(const struct pwr_limits *limits)
{
    paintwire_session *session = g_new0(paintwire_session, 1);
    session->host.limits = *limits;
    session->canvases =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_drawing_destroy);
    pthread_mutex_init(&session->mutex, NULL);
    return session;
}

static paintwire_session *session_of(const paintwire_canvas *canvas)
{
    return (paintwire_session *)canvas->host;
}

paintwire_session *pwr_session_over_producer(struct pwr_producer *producer)
{
    paintwire_session *session = create_session(pwr_producer_limits(producer));
    pwr_sender_init(&session->sender, producer);
    return session;
}

paintwire_session *paintwire_connect(const char *address, const paintwire_options *options)
{
    static const paintwire_options defaults;
    options = options ? options : &defaults;
    PWR_REQUIRE_OR_NULL(address, "the address is NULL");
    PWR_REQUIRE_OR_NULL(options->reconnect_seconds >= 0, "reconnect_seconds is %g",
                        options->reconnect_seconds);
    struct pwr_error error = {0};
    struct pwr_limits limits;
    struct pwr_producer_thread *thread =
        pwr_producer_thread_start(address, options, &limits, &error);
    if (!thread)
        return pwr_report_if_null(NULL, &error);
    paintwire_session *session = create_session(&limits);
    session->thread = thread;
    return session;
}

paintwire_session *paintwire_record(const char *path)
{
    PWR_REQUIRE_OR_NULL(path, "the path is NULL");
    struct pwr_error error = {0};
    struct pwr_recording_file *file = pwr_recording_file_create(path, &error);
    if (!file)
        return pwr_report_if_null(NULL, &error);
    paintwire_session *session = pwr_session_over_producer(pwr_recording_file_producer(file));
    session->file = file;
    return session;
}

void paintwire_disconnect(paintwire_session *session)
{
    if (!session)
        return;
    pwr_producer_thread_destroy(session->thread);
    pwr_sender_finish(&session->sender);
    pwr_recording_file_destroy(session->file);
    g_hash_table_unref(session->canvases);
    pwr_release(session->fields.contents);
    pwr_release(session->event_message);
    pthread_mutex_destroy(&session->mutex);
    g_free(session);
}

static bool call(paintwire_session *session, pwr_request *request, void *user,
                 struct pwr_error *error)
{
    return session->thread ? pwr_producer_thread_call(session->thread, request, user, error)
                           : request(&session->sender, user, error);
}

static bool finish(struct pwr_sender *sender, void *user, struct pwr_error *error)
{
    (void)user;
    return pwr_producer_finish(sender->producer, error);
}

static gboolean has_drawing(void *id, void *value, void *user)
{
    const paintwire_canvas *canvas = value;
    (void)id, (void)user;
    return !canvas->is_offscreen && (canvas->open || canvas->lists->len > 0);
}

paintwire_status paintwire_close(paintwire_session *session)
{
    PWR_REQUIRE_HANDLE(session);
    /* A program that checks only this call must hear of a commit that failed. */
    struct pwr_error error = session->failed_commit;
    struct pwr_error refusal = {0};
    if (session->thread)
        pwr_producer_thread_wait(session->thread, -1, &refusal);
    if (!error.code)
        error = refusal;
    if (session->has_committed) {
        struct pwr_error failure = {0};
        if (call(session, finish, NULL, &failure) && session->file)
            pwr_recording_file_publish(session->file, &failure);
        if (!error.code)
            error = failure;
    } else if (session->file || g_hash_table_find(session->canvases, has_drawing, NULL)) {
        pwr_fail(&error, PWR_ERROR_PROTOCOL,
                 "the drawing was never committed, so there is no scene to store");
    }
    paintwire_disconnect(session);
    return pwr_report(&error);
}

static int compare_depth(const void *first, const void *second)
{
    const paintwire_canvas *a = *(paintwire_canvas *const *)first;
    const paintwire_canvas *b = *(paintwire_canvas *const *)second;
    if (a->z_index != b->z_index)
        return a->z_index < b->z_index ? -1 : 1;
    return a->layer.id < b->layer.id ? -1 : 1;
}

/* The server would end the session over a layer that makes the scene too large. */
static void check_reach(const paintwire_session *session, const struct pwr_commit_layer *layer,
                        struct pwr_error *error)
{
    bool sets_size = !session->fields.width && !session->fields.height && !layer->options.anchor;
    double reach = MAX(layer->translation_x + layer->scale * layer->width,
                       layer->translation_y + layer->scale * layer->height);
    if (sets_size && reach > (double)session->host.limits.scene_extent)
        pwr_fail(error, PWR_ERROR_LIMIT,
                 "a layer reaches to %g, but a scene ends at %" G_GUINT64_FORMAT, reach,
                 session->host.limits.scene_extent);
}

/* Back to front. */
static GPtrArray *list_layers(const paintwire_session *session, struct pwr_error *error)
{
    GPtrArray *layers = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, session->canvases);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        paintwire_canvas *canvas = value;
        if (canvas->is_offscreen)
            continue;
        if (canvas->open_groups)
            pwr_fail(error, PWR_ERROR_ARGUMENT, "a layer has a group that has not ended");
        check_reach(session, &canvas->layer, error);
        g_ptr_array_add(layers, canvas);
    }
    if (layers->len > session->host.limits.layers)
        pwr_fail(error, PWR_ERROR_LIMIT, "%u layers are over the limit of %" G_GUINT64_FORMAT,
                 layers->len, session->host.limits.layers);
    g_ptr_array_sort(layers, compare_depth);
    return layers;
}

static void *retain_list(const void *list, void *user)
{
    (void)user;
    return pwr_retain(list);
}

/* Returns NULL if `error` is set, before or after. */
static struct pwr_frozen_scene *freeze(paintwire_session *session, struct pwr_error *error)
{
    g_autoptr(GPtrArray) layers = list_layers(session, error);
    if (error->code)
        return NULL;
    struct pwr_frozen_scene *scene = pwr_frozen_scene_create(&session->fields, layers->len);
    scene->axes = session->axes;
    for (guint i = 0; i < layers->len; i++) {
        paintwire_canvas *canvas = layers->pdata[i];
        pwr_drawing_seal(canvas);
        scene->layers[i] = (struct pwr_frozen_layer){
            canvas->layer, g_ptr_array_copy(canvas->lists, retain_list, NULL)};
    }
    return scene;
}

paintwire_status paintwire_commit_async(paintwire_session *session, uint64_t tag)
{
    PWR_REQUIRE_HANDLE(session);
    struct pwr_error error = session->host.error;
    session->host.error = (struct pwr_error){0};
    session->fields.tag = tag;
    struct pwr_frozen_scene *scene = freeze(session, &error);
    session->failed_commit = error;
    if (!scene)
        return pwr_report(&error);

    session->has_committed = true;
    if (session->thread)
        pwr_producer_thread_commit(session->thread, scene, &error);
    else
        pwr_sender_commit(&session->sender, scene, &error);
    pwr_release(scene);
    return pwr_report(&error);
}

paintwire_status paintwire_wait(paintwire_session *session, double seconds)
{
    PWR_REQUIRE_HANDLE(session);
    struct pwr_error error = {0};
    bool is_done = true;
    if (session->thread)
        is_done = pwr_producer_thread_wait(session->thread, seconds, &error);
    else if (!session->file)
        pwr_producer_wait(session->sender.producer, &error);
    return is_done || error.code ? pwr_report(&error) : PAINTWIRE_PENDING;
}

paintwire_status paintwire_commit(paintwire_session *session)
{
    PWR_REQUIRE_HANDLE(session);
    paintwire_status status = paintwire_commit_async(session, 0);
    return status == PAINTWIRE_OK ? paintwire_wait(session, -1) : status;
}

paintwire_state paintwire_get_state(paintwire_session *session)
{
    if (!session)
        return PAINTWIRE_STATE_FAILED;
    return session->thread ? pwr_producer_thread_state(session->thread) : PAINTWIRE_STATE_OPEN;
}

static paintwire_canvas *add_canvas(paintwire_session *session, const char *function, double width,
                                    double height, bool is_offscreen)
{
    if (!pwr_drawing_host_allows_size(&session->host, width, height)) {
        pwr_report_misuse(&session->host.error, function, PWR_BAD_SIZE, width, height,
                          session->host.limits.scene_extent);
        return NULL;
    }
    paintwire_canvas *canvas = pwr_drawing_create(&session->host, (float)width, (float)height);
    canvas->layer.id = ++session->last_canvas_id;
    canvas->is_offscreen = is_offscreen;
    pthread_mutex_lock(&session->mutex);
    g_hash_table_insert(session->canvases, GUINT_TO_POINTER(canvas->layer.id), canvas);
    pthread_mutex_unlock(&session->mutex);
    return canvas;
}

paintwire_canvas *paintwire_canvas_create(paintwire_session *session, double width, double height)
{
    PWR_REQUIRE_HANDLE_OR_NULL(session);
    return add_canvas(session, __func__, width, height, false);
}

paintwire_canvas *paintwire_canvas_create_offscreen(paintwire_session *session, double width,
                                                    double height)
{
    PWR_REQUIRE_HANDLE_OR_NULL(session);
    return add_canvas(session, __func__, width, height, true);
}

void paintwire_canvas_destroy(paintwire_canvas *canvas)
{
    if (!canvas)
        return;
    paintwire_session *session = session_of(canvas);
    pthread_mutex_lock(&session->mutex);
    g_hash_table_remove(session->canvases, GUINT_TO_POINTER(canvas->layer.id));
    pthread_mutex_unlock(&session->mutex);
}

struct reading {
    const struct pwr_display_list *list;
    struct pwr_image_window window;
    void *pixels;
};

static bool read_back(struct pwr_sender *sender, void *user, struct pwr_error *error)
{
    const struct reading *reading = user;
    uint32_t record = pwr_sender_send_list(sender, reading->list);
    struct pwr_image *image =
        pwr_producer_render_image(sender->producer, &record, 1, reading->window);
    g_autoptr(GBytes) pixels = pwr_producer_read_image(sender->producer, image, error);
    pwr_release(image);
    pwr_sender_collect(sender);
    size_t size = (size_t)reading->window.width * reading->window.height * sizeof(uint32_t);
    if (!pixels || g_bytes_get_size(pixels) != size)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "the server sent the wrong number of pixels");
    memcpy(reading->pixels, g_bytes_get_data(pixels, NULL), size);
    return true;
}

paintwire_status paintwire_read_pixels(paintwire_canvas *canvas, double scale, int32_t width,
                                       int32_t height, void *pixels)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_REQUIRE(pixels, "the pixels are NULL");
    PWR_REQUIRE(!canvas->open_groups, "a group is open");
    PWR_REQUIRE(width > 0 && height > 0 && MAX(width, height) <= PWR_VIEW_MAX_EXTENT &&
                    (uint64_t)width * height <= canvas->host->limits.image_pixels,
                "%d by %d pixels are none, or too many", width, height);
    struct pwr_error error = {0};
    if (session_of(canvas)->file)
        pwr_fail(&error, PWR_ERROR_UNSUPPORTED, "a recording has no server to draw its pixels");
    if (error.code || !pwr_view_check(pwr_scale_uniform(scale), 0, 0, &error))
        return pwr_report(&error);
    struct reading reading = {pwr_drawing_snapshot(canvas), {width, height, scale}, pixels};
    call(session_of(canvas), read_back, &reading, &error);
    pwr_release(reading.list);
    return pwr_report(&error);
}
